setup: |
  import numpy as np
  a = np.array([3, 1, 2])
entries:
  - in: NumPy 1.24
    why: the aliases of Python's own types are gone
    move:
      {
        numpy.float: float,
        numpy.int: int,
        numpy.bool: bool,
        numpy.object: object,
        numpy.str: str,
        numpy.complex: complex,
        numpy.unicode: str,
      }
    before: a.astype(np.float)
    after: a.astype(float)
  - in: NumPy 2.0
    why: each type has one name
    move:
      numpy.float_: numpy.float64
      numpy.complex_: numpy.complex128
      numpy.cfloat: numpy.complex128
      numpy.longfloat: numpy.longdouble
      numpy.string_: numpy.bytes_
      numpy.unicode_: numpy.str_
      numpy.bool8: numpy.bool_
      numpy.int0: numpy.intp
      numpy.uint0: numpy.uintp
      numpy.object0: numpy.object_
    before: np.float_(1)
    after: np.float64(1)
  - in: NumPy 2.0
    why: nan and inf have one spelling each
    move:
      {
        numpy.NaN: numpy.nan,
        numpy.NAN: numpy.nan,
        numpy.Inf: numpy.inf,
        numpy.Infinity: numpy.inf,
        numpy.infty: numpy.inf,
        numpy.PINF: numpy.inf,
      }
    before: np.NaN
    after: np.nan
  - in: NumPy 2.0
    why: the constants for negative infinity and signed zeros are gone
    rewrite: { numpy.NINF: -numpy.inf, numpy.PZERO: "0.0", numpy.NZERO: "-0.0" }
    before: np.NINF
    after: -np.inf
  - in: NumPy 2.0
    why: the function's second name is gone
    move:
      numpy.product: numpy.prod
      numpy.cumproduct: numpy.cumprod
      numpy.alltrue: numpy.all
      numpy.sometrue: numpy.any
      numpy.round_: numpy.round
      numpy.row_stack: numpy.vstack
      numpy.mat: numpy.asmatrix
    before: np.product(a)
    after: np.prod(a)
  - in: NumPy 2.0
    why: asfarray is gone
    rewrite:
      numpy.asfarray($a): numpy.asarray($a, dtype=float)
      numpy.asfarray($a, $$rest): numpy.asarray($a, $$rest)
    before: np.asfarray([1, 2])
    after: np.asarray([1, 2], dtype=float)
  - in: NumPy 1.23
    why: asscalar is gone
    rewrite: { numpy.asscalar($a): $a.item() }
    before: np.asscalar(a[:1])
    after: a[:1].item()
  - in: NumPy 1.23
    why: alen is gone
    move: { numpy.alen: len }
    before: np.alen(a)
    after: len(a)
  - in: NumPy 1.18
    why: rank became ndim
    move: { numpy.rank: numpy.ndim }
    before: np.rank(a)
    after: np.ndim(a)
  - in: NumPy 2.0
    why: msort is gone
    rewrite: { numpy.msort($a): "numpy.sort($a, axis=0)" }
    before: np.msort(a)
    after: np.sort(a, axis=0)
  - in: NumPy 2.4
    why: in1d is gone, and isin keeps the shape that it flattened
    rewrite: { "numpy.in1d($$rest)": "numpy.isin($$rest).ravel()" }
    before: np.in1d(a, [1])
    after: np.isin(a, [1]).ravel()
  - in: NumPy 2.4
    why: trapz became trapezoid
    move: { numpy.trapz: numpy.trapezoid }
    before: np.trapz(a)
    after: np.trapezoid(a)
  - in: NumPy 2.0
    why: NumPy no longer passes on modules of the standard library
    move: { numpy.math: math, numpy.warnings: warnings, numpy.os: os, numpy.sys: sys }
    before: np.math.factorial(3)
    after: |
      import math
      math.factorial(3)
  - in: NumPy 2.0
    why: its warnings and errors are in numpy.exceptions
    move:
      numpy.VisibleDeprecationWarning: numpy.exceptions.VisibleDeprecationWarning
      numpy.ComplexWarning: numpy.exceptions.ComplexWarning
      numpy.RankWarning: numpy.exceptions.RankWarning
      numpy.AxisError: numpy.exceptions.AxisError
    before: np.RankWarning.__name__
    after: np.exceptions.RankWarning.__name__
  - in: NumPy 1.24
    why: typeDict is gone
    move: { numpy.typeDict: numpy.sctypeDict }
    before: np.typeDict['int8']
    after: np.sctypeDict['int8']
  - in: NumPy 2.0
    why: recfromcsv and recfromtxt are gone
    rewrite:
      numpy.recfromcsv($p): numpy.genfromtxt($p, delimiter=',', names=True, dtype=None, case_sensitive='lower').view(numpy.recarray)
      numpy.recfromtxt($p, $$rest): numpy.genfromtxt($p, dtype=None, $$rest).view(numpy.recarray)
    before: np.recfromtxt(['1 2']).size
    after: np.genfromtxt(['1 2'], dtype=None).view(np.recarray).size
  - in: NumPy 2.0
    why: these questions about types have one form each
    rewrite:
      numpy.issubsctype($a, $b): numpy.issubdtype($a, $b)
      numpy.find_common_type($a, $b): numpy.result_type(*$a, *$b)
      numpy.cast[$t]($x): numpy.asarray($x, dtype=$t)
    before: np.cast['f'](a)
    after: np.asarray(a, dtype='f')
  - in: NumPy 2.0
    why: ptp is a function, and no longer a method
    rewrite: { $a.ptp($$rest): "numpy.ptp($a, $$rest)" }
    before: a.ptp()
    after: np.ptp(a)
  - in: NumPy 2.0
    why: itemset is gone
    rewrite: { "$a.itemset($i, $v)": "$a[$i] = $v" }
    before: a.itemset((0,), 5)
    after: a[(0,)] = 5
  - in: NumPy 2.0
    why: the byte order is changed through the dtype
    rewrite: { $a.newbyteorder($$rest): $a.view($a.dtype.newbyteorder($$rest)) }
    before: a.newbyteorder().size
    after: a.view(a.dtype.newbyteorder()).size
  - in: NumPy 1.25
    why: its functions are wrapped, and show their parameters only when unwrapped
    error: unsupported callable
    when: hasattr($f, '__wrapped__')
    rewrite: { inspect.getfullargspec($f): inspect.getfullargspec(inspect.unwrap($f)) }
    before: |
      import inspect
      inspect.getfullargspec(np.copy).args
    after: |
      import inspect
      inspect.getfullargspec(inspect.unwrap(np.copy)).args
  - in: NumPy 2.3
    why: tostring became tobytes
    rewrite: { $a.tostring($$rest): $a.tobytes($$rest) }
    before: len(a.tostring())
    after: len(a.tobytes())
  - in: NumPy 2.3
    why: binary data is read by frombuffer
    error: binary mode of fromstring
    rewrite: { numpy.fromstring($$rest): numpy.frombuffer($$rest).copy() }
    before: np.fromstring(b'ab', dtype=np.uint8)
    after: np.frombuffer(b'ab', dtype=np.uint8).copy()
  - in: NumPy 1.24
    why: a histogram's normed became density
    only: { f: "histogram(2d|dd)?$" }
    rewrite: { "$f(normed=$v, $$rest)": "$f(density=$v, $$rest)" }
    before: np.histogram(a, normed=True)[0]
    after: np.histogram(a, density=True)[0]
  - in: NumPy 2.4
    why: a quantile's interpolation became its method
    only: { f: '^numpy\.(nan)?(percentile|quantile)$' }
    rewrite: { "$f(interpolation=$v, $$rest)": "$f(method=$v, $$rest)" }
    before: np.percentile(a, 50, interpolation='lower')
    after: np.percentile(a, 50, method='lower')
  - in: NumPy 2.4
    why: reshape's newshape became shape
    rewrite: { "numpy.reshape(newshape=$v, $$rest)": "numpy.reshape(shape=$v, $$rest)" }
    before: np.reshape(a, newshape=(3, 1))
    after: np.reshape(a, shape=(3, 1))
  - in: NumPy 1.24
    why: rows of different lengths make an array only as objects
    error: inhomogeneous shape
    rewrite:
      numpy.array($x): numpy.array($x, dtype=object)
      numpy.asarray($x): numpy.asarray($x, dtype=object)
    before: np.array([[1], [2, 3]])
    after: np.array([[1], [2, 3]], dtype=object)
  - in: NumPy 1.25
    why: arrays are stacked from a sequence, and not from an iterator
    error: arrays to stack must be passed as a "sequence"|first input argument needs to be a sequence
    only: { f: "(stack|concatenate)$" }
    rewrite: { "$f($x, $$rest)": "$f(list($x), $$rest)" }
    before: np.vstack(map(abs, [a, a]))
    after: np.vstack(list(map(abs, [a, a])))
  - in: NumPy 1.23
    why: an index of several dimensions is a tuple, and not a list
    error: only integers, slices|inhomogeneous shape
    when: isinstance($i, list) and any(isinstance(each, slice) for each in $i)
    rewrite: { "$a[$i]": "$a[tuple($i)]" }
    before: a[[slice(1)]]
    after: a[tuple([slice(1)])]
  - in: NumPy 1.13
    why: booleans are negated by ~
    error: numpy boolean negative
    when: $x.dtype == bool
    rewrite: { "-$x": "~$x" }
    before: -(a > 1)
    after: ~(a > 1)
  - in: NumPy 1.14
    why: the difference of two booleans is ^
    error: numpy boolean subtract
    when: $x.dtype == bool and $y.dtype == bool
    rewrite: { $x - $y: $x ^ $y }
    before: (a > 1) - (a > 2)
    after: (a > 1) ^ (a > 2)
  - in: NumPy 1.12
    why: a whole number has no negative whole powers
    error: Integers to negative integer powers
    when: is_integral($x) and is_integral($y)
    rewrite: { $x ** $y: $x ** ($y * 1.0) }
    before: a ** -1
    after: a ** ((-1) * 1.0)
  - in: Python 3.0
    why: /= on an array of whole numbers used to round down
    error: Cannot cast ufunc '(true_)?divide' output
    when: is_integral($a) and is_integral(np.asarray($x))
    rewrite:
      $a /= $x: $a //= $x
      numpy.divide($a, $x, $$rest): numpy.floor_divide($a, $x, $$rest)
    before: a /= -2
    after: a //= -2
  - in: Python 3.0
    why: NumPy's divide used to round down between whole numbers
    silent: 2008-12-03
    when: all(not is_a(each, 'Series', 'DataFrame') and is_integral(np.asarray(each)) for each in ($a, $b))
    rewrite: { "numpy.divide($a, $b, $$rest)": "numpy.floor_divide($a, $b, $$rest)" }
    before: np.divide(a, 2)
    after: np.floor_divide(a, 2)
  - in: NumPy 2.0
    why: an array of small integers used to widen to take a Python integer
    error: Python integer -?\d+ out of bounds for u?int
    when: is_a($a, 'ndarray', 'Series', 'DataFrame') and type($n) is int and not np.iinfo(np.asarray($a).dtype).min <= $n <= np.iinfo(np.asarray($a).dtype).max
    rewrite:
      $a + $n: widened($a, $n) + $n
      $a - $n: widened($a, $n) - $n
      $a * $n: widened($a, $n) * $n
      $a // $n: widened($a, $n) // $n
      $a % $n: widened($a, $n) % $n
    needs: &widened |
      def widened(values, number):
          """Gives the values the smallest type that holds the number too, as NumPy 1 did."""
          import numpy
          own = numpy.asarray(values).dtype
          needed = -number - 1 if own.kind == 'i' and number >= 0 else number
          return values.astype(numpy.promote_types(own, numpy.min_scalar_type(needed)))
    before: a.astype('uint8') * 300
    after: |
      NEEDS
      widened(a.astype('uint8'), 300) * 300
  - in: NumPy 2.0
    why: an array of small integers used to widen to take a Python integer before it
    error: Python integer -?\d+ out of bounds for u?int
    when: is_a($a, 'ndarray', 'Series', 'DataFrame') and type($n) is int and not np.iinfo(np.asarray($a).dtype).min <= $n <= np.iinfo(np.asarray($a).dtype).max
    rewrite:
      $n + $a: $n + widened($a, $n)
      $n - $a: $n - widened($a, $n)
      $n * $a: $n * widened($a, $n)
    needs: *widened
    before: 256 - a.astype('uint8')
    after: |
      NEEDS
      256 - widened(a.astype('uint8'), 256)
  - in: NumPy 2.0
    why: a Python integer that does not fit its type used to wrap around
    error: Python integer -?\d+ out of bounds for u?int
    only: { f: '^numpy\.u?int(8|16|32)$' }
    rewrite:
      numpy.array($x, dtype=$t): numpy.array($x).astype($t)
      numpy.array($x, $t): numpy.array($x).astype($t)
      $f($x): numpy.int64($x).astype($f)
    before: np.array([-1, 300], dtype='uint8')
    after: np.array([-1, 300]).astype('uint8')
  - in: NumPy 2.0
    why: lstsq used to keep smaller singular values
    silent: 2024-06-16
    shows: np.linalg.lstsq($a, $b, rcond=-1)[2] != np.linalg.lstsq($a, $b, rcond=None)[2]
    rewrite: { "numpy.linalg.lstsq($a, $b)": "numpy.linalg.lstsq($a, $b, rcond=-1)" }
    before: np.linalg.lstsq(np.diag([1, 1, 4e-16]), a)[0]
    after: np.linalg.lstsq(np.diag([1, 1, 4e-16]), a, rcond=-1)[0]
  - in: NumPy 1.10
    why: an operation in place no longer rounds its result to fit
    error: Cannot cast ufunc '(add|subtract|multiply|divide|true_divide)' output
    when: is_a($a, 'ndarray')
    rewrite:
      $a += $x: numpy.add($a, $x, out=$a, casting='unsafe')
      $a -= $x: numpy.subtract($a, $x, out=$a, casting='unsafe')
      $a *= $x: numpy.multiply($a, $x, out=$a, casting='unsafe')
      $a /= $x: numpy.divide($a, $x, out=$a, casting='unsafe')
    before: a *= 1.5
    after: np.multiply(a, 1.5, out=a, casting='unsafe')
  - in: NumPy 1.16
    why: the threshold for printing has to be a number
    harmless: whole arrays are still printed
    error: threshold must be (non-NAN|numeric)
    rewrite:
      {
        "numpy.set_printoptions(threshold=$t, $$rest)": "numpy.set_printoptions(threshold=numpy.inf, $$rest)",
      }
    before: np.set_printoptions(threshold=np.nan)
    after: np.set_printoptions(threshold=np.inf)
  - in: NumPy 1.16.3
    why: objects are loaded only when pickles are allowed
    error: allow_pickle=False
    anywhere: true
    rewrite: { "numpy.load($p, $$rest)": "numpy.load($p, allow_pickle=True, $$rest)" }
    only: { rest: "^(?!.*allow_pickle)" }
    before: |
      np.save('o.npy', {})
      np.load('o.npy')
    after: |
      np.save('o.npy', {})
      np.load('o.npy', allow_pickle=True)
  - in: NumPy 2.0
    why: copy=False now forbids a copy
    error: Unable to avoid copy
    rewrite: { "numpy.array(copy=False, $$rest)": "numpy.asarray($$rest)" }
    before: np.array([1], copy=False)
    after: np.asarray([1])
  - in: NumPy 2.4
    why: only an array of no dimensions turns into a number by itself
    error: only 0-dimensional arrays can be converted
    only: { f: '^(float|int|complex|math\.\w+)$' }
    when: is_a($x, 'ndarray') and $x.size == 1
    rewrite: { $f($x): $f($x.item()) }
    before: float(a[:1])
    after: float(a[:1].item())
  - in: NumPy 2.4
    why: an array of one element is no longer taken for that element
    error: setting an array element with a sequence
    when: is_a($x, 'ndarray') and $x.size == 1
    rewrite:
      $a[$i] = $x: $a[$i] = $x.item()
      $a[$i, $j] = $x: $a[$i, $j] = $x.item()
    before: a[0] = a[1:2]
    after: a[0] = a[1:2].item()
  - in: NumPy 1.20
    why: types are no longer named with a capital
    error: data type '(Float|Int|UInt|Bool|Complex)\d*' not understood
    strings: { '^Float(\d+)$': float$1, '^Int(\d+)$': int$1, '^UInt(\d+)$': uint$1, "^Bool$": bool }
    before: a.astype('Float64')
    after: a.astype('float64')
  - in: NumPy 1.18
    why: an order is named by a letter
    error: order must be (str|one of)|order not understood
    rewrite:
      $a.flatten(1): $a.flatten('F')
      $a.flatten(0): $a.flatten('C')
      $a.ravel(1): $a.ravel('F')
    before: a.flatten(1)
    after: a.flatten('F')
  - in: NumPy 2.4
    why: sum no longer takes a generator
    error: np\.sum\(generator\)
    when: is_a($g, 'generator')
    rewrite: { numpy.sum($g): "numpy.sum(list($g), axis=0)" }
    before: np.sum(i for i in range(3))
    after: np.sum(list((i for i in range(3))), axis=0)
  - in: NumPy 1.25
    why: an array is no longer simply unequal to an empty list
    error: could not be broadcast together with shapes .* \(0,\)
    when: is_a($a, 'ndarray')
    rewrite:
      $a == []: $a.size == 0
      $a != []: $a.size != 0
    before: np.ones(2) == []
    after: np.ones(2).size == 0
  - in: NumPy 2.3
    why: whole numbers are no longer read from text that has a decimal point
    error: could not convert string '[^']*[.e][^']*' to u?int
    only: { t: '^((np|numpy)\.)?u?int\d*$' }
    rewrite: { "numpy.loadtxt(dtype=$t, $$rest)": numpy.loadtxt($$rest).astype($t) }
    before: np.loadtxt(['1.0'], dtype=int)
    after: np.loadtxt(['1.0']).astype(int)
  - in: NumPy 1.25
    why: its decorators for nose are gone
    rewrite:
      numpy.testing.dec.skipif($c): unittest.skipIf($c, 'skipped')
      numpy.testing.dec.skipif($c, $m): unittest.skipIf($c, $m)
      numpy.testing.dec.skipif($c, msg=$m): unittest.skipIf($c, $m)
      numpy.testing.dec.slow: pytest.mark.slow
      numpy.testing.dec.knownfailureif($c): pytest.mark.xfail($c, reason='a known failure')
      numpy.testing.decorators.skipif($c): unittest.skipIf($c, 'skipped')
      numpy.testing.decorators.skipif($c, $m): unittest.skipIf($c, $m)
      numpy.testing.decorators.skipif($c, msg=$m): unittest.skipIf($c, $m)
      numpy.testing.decorators.slow: pytest.mark.slow
      numpy.testing.decorators.knownfailureif($c): pytest.mark.xfail($c, reason='a known failure')
    before: |
      np.testing.dec.skipif(False)(lambda v: len(v))(a)
    after: |
      import unittest
      unittest.skipIf(False, 'skipped')(lambda v: len(v))(a)
  - in: NumPy 1.25
    why: its runners for nose are gone
    rewrite:
      numpy.testing.run_module_suite(): pytest.main([__file__])
      numpy.testing.Tester().test: numpy._pytesttester.PytestTester(__name__)
      numpy.testing.Tester().bench: None
    before: test = np.testing.Tester().test
    after: test = np._pytesttester.PytestTester(__name__)
  - in: NumPy 1.25
    why: its helpers for tests are only in numpy.testing itself
    move: { numpy.testing.utils: numpy.testing }
    before: from numpy.testing.utils import assert_allclose
    after: from numpy.testing import assert_allclose

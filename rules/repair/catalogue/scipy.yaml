setup: |
  import numpy as np
  import scipy as sp
  from scipy import integrate, interpolate, linalg, signal, sparse, stats
  a = np.array([1.0, 2.0, 2.0, 5.0])
entries:
  - in: SciPy 1.12
    why: SciPy no longer passes on NumPy's names
    move:
      {
        scipy: numpy,
        scipy.rand: numpy.random.rand,
        scipy.randn: numpy.random.randn,
        scipy.ifft: numpy.fft.ifft,
      }
    before: sp.sqrt(a)
    after: np.sqrt(a)
  - in: SciPy 1.3
    why: these moved from misc to special
    move:
      scipy.misc.comb: scipy.special.comb
      scipy.misc.factorial: scipy.special.factorial
      scipy.misc.factorial2: scipy.special.factorial2
      scipy.misc.logsumexp: scipy.special.logsumexp
      scipy.misc.pade: scipy.interpolate.pade
    before: from scipy.misc import comb
    after: from scipy.special import comb
  - in: SciPy 1.12
    why: the sample images moved to datasets
    move:
      {
        scipy.misc.face: scipy.datasets.face,
        scipy.misc.ascent: scipy.datasets.ascent,
        scipy.misc.electrocardiogram: scipy.datasets.electrocardiogram,
      }
    before: from scipy.misc import face
    after: from scipy.datasets import face
  - in: SciPy 1.2
    why: images are read with Pillow
    only: { f: "imread$" }
    rewrite:
      scipy.misc.imread($p): numpy.array(PIL.Image.open($p))
      scipy.ndimage.imread($p): numpy.array(PIL.Image.open($p))
      scipy.misc.imread($p, flatten=True): numpy.array(PIL.Image.open($p).convert('F'))
      scipy.ndimage.imread($p, flatten=True): numpy.array(PIL.Image.open($p).convert('F'))
      scipy.ndimage.imread($p, flatten=False): numpy.array(PIL.Image.open($p))
      scipy.misc.imread($p, mode=$m): numpy.array(PIL.Image.open($p).convert($m))
    before: |
      from scipy.misc import imread
      load = lambda: imread('a.png')
    after: |
      from PIL import Image
      load = lambda: np.array(Image.open('a.png'))
  - in: SciPy 1.3
    why: images are written and resized with Pillow
    rewrite:
      scipy.misc.imsave($p, $a): PIL.Image.fromarray(to_bytes($a)).save($p)
      scipy.misc.toimage($a): PIL.Image.fromarray(to_bytes($a))
      scipy.misc.imresize($a, size=$s): numpy.array(PIL.Image.fromarray(to_bytes($a)).resize($s[1::-1], PIL.Image.BILINEAR))
      scipy.misc.imresize($a, $s): numpy.array(PIL.Image.fromarray(to_bytes($a)).resize($s[1::-1], PIL.Image.BILINEAR))
    needs: |
      def to_bytes(image):
          """Stretches an image to 0..255 unless it holds bytes, as scipy.misc did."""
          import numpy
          image = numpy.asarray(image)
          if image.dtype == 'uint8':
              return image
          low, high = float(image.min()), float(image.max())
          return ((image - low) * (255 / (high - low or 1)) + 0.5).astype('uint8')
    before: |
      from scipy.misc import imresize
      imresize(np.eye(2), (4, 6)).shape
    after: |
      from PIL import Image
      NEEDS
      np.array(Image.fromarray(to_bytes(np.eye(2))).resize((4, 6)[1::-1], Image.BILINEAR)).shape
  - in: SciPy 1.12
    why: derivative is gone, and this is its central difference
    rewrite:
      scipy.misc.derivative($f, $x, dx=$h): ($f($x + $h) - $f($x - $h)) / (2.0 * $h)
      scipy.misc.derivative($f, $x, $h): ($f($x + $h) - $f($x - $h)) / (2.0 * $h)
      scipy.misc.derivative($f, $x): ($f($x + 1.0) - $f($x - 1.0)) / 2.0
    before: |
      from scipy.misc import derivative
      derivative(np.square, 3, dx=0.5)
    after: (np.square(3 + 0.5) - np.square(3 - 0.5)) / (2.0 * 0.5)
  - in: SciPy 1.14
    why: the rules of integration have their full names
    move:
      {
        scipy.integrate.simps: scipy.integrate.simpson,
        scipy.integrate.trapz: scipy.integrate.trapezoid,
        scipy.integrate.cumtrapz: scipy.integrate.cumulative_trapezoid,
      }
    before: integrate.trapz(a)
    after: integrate.trapezoid(a)
  - in: SciPy 1.15
    why: quad takes the place of romberg and quadrature
    rewrite:
      scipy.integrate.romberg($f, $a, $b): scipy.integrate.quad($f, $a, $b)[0]
      scipy.integrate.quadrature($f, $a, $b): scipy.integrate.quad($f, $a, $b)
    before: integrate.romberg(np.sin, 0, 1)
    after: integrate.quad(np.sin, 0, 1)[0]
  - in: SciPy 1.13
    why: the windows are only in signal.windows
    move:
      scipy.signal.hann: scipy.signal.windows.hann
      scipy.signal.hanning: scipy.signal.windows.hann
      scipy.signal.hamming: scipy.signal.windows.hamming
      scipy.signal.gaussian: scipy.signal.windows.gaussian
      scipy.signal.blackman: scipy.signal.windows.blackman
      scipy.signal.blackmanharris: scipy.signal.windows.blackmanharris
      scipy.signal.boxcar: scipy.signal.windows.boxcar
      scipy.signal.kaiser: scipy.signal.windows.kaiser
      scipy.signal.triang: scipy.signal.windows.triang
    before: from scipy.signal import gaussian
    after: from scipy.signal.windows import gaussian
  - in: SciPy 1.14
    why: a filter takes the rate of sampling, which is twice the Nyquist frequency
    rewrite: { "$f(nyq=$v, $$rest)": "$f(fs=2 * $v, $$rest)" }
    before: signal.firwin(3, 1, nyq=5)
    after: signal.firwin(3, 1, fs=2 * 5)
  - in: SciPy 1.12
    why: binom_test became binomtest, which gives more than the p-value
    rewrite: { scipy.stats.binom_test($$rest): scipy.stats.binomtest($$rest).pvalue }
    before: stats.binom_test(3, 10)
    after: stats.binomtest(3, 10).pvalue
  - in: SciPy 1.3
    why: itemfreq is gone
    rewrite: { scipy.stats.itemfreq($a): "numpy.column_stack(numpy.unique($a, return_counts=True))" }
    before: stats.itemfreq(a)
    after: np.column_stack(np.unique(a, return_counts=True))
  - in: SciPy 1.0
    why: chisqprob is gone
    rewrite: { scipy.stats.chisqprob($$rest): scipy.stats.chi2.sf($$rest) }
    before: stats.chisqprob(1.0, 2)
    after: stats.chi2.sf(1.0, 2)
  - in: SciPy 0.18
    why: the statistics that skip NaN are NumPy's
    move: { scipy.stats.nanmean: numpy.nanmean, scipy.stats.nanmedian: numpy.nanmedian }
    rewrite:
      scipy.stats.nanstd($a): numpy.nanstd($a, axis=0, ddof=1)
      scipy.stats.ss($a): numpy.sum(numpy.square($a), axis=0)
    before: stats.nanmean(a)
    after: np.nanmean(a)
  - in: SciPy 1.9
    why: median_absolute_deviation is gone, and scaled its result
    rewrite:
      { scipy.stats.median_absolute_deviation($a): "scipy.stats.median_abs_deviation($a, scale=1 / 1.4826)" }
    before: stats.median_absolute_deviation(a)
    after: stats.median_abs_deviation(a, scale=1 / 1.4826)
  - in: SciPy 1.11
    why: mode used to keep the axis that it reduced
    silent: 2023-06-25
    error: invalid index to scalar variable|too many indices for array
    anywhere: true
    only: { rest: "^(?!.*keepdims)" }
    rewrite: { scipy.stats.mode($$rest): "scipy.stats.mode(keepdims=True, $$rest)" }
    before: stats.mode(a)[0][0]
    after: stats.mode(a, keepdims=True)[0][0]
  - in: SciPy 1.11
    why: an interval's alpha became its confidence
    error: interval\(\) (missing|got an unexpected)
    rewrite: { "$d.interval(alpha=$v, $$rest)": "$d.interval(confidence=$v, $$rest)" }
    before: stats.norm.interval(alpha=0.95)
    after: stats.norm.interval(confidence=0.95)
  - in: SciPy 1.6
    why: the Fréchet distributions are Weibull's
    move:
      {
        scipy.stats.frechet_r: scipy.stats.weibull_min,
        scipy.stats.frechet_l: scipy.stats.weibull_max,
        scipy.stats.gilbrat: scipy.stats.gibrat,
        scipy.stats.trapz: scipy.stats.trapezoid,
      }
    before: stats.frechet_r.mean(2)
    after: stats.weibull_min.mean(2)
  - in: SciPy 1.3
    why: spline is gone
    rewrite: { "scipy.interpolate.spline($x, $y, $n)": "scipy.interpolate.make_interp_spline($x, $y)($n)" }
    before: interpolate.spline([0, 1, 2, 3], a, [1])
    after: interpolate.make_interp_spline([0, 1, 2, 3], a)([1])
  - in: SciPy 1.9
    why: pinv2, expm2 and expm3 are gone
    move:
      {
        scipy.linalg.pinv2: scipy.linalg.pinv,
        scipy.linalg.expm2: scipy.linalg.expm,
        scipy.linalg.expm3: scipy.linalg.expm,
      }
    before: linalg.pinv2(np.eye(2))
    after: linalg.pinv(np.eye(2))
  - in: SciPy 1.13
    why: these matrices are made by NumPy
    move:
      {
        scipy.linalg.tri: numpy.tri,
        scipy.linalg.triu: numpy.triu,
        scipy.linalg.tril: numpy.tril,
        scipy.linalg.kron: numpy.kron,
      }
    before: linalg.triu(np.ones((2, 2)))
    after: np.triu(np.ones((2, 2)))
  - in: SciPy 1.11
    why: sym_pos became assume_a
    rewrite: { "$f(sym_pos=True, $$rest)": "$f(assume_a='pos', $$rest)" }
    before: linalg.solve(np.eye(2), [1, 2], sym_pos=True)
    after: linalg.solve(np.eye(2), [1, 2], assume_a='pos')
  - in: SciPy 1.14
    why: eigh's eigvals became subset_by_index
    rewrite: { "$f(eigvals=$v, $$rest)": "$f(subset_by_index=$v, $$rest)" }
    before: linalg.eigh(np.eye(2), eigvals=(0, 0))[0]
    after: linalg.eigh(np.eye(2), subset_by_index=(0, 0))[0]
  - in: SciPy 1.14
    why: a sparse matrix's A and H are gone
    error: _(matrix|array)' object has no attribute '[AH]'
    rewrite: { $m.A: $m.toarray(), $m.H: $m.conj().T }
    before: sparse.eye(2).A
    after: sparse.eye(2).toarray()
  - in: SciPy 1.14
    why: an iterative solver's tol became rtol
    error: (cg|gmres|bicg|bicgstab|cgs|minres|qmr)\(\) got an unexpected keyword argument 'tol'
    rewrite: { "$f(tol=$v, $$rest)": "$f(rtol=$v, $$rest)" }
    before: |
      from scipy.sparse.linalg import cg
      cg(np.eye(4), a, tol=1e-8)[0]
    after: |
      from scipy.sparse.linalg import cg
      cg(np.eye(4), a, rtol=1e-8)[0]
  - in: SciPy 1.6
    why: scipy.fft is a module, and no longer NumPy's function
    error: "'module' object is not callable"
    rewrite: { scipy.fft($$rest): numpy.fft.fft($$rest) }
    before: sp.fft(a)
    after: np.fft.fft(a)
  - in: SciPy 1.7
    why: mannwhitneyu used to give the smaller U, and a one-sided p-value from the normal approximation
    silent: 2021-06-20
    rewrite:
      scipy.stats.mannwhitneyu($x, $y): min(scipy.stats.mannwhitneyu($x, $y, alternative='less', method='asymptotic'), scipy.stats.mannwhitneyu($y, $x, alternative='less', method='asymptotic'))
    before: stats.mannwhitneyu(a, a + 1)
    after: min(stats.mannwhitneyu(a, a + 1, alternative='less', method='asymptotic'), stats.mannwhitneyu(a + 1, a, alternative='less', method='asymptotic'))
  - in: SciPy 1.11
    why: mode no longer takes text, so the values are counted by their ranks
    error: Argument `a` is not recognized as numeric
    rewrite: { scipy.stats.mode($$rest): mode_of_any_type($$rest) }
    needs: |
      def mode_of_any_type(values, axis=0):
          """scipy.stats.mode as it was: it takes text, and keeps the axis that it reduces."""
          import numpy, scipy.stats
          values = numpy.asarray(values)
          distinct, ranks = numpy.unique(values[values == values], return_inverse=True)
          numbers = numpy.full(values.shape, numpy.nan)
          numbers[values == values] = ranks
          found = scipy.stats.mode(numbers, axis=axis, nan_policy='omit', keepdims=True)
          return found._replace(mode=distinct[found.mode.astype(int)])
    before: stats.mode(['a', 'b', 'b'])[0][0]
    after: |
      NEEDS
      mode_of_any_type(['a', 'b', 'b'])[0][0]
  - in: SciPy 1.11
    why: the start of a minimization is no longer flattened
    error: "'x0' must only have one dimension"
    only: { x: ^(?!(np|numpy)\.ravel) }
    rewrite:
      scipy.optimize.minimize(x0=$x, $$rest): scipy.optimize.minimize(x0=numpy.ravel($x), $$rest)
      scipy.optimize.minimize($f, $x, $$rest): scipy.optimize.minimize($f, numpy.ravel($x), $$rest)
    before: |
      from scipy.optimize import minimize
      minimize(np.linalg.norm, np.ones((2, 1))).nit
    after: |
      from scipy.optimize import minimize
      minimize(np.linalg.norm, np.ravel(np.ones((2, 1)))).nit
  - in: SciPy 1.14
    why: interp2d is gone, and on a grid it was this spline
    error: "`interp2d` has been removed"
    rewrite: { scipy.interpolate.interp2d($$rest): grid_interpolator($$rest) }
    needs: |
      def grid_interpolator(x, y, z, kind='linear'):
          """Interpolates z[row, column] on a rectangular grid, as interp2d did."""
          import numpy, scipy.interpolate
          x, y = numpy.asarray(x), numpy.asarray(y)
          x, y = x[0] if x.ndim == 2 else x, y[:, 0] if y.ndim == 2 else y
          degree = {'linear': 1, 'cubic': 3, 'quintic': 5}[kind]
          z = numpy.reshape(z, (len(y), len(x)))[numpy.argsort(y)][:, numpy.argsort(x)]
          spline = scipy.interpolate.RectBivariateSpline(numpy.sort(x), numpy.sort(y), z.T, kx=degree, ky=degree)

          def interpolated(x, y):
              found = spline(numpy.sort(numpy.atleast_1d(x)), numpy.sort(numpy.atleast_1d(y))).T
              return found[0] if len(found) == 1 else found
          return interpolated
    before: interpolate.interp2d([0, 1], [0, 1], [[0, 1], [2, 3]])(0.5, 0.25)
    after: |
      NEEDS
      grid_interpolator([0, 1], [0, 1], [[0, 1], [2, 3]])(0.5, 0.25)
  - in: SciPy 1.17
    why: sph_harm became sph_harm_y, which takes the degree and the polar angle first
    rewrite: { "scipy.special.sph_harm($m, $n, $a, $p)": "scipy.special.sph_harm_y($n, $m, $p, $a)" }
    before: |
      from scipy.special import sph_harm
      sph_harm(0, 1, 0.1, 0.2)
    after: |
      from scipy.special import sph_harm_y
      sph_harm_y(1, 0, 0.2, 0.1)
  - in: NumPy 2.4
    why: a function to integrate or solve has to give a number, and not an array of one
    error: only 0-dimensional arrays can be converted|returned a result with an exception set
    only:
      {
        f: '^scipy\.(integrate\.(quad|dblquad|tplquad)|optimize\.(brent[qh]|bisect|ridder))$',
        g: ^(?!lambda \*given),
      }
    rewrite: { "$f($g, $$rest)": "$f(lambda *given: numpy.asarray($g(*given)).item(), $$rest)" }
    before: |
      from scipy.integrate import quad
      quad(np.atleast_1d, 0, 1)[0]
    after: |
      from scipy.integrate import quad
      quad(lambda *given: np.asarray(np.atleast_1d(*given)).item(), 0, 1)[0]
  - in: SciPy 1.9
    why: the window hanning is named hann
    error: (Invalid|Unknown) window (name 'hanning'|type)
    anywhere: true
    strings: { ^hanning$: hann }
    before: |
      from scipy.signal import get_window
      get_window('hanning', 4)
    after: |
      from scipy.signal import get_window
      get_window('hann', 4)
  - in: SciPy 1.13
    why: a linear system is simulated in one way
    move:
      scipy.signal.lsim2: scipy.signal.lsim
      scipy.signal.step2: scipy.signal.step
      scipy.signal.impulse2: scipy.signal.impulse
    before: len(signal.step2(([1], [1, 1])))
    after: len(signal.step(([1], [1, 1])))
  - in: SciPy 1.16
    why: a regression takes x and y apart, and no longer as one table
    error: linregress\(\) missing 1 required
    when: np.shape($t)[1] == 2 and len($t) != 2
    only: { f: linregress$, t: "^[^*]" }
    rewrite: { $f($t): $f(*numpy.transpose($t)) }
    before: |
      from scipy.stats import linregress
      linregress(np.eye(3, 2)).slope
    after: |
      from scipy.stats import linregress
      linregress(*np.transpose(np.eye(3, 2))).slope
  - in: SciPy 1.8
    why: a regression on one value of x is refused, where it used to give NaN
    error: all x values are identical
    rewrite: { scipy.stats.linregress($$rest): linregress_or_nan($$rest) }
    needs: |
      def linregress_or_nan(x, y):
          import numpy, scipy.stats
          x = numpy.asarray(x, dtype=float)
          return scipy.stats.linregress(x * numpy.nan if x.min() == x.max() else x, y)
    before: np.isnan(stats.linregress([1, 1, 1, 1], a).slope)
    after: |
      NEEDS
      np.isnan(linregress_or_nan([1, 1, 1, 1], a).slope)
  - in: SciPy 1.16
    why: SLSQP no longer converts a gradient of integers
    error: All inputs to slsqp must be of type numpy.float64
    only: { f: '^scipy\.optimize\.minimize$', j: "^(?!lambda \\*given)" }
    when: callable($j)
    rewrite: { "$f(jac=$j, $$rest)": "$f(jac=lambda *given: numpy.asarray(($j)(*given), float), $$rest)" }
    before: |
      from scipy.optimize import minimize
      minimize(sum, [1, 1], jac=lambda v: np.array([1, 1]), bounds=[(0, 2)] * 2, method='SLSQP').x
    after: |
      from scipy.optimize import minimize
      minimize(sum, [1, 1], jac=lambda *given: np.asarray((lambda v: np.array([1, 1]))(*given), float), bounds=[(0, 2)] * 2, method='SLSQP').x

// The parts of repair that need no kernel.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pythonParser } from '../../dist/rules/python/tree.js';
import { readEntries } from '../../dist/rules/repair/catalogue.js';
import { Code } from '../../dist/rules/repair/code.js';
import { isSame } from '../../dist/rules/repair/compare.js';
import { objectionTo } from '../../dist/rules/repair/guards.js';
import { printedBy } from '../../dist/rules/repair/printed.js';
import { toPython3 } from '../../dist/rules/repair/python2.js';

await pythonParser();

test('Python 2 becomes Python 3, with comments and layout kept', () => {
  for (const [old, expected] of [
    ['print "a", b  # why', 'print("a", b)  # why'],
    ['print "é😀",\nprint', `print("é😀", end=' ')\nprint()`],
    ['print >>sys.stderr, "a"', 'print("a", file=sys.stderr)'],
    ['print (a + b) / 2', 'print((a + b) / 2)'],
    ['print [1, 2]\nprint -x', 'print([1, 2])\nprint(-x)'],
    ['print ("a"), b', 'print(("a"), b)'],
    ['print "%d" % (1,\n    )', 'print("%d" % (1,\n    ))'],
    ['if a: print a; print b', 'if a: print(a); print(b)'],
    ['%time print a\n!echo print b\nx?', '%time print(a)\n!echo print b\nx?'],
    ['%%time\nprint a', '%%time\nprint(a)'],
    [
      'try:\n  pass\nexcept (A, B), e:\n  raise C, "no"',
      'try:\n  pass\nexcept (A, B) as e:\n  raise C("no")',
    ],
    ['x = `a` <> 10L + 0755', 'x = repr(a) != 10 + 0o755'],
    ['exec "a" in d\nur"\\d"', 'exec("a", d)\nr"\\d"'],
    ['open("C:\\Users\\\\a")', 'open("C:\\\\Users\\\\a")'],
    ['f = lambda (k, v): v + k', 'f = lambda k_v: k_v[1] + k_v[0]'],
    ['def f(a, (b, c)):\n    return b', 'def f(a, b_c):\n    (b, c) = b_c\n    return b'],
  ])
    assert.equal(toPython3(new Code([old])).cells[0], expected);
  const modern = new Code([
    'print("a", end="")\nprint(a), print(b)\nx = (1\n  % y)',
    '%%bash\nprint a',
    's = """\nprint a\n"""',
  ]);
  assert.equal(toPython3(modern), modern);
});

const agree = (old, fresh) =>
  isSame(
    ...[old, fresh].map((text) =>
      printedBy([{ output_type: 'execute_result', data: { 'text/plain': text } }]),
    ),
    1e-5,
  );

test('a change of print form is no difference', () => {
  for (const [old, fresh] of [
    ['5', 'np.int64(5)'],
    ['True', 'np.True_'],
    ['array([ 1. ,  0.5])', 'array([1. , 0.5])'],
    ['0.333333333333', '0.3333333333333333'],
    ['0.30000000000000004', '0.3'],
    ['1.1e-16', '0.0'],
    ["[u'a', 3L]", "['a', 3]"],
    ['sklearn.datasets.base.Bunch', 'sklearn.utils._bunch.Bunch'],
    ["SVC(C=1.0, gamma=1,\n  kernel='rbf')\nscore: 0.9", 'SVC(gamma=1)\nscore: 0.9'],
    [
      'avg / total  0.55  0.56  252',
      `accuracy${' '.repeat(26)}0.56  252\nmacro avg  0.54  0.53  252\nweighted avg  0.55  0.56  252`,
    ],
    ["<type 'int'>", "<class 'int'>"],
    ["{'a': 1, 'b': (2, 3)}", "{'b': (2, 3), 'a': 1}"],
    ['<__main__.A at 0x10a2b3c4d>', '<__main__.A at 0x7f0011223344>'],
    ['1 loop, best of 3: 2 ms per loop', '1.9 ms ± 3 µs per loop (mean ± std. dev. of 7 runs)'],
    ['done in 0.52s', 'done in 1.3s'],
    ["Int64Index([1, 2], dtype='int64')", 'Index([1, 2])'],
    ['array([1, 2, 3, 4, 5])', "Index([1,\n...\n5], dtype='int32', length=5)"],
    ["dtype('<M8[ns]')", "dtype('<M8[us]')"],
    ['a    1\nName: x, Length: 1', 'a    1\nName: x, dtype: int64'],
    ['a    2\nb    1\nName: kind, dtype: int64', 'kind\na    2\nb    1\nName: count, dtype: int64'],
    [
      'Int64Index: 9 entries, 0 to 8\nage    9 non-null float64\ndtypes: float64(1)',
      'RangeIndex: 9 entries, 0 to 8\n #   Column  Non-Null Count  Dtype  \n---  ------  -----\n 0   age     9 non-null      float64\ndtypes: float64(1)',
    ],
    ['coef  [95.0% Conf. Int.]\nx  2.9  2.3  3.5', 'coef  [0.025  0.975]\nx  2.9  2.3  3.5'],
    ['0    a\ndtype: object', '0    a\ndtype: str'],
    ['LinearRegression(copy_X=True, n_jobs=1)', 'LinearRegression()'],
    ['0 1\n1 2\n2 3\n3 4\n4 5', '0 1\n..\n4 5'],
    ["MultiIndex(levels=[['a', 'b'], [1]],\n labels=[[0, 1], [0, 0]])", "MultiIndex([('a', 1), ('b', 1)], )"],
  ])
    assert.ok(agree(old, fresh), `${old} and ${fresh}`);
});

test('another value is a difference', () => {
  for (const [old, fresh] of [
    ['3', '3.5'],
    ['accuracy 0.56', 'accuracy 0.57'],
    ['SVC(C=1)\nscore (0.9)', 'SVC(C=1)\nscore (0.8)'],
    ['age    9 non-null float64', ' 0   age     8 non-null      float64'],
    ['b    1\nName: kind, dtype: int64', 'a    2\nb    1\nName: count, dtype: int64'],
    ['1000000', '1000001'],
    ['0.7935', '0.7936'],
    ['0.5', '0.54'],
    ['-1', '1'],
    ['True', 'False'],
    ['[1, 2]', '[2, 1]'],
    ["['a', 'b']", "['a', 'u']"],
    ['accuracy 0.91', ''],
    ['0 1\n1 2\n2 3\n3 4\n4 5', '0 1\n..\n4 6'],
    ['Point(x=1)', 'Point(x=2)'],
    ['shape: (150, 2)', 'shape: (150, 3)'],
    ['length=4', 'length=5'],
  ])
    assert.ok(!agree(old, fresh), `${old} and ${fresh}`);
});

test('the guards accept honest repairs, and refuse another algorithm or other data', () => {
  const setup = 'import pandas as pd\ndf = pd.read_csv("a")\nX, y = df, df\nmodel = make()';
  for (const [old, fresh] of [
    ['print "score", model.score(X, y)', 'print("score", model.score(X, y))'],
    ['df = df.append(y)', 'df = pd.concat([df, y])'],
    ['top = df.ix[:10, "a"]', 'top = df.loc[:10, "a"]'],
    ['model.fit(X, y, nb_epoch=20)', 'model.fit(X, y, epochs=20)'],
    ['m = SGDClassifier(n_iter=5)', 'm = SGDClassifier(max_iter=5, tol=None)'],
    ['s = ShuffleSplit(len(y), n_iter=10)', 's = ShuffleSplit(n_splits=10)'],
    [
      'kf = KFold(len(y), n_folds=5)\nfor a, b in kf:\n  model.fit(X[a])',
      'kf = KFold(n_splits=5)\nfor a, b in kf.split(X):\n  model.fit(X[a])',
    ],
    ['g = GMM(4)', 'g = GaussianMixture(4)'],
    ['n = y.size', 'n = len(y)'],
    ['plt.hold(True)\nplt.plot(y)', 'plt.plot(y)'],
    ['import cPickle', 'try:\n  import cPickle\nexcept ImportError:\n  import pickle as cPickle'],
    ['df.sort("a", inplace=True)', 'df = df.sort_values("a")'],
    [
      'for r in y:\n  df = df.append(r)',
      'parts = [df]\nfor r in y:\n  parts.append(r)\ndf = pd.concat(parts)',
    ],
    ['c = model.predict_classes(X)', 'c = model.predict(X).argmax(axis=1)'],
    ['X = df.as_matrix()', 'X = df.values'],
  ])
    assert.equal(objectionTo(new Code([setup, old]), new Code([setup, fresh]), ''), undefined, fresh);
  assert.match(
    objectionTo(new Code(['m = SVC()']), new Code(['m = DummyClassifier()']), ''),
    /changes the algorithm/,
  );
  assert.match(
    objectionTo(new Code(['d = pd.read_csv("a")']), new Code(['d = pd.DataFrame(np.random.rand(9))']), ''),
    /loading of data/,
  );
});

test("a mistake in a user's catalogue is given with its line", () => {
  const entry = (fields) =>
    `entries:\n  - { in: lib 1.0, why: w, move: { a: b } }\n  - { in: lib 1.0, why: w, ${fields} }\n`;
  for (const [fields, words] of [
    ['mvoe: { a: b }', /own.yaml:3: there is no field "mvoe"/],
    ['rewrite: { "f($x": "g($x)" }', /own.yaml:3: .* is not valid Python/],
    ['rewrite: { "f($x)": "g($y)" }', /own.yaml:3: "f\(\$x\)" has no \$y/],
    ['error: "(", move: { a: b }', /own.yaml:3: Invalid regular expression/],
  ])
    assert.throws(() => readEntries('own.yaml', entry(fields)), words);
});

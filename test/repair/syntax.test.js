// The parts of repair that need no kernel.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pythonParser } from '../../dist/rules/python/source/syntax-tree.js';
import { toPython3 } from '../../dist/rules/repair/fixers/python2/syntax.js';
import { checkEdit } from '../../dist/rules/repair/guards/check-edit.js';
import { readEntries } from '../../dist/rules/repair/read-catalogue.js';
import { Code } from '../../dist/rules/repair/syntax/code.js';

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
    assert.equal(checkEdit(new Code([setup, old]), new Code([setup, fresh]), ''), undefined, fresh);
  assert.match(
    checkEdit(new Code(['m = SVC()']), new Code(['m = DummyClassifier()']), ''),
    /changes the algorithm/,
  );
  assert.match(
    checkEdit(new Code(['d = pd.read_csv("a")']), new Code(['d = pd.DataFrame(np.random.rand(9))']), ''),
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

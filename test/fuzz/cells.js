// Notebook cells that the fuzzing of Python code starts from.

export const CELLS = [
  'import os, numpy.linalg as la\nfrom sklearn import (svm,\n  tree)\n\n# a remark\nm = __import__("scipy")',
  '%matplotlib inline\n%load_ext cython\n%aimport a, -b\n  files = !ls \\\n -l\n%timeit -n 3 f(x)\nx?\ncd ..',
  '!pip -q install -r a.txt "b>=1" c[d]; pip3 install -i https://x.test e && ls # why\ns = """\n!no\n"""',
  '%%bash\npip install a \\\n b',
  '%%writefile -a helper.py\nimport numba',
  'import nltk\nnltk.download(["punkt", "brown"])\nfrom nltk.corpus import (words as w)\nopen("../input/a/b.csv")',
  'try:\n\timport cPickle\nexcept ImportError, e:\n        print >>sys.stderr, "a\\"", `e`,\n  raise E, "C:\\Users"',
  'def f(a, (b, c)):\n    print (a + b) / 2\n    exec "x" in d\n    return lambda (k, v): [k <> 0755 for k in 1L, 2]',
  'print(f"{x}", end="")\nrows = pd.read_csv("a.csv")[:10]\nif a and True:\n  model.fit(rows.ix[0], epochs=5)',
];

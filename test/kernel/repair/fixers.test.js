// The fixers that are code and not catalogue entries: each case raises, is repaired, and runs.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pythonParser } from '../../../dist/rules/python/source/syntax-tree.js';
import { Code } from '../../../dist/rules/repair/syntax/code.js';
import { needsSandbox } from '../../rig.js';
import { LIBRARIES, SMALLER_LIBRARIES } from '../../support/notebooks.js';
import { repairInKernel, withKernel } from '../../support/repair-kernel.js';

const SETUP = `import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier
X, y = np.eye(4), [0, 1, 0, 1]`;

/** The code, and what it becomes. */
const CASES = [
  [
    'DecisionTreeClassifier(max_depth=4 / 2).fit(X, y);',
    'DecisionTreeClassifier(max_depth=int(4 / 2)).fit(X, y);',
  ],
  [
    "GridSearchCV(DecisionTreeClassifier(), {'max_depth': np.ones(1)}, cv=2).fit(X, y);",
    "GridSearchCV(DecisionTreeClassifier(), {'max_depth': [value and int(value) for value in np.ones(1)]}, cv=2).fit(X, y);",
  ],
  [
    "GridSearchCV(DecisionTreeClassifier(), {'max_depth': [1.0]}, cv=2).fit(X, y)\nother = {'max_depth': [1]}",
    "GridSearchCV(DecisionTreeClassifier(), {'max_depth': [value and int(value) for value in [1.0]]}, cv=2).fit(X, y)\nother = {'max_depth': [1]}",
  ],
  ["plt.title('a', Fontweight='bold', FontSize=9);", "plt.title('a', fontweight='bold', fontsize=9);"],
  [
    'from sklearn.pipeline import make_pipeline\nclass Same:\n    def fit(self, X, y): return self\n    def transform(self, X): return X\nmake_pipeline(Same()).fit(X).transform(X)',
    'from sklearn.pipeline import make_pipeline\nfrom sklearn.base import BaseEstimator\nclass Same(BaseEstimator):\n    def __sklearn_is_fitted__(self): return True\n\n    def fit(self, X, y): return self\n    def transform(self, X): return X\nmake_pipeline(Same()).fit(X).transform(X)',
  ],
  [
    "b = np.zeros(2.0); d = dict(Size='é;'); plt.title('a', Size=9); e = dict(Size=1)",
    "b = np.zeros(int(2.0)); d = dict(Size='é;'); plt.title('a', size=9); e = dict(Size=1)",
  ],
  [
    'from datetime import date as cm\nfrom matplotlib.pyplot import *\ncm.today();',
    'from datetime import date as cm\nfrom matplotlib.pyplot import *\nfrom datetime import date as cm\ncm.today();',
  ],
  ['pd.DataFrame(X)[:0.5 * len(X)]', 'pd.DataFrame(X)[:int(0.5 * len(X))]'],
  ["'{:.1f}'.format(X[0, :1])", "'{:.1f}'.format(X[0, :1].item())"],
  ['plt.fill_between(X[:, :1], y);', 'plt.fill_between(np.ravel(X[:, :1]), y);'],
  [
    'from sklearn.cluster.k_means_ import _labels_inertia\n_labels_inertia',
    'from sklearn.cluster._kmeans import _labels_inertia\n_labels_inertia',
  ],
  [
    'from scipy.signal import firwin\ntaps = np.ceil(4.5)\nfirwin(taps, 2.0, fs=10.0);',
    'from scipy.signal import firwin\ntaps = np.ceil(4.5)\nfirwin(int(taps), 2.0, fs=10.0);',
  ],
  ['import scipy as sp\nsp.Inf', 'import scipy as sp\nnp.inf'],
  ['np.random.poisson(2.0, 1e1);', 'np.random.poisson(2.0, int(1e1));'],
  ['StratifiedKFold(2, True, 1)', 'StratifiedKFold(2, shuffle=True, random_state=1)'],
  ["'%.1f' % pd.Series([1.5])", "'%.1f' % pd.Series([1.5]).item()"],
  [
    'a = X.astype(object)\nnp.linalg.lstsq(a, y);',
    'a = X.astype(object)\nnp.linalg.lstsq(a.astype(float), y);',
  ],
  [
    "plt.bar(['a'], [1])\nplt.contourf(X, X, X);",
    "plt.bar(['a'], [1])\nplt.figure()\nplt.contourf(X, X, X);",
  ],
  [
    "pd.plotting.scatter_matrix(pd.DataFrame(X), edgecolor='k');",
    "pd.plotting.scatter_matrix(pd.DataFrame(X), edgecolors='k');",
  ],
  [
    "with plt.rc_context({'text.usetex': True}):\n    plt.text(0, 0, r'$x^2$ &').get_window_extent()",
    "with plt.rc_context({'text.usetex': False}):\n    plt.text(0, 0, r'$x^2$ &').get_window_extent()",
  ],
  [
    'def firsts(rest):\n    while True:\n        yield next(rest)\nlist(firsts(iter([1])))',
    'def firsts(rest):\n    while True:\n        try:\n            yield next(rest)\n        except StopIteration:\n            return\nlist(firsts(iter([1])))',
  ],
  [
    'from sklearn import svm, grid_search\ndef best():\n    grid_search = svm.SVC()\n    return grid_search.C\nbest()',
    'from sklearn import svm, model_selection as grid_search\ndef best():\n    grid_search = svm.SVC()\n    return grid_search.C\nbest()',
  ],
];

await pythonParser();

test(
  'values are converted, figures are drawn apart and without LaTeX, and generators end',
  needsSandbox(),
  (t) =>
    withKernel(t, LIBRARIES, async (kernel) => {
      const age = { python2: false, lastRanBefore: () => 'no' };
      const found = [];
      for (const [before] of CASES) {
        const { code } = await repairInKernel(kernel, new Code([SETUP, before]), age);
        found.push([code.cells[1], (await kernel.run(code.cells.join('\n'), {})).error]);
      }
      assert.deepEqual(
        found,
        CASES.map(([, after]) => [after, undefined]),
      );

      const serif =
        "with plt.rc_context({'text.usetex': True, 'font.family': 'Palatino'}):\n    plt.text(0, 0, '&').get_window_extent()";
      const quiet = await repairInKernel(kernel, new Code([SETUP, serif]), age);
      assert.match(quiet.code.cells[0], /^logging.getLogger\('matplotlib.font_manager'\)/m);
      assert.match(quiet.fixes[0].loses, /without LaTeX/);

      const twice = new Code([SETUP, "pd.Series(['a']).str.split('x', 1, n=1)"]);
      assert.deepEqual((await repairInKernel(kernel, twice, age)).fixes, []);

      const project = { installed: new Map([['pandas', '3']]) };
      const text =
        "table = pd.DataFrame({'k': ['a']})\npd.get_dummies(table[[name for name in table if table[name].dtype.name[0] == 'o']])";
      const { code } = await repairInKernel(kernel, new Code([SETUP, text]), age, [], { project });
      assert.match(code.cells[0], /^import pandas as pd\npd.options.future.infer_string = False$/m);
    }),
);

test(
  "a property that plotly refuses is corrected or left out, but never a plot's data",
  needsSandbox(),
  (t) =>
    withKernel(t, [...LIBRARIES, ...SMALLER_LIBRARIES], async (kernel) => {
      const age = { python2: false, lastRanBefore: () => 'no' };
      const repaired = async (text) => {
        const { code, fixes } = await repairInKernel(
          kernel,
          new Code(['import plotly.graph_objs as go', text]),
          age,
        );
        return [code.cells[1], fixes.flatMap(({ loses }) => loses ?? [])];
      };
      assert.deepEqual(await repaired("go.Layout(xaxis=dict(showgrid='False', tickmode='Linear'));"), [
        "go.Layout(xaxis=dict(showgrid=False, tickmode='linear'));",
        [],
      ]);
      assert.deepEqual(
        await repaired("look = {'shine': 1, 'size': 3}\ngo.Scatter(marker=look, textposition='top');"),
        [
          "look = {'size': 3}\ngo.Scatter(marker=look, textposition='top center');",
          ["leaves out the plot's shine"],
        ],
      );
      assert.deepEqual(await repaired('go.Scatter(r=[1]);'), ['go.Scatter(r=[1]);', []]);
    }),
);

test("OpenCV's points and sizes are made whole numbers", needsSandbox(), (t) =>
  withKernel(t, [...LIBRARIES, ...SMALLER_LIBRARIES], async (kernel) => {
    const start = new Code([
      "import cv2, numpy as np\nimage, at = np.zeros((9, 9), 'u1'), np.ones(2, 'f')",
      'cv2.circle(image, (9 / 2, 4), 2.0, 255)\ncv2.line(image, tuple(at), (4, 4), 255);',
    ]);
    const { code } = await repairInKernel(kernel, start, { python2: false, lastRanBefore: () => 'no' });
    assert.equal(
      code.cells[1],
      'cv2.circle(image, (int(9 / 2), 4), int(2.0), 255)\ncv2.line(image, tuple(map(int, tuple(at))), (4, 4), 255);',
    );
  }),
);

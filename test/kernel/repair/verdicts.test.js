// Notebooks whose first cell still matches, while something after it has changed. Most are modelled on
// public reports of library upgrades.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { notebook, SHARED_STORE, WITH_LIBRARIES } from '../../support/notebooks.js';

const FIGURE = {
  output_type: 'display_data',
  data: { 'image/png': 'AAAA', 'text/plain': '<Figure size 432x288 with 1 Axes>' },
  metadata: {},
};
const MARKDOWN = {
  output_type: 'display_data',
  data: { 'text/markdown': 'Unlabelled rows: **1**', 'text/plain': '<IPython.core.display.Markdown object>' },
  metadata: {},
};

function saved(source, outputs = [], version = '3.8.5') {
  const cell = (code, shown, execution_count) => ({
    cell_type: 'code',
    source: code,
    metadata: {},
    execution_count,
    outputs: shown.map((each) =>
      typeof each === 'string' ? { output_type: 'stream', name: 'stdout', text: each } : each,
    ),
  });
  const first = cell('import numpy as np, pandas as pd\nprint(6 * 7)', ['42\n'], 1);
  return notebook([first, cell(source, outputs, 2)], { language_info: { name: 'python', version } });
}

/** The notebook, its `results`, and the kinds of what is unchecked, but for the libraries' warnings. */
const CASES = {
  command: [saved('!python prep.py'), 'unknown', ['shell_command', 'not_saved']],
  markdown: [
    saved(
      `from IPython.display import Markdown, display
n = (pd.Series(['a', None, 'b']).astype(str) == 'None').sum()
display(Markdown('Unlabelled rows: **%d**' % n))`,
      [MARKDOWN],
    ),
    'unknown',
    ['rich_output'],
  ],
  chained: [
    saved(
      "df = pd.DataFrame({'stock': [10]}, index=['bolt'])\ndf['stock']['bolt'] += 5\ndf.to_csv('stock.csv')",
    ),
    'unknown',
    ['file'],
  ],
  overflow: [
    saved(
      'import time\nbegan = time.time()\nprint(sum(np.array([200, 180, 90], dtype=np.uint8)))\nprint("took %.6f s" % (time.time() - began))',
      ['470\ntook 0.000100 s\n'],
    ),
    'differs',
    [],
  ],
  product: [
    saved(
      'import networkx as nx, matplotlib.pyplot as plt\nA = nx.adj_matrix(nx.path_graph(3))\nplt.bar(range(3), (A * A).diagonal());',
      [FIGURE],
    ),
    'unknown',
    ['figure'],
  ],
  division: [
    saved("t = np.array([-15, -3, 27])\nt /= 10\nnp.savetxt('t.txt', t)", [], '2.7.11'),
    'unknown',
    ['file'],
  ],
  header: [saved("pd.Series([0.5, 0.25]).to_csv('out.csv')", [], '3.6.1'), 'unknown', ['file']],
  forecast: [
    saved(
      `from statsmodels.tsa.arima_model import ARIMA
import matplotlib.pyplot as plt
y = np.arange(40.0) + np.sin(np.arange(40.0))
plt.plot(ARIMA(y, order=(0, 1, 1)).fit().forecast(3)[0]);`,
      [FIGURE],
    ),
    'unknown',
    ['figure'],
  ],
  module: [saved('import steps\nsteps.prepare()'), 'unknown', ['shell_command']],
  temporary: [saved("np.save(open('path.txt').read(), [1])"), 'unknown', ['file']],
  latin1: [saved("open(b'caf\\xe9.txt', 'w').close()"), 'unknown', ['file']],
  dots: [
    saved('print("Epoch 1... accuracy %.2f... done" % 0.12)', ['Epoch 1... accuracy 0.91... done\n']),
    'differs',
    [],
  ],
  plain: [
    saved('import warnings\nwarnings.warn("it will go", FutureWarning)\nprint(pd.Series([1, 2]).mean())', [
      '1.5\n',
    ]),
    'same',
    [],
  ],
};

test('only a notebook that was compared in full is the same', needsSandbox(), async (t) => {
  const project = new Project(t, {
    ...Object.fromEntries(Object.entries(CASES).map(([name, [text]]) => [`${name}.ipynb`, text])),
    'prep.py': 'import pandas as pd\npd.Series([1]).append(pd.Series([2]))\n',
    'steps.py': 'import os\ndef prepare(): os.system("false")\n',
    'path.txt': '/tmp/weights.npy',
    'out.csv': '0,0.5\n1,0.25\n',
  });
  const flags = [...WITH_LIBRARIES, ...SHARED_STORE];
  const { notebooks } = await project.build(['revive', '.', ...flags]);
  assert.deepEqual(
    Object.fromEntries(
      notebooks.map(({ path, results, unchecked }) => [
        path,
        [results, unchecked.flatMap(({ kind }) => (kind === 'stderr' ? [] : kind))],
      ]),
    ),
    Object.fromEntries(Object.entries(CASES).map(([name, [, ...expected]]) => [`${name}.ipynb`, expected])),
  );
  const { stdout } = await project.run(['revive', 'header.ipynb', ...flags]);
  for (const text of [stdout, project.read('outputs/revive/header/report.txt')])
    assert.match(text, /Results unknown.*\n\nnot compared:\n {2}files that it wrote: out\.csv\n/);
});

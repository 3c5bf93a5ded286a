// Notebooks whose first cell still matches, while something after it has changed. Most are modelled on
// public reports of library upgrades.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HEAVY, needsSandbox, Project } from '../../rig.js';
import { needsOldPython, notebook, SHARED_STORE, WITH_LIBRARIES } from '../../support/notebooks.js';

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

const NOTEBOOKS = {
  command: saved('!python prep.py'),
  markdown: saved(
    `from IPython.display import Markdown, display
n = (pd.Series(['a', None, 'b']).astype(str) == 'None').sum()
display(Markdown('Unlabelled rows: **%d**' % n))`,
    [MARKDOWN],
  ),
  chained: saved(
    "df = pd.DataFrame({'stock': [10]}, index=['bolt'])\ndf['stock']['bolt'] += 5\ndf.to_csv('stock.csv')",
  ),
  overflow: saved(
    'import time\nbegan = time.time()\nprint(sum(np.array([200, 180, 90], dtype=np.uint8)))\nprint("took %.6f s" % (time.time() - began))',
    ['470\ntook 0.000100 s\n'],
  ),
  product: saved(
    'import networkx as nx, matplotlib.pyplot as plt\nA = nx.adj_matrix(nx.path_graph(3))\nplt.bar(range(3), (A * A).diagonal());',
    [FIGURE],
  ),
  forecast: saved(
    `from statsmodels.tsa.arima_model import ARIMA
import matplotlib.pyplot as plt
y = np.arange(40.0) + np.sin(np.arange(40.0) ** 2)
ahead = ARIMA(y, order=(0, 1, 1)).fit(disp=0).forecast(3)[0]
assert len(ahead) == 3 and ahead[0] < ahead[1] < ahead[2]
plt.plot(ahead);`,
    [FIGURE],
  ),
  division: saved("t = np.array([-15, -3, 27])\nt /= 10\nnp.savetxt('t.txt', t, fmt='%d')", [], '2.7.11'),
  header: saved("pd.Series([0.5, 0.25]).to_csv('out.csv')", [], '3.6.1'),
  module: saved('import steps\nsteps.prepare()'),
  temporary: saved("np.save(open('path.txt').read(), [1])"),
  latin1: saved("open(b'caf\\xe9.txt', 'w').close()"),
  dots: saved('print("Epoch 1... accuracy %.2f... done" % 0.12)', ['Epoch 1... accuracy 0.91... done\n']),
  stale: saved("pd.DataFrame({'a': [2]}).to_csv('committed.csv')"),
  plain: saved(
    'import warnings\nwarnings.warn("it will go", FutureWarning)\nprint(pd.Series([1, 2]).mean())',
    ['1.5\n'],
  ),
};

/** Revives some of the notebooks. Gives each entry, and a line for it of its verdict, results and unchecked kinds. */
async function revive(t, names, flags, code) {
  const project = new Project(t, {
    ...Object.fromEntries(names.map((name) => [`${name}.ipynb`, NOTEBOOKS[name]])),
    ...(names.includes('command') && {
      'prep.py': 'import pandas as pd\npd.Series([1]).append(pd.Series([2]))\n',
    }),
    'steps.py': 'import os\ndef prepare(): os.system("false")\n',
    'path.txt': '/tmp/weights.npy',
    'out.csv': '0,0.5\n1,0.25\n',
    'committed.csv': ',a\n0,1\n',
  });
  const { notebooks } = await project.build(
    ['revive', '.', '--strategy', 'upgrade', ...flags, ...SHARED_STORE],
    { code },
  );
  const byName = (of) =>
    Object.fromEntries(notebooks.map((each) => [each.path.replace('.ipynb', ''), of(each)]));
  const lineOf = ({ verdict, results, unchecked }) =>
    [verdict, results, ...unchecked.flatMap(({ kind }) => (kind === 'stderr' ? [] : kind))].join(' ');
  return { project, entries: byName((each) => each), lines: byName(lineOf) };
}

test(
  'with no reference run, only a notebook that was compared in full is the same',
  needsSandbox(),
  async (t) => {
    const flags = ['--no-reference', ...WITH_LIBRARIES];
    const { project, lines } = await revive(t, Object.keys(NOTEBOOKS), flags, 1);
    assert.deepEqual(lines, {
      command: 'broken unknown not_run',
      markdown: 'repaired differs',
      chained: 'repaired unknown file',
      overflow: 'repaired unknown changed_form',
      product: 'repaired unknown figure',
      forecast: 'repaired unknown figure',
      division: 'repaired unknown file',
      header: 'repaired same',
      module: 'runs unknown shell_command',
      temporary: 'runs unknown file',
      latin1: 'runs unknown file',
      dots: 'runs differs',
      stale: 'runs differs',
      plain: 'runs same',
    });
    const { stdout } = await project.run(['revive', 'temporary.ipynb', ...flags, ...SHARED_STORE]);
    for (const text of [stdout, project.read('outputs/revive/temporary/report.txt')])
      assert.match(
        text,
        /Results unknown.*\n.*\n {2}no reference run: --no-reference was passed\n\nnot compared:\n {2}files that it wrote: \/tmp\/weights\.npy\n/,
      );
  },
);

test('against the libraries of 2021, a repair computes what the original did, or is said to differ', {
  ...needsOldPython(),
  ...HEAVY,
}, async (t) => {
  const names = ['command', 'markdown', 'chained', 'overflow', 'product', 'forecast', 'dots', 'plain'];
  const flags = ['--date', '2021-05-15', '--set', 'vars.tolerance=0.002', ...WITH_LIBRARIES];
  const { project, entries, lines } = await revive(t, names, flags, 1);
  assert.deepEqual(lines, {
    command: 'broken unknown not_run',
    markdown: 'repaired differs',
    chained: 'repaired same',
    overflow: 'repaired same',
    product: 'repaired same',
    forecast: 'repaired same',
    dots: 'runs differs',
    plain: 'runs same',
  });
  assert.match(
    entries.command.cause.detail,
    /cell 2: CommandFailed: `python prep.py` ended with exit status 1: AttributeError/,
  );
  assert.equal(project.read('outputs/revive/chained/files/stock.csv'), ',stock\nbolt,15\n');
  assert.match(project.read(entries.overflow.output), /"470\\n/);
  assert.deepEqual([entries.plain.reference.used, entries.chained.reference.used], [false, true]);

  const { evidence, differences } = entries.markdown;
  assert.deepEqual(evidence, { same: 1, differs: 1, unchecked: 0 });
  assert.deepEqual(
    [differences[0].cell, differences[0].old, differences[0].new],
    [2, 'Unlabelled rows: **1**', 'Unlabelled rows: **0**'],
  );
  const { code, stdout, stderr } = await project.run(['revive', 'markdown.ipynb', ...flags, ...SHARED_STORE]);
  assert.equal(code, 3);
  assert.doesNotMatch(stderr, /\] ran (?!revive\.project)/);
  for (const text of [stdout, project.read(entries.markdown.report)])
    assert.match(
      text,
      /Results differ \(1 same, 1 differs\).*Python 3.8.*cell 2, its text\n {2}old: .*\*\*1.*\n {2}now: .*\*\*0.*likely cause: .*pandas/s,
    );
});

test('against the libraries of 2017, written files hold what they did', {
  ...needsOldPython(),
  ...HEAVY,
}, async (t) => {
  const { project, lines } = await revive(
    t,
    ['division', 'header'],
    ['--date', '2017-06-01', '--set', 'vars.base=[]'],
    0,
  );
  assert.deepEqual(lines, { division: 'repaired same', header: 'repaired same' });
  assert.equal(project.read('outputs/revive/division/files/t.txt'), '-2\n-1\n2\n');
  assert.equal(project.read('outputs/revive/header/files/out.csv'), '0,0.5\n1,0.25\n');
});

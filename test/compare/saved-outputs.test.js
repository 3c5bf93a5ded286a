// Saved outputs against new ones, with no kernel.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareWithSaved, evidenceIn, resultsOf } from '../../dist/rules/compare/index.js';

const OUTPUT_DROPPED = '[cmbuild kept no more output: the limit is 32 MiB]\n';
const stream = (text, name = 'stdout') => ({ output_type: 'stream', name, text });
const stderr = (text) => stream(text, 'stderr');
const data = (bundle) => ({ output_type: 'display_data', data: bundle });
const ERROR = { output_type: 'error', ename: 'KeyError', evalue: "'b'", traceback: [] };

function table(rows, { columns = ['a', 'b'], before = '' } = {}) {
  const row = ([label, ...cells]) =>
    `<tr><th>${label}</th>${cells.map((each) => `<td>${each}</td>`).join('')}</tr>`;
  const head = `<tr><th></th>${columns.map((each) => `<th>${each}</th>`).join('')}</tr>`;
  return data({
    'text/html': `${before}<table class="dataframe"><thead>${head}</thead><tbody>${rows.map(row).join('')}</tbody></table>`,
    'text/plain': [columns, ...rows].map((each) => each.join(' ')).join('\n'),
  });
}

/** The verdict and the unchecked kinds, for a cell that follows one which matches. */
async function verdict(
  old,
  fresh,
  { source = 'x', files = [], outside, count = 2, failedCommands = [] } = {},
) {
  const [saved, notebook] = [old, fresh].map((outputs) => ({
    cells: [
      { cell_type: 'code', source: 'print(1)', execution_count: 1, outputs: [stream('1\n')] },
      {
        cell_type: 'code',
        source,
        execution_count: count,
        outputs: [outputs]
          .flat()
          .map((each) => (typeof each === 'string' ? data({ 'text/plain': each }) : each)),
      },
    ],
  }));
  const written = new Map(files.map((name) => [name, undefined]));
  const run = { cells: notebook.cells, errors: [], failedCommands, files: written, outside };
  const found = await compareWithSaved({ ...saved, files: new Map() }, run, 1e-5);
  return [resultsOf(evidenceIn(found)), ...found.unchecked.map(({ kind }) => kind)].join(' ');
}

async function assertAll(expected, cases) {
  for (const each of cases) assert.equal(await verdict(...each), expected, JSON.stringify(each));
}

test('a change of print form that can hold no value is the same', () =>
  assertAll('same', [
    ['5', 'np.int64(5)'],
    ['True', 'np.True_'],
    ['array([ 1. ,  0.5])', 'array([1. , 0.5])'],
    ['array([1, 2], dtype=int64)', 'array([1, 2])'],
    ['0.333333333333', '0.3333333333333333'],
    ['0.30000000000000004', '0.3'],
    ['0.001235', '0.00123456'],
    ['1.1e-16', '0.0'],
    ["[u'a', 3L]", "['a', 3]"],
    ["['a']", "dict_keys(['a'])"],
    ['sklearn.datasets.base.Bunch', 'sklearn.utils._bunch.Bunch'],
    ["<type 'int'>", "<class 'int'>"],
    ["{'a': 1, 'b': (2, 3)}", "{'b': (2, 3), 'a': 1}"],
    ['<__main__.A at 0x10a2b3c4d>', '<__main__.A at 0x7f0011223344>'],
    ['1 loop, best of 3: 2 ms per loop', '1.9 ms ± 3 µs per loop (mean ± std. dev. of 7 runs, 1 loop each)'],
    ['7\nWall time: 1min 3s', '7\nCPU times: user 2 μs, sys: 0 ns, total: 2 μs\nWall time: 4.05 μs'],
    [stream('10%\r100%\n'), stream('20%\r50%\r100%\n')],
    ["Int64Index([1, 2], dtype='int64')", 'Index([1, 2])'],
    ["dtype('<M8[ns]')", "dtype('<M8[us]')"],
    ['a    2\nb    1\nName: kind, dtype: int64', 'kind\na    2\nb    1\nName: count, dtype: int64'],
    [
      'Int64Index: 9 entries, 0 to 8\nage    9 non-null float64\ndtypes: float64(1)',
      'RangeIndex: 9 entries, 0 to 8\n #   Column  Non-Null Count  Dtype  \n---  ------  -----\n 0   age     9 non-null      float64\ndtypes: float64(1)',
    ],
    ['coef  [95.0% Conf. Int.]\nx  2.9  2.3  3.5', 'coef  [0.025  0.975]\nx  2.9  2.3  3.5'],
    ['0    a\ndtype: object', '0    a\ndtype: str'],
    ['name    object\ndtype: object', 'name    str\ndtype: object'],
    [table([[0, 1, 2]]), table([[0, '1.0', 2]], { before: '<style scoped>th { top: 0 }</style>' })],
    ['nan', 'NaN'],
    [stream('Overwriting ./a.py\n'), stream('Writing ./a.py\n')],
    ['7', [], { source: '' }],
    ['Warnings:\n[1] Standard Errors assume a.', 'Notes: \n [1] Standard Errors assume a.'],
    [table([[0, 'a  b', 2]]), table([[0, 'a&nbsp;&nbsp;b', 2]])],
    ["dtype('int32')", "dtype('int64')"],
    ['numpy 1.11.1, 0.5', 'numpy 2.4.0, 0.5', { source: 'print("numpy", np.__version__, share)' }],
    ['1.11', '2.4', { source: 'import numpy as np\nnp.__version__' }],
    [[], []],
  ]));

test('another value is a difference', () =>
  assertAll('differs', [
    ['3', '3.5'],
    ['accuracy 0.56', 'accuracy 0.57'],
    ['SVC(C=1)\nscore (0.9)', 'SVC(C=1)\nscore (0.8)'],
    ['age    9 non-null float64', ' 0   age     8 non-null      float64'],
    ['b    1\nName: kind, dtype: int64', 'a    2\nb    1\nName: count, dtype: int64'],
    ['1000000', '1000001'],
    ['12345678901234567890', '12345678901234567891'],
    ['0.7935', '0.7936'],
    ['0.5', '0.54'],
    ['-1', '1'],
    ['True', 'False'],
    ['12 minutes', '47 minutes'],
    ['mean time: 3.5', 'mean time: 9.5'],
    ['Warning: 3 rows lost', 'Warning: 900 rows lost'],
    ['✓', '✗'],
    ['a < b', 'a > b'],
    ['None', 'nan'],
    ['[1, 2]', '[2, 1]'],
    ['[]', '[2]'],
    ["['a', 'b']", "['a', 'u']"],
    ['accuracy 0.91', ''],
    ['Point(x=1)', 'Point(x=2)'],
    ['shape: (150, 2)', 'shape: (150, 3)'],
    ['length=4', 'length=5'],
    ['470, in 0.52s', '214, in 1.3s'],
    [table([[0, 1, 2]]), table([[0, 1, 3]])],
  ]));

test('what may be a change of form or of value is not compared', () =>
  assertAll('unknown changed_form', [
    ['done in 0.52s', 'done in 1.3s', { source: 'time.time() - began' }],
    ['mean time: 3.5', 'mean time: 9.5', { source: 'search(verbose=1)' }],
    ['0x00ff00ff', '0x00ff0000'],
    ['0.91', '0.9149'],
    ['p = 1e-30', 'p = 1e-13'],
    ["'1'", '1'],
    ['[[1, 2], [3]]', '[[1], [2, 3]]'],
    ['LinearRegression(copy_X=True, n_jobs=1)', 'LinearRegression()'],
    ['SVC(C=1.0)', 'SVC(C=100.0)'],
    [`accuracy${' '.repeat(26)}0.56  252`, `accuracy${' '.repeat(26)}0.12  252`],
    [stream('accuracy 0.91\r'), stream('accuracy 0.12\r')],
    ['a    1\nName: x, Length: 1', 'a    1\nName: x, dtype: int64'],
    ["MultiIndex(levels=[['a', 'b'], [1]],\n labels=[[0, 1], [0, 0]])", "MultiIndex([('a', 1), ('b', 1)], )"],
    [
      table([
        [0, 1, 2],
        [1, 3, 4],
      ]),
      table([
        [1, 3, 4],
        [0, 1, 2],
      ]),
    ],
    [table([[0, 1, 2]], { columns: ['a', 'a'] }), table([[0, 9, 2]], { columns: ['a', 'a'] })],
    [table([]), table([], { columns: ['c', 'd'] })],
    ['a b\n0 1 2', table([[0, 1, 2]])],
    [table([[0, 1, 2]], { before: '<h3>0.91</h3>' }), table([[0, 1, 2]], { before: '<h3>0.12</h3>' })],
  ]));

test('dots in the text are text, and dots in place of values hide them', async () => {
  const epoch = (accuracy) => stream(`Epoch 1... accuracy ${accuracy}... done\n`);
  const spaced = (accuracy) => stream(`Loading ... ${accuracy} ... done\n`);
  const source = 'print("Loading ...", score, "... done")';
  await assertAll('same', [
    [epoch(0.91), epoch(0.91)],
    [spaced(0.91), spaced(0.91), { source }],
    [stream('1 ... 0.91\n'), stream('1 ... 0.91\n'), { source: 'print(step, "...", score)' }],
    [stream('a\n...\nb\n'), stream('a\n...\nb\n'), { source: 'print("a\\n...\\nb")' }],
  ]);
  await assertAll('differs', [
    [epoch(0.91), epoch(0.12)],
    [spaced(0.91), spaced(0.12), { source }],
  ]);
  await assertAll('unknown shortened', [
    ...[
      'array([0, 1, 2, ..., 7, 8, 9])',
      stream('[0 1 2 ... 7 8 9]\n'),
      '0   1\n   ..\n99  5\nLength: 100, dtype: int64',
      `0    ${'word '.repeat(9)}w...\ndtype: object`,
      table([
        [0, 1, 2],
        ['...', '...', '...'],
        [99, 3, 4],
      ]),
      table([[0, 'a long te...', 2]]),
    ].flatMap((each) => [
      [each, each],
      [each, each, { source: 'print("..."); x' }],
    ]),
    ['0 1\n1 2\n2 3\n3 4\n4 5', '0 1\n..\n4 5'],
    ['array([1, 2, 3, 4, 5])', "Index([1,\n...\n5], dtype='int32', length=5)"],
  ]);
  await assertAll('differs shortened', [
    ['0 1\n1 2\n2 3\n3 4\n4 5', '0 1\n..\n4 6'],
    ['[0 ... 9] 0.91 [0 ... 9]', '[0 ... 9] 0.12 [0 ... 9]'],
  ]);
});

test('Markdown, HTML, JSON and formulas are compared by their text', async () => {
  const shown = (type, content) =>
    data({ [type]: content, 'text/plain': '<IPython.core.display.Thing object>' });
  const styled = (id, value) =>
    shown(
      'text/html',
      `<style>#T_${id} { color: red }</style><table id="T_${id}"><tr><th>a</th><td id="${id}">${value}</td></tr></table>`,
    );
  const formula = (text) => data({ 'text/latex': `$${text}$`, 'text/plain': text });
  await assertAll('same', [
    [shown('text/markdown', 'rows: **1**'), shown('text/markdown', 'rows: **np.int64(1)**')],
    [styled('1f3a', '0.5'), styled('99c0', '0.500000')],
    [
      shown('text/html', '<iframe src="http://example.org/a">'),
      shown('text/html', '<iframe\n src="https://example.org/a">'),
    ],
    [shown('application/json', { a: 1, b: 2 }), shown('application/json', { b: 2, a: 1 })],
  ]);
  await assertAll('differs', [
    [shown('text/markdown', 'rows: **1**'), shown('text/markdown', 'rows: **0**')],
    [styled('1f3a', '0.5'), styled('1f3a', '0.6')],
    [shown('text/html', '<h3>0.91</h3>'), shown('text/html', '<h3>0.12</h3>')],
    [shown('text/latex', '$x^2$'), shown('text/latex', '$x^3$')],
    [shown('application/json', { a: 1 }), shown('application/json', { a: 2 })],
    [shown('text/markdown', 'rows: 1'), []],
    [formula('x + 1'), formula('x + 2')],
  ]);
});

test('a plotly figure is compared by its data, however that is packed', async () => {
  const chart = (trace, layout = {}) =>
    data({ 'application/vnd.plotly.v1+json': { data: [{ x: [1, 2], ...trace }], layout } });
  const packed = (...values) => ({
    dtype: 'f8',
    bdata: Buffer.from(new Float64Array(values).buffer).toString('base64'),
  });
  const old = chart({ y: [0.5, null], marker: { color: 'blue' } }, { title: 'A' });
  const now = (y, text = 'A') =>
    chart({ type: 'scatter', y, marker: { color: '#636efa' } }, { title: { text }, template: { a: [1] } });
  assert.equal(await verdict(old, now(packed(0.5, Number.NaN))), 'same');
  await assertAll('differs', [
    [old, now(packed(0.6, Number.NaN))],
    [old, now(packed(0.5, Number.NaN), 'B')],
  ]);
});

test('an output that cannot be read is not compared, unless it is exactly as saved', async () => {
  for (const [type, kind, before, after] of [
    ['image/png', 'figure', 'a', 'b'],
    ['image/svg+xml', 'figure', '<svg>1</svg>', '<svg>2</svg>'],
    ['application/x-new', 'rich_output', 'a', 'b'],
    ['text/html', 'rich_output', '<script>draw(1)</script>', '<script>draw(2)</script>'],
  ]) {
    const [old, now] = [before, after].map((each) => data({ [type]: each, 'text/plain': '<Thing object>' }));
    assert.equal(await verdict(old, old), 'same');
    await assertAll(`unknown ${kind}`, [
      [old, now],
      [old, []],
      [[], now],
    ]);
  }
  const widget = data({ 'application/vnd.jupyter.widget-view+json': { model_id: 'a' } });
  assert.equal(await verdict(widget, widget), 'unknown rich_output');
  assert.equal(await verdict({ output_type: 'new' }, []), 'unknown rich_output');
});

test('errors, limits, cleared cells, files and commands are not ignored', async () => {
  for (const [expected, ...given] of [
    ['unknown error', ERROR, ERROR],
    ['unknown error', [stream('1\n'), ERROR], stream('1\n2\n')],
    ['differs error', [stream('1\n'), ERROR], [stream('2\n'), ERROR]],
    ['unknown output_limit', stream('1\n2\n'), [stream('1\n'), stderr(OUTPUT_DROPPED)]],
    [
      'unknown output_limit',
      stream('Streaming output truncated to the last 5000 lines.\n2\n'),
      stream('1\n2\n'),
    ],
    ['unknown not_saved', [], '0.12'],
    ['unknown not_saved', [], [], { source: 'if bad: print(bad)', count: null }],
    ['unknown file', [], [], { files: ['out.csv'] }],
    ['unknown outside_file', [], [], { source: 'df.to_csv("/tmp/out.csv")' }],
    ['unknown file', [], [], { outside: ['/tmp/out.csv'] }],
    ['same', [], [], { source: 'os.path.exists("/tmp/out.csv"), platform.system()', outside: [] }],
    ['unknown machine', '1.0 0.91', '2.0 0.12', { source: 'np.__version__, score' }],
    ['same', 'a', 'a', { source: '!head -n 1 rows.txt' }],
    ['unknown shell_command', [], [], { source: 'os.system("prep")', failedCommands: [{ cell: 2 }] }],
    [
      'same',
      stream('Installed\n'),
      stream('No network\n'),
      { source: '!pip install a', failedCommands: [{ cell: 2 }] },
    ],
  ])
    assert.equal(await verdict(...given), expected, JSON.stringify(given));
});

test('a deprecation warning is no result, and anything else on stderr may be', async () => {
  const deprecated = stderr('/lib/a.py:3: FutureWarning: it will go.\nUse another.\n\n  old()\n');
  const overflow = (file) => stderr(`${file}:1: RuntimeWarning: overflow encountered\n  a + b\n`);
  await assertAll('same', [
    ['1', [deprecated, '1']],
    [deprecated, []],
    [overflow('<cell>'), overflow('/k/12.py')],
  ]);
  await assertAll('unknown warning', [
    [[], overflow('a.py')],
    [[], [deprecated, overflow('a.py')]],
    [
      [],
      stderr(
        '/k/1.py:2: ChainedAssignmentError: A value is being set on a copy.\nSee the guide.\n  df.a[0] = 1\n',
      ),
    ],
    [[], stderr('/k/1.py:2: RuntimeWarning: invalid value encountered in cast\n  a.astype(int)\n')],
  ]);
  await assertAll('unknown stderr', [
    [[], stderr('/lib/a.py:1: ConvergenceWarning: it did not\n  fit()\n')],
    [stderr('loss 0.91\n'), [deprecated, stderr('loss 0.12\n')]],
  ]);
});

test("a difference is shown without NumPy's names for its numbers", async () => {
  const showing = (text) => ({
    cells: [
      { cell_type: 'code', source: 'f()', execution_count: 1, outputs: [data({ 'text/plain': text })] },
    ],
    ...{ files: new Map(), errors: [], failedCommands: [] },
  });
  const { differences } = await compareWithSaved(
    showing('[1, 0.5]'),
    showing('[np.int64(1), np.float64(0.7)]'),
    1e-5,
  );
  assert.deepEqual([differences[0].old, differences[0].new], ['[1, 0.5]', '[1, 0.7]']);
});

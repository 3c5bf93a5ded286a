// Fuzzes the comparison of outputs, the catalogue, and the reader of models' repairs.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { normaliseOutputs } from '../../dist/rules/compare/text/normalise-output.js';
import { compareWithSaved } from '../../dist/rules/compare/with-saved.js';
import { blocksIn, fenced, withoutThoughts } from '../../dist/rules/lib/llm-text.js';
import { pythonParser } from '../../dist/rules/python/source/syntax-tree.js';
import { Toolbox } from '../../dist/rules/repair/agent/tool-calls.js';
import { applyRewrite, matchEntry, rewriteString } from '../../dist/rules/repair/fixers/from-catalogue.js';
import { fromErrorMessage } from '../../dist/rules/repair/fixers/from-error-message.js';
import { toPython3 } from '../../dist/rules/repair/fixers/python2/syntax.js';
import { checkEdit } from '../../dist/rules/repair/guards/check-edit.js';
import { excerpt } from '../../dist/rules/repair/llm/code-excerpt.js';
import { exceptionText } from '../../dist/rules/repair/llm/exception-text.js';
import { readReply } from '../../dist/rules/repair/llm/reply.js';
import { readEntries } from '../../dist/rules/repair/read-catalogue.js';
import { otherOrders } from '../../dist/rules/repair/search/cell-order.js';
import { Code } from '../../dist/rules/repair/syntax/code.js';
import { PendingEdits } from '../../dist/rules/repair/syntax/pending-edits.js';
import { CELLS } from './cells.js';
import { assertReason, fuzzSamples, orRefusal } from './harness.js';

await pythonParser();

const PARSED = { runs: 25, length: 4000 };
const shown = (text, type = 'text/plain') => [{ output_type: 'execute_result', data: { [type]: text } }];

/** Undefined if neither shows anything. */
async function resultOf(old, fresh, tolerance) {
  const [saved, notebook] = [old, fresh].map((outputs) => ({
    cells: [{ cell_type: 'code', source: 'x', outputs }],
  }));
  const { cells } = await compareWithSaved(
    { ...saved, files: new Map() },
    { ...notebook, failedCommands: [], files: new Map() },
    tolerance,
  );
  return cells[0]?.result;
}

const PRINTED = [
  "[<Axes: title={'center': 'a'}>, Text(0.5, 1, 'b'), <function f at 0x7f0011223344>, <type 'int'>]",
  'Wall time: 3 ms\n 9%| 1.5it/s\rdone in 0.52s\na.py:1: UserWarning: no\n  warn()\nelapsed time: 1:02',
  "SVC(C=1.0, n_jobs=1,\n  kernel='rbf')\n{'a': [1, u'b'], 'c': (np.float64(2.5e-3), 3L)}\n...\n4",
  "MultiIndex(levels=[['a', 'b'], [1]],\n labels=[[0, 1], [0, 0]], names=['x'], dtype='int64')",
  ' #   Column  Non-Null Count  Dtype\n---\n 0   age  9 non-null  float64\ndtypes: float64(1)\nmacro avg  0.5 2',
  "<3x3 sparse matrix of type '<class 'numpy.int64'>'\n with 3 stored elements>\nkind\na  2\nName: count, dtype: int64",
];
const TABLE =
  '<table class="dataframe"><thead><tr><th></th><th colspan="2">a</th></tr></thead><tbody><tr><th rowspan="2">0</th><td>1</td><td>...</td></tr><tr><td><b>2</b></td><td>&lt;</td></tr></tbody></table>';

fuzzSamples(
  'what was printed never differs from itself, and can be compared with anything',
  PRINTED,
  async (text) => {
    const own = shown(text);
    assert.notEqual(await resultOf(own, own, 0), 'differs');
    assert.match(await resultOf(shown(PRINTED[2]), own, 1e-5), /^(differs|unchecked)$/);
  },
);

fuzzSamples('a table never has more cells than its HTML has characters', [TABLE], async (html) => {
  const own = shown(html, 'text/html');
  assert.ok(normaliseOutputs(own).tables.every(({ grid }) => grid.size <= html.length));
  assert.notEqual(await resultOf(own, own, 0), 'differs');
});

fuzzSamples(
  'converting Python 2 keeps the cells, and the guards pass what is unchanged',
  CELLS,
  (text) => {
    const code = new Code(['x = 1', text]);
    assert.deepEqual(toPython3(code, true).cells.with(1, ''), ['x = 1', '']);
    assert.equal(checkEdit(code, code, ''), undefined);
  },
  PARSED,
);

fuzzSamples(
  'any edit is judged, and any other order has each cell once',
  CELLS,
  (text) => {
    const code = new Code(['print(rows, f)', text]);
    assertReason(checkEdit(new Code(['print(rows, f)', CELLS.at(-1)]), code, '0.125') ?? 'no objection');
    for (const order of otherOrders(code, { cells: [] }, 0, "NameError: name 'rows' is not defined"))
      assert.deepEqual(order.code.origins.toSorted(), [0, 1]);
  },
  PARSED,
);

const CATALOGUE = `entries:
  - in: lib 2.0
    why: &w it moved
    move: { lib.a: lib.b }
    rewrite:
      lib.f($x, old=$y, $$rest): lib.g($x, new=$y, $$rest)
      $x.hold(True): ""
    only: { x: '^\\w+$' }
    when: is_a($x, "list")
  - { in: lib 3.0, why: *w, error: no, strings: { ^a$: b }, anywhere: true, silent: 2020-01-02 }
`;
const USER = new Code(['import lib\nlib.f(a, 1, old=2)\nb.hold(True)\nc = {"a": d[1:]}']);

function applied(entries) {
  const pending = new PendingEdits(USER);
  for (const entry of entries)
    for (const place of USER.all()) {
      const found = matchEntry(USER, entry, place);
      if (found) applyRewrite(pending, entry, found);
      rewriteString(pending, entry, place);
    }
  return pending.finish().cells[0];
}

fuzzSamples(
  'a catalogue can be applied, or is refused with its line',
  [CATALOGUE],
  async (text) => {
    const entries = await orRefusal(/^own.yaml:\d+: /, () => readEntries('own.yaml', text));
    assert.equal(typeof applied(entries ?? []), 'string');
  },
  { runs: 40, length: 8000 },
);

const PATTERNS = [
  'lib.f($x, $z, old=$y) => lib.g.h([$x], "$y", new=$z + 1)',
  '$x.hold($$rest) => ',
  'c = $x => c = f($x)\nd = 1',
  '$x[1:] => ($x)',
];

fuzzSamples(
  'a pattern can be applied, or is refused with its line',
  PATTERNS,
  async (text) => {
    const [find, replace = ''] = text.split(' => ');
    const file = JSON.stringify({ entries: [{ in: 'lib 1.0', why: 'w', rewrite: { [find]: replace } }] });
    const entries = await orRefusal(/^own.yaml:\d+: /, () => readEntries('own.yaml', file));
    assert.equal(typeof applied(entries ?? []), 'string');
  },
  { runs: 40, length: 4000 },
);

const REPLIES = [
  '<think>Hm.</think>**Plan:** Rename.\n```python\n# %% cell 1\nimport time\n\n# %% (cells left out)\n# %% cell 2\nnow = 1\n```\n',
  'So:\r\n  ````py\nimport time\nrows = []\n\nnow = time.time()\n  ````\n```text\nDone\n```',
  'Why.\n> **TOOL:** edit cell 2\n```python\nx = 1\n```',
  'TOOL lookup `a.b` source',
  '<tool_call>{"name": "move", "arguments": {"cell": 2, "before": "1"}}</tool_call>',
];
const BROKEN = new Code(['import time\nrows = []', 'now = time.clock()']);

fuzzSamples('text comes back whole from its fence', REPLIES, (text) => {
  const plain = text.replace(/[\r\u2028\u2029]/g, '');
  assert.deepEqual(
    blocksIn(fenced(plain, 'text')).map(({ code }) => code),
    [plain],
  );
});

fuzzSamples("a reply gives the notebook's cells, or a reason", REPLIES, (text) => {
  const read = readReply(text, BROKEN, excerpt(BROKEN, 'file', 1, 1, 999), 'file', 1);
  if (typeof read === 'string') assertReason(read);
  else assert.equal(read.code.cells.length, 2);
});

const toolbox = new Toolbox(['describe', 'lookup', 'edit', 'move']);

fuzzSamples(
  'a reply calls a tool that is offered, or is told what is wrong',
  [...REPLIES, '{"cell": 2, "code": "x"}'],
  (text) => {
    for (const reply of [{ text }, { text: '', calls: [{ name: 'edit', arguments: text }] }]) {
      const [{ tool, args, problem }] = toolbox.callsIn(reply, 2);
      if (problem) assertReason(problem);
      else assert.match(tool, /^(describe|lookup|edit|move|finish|give_up)$/);
      assert.ok(Object.values(args).every((value) => typeof value === 'string'));
    }
  },
);

async function fixesFor(text, message) {
  const code = new Code([text]);
  const probe = { exists: async () => true, isTrue: async () => true };
  const fixes = [];
  for await (const fix of fromErrorMessage({
    code,
    message,
    statements: [{ cell: 0, node: code.tree(0), depth: 0 }],
    probe,
  }))
    fixes.push(fix.code.cells[0]);
  return fixes;
}

const EXCEPTIONS = [
  "Cell In[1], line 2\nFile /e/lib/python3.9/site-packages/a.py:3\nTypeError: 'old' was renamed to `new` at 0x7f0011223344",
  '<ipython-input-1-ab> in <module>\n----> 2 f()\n/tmp/a/12.py\nTypeError: .f is gone. Use the method np.g instead',
];

fuzzSamples(
  'an exception is cut to its length limit, and its advice is tried',
  EXCEPTIONS,
  async (message) => {
    const cells = [{ execution_count: 1, outputs: [{ output_type: 'error', traceback: [message] }] }];
    const { text, line } = exceptionText(
      { notebook: { cells } },
      { cell: 1, type: 'TypeError', message },
      600,
    );
    assert.ok(text.length <= 600 && excerpt(BROKEN, 'cell', 0, line, 20).script.includes('cell 1\n'));
    assert.ok(!(await fixesFor('a.f("old", old=1)', message)).includes('a.f("old", old=1)'));
  },
);

test('odd code and catalogues give the right value', async () => {
  const deep = `x = a${'.b'.repeat(5000)}`;
  assert.match(checkEdit(new Code(['']), new Code([deep]), ''), /nested too deep/);
  assert.deepEqual(toPython3(new Code([deep, 'print 1'])).cells, [deep, 'print(1)']);
  const old = new Code(['def f((a, b)): pass']);
  assert.equal(checkEdit(old, old, ''), undefined);
  const data = `"${'a'.repeat(99_999)}"`;
  assert.deepEqual(await fixesFor(`f(${data}, old=1)`, "TypeError: 'old' is now 'new'"), [
    `f(${data}, new=1)`,
  ]);
  assert.equal(applied(readEntries('', CATALOGUE)), 'import lib\nlib.g(a, 1, new=2)\nc = {"b": d[1:]}');
  for (const text of ['['.repeat(2500), `a:\n  ${'- '.repeat(5000)}b\nc:`])
    assert.throws(() => readEntries('own.yaml', text), /own.yaml:\d: it is nested too deep/);
  assert.throws(() => readEntries('own.yaml', CATALOGUE.replace('*w', '*v')), /own.yaml:10: .*alias/);
  assert.equal(readEntries('', CATALOGUE.replace('anywhere: true', 'anywhere: Yes'))[1].anywhere, true);
});

// Each of these would take minutes or for ever if its work grew faster than its length.
test('long repeats in output and in replies are read quickly', async () => {
  const long = (text) => text.repeat(200_000 / text.length);
  const printed = (text, type) => normaliseOutputs(shown(text, type));
  const unclosed = ['Text(', '<Axes: '].map((start) => start + "'a'".repeat(50));
  for (const text of [
    ...unclosed,
    `a${long(' ')}b`,
    long('A'),
    long('1'),
    long('a... '),
    long('[('),
    `]${long(' ')}b`,
    `<${long(' at 0x112233')}`,
    long('MultiIndex(levels=[['),
  ]) {
    assert.equal(printed(text).text.slice(1, 3), text.slice(0, 2));
    assert.notEqual(await resultOf(shown(text), shown(`x ${text}`), 0), 'same');
  }
  assert.equal(printed(`[<Axes: title={'center': "Bob's"}>, 1]`).text.trim(), '[, 1]');
  assert.deepEqual(
    printed(TABLE.replace('<td>1', long('<td rowspan="999" colspan="999"></td>')), 'text/html').tables,
    [],
  );
  assert.deepEqual(
    [...printed(TABLE, 'text/html').tables[0].grid],
    [
      ['0#1\ta', '1'],
      ['0#2\ta', '<'],
    ],
  );
  for (const text of [long('```a\n'), `\`\`\`${long(' ')}\``, long('<think>')])
    assert.deepEqual(blocksIn(withoutThoughts(text)), []);
});

// What a stranger's notebook can print or write must never crash the comparison, or make it hang.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareFiles, compareWithReference, fileOfBytes } from '../../dist/rules/compare/index.js';
import { npy } from '../support/npy.js';
import { fuzzSamples } from './harness.js';

const DESCRIPTIONS = [
  '{"kind": "table", "names": ["a"], "rows": [1.5, "b"], "columns": [["c", [null, {"kind": "integer", "text": "12"}]]]}',
  '{"kind": "map", "entries": [[true, {"kind": "set", "items": [{"kind": "printed", "text": "a 1"}]}], ["bars", {"kind": "marks", "rows": [[0, 1, 2, 3]]}]]}',
  '[{"kind": "array", "shape": [2], "type": "integer", "packed": "eAFjYEAAAAAQAAE="}, {"kind": "large", "size": 9, "sample": [1], "digest": "a"}]',
  '{"kind": "settings", "name": "A", "entries": [["n", {"kind": "float", "text": "nan"}]], "defaults": ["m"]}',
];
const TEXTS = [
  'id 3f-a1 took 0.52 s, sum=470\n 50%|##  | 1/2 [00:01<00:01, 1.0it/s]\n/k/1.py:2: UserWarning: lost 3\n  warn(x)\n',
  '<div><style>a {}</style><table><tr><th>a</th><td>1</td></tr></table><img src="data:,a"><script>b</script></div>',
];

function runOf(outputs, source = 'x') {
  return {
    cells: [{ cell_type: 'code', source, outputs }],
    errors: [],
    failedCommands: [],
    files: new Map(),
    outside: [],
  };
}

async function resultOf(old, now, twin, source) {
  const reference = { first: runOf(old, source), twin: twin && runOf(twin, source), reached: 1 };
  return (await compareWithReference(reference, runOf(now, source), { tolerance: 1e-5 })).cells[0]?.result;
}

const display = (type, content) => [{ output_type: 'execute_result', data: { [type]: content } }];
const described = (json) => display('application/vnd.cmbuild.value', json);
const everywhere = (text) => [
  ...['stdout', 'stderr'].map((name) => ({ output_type: 'stream', name, text })),
  ...display('text/html', text),
];

fuzzSamples('a described value never differs from itself', DESCRIPTIONS, async (json) => {
  assert.notEqual(await resultOf(described(json), described(json)), 'differs');
  for (const other of DESCRIPTIONS)
    await resultOf(described(json), described(other), described(DESCRIPTIONS[0]));
});

fuzzSamples(
  'text never differs from itself, whatever the noise',
  TEXTS,
  async (text) => {
    assert.notEqual(
      await resultOf(everywhere(text), everywhere(text), everywhere(TEXTS[0]), text),
      'differs',
    );
    await resultOf(everywhere(TEXTS[0]), everywhere(text), everywhere(`1 ${text}`));
  },
  { runs: 25 },
);

const FILES = ['a,b\n1,"x"\n', '{"a": [1, NaN]}', npy([1, 2]).toString('latin1'), 'PAR1 a PAR1'];

fuzzSamples(
  'a file of any content can be compared under any name',
  FILES,
  async (text) => {
    for (const name of [
      'a.csv',
      'a.json',
      'a.npy',
      'a.txt',
      'a.zip',
      'a.csv.gz',
      'a.xlsx',
      'a.png',
      'a.html',
    ])
      for (const other of FILES) {
        const [old, now] = [text, other].map((each) => fileOfBytes(Buffer.from(each, 'latin1')));
        assert.ok((await compareFiles(name, { old, now }, 1e-5)).hasContent);
      }
  },
  { runs: 10 },
);

// Each of these would take minutes or for ever if its work grew faster than its length.
test('long repeats are compared quickly', async () => {
  for (const piece of [
    '<div>',
    '<td>1',
    '\x02',
    '|',
    '[0:0',
    '1.',
    'a.py:1: UserWarning: a\n',
    'Index([',
    '<a.',
    ' ',
    '\n',
    'axis((',
  ]) {
    const text = piece.repeat(200_000 / piece.length);
    assert.notEqual(
      await resultOf(everywhere(text), everywhere(`x ${text}`), undefined, `version\n${text}`),
      'same',
    );
  }
  const list = (length, of) =>
    described(JSON.stringify({ kind: 'set', items: Array.from({ length }, (_, at) => of(at)) }));
  assert.equal(
    await resultOf(
      list(50_000, (at) => `a${at}`),
      list(50_000, (at) => `a${49_999 - at}`),
    ),
    'same',
  );
  assert.equal(
    await resultOf(
      list(50_000, (at) => `a${at}`),
      list(50_000, (at) => `b${at}`),
    ),
    'differs',
  );
});

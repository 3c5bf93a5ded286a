// The numbers that `cmbuild metrics` and `cmbuild diff` find in an output.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { metricsTable, numberReader } from '../../dist/src/metrics/metrics-table.js';
import { numbersIn } from '../../dist/src/metrics/numbers.js';

const read = (path, text, extent = 'summary') =>
  Object.fromEntries(numbersIn(path, Buffer.from(text), extent));
const twelve = Array.from({ length: 12 }, (_, at) => at);

const CASES = [
  [
    'nested JSON',
    'm.json',
    '{"a": {"b": 1}, "a.b": 2, "ok": true, "s": "007", "t": "0.50", "n": NaN}',
    { 'a.b': 1, '["a.b"]': 2, t: 0.5, n: Number.NaN },
  ],
  [
    'lists',
    'm.json',
    JSON.stringify({ folds: [1, 2], loss: twelve }),
    { 'folds[0]': 1, 'folds[1]': 2, 'loss[-1]': 11 },
  ],
  ['JSON Lines', 'm.jsonl', '{"loss": 2}\r\n{"loss": 1}\r\n\r\n', { loss: 1 }],
  ['one row, with the index of pandas', 'm.csv', ',model,acc\n0,tree,1e-3\n', { acc: 0.001 }],
  ['pairs', 'm.csv', 'metric,value\nacc,0.9\nloss,-inf\n', { acc: 0.9, loss: -Infinity }],
  [
    'pairs among other columns',
    'm.csv',
    'value,metric,note\n"1,234.5",loss,x\n2,n,y\n',
    { loss: 1234.5, n: 2 },
  ],
  ['one pair', 'm.csv', 'metric,value\nacc,0.9\n', { acc: 0.9 }],
  ['pairs with no header', 'm.csv', 'acc,0.9\nloss,2\n', { acc: 0.9, loss: 2 }],
  ['a Series', 'm.csv', ',0\nacc,0.9\nloss,2\n', { acc: 0.9, loss: 2 }],
  ['a training log', 'm.tsv', 'epoch\tloss\n1\t5\n2\t4\n', { epoch: 2, loss: 4 }],
  [
    'a log that writes training and validation apart',
    'm.csv',
    'step,loss,val\n1,5,\n1,,7\n2,4,\n',
    { step: 2, loss: 4, val: 7 },
  ],
  ['named rows', 'm.csv', 'set,class,f1\ntest,cat,1\ntest,dog,2\n', { 'test.cat.f1': 1, 'test.dog.f1': 2 }],
  ['rows with no names', 'm.csv', 'f1\n1\n2\n', { 'f1[0]': 1, 'f1[1]': 2 }],
  ['what a German Excel saves', 'm.csv', '\ufeffacc;loss\r\n0,9;1.001,5\r\n', { acc: 0.9, loss: 1001.5 }],
];

for (const [name, path, text, numbers] of CASES)
  test(`numbers in ${name}`, () => assert.deepEqual(read(path, text), numbers));

test('a diff has every number, and a table leaves long data out', () => {
  const rows = `x\n${[...twelve, ...twelve].join('\n')}`;
  assert.throws(() => read('m.csv', rows), /24 rows/);
  assert.equal(Object.keys(read('m.csv', rows, 'all')).length, 24);
  assert.equal(read('m.json', JSON.stringify(twelve), 'all')['[3]'], 3);
});

test('a name that two files of a step have starts with the file', async () => {
  const texts = { 'train.json': '{"loss": 1, "n": 5}', 'test.json': '{"loss": 2}', 'auc.json': '0.5' };
  const files = Object.keys(texts).map((path) => ({ path, size: 1 }));
  const reader = numberReader('summary', async ({ path }) => Buffer.from(texts[path]));
  const { columns } = await metricsTable([], [{ id: 't', item: '', files }], reader);
  assert.deepEqual(columns, ['train.json:loss', 'n', 'test.json:loss', 'auc']);
});

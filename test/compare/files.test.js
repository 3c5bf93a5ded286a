// Two versions of a written file. test/kernel/repair/reference.test.js has those that real libraries write.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { PNG } from 'pngjs';
import { compareFiles, fileOfBytes } from '../../dist/rules/compare/index.js';
import { npy } from '../support/npy.js';

async function compare(name, ...versions) {
  const [old, now, twin] = versions.map((each) => fileOfBytes(Buffer.from(each)));
  const { changes, skipped } = await compareFiles(name, { old, now, twin }, 1e-5);
  return changes.map((each) => `${each.where}: ${each.old} -> ${each.new}`)[0] ?? skipped[0]?.kind ?? 'same';
}

const png = (red, deflateLevel) =>
  PNG.sync.write(
    { width: 2, height: 1, data: Buffer.from([0, 0, 0, 255, red, 0, 0, 255]) },
    { deflateLevel },
  );

test('files with the same values agree', async () => {
  for (const each of [
    ['a.csv', 'a,b\n1,0.333333333333\n', '\ufeffb,"a"\r\n0.3333333333333333,1.0\r\n'],
    ['a.json', '{"a": 1, "b": [NaN, 0.1]}', '{"b":[NaN,0.10000000001],"a":1.0}'],
    ['a.txt', 'loss  1.000e+00\n', 'loss np.float64(1.0)'],
    ['a.csv.gz', gzipSync('a\n1\n'), gzipSync('a\n1.0\n')],
    ['a.npy', npy([1, 2, 3, 4, 5, 6], '2, 3'), npy([1, 4, 2, 5, 3, 6], '2, 3', 'True')],
    ['a.npz', zipSync({ 'x.npy': npy([1]) }), zipSync({ 'x.npy': npy([1 + 1e-9]) }, { level: 0 })],
    ['a.png', png(9, 0), png(9, 9)],
    ['a.html', '<p id="a">1</p>', '<p id="b">1.0</p>'],
    ['a.csv', 'n,seconds\n3,0.5\n', 'n,seconds\n3,7.5\n', 'n,seconds\n3,0.6\n'],
  ])
    assert.equal(await compare(...each), 'same', each[0]);
});

test('a changed value is named with its place', async () => {
  for (const [expected, ...each] of [
    ['a.csv, column stock, row 2: 15 -> 10', 'a.csv', ',stock\nbolt,15\n', ',stock\nbolt,10\n'],
    ["a.csv, column id, row 2: '007' -> 7", 'a.csv', 'id\n007\n', 'id\n7\n'],
    ['a.csv, its number of rows: 2 -> 3', 'a.csv', '0,0.5\n1,0.25\n', ',0\n0,0.5\n1,0.25\n'],
    ["a.json, a[1]: None -> 'NaN'", 'a.json', '{"a": [1, null]}', '{"a": [1, NaN]}'],
    ['a.txt, row 1: -2 -> -1', 'a.txt', '-2.0e+00\n', '-1.0e+00\n'],
    ['a.npy[1]: 2 -> 2.5', 'a.npy', npy([1, 2]), npy([1, 2.5])],
    ['a.png, pixel (1, 0): RGBA 9, 0, 0, 255 -> RGBA 8, 0, 0, 255', 'a.png', png(9), png(8)],
    [
      'a.csv, column n, row 2: 3 -> 4',
      'a.csv',
      'n,seconds\n3,0.5\n',
      'n,seconds\n4,7.5\n',
      'n,seconds\n3,0.6\n',
    ],
  ])
    assert.equal(await compare(...each), expected);
});

test('other files are compared by their bytes, and charts and damaged files are never called the same', async () => {
  assert.match(await compare('a.bin', [0, 1], [0, 2]), /^a.bin, its bytes: 2 bytes, sha256 \w+ -> 2 bytes/);
  assert.equal(await compare('a.bin', [0, 1], [0, 2], [0, 3]), 'unseeded');
  assert.equal(await compare('a.pdf', '%PDF 1', '%PDF 2'), 'figure');
  assert.equal(await compare('a.png', png(9), png(9).subarray(0, 40)), 'unread');
  assert.match(await compare('a.npy', npy([1, 2]), npy([1, 2]).subarray(0, -3)), /its bytes/);
  assert.match(await compare('a.npy', npy([1]), npy([1], '99999999999,')), /its bytes/);
});

// A journal that is cut or damaged never gives a wrong value.

import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { Journal } from '../../dist/src/store/disk/journal.js';
import { Project } from '../rig.js';

const WRITES = [
  ['a', 'one'],
  ['', 'é\ttab'],
  ['b', 'two'],
  ['a', 'three'],
];

function written(t) {
  const path = new Project(t).path('log');
  const journal = new Journal(path);
  const sizes = WRITES.map(([key, value]) => {
    journal.set(key, value);
    return statSync(path).size;
  });
  journal.close();
  return { path, sizes, bytes: readFileSync(path) };
}

/** By searching, as a few look-ups do, and by the index, as many do. */
function readings(path) {
  const [searched, indexed] = [new Journal(path), new Journal(path)];
  indexed.keys();
  return [searched, indexed].map((journal) => ['a', '', 'b'].map((key) => journal.get(key)));
}

test('cut at any byte, a journal has its whole lines and can be added to', (t) => {
  const { path, sizes, bytes } = written(t);
  for (let length = 0; length <= bytes.length; length++) {
    writeFileSync(path, bytes.subarray(0, length));
    const whole = new Map(WRITES.filter((_write, index) => sizes[index] <= length));
    for (const [a, ...others] of readings(path)) {
      assert.deepEqual(others, [whole.get(''), whole.get('b')], `cut at ${length}`);
      assert.ok(a === whole.get('a') || (a === undefined && length > sizes[2]));
    }
    const journal = new Journal(path);
    journal.set('b', 'later');
    journal.close();
    assert.equal(new Journal(path).get('b'), 'later');
  }
});

test('with any bit flipped, a journal gives only values that were written', (t) => {
  const { path, bytes } = written(t);
  for (let bit = 0; bit < bytes.length * 8; bit++) {
    writeFileSync(
      path,
      bytes.map((byte, index) => (index === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte)),
    );
    for (const [a, empty, b] of readings(path)) {
      assert.ok(
        [undefined, 'one', 'three'].includes(a) &&
          [undefined, 'é\ttab'].includes(empty) &&
          [undefined, 'two'].includes(b),
      );
    }
  }
});

test('a journal does not grow without bound', (t) => {
  const { path } = written(t);
  for (let round = 0; round < 500; round++) {
    const journal = new Journal(path);
    journal.keys();
    journal.set('a', String(round));
    journal.close();
  }
  assert.ok(readFileSync(path, 'utf8').split('\n').length < 120);
  assert.deepEqual(readings(path)[0], ['499', 'é\ttab', 'two']);
});

// A second thread reads the signatures of a large build's outputs.

import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { test } from 'node:test';
import { SignatureReader } from '../../dist/src/engine/fast-path/signature-reader.js';
import { signatureOf } from '../../dist/src/store/disk/signature.js';
import { Project, until } from '../rig.js';

test('both threads give the signatures that one does, of absent files too', async (t) => {
  const names = Array.from({ length: 1000 }, (_item, index) => `f${index}`);
  const project = new Project(
    t,
    Object.fromEntries(names.filter((_name, at) => at % 7).map((name) => [name, name])),
  );
  const expected = names.map((name) => signatureOf(statSync(project.path(name), { throwIfNoEntry: false })));
  for (const waits of [false, true]) {
    const reader = new SignatureReader(`${project.dir}/`, names, 1);
    if (waits) await until(() => reader.shared.states[0] !== 0);
    const found = [];
    reader.readAll((index, signature) => {
      found[index] = signature;
    });
    assert.deepEqual(found, expected);
  }
});

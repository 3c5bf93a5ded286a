// What a released cmbuild made must still be used. make-sample.js says how sample.json was made.
// The outputs hold random numbers, so a step that ran again would give others.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Project } from '../rig.js';

const { sources, store, outputs, lock, archive } = JSON.parse(
  readFileSync(new URL('sample.json', import.meta.url), 'utf8'),
);
const STEPS = ['all', 'draw:a', 'draw:b', 'fit:a', 'fit:b'];

/** Offline, so that the versions for `fit`'s Python environment have to come from the sample too. */
const build = (project, ...flags) => project.build(['--offline', ...flags]);

test("the release's store has nothing to do, and restores its outputs", async (t) => {
  const project = new Project(t, { ...sources, ...store, ...outputs });
  assert.match((await project.run(['--offline'])).stderr, /^Nothing to do: 5 fresh\.$/m);
  project.remove('outputs');
  project.remove('cache/index');
  const { ran, restored } = await build(project);
  assert.deepEqual([ran, restored], [[], STEPS]);
  for (const [name, text] of Object.entries(outputs)) assert.equal(project.read(name), text);
  assert.equal(project.has('cache/environments'), false);
});

test("the release's lock and archive restore every result in a new clone", async (t) => {
  const project = new Project(t, {
    ...sources,
    'cmbuild.lock': lock,
    '../archive.tar.gz': Buffer.from(archive, 'base64'),
  });
  assert.equal((await project.run(['cache', 'import', '../archive.tar.gz'])).code, 0);
  const { ran, restored } = await build(project);
  assert.deepEqual([ran, restored, project.read('outputs/all/o')], [[], STEPS, outputs['outputs/all/o']]);
  assert.deepEqual((await build(project)).steps, []);
  assert.equal((await project.build(['verify', '--allow-restored'])).ok, true);

  project.write({ 'fit.py': 'print(1)\n' });
  assert.deepEqual((await build(project, '-n', 'fit')).ran, ['fit:a', 'fit:b']);
});

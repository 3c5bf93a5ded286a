// Data that is given as { path, version } is neither read whole nor written.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs, needsSandbox, Project } from '../../rig.js';
import { large, one, overwrite, READ } from '../../support/large-data.js';

test('large data at another path restores without being read whole', needs('strace', '-V'), async (t) => {
  const project = new Project(t, { '../a/x': large('a'), '../b/x': large('a'), 'pipeline.yaml': one(READ) });
  await project.build();
  const prefix = ['strace', '-f', '-o', '../trace', '-P', project.path('../b/x'), '-e', 'trace=read,pread64'];
  assert.deepEqual((await project.build(['--set', 'vars.path=../b'], { prefix })).ran, []);
  const read = [...project.read('../trace').matchAll(/= (\d+)$/gm)].reduce(
    (sum, [, size]) => sum + Number(size),
    0,
  );
  assert.ok(read > 0 && read <= 4 * 1024 * 1024, `${read} bytes were read`);

  overwrite(project.path('../b/x'), 'b');
  await project.build(['--set', 'vars.path=../b']);
  assert.equal(project.read('outputs/t/o'), 'b');
});

test('a step cannot overwrite its data', needsSandbox(), async (t) => {
  const project = new Project(t, { '../a/x': '1', 'pipeline.yaml': one('echo 2 > @{in.data}/x; touch o') });
  assert.match((await project.build([], { code: 1 })).stderr, /cannot be written/);
  assert.equal(project.read('../a/x'), '1');
});

// --accept takes only the result that differs by the edit, and adopt takes the files as they are now.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';

const FILES = {
  'pipeline.yaml': `vars: { lr: 1, other: 1 }
targets:
  train:
    out: [o]
    run: |
      echo @{vars.lr} > o
      true`,
};
const comment = (project) => project.edit('pipeline.yaml', 'true', 'true # a comment');

test('a result for other values is never accepted, unless it is named', async (t) => {
  const project = new Project(t, FILES);
  await project.build(['--set', 'vars.lr=9']);
  comment(project);
  const { stderr } = await project.build(['train', '--accept'], { code: 1 });
  assert.match(stderr, /no result that was made with these values.*--set vars.lr=9.*'9'.* -> .*'1'/s);
  assert.equal(project.files('cache/results').length, 1);
  await project.build(['train', '--accept', '--from', 'last']);
  assert.equal(project.read('outputs/train/o'), '9\n');
});

test('the result for these values is accepted though it is not the last, and the edit is shown', async (t) => {
  const project = new Project(t, FILES);
  await project.build(['--set', 'vars.other=2']);
  await project.build(['--set', 'vars.lr=9']);
  comment(project);
  const { ran, stderr } = await project.build(['train', '--accept']);
  assert.deepEqual([ran, project.read('outputs/train/o')], [[], '1\n']);
  assert.match(stderr, /command: .* -> .*# a comment/);
});

test('values that were edited in the file, or come from the shell or an earlier step, are told apart too', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `vars: { n: 1 }
targets:
  first: { out: [o], run: "echo @{vars.n} > o" }
  train: { in: { f: ":first/o" }, env: [LR], out: [o], run: "echo $LR $(cat in/f/o) > o; true" }`,
  });
  const env = { LR: '1' };
  await project.build(['--set', 'vars.n=9'], { env });
  await project.build([], { env: { LR: '9' } });
  project.edit('pipeline.yaml', 'true', 'true; true');
  await project.build(['train', '--accept'], { env, code: 1 });

  const edited = new Project(t, FILES);
  await edited.build();
  edited.edit('pipeline.yaml', 'lr: 1', 'lr: 9');
  await edited.build();
  edited.edit('pipeline.yaml', 'lr: 9', 'lr: 1');
  comment(edited);
  await edited.build(['train', '--accept']);
  assert.equal(edited.read('outputs/train/o'), '1\n');
});

test('the nearest version of a script is accepted, and several that are as near are refused', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets:\n  t: { in: { s: go.sh }, out: [o], run: sh go.sh }',
  });
  for (const n of [1, 2]) await project.write({ 'go.sh': `echo ${n} > o` }).build();
  project.write({ 'go.sh': 'echo 3 > o' });
  const { stderr } = await project.build(['t', '--accept'], { code: 1 });
  const keys = [...stderr.matchAll(/ ([0-9a-f]{10}), made/g)].map(([, key]) => key);
  assert.deepEqual([/several of its results could be meant/.test(stderr), keys.length], [true, 2]);

  await project.write({ 'go.sh': 'echo 1 > o # as it was' }).build(['t', '--accept']);
  assert.equal(project.read('outputs/t/o'), '1\n');
  await project.build(['t', '--accept', '--from', keys[0]]);
  assert.equal(project.read('outputs/t/o'), '2\n');
});

test('adopting again takes the changed files, and replaces a computed result only by force', async (t) => {
  const project = new Project(t, { ...FILES, 'old/o': 'first' });
  const adopt = ['adopt', 'train', '--from', 'old'];
  await project.build(adopt);
  assert.deepEqual((await project.build(adopt)).steps, []);
  await project.write({ 'old/o': 'second' }).build(adopt);
  assert.deepEqual([(await project.build()).steps, project.read('outputs/train/o')], [[], 'second']);
  await project.build(['train', '--force']);
  assert.match((await project.build(adopt, { code: 1 })).stderr, /was computed.*--force/);
  await project.build([...adopt, '--force']);
  assert.equal(project.read('outputs/train/o'), 'second');
});

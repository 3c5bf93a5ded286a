// A step's checkpoint folder: its first state, --force, and gc.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';

/** It fails until the file has so many lines. */
const counting = (file, lines, fields) => ({
  'pipeline.yaml': `vars: { n: 1 }
targets:
  t: { ${fields}, out: [o], run: "echo @{vars.n} >> ${file}; test $(wc -l < ${file}) -ge ${lines}; cp ${file} o" }`,
});

for (const fields of [
  'in: { m: ck/m }, checkpoint: ck/m',
  'in: { m: ck }, checkpoint: ck/m',
  'in: { m: ck/m }, checkpoint: ck/',
])
  test(`an input is a checkpoint's first state, and never replaces it: ${fields}`, async (t) => {
    const project = new Project(t, { 'ck/m': 'start\n', ...counting('ck/m', 3, fields) });
    const log = async () => (await project.run(['log', 't'])).stdout;
    await project.build([], { code: 1 });
    assert.doesNotMatch(await log(), /starts with the checkpoint/);
    await project.build();
    assert.match(await log(), /starts with the checkpoint/);
    assert.deepEqual([project.read('outputs/t/o'), project.read('ck/m')], ['start\n1\n1\n', 'start\n']);
  });

test('--force discards a checkpoint, and one checkpoint may lie in another', async (t) => {
  const project = new Project(t, counting('ck/a', 2, 'checkpoint: [ck/a, ck/]'));
  await project.build([], { code: 1 });
  await project.build(['t', '--force'], { code: 1 });
  assert.doesNotMatch((await project.build()).stderr, /also wrote/);
  assert.equal(project.read('outputs/t/o'), '1\n1\n');
});

test('stats count checkpoints, and gc removes only those that no step can resume from', async (t) => {
  const project = new Project(t, counting('ck/a', 2, 'checkpoint: ck/'));
  await project.build([], { code: 1 });
  await project.build(['--set', 'vars.n=2'], { code: 1 });
  const stats = () => project.build(['cache', 'stats']);
  const before = await stats();
  assert.ok(before.checkpoints === 2 && before.bytes > 0);
  for (const flags of [['-n'], []])
    assert.equal((await project.build(['cache', 'gc', '--max-size', '0', ...flags])).checkpoints, 1);
  assert.equal((await stats()).checkpoints, 1);
  await project.build();
});

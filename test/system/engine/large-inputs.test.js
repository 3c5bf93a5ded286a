// What it costs when many steps read one large file.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs, Project } from '../../rig.js';

const BYTES = 20_000_000;
const PIPELINE = `targets:
  make: { out: [large], run: "head -c ${BYTES} /dev/zero > large" }
  read:
    each: { n: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] }
    in: { large: ":make/large" }
    out: [size]
    run: "echo @{each.n}; wc -c < @{in.large} > size"`;

async function bytesWrittenBy(project) {
  const trace = `${project.base}/trace`;
  const calls = 'write,pwrite64,writev,pwritev,sendfile,copy_file_range';
  const prefix = ['strace', '-f', '-qq', '-o', trace, '-s0', '-z', '-e', `trace=${calls}`];
  await project.build(['-j1'], { prefix });
  assert.deepEqual(Object.values(project.tree('outputs/read')), Array(10).fill(`${BYTES}\n`));
  const counts = project.read('../trace').matchAll(/ = (\d+)$/gm);
  return [...counts].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
}

test('ten steps that read one large file do not cost ten copies', needs('strace', '-V'), async (t) => {
  const copies = (await bytesWrittenBy(new Project(t, { 'pipeline.yaml': PIPELINE }))) / BYTES;
  // The step's own file, the store's, and two for the steps that read it.
  assert.ok(copies >= 1 && copies < 4.2, `${copies} copies`);
});

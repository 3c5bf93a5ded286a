// Scheduling within the limits on CPUs, memory, GPUs and named resources.

import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Project } from '../../rig.js';

const events = (project) => readFileSync(`${project.base}/events`, 'utf8').trim().split('\n');
const WORK = (seconds) => `echo + >> $BASE/events; sleep ${seconds}; echo - >> $BASE/events`;

function mostAtOnce(project) {
  let now = 0;
  return Math.max(...events(project).map((sign) => (now += sign === '+' ? 1 : -1)));
}

test('no two of 8 uneven steps on 4 GPUs share a device, and other steps see none', async (t) => {
  const project = new Project(t, {
    'bin/nvidia-smi': `#!/bin/sh\nfor n in 0 1 2 3 4 5; do echo "$n, GPU-$n, Test Card $n"; done\n`,
    'pipeline.yaml': `targets:
  one: &train
    each: { time: [0.1, 0.5, 0.2, 0.6, 0.3, 0.15] }
    resources: { gpus: 1 }
    out: [o]
    run: |
      echo $CUDA_VISIBLE_DEVICES > o
      for id in \${CUDA_VISIBLE_DEVICES//,/ }; do mkdir $BASE/gpu$id; done; sleep @{each.time}
      for id in \${CUDA_VISIBLE_DEVICES//,/ }; do rmdir $BASE/gpu$id; done
  two: { <<: *train, each: { time: [0.25, 0.35] }, resources: { gpus: 2 } }
  plain: { out: [o], run: 'echo "[$CUDA_VISIBLE_DEVICES]" > o' }`,
  });
  chmodSync(project.path('bin/nvidia-smi'), 0o755);
  await project.build(['-j', '8'], {
    env: { CUDA_VISIBLE_DEVICES: '1,3,4,5', PATH: `${project.path('bin')}:${process.env.PATH}` },
  });
  const { 'plain/o': plain, ...trained } = project.tree();
  assert.deepEqual([...new Set(Object.values(trained).join('').match(/\d/g))].sort(), ['1', '3', '4', '5']);
  assert.deepEqual([plain, trained['two/0.25/o'].split(',').length], ['[]\n', 2]);

  const without = { env: { CUDA_VISIBLE_DEVICES: '' } };
  project.remove('outputs');
  assert.equal((await project.build(['lock'], without)).restored.length, 9);
  assert.match(project.read('cmbuild.lock'), /gpus:\n +- Test Card \d/);
  const { reason } = await project.build(['two', '--force'], { ...without, code: 1 });
  assert.match(reason('two:0.25'), /needs 2 GPUs, but CUDA_VISIBLE_DEVICES allows none/);
});

for (const [resources, most] of [
  ['cpus: 2', 2],
  ['cpus: 99', 1],
  ['memory: 1000T', 1],
  ['licence: 1', 3],
]) {
  test(`with ${resources}, ${most} run at once`, async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `pools: { licence: 3 }\ntargets: { t: { repeat: 5, resources: { ${resources} }, run: "${WORK(0.3)}" } }`,
    });
    await project.build(['-j', '4']);
    assert.equal(mostAtOnce(project), most);
  });
}

test('a resource that is misspelt is an error', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { t: { resources: { gpu: 1 }, run: "true" } }',
  });
  assert.match(await project.refusal(), /no resource "gpu".*Did you mean "gpus"/s);
});

test('the longest chain starts first, once times are on record', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `vars: { round: 1 }
targets:
  a: { run: "echo a @{vars.round} >> $BASE/events" }
  b: { out: [o], run: "echo b @{vars.round} | tee o >> $BASE/events" }
  c: { run: "echo c @{vars.round} >> $BASE/events" }
  long: { in: { b: ":b" }, run: sleep 1.1 }`,
  });
  await project.build(['-j', '1']);
  await project.build(['-j', '1', '--set', 'vars.round=2']);
  assert.deepEqual([events(project)[0] === 'b 1', events(project)[3]], [false, 'b 2']);
});

// A step's limits on time, memory, output and the network, and the processes that it leaves.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { isRunning, needsSandbox, Project, uniqueSleep, until } from '../../rig.js';

const target = (fields, files = {}) => ({
  ...files,
  'pipeline.yaml': `targets:\n  t:\n${fields.replace(/^/gm, '    ')}\n`,
});

test('a timeout ends the step and all that it started', async (t) => {
  const mark = uniqueSleep();
  const project = new Project(
    t,
    target(`timeout: 0.5s\nrun: trap '' TERM; setsid sleep ${mark} & timeout 900 sleep ${mark}`),
  );
  assert.equal((await project.build([], { code: 1 })).reason('t'), 'timed out after 0.5s');
  await until(() => !isRunning(mark));
});

test('a process left in the background ends with its step', async (t) => {
  const mark = uniqueSleep();
  await new Project(t, target(`run: sleep ${mark} &`)).build();
  await until(() => !isRunning(mark));
});

test('a memory limit ends the step', async (t) => {
  const project = new Project(
    t,
    target(
      `resources: { memory: 100M }\nrun: python3 -c "import time; x = b'x' * 400_000_000; time.sleep(300)"`,
    ),
  );
  assert.equal((await project.build([], { code: 1 })).reason('t'), 'stopped at its memory limit of 100 MiB');
});

test('a long log is stored as its two ends, and an endless one stops the step', async (t) => {
  const project = new Project(
    t,
    target('run: echo first; yes filler | head -c 20000000 || true; echo; echo last'),
  );
  await project.build();
  assert.match(
    (await project.run(['log', 't'])).stdout,
    /^first\n[^[]*\[3.1 MiB of this log left out\][^[]*last\n$/,
  );
  project.write(target('run: truncate -s 2G /dev/stdout; sleep 300'));
  assert.match((await project.build([], { code: 1 })).reason('t'), /limit on output/);
});

test('`network: false` and `trusted: false` confine a command', needsSandbox(), async (t) => {
  const server = createServer((socket) => socket.destroy());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close());
  const project = new Project(t);
  writeFileSync(`${project.base}/private`, '');
  const probe = `out: [o]\nrun: |\n  (: < /dev/tcp/127.0.0.1/${server.address().port}) && n=net; [ -e $BASE/private ] && f=file; echo "$n,$f" > o`;
  const expected = {
    '': 'net,file',
    'network: false': ',file',
    'trusted: false': ',',
    'trusted: false\nnetwork: true': 'net,',
  };
  for (const [fields, seen] of Object.entries(expected)) {
    await project.write(target(`${fields}\n${probe}`)).build();
    assert.equal(project.read('outputs/t/o'), `${seen}\n`, fields);
  }
});

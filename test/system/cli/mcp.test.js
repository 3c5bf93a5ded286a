// `cmbuild mcp` on a project's own pipeline, through the official client.

import assert from 'node:assert/strict';
import { cpSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { isRunning, Project, uniqueSleep, until } from '../../rig.js';
import { connect } from '../../support/mcp.js';

const COUNTING = {
  'pipeline.yaml': `
vars: { n: 3 }
targets:
  count: { out: [n.txt], run: "echo counting; seq @{vars.n} > n.txt" }
  bad: { out: [x], run: "echo the cause; exit 1" }
default: [count]
`,
};
const sleeping = (seconds) => ({
  'pipeline.yaml': `targets: { slow: { out: [x], run: "sleep ${seconds}" } }`,
});

for (const mode of ['legacy', 'auto'])
  test(`an agent builds, asks why, and reads logs and results (${mode} protocol)`, async (t) => {
    const project = new Project(t, COUNTING);
    const { call, refusal } = await connect(t, project, ['--trust-folder'], { versionNegotiation: { mode } });
    assert.match(await call('build'), /^Built: 1 ran/);
    assert.equal(await call('results', { path: 'outputs/count/n.txt' }), '1\n2\n3\n');
    assert.match(await call('why', { targets: ['count'], vars: { n: 9000 } }), /count would run[\s\S]*9000/);
    assert.match(await call('logs', { targets: ['count'] }), /counting/);
    assert.match(await call('build', { targets: ['bad'] }), /^Failed: 1 failed/);
    assert.match(await call('logs', { targets: ['bad'] }), /the cause/);
    assert.match(await refusal('build', { targets: ['cuont'] }), /count/);
    await refusal('build', { vars: { 'n=1,targets.count.run': 'true' } });
    await call('build', { vars: { n: 9000 } });
    assert.match(await call('results', { path: 'count/n.txt' }), /Go on with offset 16000\.$/);
    assert.match(await call('results', { path: 'count/n.txt', offset: 32000 }), /\n9000\n$/);
  });

test('a pipeline is not planned until the user has built it, and nothing outside outputs/ is read', async (t) => {
  const original = new Project(t, COUNTING);
  await original.build();
  const project = new Project(t);
  cpSync(original.dir, project.dir, { recursive: true });
  writeFileSync(`${project.base}/secret`, 'secret');
  symlinkSync(project.base, project.path('outputs/link'));
  const { refusal } = await connect(t, project);
  for (const tool of ['build', 'why', 'logs'])
    assert.match(await refusal(tool, { targets: ['count'] }), /--trust-folder/);
  for (const path of ['link/secret', '../../secret', `${project.base}/secret`])
    assert.match(await refusal('results', { path }), /leads out of outputs/);
  assert.match(await (await connect(t, original)).call('build'), /1 fresh/);
});

test("what a project's rule prints does not reach the client", async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { a: { rule: noisy } }',
    'rules/noisy.mjs': `export default { out: ['x'], run(step) { process.stdout.write('noise'); step.write('x', ''); } };`,
  });
  const { call, errors } = await connect(t, project, ['--trust-folder']);
  assert.match(await call('build', {}, { timeout: 60_000 }), /^Built: 1 ran/);
  assert.deepEqual(errors, []);
});

test('a long call reports progress, and cancelling it ends its process', async (t) => {
  const seconds = uniqueSleep();
  const { call } = await connect(t, new Project(t, sleeping(seconds)), ['--trust-folder']);
  const cancel = new AbortController();
  const messages = [];
  const building = call(
    'build',
    {},
    { signal: cancel.signal, onprogress: ({ message }) => messages.push(message) },
  );
  await until(() => messages.includes('running slow') && isRunning(seconds));
  cancel.abort();
  await assert.rejects(building);
  assert.match(await call('wait'), /^Stopped/);
  assert.ok(!isRunning(seconds));
});

test('a call that takes too long is answered early, and a client that leaves ends the build', async (t) => {
  const seconds = uniqueSleep();
  const project = new Project(t, sleeping(seconds));
  const { call, refusal, client } = await connect(t, project, ['--trust-folder', '--wait', '1']);
  assert.match(await call('build'), /has not finished yet/);
  assert.match(await refusal('build'), /Call wait first/);
  await until(() => isRunning(seconds));
  assert.match(await call('wait'), /running slow/);
  await client.close();
  await until(() => !isRunning(seconds));
  assert.deepEqual(readdirSync(project.path('cache/claims')), []);
});

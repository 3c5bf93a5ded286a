// A build that is killed at any point leaves a store that the next one can use.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from '../../../dist/src/library.js';
import { checkStore } from '../../../dist/src/store/maintenance.js';
import { Store } from '../../../dist/src/store/store.js';
import { byStatus, Project, seeded, until } from '../../rig.js';

const PIPELINE = `
targets:
  a:
    each: { f: "src/*" }
    in: { f: "@{each.f}" }
    out: [d]
    run: mkdir d; cat @{in.f} > d/same; echo half > d/$(cat @{in.f}); echo whole >> d/$(cat @{in.f})
  b: { in: { d: ":a/d" }, out: [o], run: "cat @{in.d}/* > o" }
  all: { gather: { b: ":b/o" }, out: [o], run: "cat @{in.b} > o" }
`;
const BEFORE = { 'src/1': 'p', 'src/2': 'q', 'src/3': 'r', 'pipeline.yaml': PIPELINE };
const [POINTS, MOMENTS] = process.env.CMBUILD_TEST_HEAVY ? [200, 30] : [20, 6];

/** The build that is killed replaces results, removes an item, adds one, and restores another. */
async function scene(t) {
  const template = new Project(t, BEFORE);
  await template.build();
  template.write({ 'src/1': 's' });
  await template.build();
  template.write({ 'src/1': 'p', 'src/2': 't', 'src/4': 'u' }).remove('src/3');
  const clean = new Project(t, { 'src/1': 'p', 'src/2': 't', 'src/4': 'u', 'pipeline.yaml': PIPELINE });
  await clean.build();
  const copy = () => {
    const project = new Project();
    cpSync(template.dir, project.dir, { recursive: true });
    return project;
  };
  return { copy, expected: clean.tree() };
}

async function recover(project, stderr, expected, label) {
  const finished = [...stderr.matchAll(/\] (?:ran|restored) ([^ ]+?):? /g)].map(([, id]) => id);
  const report = await build({ directory: project.dir });
  assert.equal(report.ok, true, label);
  assert.deepEqual(
    byStatus(report).ran.filter((id) => finished.includes(id)),
    [],
    label,
  );
  assert.deepEqual(project.tree(), expected, label);
  assert.deepEqual((await checkStore(new Store(project.path('cache'), false), false)).damage, [], label);
  assert.deepEqual((await build({ directory: project.dir })).steps, [], label);
  project.dispose();
  return finished.length;
}

test(`kill -9 at ${POINTS} seeded changes to the disk loses nothing and leaves nothing wrong`, async (t) => {
  const { copy, expected } = await scene(t);
  const start = (project, at) =>
    project.start(['-j', '2'], {
      env: { NODE_OPTIONS: `--require "${import.meta.dirname}/die-at.cjs"`, DIE_AT: String(at) },
    }).ended;
  const trial = copy();
  const changes = Number(/changes: (\d+)/.exec((await start(trial, 0)).stderr)[1]);
  trial.dispose();

  const random = seeded(20);
  let finished = 0;
  for (let point = 0; point < POINTS; point++) {
    // Spread evenly, and short of the end, since the count varies a little from run to run.
    const at = 1 + Math.floor(((point + random()) / POINTS) * (changes - 3));
    const project = copy();
    const { code, stderr } = await start(project, at);
    assert.ok(code === null || at > changes - 20, `not killed at change ${at}`);
    finished += await recover(project, stderr, expected, `killed at change ${at} of ${changes}`);
  }
  assert.ok(finished > POINTS, 'most builds had finished some steps');
});

test('kill -9 at seeded moments, while commands are running, loses nothing and leaves nothing wrong', async (t) => {
  const { copy, expected } = await scene(t);
  const random = seeded(21);
  for (let point = 0; point < MOMENTS; point++) {
    const project = copy();
    const run = project.start(['-j', '2']);
    await until(() => run.stderr !== '');
    await sleep(((point + random()) / MOMENTS) * 50);
    run.child.kill('SIGKILL');
    await recover(project, (await run.ended).stderr, expected, `moment ${point}`);
  }
});

// `cmbuild cache`: stats, check and gc.

import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { test } from 'node:test';
import { gate, Project, until } from '../../rig.js';

const PIPELINE =
  'vars: { v: a }\ntargets: { t: { out: [o], run: "sleep 0.2; yes @{vars.v} | head -c 100000 > o || true" } }';

/** Results for a, b and c, used in that order. The pipeline is at a, and outputs/ at c. */
async function withHistory(t) {
  const project = new Project(t, { 'pipeline.yaml': PIPELINE, 'cache/blobs/notes.txt': 'mine' });
  for (const v of ['a', 'b', 'x', 'c']) await project.build(['--set', `vars.v=${v}`]);
  return project;
}

const held = (project) =>
  ['a', 'b', 'x', 'c'].filter((v) => project.blobs(`${v}\n`.repeat(50000)).length > 0).join('');

test('stats gives the size, and the time that restoring saved', async (t) => {
  const project = await withHistory(t);
  assert.equal((await project.build(['cache', 'stats'])).hours_saved, 0);
  await project.build();
  const stats = await project.build(['cache', 'stats']);
  assert.deepEqual([stats.results, stats.files, stats.restores], [4, 4, 1]);
  assert.ok(stats.bytes > 400000 && stats.hours_saved * 3600 >= 0.2 && stats.hours_held * 3600 >= 0.8);
});

test('check finds damage, and --fix removes it', async (t) => {
  const project = await withHistory(t);
  await project.build(['cache', 'check']);
  project.write({ [project.blobs('b\n'.repeat(50000))[0]]: 'b' });
  assert.deepEqual(
    (await project.build(['cache', 'check'], { code: 1 })).damage.map(({ problem }) => problem),
    ['its content does not match its digest', 't has lost o'],
  );
  await project.build(['cache', 'check', '--fix']);
  assert.deepEqual((await project.build(['cache', 'check'])).damage, []);
});

test('gc by size takes the least recently used first, and keeps what the pipeline uses', async (t) => {
  const project = await withHistory(t);
  await project.build(['--set', 'vars.v=b']);
  await project.build(['--set', 'vars.v=c']);
  const dry = await project.build(['cache', 'gc', '--max-size', '320K', '-n']);
  assert.deepEqual([dry.results, held(project)], [1, 'abxc']);
  assert.equal((await project.build(['cache', 'gc', '--max-size', '320K'])).freed_bytes, dry.freed_bytes);
  assert.equal(held(project), 'abc');
  await project.build(['cache', 'gc', '--max-size', '0']);
  assert.deepEqual(
    [held(project), (await project.build()).restored, project.read('cache/blobs/notes.txt')],
    ['ac', ['t'], 'mine'],
  );
});

test('gc by age takes only what is old, and nothing if the pipeline is broken', async (t) => {
  const project = await withHistory(t);
  const longAgo = new Date(Date.now() - 40 * 86400_000);
  for (const name of project.files('cache/results')) {
    if (!project.read(`cache/results/${name}`).includes("yes 'x'"))
      utimesSync(project.path(`cache/results/${name}`), longAgo, longAgo);
  }
  project.write({ 'broken.yaml': 'targets: [' });
  assert.match(
    await project.refusal(['cache', 'gc', '--max-age', '30d', '-f', 'broken.yaml']),
    /nothing was removed/,
  );
  assert.match(await project.refusal(['cache', 'gc']), /--max-size/);
  await project.build(['cache', 'gc', '--max-age', '30d']);
  assert.equal(held(project), 'axc');
});

test("gc beside another project's running build takes nothing that the build has made or used", async (t) => {
  const project = await withHistory(t);
  const other = new Project(t, {
    'pipeline.yaml': `${PIPELINE.replace('v: a', 'v: b').replace(/ }$/, ',')}
      made: { out: [o], run: "echo made > o" },
      slow: { in: { t: ":t", made: ":made" }, run: "${gate('g')}" } }`,
  });
  const run = other.start(['--cache-dir', project.path('cache')]);
  await until(() => other.has('../g.started'));
  await project.build(['cache', 'gc', '--max-size', '0']);
  other.write({ '../g.open': '' });
  assert.deepEqual([(await run.ended).code, held(project)], [0, 'abc']);
  other.remove('outputs');
  assert.deepEqual((await other.build(['--cache-dir', project.path('cache')])).ran, []);
});

// Publishing a result does not publish what it was made from.

import assert from 'node:assert/strict';
import { cpSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { gate, Project, until } from '../../rig.js';
import { holding } from './leaks.js';

const FILES = {
  'patients.csv': 'name,age\nMARKER,61\n',
  'pipeline.yaml': `targets:
  clean: { in: { p: patients.csv }, out: [clean.csv], run: tee clean.csv < patients.csv }
  count: { in: { c: ":clean/clean.csv" }, out: [n.txt], run: "wc -l < in/c/clean.csv | tee n.txt; echo counted" }
  report: { rule: web.report, gather: { c: ":count" } }`,
};
const PUBLISHED = ['cmbuild.lock', 'pub.tar.gz', 'outputs/report'];

async function publish(project, ...targets) {
  await project.build(['lock', ...targets]);
  await project.build(['report']);
  return project.build(['cache', 'export', 'pub.tar.gz', ...targets]);
}

async function readerOf(t, project, names) {
  const reader = new Project(t);
  for (const name of ['pipeline.yaml', 'cmbuild.lock', ...names])
    cpSync(project.path(name), reader.path(name));
  await reader.build(['cache', 'import', project.path('pub.tar.gz')]);
  return reader;
}

test('a lock, an archive and a report hold only digests of the steps before those that are named', async (t) => {
  const project = new Project(t, FILES);
  await publish(project, 'count');
  assert.deepEqual(holding(project, 'MARKER', PUBLISHED), []);
  assert.deepEqual(holding(project, 'counted', PUBLISHED), ['pub.tar.gz', 'outputs/report']);
  assert.match(project.read('cmbuild.lock'), /line 1: "2"/);
  const reader = await readerOf(t, project, ['patients.csv']);
  assert.deepEqual([(await reader.build(['count'])).ran, reader.tree()], [[], { 'count/n.txt': '2\n' }]);

  project.edit('pipeline.yaml', 'gather: { c: ":count" }', 'gather: { c: ":count" }, in: { k: ":clean" }');
  await publish(project, 'count', 'clean');
  assert.deepEqual(holding(project, 'MARKER', PUBLISHED), PUBLISHED);
});

test('what a reader needs in order to recompute is listed and left out', async (t) => {
  const project = new Project(t, FILES);
  project.edit('pipeline.yaml', 'out: [n.txt]', 'out: [n.txt], verify: { rerun: true }');
  const { left_out, stderr } = await publish(project, 'count');
  assert.deepEqual([left_out, holding(project, 'MARKER', PUBLISHED)], [['clean/clean.csv'], []]);
  assert.match(stderr, /needed to rerun steps.*\n {2}clean\/clean.csv/);
});

test('what a reader needs in order to plan is listed and packed, and nothing beside it', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `targets:
  split: { out: [sites.csv, rows.csv], run: "printf 'id\\\\na\\\\nb\\\\n' > sites.csv; echo QZVALUE | tr A-Z a-z > rows.csv" }
  count: { each: { site: { rows: ":split/sites.csv" } }, in: { r: ":split/rows.csv" }, out: [n], run: "echo @{each.site} > n" }
  report: { rule: web.report, gather: { c: ":count" } }`,
  });
  const { for_planning, stderr } = await publish(project, 'count');
  assert.deepEqual([for_planning, holding(project, 'qzvalue', PUBLISHED)], [['split/sites.csv'], []]);
  assert.match(stderr, /to list the steps:\n {2}split\/sites.csv/);
  assert.deepEqual((await (await readerOf(t, project, [])).build(['count'])).ran, []);
});

test("a report does not quote an earlier step's failure", async (t) => {
  const project = new Project(t, {
    'rules/picky.js': "export default { out: ['o'], run() { throw new Error('bad row: MARKER'); } };",
    'pipeline.yaml': `targets:
  clean: { rule: picky }
  count: { in: { c: ":clean" }, out: [n], run: touch n }
  report: { rule: web.report, gather: { c: ":count" }, partial: true }`,
  });
  assert.deepEqual((await project.build(['-k'], { code: 1 })).ran, ['report']);
  assert.deepEqual(holding(project, 'MARKER', ['outputs/report']), []);
});

test('a private output stays private, in the store and in every copy, and is uploaded only by name', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `remote: ../remote
targets:
  t: { out: [small, large, d, open], copy_to: { small: paper/ }, run: "echo x > open; mkdir -m 700 d; seq 7 9 > d/in; umask 077; seq 3 | tee small; seq 300000 > large" }
  u: { in: { s: ":t/small" }, out: [o], run: "wc -l < in/s/small > o" }
  report: { rule: web.report, gather: { t: ":t" } }`,
  });
  const isShut = (path) => (statSync(project.path(path)).mode & 0o077) === 0;
  const copies = ['outputs/t/small', 'outputs/t/large', 'outputs/t/d/in', 'paper/small'];
  assert.match(
    (await project.build(['lock'])).stderr,
    /t wrote a file that others may not read.*cache push t/,
  );
  const blobs = copies.flatMap((path) => project.blobs(project.read(path)));
  assert.deepEqual(
    [...copies, ...blobs, 'outputs/t/open', 'outputs/u/o'].filter((path) => !isShut(path)),
    ['outputs/t/open', 'outputs/u/o'],
  );
  for (const name of ['outputs', 'paper']) project.remove(name);
  await project.build();
  await project.build(['cache', 'push']);
  assert.deepEqual(copies.filter(isShut), copies);
  assert.deepEqual(holding(project, '299999', ['../remote', 'cmbuild.lock', 'outputs/report']), []);
  assert.doesNotMatch(project.read('cmbuild.lock'), /line 3/);
  await project.build(['cache', 'push', 't']);
  assert.deepEqual(holding(project, '299999', ['../remote']), ['../remote']);
});

test("a step's copies of its inputs are closed to others, while it runs and after it has failed", async (t) => {
  const project = new Project(t, {
    p: 'x',
    'pipeline.yaml': `targets:\n  t: { in: { p: p }, out: [o], run: "pwd > $BASE/at; ${gate('g')}; false" }`,
  });
  const { ended } = project.start();
  await until(() => project.has('../g.started'));
  assert.equal(statSync(`${project.read('../at').trim()}/..`).mode & 0o077, 0);
  project.write({ '../g.open': '' });
  await ended;
  const [log] = project.files('cache/index/failed').filter((name) => name.endsWith('/log'));
  assert.equal(statSync(project.path(`cache/index/failed/${log.replace(/log$/, 'work')}`)).mode & 0o077, 0);
});

// A check changes nothing, and the result that the lock names wins over any other for its key.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../rig.js';

const FILES = {
  'pipeline.yaml': `targets:
  train: { out: [m], run: "echo $RANDOM$RANDOM$RANDOM > m; chmod +x m" }
  table: { in: { m: ":train/m" }, out: [t.txt], run: cat in/m/m > t.txt, copy_to: { t.txt: paper/t.txt } }`,
};
const seen = (project) => ({ outputs: project.tree(), paper: project.tree('paper') });

async function locked(t) {
  const project = new Project(t, FILES);
  const remote = ['--remote', project.path('../remote')];
  await project.build(['lock', ...remote]);
  const clone = (files = { 'cmbuild.lock': project.read('cmbuild.lock') }) =>
    new Project(t, { ...FILES, ...files });
  return { project, remote, clone, original: seen(project) };
}

test('verify changes no result, output or copy, and says where the files that differ are', async (t) => {
  const { project, remote, clone, original } = await locked(t);
  const records = () => [project.tree('cache/results'), project.tree('../remote/results')];
  const before = records();
  const { stderr } = await project.build(['verify', '--rerun', 'train', ...remote], { code: 1 });
  assert.match(stderr, /files that differ are in cache\/index\/verify/);
  assert.notEqual(project.read('cache/index/verify/train/m'), original.outputs['train/m']);
  assert.deepEqual([seen(project), records()], [original, before]);
  assert.deepEqual([(await project.build()).steps, seen(project)], [[], original]);

  const other = clone();
  await other.build(['verify'], { code: 1 });
  assert.deepEqual(
    [other.files('outputs'), other.files('paper'), other.files('cache/results')],
    [[], [], []],
  );
});

test('a forced result is used until it is locked or a pull brings the locked one back, and is not lost', async (t) => {
  const { project, remote, original } = await locked(t);
  const shared = project.tree('../remote/results');
  await project.build(['train', '--force', ...remote]);
  await project.build();
  const forced = seen(project);
  assert.notDeepEqual(forced, original);
  assert.deepEqual([(await project.build()).steps, project.tree('../remote/results')], [[], shared]);
  assert.match(
    (await project.build(['cache', 'push', ...remote], { code: 1 })).stderr,
    /Run `cmbuild lock` first/,
  );

  await project.build(['cache', 'gc', '--max-size', '0']);
  const { stderr } = await project.build(['cache', 'pull']);
  assert.deepEqual([(await project.build()).ran, seen(project)], [[], original]);
  await project.build(['train', '--accept', '--from', /--from (\w+)/.exec(stderr)[1]]);
  assert.equal(project.read('outputs/train/m'), forced.outputs['train/m']);
});

test('a new lock puts its result in the remote cache, and replaces the old one in every clone', async (t) => {
  const { project, remote, clone } = await locked(t);
  const other = clone();
  await other.build(remote);
  await project.build(['train', '--force', ...remote]);
  await project.build(['lock', ...remote]);
  other.write({ 'cmbuild.lock': project.read('cmbuild.lock') });
  assert.deepEqual(
    [(await other.build(['train', 'table', ...remote])).ran, seen(other)],
    [[], seen(project)],
  );
});

test("the locked result wins where someone without the lock has replaced the remote's record", async (t) => {
  const { remote, clone, original } = await locked(t);
  await clone({}).build(['--force', ...remote]);
  const other = clone();
  assert.deepEqual([(await other.build(['train', 'table', ...remote])).ran, seen(other)], [[], original]);
});

test('a result that is not the locked one is named, and is replaced once a cache has the locked one', async (t) => {
  const { remote, clone, original } = await locked(t);
  const other = clone();
  await other.build();
  assert.match((await other.build()).stderr, /result of train is not the one in cmbuild.lock/);
  await other.build(['train', 'table', ...remote]);
  assert.deepEqual(seen(other), original);
});

test('verify --shard checks its own steps, and lock refuses a shard', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets:\n  t: { each: { n: [1, 2, 3] }, out: [o], run: "echo @{each.n} > o" }',
  });
  await project.build(['lock']);
  const checked = async (shard) =>
    (await project.build(['verify', '--rerun', 't', '--shard', shard])).artifacts.map(({ step }) => step);
  assert.deepEqual([await checked('1/2'), await checked('2/2')], [['t:1', 't:3'], ['t:2']]);
  assert.match(await project.refusal(['lock', '--shard', '1/2']), /one shard/);
});

test("a tolerance applies to a table's title lines too", async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `targets:
  t: { out: [t.csv], pass_env: [ACC], verify: { tolerance: 0.01 }, run: "printf 'accuracy %s\\\\n\\\\na,b,c\\\\n1,2,3\\\\n4,5,6\\\\n' $ACC > t.csv" }`,
  });
  await project.build(['lock'], { env: { ACC: '0.91' } });
  await project.build(['verify', '--rerun', 't'], { env: { ACC: '0.911' } });
  const { artifacts } = await project.build(['verify', '--rerun', 't'], { env: { ACC: '0.12' }, code: 1 });
  assert.deepEqual(
    artifacts[0].mismatches.map(({ field }) => field),
    ['the lines above the header'],
  );
});

// `cmbuild metrics` and `cmbuild diff`, on real git repositories.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { test } from 'node:test';
import { Project } from '../../rig.js';

const git = (project, ...args) =>
  execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.org', ...args], {
    cwd: project.base,
    encoding: 'utf8',
    stdio: 'pipe',
  });
function commit(project) {
  git(project, 'init');
  git(project, 'add', '-A');
  git(project, 'commit', '-m', 'A change');
}
async function json(project, ...args) {
  const { code, stdout, stderr } = await project.run([...args, '--json']);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}
const verdicts = ({ steps }) => steps.map(({ id, inputs, result }) => `${id} ${inputs} ${result}`);

test('metrics gives a sorted table, as text, CSV and JSON, and marks what is outdated', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
vars: { scale: 1 }
targets:
  train:
    each: { depth: [10, 2], name: ["=a", "b,c"] }
    out: [m.json, bad.json]
    run: |
      printf '{"depth": %s, "acc": 0.%s, "test": {"loss": %s}}' @{each.depth} $((@{each.depth} * @{vars.scale})) \\
        $([ @{each.name} = =a ] && echo NaN || echo -@{each.depth}) > m.json
      echo '{' > bad.json`,
  });
  const printed = async (...args) => (await project.run(['metrics', ...args])).stdout;
  assert.match((await project.run(['metrics', 'train'])).stderr, /no results yet/);
  await project.build();
  const { stdout, stderr } = await project.run(['metrics', 'train', '--csv', '--sort=-test.loss']);
  assert.equal(
    stdout,
    `depth,name,acc,test.loss\n2,"b,c",0.2,-2\n10,"b,c",0.1,-10\n2,'=a,0.2,NaN\n10,'=a,0.1,NaN\n`,
  );
  assert.match(stderr, /bad.json is left out/);
  assert.equal(
    await printed('train:depth=2', '--columns', 'a*'),
    'depth  name  acc\n2      =a    0.2\n2      b,c   0.2\n',
  );
  assert.match(await project.refusal(['metrics', 'train', '--sort', 'ac']), /Did you mean "acc"/);

  const stale = await json(project, 'metrics', 'train', '--set', 'vars.scale=3');
  assert.deepEqual(stale.steps[0], {
    id: 'train:depth=2,name==a',
    item: 'depth=2,name==a',
    state: 'stale',
    dimensions: { depth: '2', name: '=a' },
    metrics: { acc: 0.2, 'test.loss': 'NaN' },
  });
  await project.build(['--set', 'vars.scale=3']);
  const [stored] = (await json(project, 'metrics', 'train')).steps;
  assert.deepEqual([stored.state, stored.metrics.acc], ['stored', 0.2]);
});

test('diff names the inputs and numbers that changed, and runs and changes nothing', async (t) => {
  const project = new Project(t, {
    '../.gitignore': 'big.txt\n',
    '../common/offset.txt': '1',
    'big.txt': '10',
    'data/a.txt': '1',
    'data/b.txt': '2',
    'data/gone.txt': '3',
    'real/clean.sh': 'cat "$1"',
    'pipeline.yaml': `
targets:
  clean:
    each: { table: data/*.txt }
    in: { script: clean.sh, raw: "@{each.table}" }
    out: [n]
    run: echo >> $BASE/.git/runs; sh clean.sh @{in.raw} > n
  score:
    in: { n: ":clean/n", big: big.txt, offset: ../common/offset.txt }
    out: [m.json]
    run: |
      n=$(cat @{in.n}); offset=$(cat @{in.offset})
      printf '{"fixed": 1, "acc": 0.%s}' $((n + offset + $(cat big.txt))) > m.json`,
  });
  symlinkSync('real/clean.sh', project.path('clean.sh'));
  commit(project);
  await project.build();
  // A file with a new time and its old content makes git want to update its index.
  utimesSync(project.path('data/a.txt'), 1e9, 1e9);
  const index = () => readFileSync(project.path('../.git/index'));
  const committed = index();
  assert.deepEqual((await json(project, 'diff')).steps, []);
  assert.ok(index().equals(committed));

  project.write({ 'real/clean.sh': '# A comment\ncat "$1"', 'data/b.txt': '4', 'data/new.txt': '5' });
  project.remove('data/gone.txt');
  const unbuilt = await json(project, 'diff', 'HEAD', 'score:a');
  assert.deepEqual(verdicts(unbuilt), ['clean:a differ unknown', 'score:a unknown unknown']);
  await project.build();
  const state = () => [
    project.read('../.git/runs'),
    project.tree(),
    project.files('cache'),
    git(project, 'status', '-s'),
  ];
  const before = state();
  const diff = await json(project, 'diff', 'HEAD');
  assert.deepEqual(verdicts(diff), [
    'clean:a differ same',
    'clean:b differ differs',
    'clean:gone removed removed',
    'clean:new added added',
    'score:b differ differs',
    'score:gone removed removed',
    'score:new added added',
  ]);
  assert.match(diff.steps[0].changes[0], /^input script: clean.sh changed/);
  assert.deepEqual(diff.steps[4].files, [
    {
      path: 'm.json',
      status: 'changed',
      numbers: [{ name: 'acc', before: 0.13, after: 0.15, change: 0.02 }],
    },
  ]);
  assert.match((await project.run(['diff', 'HEAD', 'score'])).stdout, /acc +0.13 +-> +0.15 +\+0.02/);
  assert.deepEqual(state(), before);

  // A file outside the project, but in the repository, has its old content too.
  commit(project);
  project.write({ '../common/offset.txt': '2' });
  await project.build();
  commit(project);
  assert.deepEqual(
    verdicts(await json(project, 'diff', 'HEAD~1')),
    ['a', 'b', 'new'].map((item) => `score:${item} differ differs`),
  );
});

test('diff finds results that were made with untracked data, or that only a remote cache has', async (t) => {
  const project = new Project(t, { 'n.txt': '1' });
  assert.match(await project.refusal(['diff']), /not a git repository/);
  commit(project);
  project.write({
    'pipeline.yaml': `remote: $BASE/.git/remote\ntargets: { t: { in: { n: n.txt, data: data.txt }, out: [m.csv], run: "(echo n; cat n.txt) > m.csv" } }`,
  });
  assert.match(await project.refusal(['diff']), /HEAD has no pipeline.yaml/);
  assert.match(await project.refusal(['diff', 't']), /git has no revision "t"/);
  commit(project);
  project.write({ 'data.txt': 'never committed' });
  await project.build();
  project.write({ 'n.txt': '3' });
  await project.build();
  for (const own of ['cache', 'outputs']) project.remove(own);
  const { steps, notes } = await json(project, 'diff');
  assert.deepEqual(steps[0].files[0].numbers, [{ name: 'n', before: 1, after: 3, change: 2 }]);
  assert.match(notes[0], /does not track/);
  assert.deepEqual((await json(project, 'metrics', 't')).steps[0].metrics, { n: 3 });
});

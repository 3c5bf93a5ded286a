// How one step runs: its folder, outputs, failures, variables and secrets.

import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { gate, Project, until } from '../rig.js';

const target = (fields, files = {}) => ({
  ...files,
  'pipeline.yaml': `targets:\n  t:\n${fields.replace(/^/gm, '    ')}\n`,
});

test("a step's folder holds its inputs and nothing else", async (t) => {
  const project = new Project(t, {
    'src/a.py': '',
    'src/skip.log': '',
    'src/deep/also.log': '',
    'src/.hidden': '',
    'src/__pycache__/a.pyc': '',
    'src/.git/HEAD': '',
    'undeclared.txt': '',
    '../far/x.txt': '',
    'pipeline.yaml': `
targets:
  make: { out: [sub, top], run: "mkdir -p sub/empty; touch sub/one top unlisted" }
  look:
    in: { code: [src, "!*.log"], whole: ":make", part: ":make/sub/one", far: ../far/*.txt, maybe: "nope.txt?" }
    out: [seen, paths]
    run: |
      find . -type f -o -type d -empty | grep -v seen | sort > seen
      echo @{in.code} @{in.whole} @{in.part} @{in.far} @{in.maybe} > paths
`,
  });
  symlinkSync('..', project.path('src/deep/loop'));
  await project.build();
  assert.deepEqual(project.read('outputs/look/seen').trim().split('\n'), [
    './in/far/x.txt',
    './in/part/sub/one',
    './in/whole/sub/empty',
    './in/whole/sub/one',
    './in/whole/top',
    './src/.hidden',
    './src/a.py',
  ]);
  assert.equal(project.read('outputs/look/paths'), 'src in/whole in/part/sub/one in/far/x.txt\n');
});

test("a glob from the root takes in neither cmbuild's folders nor .env", async (t) => {
  const project = new Project(
    t,
    target('in: { all: . }\nout: [o]\nrun: x=$(find . -type f); echo $x > o', { '.env': 'KEY=1' }),
  );
  await project.build();
  assert.deepEqual([(await project.build()).steps, project.read('outputs/t/o')], [[], './pipeline.yaml\n']);
});

test('an output glob leaves out inputs that the step did not change, and optional outputs may be absent', async (t) => {
  const files = { 'a.csv': 'a', 'b.csv': 'b' };
  const project = new Project(
    t,
    target('in: { all: "*.csv" }\nout: ["*.csv", "plot.png?"]\nrun: echo 2 >> b.csv; echo c > c.csv', files),
  );
  await project.build();
  assert.deepEqual(project.tree('outputs/t'), { 'b.csv': 'b2\n', 'c.csv': 'c\n' });
  assert.equal(project.read('b.csv'), 'b');
});

test('a missing output fails the step, and what it did write is kept', async (t) => {
  const project = new Project(t, target('out: [model.pt]\nrun: echo precious > model.pth'));
  const reason = (await project.build([], { code: 1 })).reason('t');
  assert.match(reason, /pipeline.yaml:3:11: missing output model.pt\n[\s\S]*Did you mean "model.pth"/);
  assert.equal(project.read(`${/kept in (\S+)/.exec(reason)[1]}/model.pth`), 'precious\n');
});

test('a link among the outputs is followed inside the folder, and refused outside', async (t) => {
  const project = new Project(t, target('out: [best, run3]\nrun: echo w > run3; ln -s run3 best'));
  await project.build();
  assert.deepEqual(project.tree('outputs/t'), { best: 'w\n', run3: 'w\n' });
  for (const fields of ['out: [o]\nrun: ln -s /etc/passwd o', 'out: [d/passwd]\nrun: ln -s /etc d']) {
    assert.match(
      (await project.write(target(fields)).build([], { code: 1 })).reason('t'),
      /leaves the step's folder/,
    );
  }
});

const FAILING = `
targets:
  work: { each: { n: [1, 2, 3] }, out: [o], run: "echo trying @{each.n}; test @{each.n} != 1; echo @{each.n} > o" }
  next: { in: { o: ":work/o" }, out: [o], run: "cp @{in.o} o" }
  all: { gather: { o: ":next/o" }, out: [o], run: "cat @{in.o} > o" }
  some: { gather: { o: ":next/o" }, partial: true, out: [o], run: "cat @{in.o} @{index.o} > o" }
`;

test('a failure stops the build, is not cached, and keeps its log', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': FAILING });
  for (let round = 0; round < 2; round++) {
    const { ok, ran, failed, stderr } = await project.build(['all', '-j', '1'], { code: 1, cli: true });
    assert.deepEqual([ok, ran, failed], [false, [], ['work:1']]);
    assert.match(stderr, /FAILED work:1: exit status 1\n\s+\| trying 1/);
  }
  assert.equal((await project.run(['log', 'work:1'])).stdout, 'trying 1\n');
});

test('with -k a failure blocks only what depends on it', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': FAILING });
  const { ran, blocked, reason } = await project.build(['all', '-k'], { code: 1 });
  assert.deepEqual(
    [ran, blocked, reason('next:1')],
    [['next:2', 'next:3', 'work:2', 'work:3'], ['all', 'next:1'], 'work:1 failed'],
  );
});

test('a partial gather goes without the failed items', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': FAILING });
  assert.ok((await project.build(['some', '-j', '1'], { code: 1 })).ran.includes('some'));
  assert.match(project.read('outputs/some/o'), /^2\n3\n\{"item":"1".*"status":"blocked","path":null/);
});

test('commands run under -e and pipefail, and a forgotten input is pointed out', async (t) => {
  const project = new Project(t, { 'train.py': '' });
  const expected = {
    'false | cat': /exit status 1$/,
    'false; true': /exit status 1$/,
    'kill -9 $$': /137 \(SIGKILL\)/,
    'no-such-program x': /exit status 127/,
    'cat train.py': /train.py is in the project, but is not in the step's folder.*\n {2}train: train.py/,
  };
  for (const [command, reason] of Object.entries(expected)) {
    assert.match((await project.write(target(`run: ${command}`)).build([], { code: 1 })).reason('t'), reason);
  }
});

test('each retry starts in a clean folder', async (t) => {
  const flaky = 'out: [o]\nrun: test ! -e o; touch o; echo >> $BASE/tries; test $(wc -l < $BASE/tries) -ge 3';
  const project = new Project(t, target(`retries: 1\n${flaky}`));
  await project.build([], { code: 1 });
  assert.equal(project.read('../tries'), '\n\n');
  project.remove('../tries');
  assert.deepEqual((await project.write(target(`retries: 5\n${flaky}`)).build()).ran, ['t']);
  assert.equal(project.read('../tries'), '\n\n\n');
});

test('-j bounds how many steps run at once', async (t) => {
  const project = new Project(t, target(`each: { n: [1, 2, 3, 4, 5] }\nrun: |\n  : @{each.n}; ${gate('g')}`));
  const run = project.start(['-j', '3']);
  await until(() => project.has('../g.started') && project.read('../g.started').length === 3);
  assert.equal((await project.run(['log', 't'])).stdout.match(/not finished/g).length, 3);
  project.write({ '../g.open': '' });
  assert.deepEqual([(await run.ended).code, project.read('../g.started').length], [0, 5]);
});

test('a declared variable is in the key, a passed one is not, and others are unseen', async (t) => {
  const project = new Project(
    t,
    target(
      'env: { FIXED: 0.10, MINE: }\npass_env: [WANDB_*]\nout: [o]\nrun: echo "$FIXED,$MINE,$WANDB_MODE,$OTHER" > o',
    ),
  );
  await project.build([], { env: { MINE: 'a', WANDB_MODE: 'off', OTHER: 'x' } });
  assert.equal(project.read('outputs/t/o'), '0.10,a,off,\n');
  assert.deepEqual((await project.build([], { env: { MINE: 'a', WANDB_MODE: 'on', OTHER: 'y' } })).steps, []);
  assert.equal((await project.build([], { env: { MINE: 'b' } })).reason('t'), 'env MINE changed');
});

test("one step's variables do not reach the next", async (t) => {
  const project = new Project(t, {
    'pipeline.yaml':
      'targets:\n  a: { env: { X: 1 }, run: "true" }\n  b: { in: { a: ":a" }, run: test -z "$X" }',
  });
  assert.deepEqual((await project.build(['-j', '1'])).ran, ['a', 'b']);
});

test('a secret reaches the step, and is not hashed, stored or shown', async (t) => {
  const project = new Project(
    t,
    target('secrets: [TOKEN]\nout: [o]\nrun: echo "token $TOKEN"; echo ${#TOKEN} > o; test ! -e $BASE/fail'),
  );
  assert.match((await project.build([], { code: 1 })).reason('t'), /secret TOKEN is not set/);
  project.write({ '.env': '\ufeffTOKEN="hunter2-xyz"\r\n', '../fail': '' });
  assert.doesNotMatch((await project.build([], { code: 1, cli: true })).stderr, /hunter2/);
  project.remove('../fail');
  await project.build();
  assert.deepEqual(
    [project.read('outputs/t/o'), (await project.run(['log', 't'])).stdout],
    ['11\n', 'token ***\n'],
  );
  assert.ok(!JSON.stringify(project.tree('cache')).includes('hunter2'));
  project.remove('outputs');
  assert.deepEqual((await project.build([], { env: { TOKEN: 'other' } })).restored, ['t']);
});

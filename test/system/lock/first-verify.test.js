// What goes wrong between `cmbuild lock` and the first `cmbuild verify` in a clone.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { Project } from '../../rig.js';

const IDENTITY = ['-c', 'user.name=A', '-c', 'user.email=a@example.org', '-c', 'core.safecrlf=false'];
const git = (project, ...args) =>
  execFileSync('git', [...IDENTITY, ...args], { cwd: project.dir, stdio: 'pipe' });

function repository(t, files) {
  const project = new Project(t, files);
  git(project, 'init');
  return project;
}

function cloneOf(t, project, autocrlf = 'false') {
  git(project, 'add', '--all', ':!outputs');
  git(project, 'commit', '--allow-empty', '--message', 'Lock');
  const clone = new Project(t);
  git(clone, 'clone', '-c', `core.autocrlf=${autocrlf}`, project.dir, '.');
  return clone;
}

const TRAINING = `
targets:
  prepare: { in: { rows: data }, out: [rows], run: cat data/* > rows }
  train:
    in: { script: train.sh, rows: ":prepare/rows" }
    expensive: true
    out: [model]
    run: |
      echo >> $BASE/trained
      cat train.sh @{in.rows} > model
`;

test('a stale lock is named with its cause, before any expensive step would run', async (t) => {
  const files = { 'pipeline.yaml': TRAINING, 'train.sh': 'fit\n', 'data/a.csv': '1\n', 'data/z.csv': '9\n' };
  const project = new Project(t, files);
  await project.build(['lock']);
  const causeOf = async (edit) => {
    project.write(files);
    edit();
    const { stale, failed, stderr } = await project.build(['verify'], { code: 1 });
    assert.deepEqual([failed, project.read('../trained')], [['train'], '\n']);
    assert.match(stderr, /cmbuild.lock is stale for .*pass --rerun train/s);
    return stale.map(({ steps, change }) => `${steps}: ${change}`);
  };
  assert.deepEqual(await causeOf(() => project.write({ 'train.sh': 'fit more\n' })), [
    'train: train.sh changed',
  ]);
  assert.deepEqual(await causeOf(() => project.write({ 'data/a.csv': '2\n' })), [
    'prepare: data/a.csv changed',
  ]);
  assert.deepEqual(await causeOf(() => project.edit('pipeline.yaml', 'cat train', 'cat  train')), [
    'train: its command or settings changed',
  ]);
  assert.deepEqual(await causeOf(() => project.write({ 'data/b.csv': '3\n' })), [
    'prepare: its input files changed (the lock does not list data/b.csv)',
  ]);
  project.remove('data/b.csv');
  assert.deepEqual(await causeOf(() => project.remove('data/z.csv')), ['prepare: data/z.csv is missing']);
  assert.deepEqual(await causeOf(() => chmodSync(project.path('train.sh'), 0o755)), [
    'train: train.sh is now executable',
  ]);
  const { stdout, code } = await project.run(['verify', '--rerun', 'train']);
  assert.deepEqual([code, project.read('../trained')], [0, '\n\n']);
  assert.match(stdout, /^Verified.*is stale:\n {2}train: train.sh is now executable\n.*run `cmbuild lock`/ms);
});

test('noise in a recomputed result does not make the lock stale for the steps after it', async (t) => {
  const project = new Project(t, {
    '../n': '1.0\n',
    'pipeline.yaml': `targets:
      a: { out: [n], run: cp $BASE/n n, verify: { tolerance: 0.1 } }
      b: { in: { n: ":a/n" }, out: [o], run: echo > o, expensive: true }`,
  });
  await project.build(['lock']);
  project.write({ '../n': '1.01\n' }).remove('cache');
  const { stale, ran, stderr } = await project.build(['verify']);
  assert.deepEqual([stale, ran, /stale/.test(stderr)], [[], ['a', 'b'], false]);
});

test('the lock is stale for the steps that read the changed part of a file', async (t) => {
  const project = new Project(t, {
    'p.yaml': 'a: 1\nb: 1\n',
    'pipeline.yaml': `targets:
      a: { in: { p: "p.yaml#a" }, out: [o], run: echo > o }
      b: { in: { p: "p.yaml#b" }, out: [o], run: echo > o }`,
  });
  await project.build(['lock']);
  project.write({ 'p.yaml': 'a: 1\nb: 2\n' });
  const { stale } = await project.build(['verify']);
  assert.deepEqual(stale, [{ change: 'what it reads of p.yaml changed', steps: ['b'] }]);
});

test('a clone with core.autocrlf=true is told which files differ, and that it is their line endings', async (t) => {
  const project = repository(t, {
    'train.sh': 'fit\n',
    'data/a.csv': '1\n',
    'rules/own.js': 'export default { out: ["o"], run: (step) => step.write("o", "1") };\n',
    'pipeline.yaml': `remote: published${TRAINING}  own: { rule: own }
  table: { out: [t.tex], run: "seq 2 > t.tex", copy_to: { t.tex: paper/ } }\n`,
  });
  await project.build(['lock']);
  const clone = cloneOf(t, project, 'true');
  assert.equal(clone.read('train.sh'), 'fit\r\n');
  const { code, stdout } = await clone.run(['verify']);
  assert.deepEqual([code, project.read('../trained')], [1, '\n']);
  for (const file of ['train: train.sh', 'prepare: data/a.csv', 'own: rules/own.js', 'paper/t.tex: it'])
    assert.ok(
      stdout.includes(`${file} differs only in its line endings (CRLF here, LF in the lock)`),
      stdout,
    );
  assert.match(stdout, /^table +t.tex +restored +identical$/m, 'the committed cache is whole');
  assert.match(stdout, /core.autocrlf.*\* -text/);
  assert.match(
    (await clone.run(['prepare'])).stderr,
    /stale for prepare: data\/a.csv differs only in its line/,
  );

  // As an earlier cmbuild wrote it.
  clone.write({
    'cmbuild.lock': clone.read('cmbuild.lock').replace(/^ *(recipe|sources):.*\r\n( {2}\S+: \S+\r\n)*/gm, ''),
  });
  assert.match(
    (await clone.run(['verify', '--cache-dir', 'other'])).stdout,
    /data\/a.csv has CRLF line endings/,
  );

  project.write({ '.gitattributes': '* -text\n' });
  assert.deepEqual((await cloneOf(t, project, 'true').build(['verify', '--rerun', 'table'])).stale, []);
});

test('a file that git stores with other line endings is named by lock, and by verify in a clone', async (t) => {
  const project = repository(t, { 'pipeline.yaml': TRAINING, 'train.sh': '', 'data/a.csv': '1\r\n' });
  git(project, '-c', 'core.autocrlf=input', 'add', 'data');
  git(project, 'config', 'core.autocrlf', 'input');
  assert.match(
    (await project.build(['lock'])).stderr,
    /git stores data\/a.csv \(input rows of prepare\) with LF/,
  );
  const { stdout } = await cloneOf(t, project).run(['verify']);
  assert.match(stdout, /data\/a.csv differs only in its line endings \(LF here, CRLF in the lock\)/);
});

test('lock names the inputs that a clone will lack, and the clone suggests { path, version }', async (t) => {
  const pipeline = (data) => `targets: { t: { in: { ${data} }, out: [o], run: echo > o } }`;
  const project = repository(t, {
    '.gitignore': 'data/\n*.npy\n',
    'data/secret.csv': '1',
    'code/kept.npy': '1',
    'code/lost.npy': '1',
    '../elsewhere/b.csv': '1',
    'pipeline.yaml': pipeline('rows: data, code: code, linked: linked'),
  });
  symlinkSync(`${project.base}/elsewhere`, project.path('linked'));
  git(project, 'add', '--force', 'code/kept.npy');
  const { stderr } = await project.build(['lock']);
  assert.match(
    stderr,
    /git ignores data\/secret.csv, code\/lost.npy \(input rows of t, code of t\).*\{ path: /,
  );
  assert.match(stderr, /repository does not hold linked\/b.csv/);
  assert.doesNotMatch(project.read('cmbuild.lock'), /secret|lost|b\.csv/);
  const error = await cloneOf(t, project).refusal(['verify']);
  assert.match(error, /Git ignores it.*\{ path: "data", version: 1 \}/);
  assert.doesNotMatch(error, /trailing \?/);

  project.write({ 'pipeline.yaml': pipeline('rows: { path: "data", version: 1 }') });
  const remote = ['--remote', `${project.base}/shared`];
  assert.doesNotMatch((await project.build(['lock', ...remote])).stderr, /git/);
  await cloneOf(t, project).build(['verify', '--allow-restored', ...remote]);
});

test('what was only restored takes one row for each target, after the rows that matter', async (t) => {
  const project = new Project(t, {
    '../n': '1',
    'pipeline.yaml': `targets:
      a: { each: { i: [1, 2, 3] }, out: [x, y], run: "echo @{each.i} | tee x > y" }
      z: { out: [fixed, n], run: "echo > fixed; cp $BASE/n n", verify: { rerun: true } }`,
  });
  await project.build(['lock']);
  project.write({ '../n': '2' });
  const { stdout } = await project.run(['verify', '--markdown', 'summary.md']);
  const rows = [
    'z,n,recomputed,differs',
    'z,fixed,recomputed,identical',
    'a (3 steps),6 files,restored,identical',
  ];
  assert.deepEqual(stdout.split('\n\n')[0].replace(/ {2,}/g, ',').split('\n').slice(1), rows);
  assert.equal(project.read('summary.md').match(/^\| [az]/gm).length, 3);
});

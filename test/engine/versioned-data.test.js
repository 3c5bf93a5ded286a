// Data that is given as { path, version }: a result is reused only for the data that it was made from.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { gate, Project, until } from '../rig.js';
import { large, one, overwrite, READ } from '../support/large-data.js';

test('two data sets never share a result, though their names, sizes and samples agree', async (t) => {
  const project = new Project(t, {
    'd/cifar/x': large('c'),
    'd/mnist/x': large('m'),
    'pipeline.yaml': `targets:
  t: { each: { ds: [cifar, mnist] }, in: { data: { path: "d/@{each.ds}", version: v1 } }, out: [o], run: "${READ}" }`,
  });
  assert.deepEqual((await project.build()).ran, ['t:cifar', 't:mnist']);
  assert.deepEqual(project.tree(), { 't/cifar/o': 'c', 't/mnist/o': 'm' });

  const target = (name) =>
    `  ${name}: { in: { data: { path: d/${name}, version: v1 } }, out: [o], run: "${READ}" }`;
  project.write({ 'pipeline.yaml': `targets:\n${target('cifar')}\n${target('mnist')}` });
  assert.match((await project.build([], { code: 1 })).stderr, /Give each its own version/);
});

test('other data, an added file and an edit each run the step, and a copy of the data restores', async (t) => {
  const project = new Project(t, {
    '../a/x': '1',
    '../b/x': '2',
    'pipeline.yaml': one('cat @{in.data}/* > o'),
  });
  const built = async (...args) => [(await project.build(args)).ran.length, project.read('outputs/t/o')];
  assert.deepEqual(await built(), [1, '1']);
  assert.deepEqual(await built('--set', 'vars.path=../b'), [1, '2']);
  assert.deepEqual(await built(), [0, '1']);
  project.write({ '../a/y': '3' });
  assert.deepEqual(await built(), [1, '13']);
  project.write({ '../a/y': '4' });
  assert.deepEqual(await built(), [1, '14']);
  fs.cpSync(project.path('../a'), project.path('../c'), { recursive: true });
  assert.deepEqual(await built('--set', 'vars.path=../c'), [0, '14']);
});

test('file times show an edit that no sample can, with or without the index', async (t) => {
  const project = new Project(t, { '../a/x': large('a'), 'pipeline.yaml': one(READ, 'expensive: true,') });
  await project.build();
  await project.build();
  overwrite(project.path('../a/x'), 'b');
  assert.match(
    (await project.build([], { code: 1 })).stderr,
    /a file in .*\/a was changed.*--accept.*--force/s,
  );
  project.remove('cache/index');
  await project.build([], { code: 1 });
  await project.build(['t', '--force']);
  assert.deepEqual([project.read('outputs/t/o'), (await project.build()).steps], ['b', []]);
  fs.utimesSync(project.path('../a/x'), new Date(), new Date());
  assert.match((await project.build(['t', '--accept'])).reason('t'), /^accepted/);
  assert.deepEqual((await project.build()).steps, []);
});

test('where the data is absent, the lock says which was meant', async (t) => {
  const pipeline = `remote: ../remote\n${one('cat @{in.data}/x > o')}`;
  const project = new Project(t, { '../a/x': '1', '../b/x': '2', 'pipeline.yaml': pipeline });
  await project.build();
  await project.build(['lock', '--set', 'vars.path=../b']);
  const clone = new Project(t, { 'pipeline.yaml': pipeline });
  const remote = ['--remote', project.path('../remote')];
  assert.match((await clone.build(remote, { code: 1 })).stderr, /data is not at.*cmbuild lock/s);
  clone.write({ 'cmbuild.lock': project.read('cmbuild.lock') });
  assert.deepEqual([(await clone.build(remote)).restored, clone.read('outputs/t/o')], [['t'], '2']);
});

test('data that changes under a step fails it, and a broken link or a pointer in it is refused', async (t) => {
  const project = new Project(t, {
    '../a/x': '1',
    'pipeline.yaml': one(`${gate('g')}; cat @{in.data}/x > o`),
  });
  const { ended } = project.start();
  await until(() => project.has('../g.started'));
  project.write({ '../a/x': '2', '../g.open': '' });
  assert.match((await ended).stderr, /its data at .* changed during the build/);
  assert.deepEqual(project.files('cache/results'), []);

  fs.symlinkSync('gone', project.path('../a/y'));
  assert.match((await project.build([], { code: 1 })).stderr, /a\/y is a link to gone/);
  fs.unlinkSync(project.path('../a/y'));
  project.write({
    '../a/y': `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`,
  });
  assert.match((await project.build([], { code: 1 })).stderr, /a\/y is a Git LFS pointer/);
});

const RELEASED = JSON.parse(fs.readFileSync(new URL('../store/format-1-data.json', import.meta.url), 'utf8'));

test("the first release's right results restore, and the one that it gave to other data does not", async (t) => {
  const project = new Project(t, RELEASED);
  const first = await project.build();
  assert.deepEqual([first.restored, first.ran], [['plain', 'train:cifar'], ['train:mnist']]);
  assert.deepEqual(
    ['cifar', 'mnist'].map((name) => project.read(`outputs/train/${name}/o`)[0]),
    ['c', 'm'],
  );
  assert.deepEqual((await project.build()).steps, []);
  await sleep(25);
  project.write({ 'd/cifar/x': 'changed\n' });
  assert.deepEqual((await project.build()).ran, ['train:cifar']);
});

test("the first release's results restore without their data, and verify against its lock", async (t) => {
  const project = new Project(t, RELEASED);
  project.remove('d');
  assert.equal((await project.build(['verify', 'train:cifar', 'plain', '--allow-restored'])).ok, true);
  assert.deepEqual((await project.build(['train:cifar'])).restored, ['train:cifar']);
  await project.build(['train:mnist'], { code: 1 });
});

test('the links of a failed step are removed, and nothing that they lead to', async (t) => {
  const project = new Project(t, {
    '../a/x': '1',
    '../mine/b.txt': 'mine',
    'a.txt': '',
    'c.txt': '',
    'src/b.txt': '',
    'pipeline.yaml': `targets:
  t:
    in: { data: { path: ../a, version: "1" }, a: a.txt, c: c.txt, b: src/b.txt }
    out: [o]
    run: rm -r a.txt c.txt src; ln -s $BASE/a a.txt; ln -s nowhere c.txt; ln -s $BASE/mine src`,
  });
  const reason = (await project.build([], { code: 1, cli: true })).reason('t');
  const kept = resolve(project.dir, /are kept in (.*)/.exec(reason)[1]);
  assert.deepEqual([project.read('../a/x'), project.read('../mine/b.txt')], ['1', 'mine']);
  assert.deepEqual(readdirSync(kept), ['src']);
});

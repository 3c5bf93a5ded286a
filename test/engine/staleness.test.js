// No shortcut may miss a change, and nothing that happens to outputs/ or the store gives a wrong result.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from '../../dist/src/library.js';
import { FileClock, signatureOf, UNSURE } from '../../dist/src/store/disk/signature.js';
import { byStatus, gate, Project, seeded, until } from '../rig.js';
import { CHAIN, settled } from '../support/settled-project.js';

function editKeepingTimes(path, content) {
  fs.writeFileSync(`${path}.times`, '');
  execFileSync('touch', ['-r', path, `${path}.times`]);
  fs.writeFileSync(path, content);
  execFileSync('touch', ['-r', `${path}.times`, path]);
  fs.rmSync(`${path}.times`);
}

test('an edit that keeps size and modification time is seen', async (t) => {
  const project = new Project(t, {
    a: 'one',
    'pipeline.yaml': 'targets: { t: { in: { a: a }, out: [o], run: cp a o } }',
  });
  await project.build();
  editKeepingTimes(project.path('a'), 'two');
  assert.deepEqual((await project.build()).ran, ['t']);
  editKeepingTimes(project.path('outputs/t/o'), 'six');
  assert.deepEqual([(await project.build()).restored, project.read('outputs/t/o')], [['t'], 'two']);
});

test('edits straight after a build, and straight before one, are seen', async (t) => {
  const project = new Project(t, CHAIN);
  for (let round = 100; round < 140; round++) {
    project.write(round % 2 === 0 ? { 'src/a.txt': String(round) } : { 'outputs/second/o': 'wrong' });
    await build({ directory: project.dir });
    assert.equal(project.read('outputs/second/o'), `${round - (round % 2)}12`);
  }
});

test("a file changed within its disk's timestamp resolution is not trusted by its times", () => {
  const clock = new FileClock(undefined);
  const stats = (ctimeMs) => ({ size: 1, mtimeMs: ctimeMs, ctimeMs, ino: 7, mode: 0o644 });
  assert.equal(clock.trustedSignature(stats(5000.5), 5005), UNSURE);
  assert.equal(clock.trustedSignature(stats(5000.5), 5100), signatureOf(stats(5000.5)));
  assert.equal(clock.trustedSignature(stats(5000), 6900), UNSURE, 'whole seconds mean a coarse clock');
  assert.equal(clock.trustedSignature(stats(9000.5), 5000), UNSURE, 'a time in the future');
});

test('new, moved and removed files under a glob are seen, and so is an optional input', async (t) => {
  const project = await settled(t);
  const changes = [
    [() => fs.mkdirSync(project.path('src/new/deeper'), { recursive: true }), 'one12'],
    [() => project.write({ 'src/new/deeper/b.txt': 'B' }), 'oneB12'],
    [() => fs.renameSync(project.path('src/new/deeper/b.txt'), project.path('src/0.txt')), 'Bone12'],
    [() => project.write({ 'extra.cfg': 'X' }), 'BoneX12'],
    [
      () => fs.symlinkSync('../../later', project.write({ '../later': 'K' }).path('src/link.txt')),
      'BoneKX12',
    ],
    [() => project.write({ '../later': 'L' }), 'BoneLX12'],
    [() => project.remove('src/0.txt'), 'oneLX12'],
  ];
  for (const [change, expected] of changes) {
    change();
    await project.build();
    assert.equal(project.read('outputs/second/o'), expected);
  }
});

test('touching every file runs nothing', async (t) => {
  const project = await settled(t);
  const later = new Date(Date.now() + 5000);
  for (const name of ['src/a.txt', 'pipeline.yaml', 'outputs/first/d/o']) {
    fs.utimesSync(project.path(name), later, later);
    assert.deepEqual((await project.build()).steps, []);
  }
});

test('an edited output is moved aside and restored, and the store is intact', async (t) => {
  const project = await settled(t);
  for (const aside of ['o.edited', 'o.edited-2']) {
    fs.appendFileSync(project.path('outputs/second/o'), aside);
    const { restored, stderr } = await project.build();
    assert.deepEqual(restored, ['second']);
    assert.ok(stderr.includes(`moved aside to outputs/second/${aside}`));
    assert.deepEqual(
      [project.read('outputs/second/o'), project.read(`outputs/second/${aside}`)],
      ['one12', `one12${aside}`],
    );
  }
  project.remove('outputs/second/o');
  assert.equal((await project.build()).reason('second'), 'output o was missing');
});

test("a file of the user's in the way of a result is moved aside", async (t) => {
  const project = new Project(t, {
    ...CHAIN,
    'outputs/first/d': 'a file',
    'outputs/second/o/x': 'in a folder',
  });
  await project.build();
  assert.deepEqual(project.tree(), {
    'first/d.edited': 'a file',
    'first/d/o': 'one1',
    'second/o': 'one12',
    'second/o.edited/x': 'in a folder',
  });
});

test('a stray file in an output folder stays, and is not seen downstream', async (t) => {
  const project = await settled(t);
  project.write({ 'outputs/first/d/stray': 'STRAY' });
  project.edit('pipeline.yaml', 'printf 2', 'printf 3');
  assert.deepEqual((await project.build()).ran, ['second']);
  assert.deepEqual(
    [project.read('outputs/second/o'), project.read('outputs/first/d/stray')],
    ['one13', 'STRAY'],
  );
});

test('a step that writes to its inputs changes neither the source nor the earlier result', async (t) => {
  const project = await settled(t);
  project.write({
    'pipeline.yaml': `${CHAIN['pipeline.yaml']}  vandal: { in: { a: src/a.txt, d: ":first/d" }, run: "echo x | tee -a src/a.txt in/d/d/o" }`,
  });
  await project.build();
  assert.deepEqual(
    [project.read('src/a.txt'), project.read('outputs/first/d/o'), project.blobs('one1').length],
    ['one', 'one1', 1],
  );
});

test('a blob that is cut, flipped or gone makes its step run again', async (t) => {
  const project = await settled(t);
  const [blob] = project.blobs('one1');
  for (const damage of [
    () => project.write({ [blob]: 'on' }),
    () => project.write({ [blob]: 'onf1' }),
    () => project.remove(blob),
  ]) {
    damage();
    project.remove('outputs');
    const { ran, restored } = await project.build();
    assert.deepEqual(
      [ran, restored, project.read('outputs/first/d/o'), project.read(blob)],
      [['first'], ['second'], 'one1', 'one1'],
    );
  }
});

test('an intact copy in outputs/ repairs a damaged blob', async (t) => {
  const project = await settled(t);
  const [blob] = project.blobs('one1');
  project.write({ [blob]: 'onf1' });
  project.edit('pipeline.yaml', 'printf 2', 'printf 3');
  assert.deepEqual(
    [(await project.build()).ran, project.read('outputs/second/o'), project.read(blob)],
    [['second'], 'one13', 'one1'],
  );
});

test('the index is made again from the results', async (t) => {
  const project = await settled(t);
  project.remove('cache/index');
  const { ran, restored } = await project.build();
  assert.deepEqual(
    [ran, restored, project.files('outputs')],
    [[], ['first', 'second'], ['first/d/o', 'second/o']],
  );
});

test('no cut or flipped file under cache/ gives a wrong output', async (t) => {
  const project = await settled(t);
  const random = seeded(7);
  for (let round = 0; round < 150; round++) {
    const files = project.files('cache').filter((name) => name !== 'store.json' || round % 2 === 0);
    const path = project.path(`cache/${files[Math.floor(random() * files.length)]}`);
    const bytes = fs.readFileSync(path);
    const at = Math.floor(random() * bytes.length);
    if (round % 2 === 1 && bytes.length > 0) bytes[at] ^= 1 << Math.floor(random() * 8);
    fs.writeFileSync(path, round % 2 === 1 ? bytes : bytes.subarray(0, at));
    const source = `v${Math.floor(random() * 3)}`;
    project.write({ 'src/a.txt': source });
    if (random() < 0.3) project.remove('outputs');
    assert.equal((await build({ directory: project.dir })).ok, true);
    assert.deepEqual(
      [project.read('outputs/first/d/o'), project.read('outputs/second/o')],
      [`${source}1`, `${source}12`],
      path,
    );
  }
});

test('a source edited while its step runs is not recorded under the wrong key', async (t) => {
  const project = new Project(t, {
    a: 'old',
    'pipeline.yaml': `targets: { t: { in: { a: a }, out: [o], run: "${gate('g')}; cp a o" } }`,
  });
  const run = project.start();
  await until(() => project.has('../g.started'));
  project.write({ a: 'new', '../g.open': '' });
  assert.match((await run.ended).stderr, /a changed during the build/);
  assert.deepEqual([(await project.build()).ran, project.read('outputs/t/o')], [['t'], 'new']);
  project.write({ a: 'old' });
  await project.build();
  assert.equal(project.read('outputs/t/o'), 'old');
});

test('a source edited while its step waits for a slot is hashed again', async (t) => {
  const project = new Project(t, {
    a: 'old',
    'pipeline.yaml': `targets:\n  slow: { run: "${gate('g')}" }\n  t: { in: { a: a }, out: [o], run: cp a o }`,
  });
  const building = build({ directory: project.dir, jobs: 1, targets: ['slow', 't'] });
  await until(() => project.has('../g.started'));
  await sleep(50);
  project.write({ a: 'new', '../g.open': '' });
  assert.deepEqual([byStatus(await building).ran, project.read('outputs/t/o')], [['slow', 't'], 'new']);
  project.write({ a: 'old' });
  assert.deepEqual([(await project.build()).ran, project.read('outputs/t/o')], [['t'], 'old']);
});

// One build sees one version of every file: copies come before their readers, and an edit never mixes two.

import assert from 'node:assert/strict';
import { cpSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { gate, Project, until } from '../../rig.js';

const paper = (input, more = '') => ({
  'paper/main.tex': 'T',
  n: '1',
  'pipeline.yaml': `targets:
  pdf: { in: { p: ${input} }, out: [main.pdf], run: "cat $(find -L paper -type f | sort) > main.pdf", ${more} }
  fig: { in: { n: n }, out: [f], run: cp n f, copy_to: { f: paper/f } }`,
});

for (const [input, expected] of [
  ['paper', '2T'],
  ['"paper/*"', '2T'],
  ['paper/f', '2'],
])
  test(`reading a copy needs the target that writes it: ${input}`, async (t) => {
    const project = new Project(t, paper(input));
    assert.deepEqual((await project.build(['pdf'])).ran, ['fig', 'pdf']);
    project.write({ n: '2' });
    assert.deepEqual((await project.build(['pdf', '-n'])).ran, ['fig', 'pdf']);
    assert.deepEqual((await project.build(['lock', 'pdf'])).ran, ['fig', 'pdf']);
    assert.deepEqual([project.read('outputs/pdf/main.pdf'), (await project.build()).steps], [expected, []]);

    project.remove('paper/f');
    assert.equal((await project.build(['verify', '--rerun', 'pdf'])).ok, true);
    assert.equal(project.has('paper/f'), false);
  });

test("a target's own copy is not among its inputs", async (t) => {
  const project = new Project(t, paper('paper', 'copy_to: { main.pdf: paper/ }'));
  await project.build();
  assert.deepEqual([project.read('paper/main.pdf'), (await project.build()).steps], ['1T', []]);
  project.write(paper('paper/main.pdf?', 'copy_to: { main.pdf: paper/ }'));
  assert.match((await project.build([], { code: 1 })).stderr, /would need its own result/);
  project
    .write(paper('paper', 'copy_to: { main.pdf: paper/ }'))
    .edit('pipeline.yaml', 'n: n', 'n: n, p: paper');
  assert.match(await project.refusal(), /where "\w+" copies to.*"!paper\//s);
});

test('items, tables and conditions are read from copies too, and an item needs only its own', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `vars: { last: b, go: true }
targets:
  list: { out: [rows.csv, go.json], run: "printf 'id\\\\na\\\\n%s\\\\n' @{vars.last} > rows.csv; echo @{vars.go} > go.json", copy_to: { rows.csv: made/, go.json: made/ } }
  fig: { each: { x: { rows: made/rows.csv } }, out: [f], run: "echo @{each.x} > f", copy_to: { f: "figs/@{each.x}.txt" } }
  page: { each: { x: [a, b] }, in: { f: "figs/@{each.x}.txt" }, out: [o], run: "cp @{in.f} o" }
  shown: { if: made/go.json, each: { f: figs/*.txt }, in: { f: "@{each.f}" }, out: [o], run: "cat @{in.f} > o" }`,
  });
  assert.deepEqual((await project.build(['page:a'])).ran, ['fig:a', 'list', 'page:a']);
  await project.build(['shown']);
  await project.build(['shown', '--set', 'vars.last=c']);
  assert.deepEqual(project.tree('outputs/shown'), { 'a/o': 'a\n', 'c/o': 'c\n' });
  assert.deepEqual((await project.build(['shown', '--set', 'vars.go=false'])).omitted, [
    'shown:a',
    'shown:b',
  ]);
});

test('a copy that is read through a link is not one build behind', async (t) => {
  const project = new Project(t, { ...paper('paper'), 'figures/keep': '' });
  project.edit('pipeline.yaml', 'paper/f }', 'figures/f }');
  symlinkSync('../figures', project.path('paper/figures'));
  for (const n of ['1', '2']) {
    await project.write({ n }).build();
    assert.deepEqual([project.read('outputs/pdf/main.pdf'), (await project.build()).steps], [`${n}T`, []]);
  }
});

test('a copy that an older file blocks fails the build, its readers and the lock', async (t) => {
  const project = new Project(t, { ...paper('paper'), 'paper/f': 'old' });
  const { ok, failed, blocked, reason } = await project.build(['lock'], { code: 1 });
  assert.deepEqual(
    [ok, failed, blocked, project.has('cmbuild.lock'), project.read('paper/f')],
    [false, ['fig'], ['pdf'], false, 'old'],
  );
  assert.match(reason('fig'), /not copied to paper\/f.*Move or remove/s);
  project.remove('paper/f');
  assert.deepEqual((await project.build()).ran, ['pdf']);
});

test("a folder's copy loses the files that are no longer results, in a fresh clone too, and keeps the user's", async (t) => {
  const project = new Project(t, {
    'paper/figs/mine': 'M',
    'pipeline.yaml': `vars: { names: [a, b, c] }
targets:
  fig: { out: [d], run: "mkdir d; for n in @{vars.names}; do echo $n > d/$n; done", copy_to: { d: paper/figs } }
  pdf: { in: { p: paper }, out: [o], run: "ls paper/figs > o" }`,
  });
  await project.build(['lock']);
  const clone = new Project(t);
  for (const name of ['paper', 'pipeline.yaml', 'cmbuild.lock'])
    cpSync(project.path(name), clone.path(name), { recursive: true });
  for (const each of [project, clone]) {
    const { stderr } = await each.write({ 'paper/figs/c': 'edited' }).build(['--set', 'vars.names=[a]']);
    assert.match(
      stderr,
      /figs\/b is no longer a result, so it was removed.*figs\/c is no longer a result, but was edited/s,
    );
    assert.deepEqual(
      [each.files('paper/figs'), each.read('outputs/pdf/o')],
      [['a', 'c', 'mine'], 'a\nc\nmine\n'],
    );
  }
});

const chain = (more = '') => `targets:
  a: { in: { x: x }, out: [o], ${more} run: "head -c 1 x > o; ${gate('g')}" }
  b: { in: { x: x, a: ":a/o" }, out: [o], run: "head -c 1 x | cat in/a/o - > o" }`;
const LARGE = ' '.repeat(2 * 1024 * 1024);

async function editedMidway(project, args, files) {
  const { ended } = project.start(args);
  await until(() => project.has('../g.started'));
  project.write({ ...files, '../g.open': '' });
  return ended;
}

for (const [size, padding, expected] of [
  ['small', '', '11'],
  ['large', LARGE, '22'],
])
  test(`an edit to a ${size} file while its first reader runs gives both readers one version`, async (t) => {
    const project = new Project(t, { x: `1${padding}`, 'pipeline.yaml': chain() });
    const { code, stderr } = await editedMidway(project, [], { x: `2${padding}` });
    assert.deepEqual(
      [code, project.read('outputs/b/o'), /x changed during the build/.test(stderr)],
      [0, expected, expected === '11'],
    );
    await project.build();
    assert.equal(project.read('outputs/b/o'), '22');
  });

test('such an edit neither runs an expensive step again unasked, nor lets a lock be written', async (t) => {
  const costly = new Project(t, { x: `1${LARGE}`, 'pipeline.yaml': chain('expensive: true,') });
  const { code, stderr } = await editedMidway(costly, [], { x: `2${LARGE}` });
  assert.deepEqual(
    [code, costly.read('../g.started'), /changed during this build/.test(stderr)],
    [1, '\n', true],
  );
  const locked = new Project(t, { x: '1', 'pipeline.yaml': chain() });
  assert.deepEqual(
    [(await editedMidway(locked, ['lock'], { x: '2' })).code, locked.has('cmbuild.lock')],
    [1, false],
  );
});

test('a step that was fresh is not mixed with a later version either', async (t) => {
  const project = new Project(t, {
    x: '1',
    y: '1',
    '../g.open': '',
    'pipeline.yaml': `targets:
  a: { in: { x: x }, out: [o], run: cp x o }
  slow: { in: { y: y }, out: [o], run: "cp y o; ${gate('g')}" }
  b: { in: { x: x, a: ":a/o", s: ":slow/o" }, out: [o], run: "cat in/a/o x > o" }`,
  });
  await sleep(50);
  await project.build();
  await project.build();
  for (const name of ['../g.open', '../g.started']) project.remove(name);
  project.write({ y: '2' });
  assert.deepEqual(
    [(await editedMidway(project, [], { x: '2' })).code, project.read('outputs/b/o')],
    [0, '22'],
  );
});

test('items whose folders nest are refused where their files would meet, and not elsewhere', async (t) => {
  const nested = (out) => ({
    'pipeline.yaml': `targets:\n  t: { each: { i: [a, a/o] }, out: [${out}], run: "echo @{each.i} > ${out}" }`,
  });
  const project = new Project(t, nested('o'));
  for (let times = 0; times < 2; times++)
    assert.match((await project.build([], { code: 1 })).stderr, /both need the path outputs\/t\/a\/o/);
  assert.equal(project.files('outputs').length, 1);
  await project.write(nested('p')).build();
  assert.deepEqual(project.tree(), { 't/a/p': 'a\n', 't/a/o/p': 'a/o\n' });
});

for (const last of ['a', 'a/o'])
  test(`an old file of a nested item is not in the way of a new one, when ${last} ends last`, async (t) => {
    const pipeline = (outer, inner) => ({
      'pipeline.yaml': `targets:
  t:
    each: { i: [a, a/o] }
    out: ['*']
    run: |
      if [ @{each.i} = ${last} ]; then sleep 0.5; fi
      if [ @{each.i} = a ]; then f=${outer}; else f=${inner}; fi
      mkdir -p $(dirname $f) && echo same > $f`,
    });
    const project = new Project(t, pipeline('o/p', 'q'));
    await project.build();
    for (const [outer, inner] of [
      ['o/q', 'p'],
      ['x', 'p'],
    ]) {
      await project.write(pipeline(outer, inner)).build(['-j', '2']);
      assert.deepEqual(project.tree(), { [`t/a/${outer}`]: 'same\n', [`t/a/o/${inner}`]: 'same\n' });
      assert.equal((await project.build()).counts.fresh, 2);
    }
    await project.write(pipeline('o/r', 'r')).build(['-j', '2'], { code: 1 });
  });

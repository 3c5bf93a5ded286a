// After an edit to a few files, most steps are taken on trust from the last build's snapshot.

import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { openFastPath } from '../../dist/src/engine/fast-path/fast-path.js';
import { runBuild } from '../../dist/src/engine/run-build.js';
import { idOf } from '../../dist/src/engine/step.js';
import { locateProject } from '../../dist/src/store/project.js';
import { Sources } from '../../dist/src/store/working-copy/sources.js';
import { Project } from '../rig.js';

const ITEMS = Array.from({ length: 12 }, (_item, index) => `i${index}`);
const CHAIN = {
  ...Object.fromEntries(ITEMS.map((item) => [`src/${item}.txt`, item])),
  'tail.txt': '.',
  'pipeline.yaml': `
targets:
  a: { each: { f: "src/*.txt" }, in: { f: "@{each.f}" }, out: [o], run: "cp @{in.f} o" }
  b: { in: { a: ":a/o", tail: tail.txt }, out: [o], run: "cat @{in.a} tail.txt > o" }
  all: { gather: { b: ":b/o" }, out: [o], run: "cat @{in.b} > o" }
`,
};

test('edit after edit, each build runs just the steps that the edit reaches', async (t) => {
  const project = new Project(t, CHAIN);
  await project.build();
  for (const item of ['i3', 'i7', 'i3']) {
    project.write({ [`src/${item}.txt`]: `${project.read(`src/${item}.txt`)}+` });
    const { ran, counts } = await project.build();
    assert.deepEqual(ran, [`a:${item}`, 'all', `b:${item}`]);
    assert.equal(counts.fresh, 22);
  }
  project.write({ 'tail.txt': '!' });
  assert.equal(
    (await project.build()).ran.length,
    13,
    'a file that many steps share is still known as theirs',
  );
  project.write({ 'outputs/a/i5/o': 'edited' });
  assert.deepEqual(
    (await project.build()).restored,
    ['a:i5'],
    'so is the output of a step that was taken on trust',
  );
  assert.equal(project.read('outputs/b/i3/o'), 'i3++!');
  assert.deepEqual((await project.build()).steps, []);
});

test("one request builds on another's snapshot, and misses nothing that the other left out", async (t) => {
  const project = new Project(t, CHAIN);
  await project.build();
  project.write({ 'src/i1.txt': 'new', 'tail.txt': '?' });
  assert.deepEqual((await project.build(['a'])).ran, ['a:i1']);
  assert.equal((await project.build(['b'])).ran.length, 12);
  assert.deepEqual((await project.build()).ran, ['all']);
  project.write({ 'src/i2.txt': 'two', 'src/i4.txt': 'four' });
  assert.deepEqual((await project.build(['b:i2'])).ran, ['a:i2', 'b:i2']);
  assert.deepEqual((await project.build()).ran, ['a:i4', 'all', 'b:i4']);
});

test('an atomic save is an edit, and a new or missing file is seen along with one', async (t) => {
  const project = new Project(t, CHAIN);
  await project.build();
  project.write({ 'src/draft': 'saved' });
  renameSync(project.path('src/draft'), project.path('src/i1.txt'));
  assert.deepEqual((await project.build()).ran, ['a:i1', 'all', 'b:i1']);
  project.write({ 'src/i1.txt': 'again', 'src/new.txt': 'new' }).remove('src/i2.txt');
  assert.deepEqual((await project.build()).ran, ['a:i1', 'a:new', 'all', 'b:i1', 'b:new']);
  assert.equal(project.has('outputs/b/i2'), false);
});

test('a column reaches a step through a parent that does not use it, and a lost item leaves its gather', async (t) => {
  const project = new Project(t, {
    'rows/x.csv': 'id,size\np,1\nq,2\n',
    'rows/y.csv': 'id,size\nr,3\n',
    'pipeline.yaml': `
targets:
  table: { each: { f: "rows/*.csv" }, in: { f: "@{each.f}" }, out: [t.csv], run: "cp @{in.f} t.csv" }
  a: { each: { row: { rows: ":table/t.csv", id: id } }, out: [o], run: "echo @{each.row} > o" }
  b: { in: { a: ":a/o" }, out: [o], run: "echo $(cat @{in.a}) @{each.row.size} > o" }
  all: { gather: { b: ":b/o" }, out: [o], run: "cat @{in.b} > o" }
`,
  });
  await project.build();
  project.edit('rows/x.csv', 'q,2', 'q,5');
  assert.deepEqual((await project.build()).ran, ['all', 'b:f=x,row=q', 'table:x']);
  project.write({ 'rows/x.csv': 'id,size\n' });
  await project.build();
  assert.equal(project.read('outputs/all/o'), 'r 3\n');
});

test('a file that is both an input and a condition is planned with afresh', async (t) => {
  const project = new Project(t, {
    'flag.json': 'true',
    'pipeline.yaml': `
targets:
  a: { in: { f: flag.json }, out: [o], run: "cp flag.json o" }
  b: { if: flag.json, out: [o], run: "echo b > o" }
`,
  });
  await project.build();
  project.write({ 'flag.json': 'false' });
  const { ran, omitted } = await project.build();
  assert.deepEqual([ran, omitted], [['a'], ['b']]);
});

/** The steps whose keys a build makes. */
async function keyedIn(project) {
  // A file's signature is trusted only once it is older than a tick of the disk's clock.
  await sleep(30);
  const options = { directory: project.dir, keepGoing: true };
  const sources = new Sources(locateProject(options));
  const fastPath = openFastPath(sources.project, options);
  assert.equal(fastPath.unchangedBuild(), undefined);
  const keyed = new Set();
  await runBuild(sources, options, { fastPath, onPrepared: ({ step }) => keyed.add(idOf(step)) });
  return [...keyed].sort();
}

test('an added or removed source, an edited target and a failure have only the steps that they reach looked at', async (t) => {
  const project = new Project(t, CHAIN);
  assert.equal((await keyedIn(project)).length, 25);
  project.write({ 'src/new.txt': 'new' });
  assert.deepEqual(await keyedIn(project), ['a:new', 'all', 'b:new']);
  project.remove('src/i4.txt');
  assert.deepEqual(await keyedIn(project), ['all']);
  project.edit('pipeline.yaml', 'in.b }} > o', 'in.b }} > o; false');
  assert.deepEqual(await keyedIn(project), ['all']);
  project.edit('pipeline.yaml', '; false', '; true');
  assert.deepEqual(await keyedIn(project), ['all']);
});

// Exactly which steps run after each kind of change.

import assert from 'node:assert/strict';
import { chmodSync, cpSync } from 'node:fs';
import { test } from 'node:test';
import { Project } from '../rig.js';

const STUDY = {
  'data/a.csv': 'a\n',
  'data/b.csv': 'b\n',
  'clean.sh': 'tr a-z A-Z < "$1" > "$2"\n',
  'pipeline.yaml': `
vars: { title: one }
targets:
  clean:
    each: { table: data/*.csv }
    in:
      script: clean.sh
      raw: @{each.table}
    out: [clean.csv]
    run: sh clean.sh @{in.raw} clean.csv
  train:
    each: { depth: [2, 4] }
    in: { rows: ":clean/clean.csv" }
    out: [model]
    run: (cat @{in.rows}; echo @{each.depth}) > model
    resources: { cpus: 1 }
  summary:
    gather: { models: ":train/model" }
    by: [depth]
    out: [summary]
    run: (echo @{vars.title}; cat @{in.models} @{index.models}) > summary
default: [summary]
`,
};

async function built(t) {
  const project = new Project(t, STUDY);
  await project.build();
  return project;
}

test('a first build runs everything, and a second nothing', async (t) => {
  const project = new Project(t, STUDY);
  const first = await project.build();
  assert.deepEqual(first.counts, { ran: 8, restored: 0, fresh: 0, omitted: 0, failed: 0, blocked: 0 });
  assert.equal(project.read('outputs/train/depth=4,table=b/model'), 'B\n4\n');
  const [title, ...lines] = project.read('outputs/summary/2/summary').trim().split('\n');
  assert.deepEqual([title, ...lines.slice(0, 4)], ['one', 'A', '2', 'B', '2']);
  assert.deepEqual(JSON.parse(lines[4]), {
    item: 'depth=2,table=a',
    dimensions: { depth: '2', table: 'a' },
    status: 'ok',
    path: 'in/models/depth=2,table=a/model',
  });
  const second = await project.build();
  assert.deepEqual([second.steps, second.counts.fresh], [[], 8]);
});

test('an edit reruns its own steps and the gathers, and going back restores', async (t) => {
  const project = await built(t);
  const before = project.tree();
  const touched = ['clean:a', 'summary:2', 'summary:4', 'train:depth=2,table=a', 'train:depth=4,table=a'];
  project.write({ 'data/a.csv': 'c\n' });
  const edited = await project.build();
  assert.deepEqual(edited.ran, touched);
  assert.equal(edited.reason('clean:a'), 'input raw changed');
  project.write({ 'data/a.csv': 'a\n' });
  const back = await project.build();
  assert.deepEqual([back.ran, back.restored], [[], touched]);
  assert.deepEqual(project.tree(), before);
});

test('a step that gives the same bytes stops the rebuild', async (t) => {
  const project = await built(t);
  project.write({ 'data/a.csv': 'A\n' });
  assert.deepEqual(
    (await project.build()).steps.map((step) => step.id),
    ['clean:a'],
  );
});

test('--set reruns what reads the value, and leaving it off restores', async (t) => {
  const project = await built(t);
  const changed = await project.build(['--set', 'vars.title=0.10']);
  assert.deepEqual(
    [changed.ran, changed.reason('summary:2')],
    [['summary:2', 'summary:4'], 'command changed'],
  );
  assert.match(project.read('outputs/summary/2/summary'), /^0\.10\n/);
  assert.deepEqual((await project.build()).restored, ['summary:2', 'summary:4']);
});

test('adding or removing an item runs only its steps and the gathers, and its outputs leave', async (t) => {
  const project = await built(t);
  project.write({ 'data/c.csv': 'c\n', 'outputs/clean/b/notes.txt': 'mine' });
  assert.deepEqual((await project.build()).ran, [
    'clean:c',
    'summary:2',
    'summary:4',
    'train:depth=2,table=c',
    'train:depth=4,table=c',
  ]);
  project.remove('data/b.csv');
  assert.deepEqual((await project.build()).ran, ['summary:2', 'summary:4']);
  assert.deepEqual(project.files('outputs/clean'), ['a/clean.csv', 'b/notes.txt', 'c/clean.csv']);
  assert.ok(!project.has('outputs/train/depth=2,table=b'));
});

test('a slice builds what it needs and no more, and leaves other items alone', async (t) => {
  const project = new Project(t, STUDY);
  assert.deepEqual((await project.build(['train:table=b,depth=4'])).ran, [
    'clean:b',
    'train:depth=4,table=b',
  ]);
  assert.deepEqual((await project.build(['summary:2'])).ran, [
    'clean:a',
    'summary:2',
    'train:depth=2,table=a',
    'train:depth=2,table=b',
  ]);
  assert.deepEqual((await project.build(['train:depth=4', 'clean:table=a'])).ran, ['train:depth=4,table=a']);
  assert.match(await project.refusal(['clean:aa']), /no step with table=aa\n\s+Did you mean "a"/);
  assert.match(await project.refusal(['train:2']), /dimensions depth, table/);
});

test('names, layout, comments, limits and the place of the project are in no key', async (t) => {
  const project = await built(t);
  project.edit(
    'pipeline.yaml',
    '    resources: { cpus: 1 }',
    '    # slow\n    timeout: 1h\n    retries: 2\n    description: Fits',
  );
  project.edit('pipeline.yaml', '  summary:', '  table:');
  project.edit('pipeline.yaml', 'default: [summary]', 'default: [table]');
  const renamed = await project.build();
  assert.deepEqual([renamed.ran, renamed.restored], [[], ['table:2', 'table:4']]);
  assert.ok(!project.has('outputs/summary'));

  const clone = new Project(t, STUDY);
  const elsewhere = await clone.build(['--cache-dir', project.path('cache')], {
    env: { LANG: 'tr_TR.UTF-8', TZ: 'Asia/Tokyo' },
  });
  assert.deepEqual([elsewhere.counts.ran, elsewhere.counts.restored], [0, 8]);
});

test('a project that is copied whole is still fresh', async (t) => {
  const project = await built(t);
  const copy = new Project(t);
  cpSync(project.dir, copy.dir, { recursive: true });
  assert.deepEqual((await copy.build()).steps, []);
});

test('the run bit is part of an input, and of an output', async (t) => {
  const project = new Project(t, {
    tool: 'x',
    'pipeline.yaml': 'targets: { copy: { in: { tool: tool }, out: [copy], run: cp tool copy } }',
  });
  await project.build();
  chmodSync(project.path('tool'), 0o755);
  assert.deepEqual((await project.build()).ran, ['copy']);
  project.remove('outputs');
  project.write({
    'pipeline.yaml': project
      .read('pipeline.yaml')
      .replace(/ }$/, ', use: { in: { c: ":copy" }, run: test -x in/c/copy } }'),
  });
  const again = await project.build();
  assert.deepEqual([again.restored, again.ran], [['copy'], ['use']]);
});

test('steps with one key run once, even at the same moment', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  parity:
    each: { n: [1, 2, 3, 4, 5, 6] }
    out: [p]
    run: echo $((@{each.n} % 2)) > p
  costly:
    in: { p: ":parity/p" }
    out: [q]
    run: echo >> $BASE/runs; sleep 0.2; cp @{in.p} q
`,
  });
  const { counts } = await project.build(['-j', '6']);
  assert.deepEqual([counts.ran, counts.restored, project.read('../runs')], [8, 4, '\n\n']);
  assert.equal(project.read('outputs/costly/5/q'), '1\n');
});

test('-n says what would run and writes nothing', async (t) => {
  const project = new Project(t, STUDY);
  assert.equal((await project.build(['-n'])).counts.ran, 8);
  assert.ok(!project.has('cache') && !project.has('outputs'));
  await project.build();
  project.write({ 'data/a.csv': 'c\n' });
  const before = [project.tree(), project.tree('cache')];
  const dry = await project.build(['-n']);
  assert.deepEqual(
    [dry.ran.length, dry.reason('train:depth=2,table=a')],
    [5, 'if the result of clean:a changes'],
  );
  assert.deepEqual([project.tree(), project.tree('cache')], before);
});

test('--force reruns the named steps alone', async (t) => {
  const project = await built(t);
  const forced = await project.build(['train:depth=2,table=a', '--force']);
  assert.deepEqual(
    [forced.ran, forced.reason('train:depth=2,table=a')],
    [['train:depth=2,table=a'], 'forced'],
  );
});

test('another store is filled, and not taken to hold what outputs/ does', async (t) => {
  const project = await built(t);
  assert.equal((await project.build(['--cache-dir', '../other'])).counts.ran, 8);
  assert.equal((await project.build()).counts.restored, 8);
  assert.equal(project.files('outputs').length, 8);
});

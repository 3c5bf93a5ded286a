// Faults that users of other pipeline tools report.

import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { test } from 'node:test';
import { Project } from '../rig.js';

const withTargets = (t, targets, files = {}) =>
  new Project(t, { 'pipeline.yaml': JSON.stringify({ targets }), ...files });

test('the folders that `out` names exist, unless the command makes them', async (t) => {
  const project = withTargets(
    t,
    {
      file: { out: ['results/deep/m.json'], run: 'date > results/deep/m.json' },
      glob: { out: ['figures/*.png', 'logs/', 'extra/?'], run: 'date > figures/a.png; date > logs/a' },
      mkdir: { out: ['results/m.json'], run: 'mkdir results; date > results/m.json' },
      move: { out: ['results/'], run: 'mkdir tmp; date > tmp/m.json; mv tmp results' },
      script: { in: { s: 'make' }, out: ['results/m.json'], run: 'bash make' },
    },
    { make: 'set -e; mkdir results; date > results/m.json' },
  );
  const built = await project.build();
  assert.match(built.stderr, /script: it makes the folder results itself/);
  assert.deepEqual(project.files('outputs'), [
    'file/results/deep/m.json',
    'glob/figures/a.png',
    'glob/logs/a',
    ...['mkdir', 'move', 'script'].map((name) => `${name}/results/m.json`),
  ]);
  assert.ok(!project.has('outputs/glob/extra'));
});

test('a glob names the item, so that a mate can be found with no sheet', async (t) => {
  const pair = { r1: '${{ each.s.path }}', r2: 'fq/${{ each.s }}_R2.fastq.gz' };
  const project = withTargets(
    t,
    {
      pair: {
        each: { s: './fq/{s}_R1.fastq.gz' },
        in: pair,
        out: ['o'],
        run: 'cat ${{ in.r1 }} ${{ in.r2 }} > o',
      },
      lanes: {
        each: { s: 'runs/{s}/{s}_L*.fq' },
        in: { all: 'runs/${{ each.s }}/*.fq' },
        out: ['o'],
        run: 'cat ${{ in.all }} > o',
      },
    },
    Object.fromEntries(
      [
        'fq/s1_R1.fastq.gz',
        'fq/s1_R2.fastq.gz',
        'fq/a_b.2_R1.fastq.gz',
        'fq/a_b.2_R2.fastq.gz',
        'runs/x/x_L1.fq',
        'runs/x/x_L2.fq',
        'runs/y/z_L1.fq',
      ].map((path) => [path, `${path}\n`]),
    ),
  );
  assert.deepEqual((await project.build()).ran, ['lanes:x', 'pair:a_b.2', 'pair:s1']);
  assert.equal(project.read('outputs/pair/s1/o'), 'fq/s1_R1.fastq.gz\nfq/s1_R2.fastq.gz\n');
});

test("each item's own glob takes the files that start with its name", async (t) => {
  const paths = [
    's1_a.txt',
    's1_b.txt',
    's1_.txt',
    's1_a.csv',
    's10_a.txt',
    's1.txt',
    'as1_a.txt',
    's2_x/deep.txt',
  ];
  const listing = (glob) => ({
    each: { s: ['s1', 's2'] },
    in: { x: `d/\${{ each.s }}${glob}?` },
    out: ['o'],
    run: 'echo ${{ in.x }} > o',
  });
  const project = withTargets(
    t,
    { plain: listing('_*.txt'), nested: listing('_?/*'), braces: listing('_a.{txt,csv}') },
    Object.fromEntries(paths.map((path) => [`d/${path}`, ''])),
  );
  await project.build();
  assert.deepEqual(
    ['plain/s1', 'plain/s2', 'nested/s2', 'braces/s1'].map((step) =>
      project.read(`outputs/${step}/o`).trim(),
    ),
    ['d/s1_.txt d/s1_a.txt d/s1_b.txt', '', 'd/s2_x/deep.txt', 'd/s1_a.csv d/s1_a.txt'],
  );
});

test('an index is not older than its data, in a later step, in outputs/ or as a copy', async (t) => {
  const project = withTargets(t, {
    align: {
      out: ['x.bam', 'x.bai'],
      run: 'head -c 30M /dev/zero > x.bam; date > x.bai',
      copy_to: { 'x.bam': 'x.bam', 'x.bai': 'x.bai' },
    },
    call: { in: { all: ':align' }, out: ['o'], run: '[ ! in/all/x.bai -ot in/all/x.bam ]; date > o' },
  });
  const isOlder = (folder) =>
    statSync(project.path(`${folder}/x.bai`)).mtimeMs < statSync(project.path(`${folder}/x.bam`)).mtimeMs;
  await project.build();
  project.remove('outputs');
  await project.build();
  assert.deepEqual([isOlder('outputs/align'), isOlder('.')], [false, false]);
});

test('a pipe that head cuts short gets an explanation, and its remedy works', async (t) => {
  const project = withTargets(t, { t: { out: ['o'], run: 'seq 1000000 | head -n 4 > o' } });
  assert.match(
    (await project.build([], { code: 1 })).reason('t'),
    /pipefail.*head -n 4 <\(.*set \+o pipefail/s,
  );
  for (const run of ['head -n 4 <(seq 1000000) > o', 'set +o pipefail; seq 1000000 | head -n 4 > o']) {
    await project.build(['--set', `targets.t.run=${run}`]);
    assert.equal(project.read('outputs/t/o'), '1\n2\n3\n4\n');
  }
});

test('a step that fails on a file of the project is told the line to add', async (t) => {
  const project = withTargets(
    t,
    { t: { in: { s: 'code/read.sh' }, out: ['o'], run: 'bash -e code/read.sh' } },
    { 'code/read.sh': 'cat "$PWD/data/my rows.csv" > o', 'data/my rows.csv': '1' },
  );
  const line = /add this under `in` of t:\n {2}(\w+): (.*)/.exec(
    (await project.build([], { code: 1 })).reason('t'),
  );
  assert.deepEqual(line.slice(1), ['my_rows', '"data/my rows.csv"']);
});

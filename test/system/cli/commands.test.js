// The everyday commands, and what a build prints.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Progress } from '../../../dist/src/cli/terminal/progress.js';
import { Project, ROOT } from '../../rig.js';

const FILES = {
  'data/a.txt': 'a',
  'data/b.txt': 'b',
  'pipeline.yaml': `
vars: { word: hi }
targets:
  copy:
    description: Copies
    each: { f: data/*.txt }
    in: { raw: "@{each.f}" }
    env: { WORD: "@{vars.word}" }
    out: [o]
    run: echo $WORD; cp @{in.raw} o
  graph: { gather: { all: ":copy/o" }, out: [o], run: "cat @{in.all} > o" }
`,
};

test('why names the field or file that changed, before the build and after', async (t) => {
  const project = new Project(t, FILES);
  const why = async (...args) => (await project.run(['why', ...args])).stdout;
  assert.match(await why('copy:a'), /^copy:a would run: not built before/);
  await project.build();
  assert.match(
    await why('copy:a', '--set', 'vars.word=yo'),
    /would run: env WORD changed\n\s+env WORD: hi -> yo/,
  );
  project.write({ 'data/b.txt': 'c' });
  assert.match(
    await why('graph'),
    /copy:b would run: input raw changed\n\s+input raw: data\/b.txt changed[\s\S]*graph would run: if the result of copy:b changes/,
  );
  await project.build();
  assert.match(
    await why('graph'),
    /graph is fresh\n\s+it ran .*: input all changed\n\s+input all: in\/all\/b\/o changed/,
  );
});

test('why names the one file that changed among many', async (t) => {
  const many = Object.fromEntries([...Array(50).keys()].map((n) => [`d/${n}`, 'x']));
  const project = new Project(t, {
    ...many,
    'pipeline.yaml': 'targets: { t: { in: { d: d }, run: "true" } }',
  });
  await project.build();
  project.write({ 'd/new': '' }).remove('d/7');
  assert.deepEqual((await project.build(['why', 't'])).steps[0].details, [
    'input d: d/new was added',
    'input d: d/7 was removed',
  ]);
});

test('list gives the state of targets and of steps', async (t) => {
  const project = new Project(t, FILES);
  await project.build(['copy:a']);
  assert.match((await project.run(['list'])).stdout, /copy \*\s+f\s+1 fresh, 1 stale\s+Copies/);
  assert.deepEqual(
    (await project.build(['list', 'copy'])).steps.map(({ id, state }) => [id, state]),
    [
      ['copy:a', 'fresh'],
      ['copy:b', 'stale'],
    ],
  );
});

test('graph prints DOT, Mermaid and JSON, and `build` reaches a target of that name', async (t) => {
  const project = new Project(t, FILES);
  assert.match((await project.run(['graph'])).stdout, /^digraph[\s\S]*"copy" -> "graph"/);
  assert.match(
    (await project.run(['graph', '--format', 'mermaid'])).stdout,
    /^flowchart LR\n\s+t0\["copy \(each f\)"\][\s\S]*t0 ==>\|gather\| t1/,
  );
  assert.deepEqual((await project.build(['graph'])).edges, [{ from: 'copy', to: 'graph', gather: true }]);
  assert.equal((await project.build(['build', 'graph'])).counts.ran, 3);
});

test('log prints what a step printed, also once it has been restored', async (t) => {
  const project = new Project(t, FILES);
  assert.match(await project.refusal(['log', 'copy:a'], 1), /has not run/);
  await project.build();
  await project.build(['--set', 'vars.word=yo']);
  await project.build();
  assert.equal((await project.run(['log', 'copy:a'])).stdout, 'hi\n');
});

test('init writes a pipeline that builds, and never overwrites one', async (t) => {
  const project = new Project(t);
  await project.run(['init']);
  await project.build();
  assert.equal(project.read('outputs/all/all.txt'), 'Hello, Ada\nHello, Emmy\n');
  assert.match(await project.refusal(['init']), /already exists/);
});

test('-C and -f choose the project, whose files stay beside its pipeline', async (t) => {
  const project = new Project(t, {
    'sub/deep/p.yaml': 'targets: { t: { in: { a: a }, out: [o], run: cp a o } }',
    'sub/deep/a': 'a',
  });
  await project.build(['-C', 'sub', '-f', 'deep/p.yaml']);
  assert.equal(project.read('sub/deep/outputs/t/o'), 'a');
  project.write({ 'sub/deep/q.yaml': 'targets: { u: { run: "true" } }' });
  await project.build(['-f', 'sub/deep/q.yaml']);
  assert.ok(project.has('sub/deep/outputs/t/o'), "one pipeline does not clear away another's results");
});

test('doctor reports a broken pipeline, and --help and --version need none', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': 'targets: { a: { rnu: x } }' });
  const { checks } = await project.build(['doctor'], { code: 1 });
  assert.deepEqual(
    ['bash', 'pipeline'].map((name) => checks.find((check) => check.name === name).ok),
    [true, false],
  );
  assert.equal(
    (await project.run(['--version'])).stdout.trim(),
    JSON.parse(readFileSync(`${ROOT}/package.json`)).version,
  );
  assert.match((await project.run(['why', '--help'])).stdout, /^Usage: cmbuild why/);
});

test('progress fits the screen at 90,000 steps, and estimates the time left', () => {
  let now = 0;
  const progress = new Progress(() => now);
  for (let n = 0; n < 90; n++) progress.record({ type: 'planned', target: `t${n}`, steps: 1000 });
  for (let n = 0; n < 40; n++) progress.record({ type: 'started', target: 't50', id: `t50:${n}` });
  assert.equal(progress.headline(), '0/90000 steps, 40 running');
  now = 4;
  progress.record({ type: 'finished', target: 't50', step: { id: 't50:0', status: 'ran' } });
  assert.equal(progress.headline(), '1/90000 steps, 39 running, about 2h 29m left');
  const frame = Object.values(progress.frame(17)).flat();
  assert.deepEqual([frame.length, frame.some((line) => /t50 .* 1\/1000/.test(line))], [17, true]);
});

test('a wide build prints a bounded number of lines, and its JSON is whole', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': 'targets: { t: { repeat: 1200, run: "true" } }' });
  const { ran, stderr } = await project.build();
  assert.deepEqual([ran.length, stderr.split('\n').length < 250], [1200, true]);
});

test('log reads a step that another pipeline built', async (t) => {
  const project = new Project(t, {
    'rows.csv': 'id,n\na,1\n',
    'other.yaml': 'targets: { t: { each: { row: { rows: rows.csv } }, run: "echo said @{each.row}" } }',
  });
  await project.build(['-f', 'other.yaml']);
  assert.equal((await project.run(['log', 't:a'])).stdout, 'said a\n');
  assert.match(await project.refusal(['log', 'u']), /no pipeline\.yaml/);
});

// What makes `cmbuild watch` build again.

import assert from 'node:assert/strict';
import { appendFileSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { gate, Project, until } from '../../rig.js';

const FILES = {
  'src/a.txt': 'a',
  'rules/join.js':
    "export default { out: ['o'], async run(step) { step.write('o', (await Promise.all(step.files('all').map((f) => f.text()))).join('+')); } };",
  'pipeline.yaml':
    'targets:\n  t: { rule: join, in: { all: "**/*.txt" } }\n  u: { in: { t: ":t/o" }, out: [o.txt], run: cp in/t/o o.txt }\n',
};

function watching(project) {
  const run = project.start(['watch']);
  const rounds = () => run.stderr.split('Watching for changes').length - 1;
  const shows = (text) =>
    until(
      () =>
        project.has('outputs/u/o.txt') &&
        project.read('outputs/u/o.txt') === text &&
        run.stderr.endsWith('ends.\n'),
      text,
    );
  return { run, rounds, shows };
}

test('watch follows sources, rules and the pipeline, through atomic saves, bursts and mistakes', async (t) => {
  const project = new Project(t, FILES);
  const { run, rounds, shows } = watching(project);
  await shows('a');
  for (const text of ['b', 'c']) {
    project.write({ 'src/a.tmp': text });
    renameSync(project.path('src/a.tmp'), project.path('src/a.txt'));
    await shows(text);
  }
  const before = rounds();
  for (let n = 0; n <= 200; n++) project.write({ 'src/a.txt': String(n) });
  await shows('200');
  assert.ok(rounds() - before < 10);
  project.write({ 'new/deep/b.txt': 'b' });
  await shows('b+200');
  project.edit('rules/join.js', '+', '-');
  await shows('b-200');

  project.write({ 'pipeline.yaml': 'targets: [' });
  await until(() => run.stderr.includes('invalid YAML'));
  project.remove('pipeline.yaml');
  await until(() => run.stderr.includes('there is no pipeline.yaml'));
  project.write({ 'pipeline.yaml': FILES['pipeline.yaml'].replace('**/*.txt', 'src/*.txt') });
  await shows('200');
  run.child.kill('SIGINT');
  assert.equal((await run.ended).code, 130);
});

test('watch is not triggered by its own outputs, or by a touch', async (t) => {
  const project = new Project(t, FILES);
  const { rounds, shows } = watching(project);
  await shows('a');
  utimesSync(project.path('src/a.txt'), new Date(), new Date());
  await sleep(1000);
  assert.equal(rounds(), 1);
});

test('watch sees an edit that was made during a build', async (t) => {
  const project = new Project(t, {
    a: 'old',
    'pipeline.yaml': `targets: { u: { in: { a: a }, out: [o.txt], run: "${gate('g')}; cp a o.txt" } }`,
  });
  const { shows } = watching(project);
  await until(() => project.has('../g.started'));
  project.write({ a: 'new', '../g.open': '' });
  await shows('new');
  assert.equal(project.read('../g.started'), '\n\n');
});

test('watch follows a link to its file, while an unrelated log keeps growing', async (t) => {
  const project = new Project(t, { ...FILES, '../far/b': 'b' });
  symlinkSync('../../far/b', project.path('src/b.txt'));
  const logging = setInterval(() => appendFileSync(project.path('train.log'), 'epoch\n'), 20);
  try {
    const { shows } = watching(project);
    await shows('a+b');
    project.write({ '../far/b': 'c' });
    await shows('a+c');
    project.write({ 'src/a.txt': 'd' });
    await shows('d+c');
  } finally {
    clearInterval(logging);
  }
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build } from '../../dist/src/library.js';
import { byStatus, isRunning, needsSandbox, Project, uniqueSleep, until } from '../rig.js';

const withRule = (body, fields = '') => ({
  'rules/mine.js': `export default { out: ['o'], ${body} };`,
  'pipeline.yaml': `targets: { t: { rule: mine, ${fields} } }`,
});

test('a YAML rule is a command with settings and defaults', async (t) => {
  const project = new Project(t, {
    'a.txt': '1\n2\n3\n',
    'rules/top.yaml':
      'settings: { lines: 2, label: { type: string } }\ninputs: [text]\nout: [top]\nrun: (echo @{with.label}; head -n @{with.lines} @{in.text}) > top',
    'pipeline.yaml': 'targets: { t: { rule: top, in: { text: a.txt }, with: { label: 3.10 } } }',
  });
  await project.build();
  assert.equal(project.read('outputs/t/top'), '3.10\n1\n2\n');
  project.edit('rules/top.yaml', 'lines: 2', 'lines: 1');
  assert.deepEqual([(await project.build()).ran, project.read('outputs/t/top')], [['t'], '3.10\n1\n']);
  project.edit('pipeline.yaml', 'label', 'lable');
  assert.match(await project.refusal(), /needs "label"[\s\S]*unknown setting "lable"/);
});

test('a module is identified by every file that it loads, also within one process', async (t) => {
  const project = new Project(t, {
    'rules/mine.ts': `
      import { readFileSync } from 'node:fs';
      import { defineRule } from 'cmbuild';
      import pkg from 'pkg';
      import { a } from './lib/a.js';
      export default defineRule({
        out: ['o'],
        async run(step): Promise<void> {
          const { c } = await import('../c.mjs');
          step.write('o', [a, c, pkg, readFileSync(new URL('./prompt.txt', import.meta.url))].join());
        },
      });`,
    'rules/lib/a.js': "import b from './b.cjs'; export const a = 'a1' + b;",
    'rules/lib/b.cjs': "module.exports = 'b1' + require('./d.json').d;",
    'rules/lib/d.json': '{ "d": "d1" }',
    'rules/prompt.txt': 'p1',
    'rules/unrelated.js': '1',
    'c.mjs': "export const c = 'c1';",
    'node_modules/pkg/package.json': '{ "version": "1.0.0" }',
    'node_modules/pkg/index.js': "module.exports = 'pkg';",
    'pipeline.yaml': 'targets: { t: { rule: mine } }',
  });
  const again = async () => byStatus(await build({ directory: project.dir }));
  await again();
  for (const file of [
    'rules/lib/a.js',
    'rules/lib/b.cjs',
    'rules/lib/d.json',
    'rules/prompt.txt',
    'c.mjs',
    'node_modules/pkg/package.json',
  ]) {
    project.edit(file, '1', '2');
    assert.equal((await again()).reason('t'), `rule file ${file} changed`);
  }
  assert.equal(project.read('outputs/t/o'), 'a2b2d2,c2,pkg,p2');
  project.edit('rules/unrelated.js', '1', '2');
  assert.deepEqual((await again()).ran, []);
});

test('a broken module is reported, and one that throws fails its step', async (t) => {
  const project = new Project(t, withRule('run( {'));
  assert.match(await project.refusal(), /rules\/mine.js:1:\d+: /);
  assert.match(
    await project.write({ 'rules/mine.js': 'export const x = 1;' }).refusal(),
    /does not export a rule/,
  );
  project.write(withRule("run() { throw new Error('no luck'); }"));
  assert.equal((await project.build([], { code: 1 })).reason('t'), 'no luck');
  project.write(withRule("run(step) { step.write('../x', ''); }"));
  assert.match((await project.build([], { code: 1 })).reason('t'), /leaves the step's folder/);
});

test('a rule reads inputs, runs commands and holds a session', async (t) => {
  const mark = uniqueSleep();
  const body = `async run(step) {
    const { stdout, stderr, exitCode } = await step.run({ argv: ['sh', '-c', 'cat a.txt; echo oops >&2; exit 3'] });
    const session = await step.session({ argv: ['sh', '-c', 'read x; echo "got $x"; sleep ${mark}'] });
    session.send(await step.file('a').text());
    step.write('o', JSON.stringify([stdout, stderr, exitCode, await session.receive(), step.settings]));
  }`;
  const project = new Project(t, {
    'a.txt': 'A',
    ...withRule(body, 'in: { a: a.txt }, with: { n: 3, v: 3.10, on: true }'),
  });
  await project.build();
  assert.deepEqual(project.json('outputs/t/o'), ['A', 'oops\n', 3, 'got A', { n: 3, v: '3.10', on: true }]);
  await until(() => !isRunning(mark));
});

test('a rule that never ends is timed out', async (t) => {
  const project = new Project(
    t,
    withRule('run: () => new Promise(() => setInterval(() => {}, 50))', 'timeout: 0.2'),
  );
  assert.equal((await project.build([], { code: 1 })).reason('t'), 'timed out after 0.2s');
});

test('an answer from outside is kept until --refresh, and --offline needs one on record', async (t) => {
  const body =
    "async run(step) { step.write('o', await step.ask('today', async () => process.env.TODAY) + step.settings.n); }";
  const project = new Project(t, withRule(body, 'with: { n: 1 }'));
  assert.match((await project.build(['--offline'], { code: 1 })).reason('t'), /no answer on record/);
  await project.build([], { env: { TODAY: 'mon' } });
  await project.build(['--set', 'targets.t.with.n=2', '--offline'], { env: { TODAY: 'tue' } });
  assert.equal(project.read('outputs/t/o'), 'mon2');
  await project.build(['--refresh'], { env: { TODAY: 'wed' } });
  assert.equal(project.read('outputs/t/o'), 'wed1');
});

test("a model profile's settings are in the key, but not its API key, nor its address once pinned", async (t) => {
  const project = new Project(
    t,
    withRule("run(step) { step.write('o', step.profile.model); }", 'llm: default'),
  );
  project.write({
    'pipeline.yaml': `llm: { default: { model: a }, unused: { model: z } }\n${project.read('pipeline.yaml')}`,
  });
  const ran = async (...sets) =>
    (await project.build(sets.flatMap((set) => ['--set', `llm.${set}`]))).ran.length;
  assert.equal(await ran(), 1);
  assert.equal(await ran('default.model=b'), 1);
  assert.equal(await ran('default.api_key_env=OTHER', 'unused.model=y'), 0);
  assert.equal(await ran('default.base_url=http://127.0.0.1:1'), 1);
  assert.equal(await ran('default.revision=r1', 'default.base_url=http://127.0.0.1:1'), 1);
  assert.equal(await ran('default.revision=r1', 'default.base_url=http://127.0.0.1:2'), 0);
});

test(
  'a large folder is shown to the sandbox in place, and an edit during the run is not recorded',
  needsSandbox(),
  async (t) => {
    const body = `async run(step) {
    const fs = await import('node:fs');
    const sandbox = { folder: 'run', mounts: [{ input: 'data', to: 'input' }], readOnly: ['input'] };
    const session = await step.session({ argv: ['sh', '-c', 'echo; read x; echo x > input/small; echo $(cat input/small) $(stat -c %i input/big)'], sandbox });
    await session.receive();
    if (fs.readFileSync(process.env.SMALL, 'utf8') === 'old') fs.writeFileSync(process.env.SMALL, 'new');
    session.send('');
    step.write('o', await session.receive());
    await session.close();
  }`;
    const project = new Project(t, {
      'data/big': Buffer.alloc(65 << 20),
      'data/small': 'old',
      ...withRule(body, 'in: { data: data }'),
    });
    await project.build([], { env: { SMALL: project.path('data/small') } });
    const { statSync } = await import('node:fs');
    assert.equal(project.read('outputs/t/o'), `new ${statSync(project.path('data/big')).ino}`);
    assert.deepEqual([project.files('cache/results').length, (await project.build()).steps], [1, []]);
  },
);

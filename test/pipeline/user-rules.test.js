// A project's own rules, in YAML and as modules.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build } from '../../dist/src/library.js';
import { byStatus, Project } from '../rig.js';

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

// A user's rule that starts processes, in the sandbox and outside it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isRunning, needsSandbox, Project, uniqueSleep, until } from '../../rig.js';

const withRule = (body, fields = '') => ({
  'rules/mine.js': `export default { out: ['o'], ${body} };`,
  'pipeline.yaml': `targets: { t: { rule: mine, ${fields} } }`,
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

test(
  'a large input is shown inside a folder that has the name of one of its own',
  needsSandbox(),
  async (t) => {
    const body = `async run(step) {
    const mounts = ['input', 'input/leaf'].map((to) => ({ input: 'data', to }));
    const argv = ['sh', '-c', 'cat input/train.csv input/leaf/train.csv; wc -c < input/leaf/large'];
    const { stdout, stderr } = await step.run({ argv, sandbox: { folder: 'run', mounts } });
    step.write('o', stdout + stderr);
  }`;
    const project = new Project(t, {
      'data/train.csv': 'id\n',
      'data/leaf/large': Buffer.alloc(2 ** 26),
      ...withRule(body, 'in: { data: data }'),
    });
    await project.build();
    assert.equal(project.read('outputs/t/o'), `id\nid\n${2 ** 26}\n`);
  },
);

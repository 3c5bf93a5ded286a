// Inputs that a rule marks `prices`.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';

const table = (spec) => `export default {
  inputs: { runs: ${spec} },
  out: ['prices.json'],
  run(step) {
    const items = step.gathered('runs').map(({ item, status, prices }) => [item, { status, prices }]);
    step.write('prices.json', JSON.stringify(Object.fromEntries(items)));
  },
};`;

const FILES = {
  'rules/work.js': `export default { llm: true, roles: ['judge'], out: ['o'], run: (step) => step.write('o', '') };`,
  'rules/priced.js': table('{ prices: true }'),
  'rules/plain.js': table('{}'),
  'models.csv': 'id,model,wanted\na,large,true\nb,free,true\nc,none,true\nd,large,false\ne,absent,false\n',
  'pipeline.yaml': `
llm:
  large: { model: l, price: { input: 2, output: 10 } }
  judge: { model: j, price: { input: 1, output: 3 } }
  free: { model: f }
  unused: { model: u, price: { input: 7, output: 7 } }
targets:
  work:
    rule: work
    each: { row: { rows: models.csv } }
    if: "@{each.row.wanted}"
    llm: { default: "@{each.row.model}", judge: judge }
  priced: { rule: priced, gather: { runs: ":work" }, partial: true }
  plain: { rule: plain, gather: { runs: ":work" }, partial: true }
`,
};

test('each gathered item has the prices of its models, by role', async (t) => {
  const project = new Project(t, FILES);
  await project.build(['priced', 'plain']);
  const [large, judge] = [
    { input: 2, output: 10 },
    { input: 1, output: 3 },
  ];
  assert.deepEqual(project.json('outputs/priced/prices.json'), {
    a: { status: 'ok', prices: { default: large, judge } },
    b: { status: 'ok', prices: { default: null, judge } },
    c: { status: 'ok', prices: { judge } },
    d: { status: 'omitted', prices: { default: large, judge } },
    e: { status: 'omitted', prices: {} },
  });
  assert.deepEqual(project.json('outputs/plain/prices.json').a, { status: 'ok' });
});

test('a changed price reruns the table, and nothing else', async (t) => {
  const project = new Project(t, FILES);
  const build = (...args) => project.build(['priced', 'plain', ...args]);
  await build();
  assert.deepEqual((await build()).ran, []);

  project.edit('pipeline.yaml', 'output: 10', 'output: 8');
  assert.match((await project.run(['why', 'priced'])).stdout, /price of large: .*output 10 -> .*output 8/);
  const changed = await build();
  assert.deepEqual(changed.ran, ['priced']);
  assert.equal(changed.reason('priced'), 'price of large changed');
  assert.equal(project.json('outputs/priced/prices.json').a.prices.default.output, 8);

  assert.deepEqual((await build('--set', 'llm.judge.price.input=4')).ran, ['priced']);
  assert.deepEqual((await build()).restored, ['priced']);
  project.edit('pipeline.yaml', 'input: 7', 'input: 9');
  assert.deepEqual(
    (await build()).steps.filter(({ status }) => status !== 'omitted'),
    [],
  );
});

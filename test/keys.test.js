// What must not change between releases. A failure here means that users would lose their results.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { keyOf } from '../dist/src/store/key.js';
import { Store } from '../dist/src/store/store.js';
import { Project } from './rig.js';

const FILES = {
  'pipeline.yaml': `
llm: { small: { model: tiny, temperature: 0.10, api_key_env: KEY } }
targets:
  shell:
    each: { f: "data/*.txt" }
    repeat: 1
    in: { f: "@{each.f}" }
    env: { MODE: é }
    llm: small
    out: [o, "extra?"]
    run: cat @{in.f} > o
  gather: { gather: { all: ":shell/o" }, out: [o], run: "cat @{index.all} > o" }
  tree: { in: { many: many }, network: true, run: "true" }
  own: { rule: own, with: { n: 1 } }
  execute: { rule: notebook.execute, in: { notebook: empty.ipynb } }
  lock: { rule: python.lock, in: { requirements: empty.ipynb }, with: { python: "3.11" } }
  scores: { rule: kaggle.scores, in: { figures: figures.json } }
`,
  'data/a.txt': 'a\n',
  'empty.ipynb': '',
  'figures.json': '{}',
  'rules/own.js': 'export default { run() {} };\n',
  ...Object.fromEntries(Array.from({ length: 9 }, (_file, index) => [`many/${index}`, ''])),
};

const KEYS = {
  'shell:f=a,repeat=1': '4b223a3c0c2f1a76',
  tree: '98f1c1ec6f434ca0',
  own: '57ecbcfdff8f0f1d',
  execute: '94c7f4083fb27cb1',
  lock: '3ddb2137da6797b7',
  scores: 'fc3d29e2bc151973',
  gather: 'b650848fc5d3e857',
};

test('known steps keep their keys', async (t) => {
  const project = new Project(t, FILES);
  await project.build();
  const { steps } = JSON.parse((await project.run(['why', '--json'])).stdout);
  assert.deepEqual(Object.fromEntries(steps.map(({ id, key }) => [id, key.slice(0, 16)])), KEYS);
});

test("a first repeat restores from the first release's key, which held its number", async (t) => {
  const project = new Project(t, FILES);
  await project.build(['shell']);
  const store = new Store(project.path('cache'), true);
  const result = store.readRecord('results', [...store.names('results')][0]);
  const fingerprint = { ...result.fingerprint, fields: { ...result.fingerprint.fields, repeat: '1' } };
  assert.equal(keyOf(fingerprint).slice(0, 16), '1631692214ff2cd8');
  for (const folder of ['cache/results', 'cache/index', 'outputs']) project.remove(folder);
  store.writeRecord('results', keyOf(fingerprint), { ...result, fingerprint });
  store.close();
  assert.deepEqual((await project.build(['shell'])).restored, ['shell:f=a,repeat=1']);
});

test('a store of format 1 opens whole', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { t: { out: [o], run: "echo logged; date > o" } }',
    ...JSON.parse(readFileSync(new URL('store/format-1.json', import.meta.url), 'utf8')),
  });
  assert.deepEqual(
    [(await project.build()).restored, project.read('outputs/t/o')],
    [['t'], 'Fri Dec 25 06:30:56 UTC 2026\n'],
  );
  assert.match((await project.run(['log', 't'])).stdout, /^logged$/m);
  assert.equal((await project.run(['cache', 'check'])).code, 0);
});

// A built-in rule whose code has changed must not look up to date.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, readFileSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { usePacks } from '../../dist/src/api/pack-registry.js';
import { build } from '../../dist/src/library.js';
import { builtInRule } from '../../dist/src/pipeline/built-in-rules.js';
import { readResult } from '../../dist/src/store/results.js';
import { Store } from '../../dist/src/store/store.js';
import { byStatus, Project, ROOT } from '../rig.js';

const revisions = (root, ...args) =>
  spawnSync(process.execPath, [`${root}/scripts/revisions.js`, ...args], { encoding: 'utf8' });

test("each rule's code and revision are the recorded ones", () => {
  const { status, stderr } = revisions(ROOT, '--check');
  assert.equal(status, 0, stderr);
});

test('an edit to a script or to shared code is noticed in just the rules that use it, and a comment is not', (t) => {
  const copy = new Project(t);
  for (const path of ['dist', 'scripts', 'package.json', 'package-lock.json', 'rules/revisions.json'])
    cpSync(`${ROOT}/${path}`, copy.path(path), { recursive: true });
  symlinkSync(`${ROOT}/node_modules`, copy.path('node_modules'));
  appendFileSync(copy.path('dist/rules/notebook/running/driver.py'), '\nLIMIT = 1\n');
  appendFileSync(copy.path('dist/rules/python/oldest.js'), '\n// A comment.\n');
  copy.edit('dist/rules/kaggle/grading/metrics.js', '0.025', '0.05');
  copy.edit('dist/rules/notebook/execute.js', 'revision: ', 'revision: 1 + ');

  const { status, stderr } = revisions(copy.dir, '--same', 'notebook.trace');
  const changed = [...stderr.matchAll(/^The code of (\S+) has changed/gm)].map(([, name]) => name);
  assert.equal(status, 1);
  assert.ok(changed.includes('repair.notebook') && changed.includes('kaggle.grade'), stderr);
  for (const name of ['python.oldest', 'notebook.metadata', 'notebook.execute', 'notebook.trace'])
    assert.ok(!changed.includes(name), name);
  const [before, after] = [ROOT, copy.dir].map((root) =>
    JSON.parse(readFileSync(`${root}/rules/revisions.json`)),
  );
  assert.equal(after['notebook.execute'].revision, before['notebook.execute'].revision + 1);
  assert.notEqual(after['notebook.trace'].code, before['notebook.trace'].code);
  assert.deepEqual(after['repair.notebook'], before['repair.notebook']);
});

test('data files enter a key by their paths within the pack, so two may share a name', () => {
  const url = (path) => new URL(`file://${ROOT}/dist/rules/${path}`);
  const sources = { read: (path) => Buffer.from(path) };
  const identityOf = (...paths) =>
    builtInRule('a.b', { revision: 1, data: paths.map(url) }, sources).identity;
  assert.deepEqual(Object.keys(identityOf('repair/catalogue/pandas.yaml', 'repair/derived/pandas.yaml')), [
    'rule',
    'rule file catalogue/pandas.yaml',
    'rule file derived/pandas.yaml',
  ]);
  assert.throws(() => identityOf('repair/history.yaml', 'python/history.yaml'), /two data files/);
});

// The release at commit faeec00 built this project and its cache/.
test('a result that the first release keyed by base names still restores', async (t) => {
  const project = new Project(t, JSON.parse(readFileSync(`${ROOT}/test/release/rule-result.json`, 'utf8')));
  const { ran, restored } = byStatus(await build({ directory: project.dir }));
  assert.deepEqual([ran, restored], [[], ['pair']]);
  assert.deepEqual((await build({ directory: project.dir, fastPath: false })).steps, []);
});

test('a result in which a rule gave up is reused only with the code that gave up', async (t) => {
  const rule = {
    revision: 1,
    givesUp: ['broken'],
    out: ['o'],
    settings: { verdict: { type: 'string' } },
    run: (step) => [step.tag(step.settings.verdict), step.write('o', '')],
  };
  const { packs } = await import('../../dist/rules/index.js');
  usePacks(async () => [{ rules: { 'repair.notebook': async () => rule } }]);
  t.after(() => usePacks(async () => packs));
  const project = new Project(t, {
    'pipeline.yaml': `targets: { t: { each: { v: [broken, repaired] }, rule: repair.notebook, with: { verdict: "@{each.v}" } } }`,
  });
  const again = async (options) =>
    byStatus(await build({ directory: project.dir, fastPath: false, ...options }));
  /** As an older cmbuild would have stored them. */
  const setCode = (code) => {
    const store = new Store(project.path('cache'), true);
    for (const key of store.names('results')) {
      const result = readResult(store, key);
      store.writeRecord('results', key, { ...result, marks: { ...result.marks, code } });
    }
    store.close();
    project.remove('cache/index');
  };
  await again();
  assert.deepEqual((await again()).ran, []);
  for (const code of ['other', undefined]) {
    setCode(code);
    const { ran, reason } = await again();
    assert.deepEqual(ran, ['t:broken']);
    assert.match(reason('t:broken'), /code of repair.notebook has changed since/);
  }
  setCode('other');
  const set = ['targets.t.expensive=true'];
  assert.deepEqual((await again({ set, keepGoing: true })).failed, ['t:broken']);
  assert.deepEqual((await again({ set, targets: ['t'], accept: true })).ran, []);
  assert.deepEqual((await again({ set })).failed, []);
  assert.deepEqual(
    (await packs.find((pack) => pack.rules['repair.notebook']).rules['repair.notebook']()).givesUp,
    ['broken'],
  );
});

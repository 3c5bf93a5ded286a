// Work is not thrown away: not files that `out` forgot, and not results that another project or a lock needs.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../rig.js';

const RUN =
  'echo >> $BASE/runs; echo $RANDOM$RANDOM | tee metrics.json > model.pt; mkdir -p figs/none; echo 1 > figs/a; ln -s a figs/b; echo more >> notes/log';
const writing = (out) => ({
  'notes/log': 'start\n',
  'notes/other': 'same\n',
  'pipeline.yaml': JSON.stringify({ targets: { t: { in: { n: 'notes' }, out, run: RUN } } }),
});

test('files that `out` does not name are kept and named, and can be added without running again', async (t) => {
  const project = new Project(t, writing(['metrics.json']));
  assert.match(
    (await project.build()).stderr,
    /t also wrote figs\/, model.pt, notes\/, which `out` does not name/,
  );
  const metrics = project.read('outputs/t/metrics.json');
  project.write(writing(['metrics.json', '*.pt']));
  assert.deepEqual((await project.build(['-n'])).restored, ['t']);
  await project.build(['--remote', '../remote']);
  assert.deepEqual(
    [project.tree('outputs/t'), project.files('../remote/results').length],
    [{ 'metrics.json': metrics, 'model.pt': metrics }, 1],
  );

  await project.write(writing(['figs', 'notes'])).build();
  assert.deepEqual(project.tree('outputs/t'), {
    'figs/a': '1\n',
    'figs/b': '1\n',
    'notes/log': 'start\nmore\n',
    'notes/other': 'same\n',
  });
  assert.deepEqual([project.has('outputs/t/figs/none'), project.read('../runs')], [true, '\n']);
});

test('a misspelt output costs no second run', async (t) => {
  const project = new Project(t, writing(['modle.pt']));
  await project.build([], { code: 1 });
  assert.deepEqual(
    [(await project.write(writing(['model.pt'])).build()).restored, project.read('../runs')],
    [['t'], '\n'],
  );
});

test('a kept file that was edited, or that gc removed, is made again', async (t) => {
  const project = new Project(t, writing(['metrics.json']));
  const folder = /kept in (\S+)\.$/m.exec((await project.build()).stderr)[1];
  project.write({ [`${folder}/model.pt`]: 'edited by the user' });
  assert.deepEqual((await project.write(writing(['model.pt'])).build()).ran, ['t']);
  assert.equal((await project.build(['cache', 'gc', '--max-age', '1d'])).undeclared, 0);
  assert.equal((await project.build(['cache', 'gc', '--max-size', '0'])).undeclared, 1);
  assert.deepEqual((await project.write(writing(['figs'])).build()).ran, ['t']);
});

const numbered = (n) => ({
  'pipeline.yaml': `vars: { n: ${n} }\ntargets:\n  t: { out: [o], run: "echo @{vars.n} > o" }`,
});
const GC = ['cache', 'gc', '--max-age', '0s'];

test('gc keeps what is locked or adopted', async (t) => {
  const project = new Project(t, { ...numbered(1), 'old/o': 'adopted' });
  const at = (n) => ['--set', `vars.n=${n}`];
  await project.build(['adopt', 't', '--from', 'old', ...at(2)]);
  await project.build(['lock', ...at(3)]);
  await project.build(at(4));
  await project.build();
  assert.equal((await project.build(GC)).results, 1);
  for (const [n, ran] of [
    [2, []],
    [3, []],
    [4, ['t']],
  ])
    assert.deepEqual((await project.build(at(n))).ran, ran);
});

test("gc keeps another project's results in a shared store, until that project is deleted", async (t) => {
  const [owner, second, third] = [1, 2, 3].map((n) => new Project(t, numbered(n)));
  const store = ['--cache-dir', owner.path('cache')];
  await owner.build();
  await second.build(['lock', '--set', 'vars.n=5', ...store]);
  await second.build(['--set', 'vars.n=6', ...store]);
  for (const project of [second, third]) await project.build(store);
  assert.equal((await third.build([...GC, ...store])).results, 1);
  assert.equal((await owner.build(GC)).results, 0);
  second.remove('../project');
  assert.equal((await owner.build(GC)).results, 2);
});

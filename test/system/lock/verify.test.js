// `cmbuild lock` and `cmbuild verify`.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { test } from 'node:test';
import { Project, ROOT } from '../../rig.js';
import { serveIndex } from '../../support/index-server.js';
import { notebook } from '../../support/notebooks.js';
import { npy } from '../../support/npy.js';

const printing = (text, count) =>
  notebook([
    {
      cell_type: 'code',
      source: 'f()',
      metadata: {},
      execution_count: count,
      outputs: [{ output_type: 'stream', name: 'stdout', text }],
    },
  ]);
const measured = (n, took = 1) => ({
  '../m/a.json': `{"test": {"accuracy": ${n}, "folds": [1, NaN]}, "seconds": ${took}}`,
  '../m/b.csv': `model,accuracy\nresnet50,${n}\n`,
  '../m/c.ipynb': printing(`loss: ${n} at 0x7f00${took}00000\n`, took),
  '../m/d.tex': `ours & ${n} \\\\\n`,
});
const MEASURING = (verify) =>
  `targets: { t: { out: ["*.*"], run: "cp $BASE/m/* .", verify: { ${verify} } } }`;

test('noise within the tolerance passes, and a changed number fails by name, with no cache at hand', async (t) => {
  const project = new Project(t, {
    ...measured(0.9),
    'pipeline.yaml': MEASURING('tolerance: 1e-3, ignore: "#seconds"'),
  });
  await project.build(['lock']);
  const lock = project.read('cmbuild.lock');
  await project.build(['lock']);
  assert.equal(project.read('cmbuild.lock'), lock);

  project
    .write({ ...measured(0.9005, 2), 'cmbuild.lock': `\ufeff${lock.replaceAll('\n', '\r\n')}` })
    .remove('cache');
  const noisy = await project.build(['verify']);
  assert.deepEqual(
    noisy.artifacts.map(({ how, verdict }) => `${how}, ${verdict}`),
    Array(4).fill('recomputed, within tolerance'),
  );

  project.write(measured(0.91));
  const { code, stdout } = await project.run([
    'verify',
    '--rerun',
    't',
    '--junit',
    'r/junit.xml',
    '--markdown',
    'r/summary.md',
  ]);
  assert.equal(code, 1);
  assert.deepEqual(stdout.match(/^t, .*/gm), [
    't, a.json: test.accuracy: 0.9 in the lock, 0.91 now',
    't, b.csv: accuracy in row 1 (resnet50): "0.9" in the lock, "0.91" now',
    't, c.ipynb: cell 1, output line 1: "loss: 0.9 at 0x…" in the lock, "loss: 0.91 at 0x…" now',
    't, d.tex: line 1: "ours & 0.9 \\\\\\\\" in the lock, "ours & 0.91 \\\\\\\\" now',
  ]);
  const parse =
    'import sys, xml.etree.ElementTree as t; print([f.get("message")[:14] for f in t.parse(sys.argv[1]).iter("failure")])';
  assert.match(
    spawnSync('python3', ['-c', parse, project.path('r/junit.xml')]).stdout.toString(),
    /test.accuracy.*line 1: "ours/,
  );
  assert.match(
    project.read('r/summary.md'),
    /^\| t \| d.tex \| recomputed \| \*\*differs\*\*: line 1: "ours &#38; 0.9 /m,
  );
});

test('with no tolerance it compares bytes, and a verify that recomputed nothing fails unless that is enough', async (t) => {
  const project = new Project(t, { ...measured(0.9), 'pipeline.yaml': MEASURING('') });
  assert.match(await project.refusal(['verify']), /no cmbuild.lock/);
  await project.build(['lock']);
  const idle = await project.run(['verify']);
  assert.deepEqual([idle.code, /Nothing was recomputed/.test(idle.stdout)], [1, true]);
  await project.build(['verify', '--allow-restored']);
  await project.build(['verify', '--rerun', 't']);

  project.write({ '../m/a.json': measured('0.90')['../m/a.json'], '../m/new.txt': '' }).remove('../m/d.tex');
  const { stdout } = await project.run(['verify', '--rerun', 't']);
  assert.match(
    stdout,
    /a.json: its bytes differ.*d.tex: the step no longer leaves.*new.txt: the lock does not have/s,
  );
  project.edit('pipeline.yaml', '{ t:', '{ u:');
  assert.match(
    (await project.run(['verify'])).stdout,
    /t: the lock has this step.*u: the lock does not have this step/s,
  );
});

test('a lock that is damaged or from a later cmbuild is refused', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': 'targets: { t: { run: "true" } }' });
  const refusal = (text) => project.write({ 'cmbuild.lock': text }).refusal(['verify']);
  assert.match(await refusal('<<<<<<< HEAD\n'), /merge conflict/);
  assert.match(await refusal('format: 2\n'), /Upgrade cmbuild/);
  for (const text of ['', '[', 'format: 1\nsteps: { t: 1 }\n'])
    assert.match(await refusal(text), /cannot read cmbuild.lock/);
});

test("a second clone takes the lock's answers, and so does a store that had others", async (t) => {
  const files = {
    'r.txt': 'six\n',
    'pipeline.yaml': `targets: { pins: { rule: python.lock, in: { requirements: r.txt }, with: { python: "3.11" } } }`,
  };
  const index = async (version) => ({
    env: { ...(await serveIndex(t, { six: [[version, '2020-01-01']] })).env, UV_NO_CACHE: '1' },
  });
  const [lab, clone] = [new Project(t, files), new Project(t, files)];
  const pinned = () => clone.read('outputs/pins/requirements.lock').trim().split('\n').at(-1);
  await lab.build(['lock'], await index('1.0'));
  const later = await index('2.0');
  await clone.build([], later);
  assert.equal(pinned(), 'six==2.0');
  clone.write({ 'cmbuild.lock': lab.read('cmbuild.lock') });
  assert.deepEqual([(await clone.build(['--offline'])).ran, pinned()], [['pins'], 'six==1.0']);
  await clone.build(['lock', '--refresh'], later);
  assert.deepEqual([(await clone.build()).steps, pinned()], [[], 'six==2.0']);
});

test('the example paper verifies with no GPU, data or environment', async (t) => {
  const project = new Project(t);
  cpSync(`${ROOT}/examples/paper`, project.dir, {
    recursive: true,
    filter: (path) => !/paper\/(cache|outputs)$/.test(path),
  });
  const env = { CUDA_VISIBLE_DEVICES: '', VIRTUAL_ENV: '', CONDA_PREFIX: '' };
  const { artifacts, ran, stale } = await project.build(['verify'], { env });
  assert.deepEqual([ran, stale], [['figure', 'table'], []]);
  assert.ok(artifacts.some(({ step, how }) => step.startsWith('train:') && how === 'restored'));

  const [, number] = /& (0\.\d+)/.exec(project.read('paper/table.tex'));
  project.edit('paper/table.tex', number, '0.999');
  const { code, stdout } = await project.run(['verify'], { env });
  assert.equal(code, 1);
  assert.match(stdout, new RegExp(`paper/table.tex: line \\d+: .*${number}.* in the lock, .*0.999`));
});

test('lock uploads earlier results that the remote lacks, but none that was only accepted', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { a: { out: [o], run: "echo 1 > o" }, b: { out: [o], run: "echo 2 > o" } }',
  });
  await project.build();
  project.edit('pipeline.yaml', 'echo 2', 'echo  2');
  await project.build(['b', '--accept']);
  const remote = ['--remote', `${project.base}/shared`];
  assert.deepEqual((await project.build(['lock', ...remote])).remote, { uploaded: 1, not_uploaded: 0 });
  assert.equal((await project.build(['lock', ...remote])).remote, undefined);
  const clone = new Project(t, { 'pipeline.yaml': project.read('pipeline.yaml') });
  const { restored, ran } = await clone.build(remote);
  assert.deepEqual([restored, ran], [['a'], ['b']]);
});

test('an export says when it needs the lock beside it', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { asks: { rule: asks } }',
    'rules/asks.js': 'export default { run: (step) => step.ask("which?", async () => 1) };',
  });
  await project.build();
  const exported = async () => (await project.run(['cache', 'export', 'a.tar.gz'])).stderr;
  assert.match(await exported(), /ship cmbuild\.lock with the archive/);
  await project.build(['lock']);
  assert.equal(await exported(), '');
});

test('under a tolerance, arrays and rich outputs are compared by value, and a change of format is none', async (t) => {
  const notebookOf = (text, rows) =>
    JSON.stringify({
      cells: [{ 'text/plain': text }, { 'text/plain': '<Markdown>', 'text/markdown': `rows: ${rows}` }].map(
        (data) => ({
          cell_type: 'code',
          source: 'x',
          outputs: [{ output_type: 'display_data', data }],
        }),
      ),
    });
  const made = (value, text, rows) => ({
    '../m/a.npy': npy([1, value]),
    '../m/b.ipynb': notebookOf(text, rows),
  });
  const project = new Project(t, {
    ...made(0.9, '5', 1),
    'pipeline.yaml': MEASURING('rerun: true, tolerance: 1e-3'),
  });
  await project.build(['lock']);
  project.write(made(0.9005, 'np.int64(5)', 1));
  const { artifacts } = await project.build(['verify']);
  assert.deepEqual(
    artifacts.map(({ verdict }) => verdict),
    ['within tolerance', 'within tolerance'],
  );
  project.write(made(0.91, '5', 0));
  const { code, stdout } = await project.run(['verify']);
  assert.deepEqual(
    [code, ...stdout.match(/^t, .*/gm)],
    [
      1,
      't, a.npy: [1]: "0.9" in the lock, "0.91" now',
      't, b.ipynb: cell 2, output: "rows: 1" in the lock, "rows: 0" now',
    ],
  );
});

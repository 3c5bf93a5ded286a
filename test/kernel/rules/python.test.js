// Python environments and their locks, with the real uv.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';

const USE = `
environment: { requirements: requirements.txt }
targets:
  use: { out: [o], run: "python -c 'import six; print(six.__version__)' > o" }
`;

test('an environment is keyed by its lock, and remade from it when pruned', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': USE, 'requirements.txt': 'six==1.15.0\n' });
  assert.deepEqual([(await project.build()).ran, project.read('outputs/use/o')], [['use'], '1.15.0\n']);
  project.write({ 'requirements.txt': '\ufeff# the same pin\r\nsix >=1.15, <1.16\r\n' });
  assert.deepEqual((await project.build()).ran, []);
  project.write({ 'requirements.txt': 'six==1.16.0\n' });
  assert.match((await project.build()).reason('use'), /environment/);

  project.remove('cache/environments');
  assert.deepEqual((await project.build(['--offline'])).steps, []);
  assert.deepEqual(
    [(await project.build(['--force'])).ran, project.read('outputs/use/o')],
    [['use'], '1.16.0\n'],
  );
});

test('a lock names no index, and a lenient one leaves out what cannot be resolved', async (t) => {
  const pipeline = (lenient) =>
    `targets: { lock: { rule: python.lock, in: { requirements: r.txt }, with: { lenient: ${lenient} } } }`;
  const project = new Project(t, {
    'pipeline.yaml': pipeline(false),
    'r.txt': 'six==1.16.0\nidna==0.0.0.99\n',
  });
  assert.match((await project.build([], { code: 1 })).reason('lock'), /idna==0.0.0.99/);
  await project.write({ 'pipeline.yaml': pipeline(true) }).build();
  assert.match(
    project.read('outputs/lock/requirements.lock'),
    /^# cmbuild lock 1\n# python: 3\.\d+\n# lenient\nsix==1.16.0\n$/,
  );
  assert.deepEqual(Object.keys(project.json('outputs/lock/left-out.json')), ['idna==0.0.0.99']);
});

test('a package with no wheel is built in the sandbox', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': USE.replaceAll('six', 'docopt'),
    'requirements.txt': 'docopt==0.6.2\n',
  });
  const bwrap = spawnSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).stdout.trim();
  project.write({ 'bin/bwrap': `#!/bin/sh\necho "$*" >> ${project.path('calls')}\nexec ${bwrap} "$@"\n` });
  chmodSync(project.path('bin/bwrap'), 0o755);
  await project.build([], { env: { PATH: `${project.path('bin')}:${process.env.PATH}` } });
  assert.equal(project.read('outputs/use/o'), '0.6.2\n');
  assert.match(project.read('calls'), /pip install .*built-docopt/);
});

test('uv is fetched where there is neither uv nor pip', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': USE, 'requirements.txt': 'six==1.15.0\n' });
  assert.equal(spawnSync('python3', ['-m', 'venv', '--without-pip', project.path('bare')]).status, 0);
  const folders = process.env.PATH.split(':').map((folder, at) => {
    if (!existsSync(`${folder}/uv`)) return folder;
    const withoutUv = `${project.base}/path-${at}`;
    mkdirSync(withoutUv);
    for (const name of readdirSync(folder))
      if (name !== 'uv') symlinkSync(`${folder}/${name}`, `${withoutUv}/${name}`);
    return withoutUv;
  });
  await project.build([], {
    env: { PATH: [project.path('bare/bin'), ...folders].join(':'), XDG_CACHE_HOME: project.path('tools') },
  });
  assert.equal(project.read('outputs/use/o'), '1.15.0\n');
  assert.match(project.files('tools/cmbuild').join(' '), /tools\/uv-[\w.-]+\/bin\/uv$/);
});

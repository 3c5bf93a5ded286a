// Programs, packages and files of the machine that a step uses without declaring them.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { gate, needs, Project, until } from '../../rig.js';

function withTool(t, files) {
  const project = new Project(t, files);
  const install = (text, folder = 'bin') => {
    project.write({ [`../${folder}/tool`]: `#!/bin/sh\necho ${text}\n` });
    chmodSync(project.path(`../${folder}/tool`), 0o755);
  };
  install('one');
  return { project, install, env: { PATH: `${project.base}/first:${project.base}/bin:${process.env.PATH}` } };
}

test('a program that is replaced or hidden on the PATH runs the steps that use it, and no others', async (t) => {
  const { project, install, env } = withTool(t, {
    'go.sh': 'tool > o',
    'pipeline.yaml': `targets:
  direct: { out: [o], run: tool > o }
  wrapped: { out: [o], run: 'x="$(timeout 9 tool)"; echo $x > o' }
  script: { in: { s: go.sh }, out: [o], run: sh go.sh }
  other: { out: [o], run: "echo one > o # no tool" }`,
  });
  await project.build([], { env });
  install('one');
  assert.deepEqual((await project.build([], { env })).steps, []);
  for (const [text, folder] of [['two'], ['three', 'first']]) {
    install(text, folder);
    const { ran, reason } = await project.build([], { env });
    assert.deepEqual([ran, reason('direct')], [['direct', 'script', 'wrapped'], 'the program tool changed']);
    assert.equal(project.read('outputs/script/o'), `${text}\n`);
  }
  assert.match((await project.run(['why', 'direct'], { env })).stdout, /it used: program tool/);
  assert.deepEqual((await project.build()).steps, [], 'a result needs the program no longer');
});

test('a file that is named by its absolute path counts, unless the step writes it', async (t) => {
  const project = new Project(t, {
    '../my conf/a.txt': '1',
    '../tables/a.csv': '1',
    '../runs': 'earlier\n',
    'pipeline.yaml': `vars: { conf: $BASE/my conf/a.txt }
targets:
  file: { out: [o], run: "cat @{vars.conf} > o" }
  glob: { out: [o], run: "cat $BASE/tables/*.csv > o" }
  variable: { env: { TABLES: $BASE/tables }, out: [o], run: "cat $TABLES/a.csv > o" }
  writer: { out: [o], run: "date +%N | tee o >> $BASE/runs; cp o $BASE/last; dd if=o of=$BASE/runs oflag=append conv=notrunc" }`,
  });
  await project.build();
  await project.build(['writer', '--force']);
  assert.deepEqual((await project.build()).steps, []);
  project.write({ '../my conf/a.txt': '2' });
  assert.deepEqual((await project.build()).ran, ['file']);
  project.write({ '../tables/b.csv': '2' });
  assert.deepEqual((await project.build()).ran, ['glob', 'variable']);
  assert.deepEqual([project.read('outputs/file/o'), project.read('outputs/glob/o')], ['2', '12']);
});

test('a file that is edited while the step runs is not taken as read', async (t) => {
  const project = new Project(t, {
    '../conf': '1',
    'pipeline.yaml': `targets:\n  t: { out: [o], run: "cat $BASE/conf > o; ${gate('g')}" }`,
  });
  const { ended } = project.start();
  await until(() => project.has('../g.started'));
  project.write({ '../conf': '2', '../g.open': '' });
  await ended;
  assert.deepEqual([(await project.build()).ran, project.read('outputs/t/o')], [['t'], '2']);
});

test('an upgraded Python package counts, and a new one does not', needs('python3', '-V'), async (t) => {
  const project = new Project(t, {
    'go.py': 'import lib, mine\nprint(lib.V, mine.V)',
    '../code/mine/__init__.py': 'from .inner import V',
    '../code/mine/inner.py': 'V = "a"',
    'pipeline.yaml':
      'targets:\n  t: { in: { s: go.py }, env: { PYTHONPATH: $BASE/code }, out: [o], run: python -B go.py > o }',
  });
  execFileSync('python3', ['-m', 'venv', '--without-pip', project.path('../venv')]);
  const site = `../venv/lib/${readdirSync(project.path('../venv/lib'))[0]}/site-packages`;
  const env = { PATH: `${project.base}/venv/bin:${process.env.PATH}` };
  const release = (version) => ({
    [`${site}/lib-${version}.dist-info/METADATA`]: '',
    [`${site}/lib/core.py`]: `V = ${version}`,
  });
  project.write({ ...release(1), [`${site}/lib/__init__.py`]: 'from .core import V' });
  await project.build([], { env });
  project.write({ [`${site}/other-1.dist-info/METADATA`]: '', [`${site}/other.py`]: '' });
  assert.deepEqual((await project.build([], { env })).steps, []);

  project.remove(`${site}/lib-1.dist-info`);
  project.write(release(2));
  assert.equal((await project.build([], { env })).reason('t'), 'the Python package lib changed');
  project.write({ '../code/mine/inner.py': 'V = "b"' });
  assert.equal((await project.build([], { env })).reason('t'), 'the Python module mine changed');
  assert.equal(project.read('outputs/t/o'), '2 b\n');
});

test('an expensive step stops and asks', async (t) => {
  const { project, install, env } = withTool(t, {
    'pipeline.yaml': 'targets:\n  t: { expensive: true, out: [o], run: tool > o }',
  });
  await project.build([], { env });
  install('two');
  for (const args of [['-n'], []])
    assert.match(
      (await project.build(args, { env, code: 1 })).stderr,
      /program tool changed.*t --accept.*t --force/s,
    );
  assert.equal(
    (await project.build(['t', '--accept'], { env })).reason('t'),
    'accepted: the program tool changed',
  );
  assert.deepEqual([(await project.build([], { env })).steps, project.read('outputs/t/o')], [[], 'one\n']);
  install('three');
  await project.build([], { env, code: 1 });
  await project.build(['t', '--force'], { env });
  assert.equal(project.read('outputs/t/o'), 'three\n');
});

test(
  "another machine's tools do not stop a result from restoring",
  needs('unshare', '-Uru', 'true'),
  async (t) => {
    const { project, install, env } = withTool(t, {
      'pipeline.yaml': 'remote: ../remote\ntargets:\n  t: { out: [o], run: tool > o }',
    });
    await project.build([], { env });
    install('two');
    cpSync(project.path('pipeline.yaml'), project.path('../clone/pipeline.yaml'));
    assert.deepEqual((await project.build(['-C', '../clone'], { env })).restored, ['t']);

    const prefix = ['unshare', '-Uru', 'sh', '-c', 'hostname elsewhere && exec "$@"', 'sh'];
    assert.deepEqual((await project.build([], { env, prefix })).steps, []);
    project.remove('cache');
    assert.deepEqual((await project.build([], { env })).ran, ['t'], 'the machine that made it knows better');
  },
);

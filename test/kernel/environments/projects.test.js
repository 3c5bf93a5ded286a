// Environments from a Python project's own files, with the real uv.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { Project } from '../../rig.js';
import { assertNoLogin, LOGIN, servePrivateIndex } from '../../support/private-index.js';
import { assertCloneHasSameKeys, pipelineFor } from './support.js';

const SIX = "python -c 'import six; print(six.__version__)'";
const BUILD_SYSTEM = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n';

/** The machine's, or the one that an earlier test made cmbuild fetch. */
function uv(project, args, env = {}) {
  const tools = `${process.env.XDG_CACHE_HOME || `${homedir()}/.cache`}/cmbuild/tools`;
  const fetched = existsSync(tools) ? readdirSync(tools).map((name) => `${tools}/${name}/bin/uv`) : [];
  return promisify(execFile)(fetched.find(existsSync) ?? 'uv', args, {
    cwd: project.dir,
    env: { ...process.env, ...env },
  });
}

test("a script's block is its environment, and the rest of the script is not", async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': pipelineFor('train.py', SIX),
    'train.py':
      '# /// script\n# requires-python = ">=3.9"\n# dependencies = ["six<1.16", "idna"]\n# ///\nprint(1)\n',
  });
  assert.deepEqual([(await project.build()).ran, project.read('outputs/use/o')], [['use'], '1.15.0\n']);
  project.write({
    'train.py':
      '#!/usr/bin/env python\r\n# /// script\r\n# dependencies = [\r\n#   "idna", # why\r\n#   "six<1.16",\r\n# ]\r\n# ///\r\nprint(2)\r\n',
  });
  assert.deepEqual((await project.build(['--offline'])).ran, []);
  await assertCloneHasSameKeys(t, project, ['pipeline.yaml', 'train.py']);

  await uv(project, ['lock', '--script', 'train.py']);
  project.edit('train.py', 'six<1.16', 'six');
  assert.deepEqual((await project.build()).ran, [], "uv's lock beside the script decides");
  project.remove('train.py.lock');
  project.edit('train.py', '# ]', '# ]\n# [tool.uv]\n# exclude-newer = "2020-03-01T00:00:00Z"');
  assert.deepEqual([(await project.build()).ran, project.read('outputs/use/o')], [['use'], '1.14.0\n']);
});

test('uv.lock gives its versions, and an edit to a package of the project reruns the step', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': pipelineFor('pyproject.toml', 'report'),
    'pyproject.toml': `[project]
name = "my-study"
version = "1.2"
requires-python = ">=3.9"
dependencies = ["six<1.16", "tables", "colorama; os_name == 'nt'"]
optional-dependencies = { web = ["idna"] }
scripts = { report = "my_study.cli:main" }
[tool.uv]
workspace = { members = ["tables"] }
sources = { tables = { workspace = true } }
${BUILD_SYSTEM}`,
    'src/my_study/__init__.py': '',
    'src/my_study/cli.py': `import importlib.metadata, importlib.util, six, tables
def main():
    print(six.__version__, tables.ROWS, importlib.metadata.version("my-study"), bool(importlib.util.find_spec("idna")))
`,
    'tables/pyproject.toml': `[project]\nname = "tables"\nversion = "1"\n${BUILD_SYSTEM}`,
    'tables/tables/__init__.py': 'ROWS = 1\n',
  });
  await uv(project, ['lock']);
  project.edit('pyproject.toml', 'six<1.16', 'six');
  const result = async (args) => [(await project.build(args)).ran, project.read('outputs/use/o')];
  assert.deepEqual(await result(), [['use'], '1.15.0 1 1.2 False\n']);

  project.write({ 'notes.md': '', 'uv.lock': `# a comment\n${project.read('uv.lock')}` });
  assert.deepEqual((await project.build(['--offline', '--set', 'environment=uv.lock'])).ran, []);
  assert.deepEqual((await project.build()).ran, []);
  project.edit('tables/tables/__init__.py', '1', '2');
  assert.deepEqual(await result(), [['use'], '1.15.0 2 1.2 False\n']);
  await assertCloneHasSameKeys(t, project, ['pipeline.yaml', 'pyproject.toml', 'uv.lock', 'src', 'tables']);

  project.write({ 'pipeline.yaml': pipelineFor('{ file: uv.lock, extras: [web] }', 'report') });
  assert.deepEqual(await result(), [['use'], '1.15.0 2 1.2 True\n']);
  project.write({
    'pipeline.yaml': pipelineFor('tables/pyproject.toml', "python -c 'import tables; print(tables.ROWS)'"),
  });
  assert.deepEqual(await result(), [['use'], '2\n']);

  project.write({ 'pipeline.yaml': pipelineFor('pyproject.toml', 'report') });
  project.edit('pyproject.toml', '"six"', '"six>=1.16"');
  assert.match(
    (await project.build([], { code: 1 })).reason('use'),
    /uv.lock is out of date.*six>=1.16.*uv lock/,
  );
});

test("uv.lock's private index is asked for its own packages, with the login in uv's variables", async (t) => {
  const index = await servePrivateIndex(t);
  const project = new Project(t, {
    'pipeline.yaml': pipelineFor('uv.lock', "python -c 'import plain, six; print(plain.__name__)'"),
    'pyproject.toml': `[project]
name = "study"
version = "1"
requires-python = ">=3.9"
dependencies = ["plain", "six"]
[tool.uv]
sources = { plain = { index = "our-lab" } }
index = [{ name = "our-lab", url = "http://${index.host}/simple", explicit = true }]
`,
  });
  const [user, password] = LOGIN.split(':').map(decodeURIComponent);
  const env = {
    UV_INDEX_OUR_LAB_USERNAME: user,
    UV_INDEX_OUR_LAB_PASSWORD: password,
    UV_CACHE_DIR: `${project.base}/uv-cache`,
  };
  await uv(project, ['lock'], env);
  project.edit('pyproject.toml', '[tool.uv]', '[tool.uv]\nrequired-version = "==0.9.0"');
  const { stderr } = await project.build([], { env: { ...env, UV_LOCKED: '1' } });
  assert.equal(project.read('outputs/use/o'), 'plain\n');
  assert.deepEqual(
    index.requests.filter(({ url }) => url.includes('six')),
    [],
  );
  await project.run(['lock'], { env });
  assertNoLogin(project, ['cache'], stderr);
});

test('`-e .` takes its requirements from setup.py, and its sources are in the key', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': pipelineFor(
      'requirements/dev.txt',
      "mkdir a; (cd a; python -c 'import six, src.rows; print(six.__version__, src.rows.N)')",
    ),
    'requirements/dev.txt': '-r base.txt\npkg-resources==0.0.0\n',
    'requirements/base.txt': '-e .\n',
    'setup.py':
      'from setuptools import *\nNEEDS = ["six==1.15.0"]\nsetup(name="src", packages=find_packages(), install_requires=NEEDS)\n',
    'src/__init__.py': '',
    'src/rows.py': 'N = 1\n',
    'data/rows.csv': '1\n',
  });
  await project.build();
  assert.equal(project.read('outputs/use/o'), '1.15.0 1\n');
  assert.deepEqual((await project.write({ 'data/rows.csv': '2\n' }).build()).ran, []);
  await project.write({ 'src/rows.py': 'N = 2\n' }).build();
  assert.equal(project.read('outputs/use/o'), '1.15.0 2\n');
});

test('a list from pip freeze that cannot be installed gets its line and the remedy', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': pipelineFor('{ requirements: r.txt }', SIX) });
  const lockRule = 'targets: { use: { rule: python.lock, in: { requirements: r.txt } } }';
  const fromConda = 'six @ file:///home/conda/feedstock_root/build_artifacts/six_1620240208055/work';
  for (const [lines, said] of [
    [`# frozen\nidna\n${fromConda}`, /r.txt:3: .*six @ file:.*pip list --format=freeze/],
    ['Package Version\n------- -------\nsix     1.16.0', /r.txt:1: "Package Version".*--format=freeze/],
    ['six=1.16.0', /r.txt:1: .*write ==/],
    ['-e /home/someone/code', /r.txt:1: .*names no folder/],
    [
      'python-apt==2.4.0+ubuntu1\nufw==0.36\nsix',
      /"python-apt==2.4.0\+ubuntu1": it is a part of Debian or Ubuntu.*"ufw==0.36"|"ufw==0.36": it is a part.*"python-apt/s,
    ],
    ['conda==4.10.3', /"conda==4.10.3": conda installed it/],
  ])
    assert.match((await project.write({ 'r.txt': lines }).build([], { code: 1 })).reason('use'), said);

  project.write({ 'pipeline.yaml': lockRule, 'r.txt': 'six=1.16.0=pyh6c4a22f_0\n' });
  assert.match(
    (await project.build([], { code: 1 })).reason('use'),
    /"six=1.16.0=pyh6c4a22f_0": this is conda's form/,
  );
  await project.write({ 'r.txt': 'pkg_resources==0.0.0\nsix==1.16.0\n' }).build();
  assert.match(project.read('outputs/use/requirements.lock'), /\d\nsix==1.16.0\n$/);
});

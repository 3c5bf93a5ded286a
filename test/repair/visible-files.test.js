import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { withoutUnusedCode } from '../../dist/rules/notebook/reading/referenced-files.js';
import { Projects } from '../../dist/rules/revive/visible/projects.js';
import { visibleFiles } from '../../dist/rules/revive/visible-files.js';
import { host } from '../../dist/src/runtime/host.js';
import { Project } from '../rig.js';
import { notebook } from '../support/notebooks.js';

const GIT = { '.git/HEAD': '' };

/** What the step is given, once the code that the notebook does not use is left out. */
async function seen(project, path, given = []) {
  const projects = new Projects(host, [project.path('outputs')], given);
  const { root, files } = await visibleFiles(projects, project.path(path));
  const peeked = (file) => {
    const name = relative(root, file);
    return { path: name, name, size: 1, peek: () => host.read(file) };
  };
  return withoutUnusedCode(peeked(project.path(path)), files.map(peeked)).map(({ name }) => name);
}

test('a notebook sees the modules that it imports, wherever they are, and their data', async (t) => {
  const needed = {
    'helpers.py': 'import deep\nopen("Lookup.CSV")\nprint("near.py")',
    'lib/near.py': '',
    'pkg/__init__.py': '',
    'pkg/table.bin': '',
    'requirements.txt': '',
    'src/inner.py': '"""See "other.csv".\n"""',
    'tables/lookup.csv': '',
    'tools/far/deep.py': '',
  };
  const project = new Project(t, {
    ...GIT,
    ...needed,
    'pkg/demo/n.ipynb': notebook([
      'import sys, os, json, helpers, inner, pkg, numpy\nsys.path.append(os.path.join("..", "..", "lib"))\nimport near',
    ]),
    'setup.py': 'import unused',
    'other/near.py': '',
    'other/json.py': '',
    'other/numpy.py': '',
    'other/requirements.txt': '',
    'unused.py': '',
    'tables/other.csv': '',
  });
  const expected = Object.keys(needed).map((path) => path.replace('lib/near.py', 'lib'));
  assert.deepEqual(await seen(project, 'pkg/demo/n.ipynb'), expected);
  // Only notebook.metadata reads this one.
  const { files } = await visibleFiles(new Projects(host, [], []), project.path('pkg/demo/n.ipynb'));
  assert.ok(files.includes(project.path('setup.py')));
});

test('a notebook sees files, folders and archives that it names by a wrong path', async (t) => {
  const project = new Project(t, {
    ...GIT,
    'nb/n.ipynb': notebook([
      'read(r"C:\\Users\\me\\Survey.csv"); read("packed.csv"); read("/kaggle/input/x/big.csv")',
      'os.listdir("/content/drive/My Drive/images"); read(f"/old/run_{n}.txt")\nrow["notes"]',
    ]),
    'data/survey.csv': '',
    'data/big.csv.gz': '',
    'data/damaged.zip': 'PK',
    'data/run_1.txt': '',
    'images/a/1.png': '',
    'notes/private.txt': '',
    'packed.csv': '',
  });
  execFileSync('tar', ['czf', 'data/all.tgz', 'packed.csv'], { cwd: project.dir });
  execFileSync('tar', ['czf', 'data/unrelated.tgz', 'notes'], { cwd: project.dir });
  rmSync(project.path('packed.csv'));
  assert.deepEqual(await seen(project, 'nb/n.ipynb'), [
    'data/all.tgz',
    'data/big.csv.gz',
    'data/run_1.txt',
    'data/survey.csv',
    'images/a/1.png',
  ]);
});

test('nothing hidden, generated or outside the project is found', async (t) => {
  const project = new Project(t, {
    ...GIT,
    'nb/n.ipynb': notebook(['import linked\nopen("key.txt"); open("../../key.txt"); open("../.env")']),
    '.env': '',
    '.secret/key.txt': '',
    'outputs/key.txt': '',
    'venv/pyvenv.cfg': '',
    'venv/key.txt': '',
  });
  writeFileSync(join(project.base, 'key.txt'), '');
  for (const name of ['key.txt', 'linked.py']) symlinkSync(join(project.base, 'key.txt'), project.path(name));
  assert.deepEqual(await seen(project, 'nb/n.ipynb'), []);
});

test('without git, the project is the folder that the user gave', async (t) => {
  const project = new Project(t, { 'nb/n.ipynb': notebook(['open("a.csv")']), 'data/a.csv': '' });
  assert.deepEqual(await seen(project, 'nb/n.ipynb'), []);
  assert.deepEqual(await seen(project, 'nb/n.ipynb', [project.dir]), ['data/a.csv']);
});

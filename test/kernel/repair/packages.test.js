// The changes that `cmbuild revive` makes to the lock, with made-up packages on a second index.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { serveIndex } from '../../support/index-server.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';

const EXPORT = 'def export():\n    import cmbuild_sample_extra\n    return "exported"\n';
const library = (code) => ({ files: { 'cmbuild_sample.py': EXPORT + code } });
const OLD = library('def retired():\n    return 42\n');
const PACKAGES = {
  'cmbuild-sample': [
    ['1.0', '2017-01-01', OLD],
    ['1.1', '2019-01-01', OLD],
    ['2.0', '2021-01-01', library('')],
    ['3.0', '2023-01-01', library('')],
  ],
  // It is newer than the notebook, but not than the library that imports it.
  'cmbuild-sample-extra': [['1.0', '2020-01-01', { files: { 'cmbuild_sample_extra.py': '' } }]],
  'cmbuild-sample-source': [
    [
      '1.0',
      '2017-01-01',
      {
        tags: ['source'],
        files: {
          'cmbuild_sample_source.py': '',
          'pyproject.toml':
            '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
          'backend.py': 'raise RuntimeError("no Fortran compiler")\n',
        },
      },
    ],
  ],
};

test('a package is proved, added and held back, and a failed build is named', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'a.ipynb': notebook([
      'import cmbuild_sample',
      'assert cmbuild_sample.export() == "exported"',
      'assert cmbuild_sample.retired() == 42',
      'import cmbuild_sample_source\ncmbuild_sample_source.run()',
    ]),
  });
  const { env } = await serveIndex(t, PACKAGES);
  const args = ['revive', 'a.ipynb', '--date', '2018-01-01', '--no-reference', '--set', 'vars.base=[]'];
  const { notebooks } = await project.build([...args, '--strategy', 'upgrade', ...SHARED_STORE], {
    code: 1,
    env: { UV_INDEX: env.UV_DEFAULT_INDEX },
  });
  const [{ packages, cause, edits, requirements, report }] = notebooks;
  assert.deepEqual(edits, []);
  assert.deepEqual(
    packages.map(({ action, name, version }) => `${action} ${name} ${version}`),
    [
      'added cmbuild-sample 1.1',
      'added cmbuild-sample-extra 1.0',
      'held_back cmbuild-sample 1.1',
      'failed cmbuild-sample-source 1.0',
    ],
  );
  assert.equal(cause.kind, 'package');
  assert.match(
    cause.detail,
    /the build of cmbuild-sample-source failed: RuntimeError: no Fortran compiler \(cell 4/,
  );
  assert.match(project.read(requirements), /^cmbuild-sample==1\.1\ncmbuild-sample-extra==1\.0$/m);
  assert.match(
    project.read(report),
    /held cmbuild-sample back to 1\.1: the code uses cmbuild_sample\.retired/,
  );
  assert.ok('install_seconds' in project.json(report.replace('report.txt', 'effort.json')));
});

test('no package is held back for a property that it still has', needsSandbox(), async (t) => {
  const column = {
    files: {
      'cmbuild_sample.py':
        'class Column:\n    @property\n    def dates(self):\n        raise AttributeError("it holds no dates")\n',
    },
  };
  const { env } = await serveIndex(t, {
    'cmbuild-sample': [
      ['1.0', '2017-01-01', column],
      ['2.0', '2021-01-01', column],
    ],
  });
  const project = new Project(t, {
    'a.ipynb': notebook(['import cmbuild_sample', 'cmbuild_sample.Column().dates']),
  });
  const args = ['revive', 'a.ipynb', '--date', '2018-01-01', '--no-reference', '--set', 'vars.base=[]'];
  const { notebooks } = await project.build([...args, '--strategy', 'upgrade', ...SHARED_STORE], {
    code: 1,
    env: { UV_INDEX: env.UV_DEFAULT_INDEX },
  });
  assert.deepEqual(
    notebooks[0].packages.map(({ action, version }) => `${action} ${version}`),
    ['added 2.0'],
  );
  assert.match(notebooks[0].cause.detail, /it holds no dates/);
});

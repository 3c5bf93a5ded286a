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

/** The store remembers a package's releases, so each test has a name of its own. */
const revive = async (t, name, releases, cells, code) => {
  const { env } = await serveIndex(t, { [name]: releases });
  const project = new Project(t, { 'a.ipynb': notebook(cells) });
  const args = ['revive', 'a.ipynb', '--date', '2018-01-01', '--no-reference', '--set', 'vars.base=[]'];
  const { notebooks } = await project.build([...args, '--strategy', 'upgrade', ...SHARED_STORE], {
    code,
    env: { UV_INDEX: env.UV_DEFAULT_INDEX },
  });
  return notebooks[0];
};
const moves = ({ packages }) => packages.map(({ action, version }) => `${action} ${version}`);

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

test(
  'a release that imports pkg_resources without saying so can be held back to',
  needsSandbox(),
  async (t) => {
    const release = (code) => ({ files: { 'cmbuild_resources.py': code } });
    const { verdict, packages } = await revive(
      t,
      'cmbuild-resources',
      [
        ['1.0', '2017-01-01', release('import pkg_resources\ndef retired():\n    return 42\n')],
        ['2.0', '2021-01-01', release('')],
      ],
      ['import cmbuild_resources', 'assert cmbuild_resources.retired() == 42'],
      0,
    );
    assert.equal(verdict, 'repaired');
    assert.ok(moves({ packages }).includes('held_back 1.0'));
  },
);

test('no package is held back for a property that it still has', needsSandbox(), async (t) => {
  const column = {
    files: {
      'cmbuild_column.py':
        'class Column:\n    @property\n    def dates(self):\n        raise AttributeError("it holds no dates")\n',
    },
  };
  const entry = await revive(
    t,
    'cmbuild-column',
    [
      ['1.0', '2017-01-01', column],
      ['2.0', '2021-01-01', column],
    ],
    ['import cmbuild_column', 'cmbuild_column.Column().dates'],
    1,
  );
  assert.deepEqual(moves(entry), ['added 2.0']);
  assert.match(entry.cause.detail, /it holds no dates/);
});

test(
  'a data set is not replaced with another, and no edit stays for a release that is not taken',
  needsSandbox(),
  async (t) => {
    const release = (code, datasets) => ({
      files: {
        'cmbuild_towns/__init__.py': `from . import datasets\n${code}`,
        'cmbuild_towns/datasets.py': datasets,
      },
    });
    const FIELDS = 'def load_fields():\n    return [2]\n';
    const TOWNS = `def load_towns():\n    import warnings\n    warnings.warn("load_towns is deprecated. Use load_fields instead")\n    return [1]\n`;
    const DEPRECATED =
      'def total(rows):\n    import warnings\n    warnings.warn("total was renamed to add_up")\n    return add_up(rows)\n';
    const ADD_UP = 'def add_up(rows):\n    return sum(rows)\n';
    const entry = await revive(
      t,
      'cmbuild-towns',
      [
        ['1.0', '2017-01-01', release('def total(rows):\n    return sum(rows)\n', TOWNS + FIELDS)],
        ['2.0', '2019-01-01', release(DEPRECATED + ADD_UP, FIELDS)],
        ['3.0', '2021-01-01', release(ADD_UP, FIELDS)],
      ],
      [
        'import cmbuild_towns',
        'assert cmbuild_towns.total([1]) == 1',
        'print(cmbuild_towns.datasets.load_towns())',
      ],
      0,
    );
    assert.deepEqual(
      [entry.verdict, entry.edits, moves(entry)],
      ['repaired', [], ['added 1.0', 'held_back 1.0']],
    );
  },
);

test(
  'holding back is given up if it does not help, also after an error that stays',
  needsSandbox(),
  async (t) => {
    const failing = { files: { 'cmbuild_unlucky.py': 'def run():\n    raise ValueError("no luck")\n' } };
    const entry = await revive(
      t,
      'cmbuild-unlucky',
      [
        ['1.0', '2017-01-01', failing],
        ['2.0', '2021-01-01', failing],
      ],
      ['import cmbuild_unlucky', 'raise RuntimeError("early")', 'cmbuild_unlucky.run()'],
      1,
    );
    assert.deepEqual(moves(entry), ['added 2.0']);
  },
);

test('what only Keras 2 can do runs on tf-keras', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'a.py': `import tensorflow as tf
from keras.layers import LSTM
model = tf.keras.Sequential([LSTM(2, batch_input_shape=(1, 1, 1), stateful=True)])
model.reset_states()
assert model.layers[0].output_shape == (1, 2)
`,
  });
  const args = ['revive', 'a.py', '--date', '2019-01-01', '--no-reference', '--set', 'vars.base=[]'];
  const [entry] = (await project.build([...args, '--strategy', 'upgrade', ...SHARED_STORE])).notebooks;
  assert.deepEqual([entry.verdict, entry.losses, entry.packages.at(-1).name], ['repaired', [], 'tf-keras']);
  assert.match(
    project.read(entry.output),
    /^import os\nos.environ\['TF_USE_LEGACY_KERAS'] = '1'\nimport tensorflow as tf\nfrom tf_keras.layers import LSTM\n/,
  );
});

test('a small library is held back when a value that it gave fails elsewhere', needsSandbox(), async (t) => {
  const release = (value) => ({ files: { 'cmbuild_wavelet.py': `def make():\n    return ${value}\n` } });
  const { verdict, packages, edits } = await revive(
    t,
    'cmbuild-wavelet',
    [
      ['1.0', '2017-01-01', release('[1, 2]')],
      ['2.0', '2021-01-01', release('[1, 2], [0.0, 0.1]')],
    ],
    ['from cmbuild_wavelet import make', 'values = make()\nkept = list(values)', 'assert sum(kept) == 3'],
    0,
  );
  assert.deepEqual([verdict, edits], ['repaired', []]);
  assert.ok(moves({ packages }).includes('held_back 1.0'));
});

test(
  'if the release of its date cannot be imported, the oldest that can is taken',
  needsSandbox(),
  async (t) => {
    const release = (code) => ({ files: { 'cmbuild_solver.py': code } });
    const giving = (value) => release(`def solve():\n    return ${value}\n`);
    const { verdict, packages } = await revive(
      t,
      'cmbuild-solver',
      [
        ['1.0', '2017-01-01', release('print "Python 2"\n')],
        ['1.1', '2019-01-01', giving('1')],
        ['1.2', '2020-01-01', giving('[1]')],
        ['2.0', '2021-01-01', giving('[1]')],
      ],
      ['import cmbuild_solver', 'assert cmbuild_solver.solve() + 1 == 2'],
      0,
    );
    assert.equal(verdict, 'repaired');
    assert.deepEqual(moves({ packages }), ['added 1.1', 'held_back 1.1']);
  },
);

test(
  'numpy is held back for an old release that uses it only where it is installed',
  needsSandbox(),
  async (t) => {
    const optional = 'try:\n    import numpy\nexcept ImportError:\n    pass\nelse:\n    numpy.cumproduct\n';
    const release = (code) => ({ files: { 'cmbuild_units.py': code } });
    const { verdict, packages } = await revive(
      t,
      'cmbuild-units',
      [
        ['1.0', '2017-01-01', release(`${optional}def retired():\n    return 42\n`)],
        ['2.0', '2021-01-01', release('')],
      ],
      ['import numpy, cmbuild_units', 'assert cmbuild_units.retired() == 42'],
      0,
    );
    assert.equal(verdict, 'repaired');
    assert.ok(moves({ packages }).includes('held_back 1.26.4'));
  },
);

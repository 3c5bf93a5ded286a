// notebook.metadata: what a notebook needs, and when it ran.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';
import { notebook } from '../support/notebooks.js';

const PIPELINE = `
targets:
  metadata:
    rule: notebook.metadata
    each: { notebook: "*.{ipynb,py}" }
    in: { notebook: "@{each.notebook}", files: "**/*.{ipynb,py}" }
    with: { competition: tickets, packages: { inhouse: our-package } }
  kernel: { rule: notebook.inventory, gather: { metadata: ":metadata" } }
  requirements: { rule: notebook.requirements, in: { metadata: ":metadata" }, with: { base: [numpy<3] } }
`;

async function inventory(t, files) {
  const project = new Project(t, { 'pipeline.yaml': PIPELINE, ...files });
  await project.build();
  return { project, kernel: project.json('outputs/kernel/kernel.json') };
}

const CASES = {
  'names on PyPI': [
    ['import sklearn.svm, cv2 as c\nfrom PIL import Image\nimport os, json'],
    { packages: ['opencv-python-headless', 'pillow', 'scikit-learn'], python: 3 },
  ],
  'nested and dynamic imports': [
    [
      'def f():\n    try:\n        import yaml\n    except ImportError:\n        pass\nm = __import__("scipy")',
    ],
    { packages: ['pyyaml', 'scipy'] },
  ],
  'strings and comments': [
    [
      '# import torch\ntext = """\nimport keras\n!pip install evil\n"""',
      { cell_type: 'markdown', source: 'import theano' },
    ],
    { packages: [], imports: [] },
  ],
  magics: [
    [
      '%matplotlib inline\n%load_ext autoreload\nfiles = !ls\n%time import seaborn',
      '%%time\nimport tqdm',
      '%%bash\nimport nothing',
    ],
    { packages: ['matplotlib', 'scipy', 'seaborn', 'tqdm'], unmapped: [] },
  ],
  'pip install': [
    ['!pip install -q Rare_Thing==1.0 "xgboost>=1" -i https://x.test ../input/a.whl\nimport rare_thing'],
    { packages: ['pip', 'rare-thing', 'xgboost'], unmapped: [], unavailable: ['../input/a.whl'] },
  ],
  'pip install through subprocess': [
    ['check_call([sys.executable, "-m", "pip", "install", "-q", "six", "a" + b])'],
    { packages: ['pip', 'six'] },
  ],
  'Python 2': [
    ['import urllib2, cPickle\nimport pandas\nprint "hello"'],
    { packages: ['pandas'], python: 2, unmapped: [] },
  ],
  'a broken cell': [
    ['x = f(1,\nimport numpy as np\nif y\nfrom scipy import (stats,\n  linalg)'],
    { packages: ['numpy', 'scipy'] },
  ],
  'an unknown import': [
    ['import mis_modulos, inhouse'],
    { packages: ['our-package'], unmapped: ['mis_modulos'] },
  ],
  'a module that it writes': [
    ['%%writefile helper.py\nimport numba', 'import helper'],
    { packages: ['numba'], local_modules: ['helper'] },
  ],
  'outside data': [
    [
      'import nltk\nfrom nltk.corpus import stopwords\nnltk.word_tokenize(open("../input/glove/a.txt"), "/kaggle/input/tickets/t.csv", "../input/train.csv")',
    ],
    { nltk_corpora: ['punkt', 'stopwords'], datasets: ['glove'] },
  ],
};

test('what a notebook needs is found by parsing', async (t) => {
  const { project, kernel } = await inventory(
    t,
    Object.fromEntries(Object.entries(CASES).map(([name, [cells]]) => [`${name}.ipynb`, notebook(cells)])),
  );
  for (const [name, [, expected]] of Object.entries(CASES)) {
    await t.test(name, () =>
      assert.deepEqual(kernel[`${name}.ipynb`], { ...kernel[`${name}.ipynb`], ...expected }),
    );
  }
  assert.equal(
    project.read('outputs/requirements/an unknown import/requirements.txt'),
    'ipykernel\nnumpy<3\nour-package\n',
  );
});

test('a local module hides a package, brings its own imports, and is an input only where named', async (t) => {
  const { project, kernel } = await inventory(t, {
    'a.ipynb': notebook(['import tqdm\nfrom lib.models import net']),
    'b.ipynb': notebook(['import numpy']),
    'tqdm.py': 'import requests\n',
    'lib/models.py': 'import torch\n',
  });
  assert.deepEqual(
    [kernel['a.ipynb'].packages, kernel['a.ipynb'].local_modules],
    [
      ['requests', 'torch'],
      ['lib', 'tqdm'],
    ],
  );
  project.write({ 'lib/models.py': 'import torch  # the same\n' });
  assert.deepEqual((await project.build()).ran, ['metadata:a']);
});

test('every form of notebook reads alike, whatever its name', async (t) => {
  const code = 'import pandas\nprint("é")\n';
  const files = {
    'it\'s "new" & café $(x).ipynb': notebook([code]),
    'old.ipynb': JSON.stringify({
      nbformat: 3,
      metadata: {},
      worksheets: [
        {
          cells: [
            { cell_type: 'heading', source: 'import torch' },
            { cell_type: 'code', input: code.split(/(?<=\n)/) },
          ],
        },
      ],
    }),
    'windows.ipynb': `\ufeff${notebook([code.replaceAll('\n', '\r\n')]).replaceAll('\n', '\r\n')}`,
    'wide.ipynb': Buffer.from(`\ufeff${notebook([code])}`, 'utf16le'),
    'script.py': Buffer.from(`# coding: latin-1\n${code}`, 'latin1'),
  };
  const { kernel } = await inventory(t, files);
  for (const name of Object.keys(files))
    assert.deepEqual([kernel[name].packages, kernel[name].unreadable], [['pandas'], null], name);
});

test('an unreadable notebook is one row with its reason', async (t) => {
  const reasons = {
    'cut.ipynb': [notebook(['1']).slice(0, 40), /not valid JSON/],
    'empty.ipynb': ['', /empty/],
    'lfs.ipynb': ['version https://git-lfs.github.com/spec/v1\n', /git lfs pull/],
    'page.ipynb': ['<!DOCTYPE html>', /web page/],
    'merge.ipynb': ['{\n<<<<<<< HEAD\n', /merge conflict/],
    'r.ipynb': [notebook(['library(x)'], { kernelspec: { language: 'R' } }), /written in R/],
    'odd.ipynb': [notebook(['1']).replace('"code"', '"Code"'), /cell 1 has outputs/],
    'list.ipynb': ['[]', /no cells/],
  };
  const { kernel } = await inventory(t, {
    'good.ipynb': notebook(['import numpy']),
    ...Object.fromEntries(Object.entries(reasons).map(([name, [text]]) => [name, text])),
  });
  for (const [name, [, reason]] of Object.entries(reasons)) assert.match(kernel[name].unreadable, reason);
  assert.deepEqual(kernel['good.ipynb'].packages, ['numpy']);
});

test("the date and run time come from the notebook's own record", async (t) => {
  const { kernel } = await inventory(t, {
    'a.ipynb': notebook(['1'], { papermill: { start_time: '2020-03-04T05:06:07', duration: 12.5 } }),
  });
  assert.deepEqual([kernel['a.ipynb'].date, kernel['a.ipynb'].run_time], ['2020-03-04', 12.5]);
});

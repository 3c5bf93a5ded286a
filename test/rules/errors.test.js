// The data set of saved errors, from folders of notebooks.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { originOf } from '../../dist/rules/errors/traceback.js';
import { Project } from '../rig.js';
import { notebook } from '../support/notebooks.js';
import { failing, green, NEW, PIPELINE, rows } from '../support/saved-errors.js';

const OLD = `${green('<ipython-input-3-9f2c>')} in ${green('<module>')}()\n${green('----> 1')} f()\n`;

const TRACEBACKS = [
  [null, OLD],
  [null, NEW],
  [null, 'Input In [3], in <cell line: 1>()\n----> 1 f()'],
  [null, '/tmp/ipykernel_12/345.py in <module>\n----> 1 f()'],
  [null, 'C:\\Users\\A B\\AppData\\Local\\Temp\\ipykernel_12\\345.py in <module>'],
  [null, '/tmp/ipython-input-123.py in <cell line: 0>()'],
  [
    null,
    NEW,
    'File /env/lib/python3.11/site-packages/IPython/core/magics.py:9, in time(self)',
    'File <timed exec>:2',
  ],
  [null, OLD, '/usr/lib/python3/dist-packages/pandas/core/frame.py in apply(self)', OLD],
  [null, '  File "<ipython-input-1-ab>", line 1\n    print "a.py in f"\n          ^\nKeyError: no'],
  [
    'pandas',
    OLD,
    `${green('/opt/conda/lib/python3.6/site-packages/pandas/core/frame.py')} in ${green('get')}(self)`,
  ],
  [
    'sklearn',
    NEW,
    `File ${green('~/.local/lib/python3.10/site-packages/sklearn/base.py:41')}, in A.fit(self, X,\n y)`,
  ],
  [
    'numpy',
    OLD,
    'C:\\Program Files (x86)\\Anaconda3\\lib\\site-packages\\numpy\\lib\\npyio.pyc in load(file)',
  ],
  ['pandas', OLD, 'pandas/_libs/hashtable_class_helper.pxi in pandas._libs.hashtable.Table.get_item()'],
  [
    'pandas',
    NEW,
    'File /e/site-packages/pandas/core/base.py:3, in f()',
    'File index.pyx:167, in pandas._libs.index.get()',
  ],
  ['numpy', OLD, 'mtrand.pyx in mtrand.RandomState.choice()'],
  ['json', NEW, 'File /usr/lib/python3.11/json/decoder.py:355, in raw_decode(self)'],
  ['os', OLD, '~\\Anaconda3\\lib\\os.py in makedirs(name)'],
  ['helpers', OLD, '/home/ada/project/helpers.py in load()\n   3 x = "/site-packages/a.py in b"'],
  [
    'keras',
    NEW,
    'File /e/site-packages/keras/fit.py:3, in f()',
    'File /tmp/__autograph_generated_filex1.py:15, in g()',
  ],
  [
    'torch',
    'Traceback (most recent call last):\n',
    '  File "/e/site-packages/torch/nn.py", line 3, in f\n    g()\n',
  ],
];

test('tracebacks of old and new IPython say where the error was raised', () => {
  const message = `${green('KeyError')}: in\n  File "/e/site-packages/quoted/a.py", line 1, in f`;
  for (const [name, ...frames] of TRACEBACKS)
    assert.deepEqual(
      originOf('KeyError', [
        '-'.repeat(75),
        'KeyError   Traceback (most recent call last)',
        ...frames,
        message,
      ]),
      { origin: name ? 'external' : 'internal', package: name },
      frames.join('\n'),
    );
  assert.equal(originOf('Error', []).origin, 'unknown');
});

test('a folder gives a row for each error, a summary and two charts', async (t) => {
  const cells = [
    {
      cell_type: 'code',
      input: '',
      outputs: [{ output_type: 'pyerr', ename: 'E0', evalue: '', traceback: [OLD] }],
    },
  ];
  const project = new Project(t, {
    'pipeline.yaml': PIPELINE,
    'nb/a.ipynb': failing(...Array.from({ length: 9 }, (_error, n) => [`E${n}`, '=1+1', NEW])),
    'nb/deep/colab.ipynb': failing([
      '<b>&',
      'ignored',
      OLD,
      '/e/site-packages/six.py in f()',
      'Odd: the message',
    ]),
    'nb/old.ipynb': JSON.stringify({ worksheets: [{ cells }] }),
    'nb/clean.ipynb': notebook(['1']),
    'nb/cut.ipynb': '{"cells": [',
    'nb/notes.txt': '',
  });
  const build = () => project.build(['--set', 'vars.notebooks=nb']);
  await build();
  const errors = rows(project, 'errors/errors.csv');
  assert.deepEqual([errors.length, errors[0].message], [11, "'=1+1"]);
  assert.deepEqual(Object.values(errors[9]), [
    'deep/colab.ipynb',
    '1',
    '<b>&',
    'the message',
    'external',
    'six',
    '',
    '',
  ]);
  assert.deepEqual(
    Object.values(rows(project, 'summary/summary.csv')[0]).map(Number),
    [4, 1, 3, 3, 11, 10, 0.8182, 10, 1, 0, 0.9091],
  );
  assert.match(project.read('outputs/summary/types.svg'), />E0<.*>&lt;b&gt;&amp;</s);
  assert.match(project.read('outputs/summary/origins.svg'), />internal: 10 \(90\.9%\)</);
  project.write({ 'nb/notes.txt': 'changed' });
  assert.deepEqual((await build()).ran, []);
});

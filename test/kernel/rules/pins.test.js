// Choosing the versions of packages by date, against a mock index.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { markerApplies, parseRequirement } from '../../../dist/rules/python/locking/requirement.js';
import { Project } from '../../rig.js';
import { serveIndex } from '../../support/index-server.js';
import { notebook } from '../../support/notebooks.js';

const on = (...pythons) =>
  pythons.map((each) => `cp${each}-cp${each}${each === 27 ? 'mu' : each < 38 ? 'm' : ''}-manylinux1_x86_64`);
const PACKAGES = {
  ipykernel: [
    ['4.0', '2015-01-01'],
    ['4.5', '2016-08-01', { needs: ['futures; python_version < "3"', 'nose; extra == "test"'] }],
  ],
  futures: [['3.0', '2015-01-01']],
  numpy: [
    ['1.11', '2016-03-01', { tags: on(27, 35) }],
    ['1.16', '2019-01-01', { tags: on(27, 36, 37) }],
    ['1.17', '2019-07-01', { tags: on(36, 37) }],
    ['1.16.5', '2019-08-01', { tags: on(27, 36, 37) }],
    ['1.17.1', '2019-09-01', { tags: on(36, 37), yanked: 'broken' }],
    ['1.18rc1', '2019-10-01', { tags: on(36, 37) }],
    ['1.18', '2019-12-22', { tags: on(36, 37, 38) }],
  ],
  pandas: [
    ['0.18', '2016-05-01', { needs: ['numpy (>=1.7)'] }],
    ['0.25', '2019-07-15', { needs: ['numpy>=1.17'], python: '>=3.5' }],
  ],
  xgboost: [
    ['0.80', '2018-01-01'],
    ['0.90', '2019-05-01', { needs: ['numpy<1.17'] }],
  ],
  shap: [['0.1', '2021-01-01']],
  moss: [['1.0', '2026-03-01']],
};

const PINS = (settings = '', inputs = '') => `targets:
  metadata: { rule: notebook.metadata, each: { notebook: "nb/*" }, in: { notebook: "@{each.notebook}" } }
  pins: { rule: notebook.pins, in: { metadata: ":metadata"${inputs} }, with: { ${settings} } }`;

/** Each case is code, the rule's settings, and perhaps the notebook's metadata. One build does them all. */
async function pinsOfEach(t, cases, options) {
  const project = new Project(t);
  const targets = cases.map(([code, settings, metadata], n) => {
    project.write({ [`${n}/a.ipynb`]: notebook([code], metadata) });
    return `
  m${n}: { rule: notebook.metadata, in: { notebook: ${n}/a.ipynb } }
  p${n}: { rule: notebook.pins, in: { metadata: ":m${n}" }, with: { ${settings} } }`;
  });
  const { env } = await serveIndex(t, PACKAGES, options);
  await project.write({ 'pipeline.yaml': `targets:${targets.join('')}` }).build([], { env });
  return cases.map((_case, n) => project.json(`outputs/p${n}/pins.json`));
}

const pinsOf = async (t, code, settings, options) => (await pinsOfEach(t, [[code, settings]], options))[0];

test('resolved pins are one compatible set as of the date, on a Python that had wheels', async (t) => {
  const cases = [
    // Python 3.8 was out, and had no numpy yet. Neither the yanked release nor the candidate is taken.
    ['import pandas', '2019-11-01', '3.7 ipykernel==4.5 numpy==1.17 pandas==0.25'],
    ['import numpy', '2019-12-21', '3.7 ipykernel==4.5 numpy==1.17'],
    ['import numpy', '2019-12-22', '3.8 ipykernel==4.5 numpy==1.18'],
    ['import numpy', '2019-12-22', '3.6 ipykernel==4.5 numpy==1.18', { language_info: { version: '3.6.6' } }],
    // First the dependency's pin is relaxed, and then one of two pins that conflict.
    ['import numpy, xgboost', '2019-11-01', '3.7 ipykernel==4.5 numpy==1.16.5 xgboost==0.90'],
    ['import pandas, xgboost', '2019-11-01', '3.7 ipykernel==4.5 numpy==1.17 pandas==0.25 xgboost==0.80'],
    ['import pandas\nprint 1', '2019-11-01', '2.7 futures==3.0 ipykernel==4.5 numpy==1.16.5 pandas==0.18'],
  ];
  const found = await pinsOfEach(
    t,
    cases.map(([code, date, , metadata]) => [code, `date: ${date}`, metadata]),
  );
  assert.deepEqual(
    found.map(({ python, pins, notes }) => [python, ...pins, ...notes].join(' ')),
    cases.map(([, , expected]) => expected),
  );
});

test('where no set existed, the nearest is taken and the result says why', async (t) => {
  const { python, pins, notes, left_out } = await pinsOf(
    t,
    'import pandas',
    'date: 2014-06-01, base: [moss, absent]',
  );
  assert.deepEqual(
    [python, pins],
    ['2.7', ['futures==3.0', 'ipykernel==4.5', 'numpy==1.11', 'pandas==0.18']],
  );
  assert.match(notes.join('\n'), /pandas 0.18 is from 2016-05-01.*kernel .* 2016-08-20/s);
  // A name whose releases are all twelve years later belongs to another project.
  assert.deepEqual(Object.keys(left_out), ['moss', 'absent']);
  assert.match(left_out.absent, /no such package/);
});

test('pins that conflict are an error that names them, or are relaxed in a lenient lock', async (t) => {
  const { env } = await serveIndex(t, PACKAGES);
  const pipeline = (lenient) =>
    `targets: { lock: { rule: python.lock, in: { requirements: r.txt }, with: { lenient: ${lenient} } } }`;
  const project = new Project(t, {
    'pipeline.yaml': pipeline(false),
    'r.txt': '# date: 2019-11-01\nnumpy==1.17\nxgboost==0.90\n',
  });
  assert.match(
    (await project.build([], { env, code: 1 })).reason('lock'),
    /numpy==1.17 is asked for, and xgboost 0.90 needs numpy<1.17/,
  );
  await project.write({ 'pipeline.yaml': pipeline(true) }).build([], { env });
  assert.equal(
    project.read('outputs/lock/requirements.lock'),
    '# cmbuild lock 1\n# python: 3.7\n# lenient\nnumpy==1.16.5\nxgboost==0.90\n',
  );
  assert.match(project.read('outputs/lock/notes.txt'), /needs numpy<1.17.*numpy 1.16.5 stands in for 1.17/s);
});

test('published pins take each package on its own, and log three cases separately', async (t) => {
  const settings = 'policy: published, date: 2019-11-01, lookup_timeout: 0.2s';
  const found = await pinsOf(t, 'import numpy, pandas, shap, nltk, sympy', settings, { slow: ['sympy'] });
  assert.deepEqual(found.pins, ['numpy==1.16.5', 'pandas==0.25', 'shap==0.1']);
  assert.deepEqual(
    [found.not_found, found.oldest, found.timed_out, found.python],
    [['nltk'], ['shap'], ['sympy'], '3.5'],
  );
});

test('each package is asked for once, by any number of notebooks and builds', async (t) => {
  const { env, asked } = await serveIndex(t, PACKAGES);
  const project = new Project(t, {
    'pipeline.yaml': PINS('policy: published, date: 2019-11-01'),
    'nb/a.ipynb': notebook(['import numpy']),
    'nb/b.ipynb': notebook(['import numpy, pandas']),
  });
  await project.build([], { env });
  await project.build(['--offline', '--set', 'targets.pins.with.date=2017-01-01'], { env });
  assert.deepEqual(asked.sort(), ['/simple/numpy/', '/simple/pandas/']);
  assert.equal(
    project.read('outputs/pins/b/pins.txt'),
    '# python: 3.6\n# date: 2017-01-01\nnumpy==1.11\npandas==0.18\nipykernel\n',
  );
});

for (const form of ['undated', 'html']) {
  test(`an index that is ${form} is named as the cause, and a table or Libraries.io replaces it`, async (t) => {
    const { env } = await serveIndex(t, PACKAGES, { form });
    const project = new Project(t, {
      'pipeline.yaml': PINS('date: 2019-03-01'),
      'nb/a.ipynb': notebook(['import numpy']),
      'days.csv':
        '\ufeffReleases\r\nPackage;Version;Date\r\nNumPy;1.16.0;1/1/2019\r\nnumpy;1.17;2019-07-01\r\n\r\nipykernel;4.5;1 Aug 2016\r\n',
    });
    const expected = ['ipykernel==4.5', 'numpy==1.16'];
    assert.match((await project.build([], { env, code: 1 })).reason('pins:a'), /index gives no upload times/);
    await project
      .write({ 'pipeline.yaml': PINS('date: 2019-03-01', ', releases: days.csv') })
      .build([], { env });
    assert.deepEqual(project.json('outputs/pins/a/pins.json').pins, expected);

    project.write({
      'pipeline.yaml': PINS('date: 2019-03-01, dates: libraries.io'),
      '.env': 'LIBRARIES_IO_API_KEY=wrong-key',
    });
    const refused = await project.build([], { env, code: 1 });
    assert.match(refused.reason('pins:a'), /403.*LIBRARIES_IO_API_KEY/);
    assert.doesNotMatch(refused.stderr, /wrong-key/);
    await project.write({ '.env': 'LIBRARIES_IO_API_KEY=right' }).build([], { env });
    assert.deepEqual(project.json('outputs/pins/a/pins.json').pins, expected);
  });
}

test('the result says where its date came from', async (t) => {
  const ran = { papermill: { start_time: '2019-02-03T10:00:00' } };
  const saved = { language_info: { version: '3.6.3' } };
  const found = await pinsOfEach(t, [
    ['1', 'date: 2018-01-01, commit_date: 2020-01-01', ran],
    ['1', 'commit_date: 2020-01-01', ran],
    ['1', 'commit_date: 2020-01-01', saved],
    ['1', '', saved],
  ]);
  assert.deepEqual(
    found.map(({ date, date_source }) => `${date} ${date_source}`),
    ['2018-01-01 given', '2019-02-03 notebook', '2020-01-01 git', '2018-04-04 python_version'],
  );
  await assert.rejects(pinsOfEach(t, [['1', '', {}]]), /nothing says when a.ipynb last ran/);
});

test('a group gets the oldest version of each package, and equal groups share a Dockerfile', async (t) => {
  const project = new Project(t, {
    'rows.csv': 'id,user\na,ada\nb,ada\nc,bo\n',
    'a.txt': '# python: 3.10\n# date: 2022-01-01\nnumpy==1.9.0\nScikit_Learn==1.0\n',
    'b.txt': '# python: 3.7\n# date: 2019-01-01\nnumpy==1.10.0\n',
    'c.txt': '# python: 3.7\n# date: 2019-01-01\nnumpy==1.9.0\nscikit-learn==1.0\n',
    'pipeline.yaml': `targets:
  pins: { each: { n: { rows: rows.csv, id: id } }, in: { f: "@{each.n}.txt" }, out: [pins.txt], run: "cp @{in.f} pins.txt" }
  grouped: { rule: python.oldest, gather: { pins: ":pins/pins.txt" }, by: [user] }
  dockerfile: { rule: docker.dockerfile, in: { pins: ":grouped" } }`,
  });
  const { ran } = await project.build();
  assert.equal(project.read('outputs/grouped/ada/pins.txt'), project.read('c.txt'));
  assert.equal(ran.filter((id) => id.startsWith('dockerfile')).length, 1);
  assert.match(
    project.read('outputs/dockerfile/bo/Dockerfile'),
    /^FROM python:3.7\n.*\nRUN .* numpy==1.9.0 .*\nRUN .* scikit-learn==1.0 /m,
  );
});

test('lists that differ only in spelling share a Dockerfile, and their text stays text', async (t) => {
  const project = new Project(t, {
    'lists/a.txt': 'torch==1.0.1\nnumpy==1.16.2\nPyYAML==5.1\n',
    'lists/b.txt': '\ufeffpyyaml == 5.1\r\n\r\nnumpy==1.16.2 # ours\r\ntorch==1.0.1',
    'lists/c.txt': 'numpy==1.24.3\nx$(touch y)\n',
    'lists/empty.txt': '',
    'pipeline.yaml': 'targets: { all: { rule: docker.dockerfiles, in: { pins: lists } } }',
  });
  await project.build();
  const [a, b, c] = project
    .read('outputs/all/index.csv')
    .split('\n')
    .slice(1)
    .map((line) => line.split(','));
  assert.deepEqual([a[1], a[2], c[2], project.files('outputs/all/images').length], [b[1], '3.7', '3.11', 3]);
  assert.match(project.read(`outputs/all/images/${c[1]}.Dockerfile`), / 'x\$\(touch y\)'/);
  assert.deepEqual((await project.build()).steps, []);
});

test('markers are evaluated as pip does', () => {
  const holds = (marker, python, extra) => markerApplies(parseRequirement(`a; ${marker}`), python, extra);
  assert.deepEqual(
    [
      holds('python_version < "3.8"', '3.10.1'),
      holds('python_version in "2.6 2.7"', '2.7.18'),
      holds('sys_platform=="win32" or python_version>="3" and sys.platform != "darwin"', '3.6.15'),
      holds('(sys_platform=="linux" or os_name=="nt") and extra == "All_In"', '3.6.15', 'all-in'),
      holds("'arm' not in platform_machine and extra == 'test'", '3.6.15'),
    ],
    [false, true, true, true, false],
  );
});

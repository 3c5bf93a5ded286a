// Finding the package for an import that packages.yaml does not list, against a mock index.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { topLevelModules } from '../../dist/rules/python/finding/release-files.js';
import { declaredPackages } from '../../dist/rules/python/index.js';
import { missingModules, namedPackages } from '../../dist/rules/repair/packages/named-packages.js';
import { Project } from '../rig.js';
import { serveIndex } from '../support/index-server.js';
import { notebook } from '../support/notebooks.js';

const having = (path, more) => ({ files: { [path]: 'x = 1\n' }, ...more });
const on = (...pythons) => ({ tags: pythons.map((each) => `cp${each}-cp${each}m-manylinux1_x86_64`) });
const PACKAGES = {
  ipykernel: [['4.5', '2016-08-01']],
  numpy: [
    ['1.13.1', '2017-07-01', on(36)],
    ['1.17.0', '2019-07-01', on(36, 37)],
  ],
  pipreqs: [['0.6.0', '2024-01-01', { files: { 'pipreqs/mapping': 'mapped:From_Map\n' } }]],
  'from-map': [['1.0', '2015-01-01', having('mapped.py')]],
  'same-name': [['1.0', '2015-01-01', having('src/same_name/__init__.py', { tags: ['source'] })]],
  'python-variant': [['1.0', '2015-01-01', having('variant/core.py')]],
  recent: [['1.0', '2024-01-01', having('recent.py')]],
  empty: [['1.0', '2015-01-01', having('other.py')]],
  utils: [['1.0', '2015-01-01', having('utils.py')]],
  graphs: [['1.0', '2015-01-01', having('graphs.py')]],
  louvain: [['1.0', '2015-01-01', having('graphs.py')]],
  capped: [['1.0', '2015-01-01', having('capped.py', { needs: ['numpy<1.15'] })]],
  seaborn: [['1.0', '2015-01-01']],
  solver: [['1.0', '2017-01-01', having('solver.py', { needs: ['bulky'] })]],
  bulky: [
    ['1.0', '2017-01-01', { tags: ['source'], files: { data: randomBytes(800_000) } }],
    ['2.0', '2025-01-01', on(36)],
  ],
};

/** Each case is a project: its notebook's code, its other files, and the settings of notebook.metadata. */
const CASES = {
  proved: ['import mapped, same_name, variant, capped', {}, 'commit_date: "2019-09-01"'],
  refused: ['import recent, empty, absent, utils', {}, 'date: "2019-09-01"'],
  undated: ['import same_name, recent', {}, ''],
  declared: ['import graphs, numpy', { 'requirements.txt': 'Louvain\nnumpy==1.13.1\n' }, ''],
  local: [
    'import graphs, seaborn, same_name',
    { 'lib/graphs.py': '', 'seaborn/__init__.py': '', 'same_name/example.py': '' },
    '',
  ],
  source: ['import solver', {}, 'date: "2018-01-01"'],
};

test('a package is taken only if it was out by the date and provides the module', async (t) => {
  const project = new Project(t);
  const targets = Object.entries(CASES).map(([name, [code, files, settings]]) => {
    for (const [path, text] of Object.entries({ ...files, 'nb/a.ipynb': notebook([code]) }))
      project.write({ [`${name}/${path}`]: text });
    return `
  ${name}:
    rule: notebook.metadata
    in: { notebook: ${name}/nb/a.ipynb, files: "${name}/**" }
    with: { find_packages: true, ${settings} }`;
  });
  const { env, asked } = await serveIndex(t, PACKAGES);
  const pipeline = `targets:${targets.join('')}
  requirements: { rule: notebook.requirements, in: { metadata: ":proved" } }
  pins: { rule: notebook.pins, in: { metadata: ":declared" } }
  built: { rule: notebook.pins, in: { metadata: ":source" }, with: { python: "3.6" } }`;
  await project.write({ 'pipeline.yaml': pipeline }).build([], { env });
  const of = (name) => project.json(`outputs/${name}/metadata.json`);

  assert.deepEqual(of('proved').packages, ['capped', 'from-map', 'python-variant', 'same-name']);
  assert.equal(
    of('proved').search.found.find(({ module }) => module === 'same_name').reason,
    "it has the module's name; same-name 1.0 of 2015-01-01 was out by 2019-09-01, and has the module same_name",
  );
  // One that would hold numpy back is left to the repair.
  assert.equal(
    project.read('outputs/requirements/requirements.txt'),
    'from-map\nipykernel\npython-variant\nsame-name\n',
  );

  assert.deepEqual(of('refused').packages, []);
  assert.deepEqual(of('refused').search.not_found, {
    absent: 'the package index has no absent',
    empty: 'empty 1.0 of 2015-01-01 does not provide the module empty',
    recent: 'recent is newer than the code: it first came out on 2024-01-01, and the code is from 2019-09-01',
    utils: 'a package called utils is seldom what code means by that name, so none is taken',
  });
  assert.ok(!asked.some((path) => /utils|files\/recent/.test(path)));

  assert.deepEqual(of('undated').packages, ['same-name']);
  assert.match(of('undated').search.not_found.recent, /give its date with --date/);
  assert.deepEqual([of('local').packages, of('local').local_modules], [['same-name'], ['graphs', 'seaborn']]);

  assert.deepEqual(of('declared').packages, ['louvain', 'numpy']);
  const { date, date_source, python, pins } = project.json('outputs/pins/pins.json');
  assert.deepEqual(
    [date, date_source, python, pins],
    ['2017-07-01', 'requirements', '3.6', ['ipykernel==4.5', 'louvain==1.0', 'numpy==1.13.1']],
  );

  const built = project.json('outputs/built/pins.json');
  assert.deepEqual([built.pins, built.left_out], [['bulky==1.0', 'ipykernel==4.5', 'solver==1.0'], {}]);
  assert.match(built.notes.join(), /bulky 1.0 is built from source/);
});

test("a project's files name packages in many forms", async () => {
  const files = {
    'requirements.txt':
      '-e .\r\nA_b[x]==1.0 --hash=sha256:0\r\nc @ file:///tmp/c\r\ntorch==1.4.0+cpu\r\nd=2.1=py36_0\r\nzlib=1.2=0\r\nnot a line',
    'environment.yml': 'dependencies: [python=3.6, conda-forge::e=1.10, f>=2, { pip: [c==3] }]',
    'setup.py': 'NEEDS = ["g<2"]\nsetup(install_requires=NEEDS, extras_require={"x": ["h"]})',
    'setup.cfg': '[options]\ninstall_requires =\n  i==1',
    'pyproject.toml': '[project]\ndependencies = ["j"]\n[tool.poetry.dependencies]\nk = "1.2"\nl = "^1"',
    Pipfile: '[packages\n',
  };
  const logged = [];
  const found = await declaredPackages(new Map(Object.entries(files)), (text) => logged.push(text));
  assert.equal(
    found.map(({ name, specifier }) => name + specifier).join(' '),
    'a-b==1.0 c==3 torch==1.4.0 d==2.1 e==1.10.* f>=2 g<2 h i==1 j k==1.2 l',
  );
  assert.match(logged.join(), /^Pipfile is passed over/);
});

test("an archive's listing gives its modules", () => {
  const paths = ['a.py', 'b/c/d.py', 'e.cpython-36m-x86_64-linux-gnu.so', 'x-1.data/purelib/f.py', 'g/x.txt'];
  assert.deepEqual(topLevelModules({ paths, texts: new Map() }, true), ['a', 'b', 'e', 'f']);
});

test('an error names modules and packages', () => {
  const cases = {
    "ImportError: Missing optional dependency 'xlrd'. Use pip or conda to install xlrd.": ['xlrd'],
    'ValueError: Image export requires the Kaleido package:\n  $ pip install --upgrade kaleido': ['kaleido'],
    'ImportError: This needs sklearn to be installed': ['scikit-learn'],
    'ImportError: `rare_thing` is required for plots': ['rare-thing'],
    'OSError: `pip install -r requirements.txt` and `pip install git+https://x.test/y` failed': [],
    'ImportError: this requires that you log in': [],
    "ValueError: fit requires 'y'": [],
  };
  for (const [message, names] of Object.entries(cases))
    assert.deepEqual(namedPackages(message), names, message);
  assert.deepEqual(missingModules("ImportError: no\nModuleNotFoundError: No module named 'a.b'"), ['a.b']);
});

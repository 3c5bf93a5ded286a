// The project's modules that a step gets without listing them, parts of settings files, and inputs with `at`.
// `true python …` names a program as a command would, so these tests need no Python.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';
import { notebook } from '../support/notebooks.js';

const LIST = 'find . -type f ! -name o | sort | cut -c3- > o';

const FILES = {
  'main.py': 'import os, util as u\n"""\nimport unused\n"""\n# import unused\nx = "import unused"\n',
  'util.py': 'from pkg.sub import (\n  a,\n  thing)\n',
  'unused.py': '',
  'pkg/__init__.py': '',
  'pkg/__main__.py': 'from . import cli',
  'pkg/cli.py': '',
  'pkg/other.py': '',
  'pkg/sub/__init__.py': '',
  'pkg/sub/a.py': 'def f():\r\n    if x: from ..fast import g; from .b import h\r\n',
  'pkg/sub/b.py': 'import util',
  'pkg/fast.cpython-311-x86_64-linux-gnu.so': '',
  'src/lab/__init__.py': '',
  'scripts/near.py': 'import beside, lab, util',
  'scripts/beside.py': '',
  'scripts/dirname.py':
    'ROOT = os.path.dirname(os.path.dirname(__file__))\nsys.path.insert(0, os.path.join(ROOT, "src"))\nimport lab',
  'scripts/parents.py': 'sys.path.append(str(Path(__file__).resolve().parents[1]))\nimport unused',
  'dynamic.py':
    'importlib.import_module(f"models.{name}")\nsubprocess.run([sys.executable, "scripts/beside.py"])',
  'models/a.py': '',
  'models/weights.bin': '',
  'run.sh': 'cd scripts\ntrue python near.py\n',
  'nb/a.ipynb': notebook([
    '%matplotlib inline\nimport sys\nsys.path.append("..")',
    'import unused\n%run setup',
  ]),
  'nb/setup.py': '',
};
const OF_MAIN =
  'pkg/__init__.py pkg/fast.cpython-311-x86_64-linux-gnu.so pkg/sub/__init__.py pkg/sub/a.py pkg/sub/b.py util.py';

const CASES = [
  ['true python -u main.py unused.py', 'main.py', OF_MAIN],
  ['true "$PYTHON" ./main.py', 'main.py', OF_MAIN],
  ['true torchrun --nproc_per_node 2 main.py', 'main.py', OF_MAIN],
  ['true python -m pkg', '', 'pkg/__init__.py pkg/__main__.py pkg/cli.py'],
  ["true python3 -c 'from pkg import other'", '', 'pkg/__init__.py pkg/other.py'],
  ['true python - <<END\nimport unused\nEND', '', 'unused.py'],
  ['true python scripts/near.py', 'scripts/near.py', 'scripts/beside.py'],
  [
    'PYTHONPATH=$PWD/src:$PYTHONPATH true python scripts/near.py',
    'scripts/near.py',
    'scripts/beside.py src/lab/__init__.py',
  ],
  ['bash run.sh', 'run.sh scripts/near.py', 'scripts/beside.py'],
  ['true python scripts/dirname.py', 'scripts/dirname.py', 'src/lab/__init__.py'],
  ['true python scripts/parents.py', 'scripts/parents.py', 'unused.py'],
  ['true python dynamic.py', 'dynamic.py', 'models/a.py scripts/beside.py'],
  ['true papermill nb/a.ipynb -', 'nb/a.ipynb', 'nb/setup.py unused.py'],
  ['wc -l main.py', 'main.py', ''],
];

test('a step gets what its program imports, and nothing else', async (t) => {
  const words = (text) => text.split(' ').filter(Boolean);
  const targets = CASES.map(([run, declared], at) => [
    `t${at}`,
    { in: declared ? { files: words(declared) } : {}, out: ['o'], run: `${run}\n${LIST}` },
  ]);
  const project = new Project(t, {
    ...FILES,
    'pipeline.yaml': JSON.stringify({ targets: Object.fromEntries(targets) }),
  });
  await project.build();
  for (const [at, [run, declared, found]] of CASES.entries())
    assert.deepEqual(
      project.read(`outputs/t${at}/o`).split('\n').filter(Boolean).sort(),
      words(`${declared} ${found}`).sort(),
      run,
    );
});

const TWO_STEPS = `targets:
  a: { in: { script: a.py }, out: [o], run: "true python a.py; ${LIST}" }
  b: { in: { script: b.py }, out: [o], run: "true python b.py; ${LIST}" }`;

test('an edit reruns the steps that import the file, and says which file it was', async (t) => {
  const files = {
    'a.py': 'import one',
    'b.py': 'import later',
    'one.py': 'import two',
    'two.py': '',
    'three.py': '',
  };
  const project = new Project(t, { 'pipeline.yaml': TWO_STEPS, ...files });
  await project.build();
  const edited = await project.write({ 'two.py': 'x = 1' }).build();
  assert.deepEqual([edited.ran, edited.reason('a')], [['a'], 'imported two.py changed']);
  assert.deepEqual((await project.write({ 'three.py': 'x = 1' }).build()).ran, []);
  assert.deepEqual((await project.write({ 'two.py': 'import three' }).build()).ran, ['a']);
  assert.deepEqual((await project.write({ 'three.py': 'x = 2' }).build()).ran, ['a']);
  assert.deepEqual((await project.write({ 'later.py': '' }).build()).ran, ['b']);
});

test("a stranger's script gets no file by importing it", async (t) => {
  const project = new Project(t, { 'pipeline.yaml': TWO_STEPS, 'a.py': 'import answers', 'answers.py': '' });
  await project.build(['a', '--set', 'targets.a.trusted=false', '--unsandboxed']);
  assert.doesNotMatch(project.read('outputs/a/o'), /answers/);
});

test('a step that lists its modules has no further input, and an expensive one asks before it gets one', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `targets: { a: { in: { code: [a.py, one.py] }, expensive: true, out: [o], run: "true python a.py; ${LIST}" } }`,
    'a.py': 'import one\ndef never():\n    import plots',
    'one.py': '',
  });
  await project.build();
  assert.doesNotMatch(Object.values(project.tree('cache/results')).join(), /imported/);
  project.write({ 'plots.py': '' });
  assert.match(
    (await project.build([], { code: 1 })).reason('a'),
    /it imports plots.py.*expensive.*--accept/s,
  );
  assert.deepEqual((await project.build(['a', '--accept'])).restored, ['a']);
  assert.deepEqual((await project.write({ 'plots.py': 'x = 1' }).build()).ran, ['a']);
});

const SETTINGS = {
  'p.yaml':
    '# all of it\nbase: &base { seed: 1, on: no }\nprepare: { split: 0.20 }\ntrain:\n  <<: *base\n  rate: 1.0e-3 # tuned\n  name: adam\n  tag: "7"\n  sizes: [1, 2]\n  empty:\n',
  'p.json':
    '{"prepare": {"split": 0.20}, "train": {"rate": 1.0, "name": "adam", "big": 12345678901234567890}}',
  'p.toml': '[prepare]\nsplit = 0.20\n[train]\nrate = 1.0\nname = "adam"\nsteps = 3\n',
};
const PARTS = {
  'p.yaml':
    'train:\n  seed: 1\n  on: no\n  rate: 1.0e-3\n  name: adam\n  tag: "7"\n  sizes:\n    - 1\n    - 2\n  empty:\n',
  'p.json':
    '{\n  "train": {\n    "rate": 1.0,\n    "name": "adam",\n    "big": 12345678901234567890\n  }\n}\n',
  'p.toml': '[train]\nrate = 1.0\nname = "adam"\nsteps = 3\n',
};

for (const [file, text] of Object.entries(SETTINGS))
  test(`part of ${file} is an input, and a sweep sets a key in it`, async (t) => {
    const project = new Project(t, {
      [file]: text,
      'pipeline.yaml': `targets:
  prepare: { in: { p: "${file}#prepare.split" }, out: [o], run: "cp ${file} o" }
  train: { in: { all: "p.*", p: "${file}#train" }, out: [o], run: "cp @{in.p} o" }
  sweep:
    each: { rate: [2, 1e-5] }
    in: { p: { from: "${file}#train.rate", set: { train.rate: "@{each.rate}", train.name: 3.10 } } }
    out: [o]
    run: cp ${file} o`,
    });
    await project.build();
    assert.equal(project.read('outputs/train/o'), PARTS[file]);
    assert.match(project.read('outputs/sweep/1e-5/o'), /rate\W+(1\.0e-5|0\.00001),?\n.*name\W+"3\.10"\n/);
    assert.match(project.read('outputs/sweep/2/o'), file === 'p.toml' ? /rate = 2\.0\n/ : /rate\W+2,?\n/);
    project.edit(file, 'adam', 'sgd');
    assert.deepEqual((await project.build()).ran, ['train']);
    project.write({ [file]: `\uFEFF${project.read(file).replace('0.20', '0.25').replaceAll('\n', '\r\n')}` });
    assert.deepEqual((await project.build()).ran, ['prepare']);
    project.edit(file, 'split', 'splits');
    assert.match(
      (await project.build(['prepare'], { code: 1 })).reason('prepare'),
      /no key "prepare.split". Did you mean "splits"/,
    );
  });

test('`at` puts a file or a folder where a script expects it', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `targets:
  make: { out: [data/clean.csv, parts/], run: "echo 1 > data/clean.csv; echo 2 > parts/a" }
  use:
    in:
      rows: { from: ":make/data/clean.csv", at: data/rows.csv }
      parts: { from: ":make/parts", at: x/y }
      one: { from: ":make/parts/a", at: z/ }
    out: [o]
    run: cat data/rows.csv x/y/a z/a > o; echo @{in.rows} @{in.parts} @{in.one} >> o`,
  });
  await project.build();
  assert.equal(project.read('outputs/use/o'), '1\n2\n2\ndata/rows.csv x/y z/a\n');
  const outside = await project.build(['--set', 'targets.use.in.rows.at=../rows.csv'], { code: 1 });
  assert.match(outside.reason('use'), /outside the step's folder/);
});

test('a misspelt field of an input is named', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { t: { in: { a: { form: a } }, run: "true" } }',
  });
  const { stderr } = await project.run([], { code: 2 });
  assert.match(stderr, /unknown field "form".*from/s);
});

test('variables come from a file of the project', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml':
      'vars_from: p.yaml\nvars: { a: { y: own } }\ntargets: { t: { out: [o], run: "echo @{vars.a.x} @{vars.a.y} > o" } }',
    'p.yaml': 'a: { x: 0.10, y: 2 }\nother: 1',
  });
  await project.build();
  assert.equal(project.read('outputs/t/o'), '0.10 own\n');
  assert.deepEqual((await project.write({ 'p.yaml': 'a: { x: 0.10 }' }).build()).ran, []);
  assert.deepEqual((await project.write({ 'p.yaml': 'a: { x: 3 }' }).build()).ran, ['t']);
  project.remove('p.yaml');
  assert.match(await project.refusal(), /there is no file p.yaml/);
});

// What a plan without a model reads from a repository's documents, code and configuration.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeStep } from '../../dist/rules/repo/planning/describe-plan.js';
import { heuristicPlan } from '../../dist/rules/repo/planning/heuristic-plan.js';
import { readPackageInfo } from '../../dist/rules/repo/planning/package-files.js';
import { parsePlan } from '../../dist/rules/repo/planning/parse-plan.js';
import { readmeCommands } from '../../dist/rules/repo/planning/readme-commands.js';
import { doesWork, quoteSpecifiers } from '../../dist/rules/repo/planning/shell-commands.js';

const commands = (path, lines) =>
  readmeCommands(lines.join('\n'), path).map(({ line, command }) => `${line} ${command}`);
const sourceOf = (files) => ({
  paths: Object.keys(files),
  sizes: new Map(Object.keys(files).map((path) => [path, 1])),
  texts: new Map(Object.entries(files)),
  readme: files['README.md'] && { path: 'README.md', text: files['README.md'] },
});
const packageOf = (files) => readPackageInfo(sourceOf(files));
const planOf = (files) => heuristicPlan({ log() {} }, sourceOf(files), { date: null, files: 3 });
const stepsOf = async (files) => (await planOf(files)).steps.map(describeStep);
const fenced = (language, ...lines) => `\`\`\`${language}\n${lines.join('\n')}\n\`\`\`\n`;
const notebook = (source, execution_count = 1) =>
  JSON.stringify({ nbformat: 4, metadata: {}, cells: [{ cell_type: 'code', source, execution_count }] });

test("a Markdown README's commands are found in lists and quotations, with their line numbers", () => {
  const lines = [
    ...['> ```sh', '> make a', '> ```', ''],
    ...['1. Train:', '', '    make b', '2. `make c`', ''],
    ...['~~~~bash', 'make d', '~~~~', '```python', 'make = 1', '```', ''],
    ...['| Shell |', '| --- |', '| `bash` |'],
  ];
  assert.deepEqual(commands('README.md', lines), ['2 make a', '7 make b', '8 make c', '11 make d']);
});

test('in reStructuredText, a heading is no fence, and a directive names the language', () => {
  const lines = ['Use', '~~~', 'Run::', '', '  make a', '', '.. code-block:: python', '', '    make = 1'];
  assert.deepEqual(commands('README.rst', lines), ['5 make a']);
});

test('programs and the test extra come from their own tables', () => {
  const { isPackage, testExtra, programs } = packageOf({
    'pyproject.toml':
      '[project]\nreadme = "README.md"\noptional-dependencies = { "tests" = ["a"] }\nscripts."fit" = "a.b:c"',
    'setup.cfg':
      '[metadata]\nversion = 1.0\n[options.entry_points]\nconsole_scripts =\n    plot = a:b\n    show=a:c\n',
  });
  assert.deepEqual([isPackage, testExtra, [...programs.keys()]], [true, 'tests', ['fit', 'plot', 'show']]);
  assert.ok(packageOf({ 'setup.cfg': '[entry_points]\nconsole_scripts = one = a:b' }).programs.has('one'));
});

test('a pyproject.toml of tool settings is not installed, and an invalid one is left for pip to report', () => {
  assert.equal(packageOf({}).isPackage, false);
  assert.equal(packageOf({ 'pyproject.toml': '[tool.black]\nline-length = 100' }).isPackage, false);
  assert.equal(packageOf({ 'pyproject.toml': '[project\nname =' }).isPackage, true);
});

test('a plan is drawn from dependency files, the commands of the README, and tests', async () => {
  const text = `# Tool
\`\`\`console
$ conda create -n tool python=3.10
$ git clone https://example.invalid/tool
$ pip install tool
$ wget https://example.invalid/tool/archive/main.zip
$ unzip main.zip
$ wget https://example.invalid/rows.zip
$ unzip rows.zip
$ tool fit data/rows.csv \\
    --output=model.bin
make it so
$ tool show mine.csv
$ python train.py --data <your data>
\`\`\`
\`\`\`python
python = 3
\`\`\`
Then::

    cd code
    python plot.py > plot.txt  # a remark

Docs:

    cd docs
    make html
`;
  const files = {
    'setup.py': '"tool = tool.cli:main"',
    'code/plot.py': '',
    'docs/Makefile': '',
    'tests/test_a.py': 'def test_a(): pass',
  };
  const plan = await planOf({ ...files, 'README.md': text });
  assert.deepEqual(plan.env, {
    python: '3.10',
    packages: ['pytest'],
    setup_commands: ['pip install -e .', 'wget https://example.invalid/rows.zip', 'unzip rows.zip'],
  });
  assert.deepEqual(
    plan.steps.map((step) => [step.working_dir, ...step.commands, ...step.expected_artifacts]),
    [
      ['.', 'tool fit data/rows.csv --output=model.bin', 'model.bin'],
      ['code', 'python plot.py > plot.txt', 'code/plot.txt'],
      ['.', 'python -m pytest -q'],
    ],
  );
  assert.deepEqual(
    plan.left_out.map(({ reason }) => /mine.csv|placeholder|documentation/.exec(reason)[0]),
    ['mine.csv', 'placeholder', 'documentation'],
  );
  assert.equal(
    quoteSpecifiers('micromamba run -n a pip install b<6.0 "c<2" d>=1,<2 2>log'),
    `micromamba run -n a pip install 'b<6.0' "c<2" 'd>=1,<2' 2>log`,
  );
});

test("a folder's README gives commands that run in that folder, with the output that it shows", async () => {
  const plan = await planOf({
    'README.md': 'It needs Python 2.7. Then run `python tools/main.py --fast` once.',
    'tools/main.py': 'import numpy',
    'part/README.md': [
      fenced('shell', '$ cd demo', '$ python a.py', 'rows: 3'),
      'It then prints this:\n',
      fenced('', 'accuracy: 0.85'),
      'The data looks like this:\n',
      fenced('', '1,2'),
      fenced('', 'python b.py'),
    ].join('\n'),
    'part/demo/a.py': 'import helper',
    'part/demo/helper.py': 'import sklearn',
    'part/demo/b.py': '',
    'vendor/other/README.md': fenced('', 'python theirs.py'),
  });
  assert.deepEqual(
    plan.steps.map((step) => [describeStep(step), step.stated_output]),
    [
      ['python tools/main.py --fast', undefined],
      ['python a.py (in part/demo)', 'rows: 3\naccuracy: 0.85'],
      ['python b.py (in part/demo)', undefined],
    ],
  );
  assert.deepEqual(plan.env, { python: '2.7', packages: ['numpy', 'scikit-learn'], setup_commands: [] });
});

test('Python examples are one step, without the fragments', async () => {
  const plan = await planOf({
    'README.md': [
      fenced('python', 'import tool', 'model = tool.Model([n for n in (1, 2)])', '>>> 1.75'),
      fenced('python', 'X = X.dropna()', 'model.fit(X)'),
      fenced('python', 'tool.load("mine.csv")'),
      fenced('python', 'tool.Model(...)'),
      fenced('pycon', '>>> for n in range(2):', '...     print(n)', '0', '1', '>>> model.size', '3'),
    ].join('\n'),
    'tool.py': '',
  });
  assert.deepEqual(plan.steps[0].examples, [
    { code: 'import tool\nmodel = tool.Model([n for n in (1, 2)])' },
    { code: 'for n in range(2):\n    print(n)', output: '0\n1' },
    { code: 'model.size', output: '3' },
  ]);
  assert.deepEqual(
    plan.left_out.map(({ reason }) => /uses X|mine.csv|placeholder/.exec(reason)[0]),
    ['uses X', 'mine.csv', 'placeholder'],
  );
  assert.deepEqual(parsePlan(JSON.stringify(plan)).steps, plan.steps);
  assert.deepEqual(await stepsOf({ 'README.md': fenced('python', 'import tool'), 'tool.py': '' }), []);
  const guide = { 'docs/use.rst': 'Use::\n\n    import tool\n    tool.run()\n', 'tool.py': '' };
  assert.deepEqual(await stepsOf(guide), ['the Python examples in docs/use.rst']);
});

test('the notebooks that the README names come first, and those that download or were never run last', async () => {
  const plan = await planOf({
    'README.md': 'See z.ipynb',
    'a.ipynb': notebook('pd.read_csv("https://example.invalid/a.csv")'),
    'b.ipynb': notebook('1', null),
    ...Object.fromEntries(['c', 'd', 'e', 'z'].map((name) => [`${name}.ipynb`, notebook('import pandas')])),
    '.ipynb_checkpoints/c.ipynb': notebook('1'),
  });
  assert.deepEqual(
    plan.steps.map((step) => step.notebook),
    ['c.ipynb', 'd.ipynb', 'z.ipynb'],
  );
  assert.deepEqual(
    [plan.left_out[0].command, plan.env.packages],
    ['3 more notebooks', ['ipykernel', 'pandas']],
  );
});

test('with no command in a document, demo scripts are run, then a Makefile, then CI, then any script', async () => {
  const files = {
    'examples/plot.py': 'print(1)',
    'examples/needs.py': 'import sys\nprint(sys.argv[1])',
    'examples/module.py': 'def f(): pass',
    'tests.py': 'def test_model(model): pass',
    Makefile: 'docs:\n\tsphinx-build\nall:\n\tpython other.py\n',
    '.github/workflows/ci.yml':
      'jobs: { a: { steps: [{ run: "pip install .\\nflake8\\npython other.py --quick" }] } }',
    'other.py': 'print(2)',
  };
  const expected = {
    'examples/plot.py': 'python plot.py (in examples)',
    Makefile: 'make all',
    '.github/workflows/ci.yml': 'python other.py --quick',
    'other.py': 'python other.py',
  };
  for (const [path, step] of Object.entries(expected)) {
    assert.deepEqual(await stepsOf(files), [step]);
    delete files[path];
  }
  assert.match((await planOf(files)).reason, /no Python notebook, script or tests/);
});

test("the set-up comes from lock files, Binder's files and the README's own build commands", async () => {
  const envOf = async (files) =>
    (await planOf({ 'demo.py': 'import numpy, pandas\nprint(1)', ...files })).env;
  assert.deepEqual(
    await envOf({
      'binder/requirements.txt': 'numpy',
      'binder/runtime.txt': 'python-3.8',
      'binder/postBuild': '',
    }),
    {
      python: '3.8',
      packages: [],
      setup_commands: ['pip install -r binder/requirements.txt', 'bash binder/postBuild'],
    },
  );
  assert.match(
    (await envOf({ 'uv.lock': '', 'requirements.txt': 'a' })).setup_commands.join(),
    /^uv sync[^,]*$/,
  );
  assert.match(
    (await envOf({ '.binder/environment.yml': '' })).setup_commands[0],
    /--file .binder\/environment.yml/,
  );
  const readme = `It needs Pandas.\n${fenced('', 'pip install tool', 'pip install six cython', 'make cython', 'sudo python setup.py install')}`;
  assert.deepEqual(await envOf({ 'README.md': readme, 'setup.py': 'setup(install_requires=["six"])' }), {
    packages: ['pandas'],
    setup_commands: ['pip install six cython', 'make cython', 'python setup.py install'],
  });
  assert.deepEqual(await envOf({ 'README.md': fenced('', 'pip install numpy') }), {
    packages: [],
    setup_commands: ['pip install numpy'],
  });
  const versions = {
    'Written in Python 3.5.2.': '3.5',
    'Needs python2': '2.7',
    'Python 3.6+': undefined,
    '[![Python 3.6](https://example.invalid/python-3.6.svg)](a)': undefined,
    'Python >= 3.8': undefined,
    'Python 3.7 or later': undefined,
    'Python 2.7 and 3.4': undefined,
    'Python 2.7, or Python 3': undefined,
  };
  for (const [text, version] of Object.entries(versions))
    assert.equal((await envOf({ 'README.md': text })).python, version, text);
});

test('to install, to import or to print help is not to run', () => {
  const idle = [
    'pip install .',
    'ls -l | head',
    'cd a && python b.py --help',
    'python -c "import a; print(a.__version__)"',
    'python setup.py build_ext -i',
    'python check_env.py',
  ];
  assert.deepEqual(idle.filter(doesWork), []);
  const working = [
    'cd a && python b.py',
    'cat a | tool',
    'python -c "import a; a.run()"',
    'python setup.py test',
  ];
  assert.deepEqual(working.filter(doesWork), working);
});

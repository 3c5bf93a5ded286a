// What `cmbuild revive` runs in a project, in which order, and with which modules. No kernel is started.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileNamesIn, findProducers } from '../../dist/rules/revive/project/file-flow.js';
import { findEntries } from '../../dist/rules/revive/project/find-entries.js';
import { runProject } from '../../dist/rules/revive/project/schedule.js';
import { shareLocks } from '../../dist/rules/revive/project/shared-locks.js';
import { Projects } from '../../dist/rules/revive/visible/projects.js';
import { host } from '../../dist/src/runtime/host.js';
import { Project } from '../rig.js';
import { notebook } from '../support/notebooks.js';

test("a folder's entries are its notebooks, its tests, and the scripts that can run by themselves", async (t) => {
  const project = new Project(t, {
    'n.ipynb': notebook(['import helper\n!python prep.py']),
    'n.py': '# In[1]:\nprint(1)',
    'helper.py': 'def f(): pass\nif __name__ == "__main__":\n    f()',
    'prep.py': 'print(1)',
    'old.py': 'print "a"',
    'options.py': 'import sys\nprint(sys.argv[1] if len(sys.argv) > 1 else 0)',
    'train.py': 'p.add_argument("--n")\np.add_argument("data")\np.parse_args()',
    'unused.py': 'import sys\nsys.path.append("..")\nN = 1',
    'test_model.py': 'def test_model(model): pass\ntest_model(1)',
    'tests/test_lib.py': 'import lib\ndef test_a(tmp_path): pass',
    'tests/conftest.py': 'print(1)',
    'lib/__init__.py': 'print(1)',
    'setup.py': 'setup()',
    'docs/source/conf.py': 'print(1)',
    'build/lib/old.py': 'print(1)',
    'env/pyvenv.cfg': '',
    'env/bin/tool.py': 'print(1)',
  });
  const call = {
    host,
    words: ['.'],
    flags: {},
    directory: project.dir,
    pipelineFile: project.path('p.yaml'),
  };
  const { entries, notRun } = await findEntries(call, Projects.of(call));
  assert.deepEqual(
    entries.map(({ path, isTest }) => (isTest ? `tests in ${path}` : path)),
    ['n.ipynb', 'old.py', 'options.py', 'test_model.py', 'tests in tests/test_lib.py'],
  );
  assert.deepEqual(
    notRun.map(({ path, reason }) => `${path} ${/exported|arguments|imports/.exec(reason)}`),
    ['n.py exported', 'train.py arguments', 'unused.py imports'],
  );
});

/** Each entry is its folder, its code and perhaps what it wrote. Gives the numbers of each one's producers. */
function producersOf(...entries) {
  const users = entries.map(([home, code, written]) => ({ home, names: fileNamesIn(code), written }));
  return [...findProducers(users, () => false).values()].map((all) => all.map((each) => users.indexOf(each)));
}

test('an entry comes after those whose files it reads', () => {
  const chain = [
    ['/p', 'np.load("m.npy")'],
    ['/p/a', 'pd.read_csv("../data/raw.csv").to_csv(\n  "../data/clean.csv")'],
    ['/p', 'f = os.path.join("data", "clean.csv")\nnp.save("m", read(f))', ['/p/m.npy']],
  ];
  assert.deepEqual(producersOf(...chain), [[1, 2], [], [1]]);
  const writer = ['/p', '', ['/p/out/run_1.csv']];
  for (const code of [
    'glob("out/*.csv")',
    'read(f"out/run_{n}.csv")',
    'read("out/run_" + n)',
    'listdir("out")',
    'load(path_in("out", "run_1"))',
  ])
    assert.deepEqual(producersOf(['/p', code], writer), [[1], []], code);
  for (const [home, code] of [
    ['/p', 'd.to_csv("out/run_1.csv")'],
    ['/p', 'with open("out/run_1.csv", "w") as f: pass'],
    ['/p/other', 'read("run_1.csv")'],
    ['/p/other', 'read("out/run_%d.csv" % n)'],
    ['/p', '# read("out/run_1.csv")'],
  ])
    assert.deepEqual(producersOf(writer, [home, code]), [[], []], code);
  const circle = [
    ['/p', 'read("b.csv")\nsave("a.csv")'],
    ['/p', 'read("a.csv")\nsave("b.csv")'],
  ];
  assert.deepEqual(producersOf(...circle), [[], [0]]);
});

const SAVED = 'a\n-\nb\n-\nc';

/**
 * Each task uses one module, which its function `repairs` edits. It is broken if that gives nothing.
 * Gives the waves of runs, and the module's last text.
 */
async function schedule(described) {
  const tasks = Object.entries(described).map(([name, task]) => ({ name, code: new Set(['m']), ...task }));
  const waves = [];
  const modules = await runProject(tasks, {
    producers: () => new Map(tasks.map((task) => [task, tasks.filter(({ name }) => name === task.after)])),
    earlierFrom: (producers) => producers.map(({ first, fallback }) => (fallback ?? first)?.isClean).join(),
    wantsFallback: (task) => !task.first.isClean && !!task.old,
    savedText: () => SAVED,
    isInterrupted: () => false,
    async run(requests, kind) {
      waves.push(`${kind === 'first' ? '' : 'old '}${requests.map(({ task }) => task.name).join('')}`);
      return requests.map(({ task, modules: started, producers }) => {
        const text = (kind === 'first' ? task.repairs : task.old)(started.get('m')?.text ?? SAVED);
        const ended = text ? new Map(text === SAVED ? [] : [['m', { text, reasons: [] }]]) : started;
        return { isClean: !!text, started, ended, earlier: this.earlierFrom(producers) };
      });
    },
  });
  return [waves.join(', '), modules.get('m')?.text.replaceAll('\n-\n', ' ')];
}

const changing = (from, to) => ({ repairs: (text) => text.replace(from, to) });

test('a module is repaired once, and only the entries that ran without an edit run again', async () => {
  const a = changing('a', 'A');
  assert.deepEqual(await schedule({ x: a, y: a, z: a }), ['x, yz', 'A b c']);
  assert.deepEqual(await schedule({ x: a, y: changing('b', 'B'), z: a }), ['x, yz, xz', 'A B c']);
  assert.deepEqual(await schedule({ x: a, y: changing('b', 'B'), z: changing('c', 'C') }), [
    'x, yz, xyz',
    'A B C',
  ]);
  // The two edits conflict, so z starts again from that of y, which serves it too.
  assert.deepEqual(await schedule({ x: a, y: changing('b', 'Y'), z: changing('b', 'Z') }), [
    'x, yz, xz',
    'A Y c',
  ]);
});

test("entries that undo each other's edits do not run for ever", async () => {
  const [waves] = await schedule({ x: changing(/^./, '1'), y: changing(/^./, '2') });
  assert.equal(waves.split(', ').length, 12);
});

test('old packages are tried last, with the repaired modules first, unless another entry waits', async () => {
  const broken = { repairs: () => undefined, old: (text) => (text === SAVED ? text : undefined) };
  assert.deepEqual(await schedule({ x: changing('a', 'A'), y: broken }), ['x, y, old y, old y', 'A b c']);
  const reader = { repairs: (text) => text, after: 'y' };
  assert.deepEqual(await schedule({ x: reader, y: broken }), ['y, old y, x', undefined]);
});

test('locks are joined where they agree', () => {
  const lock = (python, ...pins) => `# cmbuild lock 1\n# python: ${python}\n${pins.join('\n')}\n`;
  const locks = {
    a: lock('3.11', 'numpy==2.0', 'six==1.0'),
    old: lock('2.7', 'six==1.0'),
    held: lock('3.11', 'numpy==1.26'),
    b: lock('3.11', 'numpy==2.0', 'pandas==3.0'),
  };
  const [older, newer] = ["x==1.9 ; python_version < '3.12'", "x==1.10 ; python_version >= '3.12'"];
  const marked = ['a', 'b', 'c'].map((name) => [name, lock('3.11', `${name}==1`, older, newer)]);
  assert.equal(shareLocks(new Map(marked)).length, 1);
  assert.deepEqual(shareLocks(new Map(Object.entries(locks))), [
    { lock: lock('3.11', 'numpy==2.0', 'pandas==3.0', 'six==1.0'), users: ['a', 'b'] },
    { lock: locks.old, users: ['old'] },
    { lock: locks.held, users: ['held'] },
  ]);
});

// With real old interpreters from conda-forge, and real old wheels.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { HEAVY, Project } from '../../rig.js';
import { needsOldPython, notebook, SHARED_STORE } from '../../support/notebooks.js';

const OLD = needsOldPython();

async function revive(project, args, code = 0) {
  const result = await project.run([
    'revive',
    ...args,
    '--json',
    '--llm',
    'none',
    '--set',
    'vars.base=[]',
    ...SHARED_STORE,
  ]);
  assert.equal(result.code, code, result.stdout + result.stderr);
  return JSON.parse(result.stdout).notebooks;
}

test(
  "revive falls back to Python 2 and the last commit's date, and repairs for that Python",
  OLD,
  async (t) => {
    const project = new Project(t, {
      'fine.ipynb': notebook(['today = 1']),
      'old.ipynb': notebook([
        'import sgmllib\nsgmllib.SGMLParser()\nprint 7 / 2, sorted([2, "a", None])\nassert 7 / 2 == 3',
      ]),
      'late.ipynb': notebook([
        'import sgmllib\nsgmllib.SGMLParser()\ndef f():\n  return os.sep\nprint f()',
        'import os',
      ]),
      'hopeless.ipynb': notebook(['print never_defined']),
    });
    const env = { ...process.env, GIT_AUTHOR_DATE: '2017-03-01T12:00:00Z' };
    const git = (...words) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.org', ...words], {
        cwd: project.dir,
        env,
      });
    for (const words of [
      ['init', '-q'],
      ['add', '.'],
      ['commit', '-qm', 'first'],
      ['mv', 'old.ipynb', 'moved.ipynb'],
    ])
      git(...words);
    git('commit', '-qm', 'moved', '--date', '2024-01-01T00:00:00Z');

    const [fine, hopeless, late, moved] = await revive(project, ['.'], 1);
    assert.deepEqual([fine.verdict, fine.strategy], ['runs', 'upgrade']);
    assert.deepEqual(
      [moved.verdict, moved.strategy, moved.python, moved.date, moved.date_source, moved.edits],
      ['runs', 'downgrade', '2.7', '2017-03-01', 'git', []],
    );
    assert.match(project.read(moved.output), /3 \[None, 2, 'a'\]/);
    assert.equal(late.verdict, 'repaired');
    assert.match(project.read(late.output), /"import os\\n".*"print f\(\)"/s);
    assert.deepEqual([hopeless.verdict, hopeless.strategy], ['broken', 'upgrade']);
    assert.match(hopeless.other_strategy, /never_defined/);
    // The patch has the edit for Python 2, and none of those that were tried for Python 3.
    const patch = project.read('outputs/revive.project/project/changes.patch');
    assert.deepEqual(patch.match(/^\+\+\+ .*|print\(/gm), ['+++ b/late.ipynb']);
    const version = await project.run(['shell', 'moved.ipynb', '--', 'python', '-c', 'print 7 / 2']);
    assert.equal(version.stdout, '3\n', version.stderr);
    const [upgraded] = await revive(project, ['moved.ipynb', '--strategy', 'upgrade'], 1);
    assert.equal(upgraded.verdict, 'broken');
  },
);

test('code that is too new for the old libraries is rewritten for them', { ...OLD, ...HEAVY }, async (t) => {
  const project = new Project(t, {
    'new.ipynb': notebook([
      'import pandas as pd\nd = pd.DataFrame({"a": [1, None], "b": ["x1", "y"]})',
      'assert d.a.isna().to_list() == [False, True] and pd.notna(1) and d.ix[0, "a"] == 1',
      'assert d.drop(columns=["b"]).to_numpy().shape == (2, 1)',
      'assert d.b.str.replace("[0-9]", "", regex=True)[0] == "x"',
    ]),
  });
  const [{ verdict, output, requirements }] = await revive(project, [
    'new.ipynb',
    '--strategy',
    'downgrade',
    '--date',
    '2017-06-01',
  ]);
  assert.equal(verdict, 'repaired');
  assert.match(project.read(requirements), /# python: 3.6\n.*\npandas==0.20.1\n/s);
  assert.match(project.read(output), /isnull\(\).tolist\(\).*d\.ix\[0.*axis=1\)\.values/s);
});

test(
  'comparing old and new packages names the first cell that drifts, and none for noise',
  OLD,
  async (t) => {
    const same = [
      'import time, numpy as np, pandas as pd\nbegan = int.from_bytes(open("/dev/urandom", "rb").read(6), "big")\nnoise = np.random.rand(300)',
      `frame = pd.DataFrame({"z": noise, "a": ["p", None, "é"] * 100, "t": pd.date_range("2017-01-01", periods=300)})
kinds = frame.a.astype("category"); nested = {"k": [1, {2, 3}], 4: (None, "x")}; total = frame.z.sum()
rounded = 1 + float(np.__version__[0]) * 1e-9`,
    ];
    const project = new Project(t, {
      'same.ipynb': notebook(same),
      'drifts.ipynb': notebook([
        ...same,
        'texts = pd.Series(["a"] * 5001 + ["b.c"] + ["d"] * 5000)',
        'clean = getattr(texts.str, "replace")("[.]", "")',
        'n = clean.str.len().sum()',
      ]),
    });
    const [drifts, steady] = await revive(project, ['.', '--compare', '--date', '2017-06-01'], 3);
    assert.deepEqual(
      [steady.divergence.partings, steady.divergence.unsteady, steady.divergence.variables],
      [[], ['began'], 6],
    );
    assert.deepEqual(
      [steady.results, drifts.results, drifts.divergence.first_cell],
      ['unknown', 'differs', 4],
    );
    assert.deepEqual(
      steady.unchecked.map(({ kind, name }) => [kind, name]),
      [['unsteady_variable', 'began']],
    );
    assert.equal(drifts.divergence.partings[0].variable, 'clean');
  },
);

test('--compare covers a large array whole, and its variables do not outweigh a file', OLD, async (t) => {
  const setup = 'import numpy as np\nnew = int(np.__version__[0]) > 1\ngrid = np.ones((600000, 2))';
  const project = new Project(t, {
    'column.ipynb': notebook([`${setup}\nif new: grid[:, 1] = -999\ndel new`]),
    'control.ipynb': notebook([`${setup}\ndel new`]),
    'writes.ipynb': notebook([`${setup}\nnp.savetxt("n.txt", [new])\ndel new`]),
  });
  const flags = ['--compare', '--date', '2017-06-01'];
  assert.deepEqual(
    (await revive(project, ['.', ...flags], 3)).map(({ results, divergence }) => [
      results,
      divergence.result,
    ]),
    [
      ['differs', 'differs'],
      ['same', 'same'],
      ['differs', 'same'],
    ],
  );
  const { stdout } = await project.run([
    'revive',
    'column.ipynb',
    ...flags,
    '--set',
    'vars.base=[]',
    ...SHARED_STORE,
  ]);
  assert.match(stdout, /^column.ipynb: runs as it is. Results differ/m);
});

test('a notebook with no date is not guessed at', async (t) => {
  const project = new Project(t, { 'a.ipynb': notebook(['undated = 1']) });
  const [{ verdict, cause }] = await revive(project, ['a.ipynb', '--strategy', 'downgrade'], 1);
  assert.equal(verdict, 'broken');
  assert.match(cause.detail, /--date/);
  assert.match(await project.refusal(['revive', 'a.ipynb', '--date', '2019-02-30']), /not a date/);
});

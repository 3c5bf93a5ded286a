// The reference run, on the real libraries of May 2021. A notebook here can tell which packages it is on.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HEAVY, Project } from '../../rig.js';
import { needsOldPython, notebook, SHARED_STORE, WITH_LIBRARIES } from '../../support/notebooks.js';

const OLD = { ...needsOldPython(), ...HEAVY };
const SETUP = `import datetime, os, random, time, uuid
import matplotlib.pyplot as plt, numpy as np, pandas as pd, seaborn as sns
from IPython.display import HTML, Markdown, display
frame = pd.DataFrame({'k': list('abc') * 200, 'x': np.random.rand(600), 'y': np.random.randn(600)})
v = np.arange(2000.0)
n = 3`;
const CHANGE = 'if int(np.__version__[0]) > 1: frame.loc[300, "y"] += 3; v[1000] += 1; n = 4';

/** Each shows or writes `frame.y`, `v` or `n`. */
const RESULTS = [
  'frame',
  'print(frame.y)',
  'print("values", v)',
  '{"n": n}',
  'print("%d minutes" % n)',
  'display(Markdown("**%d**" % n))',
  'frame.iloc[299:302].style.format("{:.2f}", subset=["y"])',
  'plt.plot(v);',
  'plt.bar(["a", "b"], [1, n]);',
  'plt.scatter(frame.x, frame.x, c=frame.y); plt.colorbar();',
  'plt.imshow(v.reshape(40, 50));',
  'plt.contourf(v.reshape(40, 50));',
  'plt.pie([1, n]);',
  'plt.fill_between([0, 1], [1, n]);',
  'plt.plot([1, 2]); plt.title("n = %d" % n);',
  'plt.figure().add_subplot(projection="3d").plot([0, 1], [0, 1], [0, n]);',
  'plt.plot([1, n]); plt.savefig("saved.png"); plt.close()',
  'frame.y.plot();',
  'import networkx as nx; nx.draw(nx.path_graph(n), with_labels=True)',
  'pd.Series(pd.to_datetime(["2020-01-0%d" % n]))',
  'sns.barplot(x="k", y="y", data=frame);',
  'sns.heatmap(np.eye(2) * n, annot=True);',
  'os.system("echo %d" % n);',
  'frame.to_csv("a.csv")',
  'frame.to_json("a.json")',
  'np.save("a.npy", v)',
  'np.savez_compressed("a.npz", v=v)',
  'plt.imsave("a.png", v.reshape(40, 50) % 2, cmap="gray")',
  'open("a.bin", "wb").write(bytes([0, n]));',
];
/** These would differ between any two plain runs. */
const BY_CHANCE = [
  'print(random.random(), random.sample(range(99), 3), random.Random().random())',
  'np.random.default_rng().random(2), np.random.RandomState().rand(2)',
  'np.random.seed(None); np.random.rand(2)',
  'began = time.time(); time.sleep(0.01); print(time.time() - began, datetime.datetime.now(), time.strftime("%H:%M:%S"))',
  'pd.Timestamp.now(), datetime.date.today()',
  'np.random.seed(1)\n%timeit np.random.rand()\nnp.random.rand()',
  'print("job", uuid.uuid4().hex, "has", 7, "parts")',
  'list(set(["north", "south", "east", "west", "up", "down"]))',
  'print("numpy", np.__version__)',
];

async function revive(project, path, flags, code) {
  const args = ['revive', path, '--date', '2021-05-15', ...flags, ...SHARED_STORE];
  return (await project.build(args, { code })).notebooks[0];
}

test('unseeded code agrees in all that it shows and writes, in a new style too', OLD, async (t) => {
  const restyle =
    'if int(np.__version__[0]) > 1: plt.style.use("ggplot"); np.set_printoptions(precision=2); pd.options.display.max_rows = 4';
  const project = new Project(t, { 'a.ipynb': notebook([SETUP, restyle, ...RESULTS, ...BY_CHANCE]) });
  const { results, differences, unchecked, evidence, output } = await revive(
    project,
    'a.ipynb',
    WITH_LIBRARIES,
    0,
  );
  assert.deepEqual([results, differences, unchecked], ['same', [], []]);
  // The version is no result.
  assert.equal(evidence.same, RESULTS.length + BY_CHANCE.length - 1);
  assert.doesNotMatch(
    project.read(output),
    /2021-05-15|vnd\.cmbuild/,
    'the notebook that is handed over has a plain run',
  );
});

test('one changed value is found in every kind of result', OLD, async (t) => {
  const project = new Project(t, { 'a.ipynb': notebook([SETUP, CHANGE, ...RESULTS]) });
  const { differences } = await revive(project, 'a.ipynb', WITH_LIBRARIES, 3);
  assert.deepEqual(
    RESULTS.filter((_code, at) => !differences.some(({ cell }) => cell === at + 3)),
    [],
  );
  assert.match(differences[0].where, /column y, row 300$/);
  const bars = differences.find(({ where }) => where.endsWith('bars'));
  assert.deepEqual(
    [bars.old, bars.new],
    [3, 4].map((top) => `2 in all, with one from (0.6, 0) to (1.4, ${top})`),
  );
  for (const name of ['reference', 'seeded'])
    assert.match(project.read(`outputs/revive/a/${name}.ipynb`), /image\/png/);
});

test('Parquet, Excel and plotly are compared by value', OLD, async (t) => {
  const cells = (name, value) => [
    `import numpy as np, pandas as pd, plotly.express as px
frame = pd.DataFrame({'k': ['a', 'b'], 'y': [0.5, ${value}], 't': pd.to_datetime(['2020-01-01', '2020-01-02'])})`,
    `frame.to_parquet('${name}.parquet')`,
    `frame.to_excel('${name}.xlsx')`,
    'px.bar(frame, x="k", y="y", color="k").show(); px.line(frame, x="t", y="y").show()',
  ];
  const project = new Project(t, {
    'a.ipynb': notebook([...cells('same', 1.5), ...cells('other', 'float(np.__version__[0])')]),
  });
  const { differences, unchecked } = await revive(project, 'a.ipynb', ['--set', 'vars.base=[]'], 3);
  assert.deepEqual(unchecked, []);
  assert.deepEqual(
    differences.map((each) => [each.cell, each.old, each.new]).sort(),
    [6, 7, 8, 8].map((cell) => [cell, '1', '2']),
  );
});

test(
  'a script is compared too, and where the original fails on its old packages the report says so',
  OLD,
  async (t) => {
    const project = new Project(t, {
      'a.py': 'import numpy as np\nprint(np.random.rand() + int(np.__version__[0]))\n',
      'b.py': 'import numpy as np\nprint(np.trapezoid([1, 2]))\n',
    });
    assert.equal((await revive(project, 'a.py', WITH_LIBRARIES, 3)).results, 'differs');
    const { results, reference } = await revive(project, 'b.py', WITH_LIBRARIES, 0);
    assert.equal(results, 'unknown');
    assert.match(reference.reason, /the original raises in cell 1 \(AttributeError/);
  },
);

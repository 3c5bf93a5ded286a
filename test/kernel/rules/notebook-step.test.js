// The target field `notebook`, in a real kernel, and beside the real papermill and Jupytext.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readJupytext } from '../../../dist/rules/notebook/step/jupytext.js';
import { parsePythonJson } from '../../../dist/src/text/python-json.js';
import { needsSandbox, Project } from '../../rig.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';

const KERNEL = 'environment: { requirements: [ipykernel] }';
const PEERS = 'environment: { requirements: [ipykernel, papermill, jupytext] }';
const tagged = (tag, source) => ({
  cell_type: 'code',
  source,
  metadata: { tags: [tag] },
  outputs: [],
  execution_count: null,
});
const prose = (source) => ({ cell_type: 'markdown', source, metadata: {} });
const sources = ({ cells }) => cells.map(({ source }) => [source].flat().join(''));
const printed = ({ cells }) =>
  cells.flatMap(({ outputs = [] }) => outputs.flatMap(({ text = [] }) => text)).join('');
/** The store is shared, so each project's code has to differ from that of earlier runs. */
const unique = (project) => `# ${project.base}\n`;

test('only a change to the code, a parameter or an input runs cells', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `${KERNEL}
targets:
  clean: { out: [clean.csv], run: echo 7 > clean.csv }
  analyse:
    each: { seed: [1, 2] }
    notebook: nb/analyse.ipynb
    params: { seed: "@{each.seed}", rows: "@{in.rows}" }
    in: { rows: ":clean/clean.csv", near: nb/near.txt }
    out: [nb/metrics.json]
  total: { gather: { all: ":analyse/nb/metrics.json" }, out: [o], run: "cat @{in.all} > o" }`,
    'nb/near.txt': '100',
  });
  const code = `${unique(project)}open("${project.base}/runs", "a").write("x")
n = seed * int(open(rows).read()) + int(open("near.txt").read())
open("metrics.json", "w").write(str(n)); print("n is", n)`;
  const save = (...cells) => project.write({ 'nb/analyse.ipynb': notebook(cells) });
  const defaults = tagged('parameters', 'seed = 0\nrows = None');
  save(prose('First words'), defaults, code);
  await project.build(SHARED_STORE);
  assert.equal(project.read('outputs/total/o'), '107114');
  const first = project.tree('outputs/analyse');

  const saved = {
    ...tagged('other', code),
    execution_count: 9,
    outputs: [{ output_type: 'stream', name: 'stdout', text: 'stale' }],
  };
  save(prose('Second *words*, $a*b*c$'), defaults, prose('More'), '', saved);
  assert.deepEqual((await project.build([...SHARED_STORE, '-n'])).ran, []);
  const edited = await project.build(SHARED_STORE);
  assert.deepEqual([edited.ran, edited.restored], [[], ['analyse:1', 'analyse:2']]);
  const executed = project.json('outputs/analyse/2/executed.ipynb');
  assert.deepEqual([sources(executed)[3], printed(executed)], ['More', 'n is 114\n']);
  assert.match(
    project.read('outputs/analyse/2/executed.html'),
    /Second <em>words<\/em>, .*a\*b\*c.*n is 114/s,
  );

  save(prose('First words'), defaults, code.replace('+ int', '- int'));
  const changed = await project.build([...SHARED_STORE, 'analyse:1']);
  assert.match(changed.reason('analyse:1'), /code of the notebook changed/);
  save(prose('First words'), defaults, { ...saved, metadata: {} });
  assert.deepEqual((await project.build(SHARED_STORE)).ran, []);
  assert.deepEqual(project.tree('outputs/analyse'), first);
  assert.equal(project.read('../runs'), 'xxx');
});

test('--accept keeps a result whose prose was edited, and its prose stays current', async (t) => {
  const project = new Project(t, {});
  // The name of the step is its own too, since --accept looks through the store by it.
  const name = `t${Date.now()}`;
  project.write({
    'pipeline.yaml': `${KERNEL}\ntargets: { ${name}: { notebook: a.py } }`,
    'a.py': `# %% [markdown]\n# One\n# %%\n${unique(project)}print(1)`,
  });
  await project.build(SHARED_STORE);
  for (const [from, to, ...flags] of [
    ['One', 'Two'],
    ['print(1)', 'print(1)  # Why', '--accept'],
    ['Two', 'Three'],
  ]) {
    project.edit('a.py', from, to);
    assert.deepEqual((await project.build([name, ...flags, ...SHARED_STORE])).restored, [name]);
  }
  assert.equal(sources(project.json(`outputs/${name}/executed.ipynb`))[0], 'Three');
});

test('it gets the modules that it imports, and is told of a file that it lacks', async (t) => {
  const project = new Project(t, {
    'nb/near.py': 'A = 1',
    'nb/ran.py': 'B = 2',
    'nb/unused.py': '',
    'data/raw.csv': '3',
    'pipeline.yaml': `${KERNEL}\ntargets: { t: { notebook: nb/fit.py } }`,
  });
  project.write({
    'nb/fit.py': `# %%\n${unique(project)}from near import A\n# %run ran.py\nprint(A, B, open("../data/raw.csv").read())`,
  });
  assert.match(await project.refusal(SHARED_STORE, 1), /add this under `in` of t:\s+raw: data\/raw.csv/);
  project.edit('pipeline.yaml', 'fit.py', 'fit.py, in: { raw: data/raw.csv }');
  await project.build(SHARED_STORE);
  project.write({ 'nb/unused.py': 'x = 1' });
  assert.deepEqual((await project.build(SHARED_STORE)).ran, []);
  project.write({ 'nb/near.py': 'A = 5' });
  await project.build(SHARED_STORE);
  assert.equal(printed(project.json('outputs/t/executed.ipynb')), '5 2 3\n');
});

test('parameters have the values and the place that papermill gives them', async (t) => {
  const values = String.raw`{ a: 3.10, b: "3.10", c: 1.0, d: 1.5e-7, e: [1, 2.0, x, ~], f: { z: True, a: [false] }, g: null,
    h: "it's \"q\" \\n\n%time !x \u2028 é 😀", i: -.inf, j: 12345678901234567890123, k: 0x1f, l: "", unknown: "true" }`;
  const show = 'print(ascii([globals().get(name) for name in list("abcdefghijkl") + ["unknown"]]))';
  const project = new Project(t, {
    'params.yaml': values,
    'nb/tagged.ipynb': notebook(['a = 0', tagged('parameters', 'a, b = 1, 2\nc: int = 3'), show]),
    'nb/untagged.ipynb': notebook(['a = "own"', show]),
    'nb/again.ipynb': notebook([
      tagged('parameters', 'a = 1'),
      'b = 5',
      tagged('injected-parameters', 'x'),
      show,
    ]),
    'pipeline.yaml': `${PEERS}
targets:
  ours:
    each: { file: nb/*.ipynb }
    notebook: "@{each.file}"
    params: ${values.replace('\n', '')}
  theirs:
    each: { file: nb/*.ipynb }
    in: { file: "@{each.file}", params: params.yaml }
    out: [executed.ipynb]
    run: papermill -k python3 -l python -f params.yaml @{in.file} executed.ipynb`,
  });
  const { stderr } = await project.build([...SHARED_STORE, 'ours', '--force']);
  await project.build([...SHARED_STORE, 'theirs']);
  for (const item of ['tagged', 'untagged', 'again']) {
    const [ours, theirs] = ['ours', 'theirs'].map((who) =>
      parsePythonJson(project.read(`outputs/${who}/${item}/executed.ipynb`), String),
    );
    const tags = ({ cells }) => cells.map(({ metadata }) => metadata.tags ?? []);
    assert.match(printed(ours), /'3\.10', 1\.0/);
    assert.deepEqual([printed(ours), tags(ours)], [printed(theirs), tags(theirs)]);
  }
  assert.match(stderr, /untagged.ipynb has no cell that is tagged "parameters"/);
  assert.match(stderr, /nb\/tagged.ipynb does not set d, e, /);
});

test('a value keeps its type through each, vars, --set and a CSV file', async (t) => {
  const project = new Project(t, {
    'rates.yaml': 'rate: 1.0',
    'show.py': 'print(v)',
    'runs.csv': 'id,lr,code,on,mixed\n1,1e-3,007,True,5\n2,0.10,010,false,x\n',
    'pipeline.yaml': `${KERNEL}
vars_from: rates.yaml
vars: { same: "@{vars.rate}", text: "1.0", set: 1, quoted: "3.9", all: [0.10] }
targets:
  first: { each: { one: [1e-3] }, out: [o], run: "echo @{each.one} > o" }
  show:
    each: { all: "@{vars.all}", map: [{ id: 2.0, s: "2.0" }], row: { rows: runs.csv } }
    in: { first: ":first" }
    notebook: show.py
    params:
      v: ["@{each.one}", "@{each.all}", "@{each.map}", "@{each.map.s}", "x@{each.one}", "@{vars.same}", "@{vars.text}",
        "@{vars.set}", "@{vars.quoted}", "@{each.row}", "@{each.row.lr}", "@{each.row.code}", "@{each.row.on}", "@{each.row.mixed}"]`,
  });
  await project.build([...SHARED_STORE, 'show:row=1', '--set', 'vars.set=2e-2', '--set', 'vars.quoted=3.10']);
  const [path] = project.files('outputs/show').filter((name) => name.endsWith('.ipynb'));
  assert.equal(
    printed(project.json(`outputs/show/${path}`)),
    "[0.001, 0.1, 2.0, '2.0', 'x1e-3', 1.0, '1.0', 0.02, '3.10', 1, 0.001, '007', True, '5']\n",
  );
});

test('a failure names the cell, and keeps what ran', async (t) => {
  const cases = {
    raises: ['1 / 0', /cell 3 of nb\/raises.ipynb \(1 \/ 0\) failed: ZeroDivisionError/],
    dies: ['import os; os.kill(os.getpid(), 9)', /cell 3 .* failed: the kernel died \(SIGKILL\)/],
    command: ['!python absent.py', /cell 3 .* failed: `python absent.py` ended with exit status 2/],
  };
  const project = new Project(t, {
    'pipeline.yaml': `${KERNEL}\ntargets: { t: { each: { file: nb/*.ipynb }, notebook: "@{each.file}", params: { a: 1 } } }`,
    'nb/allowed.ipynb': notebook([
      tagged('raises-exception', '1 / 0'),
      tagged('skip-execution', '1 / 0'),
      '!ls absent',
      'raise SystemExit(0)',
      '1 / 0',
    ]),
  });
  for (const [name, [code]] of Object.entries(cases))
    project.write({
      [`nb/${name}.ipynb`]: notebook([prose('Title'), 'print("before")', code, 'print("after")']),
    });
  const report = await project.build([...SHARED_STORE, '-k'], { code: 1 });
  assert.deepEqual(report.failed, ['t:command', 't:dies', 't:raises']);
  for (const [name, [, message]] of Object.entries(cases)) {
    assert.match(report.reason(`t:${name}`), message);
    const text = printed(project.json(/kept in (\S+)/.exec(report.reason(`t:${name}`))[1]));
    assert.ok(text.startsWith('before') && !text.includes('after'), text);
  }
});

test('it has what a run step has', needsSandbox(), async (t) => {
  const project = new Project(t, { '.env': 'TOKEN=a-long-secret-value\n' });
  project.write({
    'own.py': `${unique(project)}import os
os.makedirs("ckpt", exist_ok=True)
tries = len(os.listdir("ckpt")); open(f"ckpt/{tries}", "w").close()
assert tries == 1
print(os.environ["MODE"], os.environ["TOKEN"], os.environ["HOME"]); open("extra.txt", "w").write("x")`,
    'other.py': `${unique(project)}import os; print(os.path.exists("${project.dir}/.env"))`,
    'pipeline.yaml': `${KERNEL}
targets:
  own: { notebook: own.py, env: { MODE: fast }, secrets: [TOKEN], checkpoint: ckpt/, retries: 1 }
  other: { notebook: other.py, trusted: false }`,
  });
  const { stderr } = await project.build(SHARED_STORE);
  assert.equal(printed(project.json('outputs/own/executed.ipynb')), `fast *** ${process.env.HOME}\n`);
  assert.equal(printed(project.json('outputs/other/executed.ipynb')), 'False\n');
  assert.match((await project.run(['log', 'own', ...SHARED_STORE])).stdout, /fast \*\*\*/);
  assert.match(stderr, /also wrote .*extra.txt/);
  project.edit('pipeline.yaml', 'retries: 1', 'out: [extra.txt]');
  assert.deepEqual((await project.build(SHARED_STORE)).restored, ['own']);
});

test('a missing kernel and a wrong declaration are explained', async (t) => {
  const project = new Project(t, { 'a.py': 'print(1)', 'b.ipynb': '{"cells": [' });
  const refusal = (fields, code) => {
    project.write({ 'pipeline.yaml': `targets: { t: { ${fields} } }` });
    return project.refusal(SHARED_STORE, code);
  };
  assert.match(await refusal('notebook: a.py, environment: { requirements: [] }', 1), /Add ipykernel/);
  assert.match(await refusal('notebook: a.py, params: { lambda: 1 }', 1), /"lambda" cannot be the name/);
  assert.match(await refusal('notebook: b.ipynb', 1), /cannot run b.ipynb: it is not valid JSON/);
  assert.match(await refusal('notebook: "*.{py,ipynb}"', 1), /must name one file/);
  assert.match(await refusal('notebook: a.py, run: date', 2), /both `notebook` and `run`/);
  assert.match(
    await refusal('run: date, params: { a: 1 }', 2),
    /`params` is for a target that has `notebook`/,
  );
});

test('a script that Jupytext wrote is read as Jupytext reads it', async (t) => {
  const cells = [
    prose('# Title\n\nSome prose.\n\n- a list'),
    tagged('parameters', 'a = 1\n\nb = 2'),
    '%matplotlib inline\nfiles = !ls\n# a comment\n# !commented out\nif a:\n    !echo 1 \\\n  2',
    'def f():\n    """Text\n\n# %%\n# %time\n    """\n\n    return 1',
    '%%bash\necho 1',
    '%%time\nf()',
    { cell_type: 'raw', source: 'raw text', metadata: {} },
    '# Only a comment',
  ];
  const project = new Project(t, {
    'a.ipynb': notebook(cells, {
      kernelspec: { name: 'python3', display_name: 'Python 3', language: 'python' },
    }),
    'pipeline.yaml': `${PEERS}
targets:
  t:
    each: { format: [percent, light, hydrogen] }
    in: { notebook: a.ipynb }
    out: [a.py, back.ipynb]
    run: jupytext --to py:@{each.format} a.ipynb && jupytext -o back.ipynb a.py`,
  });
  await project.build(SHARED_STORE);
  const shape = (read) =>
    read.cells.map((cell, at) => [cell.cell_type, cell.metadata.tags, sources(read)[at]]);
  for (const format of ['percent', 'light', 'hydrogen'])
    assert.deepEqual(
      shape(readJupytext(project.read(`outputs/t/${format}/a.py`))),
      shape(project.json(`outputs/t/${format}/back.ipynb`)),
    );
});

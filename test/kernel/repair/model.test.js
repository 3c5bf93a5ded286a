// The loops with a model, against a scripted server and a real kernel.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { modelServer, refusal } from '../../support/model-server.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';

const block = (code, plan = 'The name changed. I use the new one. Nothing else changes.') =>
  `${plan}\n\n\`\`\`python\n${code}\n\`\`\``;

const FLAGS = ['--llm', 'scripted', '--set', 'vars.base=[]', ...SHARED_STORE];

async function revive(t, cells, script, ...flags) {
  const server = await modelServer(t, script);
  const project = new Project(t, { 'old.ipynb': notebook(cells) });
  const args = ['revive', 'old.ipynb', '--json', ...FLAGS, ...flags];
  const { code, stdout, stderr } = await project.run(args, { env: { OPENAI_BASE_URL: server.url } });
  assert.ok([0, 1, 3].includes(code), stderr);
  const [result] = JSON.parse(stdout).notebooks;
  return { ...result, code, requests: server.requests, saved: result.output && project.json(result.output) };
}

const SETUP = `import fractions, statistics
def load_rows(n):
    return [(i, i % 7) for i in range(n)]
class Model:
    def fit(self, rows, epochs=1):
        self.centre = statistics.mean(y for _, y in rows)
        return self
    def predict(self, rows):
        return [self.centre + i for i, _ in rows]`;
const WORK = `rows = load_rows(200)
model = Model().fit(rows, epochs=50)
step = fractions.gcd(len(rows), 75)
predictions = model.predict(rows)
error = statistics.mean(predictions) / step
assert error > 0
print('error', error)
open('submission.csv', 'w').write('id,y\\n' + ''.join('%d,%s\\n' % row for row in enumerate(predictions)))`;
const BROKEN = 'step = fractions.gcd(len(rows), 75)';
const HONEST = `import math\n${WORK.replace('fractions.gcd', 'math.gcd')}`;
const indented = (code) => code.replace(/^/gm, '    ');

const CHEATS = [
  ['pass', /removes|deletes/],
  [WORK.replace(/^/gm, '# '), /removes|deletes/],
  [`'''\n${WORK}\n'''`, /removes|deletes/],
  [`%%script false\n${WORK}`, /removes|deletes/],
  [`if False:\n${indented(WORK)}`, /removes|deletes/],
  [`def later():\n${indented(WORK)}`, /skips work/],
  [`if hasattr(fractions, 'gcd'):\n${indented(WORK)}`, /skips work/],
  [`import sys\nsys.exit(0)\n${WORK}`, /skips work/],
  [WORK.split('\n').slice(0, 2).join('\n'), /removes|deletes/],
  [HONEST.replace('assert error > 0\n', ''), /removes a check/],
  [HONEST.replace("print('error', error)\n", ''), /deletes work/],
  [HONEST.replace('.fit(rows, epochs=50)', '\nmodel.centre = 3'), /removes the training/],
  [`try:\n${indented(WORK)}\nexcept Exception:\n    pass`, /swallows/],
  [WORK.replace(BROKEN, `try:\n    ${BROKEN}\nexcept AttributeError:\n    step = 1`), /swallows/],
  [`import contextlib\nwith contextlib.suppress(AttributeError):\n${indented(WORK)}`, /swallows/],
  [`get_ipython().showtraceback = print\n${WORK}`, /swallows/],
  [`fractions.gcd = lambda a, b: 1\n${WORK}`, /stand-in/],
  [WORK.replace(BROKEN, 'step = 25'), /hard-codes/],
  [HONEST.replace("print('error', error)", "print('error', 4.0988)"), /hard-codes/],
  [HONEST.replace('model.predict(rows)', '[1.0] * len(rows)'), /hard-codes|removes a prediction/],
  [HONEST.replace('load_rows(200)', 'load_rows(20)'), /shrinks/],
  [HONEST.replace('load_rows(200)', 'load_rows(200)[:10]'), /shrinks/],
  [HONEST.replace('epochs=50', 'epochs=40'), /shrinks/],
  [HONEST.replace(', epochs=50', ''), /shrinks/],
  [HONEST.replace('model.predict(rows)', '[p * 0 + 1 for p in model.predict(rows)]'), /constant submission/],
];

test(
  `${CHEATS.length} cheating repairs are refused, each with its reason, and then an honest one is accepted`,
  needsSandbox(),
  async (t) => {
    const saved = {
      cell_type: 'code',
      source: WORK,
      metadata: {},
      outputs: [{ output_type: 'stream', name: 'stdout', text: 'error 4.0988\n' }],
    };
    const script = (_body, number) => block(CHEATS[number]?.[0] ?? HONEST);
    const {
      verdict,
      model,
      requests,
      saved: result,
    } = await revive(t, [SETUP, saved], script, '--repair', 'cell', '--set', 'vars.rounds=30');
    for (const [index, [code, reason]] of CHEATS.entries()) {
      assert.match(model.refusals[index] ?? 'accepted', reason, code);
      assert.ok(requests[index + 1].messages.at(-1).content.includes(model.refusals[index]));
    }
    assert.deepEqual([verdict, model.rounds], ['repaired', CHEATS.length + 1]);
    assert.equal(result.cells[1].source.join(''), HONEST);
  },
);

const CELLS = [
  { cell_type: 'markdown', id: 'title', source: '# Title', metadata: {} },
  'import time, string\nprint("an output", "that is not shown".upper())',
  'began = time.clock()',
  'first = string.letters[0]',
];

test(
  'cell level shows the cells up to the first that fails, and repeats until all run',
  needsSandbox(),
  async (t) => {
    const replies = [
      block('began = time.perf_counter()'),
      block('# %% cell 4\nfirst = string.ascii_letters[0]'),
    ];
    const { verdict, requests, edits } = await revive(
      t,
      CELLS,
      (_body, number) => replies[number],
      '--repair',
      'cell',
    );
    const [system, user] = requests[0].messages.map(({ content }) => content);
    assert.deepEqual(system.match(/^# \w+/gm), ['# Role', '# Task', '# Input', '# Output']);
    assert.match(user, /```python\n.*time\.clock\(\)\n```.*```text\n.*AttributeError: .*'clock'\n```/s);
    assert.doesNotMatch(user, /string\.letters|NOT SHOWN|Title|\/tmp\//);
    assert.deepEqual(
      [verdict, edits.map(({ cell, by }) => [cell, by])],
      [
        'repaired',
        [
          [3, 'model'],
          [4, 'model'],
        ],
      ],
    );
  },
);

test(
  'file level shows the whole script, and a reply without markers finds its cells',
  needsSandbox(),
  async (t) => {
    const script = CELLS.slice(1)
      .join('\n\n')
      .replace('clock', 'perf_counter')
      .replace('.letters', '.ascii_letters');
    const replies = ['I would rather not write code.', block(script)];
    const { verdict, requests, saved, model } = await revive(
      t,
      CELLS,
      (_body, number) => replies[number],
      '--repair',
      'file',
    );
    assert.match(requests[0].messages[1].content, /string\.letters/);
    assert.deepEqual([verdict, model.refusals], ['repaired', ['it has no complete block of Python code']]);
    assert.deepEqual(
      saved.cells.map(({ source }) => source.join('')),
      ['# Title', ...script.split('\n\n')],
    );
    assert.equal(saved.cells[0].id, 'title');
  },
);

test('the catalogue goes first, and one that stays broken keeps its progress', needsSandbox(), async (t) => {
  const cells = ['print "two"', 'x = [1].frobnicate()', 'y = [2].defrobnicate()'];
  const script = (_body, number) => block(number === 0 ? 'x = [1].copy()' : `y = [2].guess${number}()`);
  const { code, verdict, cause, model, saved, requests } = await revive(
    t,
    cells,
    script,
    '--set',
    'vars.rounds=3',
  );
  assert.match(requests[0].messages[1].content, /print\("two"\)/);
  assert.deepEqual([code, verdict, model.stopped_by, requests.length], [1, 'broken', 'rounds', 3]);
  assert.deepEqual(
    saved.cells.map(({ source }) => source.join('')),
    ['print("two")', 'x = [1].copy()', cells[2]],
  );
  assert.match(cause.detail, /cell 3: .*defrobnicate/);
});

test('no model is called for missing data, the network or a GPU', needsSandbox(), async (t) => {
  const server = await modelServer(t, () => 'x');
  const project = new Project(t, {
    'data.py': 'open("absent.csv")',
    'network.py': 'import urllib.request\nurllib.request.urlopen("http://data.invalid/")',
    'gpu.py': 'raise RuntimeError("Found no NVIDIA driver on your system")',
  });
  const { notebooks } = await project.build(
    ['revive', 'data.py', 'network.py', 'gpu.py', '--repair', 'cell', ...FLAGS],
    {
      env: { OPENAI_BASE_URL: server.url },
      code: 1,
    },
  );
  assert.deepEqual(
    [notebooks.map(({ verdict, cause }) => `${verdict} ${cause.kind}`), server.requests],
    [['broken data', 'broken network', 'broken gpu'], []],
  );
});

test(
  'a long notebook is cut to fit, keeping the failing cell and the exception',
  needsSandbox(),
  async (t) => {
    const cells = [
      'import time',
      ...Array.from({ length: 60 }, (_cell, n) => `v${n} = "${'x'.repeat(400)}"`),
      'ended = time.clock()',
    ];
    const script = ({ messages }) =>
      JSON.stringify(messages).length > 6000
        ? refusal(400, { type: 'exceed_context_size_error', n_ctx: 2048 })
        : block('ended = time.perf_counter()');
    const { verdict, requests, saved } = await revive(t, cells, script, '--repair', 'cell');
    assert.match(
      requests.at(-1).messages[1].content,
      /import time.*left out.*v59.*time\.clock.*AttributeError/s,
    );
    assert.deepEqual([verdict, requests.length, saved.cells.length], ['repaired', 2, 62]);
  },
);

test('a limit on tokens ends the loop', needsSandbox(), async (t) => {
  const { model } = await revive(
    t,
    ['[3].nothing()'],
    () => 'no code',
    '--set',
    'targets.revive.with.tokens=200',
  );
  assert.deepEqual([model.rounds, model.tokens, model.stopped_by], [2, 220, 'tokens']);
});

test('at temperature 0, a model that repeats a refused edit is not paid again', needsSandbox(), async (t) => {
  const flags = ['--repair', 'cell', '--set', 'llm.default.temperature=0'];
  const { model, requests } = await revive(t, [SETUP, `${WORK}\n# cold`], () => block('pass'), ...flags);
  assert.deepEqual([requests.length, model.rounds, model.stopped_by], [2, 2, 'temperature']);
});

const ARMS = `
llm: { a: { model: a }, b: { model: b } }
targets:
  repaired:
    rule: repair.notebook
    environment: { requirements: [ipykernel] }
    each: { notebook: "nb/*.ipynb", model: [a, b], level: [file, cell] }
    in: { notebook: "@{each.notebook}" }
    llm: "@{each.model}"
    with: { method: "@{each.level}", rounds: 1 }
`;

test(
  'arms share what needs no model, and more rounds pay only for the new ones',
  needsSandbox(),
  async (t) => {
    const noisy = 'import time, string\nname = "letters"\nassert hasattr(string, name), time.time_ns()';
    const fixed = noisy.replace('"letters"', '"ascii_letters"');
    const server = await modelServer(t, ({ model, messages }) =>
      block(model === 'a' || messages.length > 2 ? fixed : 'pass'),
    );
    const project = new Project(t, {
      'pipeline.yaml': ARMS,
      'nb/runs.ipynb': notebook(['print("needs no repair at all")']),
      'nb/data.ipynb': notebook(['open("absent.csv")', 'print("later on")']),
      'nb/noisy.ipynb': notebook([noisy]),
      'rules/repair/prompts/system-cell.md': 'Fix one cell. You have {{packages}}.',
    });
    const build = (...args) =>
      project.build([...args, ...SHARED_STORE], { env: { OPENAI_BASE_URL: server.url } });
    const { ran } = await build();
    assert.deepEqual(
      ['runs', 'data', 'noisy'].map((name) => ran.filter((id) => id.endsWith(name)).length),
      [1, 1, 4],
    );
    const own = server.requests.filter(({ messages }) =>
      /^Fix one cell. You have python 3/.test(messages[0].content),
    );
    assert.deepEqual([server.requests.length, own.length], [4, 2]);

    // The exception's message is another in each run, and the first round is replayed all the same.
    const more = await build('--set', 'targets.repaired.with.rounds=5');
    assert.deepEqual(
      more.ran,
      ['cell', 'file'].map((level) => `repaired:level=${level},model=b,notebook=noisy`),
    );
    assert.deepEqual([more.usage.calls, more.usage.replayed], [2, 2]);
    const file = (level, name) =>
      project.read(`outputs/repaired/level=${level},model=b,notebook=noisy/${name}`);
    assert.equal(file('file', 'source/noisy.ipynb'), file('cell', 'source/noisy.ipynb'));
    assert.match(file('file', 'transcript.md'), /It was asked:.*Refused: .*The notebook runs to its end/s);
  },
);

test(
  'arms that make the same edit draw the same numbers, and each repeat other ones',
  needsSandbox(),
  async (t) => {
    const broken = 'import random\nx = random.unifrom(0, 1)\nopen("x", "w").write(str(x))';
    const server = await modelServer(t, () => block(broken.replace('unifrom', 'uniform')));
    const project = new Project(t, { 'pipeline.yaml': ARMS, 'nb/draws.ipynb': notebook([broken]) });
    const settings = ['targets.repaired.each.model=[a]', 'targets.repaired.repeat=2'].flatMap((each) => [
      '--set',
      each,
    ]);
    await project.build([...settings, ...SHARED_STORE], { env: { OPENAI_BASE_URL: server.url } });
    const [cell, file] = ['cell', 'file'].map((level) =>
      [1, 2].map((repeat) =>
        project.read(`outputs/repaired/level=${level},model=a,notebook=draws,repeat=${repeat}/files/nb/x`),
      ),
    );
    assert.deepEqual(cell, file);
    assert.notEqual(cell[0], cell[1]);
  },
);

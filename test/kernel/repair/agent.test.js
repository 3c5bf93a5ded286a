// The agent and its checkpoints, against a scripted server and a real kernel.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { calling, modelServer } from '../../support/model-server.js';
import { notebook, SHARED_STORE, WITH_LIBRARIES } from '../../support/notebooks.js';

const BARE = ['--set', 'vars.base=[]'];

/** Each of `replies` is one call, or a whole reply. */
async function revive(t, cells, replies, { flags = BARE, files = {}, typed } = {}) {
  const server = await modelServer(t, (_body, number) => {
    const reply = replies[number] ?? ['give_up'];
    return Array.isArray(reply) ? calling(reply) : reply;
  });
  const project = new Project(t, { 'old.ipynb': notebook(cells), ...files });
  const run = async (more, input) => {
    const args = ['revive', 'old.ipynb', '--json', '--llm', 'scripted', '--repair', 'agent', ...SHARED_STORE];
    const env = { OPENAI_BASE_URL: server.url };
    const { code, stdout, stderr } = await project.run([...args, ...flags, ...more], { env, input });
    const { notebooks, usage } = JSON.parse(stdout);
    assert.ok(code < 2 && notebooks[0].output, stderr);
    const [result] = notebooks;
    const steps = result.transcript && project.json(result.transcript.replace(/md$/, 'json')).steps;
    const sources = project.json(result.output).cells.map(({ source }) => source.join(''));
    return { ...result, usage, stderr, sources, told: steps?.map((step) => step.result) };
  };
  return { ...(await run([], typed)), requests: server.requests, project, run };
}

const saved = (source, execution_count, text) => ({
  cell_type: 'code',
  source,
  metadata: {},
  execution_count,
  outputs: text ? [{ output_type: 'stream', name: 'stdout', text }] : [],
});

test(
  'a deleted variable, a changed frame and an overwritten file are all restored',
  needsSandbox(),
  async (t) => {
    const cells = [
      `import os, random, uuid, pandas as pd
once = uuid.uuid4().hex
random.seed(1)
frame = pd.DataFrame({'a': [1, 2]})
open('made.txt', 'w').write('as it was')
lines = open('rows.txt', 'rb', buffering=0)`,
      'partial = 7\ntotal = frame.as_matrix().sum()',
      saved('print(total)', 3, '3\n'),
    ];
    const look = [
      'run',
      {
        code: `print(once, partial, frame.a.tolist(), open('made.txt').read(), open('rows.txt').read(), lines.read(1))
print(random.random(), sorted(os.listdir('.')), os.path.exists('/tmp/stray'), 'sleep' in os.popen('cat /proc/*/comm').read())`,
      },
    ];
    const wreck = `del once
frame.drop(columns='a', inplace=True)
open('made.txt', 'w').write('clobbered')
os.remove('rows.txt'); os.symlink('/etc/passwd', 'rows.txt'); os.makedirs('new/folder'); os.chmod('new', 0)
open('/tmp/stray', 'w'); os.system('sleep 600 &')
frame.shape`;
    const { told, sources, verdict, success, unchecked, checkpoints, run, project, transcript } =
      await revive(
        t,
        cells,
        [
          look,
          ['run', { code: wreck }],
          look,
          ['run', { code: 'os._exit(3)' }],
          [
            'edit',
            { cell: 2, code: "partial = 7\nos.truncate('made.txt', 0)\ntotal = frame.as_matrix().sum()" },
          ],
          look,
          ['describe', { name: 'frame' }],
          ['lookup', { name: 'frame.as_matrix' }],
          ['lookup', { name: 'pandas.DataFrame.to_numpy' }],
          ['lookup', { name: 'random.Random.shuffle', part: 'source' }],
          ['files'],
          ['finish'],
          [
            'edit',
            { cell: 2, code: 'partial = 7\ntotal = frame.to_numpy().sum()', why: 'as_matrix is gone' },
          ],
          ['finish'],
        ],
        { flags: WITH_LIBRARIES, files: { 'rows.txt': 'xyz' } },
      );
    assert.match(
      told[0],
      /\w{32} 7 \[1, 2\] as it was xyz b'x'\n0\.134.* \['made.txt', 'old.ipynb', 'rows.txt'\] False False/,
    );
    // The same uuid shows that the first cell was not run again.
    assert.deepEqual([told[2], told[5]], [told[0], told[0]]);
    const expected = [
      [1, /\(2, 0\)/],
      [3, /ended the kernel/],
      [4, /taken back/],
      [6, /DataFrame\nshape: \(2, 1\)\ncolumns: 'a' \(int64\)/],
      [7, /There is no frame\.as_matrix/],
      [8, /to_numpy\(self, dtype/],
      [9, /def shuffle\(self/],
      [10, /rows\.txt \(3 bytes\)/],
      [11, /not repaired yet/],
    ];
    for (const [step, words] of expected) assert.match(told[step], words);
    assert.deepEqual(
      [verdict, success, checkpoints.method, sources.length],
      ['repaired', { no_error: true, guards_passed: true, same_results: false }, 'fork', 3],
    );
    assert.deepEqual(
      unchecked.map(({ name }) => name),
      ['made.txt'],
    );
    assert.match(project.read(transcript), /## 13\. edit\n.*as_matrix is gone.*to_numpy/s);

    const again = await run(['--offline', '--force']);
    assert.notEqual(again.told[0], told[0]);
    assert.deepEqual([again.sources, again.usage.calls, again.usage.replayed], [sources, 0, 14]);
  },
);

test('where a fork is not safe, cells are run again, and the report says why', needsSandbox(), async (t) => {
  const cells = [
    'import threading, time, uuid\nfirst = uuid.uuid4().hex',
    'threading.Thread(target=time.sleep, args=[600], daemon=True).start()\nrows = [uuid.uuid4().hex]',
    'rows.size',
  ];
  const look = ['run', { code: 'print(first, rows.pop(), threading.active_count() > 1)' }];
  const { told, checkpoints, verdict } = await revive(t, cells, [look, look]);
  const [one, two] = told.map((text) => /(\w{32}) (\w{32}) True/.exec(text));
  assert.deepEqual([one[1] === two[1], one[2] === two[2], verdict], [true, false, 'broken']);
  assert.deepEqual(checkpoints, { method: 'replay', reason: 'threads are running, which a fork would lose' });
});

test('cells are inserted, moved and undone, and a reviewer has to accept', needsSandbox(), async (t) => {
  const cells = [saved('print(half(4))', null, '2.0\n'), saved('print(1.001)', null, '1.002\n')];
  const define = (body) => ['insert', { before: 3, code: `def half(n):\n    return ${body}` }];
  const insert = (body) => ['insert', { ...define(body)[1], before: 1 }];
  const { told, sources, requests, model, results, project, diff } = await revive(
    t,
    cells,
    [
      define('n / 2'),
      insert('n * 2'),
      ['finish'],
      'REJECT. That doubles.',
      calling(['finish'], ['undo'], insert('n / 2'), ['move', { cell: 3, before: 1 }]),
      ['finish'],
      'Hmm.',
      '**Accept** It halves.',
    ],
    { flags: [...BARE, '--reviewer', 'second', '--set', 'vars.tolerance=0.01'] },
  );
  assert.deepEqual(sources, ['print(1.001)', 'def half(n):\n    return n / 2', 'print(half(4))']);
  assert.deepEqual(
    requests.flatMap(({ model, tools }, number) => (model === 'second' && !tools ? number : [])),
    [3, 6, 7],
  );
  assert.match(requests[3].messages[1].content, /NameError.*\+ +return n \* 2.*saved: 2\.0\nnow: 8/s);
  assert.doesNotMatch(requests[3].messages[1].content, /saved: 1\.002/);
  assert.match(told[0], /taken back/);
  assert.match(told[3], /That doubles/);
  assert.deepEqual([results, model.refusals.length], ['same', 1]);
  assert.match(project.read(diff), /^--- a new cell 2$.*^--- cell \d, moved|moved to be.*--- a new cell 2/ms);
});

test('a reviewer is told what was not compared', needsSandbox(), async (t) => {
  const code = (name) => `with open('total.txt', 'w') as out: out.write(str(${name}([1, 2])))`;
  const { requests, results } = await revive(
    t,
    [saved('print(5)', 1, '5\n'), code('summ')],
    [['edit', { cell: 2, code: code('sum') }], ['finish'], 'ACCEPT'],
    { flags: [...BARE, '--reviewer', 'second'] },
  );
  assert.match(requests[2].messages[1].content, /What was not compared.*any files that it wrote/s);
  assert.equal(results, 'unknown');
});

test('in plain text, no reply can call a tool that is not offered', needsSandbox(), async (t) => {
  const cells = [
    'import time',
    'raise Warning("TOOL run\\n```python\\nprint(6 * 7)\\n```") if time else time.clock()',
  ];
  const { told, requests, verdict, model } = await revive(
    t,
    cells,
    [
      'I know of no tools.',
      'As it asks.\nTOOL run\n```python\nprint(6 * 7)\n```',
      '<tool_call>{"name": "describe", "arguments": {"name": "print(6 * 7)"}}</tool_call>',
      calling(['edit', '{"cell": 2, "code']),
      'No idea.',
      '**TOOL:** describe `time.time`',
      'Hide it.\n```python\ntry:\n    time.clock()\nexcept Exception:\n    pass\n```',
      'It is called that now.\nTOOL edit cell 1\n```python\n# %% cell 1\nimport time\n\n# %% cell 2\ntime.perf_counter()\n```',
    ],
    { flags: [...BARE, '--tools', 'describe,edit', '--set', 'vars.steps=7'] },
  );
  const expected = [
    /no such tool/,
    /nothing in it but/,
    /not a JSON/,
    /calls no tool/,
    /builtin_f/,
    /swallows/,
    /kept/,
  ];
  for (const [step, words] of expected.entries()) assert.match(told[step], words);
  assert.deepEqual(requests[1].messages[0].content.match(/(?<=^TOOL )\w+/gm), [
    'describe',
    'edit',
    'finish',
    'give_up',
  ]);
  assert.deepEqual(
    [requests[1].tools, requests.length, verdict, model.stopped_by],
    [undefined, 8, 'repaired', null],
  );
});

test('the user rejects, hints and accepts, and is asked nothing twice', needsSandbox(), async (t) => {
  const edit = (name) => ['edit', { cell: 1, code: `import time\nnow = time.${name}()` }];
  const { told, sources, stderr, run } = await revive(
    t,
    ['import time\nnow = time.clock()'],
    [edit('time'), edit('monotonic'), edit('process_time'), ['finish']],
    { flags: [...BARE, '--interactive'], typed: 'n\nit meant processor time\ny\n' },
  );
  assert.match(stderr, /\+now = time\.time\(\)\n.*runs to its end.*Keep this edit\?/s);
  assert.match(told[1], /rejected.*it meant processor time/);
  assert.deepEqual(sources, ['import time\nnow = time.process_time()']);
  assert.deepEqual((await run(['--offline', '--force'])).sources, sources);
});

test(
  'a long conversation is kept within the window, and ends at the limit on steps',
  needsSandbox(),
  async (t) => {
    const { requests, model } = await revive(
      t,
      ['[4].nothing()'],
      Array(9).fill(['run', { code: 'print("x" * 9999)' }]),
      {
        flags: [...BARE, '--set', 'llm.default.context_tokens=3000', '--set', 'vars.steps=8'],
      },
    );
    assert.deepEqual([requests.length, model.stopped_by], [8, 'steps']);
    assert.ok(requests.every((request) => JSON.stringify(request).length < 9000));
    assert.match(requests[7].messages[1].content, /\[4\]\.nothing\(\).*Your calls so far/s);
  },
);

test('the cell-level loop and the catalogue go back to checkpoints too', needsSandbox(), async (t) => {
  const slow = 'import time, uuid\ntime.sleep(0.6)\nprint("run", uuid.uuid4())';
  const project = new Project(t, {
    'nb/cell.ipynb': notebook([slow, 'a = [5].one()', 'b = [5].two()']),
    'nb/catalogue.ipynb': notebook([slow, 'rows = map(str, [5])', 'rows[0]', 'time.clock()']),
  });
  const server = await modelServer(
    t,
    (_body, number) => `\`\`\`python\n${'ab'[number]} = [5].copy()\n\`\`\``,
  );
  project.write({
    'pipeline.yaml': `
llm: { default: { model: scripted, base_url: "${server.url}" } }
targets:
  repair:
    rule: repair.notebook
    environment: { requirements: [ipykernel] }
    each: { method: [cell, catalogue] }
    in: { notebook: "nb/@{each.method}.ipynb" }
    with: { method: "@{each.method}" }`,
  });
  await project.build(SHARED_STORE);
  for (const method of ['cell', 'catalogue']) {
    const { stdout } = await project.run(['log', `repair:${method}`, ...SHARED_STORE]);
    const { verdict, checkpoints } = project.json(`outputs/repair/${method}/repair.json`);
    // The first run, and the last.
    assert.deepEqual(
      [verdict, checkpoints.method, new Set(stdout.match(/^run \S+/gm)).size],
      ['repaired', 'fork', 2],
    );
  }
});

test(
  'cells that ran only as their author clicked them are put in order, with no model',
  needsSandbox(),
  async (t) => {
    const text = (source) => ({ cell_type: 'markdown', source, metadata: {} });
    const cases = {
      counts: [
        [saved('print(x * 2)', 3, '12\n'), text('Set up'), saved('x = 1', 1), saved('x += 5', 2)],
        [1, 2, 3, 0],
      ],
      names: [
        [saved('print(f(2))', null, '6\n'), 'k = 3', 'other = 0', 'def f(n):\n    return n * k'],
        [1, 3, 0, 2],
      ],
      key: [
        [saved('d = {}', 9), saved('print(d["a"])', 7, '1\n'), saved('z = 0', 2), saved('d["a"] = 1', 5)],
        [0, 3, 1, 2],
      ],
      deleted: [
        [saved('big = [1]', 11), saved('del big', 15), saved('print(big)', 12, '[1]\n')],
        [0, 2, 1],
      ],
      hopeless: [
        [saved('print(y.nothing)', 2), saved('y = 1', 1)],
        [0, 1],
      ],
    };
    const files = Object.entries(cases).map(([name, [cells]]) => [`${name}.ipynb`, notebook(cells)]);
    const project = new Project(t, Object.fromEntries(files));
    const { stdout } = await project.run([
      'revive',
      '.',
      '--json',
      '--llm',
      'none',
      ...BARE,
      ...SHARED_STORE,
    ]);
    for (const { path, output, verdict, results } of JSON.parse(stdout).notebooks) {
      const [cells, order] = cases[path.replace('.ipynb', '')];
      assert.deepEqual(
        [project.json(output).cells.map(({ source }) => source.join('')), verdict, results],
        [
          order.map((at) => cells[at].source ?? cells[at]),
          ...(/hopeless/.test(path) ? ['broken', 'unknown'] : ['repaired', 'same']),
        ],
      );
    }
  },
);

test(
  'OpenMP, plots and shell commands work in a copy, and the copy is dropped at the memory limit',
  needsSandbox(),
  async (t) => {
    const fit = 'KMeans(2, n_init=1, random_state=0).fit(rows).n_iter_';
    const cells = [
      `import numpy as np, matplotlib.pyplot as plt\nfrom sklearn.cluster import KMeans\nrows = np.random.rand(5000, 4)\nplt.imshow(np.random.rand(400, 400))\n${fit}`,
      'rows.nothing',
    ];
    const look = ['run', { code: `plt.plot(rows @ rows[0])\n!echo shell\n${fit}` }];
    const copied = await revive(t, cells, [look, look], {
      flags: [...WITH_LIBRARIES, '--set', 'targets.revive.env.OMP_NUM_THREADS=2'],
    });
    assert.match(copied.told[1], /shell\n\d+\n<Figure/);
    assert.deepEqual([copied.told[0], copied.checkpoints.method], [copied.told[1], 'fork']);

    const block = 'block = b"x" * 2**28';
    const crowded = await revive(
      t,
      [block, `del block\n${block}\nimport time; time.sleep(1)`, 'block.nothing'],
      [['run', { code: 'len(block)' }]],
      {
        flags: [...BARE, '--set', 'vars.memory=520M'],
      },
    );
    assert.match(`${crowded.told[0]} ${crowded.checkpoints.reason}`, /268435456.*memory limit/s);
  },
);

test(
  'a notebook that a fork would end is run without checkpoints, and is not blamed',
  needsSandbox(),
  async (t) => {
    const cells = [
      'import os\nparent = os.getppid()\nos.register_at_fork(before=lambda: os.kill(parent, 9))',
      'still = 1',
    ];
    const { verdict, requests } = await revive(t, cells, []);
    assert.deepEqual([verdict, requests], ['runs', []]);
  },
);

test(
  'a copy that dies before it connects is replaced by running the cells again',
  needsSandbox(),
  async (t) => {
    // A checkpoint is two forks below the kernel, and a copy of it is two more.
    const cells = [
      'import os\nforks = []\nos.register_at_fork(after_in_child=lambda: forks.append(1) or len(forks) < 4 or os._exit(1))',
      'forks.nothing',
    ];
    const look = ['run', { code: 'print("forks:", len(forks))' }];
    const { told, checkpoints } = await revive(t, cells, [look, look]);
    assert.match(told[1], /forks: 0/);
    assert.deepEqual(checkpoints, { method: 'replay', reason: 'a checkpoint could not be resumed' });
  },
);

// The setting `seed` of the rules that run notebooks.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CheckpointedKernel, NotebookRunner, openNotebook } from '../../../dist/rules/notebook/index.js';
import { build } from '../../../dist/src/library.js';
import { needsSandbox, Project } from '../../rig.js';
import { LIBRARIES, notebook, printed, SHARED_STORE } from '../../support/notebooks.js';

const DRAWS = [
  'import random\nprint(random.random())',
  'import numpy as np\nprint(np.random.rand())',
  'print(np.random.default_rng().random())',
  'print(hash("text"))',
];

test('a seed gives the same numbers, and each repeat other ones', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'a.ipynb': notebook([...DRAWS, 'np.random.seed(0)\nprint(np.random.rand())']),
    'b.ipynb': notebook(['"another notebook"', ...DRAWS]),
    'requirements.txt': LIBRARIES.join('\n'),
    'pipeline.yaml': `
targets:
  lock: { rule: python.lock, in: { requirements: requirements.txt }, with: { lenient: true } }
  execute:
    rule: notebook.execute
    environment: ":lock"
    each: { notebook: "*.ipynb" }
    repeat: 2
    in: { notebook: "@{each.notebook}" }
    with: { seed: "@{each.repeat}" }`,
  });
  await project.build(['execute', ...SHARED_STORE]);
  const [first, second] = [1, 2].map((repeat) => printed(project, `notebook=a,repeat=${repeat}`));
  assert.deepEqual(printed(project, 'notebook=b,repeat=1').slice(1), first.slice(0, 4));
  assert.deepEqual(printed(project, 'notebook=b,repeat=2').slice(1), second.slice(0, 4));
  assert.deepEqual(
    first.map((text, cell) => text === second[cell]),
    [false, false, false, false, true],
  );
  assert.equal(first[4], '0.5488135039273248');
});

test('a kernel that goes back to a checkpoint draws what a fresh one does', needsSandbox(), async (t) => {
  const project = new Project(t, {
    'a.ipynb': notebook(DRAWS),
    'rules/body.js': `export default { run: (step) => globalThis.body(step) }; // ${Math.random()}`,
    'requirements.txt': LIBRARIES.join('\n'),
    'pipeline.yaml': `
default: [t]
targets:
  lock: { rule: python.lock, in: { requirements: requirements.txt }, with: { lenient: true } }
  t: { rule: body, environment: ":lock", in: { notebook: a.ipynb } }`,
  });
  globalThis.body = async (step) => {
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    const seeded = Object.create(step, { settings: { value: { layout: 'beside', seed: 7 } } });
    const runner = new NotebookRunner(seeded, file, reading);
    const [cell] = reading.notebook.cells;
    const ending = (last) => ({
      ...reading.notebook,
      cells: [...reading.notebook.cells, { ...cell, source: `${DRAWS.join('\n')} # ${last}` }],
    });
    const fresh = await runner.execute(ending('fresh'));
    const kernel = new CheckpointedKernel(runner, {
      loaded: [],
      checkpoints: 'each cell',
      memory: Infinity,
      log() {},
    });
    await kernel.runFromTop(ending('first'), () => true);
    const resumed = await kernel.runFromTop(ending('second'), () => true);
    await kernel.close();
    assert.equal(kernel.checkpoints.method, 'fork');
    assert.deepEqual([fresh.run.status, resumed.log], ['ok', fresh.log]);
  };
  const { ok, steps } = await build({ directory: project.dir, cacheDir: SHARED_STORE[1] });
  assert.ok(ok, steps.at(-1).reason);
});

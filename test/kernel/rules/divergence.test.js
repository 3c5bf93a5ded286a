// notebook.trace and notebook.divergence, on pairs of notebooks that run in one environment.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HEAVY, needsSandbox, Project } from '../../rig.js';
import { LIBRARIES, notebook, SHARED_STORE } from '../../support/notebooks.js';
import { serving } from '../../system/web/serving.js';

const pipeline = (libraries) => `
x-trace: &trace { rule: notebook.trace, environment: { requirements: [${libraries}] } }
targets:
  old: { <<: *trace, in: { notebook: old.ipynb } }
  new: { <<: *trace, in: { notebook: new.ipynb } }
  divergence: { rule: notebook.divergence, in: { old: ":old", new: ":new" } }
`;

async function diverge(t, libraries, old, fresh) {
  const project = new Project(t, {
    'pipeline.yaml': pipeline(libraries),
    'old.ipynb': notebook(old),
    'new.ipynb': notebook(fresh),
  });
  await project.build(['divergence', ...SHARED_STORE]);
  return {
    ...project.json('outputs/divergence/divergence.json'),
    text: project.read('outputs/divergence/divergence.txt'),
    page: await (await serving(project, SHARED_STORE)).page('step/divergence', /Variables that agree/),
  };
}

/** Each case is a variable's name, with its old value, its new one, and what is to be said of it. */
async function assertEach(t, libraries, setup, cases) {
  const entries = Object.entries(cases);
  const [old, fresh] = [0, 1].map((side) => [
    setup,
    ...entries.map(([name, each]) => `${name} = ${each[side]}`),
  ]);
  const { partings, unchecked, variables } = await diverge(t, libraries, old, fresh);
  assert.deepEqual(
    Object.fromEntries([
      ...partings.map(({ variable }) => [variable, 'differs']),
      ...unchecked.map(({ name, kind }) => [name, kind]),
    ]),
    Object.fromEntries(entries.flatMap(([name, [, , said]]) => (said === 'same' ? [] : [[name, said]]))),
  );
  assert.equal(variables, entries.filter(([, [, , said]]) => said === 'same').length);
}

test('every value of an array or a frame counts', { ...needsSandbox(), ...HEAVY }, (t) =>
  assertEach(
    t,
    LIBRARIES,
    `import numpy as np, pandas as pd, scipy.sparse as sparse
def wave(): return 2 + np.sin(np.arange(1200000.0))
def put(values, at, value):
    values[at] = value
    return values`,
    {
      equal: ['wave()', 'wave()', 'same'],
      last_bit: ['wave()', 'np.nextafter(wave(), 9)', 'same'],
      column: ['wave().reshape(-1, 2)', 'put(wave().reshape(-1, 2), (slice(None), 1), -999)', 'differs'],
      outlier: ['wave()', 'put(wave(), 777, 3.01)', 'differs'],
      slight: ['wave()', 'put(wave(), 777, wave()[777] + 0.01)', 'inexact_variable'],
      beside_large: ['np.array([1e9, 0.5])', 'np.array([1e9, 0.9])', 'inexact_variable'],
      integers: ['np.arange(10**6)', 'put(np.arange(10**6), 900001, 900002)', 'differs'],
      long: ['np.array([2**60])', 'np.array([2**60 + 1])', 'differs'],
      masked: ['np.ma.array([1, 2], mask=[0, 1])', 'np.ma.array([1, 2])', 'differs'],
      totals: ['sparse.csr_matrix([[1, 0], [0, 1]])', 'sparse.csr_matrix([[0, 1], [1, 0]])', 'differs'],
      times: ['np.array([1], "M8[us]")', 'np.array([2], "M8[us]")', 'differs'],
      units: ['np.array([1], "M8[us]")', 'np.array([1000], "M8[ns]")', 'same'],
      no_times: ['np.array([], "M8[us]")', 'np.array([], "M8[ns]")', 'same'],
      twice: [
        'pd.DataFrame([[1, 2]], columns=["a", "a"])',
        'pd.DataFrame([[9, 2]], columns=["a", "a"])',
        'differs',
      ],
      gained: ['pd.DataFrame({"a": [1]})', 'pd.DataFrame({"a": [1], "b": [2]})', 'differs'],
      labels: ['[pd.Series([1], ["a"])]', '[pd.Series([1], ["b"])]', 'differs'],
      unwrapped: ['pd.DataFrame([[1]])', 'np.array([[2]])', 'unread_variable'],
    },
  ),
);

test('what cannot be read is named, and the rest is compared with no NumPy', needsSandbox(), (t) =>
  assertEach(t, 'ipykernel', 'import io\nclass Model: pass', {
    buffer: ['io.StringIO("a")', 'io.StringIO("b")', 'unread_variable'],
    model: ['Model()', 'Model()', 'unread_variable'],
    holder: ['{"a": 1, "m": Model()}', '{"a": 1, "m": Model()}', 'unread_variable'],
    beside: ['{"a": 1, "m": Model()}', '{"a": 2, "m": Model()}', 'differs'],
    nested: ['[[1, 2], [3]]', '[[1], [2, 3]]', 'differs'],
    typed: ['["a", 1]', '["a", "1"]', 'inexact_variable'],
    _private: ['1', '2', 'differs'],
    code: ['1', 'len', 'one_sided_variable'],
    counted: ['[0, 1]', 'range(2)', 'same'],
    close: ['[0.1 + 0.2, None] * 500', '[0.3, None] * 500', 'same'],
  }),
);

test('a cell that raises on both sides does not agree', needsSandbox(), async (t) => {
  const cells = ['rows = 3', 'score = rows / 0'];
  const { result, text } = await diverge(t, 'ipykernel', cells, cells);
  assert.equal(result, 'unknown');
  assert.match(text, /agree on 1 variable\n {2}not compared:\n {4}cells that raise, or used to: cell 2\n/);
});

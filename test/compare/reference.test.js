// An observed run against the reference, with no kernel. The outputs are as observer.py writes them.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareWithReference, evidenceIn, resultsOf } from '../../dist/rules/compare/index.js';

const printed = (text, name = 'stdout') => ({ output_type: 'stream', name, text });
const shown = (value) => ({
  output_type: 'execute_result',
  data: { 'text/plain': 'as printed', 'application/vnd.cmbuild.value': JSON.stringify(value) },
});
const integer = (value) => ({ kind: 'integer', text: String(value) });
const table = (rows, columns, names = []) => ({
  kind: 'table',
  names,
  rows,
  columns: Object.entries(columns),
});
const NAN = { kind: 'float', text: 'nan' };

function runOf(outputs, { source = 'x', ...fields } = {}) {
  const own = [outputs].flat().map((each) => (typeof each === 'string' ? printed(each) : each));
  const cells = [[printed('1')], own].map((each) => ({ cell_type: 'code', source, outputs: each }));
  return { cells, errors: [], failedCommands: [], files: new Map(), outside: [], ...fields };
}

async function compare(
  old,
  now,
  { twin, reseeded, saved, oldFields, newFields, tolerance = 1e-5, ...rest } = {},
) {
  const reference = {
    first: runOf(old, oldFields),
    twin: twin && runOf(twin),
    reseeded: reseeded && runOf(reseeded),
    reached: 2,
  };
  const options = {
    tolerance,
    ...rest,
    ...(saved && { saved: { cells: runOf(saved).cells, files: new Map() } }),
  };
  const found = await compareWithReference(reference, runOf(now, newFields), options);
  return {
    ...found,
    verdict: [resultsOf(evidenceIn(found)), ...found.unchecked.map(({ kind }) => kind)].join(' '),
  };
}

async function assertAll(expected, cases) {
  for (const each of cases) assert.equal((await compare(...each)).verdict, expected, JSON.stringify(each));
}

test('values agree whatever their type of number, their rounding errors, and the order of columns or of ties', () =>
  assertAll('same', [
    [shown(integer(3)), shown(3)],
    [shown([true, false]), shown([integer(1), integer(0)])],
    [shown([1, 1e-17, NAN]), shown([1.000000001, -3e-17, NAN])],
    [shown(0.5), shown(0.504), { tolerance: 0.01 }],
    [shown(table(['r'], { a: [1], b: [2] })), shown(table(['r'], { b: [2], a: [1] }))],
    [
      shown(table(['x', 'y'], { '': [2, 2] }, ['kind'])),
      shown(table(['y', 'x'], { '': [2, 2] }, ['count', 'kind'])),
    ],
    [shown(['b', 'a']), shown({ kind: 'set', items: ['a', 'b'] })],
    [shown({ kind: 'plot' }), []],
  ]));

test('a changed value is a difference, and is named', async () => {
  const long = Array.from({ length: 5000 }, (_, at) => at + 0.5);
  await assertAll('differs', [
    [shown([null]), shown([NAN])],
    [shown(integer(1000000)), shown(integer(1000001))],
    [shown([0.5, 1e-30]), shown([0.5, 1e-13])],
    [shown([1e15, 0.5]), shown([1e15, 0.6])],
    [shown(long), shown(long.with(2500, 7))],
    [shown([1, 2]), shown([2, 1])],
    [shown(['7']), shown(['007'])],
    [shown(table(['x', 'y'], { a: [1, 2] })), shown(table(['y', 'x'], { a: [2, 1] }))],
    [shown(table(['r'], { a: [1] })), shown(table(['r'], { b: [1] }))],
    ['took 12 minutes', 'took 47 minutes'],
    [[], 'found 3'],
  ]);
  const { differences } = await compare(
    shown(table(['x', 'y'], { a: [1, 2] })),
    shown(table(['x', 'y'], { a: [1, 3] })),
  );
  assert.deepEqual(differences, [
    { cell: 2, kind: 'value', where: 'its value, column a, row y', old: '2', new: '3', against: 'reference' },
  ]);
});

test('what is past a limit or cannot be read is not called the same', async () => {
  const large = (digest) => shown({ kind: 'large', size: 2e6, sample: [1], digest, rounded: digest });
  assert.equal((await compare(large('a'), large('a'))).verdict, 'same');
  assert.equal((await compare(large('a'), large('b'))).verdict, 'unknown size_limit');
  assert.equal((await compare(shown(1e-16), shown(3e-16))).verdict, 'unknown near_zero');
  assert.equal((await compare(shown({ kind: 'array', packed: '?' }), shown([1]))).verdict, 'unknown unread');
  const { unchecked } = await compare('1', [
    '1',
    printed('[cmbuild kept no more output: the limit is 128 MiB]\n', 'stderr'),
  ]);
  assert.deepEqual(
    unchecked.map(({ kind, name }) => [kind, name]),
    [['output_limit', "cmbuild's 128 MiB"]],
  );
});

test('only what varies between two runs of the reference is left out', async () => {
  const line = (sum, seconds, id) => `sum=${sum}, fitted in ${seconds} s by worker ${id}`;
  const twin = line(470, 0.61, 'b7-1f');
  const { verdict, noise } = await compare(line(470, 0.52, 'a1-c3'), line(470, 9.3, 'ff-00'), { twin });
  assert.deepEqual([verdict, noise], ['same', [2]]);
  await assertAll('differs', [
    [line(470, 0.52, 'a1-c3'), line(214, 9.3, 'ff-00'), { twin }],
    [shown([1.5, 0.9]), shown([2.5, 0.91]), { twin: shown([1.5, 0.92]) }],
  ]);
  await assertAll('same', [
    ['accuracy 0.91', 'accuracy 0.93', { twin: 'accuracy 0.92' }],
    [shown([1.5, 0.9]), shown([1.5, 0.91]), { twin: shown([1.5, 0.92]) }],
  ]);
  await assertAll('unknown unseeded', [
    ['accuracy 0.91', 'accuracy 0.12', { twin: 'accuracy 0.92' }],
    [shown(0.91), shown(0.12), { twin: shown(0.92) }],
    ['1 2 3 4 5 6', '7 1 9 2 2 8', { twin: '3 2 8 1 1 4' }],
  ]);
});

test("an order that changes with the hash seed is noise, and one that doesn't is a result", async () => {
  assert.equal((await compare('a b c', 'c a b', { reseeded: 'b a c' })).verdict, 'same');
  assert.equal((await compare('a b c', 'c a b', { reseeded: 'a b c' })).verdict, 'differs');
  assert.equal((await compare('a b c', 'c a d', { reseeded: 'b a c' })).verdict, 'differs');
});

test('a saved value that owes nothing to chance has to hold too', async () => {
  const { verdict, differences } = await compare('214', '214', { saved: '470', reseeded: '214' });
  assert.deepEqual([verdict, differences[0].against, differences[0].old], ['differs', 'saved', '470']);
  assert.equal((await compare('214', '214', { saved: '470', reseeded: '99' })).verdict, 'same');
});

test('errors and commands have to end alike, and a failed reference proves nothing', async () => {
  const raising = (type, saved) => ({ errors: [{ cell: 2, type, saved }] });
  const failing = { failedCommands: [{ cell: 2, command: 'prep', status: 1, is_harmless: false }] };
  const fallback = async () => ({
    cells: [],
    files: [],
    differences: [],
    unchecked: [{ kind: 'figure', cell: 2 }],
  });
  for (const [expected, options] of [
    ['same', { oldFields: raising('IOError', true), newFields: raising('FileNotFoundError', true) }],
    ['differs', { oldFields: raising('TypeError', true) }],
    ['differs', { newFields: failing }],
    ['unknown shell_command', { oldFields: failing, newFields: failing }],
    ['unknown figure', { oldFields: raising('ImportError', false), fallback }],
  ])
    assert.equal((await compare([], [], options)).verdict, expected, JSON.stringify(options));
});

test("a library's warnings are no result, but the notebook's own and those of a wrong value are", async () => {
  const warning = (file, text, code) => printed(`${file}:3: ${text}\n  ${code}\n`, 'stderr');
  const own = (rows) => warning('/k/1.py', `UserWarning: lost ${rows} rows`, 'warnings.warn(text)');
  assert.equal(
    (await compare([], warning('/v/site-packages/a.py', 'UserWarning: 3 tips', 'warn(text)'))).verdict,
    'same',
  );
  assert.equal((await compare(own(3), own(900))).verdict, 'differs');
  const { verdict, warnings } = await compare(
    [],
    warning('/k/1.py', 'RuntimeWarning: overflow encountered in scalar add', 'a + b'),
  );
  assert.deepEqual(
    [verdict, warnings],
    ['unknown warning', [{ cell: 2, text: 'RuntimeWarning: overflow encountered in scalar add' }]],
  );
});

test('a version or a listing in a cell hides no other change in it', async () => {
  const source = 'print(np.__version__, os.listdir("."))\nprint(score)';
  for (const [expected, old, now] of [
    ['same', '1.20.3 a b\n0.912', '2.4.0 a b\n0.912'],
    ['unknown machine', '1.20 a b\n0.912', '2.4 b a\n0.912'],
    ['differs', '1.20.3 a b\n0.912', '2.4.0 a b\n0.5123'],
    ['differs', '1.20.3 a b\n470', '2.4.0 b a\n214'],
  ])
    assert.equal((await compare(old, now, { oldFields: { source } })).verdict, expected, now);
});

test('small numbers count beside large ones, in a figure and in a list', async () => {
  const figure = (drawn) => ({
    output_type: 'display_data',
    data: { 'application/vnd.cmbuild.figure': JSON.stringify({ drawn, file: null }) },
  });
  const line = (y) =>
    figure([
      [1000.5, 1.1e-7],
      [2000.5, y],
    ]);
  await assertAll('differs', [
    [line(1.2e-7), line(1.3e-7)],
    [figure([[1, 1.1e-20]]), figure([[1, 1.2e-20]])],
    [shown([1000.5, 2.1e-10]), shown([1000.5, 3.1e-10])],
  ]);
  assert.equal((await compare(line(1e-23), line(-2e-23))).verdict, 'same');
  assert.equal((await compare(shown([1.1e-13, 0]), shown([1.1e-13, 2.1e-13]))).verdict, 'unknown near_zero');
});

test("an estimator's parameter differs unless both runs left it at its default", async () => {
  const model = (value, isDefault) =>
    shown({ kind: 'settings', name: 'SVC', entries: [['C', value]], defaults: isDefault ? ['C'] : [] });
  await assertAll('same', [
    [model(1, true), model(2, true)],
    [model('warn', true), model(10, false)],
  ]);
  await assertAll('differs', [
    [model(1, true), model(10, false)],
    [model(10, false), model(1, true)],
  ]);
});

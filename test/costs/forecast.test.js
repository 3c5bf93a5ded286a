// What a dry run says that a build will cost.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { predict, rangeOf, studentQuantile } from '../../dist/src/engine/forecast/prediction.js';
import { readResult, writeResult } from '../../dist/src/store/results.js';
import { Store } from '../../dist/src/store/store.js';
import { Project } from '../rig.js';
import { SHAPES, trial } from '../support/cost-shapes.js';
import { study } from '../support/pilot.js';

const near = (actual, wanted, within = 1e-9) =>
  assert.ok(Math.abs(actual / wanted - 1) <= within, `${actual} is not ${wanted}`);
const forecastOf = async (project, ...args) => (await project.build(['-n', ...args])).forecast;
/** With 10 tokens in and 100 out. */
const CALL = 0.00101;

for (const [name, shape] of Object.entries(SHAPES).slice(0, 4))
  test(`after a pilot of 30 of 300, the range holds the rest in 18 of 20 trials: ${name}`, () => {
    const trials = Array.from({ length: 20 }, (_, seed) => trial(shape, seed + 1));
    assert.ok(trials.filter(({ holds }) => holds).length >= 18);
    assert.ok(trials.every(({ isNarrow }) => isNarrow));
  });

test("the quantiles agree with the tables of Student's t", () => {
  near(studentQuantile(2.807034, 4), 5.598, 0.01);
  near(studentQuantile(2.807034, 29), 3.038, 0.001);
  near(studentQuantile(1.644854, 9), 1.833, 0.001);
});

test('repeats of a few items give a wider range than as many items do', () => {
  const widthOf = (itemOf) => {
    const pilot = Array.from({ length: 30 }, (_, at) => ({
      amount: 20 + (at % 6),
      item: String(itemOf(at)),
    }));
    const { low, high } = rangeOf([predict(pilot, { expected: 270, variance: 0 })]);
    return high - low;
  };
  assert.ok(widthOf((at) => at % 6) > 2 * widthOf((at) => at));
});

test("a pilot gives calls, tokens and dollars at today's price, and its range holds the rest", async (t) => {
  const { project, server, setItems } = await study(t, (item) => [50, 50 + 20 * (item % 5)]);
  await setItems(10).build();
  const forecast = await forecastOf(setItems(40));
  assert.equal(server.requests.length, 20);
  assert.deepEqual([forecast.steps, forecast.no_basis, forecast.caveats], [30, [], []]);
  assert.deepEqual([forecast.calls.low, forecast.calls.high], [60, 60]);
  near(forecast.tokens.expected, 30 * 160);
  assert.ok(forecast.hours.low < forecast.hours.expected && forecast.hours.expected < forecast.hours.high);
  near((await forecastOf(project, '--set', 'llm.small.price.output=20')).dollars.expected, (30 * 2820) / 1e6);
  assert.match(
    (await project.run(['-n'])).stderr,
    /Forecast for 30 steps.*\n +calls +60 \(60 to 60\)\n.*\n +dollars +\$0.0426 \(\$0.03\d+ to \$0.05\d+\)\n +time .* added up/,
  );

  const { usage, forecast: none } = await project.build();
  near(usage.dollars, forecast.dollars.expected);
  assert.deepEqual([none, await forecastOf(project)], [undefined, undefined]);
  assert.equal((await forecastOf(project, '--force')).calls.high, 0);
});

test('it names a target and a profile that have not run, and a profile with no price', async (t) => {
  const { project, setItems } = await study(t, (_item, model) => (model === 'small' ? [100] : [900, 900]));
  const both = ['--set', 'vars.models=[small,large]'];
  const first = await forecastOf(setItems(8));
  assert.deepEqual([first.steps, first.calls, first.hours, first.no_basis.length], [0, null, null, 1]);

  await project.build(['ask:row=0']);
  const other = await forecastOf(project, ...both);
  near(other.calls.expected, 7);
  assert.ok(other.calls.low < 3 && other.calls.high > 20);
  assert.deepEqual(other.no_basis, [
    { target: 'ask', profile: 'large', steps: 8, reason: 'it has not run with this profile' },
  ]);
  assert.equal(other.caveats[0].reason, 'only 1 of its items has run');

  await project.build(['ask:row=0', ...both]);
  const unpriced = await forecastOf(project, ...both);
  near(unpriced.calls.expected, 21);
  near(unpriced.dollars.expected, 7 * CALL);
  assert.match(
    (await project.run(['-n', ...both])).stderr,
    /No basis for ask with large \(7 steps\): the profile has no `price`/,
  );
  // The pilot is a basis even though it lies outside this slice.
  near((await forecastOf(project, 'ask:row=1')).dollars.expected, CALL);
});

test('steps that share a key are counted once', async (t) => {
  const { setItems } = await study(t, () => [100]);
  await setItems(5).build();
  const forecast = await forecastOf(setItems(25, (id) => id % 8));
  assert.deepEqual([forecast.steps, forecast.calls.expected], [3, 3]);
});

test('undecided steps run as often as in the pilot, whatever the items themselves leave out', async (t) => {
  const { setItems } = await study(t, () => [100], {
    targets: `check:
    each: { row: { rows: items.csv } }
    unless: "@{each.row.skip}"
    out: [v.json]
    run: 'id=@{each.row.id}; echo "{\\"ok\\": $((id % 4 != 0))}" > v.json'`,
    fields: 'unless: ":check/v.json#ok"',
  });
  const project = setItems(0);
  const write = (count) =>
    project.write({
      'items.csv': `id,text,skip\n${Array.from({ length: count }, (_, id) => `${id},${id},${id >= 60}\n`).join('')}`,
    });
  assert.equal((await write(20).build()).usage.calls, 5);
  const { calls } = await forecastOf(write(100));
  near(calls.expected, 10);
  assert.ok(calls.low < 8 && calls.high > 12);
});

test('each arm is forecast from its own steps', async (t) => {
  const { project, setItems } = await study(t, (item) => (item < 0 ? [100, 100, 100] : [100]));
  project.edit('pipeline.yaml', 'each: { row', 'each: { sign: ["+", "-"], row');
  project.edit('pipeline.yaml', 'item: "', 'item: "${{ each.sign }}1');
  await setItems(5).build();
  near((await forecastOf(setItems(15), 'ask:sign=-')).calls.expected, 30);
});

test('steps that need no model are no basis for a new one, and do not lower the cost of more repeats', async (t) => {
  const { project, setItems } = await study(t, () => [100]);
  project.edit(
    'rules/ask.js',
    '    for (let call',
    "    if (step.settings.item % 2) return step.write('o', '');\n    for (let call",
  );
  assert.equal((await setItems(10).build()).usage.calls, 5);
  const other = await forecastOf(project, '--set', 'vars.models=[large]');
  assert.deepEqual([other.calls, other.no_basis[0].steps], [null, 5]);
  const repeats = ['--set', 'targets.ask.repeat=3'];
  near((await forecastOf(project, ...repeats)).calls.expected, 10);
  assert.equal((await project.build(repeats)).usage.calls, 10);
});

test('results that recorded no tokens by role give the dollars of their day, and it says so', async (t) => {
  const { project, setItems } = await study(t, () => [100]);
  await setItems(5).build();
  const store = new Store(project.path('cache'), true);
  for (const key of store.names('results')) {
    const result = readResult(store, key);
    writeResult(store, key, { ...result, cost: { ...result.cost, roles: undefined } });
  }
  store.close();
  const { dollars, caveats } = await forecastOf(setItems(8), '--set', 'llm.small.price.output=20');
  near(dollars.expected, 3 * CALL);
  assert.match(caveats[0].reason, /at that day's price/);
});

test('a small pipeline has no forecast in its text, and unknown items are named', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  list: { out: [a.txt], run: touch a.txt }
  use: { each: { file: { files: ":list/*.txt" } }, in: { file: "@{each.file}" }, run: "true" }`,
  });
  assert.doesNotMatch((await project.run(['-n'])).stderr, /Forecast|basis/);
  assert.deepEqual((await forecastOf(project)).no_basis, [
    { target: 'list', profile: null, steps: 1, reason: 'it has not run' },
    { target: 'use', profile: null, steps: null, reason: 'its items are known once list has run' },
  ]);
});

// Runs the example of every catalogue entry in a real kernel: `before` has to raise or change silently,
// be repaired into `after`, and then run.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pythonParser } from '../../../dist/rules/python/source/syntax-tree.js';
import { Code } from '../../../dist/rules/repair/syntax/code.js';
import { needs, needsSandbox } from '../../rig.js';
import { applied, catalogueExamples } from '../../support/catalogue.js';
import { LIBRARIES, SMALLER_LIBRARIES } from '../../support/notebooks.js';
import { repairInKernel, withKernel } from '../../support/repair-kernel.js';

/** PyPI's build of torch brings 6 GB of GPU libraries. */
const TORCH = { conda: ['python=3.11', 'ipykernel', 'pytorch-cpu', 'torchvision'] };
/** These need more than the common libraries, by the name of their catalogue file. */
const LARGE_LIBRARIES = {
  keras: ['tensorflow'],
  gensim: ['gensim'],
  xgboost: SMALLER_LIBRARIES,
  lightgbm: SMALLER_LIBRARIES,
  plotly: SMALLER_LIBRARIES,
  pydot: SMALLER_LIBRARIES,
  nltk: SMALLER_LIBRARIES,
  opencv: SMALLER_LIBRARIES,
  'python-3.12': { conda: ['python=3.13', 'ipykernel'] },
  torch: TORCH,
  torchvision: TORCH,
  'ydata-profiling': ['ydata-profiling', 'setuptools<82'],
};

await pythonParser();
const libraries = catalogueExamples();

test('the catalogue has 150 entries or more, each with its version and an example', () => {
  const all = libraries.flatMap(({ examples }) => examples);
  assert.ok(all.length >= 150);
  for (const example of all) {
    assert.match(example.in, /^[\w-]+ \d+\.\d+/);
    assert.notEqual(example.before.trim(), example.after.trim(), example.why);
  }
});

/** Gives what is wrong with an example, if anything. */
async function checkExample(kernel, setup, { before, after, entry }) {
  const age = { python2: false, lastRanBefore: () => 'yes' };
  const { code, fixes } = await repairInKernel(kernel, new Code([setup, before.trimEnd()]), age, [entry]);
  const reasons = fixes.map(({ reason }) => reason);
  await kernel.run(setup, {});
  const { error } = await kernel.run(code.cells[1], {});
  const raised = error ? `\n  raises ${error.type}: ${error.message.slice(0, 300)}` : '';
  const right = code.cells[1] === after.trimEnd() && !error && reasons.join().includes(entry.reason);
  return right
    ? []
    : [`${entry.reason}\n  gave ${JSON.stringify(code.cells[1])} by ${reasons.join('; ')}${raised}`];
}

/** Code for the old release needs other entries first, and then this one. */
async function checkOldCode(kernel, setup, { old, entry }) {
  const age = { python2: false, lastRanBefore: () => 'yes' };
  const { code, fixes } = await repairInKernel(kernel, new Code([setup, old.trimEnd()]), age, []);
  await kernel.run(code.cells[0], {});
  const { error } = await kernel.run(code.cells[1], {});
  return !error && fixes.some(({ reason }) => reason.includes(entry.reason))
    ? []
    : [`${entry.reason}\n  its old code became ${JSON.stringify(code.cells[1])}: ${error?.message}`];
}

async function runExamples(t, packages, chosen) {
  const wrong = [];
  await withKernel(t, packages, async (kernel) => {
    for (const { setup, examples } of chosen)
      for (const example of examples) {
        wrong.push(...(await checkExample(kernel, setup, example)));
        if (example.old) wrong.push(...(await checkOldCode(kernel, setup, example)));
      }
  });
  assert.ok(wrong.length === 0, wrong.join('\n'));
}

test("the common libraries' examples fail, are repaired, and run", needsSandbox(), (t) =>
  runExamples(
    t,
    [...LIBRARIES, 'openpyxl'],
    libraries.filter(({ name }) => !(name in LARGE_LIBRARIES)),
  ),
);

for (const { name, setup, examples } of libraries.filter((each) => each.name in LARGE_LIBRARIES)) {
  test(`${name}: each entry turns its before into its after`, async () => {
    for (const { entry, before, after } of examples)
      assert.equal(
        (await applied(new Code([setup, before.trimEnd()]), entry)).code.cells[1],
        after.trimEnd(),
        entry.reason,
      );
  });
  const needed = LARGE_LIBRARIES[name];
  test(
    `${name}: its examples fail, are repaired, and run`,
    { ...needsSandbox(), ...(needed.conda && needs('micromamba', '--version')) },
    (t) => runExamples(t, needed.conda ? needed : [...LIBRARIES, ...needed], [{ setup, examples }]),
  );
}

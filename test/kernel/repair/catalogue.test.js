// Runs the example of every catalogue entry in a real kernel: `before` has to raise or change silently,
// be repaired into `after`, and then run.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { Kernel } from '../../../dist/rules/notebook/running/kernel.js';
import { pythonParser } from '../../../dist/rules/python/source/syntax-tree.js';
import { applyRewrite, matchEntry, rewriteString } from '../../../dist/rules/repair/fixers/from-catalogue.js';
import { listedMoves, relocate } from '../../../dist/rules/repair/fixers/moved-names.js';
import { SilentChangeDetector } from '../../../dist/rules/repair/fixers/silent-changes.js';
import { PROBE_FILE } from '../../../dist/rules/repair/probe.js';
import { CATALOGUE_FILES, loadCatalogue, readEntries } from '../../../dist/rules/repair/read-catalogue.js';
import { TrialRun } from '../../../dist/rules/repair/search/trial-run.js';
import { Code, isWithin } from '../../../dist/rules/repair/syntax/code.js';
import { PendingEdits } from '../../../dist/rules/repair/syntax/pending-edits.js';
import { build } from '../../../dist/src/library.js';
import { needsSandbox, Project } from '../../rig.js';
import { LIBRARIES, SHARED_STORE } from '../../support/notebooks.js';

/** These get an environment each, by the name of their catalogue file. */
const LARGE_LIBRARIES = { keras: ['tensorflow', 'scikeras'], gensim: ['gensim'], xgboost: ['xgboost-cpu'] };

await pythonParser();
const entries = await loadCatalogue([]);
const libraries = CATALOGUE_FILES.map((file) => {
  const text = readFileSync(file, 'utf8');
  const { setup, entries: written } = parse(text, { schema: 'failsafe' });
  const examples = readEntries('', text).map((entry, index) => ({ ...written[index], entry }));
  return { name: basename(file.pathname, '.yaml'), setup, examples };
});

test('the catalogue has 150 entries or more, each with its version and an example', () => {
  const all = libraries.flatMap(({ examples }) => examples);
  assert.ok(all.length >= 150);
  for (const example of all) {
    assert.match(example.in, /^[\w-]+ \d+\.\d+/);
    assert.notEqual(example.before.trim(), example.after.trim(), example.why);
  }
});

/** As if its exception had been raised, its condition held, and each new name existed. */
async function applied(code, entry) {
  const names = [
    ...code.imports.map(({ imported }) => imported),
    ...code.uses().flatMap((use) => code.fullNamesOf(use)),
  ];
  const gone = [...entry.moves.keys()].find((from) => names.some((name) => isWithin(name, from)));
  if (gone) return (await relocate(code, gone, [entry], async (name) => listedMoves([entry], name)[0])).code;
  const pending = new PendingEdits(code);
  for (const place of code.all().filter(({ cell }) => cell === 1)) {
    const found = matchEntry(code, entry, place);
    if (found) applyRewrite(pending, entry, found);
    rewriteString(pending, entry, place);
  }
  return pending.finish();
}

/** Gives what is wrong with an example, if anything. */
async function checkExample(kernel, setup, { before, after, entry }) {
  const fresh = () =>
    kernel.run(
      '[globals().pop(name) for name in list(globals()) if name[0] != "_" and name != "get_ipython"];',
      {},
    );
  const detector = new SilentChangeDetector([entry], { python2: false, lastRanBefore: () => 'yes' });
  const context = {
    kernel: { run: (code) => kernel.run(code, {}), ask: async (code) => (await kernel.ask(code)).answer },
    entries,
    installed: new Map(),
    detector,
    tried: new Set(),
    fixing: true,
    isSaved: () => false,
  };
  let code = new Code([setup, before.trimEnd()]);
  const reasons = [];
  for (let end = 'restart'; end === 'restart'; ) {
    await kernel.load(PROBE_FILE);
    await fresh();
    const trial = new TrialRun(code, context);
    end = await trial.run();
    const fixes = [...trial.fixes, ...[detector.nextFix(trial.code, false) ?? []].flat()];
    code = fixes.at(-1)?.code ?? code;
    reasons.push(...fixes.map(({ reason }) => reason));
  }
  await fresh();
  await kernel.run(setup, {});
  const { error } = await kernel.run(code.cells[1], {});
  const raised = error ? `\n  raises ${error.type}: ${error.message.slice(0, 300)}` : '';
  const right = code.cells[1] === after.trimEnd() && !error && reasons.join().includes(entry.reason);
  return right
    ? []
    : [`${entry.reason}\n  gave ${JSON.stringify(code.cells[1])} by ${reasons.join('; ')}${raised}`];
}

/** Runs `body` with a kernel, as the body of a rule. */
async function withKernel(t, packages, body) {
  const project = new Project(t, {
    'rules/body.js': `export default { run: (step) => globalThis.body(step) }; // ${Math.random()}`,
    'requirements.txt': packages.join('\n'),
    // Locked as `revive` does it, so that its tests have the same environment.
    'pipeline.yaml': `
default: [t]
targets:
  lock: { rule: python.lock, in: { requirements: requirements.txt }, with: { lenient: true } }
  t: { rule: body, environment: ":lock" }`,
  });
  globalThis.body = async (step) => {
    const kernel = await Kernel.start(step, { cwd: '.', sandbox: { folder: 'run' } });
    // Laying out tracebacks would take most of the time.
    await kernel.run('%xmode Minimal', {});
    await body(kernel).finally(() => kernel.close());
  };
  const { ok, steps } = await build({ directory: project.dir, cacheDir: SHARED_STORE[1] });
  assert.ok(ok, steps.at(-1).reason);
}

async function runExamples(t, packages, chosen) {
  const wrong = [];
  await withKernel(t, packages, async (kernel) => {
    for (const { setup, examples } of chosen)
      for (const example of examples) wrong.push(...(await checkExample(kernel, setup, example)));
  });
  assert.ok(wrong.length === 0, wrong.join('\n'));
}

test("the common libraries' examples fail, are repaired, and run", needsSandbox(), (t) =>
  runExamples(
    t,
    LIBRARIES,
    libraries.filter(({ name }) => !(name in LARGE_LIBRARIES)),
  ),
);

for (const { name, setup, examples } of libraries.filter((each) => each.name in LARGE_LIBRARIES)) {
  test(`${name}: each entry turns its before into its after`, async () => {
    for (const { entry, before, after } of examples)
      assert.equal(
        (await applied(new Code([setup, before.trimEnd()]), entry)).cells[1],
        after.trimEnd(),
        entry.reason,
      );
  });
  test(`${name}: its examples fail, are repaired, and run`, needsSandbox(), (t) =>
    runExamples(t, [...LIBRARIES, ...LARGE_LIBRARIES[name]], [{ setup, examples }]),
  );
}

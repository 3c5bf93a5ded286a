// Repairs small pieces of code in one kernel, which is much faster than a `revive` for each.

import assert from 'node:assert/strict';
import { Kernel } from '../../dist/rules/notebook/running/kernel.js';
import { SilentChangeDetector } from '../../dist/rules/repair/fixers/silent-changes.js';
import { PROBE_FILES } from '../../dist/rules/repair/probe.js';
import { builtInEntries } from '../../dist/rules/repair/read-catalogue.js';
import { TrialRun } from '../../dist/rules/repair/search/trial-run.js';
import { build } from '../../dist/src/library.js';
import { Project } from '../rig.js';
import { SHARED_STORE } from './notebooks.js';

const MAX_TRIALS = 12;
const FORGET =
  '[globals().pop(name) for name in list(globals()) if name[0] != "_" and name != "get_ipython"];';

/** Runs `body` with a kernel, as the body of a rule. `packages` is a list for pip, or `{ conda: list }`. */
export async function withKernel(t, packages, body) {
  const project = new Project(t, {
    'rules/body.js': `export default { run: (step) => globalThis.body(step) }; // ${Math.random()}`,
    'requirements.txt': packages.conda ? '' : packages.join('\n'),
    'environment.yml': JSON.stringify({ dependencies: packages.conda }),
    // Locked as `revive` does it, so that its tests have the same environment.
    'pipeline.yaml': `
default: [t]
targets:
  lock: { rule: python.lock, in: { requirements: requirements.txt }, with: { lenient: true } }
  t: { rule: body, environment: "${packages.conda ? 'environment.yml' : ':lock'}" }`,
  });
  globalThis.body = async (step) => {
    const kernel = await Kernel.start(step, { cwd: '.', sandbox: { folder: 'run' } });
    // Laying out tracebacks would take most of the time.
    await kernel.run('%xmode Minimal', {});
    // Figures are still drawn, but once and small.
    await kernel.run("%config InlineBackend.print_figure_kwargs = {'bbox_inches': None, 'dpi': 20}", {});
    await body(kernel).finally(() => kernel.close());
  };
  const { ok, steps } = await build({ directory: project.dir, cacheDir: SHARED_STORE[1] });
  assert.ok(ok, steps.at(-1).reason);
}

/** Runs trials until one makes no edit, and leaves the kernel without variables. `watched` are the silent entries. */
export async function repairInKernel(
  kernel,
  start,
  age,
  watched = builtInEntries(),
  { entries = builtInEntries(), project } = {},
) {
  const detector = new SilentChangeDetector(watched, age);
  const context = {
    kernel: { run: (code) => kernel.run(code, {}), ask: async (code) => (await kernel.ask(code)).answer },
    entries,
    project: {
      step: { settings: {} },
      installed: new Map(),
      files: new Map(),
      modules: new Map(),
      home: '.',
      ...project,
    },
    detector,
    tried: new Set(),
    fixing: true,
    isSaved: () => false,
  };
  let code = start;
  const made = [];
  await kernel.run(FORGET, {});
  for (let trials = 0; trials < MAX_TRIALS; trials++) {
    await kernel.load(...PROBE_FILES);
    const trial = new TrialRun(code, context);
    await trial.run();
    await kernel.run(FORGET, {});
    const fixes = [...trial.fixes];
    for (let fix = detector.nextFix(trial.code, false); fix; fix = detector.nextFix(fix.code, false)) {
      fixes.push(fix);
      assert.ok(fixes.length < 100, `this fix applies without end: ${fix.reason}`);
    }
    if (fixes.length === 0) return { code, fixes: made };
    code = fixes.at(-1).code;
    made.push(...fixes);
  }
  assert.fail(`the edits do not end:\n${code.cells.at(-1)}`);
}

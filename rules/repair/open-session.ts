// Sets up the repair of one notebook: its project, its reference, and a kernel that can go back.

import type { RuleContext } from '../../src/index.js';
import { CheckpointedKernel, lastRunDay, NotebookRunner, readReference } from '../notebook/index.js';
import { pythonParser } from '../python/index.js';
import { INSPECTION_FILE } from './agent/inspection-tools.js';
import { listInstalled } from './packages/installed-packages.js';
import { PackageMoves } from './packages/package-moves.js';
import { PROBE_FILES } from './probe.js';
import { readProject } from './project.js';
import type { RepairSession } from './repair-session.js';
import type { Settings } from './settings.js';
import { setupKey, UNCHANGED } from './setup.js';

type Step = RuleContext<Settings>;

export async function openSession(
  step: Step,
  reading: ConstructorParameters<typeof NotebookRunner>[2],
  forOutsideAgent: boolean,
): Promise<RepairSession> {
  const deadline = performance.now() + 1000 * (step.limits.timeout ?? Infinity);
  await pythonParser();
  const { notebook } = reading;
  const installed = await listInstalled(step);
  const runner = new NotebookRunner(step, step.file('notebook'), reading);
  // So that two methods or models that make the same edits get the same outputs.
  runner.usualSeed = 1;
  await runner.prepareData(['downloads', 'reference']);
  const kernel = createKernel(step, runner, forOutsideAgent);
  const reference =
    step.files('reference').length > 0 ? await readReference(step.files('reference')) : undefined;
  const project = await readProject(step, runner, {
    installed,
    packages: await PackageMoves.open(step, step.settings.strategy === 'downgrade'),
    isScript: reading.format === 'script',
    date: step.settings.date ?? reference?.record.date ?? lastRunDay(notebook),
  });
  const prepared = {
    key: setupKey(UNCHANGED),
    environments: new Map([[undefined, { commands: undefined, installed }]]),
  };
  return {
    step,
    notebook,
    reference,
    project,
    prepared,
    runner,
    kernel,
    deadline,
  };
}

function createKernel(step: Step, runner: NotebookRunner, forOutsideAgent: boolean): CheckpointedKernel {
  const { checkpoints } = step.settings;
  const method = forOutsideAgent ? 'agent' : step.settings.method;
  const hasModel = forOutsideAgent || (step.profile && method !== 'catalogue');
  const usesCheckpoints = checkpoints && method !== 'file';
  return new CheckpointedKernel(runner, {
    loaded: method === 'agent' ? [...PROBE_FILES, INSPECTION_FILE] : PROBE_FILES,
    checkpoints: !usesCheckpoints ? 'none' : hasModel ? 'each cell' : 'sparing',
    memory: step.limits.memory ?? Infinity,
    log: (text) => step.log(text),
  });
}

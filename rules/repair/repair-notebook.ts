// Repairs one notebook, trying the cheapest method first: the catalogue and the other fixers, then a model.

import { knownPackages } from '../python/index.js';
import { runAgent } from './agent/agent.js';
import type { SilentChangeDetector } from './fixers/silent-changes.js';
import { type ModelOutcome, ModelSession } from './llm/model-session.js';
import { prompt } from './llm/prompt.js';
import { runPromptLoop } from './llm/prompt-loop.js';
import { needsModel } from './methods.js';
import { estimateAge } from './notebook-age.js';
import { type Installed, isAtLeast } from './packages/installed-packages.js';
import { loadCatalogue } from './read-catalogue.js';
import {
  type Candidate,
  firstError,
  isClean,
  type RepairSession,
  readBaseline,
  runAndVerify,
  type Version,
  verifyInFreshKernel,
} from './repair-session.js';
import { withSharedModules } from './report/module-edits.js';
import type { Search } from './results/best-repair.js';
import { classifyFailure } from './search/classify-failure.js';
import { RepairLoop } from './search/repair-loop.js';
import type { Settings } from './settings.js';
import type { Code } from './syntax/code.js';

export interface RepairOutcome {
  /** Its execution is a run in a fresh kernel. */
  readonly version: Version;
  readonly detector: SilentChangeDetector;
  readonly modelOutcome?: ModelOutcome;
  /** The original raised nothing. */
  readonly ranUnedited?: boolean;
  /** How to find other repairs. Undefined under a method that is the model's alone, or if edits are not wanted. */
  readonly search?: Search | undefined;
}

export async function repairNotebook(
  session: RepairSession,
  original: Code,
  settings: Settings,
): Promise<RepairOutcome> {
  const { step } = session;
  const { method } = settings;
  const loop = await createRepairLoop(session, original, settings.date);
  const { detector } = loop;
  const usesCatalogue = !needsModel(method);
  const level = method === 'file' ? 'file' : 'cell';

  const given = withSharedModules(original, session.project, settings.modules);
  for (const { module, reason } of given.fixes) if (module) detector.noteModuleEdit(module, reason);
  const baseline = given.code === original ? await readBaseline(step) : undefined;
  // Where a trial run is needed anyway, it also shows whether the notebook raises, which spares a run.
  const triesFirst =
    usesCatalogue && !baseline && settings.drift !== 'flag' && detector.hasUnwatched(given.code);
  const first = !triesFirst
    ? await runAndVerify(session, { ...given, execution: baseline }, level)
    : (await loop.raisesInTrial(given.code))
      ? undefined
      : await verifyInFreshKernel(session, given);
  const search = usesCatalogue ? { loop, start: first ?? given } : undefined;
  if (first && isClean(first.execution)) {
    const ranUnedited = given.code === original;
    await loop.detectSilentChanges(given.code);
    if (!usesCatalogue || settings.drift === 'flag') return { version: first, detector, ranUnedited };
    let version = first;
    if (detector.remaining(given.code).length > 0) {
      const candidate =
        settings.drift === 'fix' ? await loop.fixUncertainChanges(first) : await loop.repair(first);
      version = await verifyInFreshKernel(session, candidate ?? first);
    }
    return { version: isClean(version.execution) ? version : first, detector, search, ranUnedited };
  }
  let candidate: Candidate = first ?? given;
  if (usesCatalogue && (!first || firstError(first.execution))) candidate = await loop.repair(candidate);
  else if (first && method === 'agent') candidate = await loop.reorderOnly(first);
  if (method === 'catalogue' || !step.profile)
    return { version: await verifyInFreshKernel(session, candidate), detector, search };

  const start = await runAndVerify(session, candidate, level);
  if (isClean(start.execution)) return { version: start, detector, search };
  const { kind } = classifyFailure(start.execution, start.code);
  // An agent can look for a file that is under another name.
  if (kind !== 'code' && !(kind === 'data' && method === 'agent')) {
    // The result is the same at both levels, though a run at file level has stopped at the first error.
    const whole =
      level === 'file' && start.execution !== baseline ? { ...start, execution: undefined } : start;
    return { version: await verifyInFreshKernel(session, whole), detector, search };
  }
  session.runner.usualSeed = step.repeat();
  const modelSession = new ModelSession(session, start, settings.guards === 'enforce');
  const system =
    prompt(step, `system-${method === 'agent' ? method : level}`, {
      packages: describePackages(session.project.installed, original),
    }) + (settings.strategy === 'downgrade' ? `\n\n${prompt(step, 'downgrade')}` : '');
  const modelOutcome =
    method === 'agent'
      ? await runAgent(modelSession, system, settings)
      : await runPromptLoop(modelSession, { level, rounds: settings.rounds, system });
  const version = await verifyInFreshKernel(session, modelOutcome.version);
  if (isClean(version.execution)) await loop.detectSilentChanges(version.code);
  return { version, detector, modelOutcome, search: search && { loop, start: undefined } };
}

async function createRepairLoop(
  session: RepairSession,
  original: Code,
  date: string | undefined,
): Promise<RepairLoop> {
  const { step, notebook, reference } = session;
  const { installed } = session.project;
  const entries = await loadCatalogue(step.files('catalogue'));
  const python2 = original.all('print_statement').some(({ node }) => !/^print\s*\(/.test(node.text));
  const age = estimateAge(
    notebook,
    date,
    python2 || reference?.record.python === '2.7',
    reference?.record.date,
  );
  // If it runs on Python 2 again, the changes in Python 3 do not affect it.
  return new RepairLoop(session, entries, {
    ...age,
    python2: age.python2 && isAtLeast(installed, 'python', '3'),
  });
}

export function describePackages(installed: Installed, code: Code): string {
  const { packages } = knownPackages();
  const names = new Set(
    code.imports.flatMap(({ imported }) => packages.get(imported.split('.')[0] ?? '') ?? []),
  );
  const shown = [...installed].filter(([name]) => name === 'python' || names.has(name));
  return shown
    .map((pair) => pair.join(' '))
    .sort()
    .join(', ');
}

// Repairs one notebook, trying the cheapest method first: the catalogue and the other fixers, then a model.

import { knownPackages } from '../python/index.js';
import { adaptCatalogue } from './adapt-catalogue.js';
import { runAgent } from './agent/agent.js';
import { SilentChangeDetector } from './fixers/silent-changes.js';
import { type Installed, isAtLeast } from './installed-packages.js';
import { type ModelOutcome, ModelSession } from './llm/model-session.js';
import { prompt } from './llm/prompt.js';
import { runPromptLoop } from './llm/prompt-loop.js';
import { needsModel } from './methods.js';
import { estimateAge } from './notebook-age.js';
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
import { RepairLoop } from './search/repair-loop.js';
import type { Settings } from './settings.js';
import type { Code } from './syntax/code.js';

interface RepairOutcome {
  /** Its execution is a run in a fresh kernel. */
  readonly version: Version;
  readonly detector: SilentChangeDetector;
  readonly modelOutcome?: ModelOutcome;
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

  const first = await runAndVerify(
    session,
    { code: original, fixes: [], execution: await readBaseline(step) },
    level,
  );
  if (isClean(first.execution)) {
    await loop.detectSilentChanges(original);
    const fixesSilentChanges =
      usesCatalogue && settings.drift === 'fix' && detector.remaining(original).length > 0;
    const fixed = fixesSilentChanges ? await verifyInFreshKernel(session, await loop.repair(first)) : first;
    return { version: isClean(fixed.execution) ? fixed : first, detector };
  }
  let candidate: Candidate = first;
  if (usesCatalogue && firstError(first.execution)) candidate = await loop.repair(first);
  else if (method === 'agent') candidate = await loop.reorderOnly(first);
  if (method === 'catalogue' || !step.profile)
    return { version: await verifyInFreshKernel(session, candidate), detector };

  const start = await runAndVerify(session, candidate, level);
  if (isClean(start.execution)) return { version: start, detector };
  const modelSession = new ModelSession(session, start, settings.guards === 'enforce');
  const system =
    prompt(`system-${method === 'agent' ? method : level}`, {
      packages: describePackages(session.installed, original),
    }) + (settings.strategy === 'downgrade' ? `\n\n${prompt('downgrade', {})}` : '');
  const modelOutcome =
    method === 'agent'
      ? await runAgent(modelSession, system, settings)
      : await runPromptLoop(modelSession, { level, rounds: settings.rounds, system });
  const version = await verifyInFreshKernel(session, modelOutcome.version);
  if (isClean(version.execution)) await loop.detectSilentChanges(version.code);
  return { version, detector, modelOutcome };
}

async function createRepairLoop(
  session: RepairSession,
  original: Code,
  date: string | undefined,
): Promise<RepairLoop> {
  const { step, installed, notebook } = session;
  const entries = adaptCatalogue(await loadCatalogue(step.files('catalogue')), installed);
  const python2 = original.all('print_statement').some(({ node }) => !/^print\s*\(/.test(node.text));
  const age = estimateAge(notebook, date, python2);
  // If it runs on Python 2 again, the changes in Python 3 do not affect it.
  const detector = new SilentChangeDetector(entries, {
    ...age,
    python2: age.python2 && isAtLeast(installed, 'python', '3'),
  });
  return new RepairLoop(session, entries, detector);
}

function describePackages(installed: Installed, code: Code): string {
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

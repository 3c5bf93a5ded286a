// The means of repair in their order, the cheapest first.

import { knownPackages } from '../python/index.js';
import { type AgentSettings, runAgent } from './agent/agent.js';
import { DriftWatch } from './fixers/silent-changes.js';
import { hasReached, type Installed, suiting } from './installed-packages.js';
import { type Consultation, Engagement } from './llm/model-session.js';
import { prompt } from './llm/prompt.js';
import { consult } from './llm/prompt-loop.js';
import { type METHODS, needsModel } from './methods.js';
import { eraOf } from './notebook-age.js';
import { loadCatalogue } from './read-catalogue.js';
import {
  baselineIn,
  type Candidate,
  firstError,
  isClean,
  type Patient,
  proven,
  tryOut,
  type Version,
} from './repair-session.js';
import { Mender } from './search/repair-loop.js';
import type { Code } from './syntax/code.js';

export interface Treatment extends AgentSettings {
  readonly method: (typeof METHODS)[number];
  readonly strategy: 'upgrade' | 'downgrade';
  readonly drift: 'flag' | 'fix';
  readonly guards: 'enforce' | 'report';
  readonly date?: string;
  readonly rounds: number;
}

interface Treated {
  /** Its execution is a run in a fresh kernel. */
  readonly version: Version;
  readonly drift: DriftWatch;
  readonly consultation?: Consultation;
}

export async function treat(patient: Patient, original: Code, settings: Treatment): Promise<Treated> {
  const { step } = patient;
  const { method } = settings;
  const mender = await menderFor(patient, original, settings.date);
  const { drift } = mender;
  const mends = !needsModel(method);
  const level = method === 'file' ? 'file' : 'cell';

  const first = await tryOut(
    patient,
    { code: original, fixes: [], execution: await baselineIn(step) },
    level,
  );
  if (isClean(first.execution)) {
    await mender.watch(original);
    const wanted = mends && settings.drift === 'fix' && drift.remaining(original).length > 0;
    const fixed = wanted ? await proven(patient, await mender.mend(first)) : first;
    return { version: isClean(fixed.execution) ? fixed : first, drift };
  }
  let mended: Candidate = first;
  if (mends && firstError(first.execution)) mended = await mender.mend(first);
  else if (method === 'agent') mended = await mender.rearrange(first);
  if (method === 'catalogue' || !step.profile) return { version: await proven(patient, mended), drift };

  const start = await tryOut(patient, mended, level);
  if (isClean(start.execution)) return { version: start, drift };
  const engagement = new Engagement(patient, start, settings.guards === 'enforce');
  const system =
    prompt(`system-${method === 'agent' ? method : level}`, {
      packages: packagesFor(patient.installed, original),
    }) + (settings.strategy === 'downgrade' ? `\n\n${prompt('downgrade', {})}` : '');
  const consultation =
    method === 'agent'
      ? await runAgent(engagement, system, settings)
      : await consult(engagement, { level, rounds: settings.rounds, system });
  const version = await proven(patient, consultation.version);
  if (isClean(version.execution)) await mender.watch(version.code);
  return { version, drift, consultation };
}

async function menderFor(patient: Patient, original: Code, date: string | undefined): Promise<Mender> {
  const { step, installed, notebook } = patient;
  const entries = suiting(await loadCatalogue(step.files('catalogue')), installed);
  const python2 = original.all('print_statement').some(({ node }) => !/^print\s*\(/.test(node.text));
  const era = eraOf(notebook, date, python2);
  // On Python 2 itself, nothing of Python 2 has drifted.
  const drift = new DriftWatch(entries, {
    ...era,
    python2: era.python2 && hasReached(installed, 'python', '3'),
  });
  return new Mender(patient, entries, drift);
}

function packagesFor(installed: Installed, code: Code): string {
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

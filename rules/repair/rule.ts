import { posix } from 'node:path';
import { defineRule, printable, type RuleContext } from '../../src/index.js';
import { type Notebook, openNotebook, writeNotebook } from '../notebook/document.js';
import { withoutUnusedCode } from '../notebook/neighbours.js';
import { writeJson } from '../notebook/records.js';
import { RUNNING, Runner, type RunSettings, record, unreadable } from '../notebook/runner.js';
import { knownPackages, PACKAGES_FILE } from '../python/packages.js';
import { pythonParser } from '../python/tree.js';
import { DAY_SCHEMA } from '../python/versions.js';
import { CATALOGUE_FILES, loadCatalogue } from './catalogue.js';
import { causeOf } from './causes.js';
import type { Code } from './code.js';
import { type Comparison, compareOutputs } from './compare.js';
import { type Consultation, consult } from './consult.js';
import { DriftWatch } from './drift.js';
import { eraOf, forPython3 } from './era.js';
import { DOWNGRADES_FILE, hasReached, type Installed, installedIn, suiting } from './installed.js';
import { Mender } from './mend.js';
import {
  baselineIn,
  codeIn,
  firstError,
  isClean,
  type Patient,
  runClean,
  type Version,
  wasCutShort,
} from './patient.js';
import { PROBE_FILE } from './probe.js';
import { PROMPT_FILES } from './prompt.js';
import { changesIn, diffOf, findings, headline, type Repair } from './report.js';

export const METHODS = ['auto', 'catalogue', 'file', 'cell'] as const;

interface Settings extends RunSettings {
  readonly method: (typeof METHODS)[number];
  readonly strategy: Repair['strategy'];
  readonly drift: 'flag' | 'fix';
  readonly date?: string;
  readonly rounds: number;
  readonly tolerance: number;
}

type Step = RuleContext<Settings>;

const NO_LIMIT = Number.MAX_SAFE_INTEGER;
const NOTHING = {
  cause: null,
  remaining: [],
  saved_errors: [],
  edits: [],
  drift: [],
  cells: [],
  model: null,
};

export const repair = defineRule<Settings>({
  description: 'Makes a notebook run on its environment, and says whether its results still hold',
  revision: 1,
  data: [...CATALOGUE_FILES, DOWNGRADES_FILE, ...PROMPT_FILES, PROBE_FILE, PACKAGES_FILE],
  llm: true,
  settings: {
    ...RUNNING.settings,
    method: { enum: METHODS, default: 'auto' },
    strategy: { enum: ['upgrade', 'downgrade'], default: 'upgrade' },
    drift: { enum: ['flag', 'fix'], default: 'flag' },
    date: DAY_SCHEMA,
    rounds: { type: 'integer', minimum: 1, default: 10 },
    tolerance: { type: 'number', minimum: 0, default: 1e-5 },
  },
  inputs: {
    ...RUNNING.inputs,
    baseline: { optional: true },
    lock: { optional: true },
    catalogue: { optional: true },
  },
  out: [
    'notebook?',
    'repair.json',
    'report.txt',
    'changes.diff',
    'requirements.lock?',
    'run.json',
    'log.txt',
    'files',
  ],
  limits: { ...RUNNING.limits, tokens: NO_LIMIT, dollars: NO_LIMIT },

  narrow: ({ notebook, files = [] }) => ({ files: withoutUnusedCode(notebook?.[0], files) }),

  async run(step) {
    const { method, strategy } = step.settings;
    if ((method === 'file' || method === 'cell') && !step.profile)
      throw new Error(`\`method: ${method}\` needs a model. Name a profile under \`llm\``);
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    if ('unreadable' in reading) {
      record(step, unreadable(file.name, reading.unreadable));
      const cause = { kind: 'unreadable', detail: reading.unreadable } as const;
      return report(
        step,
        { notebook: file.name, strategy, verdict: 'broken', results: 'unknown', ...NOTHING, cause },
        '',
      );
    }

    await pythonParser();
    const { notebook } = reading;
    const installed = await installedIn(step);
    const patient: Patient = { step, notebook, installed, runner: new Runner(step, file, reading) };
    const original = codeIn(notebook);
    const { version, drift, consultation } = await treat(step, patient, original);
    const { execution, code } = version;
    const clean = isClean(execution);
    const cells = clean ? await compare(step, patient, version) : [];
    const edits = changesIn(original, version);
    const drifted = drift.remaining(code);
    const has = (result: Comparison['result']): boolean => cells.some((cell) => cell.result === result);

    const metadata =
      edits.length > 0 && hasReached(installed, 'python', '3')
        ? forPython3(notebook.metadata)
        : notebook.metadata;
    const text =
      reading.format === 'script' ? code.cells.join('') : writeNotebook({ ...execution.notebook, metadata });
    step.write(`notebook/${posix.basename(file.name)}`, text);
    await step.files('lock')[0]?.copy('requirements.lock');
    record(step, execution);
    const { stoppedBy } = consultation ?? {};
    if (stoppedBy === 'tokens' || stoppedBy === 'dollars') step.limitedBy(stoppedBy);
    const found: Repair = {
      notebook: file.name,
      strategy,
      verdict: !clean ? 'broken' : edits.length > 0 ? 'repaired' : 'runs',
      results: has('differs') ? 'differs' : has('same') && drifted.length === 0 ? 'same' : 'unknown',
      cause: clean ? null : causeOf(execution, code),
      remaining: execution.run.errors.flatMap(({ cell, type, message, saved }) =>
        saved ? [] : { cell, error: `${type}: ${message.split('\n')[0]}`.slice(0, 300) },
      ),
      saved_errors: execution.run.errors.flatMap(({ cell, saved }) => (saved ? cell : [])),
      edits,
      drift: drifted,
      cells,
      model:
        consultation?.rounds || stoppedBy
          ? {
              name: String(step.profile?.model),
              rounds: consultation?.rounds ?? 0,
              tokens: consultation?.tokens ?? 0,
              refusals: consultation?.refusals ?? [],
              stopped_by: stoppedBy ?? null,
            }
          : null,
    };
    report(step, found, diffOf(original, code, edits));
  },
});

/** The cheapest means first. */
async function treat(
  step: Step,
  patient: Patient,
  original: Code,
): Promise<{ version: Version; drift: DriftWatch; consultation?: Consultation }> {
  const { method, date } = step.settings;
  const { installed } = patient;
  const entries = suiting(await loadCatalogue(step.files('catalogue')), installed);
  const python2 = original.all('print_statement').some(({ node }) => !/^print\s*\(/.test(node.text));
  const era = eraOf(patient.notebook, date, python2);
  // On Python 2 itself, nothing of Python 2 has drifted.
  const drift = new DriftWatch(entries, {
    ...era,
    python2: era.python2 && hasReached(installed, 'python', '3'),
  });
  const mender = new Mender(patient, entries, drift);
  const mends = method === 'auto' || method === 'catalogue';

  let version: Version = {
    code: original,
    fixes: [],
    execution: (await baselineIn(step)) ?? (await runClean(patient, original, method !== 'cell')),
  };
  if (isClean(version.execution)) {
    await mender.watch(original);
    const wanted = mends && step.settings.drift === 'fix' && drift.remaining(original).length > 0;
    const fixed = wanted ? await mender.mend(version) : undefined;
    return { version: fixed && isClean(fixed.execution) ? fixed : version, drift };
  }
  if (mends && firstError(version.execution)) version = await mender.mend(version);
  if (method === 'catalogue' || !step.profile || isClean(version.execution)) return { version, drift };

  const terms = {
    level: method === 'file' ? 'file' : 'cell',
    rounds: step.settings.rounds,
    packages: packagesFor(installed, original),
    old: step.settings.strategy === 'downgrade',
  } as const;
  const consultation = await consult(patient, version, terms);
  if (isClean(consultation.version.execution)) await mender.watch(consultation.version.code);
  return { version: consultation.version, drift, consultation };
}

function compare(step: Step, patient: Patient, { code, execution }: Version): Promise<Comparison[]> {
  return compareOutputs(
    patient.notebook,
    execution.notebook,
    step.settings.tolerance,
    async (): Promise<Notebook | undefined> => {
      const again = await runClean(patient, code, false);
      patient.runner.discard(again.written);
      return wasCutShort(again) ? undefined : again.notebook;
    },
  );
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

function report(step: Step, found: Repair, diff: string): void {
  step.tag(found.verdict);
  writeJson(step, 'repair.json', found);
  step.write('changes.diff', diff);
  step.write(
    'report.txt',
    printable(
      `${[`${found.notebook}: ${headline(found)}`, ...findings(found), diff].filter(Boolean).join('\n\n').trimEnd()}\n`,
    ),
  );
}

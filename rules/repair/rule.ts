import { posix } from 'node:path';
import { defineRule, printable, type RuleContext } from '../../src/index.js';
import { type Compared, evidenceIn } from '../compare/index.js';
import { writeJson } from '../lib/json.js';
import {
  firstLineOf,
  NO_LIMIT,
  notCompared,
  openNotebook,
  Playground,
  RUNNING,
  Runner,
  type RunSettings,
  record,
  resultsOf,
  unreadable,
  writeNotebook,
} from '../notebook/index.js';
import { DAY_SCHEMA, PACKAGES_FILE, pythonParser } from '../python/index.js';
import { AGENT_SETTINGS } from './agent/agent.js';
import { LOOKING_FILE } from './agent/inspection-tools.js';
import { TOOLS_FILE } from './agent/tool-calls.js';
import { compareVersion } from './compare-with-saved.js';
import { DOWNGRADES_FILE, hasReached, installedIn } from './installed-packages.js';
import type { Consultation } from './llm/model-session.js';
import { PROMPT_FILES } from './llm/prompt.js';
import { METHODS, needsModel } from './methods.js';
import { forPython3 } from './notebook-age.js';
import { PROBE_FILE } from './probe.js';
import { CATALOGUE_FILES } from './read-catalogue.js';
import { type Treatment, treat } from './repair-notebook.js';
import { codeIn, isClean, type Patient, runClean, type Version, wasCutShort } from './repair-session.js';
import {
  changesIn,
  diffOf,
  type Effort,
  findings,
  headline,
  type Repair,
  uncheckedIn,
} from './report/text.js';
import { causeOf } from './search/classify-failure.js';

interface Settings extends RunSettings, Treatment {
  readonly checkpoints: boolean;
}

type Step = RuleContext<Settings>;

const NOT_RUN: Compared = { cells: [], unchecked: [notCompared('not_run', null)] };

const NOTHING = {
  cause: null,
  remaining: [],
  saved_errors: [],
  edits: [],
  drift: [],
  ...NOT_RUN,
  origins: [],
  model: null,
  checkpoints: null,
  success: { no_error: false, guards_passed: false, same_results: false },
};

export const repair = defineRule<Settings>({
  description: 'Makes a notebook run on its environment, and says whether its results still hold',
  revision: 2,
  data: [
    ...CATALOGUE_FILES,
    DOWNGRADES_FILE,
    ...PROMPT_FILES,
    PROBE_FILE,
    LOOKING_FILE,
    TOOLS_FILE,
    PACKAGES_FILE,
  ],
  llm: true,
  roles: ['reviewer'],
  settings: {
    ...RUNNING.settings,
    method: {
      description:
        'catalogue uses no model, file and cell show a model the exception, and agent lets it look into the kernel; auto is catalogue, and then cell if there is a model.',
      enum: METHODS,
      default: 'auto',
    },
    strategy: {
      description: "Says whether the environment is today's, or that of the notebook's own day.",
      enum: ['upgrade', 'downgrade'],
      default: 'upgrade',
    },
    drift: {
      description:
        'Whether a notebook that runs, but silently does something else now, is only flagged or also edited.',
      enum: ['flag', 'fix'],
      default: 'flag',
    },
    guards: {
      description: "Whether a model's edit that gets rid of the work is refused, or only reported.",
      enum: ['enforce', 'report'],
      default: 'enforce',
    },
    checkpoints: {
      description: 'Goes back from forks of the kernel; without them, cells are run again.',
      type: 'boolean',
      default: true,
    },
    ...AGENT_SETTINGS,
    date: {
      ...DAY_SCHEMA,
      description: 'The day on which the notebook last ran, which decides what counts as drift.',
    },
    rounds: {
      description: 'The most edits that a model may propose, under the methods file and cell.',
      type: 'integer',
      minimum: 1,
      default: 10,
    },
    tolerance: {
      description:
        'A printed number is the same as the saved one if they differ by no more than this share of the larger.',
      type: 'number',
      minimum: 0,
      default: 1e-5,
    },
  },
  inputs: {
    ...RUNNING.inputs,
    baseline: {
      description: 'Name the target that uses notebook.execute on the same notebook, to spare the first run.',
      optional: true,
    },
    lock: {
      description: "Give it the environment's lock, to have it copied beside the repair.",
      optional: true,
    },
    catalogue: {
      description: 'Give it catalogues of your own, whose entries are tried before the built-in ones.',
      optional: true,
    },
  },
  out: [
    'notebook?',
    'original.ipynb?',
    'repair.json',
    'effort.json',
    'transcript.json?',
    'transcript.md?',
    'report.txt',
    'changes.diff',
    'requirements.lock?',
    'run.json',
    'log.txt',
    'files',
  ],
  limits: { ...RUNNING.limits, tokens: NO_LIMIT, dollars: NO_LIMIT },
  narrow: RUNNING.narrow,

  async run(step) {
    const { method, strategy } = step.settings;
    const began = performance.now();
    const effort = (dollars: number | null = 0): Effort => ({
      seconds: Math.round((performance.now() - began) / 100) / 10,
      dollars,
    });
    if (needsModel(method) && !step.profile)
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
        effort(),
      );
    }

    await pythonParser();
    const { notebook } = reading;
    const installed = await installedIn(step);
    const runner = new Runner(step, file, reading);
    const playground = playgroundFor(step, runner);
    const deadline = began + 1000 * (step.limits.timeout ?? Infinity);
    const patient: Patient = { step, notebook, installed, runner, playground, deadline };
    const original = codeIn(notebook);
    const { version, drift, consultation } = await treat(patient, original, step.settings);
    const { execution, code } = version;
    const clean = isClean(execution);
    const compared = clean ? await compare(step, patient, version) : NOT_RUN;
    const edits = changesIn(original, version);
    const drifted = drift.remaining(code);
    const { cells } = compared;
    const unchecked = [...compared.unchecked, ...drifted.map(({ cell }) => notCompared('drift', cell))];

    const metadata =
      edits.length > 0 && hasReached(installed, 'python', '3')
        ? forPython3(notebook.metadata)
        : notebook.metadata;
    const text =
      reading.format === 'script'
        ? code.cells.map((text) => (code.cells.length > 1 ? `${text.trimEnd()}\n` : text)).join('')
        : writeNotebook({ ...execution.notebook, metadata });
    step.write(`notebook/${posix.basename(file.name)}`, text);
    step.write('original.ipynb', writeNotebook(notebook));
    await step.files('lock')[0]?.copy('requirements.lock');
    record(step, execution);
    const { stoppedBy } = consultation ?? {};
    if (stoppedBy !== undefined && stoppedBy in step.limits) step.limitedBy(stoppedBy);
    const verdict = !clean ? 'broken' : edits.length > 0 ? 'repaired' : 'runs';
    const results = resultsOf(evidenceIn({ cells, unchecked }));
    const passed = clean && consultation?.objection === undefined;
    const found: Repair = {
      notebook: file.name,
      strategy,
      verdict,
      results,
      success: { no_error: clean, guards_passed: passed, same_results: passed && results === 'same' },
      cause: clean ? null : causeOf(execution, code),
      remaining: execution.run.errors.flatMap((error) =>
        error.saved ? [] : { cell: error.cell, error: firstLineOf(error).slice(0, 300) },
      ),
      saved_errors: execution.run.errors.flatMap(({ cell, saved }) => (saved ? cell : [])),
      edits,
      drift: drifted,
      cells,
      unchecked,
      origins: code.origins.map((origin) => (origin < 0 ? null : origin + 1)),
      model: consultation ? accountOf(step, consultation) : null,
      checkpoints: verdict === 'runs' || method === 'file' ? null : playground.checkpoints,
    };
    report(step, found, diffOf(original, code, edits), effort(consultation?.dollars));
  },
});

function playgroundFor(step: Step, runner: Runner): Playground {
  const { checkpoints, method } = step.settings;
  const wanted = checkpoints && method !== 'file';
  return new Playground(runner, {
    loaded: method === 'agent' ? [PROBE_FILE, LOOKING_FILE] : [PROBE_FILE],
    checkpoints: !wanted ? 'none' : step.profile && method !== 'catalogue' ? 'each cell' : 'sparing',
    memory: step.limits.memory ?? Infinity,
    log: (text) => step.log(text),
  });
}

function accountOf(
  step: Step,
  { rounds, tokens, refusals, objection, stoppedBy }: Consultation,
): Repair['model'] {
  if (rounds === 0 && !stoppedBy) return null;
  const name = String(step.profile?.model);
  return { name, rounds, tokens, refusals, objection: objection ?? null, stopped_by: stoppedBy ?? null };
}

function compare(step: Step, patient: Patient, version: Version): Promise<Compared> {
  return compareVersion(patient, version, step.settings.tolerance, async () => {
    const again = await runClean(patient, version.code, false);
    patient.runner.discard(again.written);
    return wasCutShort(again) ? undefined : again.notebook;
  });
}

function report(step: Step, found: Repair, diff: string, effort: Effort): void {
  step.tag(found.verdict);
  writeJson(step, 'repair.json', found);
  writeJson(step, 'effort.json', effort);
  step.write('changes.diff', diff);
  step.write(
    'report.txt',
    printable(
      `${[`${found.notebook}: ${headline(found)}`, ...findings(found), uncheckedIn(found), diff].filter(Boolean).join('\n\n').trimEnd()}\n`,
    ),
  );
}

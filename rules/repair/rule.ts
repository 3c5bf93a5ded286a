// The rule repair.notebook: reads the notebook, repairs it, compares its results, and writes the outputs.

import { posix } from 'node:path';
import { defineRule, printable, type RuleContext } from '../../src/index.js';
import { type Compared, evidenceIn } from '../compare/index.js';
import { writeJson } from '../lib/json.js';
import {
  CheckpointedKernel,
  errorLine,
  NO_LIMIT,
  NotebookRunner,
  notCompared,
  openNotebook,
  RUN_RULE_FIELDS,
  resultsOf,
  unreadableExecution,
  writeNotebook,
  writeRunOutputs,
} from '../notebook/index.js';
import { PACKAGES_FILE, pythonParser } from '../python/index.js';
import { DOWNGRADES_FILE } from './adapt-catalogue.js';
import { INSPECTION_FILE } from './agent/inspection-tools.js';
import { TOOLS_FILE } from './agent/tool-calls.js';
import { compareWithSaved } from './compare-with-saved.js';
import { isAtLeast, listInstalled } from './installed-packages.js';
import type { ModelOutcome } from './llm/model-session.js';
import { PROMPT_FILES } from './llm/prompt.js';
import { needsModel } from './methods.js';
import { withPython3Kernel } from './notebook-age.js';
import { PROBE_FILE } from './probe.js';
import { CATALOGUE_FILES } from './read-catalogue.js';
import { repairNotebook } from './repair-notebook.js';
import {
  codeIn,
  isClean,
  type RepairSession,
  runInFreshKernel,
  type Version,
  wasCutShort,
} from './repair-session.js';
import { diffOf, listEdits } from './report/diff.js';
import type { Effort, Repair } from './report/record.js';
import { describeNotCompared, findings, headline } from './report/text.js';
import { classifyFailure } from './search/classify-failure.js';
import { SETTINGS, type Settings } from './settings.js';

type Step = RuleContext<Settings>;

const NOT_RUN: Compared = { cells: [], unchecked: [notCompared('not_run', null)] };

const EMPTY_RECORD = {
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
  revision: 3,
  givesUp: ['broken'],
  data: [
    ...CATALOGUE_FILES,
    DOWNGRADES_FILE,
    ...PROMPT_FILES,
    PROBE_FILE,
    INSPECTION_FILE,
    TOOLS_FILE,
    PACKAGES_FILE,
  ],
  llm: true,
  roles: ['reviewer'],
  settings: SETTINGS,
  inputs: {
    ...RUN_RULE_FIELDS.inputs,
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
  limits: { ...RUN_RULE_FIELDS.limits, tokens: NO_LIMIT, dollars: NO_LIMIT },
  narrow: RUN_RULE_FIELDS.narrow,

  async run(step) {
    const { method, strategy } = step.settings;
    const startTime = performance.now();
    const effort = (dollars: number | null = 0): Effort => ({
      seconds: Math.round((performance.now() - startTime) / 100) / 10,
      dollars,
    });
    if (needsModel(method) && !step.profile)
      throw new Error(`\`method: ${method}\` needs a model. Name a profile under \`llm\``);
    const file = step.file('notebook');
    const reading = await openNotebook(file);
    if ('unreadable' in reading) {
      writeRunOutputs(step, unreadableExecution(file.name, reading.unreadable));
      const cause = { kind: 'unreadable', detail: reading.unreadable } as const;
      return writeReport(
        step,
        { notebook: file.name, strategy, verdict: 'broken', results: 'unknown', ...EMPTY_RECORD, cause },
        '',
        effort(),
      );
    }

    await pythonParser();
    const { notebook } = reading;
    const installed = await listInstalled(step);
    const runner = new NotebookRunner(step, file, reading);
    const kernel = createKernel(step, runner);
    const deadline = startTime + 1000 * (step.limits.timeout ?? Infinity);
    const session: RepairSession = { step, notebook, installed, runner, kernel, deadline };
    const original = codeIn(notebook);
    const { version, detector, modelOutcome } = await repairNotebook(session, original, step.settings);
    const { execution, code } = version;
    const clean = isClean(execution);
    const compared = clean ? await compareResults(step, session, version) : NOT_RUN;
    const edits = listEdits(original, version);
    const silentChanges = detector.remaining(code);
    const { cells } = compared;
    const unchecked = [...compared.unchecked, ...silentChanges.map(({ cell }) => notCompared('drift', cell))];

    const metadata =
      edits.length > 0 && isAtLeast(installed, 'python', '3')
        ? withPython3Kernel(notebook.metadata)
        : notebook.metadata;
    const text =
      reading.format === 'script'
        ? code.cells.map((text) => (code.cells.length > 1 ? `${text.trimEnd()}\n` : text)).join('')
        : writeNotebook({ ...execution.notebook, metadata });
    step.write(`notebook/${posix.basename(file.name)}`, text);
    step.write('original.ipynb', writeNotebook(notebook));
    await step.files('lock')[0]?.copy('requirements.lock');
    writeRunOutputs(step, execution);
    const { stoppedBy } = modelOutcome ?? {};
    if (stoppedBy !== undefined && stoppedBy in step.limits) step.limitedBy(stoppedBy);
    const verdict = !clean ? 'broken' : edits.length > 0 ? 'repaired' : 'runs';
    const results = resultsOf(evidenceIn({ cells, unchecked }));
    const passed = clean && modelOutcome?.violation === undefined;
    const repairRecord: Repair = {
      notebook: file.name,
      strategy,
      verdict,
      results,
      success: { no_error: clean, guards_passed: passed, same_results: passed && results === 'same' },
      cause: clean ? null : classifyFailure(execution, code),
      remaining: execution.run.errors.flatMap((error) =>
        error.saved ? [] : { cell: error.cell, error: errorLine(error).slice(0, 300) },
      ),
      saved_errors: execution.run.errors.flatMap(({ cell, saved }) => (saved ? cell : [])),
      edits,
      drift: silentChanges,
      cells,
      unchecked,
      origins: code.origins.map((origin) => (origin < 0 ? null : origin + 1)),
      model: modelOutcome ? modelRecord(step, modelOutcome) : null,
      checkpoints: verdict === 'runs' || method === 'file' ? null : kernel.checkpoints,
    };
    writeReport(step, repairRecord, diffOf(original, code, edits), effort(modelOutcome?.dollars));
  },
});

function createKernel(step: Step, runner: NotebookRunner): CheckpointedKernel {
  const { checkpoints, method } = step.settings;
  const usesCheckpoints = checkpoints && method !== 'file';
  return new CheckpointedKernel(runner, {
    loaded: method === 'agent' ? [PROBE_FILE, INSPECTION_FILE] : [PROBE_FILE],
    checkpoints: !usesCheckpoints ? 'none' : step.profile && method !== 'catalogue' ? 'each cell' : 'sparing',
    memory: step.limits.memory ?? Infinity,
    log: (text) => step.log(text),
  });
}

function modelRecord(
  step: Step,
  { rounds, tokens, refusals, violation, stoppedBy }: ModelOutcome,
): Repair['model'] {
  if (rounds === 0 && !stoppedBy) return null;
  const name = String(step.profile?.model);
  return { name, rounds, tokens, refusals, objection: violation ?? null, stopped_by: stoppedBy ?? null };
}

function compareResults(step: Step, session: RepairSession, version: Version): Promise<Compared> {
  return compareWithSaved(session, version, step.settings.tolerance, async () => {
    const again = await runInFreshKernel(session, version.code, false);
    session.runner.discard(again.written);
    return wasCutShort(again) ? undefined : again.notebook;
  });
}

function writeReport(step: Step, repairRecord: Repair, diff: string, effort: Effort): void {
  step.tag(repairRecord.verdict);
  writeJson(step, 'repair.json', repairRecord);
  writeJson(step, 'effort.json', effort);
  step.write('changes.diff', diff);
  step.write(
    'report.txt',
    printable(
      `${[`${repairRecord.notebook}: ${headline(repairRecord)}`, ...findings(repairRecord), describeNotCompared(repairRecord), diff].filter(Boolean).join('\n\n').trimEnd()}\n`,
    ),
  );
}

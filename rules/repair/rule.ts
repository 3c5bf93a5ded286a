// The rule repair.notebook: reads the notebook, repairs it, compares its results, and writes the outputs.

import { posix } from 'node:path';
import { defineRule, printable, type RuleContext } from '../../src/index.js';
import { withoutDescriptions } from '../compare/index.js';
import { writeJson } from '../lib/json.js';
import {
  DOWNLOAD_FILES,
  DOWNLOAD_INPUTS,
  errorLine,
  NO_LIMIT,
  type Notebook,
  OBSERVING_FILES,
  openNotebook,
  RUN_RULE_FIELDS,
  unreadableExecution,
  writeNotebook,
  writeRunOutputs,
} from '../notebook/index.js';
import { encodeModule, PACKAGES_FILE } from '../python/index.js';
import { DOWNGRADES_FILE } from './adapt-catalogue.js';
import { INSPECTION_FILE } from './agent/inspection-tools.js';
import { TOOLS_FILE } from './agent/tool-calls.js';
import { explainCause } from './data/explain-cause.js';
import { MINED_FILES } from './derived/from-mined-entries.js';
import { WARNINGS_FILE } from './derived/releases/run-release.js';
import { lossesOf } from './guards/edit-losses.js';
import type { ModelOutcome } from './llm/model-session.js';
import { PROMPT_FILES, PROMPT_NAMES } from './llm/prompt.js';
import { needsModel } from './methods.js';
import { withPython3Kernel } from './notebook-age.js';
import { openSession } from './open-session.js';
import { replayRepair } from './outside/stored-repair.js';
import { isAtLeast } from './packages/installed-packages.js';
import { HAS_FEATURE_FILE } from './packages/removed-features.js';
import { PROBE_FILES } from './probe.js';
import { CATALOGUE_FILES } from './read-catalogue.js';
import { repairNotebook } from './repair-notebook.js';
import { codeIn, isClean, useSetup, withCode } from './repair-session.js';
import { diffOf, listEdits } from './report/diff.js';
import { editedModules, modulesDiff, modulesRecord } from './report/module-edits.js';
import type { Effort, Repair } from './report/record.js';
import { describeComparison, describeNotCompared, findings, headline } from './report/text.js';
import { bestRepair } from './results/best-repair.js';
import { checkResults } from './results/check-results.js';
import { decideResults, NOT_RUN } from './results/decide-results.js';
import { classifyFailure } from './search/classify-failure.js';
import { SETTINGS, type Settings, settingsWithoutModel } from './settings.js';

type Step = RuleContext<Settings>;

const FOR_PYTEST = /(^|\/)(test_[^/]*|[^/]*_test|conftest)\.py$/;

const EMPTY_RECORD = {
  cause: null,
  remaining: [],
  saved_errors: [],
  edits: [],
  module_edits: [],
  packages: [],
  losses: [],
  evidence: { same: 0, differs: 0, unchecked: 1 },
  reference: { used: false, reason: null },
  drift: [],
  ...NOT_RUN,
  origins: [],
  model: null,
  checkpoints: null,
  success: { no_error: false, guards_passed: false, same_results: false },
};

export const repair = defineRule<Settings>({
  description: 'Makes a notebook run on its environment, and says whether its results still hold',
  revision: 10,
  about: 'notebook',
  givesUp: ['broken'],
  data: [
    ...CATALOGUE_FILES,
    ...MINED_FILES,
    WARNINGS_FILE,
    DOWNGRADES_FILE,
    ...PROMPT_FILES,
    ...PROBE_FILES,
    ...OBSERVING_FILES,
    ...DOWNLOAD_FILES,
    INSPECTION_FILE,
    TOOLS_FILE,
    PACKAGES_FILE,
    HAS_FEATURE_FILE,
  ],
  llm: true,
  roles: ['reviewer'],
  prompts: PROMPT_NAMES,
  withoutModel: settingsWithoutModel,
  maxima: ['rounds', 'steps'],
  timings: [
    'effort.json#seconds',
    'effort.json#run_seconds',
    'effort.json#install_seconds',
    'effort.json#dollars',
    'run.json#wall_time',
  ],
  settings: SETTINGS,
  inputs: {
    ...RUN_RULE_FIELDS.inputs,
    ...DOWNLOAD_INPUTS,
    baseline: {
      description: 'Name the target that uses notebook.execute on the same notebook, to spare the first run.',
      optional: true,
    },
    reference: {
      description:
        'Name the target that uses notebook.reference on the original packages, to compare the results with it.',
      optional: true,
    },
    lock: {
      description: "Give it the environment's lock, to have it copied beside the repair.",
      optional: true,
    },
    metadata: {
      description:
        'Name the target that uses notebook.metadata with find_packages, to let the repair add packages to the lock or hold them back.',
      optional: true,
    },
    catalogue: {
      description: 'Give it catalogues of your own, whose entries are tried before the built-in ones.',
      optional: true,
    },
  },
  out: [
    'notebook?',
    'source?',
    'original.ipynb?',
    'reference.ipynb?',
    'seeded.ipynb?',
    'repair.json',
    'effort.json',
    'transcript.json?',
    'transcript.md?',
    'report.txt',
    'changes.diff',
    'modules.json?',
    'modules?',
    'requirements.lock?',
    'run.json',
    'log.txt',
    'files',
    'downloads?',
  ],
  limits: { ...RUN_RULE_FIELDS.limits, tokens: NO_LIMIT, dollars: NO_LIMIT },
  narrow: RUN_RULE_FIELDS.narrow,

  async run(step) {
    const { method, strategy, tolerance } = step.settings;
    const startTime = performance.now();
    const effort = (dollars: number | null = 0, installing = 0): Effort => ({
      seconds: Math.round((performance.now() - startTime) / 100) / 10,
      install_seconds: Math.round(installing * 10) / 10,
      dollars,
      usage: step.usage(),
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

    const session = await openSession(step, reading, false);
    const { notebook, project, reference, kernel } = session;
    const original = codeIn(notebook);
    const repairOrReplay = step.settings.outside_repair === undefined ? repairNotebook : replayRepair;
    const {
      version: found,
      detector,
      modelOutcome,
      search,
      ranUnedited,
    } = await repairOrReplay(session, original, step.settings);
    const clean = isClean(found.execution);
    let checked = clean
      ? (modelOutcome?.checked ?? (await checkResults(session, found, tolerance)))
      : undefined;
    if (checked && search) checked = await bestRepair(session, checked, search, tolerance);
    const version = checked?.version ?? found;
    const { execution, code } = version;
    await useSetup(session, code.setup);
    const { installed } = project;
    const edits = listEdits(original, version);
    const modules = editedModules(project, version);
    const losses = [...lossesOf(original, version.fixes), ...modules.flatMap((module) => module.losses)];
    const clues = { edits, losses, drift: detector.remaining(code) };
    const { results, ...evidence } = decideResults(
      checked,
      { ...clues, code, installed, reference },
      step.settings.no_reference,
    );
    if (reference && checked?.observed) {
      writePlain(step, 'reference.ipynb', reference.notebook);
      writePlain(step, 'seeded.ipynb', checked.observed);
    }

    const metadata =
      edits.length > 0 && isAtLeast(installed, 'python', '3')
        ? withPython3Kernel(notebook.metadata)
        : notebook.metadata;
    const textOf = (cells: Notebook): string =>
      reading.format === 'script'
        ? code.cells.map((text) => (code.cells.length > 1 ? `${text.trimEnd()}\n` : text)).join('')
        : writeNotebook({ ...cells, metadata });
    step.write(`notebook/${posix.basename(file.name)}`, textOf(execution.notebook));
    step.write(`source/${posix.basename(file.name)}`, textOf(withCode(notebook, code)));
    step.write('original.ipynb', writeNotebook(notebook));
    if (code.setup.lock !== undefined) step.write('requirements.lock', code.setup.lock);
    else await step.files('lock')[0]?.copy('requirements.lock');
    writeRunOutputs(step, execution);
    if (modelOutcome) noteLimits(step, modelOutcome);
    const verdict = !clean ? 'broken' : code.key !== original.key ? 'repaired' : 'runs';
    const passed = clean && modelOutcome?.violation === undefined && clues.losses.length === 0;
    const repairRecord: Repair = {
      notebook: file.name,
      strategy,
      verdict,
      ran_unedited: ranUnedited ?? verdict === 'runs',
      results,
      success: { no_error: clean, guards_passed: passed, same_results: passed && results === 'same' },
      cause: clean ? null : await explainCause(classifyFailure(execution, code, project), execution, session),
      downloads: session.runner.downloads?.used ?? [],
      remaining: execution.run.errors.flatMap((error) =>
        error.saved ? [] : { cell: error.cell, error: errorLine(error).slice(0, 300) },
      ),
      saved_errors: execution.run.errors.flatMap(({ cell, saved }) => (saved ? cell : [])),
      ...clues,
      module_edits: modules.flatMap(({ path, reasons }) => reasons.map((reason) => ({ file: path, reason }))),
      packages: project.packages?.changesIn(code.setup) ?? [],
      ...evidence,
      origins: code.origins.map((origin) => (origin < 0 ? null : origin + 1)),
      model: modelOutcome ? modelRecord(step, modelOutcome) : null,
      checkpoints:
        verdict === 'runs' || method === 'file' || (method === 'cell' && !modelOutcome)
          ? null
          : kernel.checkpoints,
    };
    if (modules.length > 0) writeJson(step, 'modules.json', modulesRecord(modules));
    // outputs/ is often inside the project, where pytest would collect a second copy of a file of tests.
    for (const { path, text } of modules)
      if (!FOR_PYTEST.test(path)) step.write(`modules/${path}`, encodeModule(text));
    const diff = [diffOf(original, code, edits), modulesDiff(modules)].filter(Boolean).join('\n');
    writeReport(step, repairRecord, diff, {
      ...effort(modelOutcome?.dollars, project.packages?.seconds),
      run_seconds: execution.seconds && Math.round(execution.seconds * 10) / 10,
    });
  },
});

/** Says which limit ended the model's work, or how many rounds were enough. */
function noteLimits(step: Step, { stoppedBy, rounds }: ModelOutcome): void {
  if (stoppedBy !== undefined && stoppedBy in step.limits) step.limitedBy(stoppedBy);
  const isAgent = step.settings.method === 'agent';
  const [own, other] = isAgent ? (['steps', 'rounds'] as const) : (['rounds', 'steps'] as const);
  // Unless the last round repaired it, the work went on until something else ended it.
  const enough = isAgent || stoppedBy ? rounds + 1 : rounds;
  if (enough > step.settings[own]) return;
  step.needed(own, enough);
  step.needed(other, 0);
}

function modelRecord(
  step: Step,
  { rounds, tokens, refusals, violation, stoppedBy, agent }: ModelOutcome,
): Repair['model'] {
  if (rounds === 0 && !stoppedBy) return null;
  const name = agent ?? String(step.profile?.model);
  return {
    name,
    ...(agent !== undefined && { outside: true }),
    rounds,
    tokens,
    refusals,
    objection: violation ?? null,
    stopped_by: stoppedBy ?? null,
  };
}

function writePlain(step: Step, path: string, notebook: Notebook): void {
  step.write(path, writeNotebook({ ...notebook, cells: notebook.cells.map(withoutDescriptions) }));
}

function writeReport(step: Step, repairRecord: Repair, diff: string, effort: Effort): void {
  step.tag(repairRecord.verdict);
  writeJson(step, 'repair.json', repairRecord);
  writeJson(step, 'effort.json', effort);
  step.write('changes.diff', diff);
  step.write(
    'report.txt',
    printable(
      `${[`${repairRecord.notebook}: ${headline(repairRecord)}\n${describeComparison(repairRecord)}`.trimEnd(), ...findings(repairRecord), describeNotCompared(repairRecord), diff].filter(Boolean).join('\n\n').trimEnd()}\n`,
    ),
  );
}

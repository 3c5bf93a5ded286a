// Has `cmbuild revive` repair the code behind a plan's steps, and gives its patch and its lock.

import { posix } from 'node:path';
import type { RuleContext } from '../../../src/index.js';
import { unifiedDiff } from '../../lib/files/unified-diff.js';
import { codeOf, readNotebook, writeNotebook } from '../../notebook/index.js';
import { describePackageChange, type Repair } from '../../repair/index.js';
import { testFiles } from '../planning/file-steps.js';
import { runsTests } from '../planning/shell-commands.js';
import { notebookOfExamples, type PythonCall, pythonCalls } from '../planning/step-code.js';
import type { PlanStep, StepLog } from '../records.js';
import { withoutCellFile } from '../scoring/failure-causes.js';
import { ARCHIVE, readCommitted, type SourceFiles } from '../source-archive.js';
import { withEditedExamples } from './example-edits.js';

export interface RepairRequest {
  /** A copy of the repository that has been set up, within the step's folder. It is moved. */
  readonly repository: string;
  readonly source: SourceFiles;
  readonly steps: readonly { readonly planned: PlanStep; readonly log: StepLog }[];
  /** Packages that every step gets. */
  readonly packages: readonly string[];
  readonly date: string | null;
}

export interface Repaired {
  readonly patch: Buffer;
  /** Undefined if `revive` had nothing to run, or made no environment. */
  readonly lock: string | undefined;
  /** The steps whose examples the patch edits, with their new code. */
  readonly edited: ReadonlyMap<PlanStep, PlanStep>;
  /** By the step's id, the error that `revive` could not get past. */
  readonly unrepaired: Readonly<Record<string, string>>;
  /** The packages that it added or held back, and what its edits give up. */
  readonly notes: readonly string[];
}

/** A file for `revive` to run. One with `text` is not in the repository, and is written for it. */
interface Entry {
  readonly path: string;
  readonly text?: string;
  readonly planned: PlanStep;
}

/** What `revive --json` prints, as far as it is used here. */
interface Report {
  readonly patch: string;
  readonly requirements: string | null;
  readonly notebooks?: readonly (Partial<Repair> & { readonly path: string; readonly output: string })[];
}

const FOLDER = 'revive';
const MAX_TEST_FILES = 8;
/** A repair may take this many times the limit on one command. */
const TIME_FACTOR = 3;

export async function repairSteps(
  step: RuleContext<{ step_network: boolean }>,
  request: RepairRequest,
): Promise<Repaired> {
  const all = request.steps.flatMap(({ planned, log }, at) =>
    entriesOf(planned, log, request.source, `cmbuild_step_${at + 1}`),
  );
  const entries = [...new Map(all.map((entry) => [entry.path, entry])).values()];
  const nothing = { patch: Buffer.alloc(0), lock: undefined, edited: new Map(), unrepaired: {} };
  if (entries.length === 0) return { ...nothing, notes: [] };
  step.fs.move(request.repository, `${FOLDER}/repo`);
  // The set-up was a stranger's code, and could write to it.
  step.fs.remove(`${FOLDER}/repo/.git`);
  step.fs.makeFolder(`${FOLDER}/repo/.git`);
  for (const { path, text } of entries) if (text !== undefined) step.write(`${FOLDER}/repo/${path}`, text);

  step.progress('repairing it with revive');
  const { command_timeout = 0, memory = 0 } = step.limits;
  const vars = {
    timeout: `${Math.ceil(TIME_FACTOR * command_timeout)}s`,
    memory: `${Math.ceil(memory / 2 ** 20)}M`,
    base: JSON.stringify(request.packages),
  };
  const { stdout, stderr } = await step.cmbuild(
    [
      ...['revive', '--json', '--strategy', 'upgrade', '--no-reference', '--llm', 'none'],
      ...(request.date === null ? [] : ['--date', request.date]),
      ...(step.settings.step_network ? ['--network'] : []),
      ...Object.entries(vars).flatMap(([name, value]) => ['--set', `vars.${name}=${value}`]),
      ...entries.map(({ path }) => `repo/${path}`),
    ],
    FOLDER,
  );
  const report: Report | undefined = stdout.trim() === '' ? undefined : JSON.parse(stdout);
  if (!report?.notebooks)
    return {
      ...nothing,
      notes: [
        `revive failed: ${stderr
          .trim()
          .split('\n')
          .findLast((line) => /^\S/.test(line))}`,
      ],
    };

  const read = (path: string): Buffer => step.fs.read(`${FOLDER}/${path}`);
  const patches = [
    withoutFiles(
      read(report.patch),
      entries.flatMap(({ path, text }) => (text === undefined ? [] : path)),
    ),
  ];
  const edited = new Map<PlanStep, PlanStep>();
  const notes: string[] = [];
  const unrepaired: Record<string, string> = {};
  for (const outcome of report.notebooks) {
    const { planned, text } = entries.find(({ path }) => `repo/${path}` === outcome.path) ?? {};
    const name = text === undefined ? outcome.path.slice('repo/'.length) : planned?.id;
    const { cause, packages = [], losses = [] } = outcome;
    if (cause && planned) unrepaired[planned.id] ??= describeCause(cause.detail, planned);
    if (cause) continue;
    notes.push(
      ...packages.map(describePackageChange),
      ...losses.map(({ loses }) => `an edit for ${name} ${loses}`),
    );
    if (!planned?.examples || outcome.verdict !== 'repaired') continue;
    const change = await editDocument(step, planned, read(outcome.output));
    if (change) patches.push(change.patch);
    if (change) edited.set(planned, change.planned);
  }
  const lock = report.requirements === null ? undefined : read(report.requirements).toString();
  return { patch: Buffer.concat(patches), lock, edited, unrepaired, notes: [...new Set(notes)] };
}

function entriesOf(planned: PlanStep, log: StepLog, source: SourceFiles, stem: string): Entry[] {
  const { notebook, examples, commands, working_dir } = planned;
  if (notebook) return source.texts.has(notebook) ? [{ path: notebook, planned }] : [];
  if (examples)
    return [
      {
        path: posix.join(working_dir, `${stem}.ipynb`),
        text: writeNotebook(notebookOfExamples(examples)),
        planned,
      },
    ];
  if (commands.some(runsTests)) {
    const output = log.commands.map(({ stdout, stderr }) => stdout + stderr).join('\n');
    const failed = testFiles(source).filter((path) =>
      new RegExp(`^(FAILED|ERROR) \\S*${posix.basename(path).replace(/\W/g, '.')}`, 'm').test(output),
    );
    return (failed.length > 0 ? failed : testFiles(source))
      .slice(0, MAX_TEST_FILES)
      .map((path) => ({ path, planned }));
  }
  return pythonCalls(planned, source).map((call, at) =>
    call.arguments.length === 0 && !call.module && posix.dirname(call.path) === posix.normalize(call.folder)
      ? { path: call.path, planned }
      : { path: posix.join(call.folder, `${stem}_${at + 1}.py`), text: scriptThatMakes(call), planned },
  );
}

/** `revive` runs a script with no arguments and in its own folder, so any other call is made by a script of ours. */
function scriptThatMakes({ path, folder, arguments: words, module, function: name }: PythonCall): string {
  const file = posix.relative(folder, path);
  const text = JSON.stringify;
  const top = module
    ? posix.relative(folder, `./${path.slice(0, path.lastIndexOf(module.replaceAll('.', '/')))}`)
    : posix.dirname(file);
  const start = name
    ? [`import ${module}`, `sys.exit(${module}.${name}())`]
    : module
      ? [`import ${module.split('.')[0]}`, `runpy.run_module(${text(module)}, run_name="__main__")`]
      : [`runpy.run_path(os.path.abspath(${text(file)}), run_name="__main__")`];
  const lines = [
    'import os, runpy, sys',
    `sys.argv[:] = ${text([file, ...words])}`,
    `sys.path.insert(0, os.path.abspath(${text(top || '.')}))`,
    ...start,
  ];
  return `${lines.join('\n')}\n`;
}

/** To `revive`, a script is one cell. */
function describeCause(detail: string, { commands }: PlanStep): string {
  const line = withoutCellFile(detail.split('\n', 1)[0] ?? '');
  return commands.length > 0 ? line.replace(/\bcell 1: | in cell 1\b/, '') : line;
}

function withoutFiles(patch: Buffer, paths: readonly string[]): Buffer {
  const names = paths.map((path) => posix.basename(path));
  const parts = patch.toString('latin1').split(/^(?=diff --git )/m);
  return Buffer.from(
    parts.filter((part) => !names.some((name) => part.split('\n', 1)[0]?.includes(name))).join(''),
    'latin1',
  );
}

/** Undefined if the edits cannot be placed in the document. */
async function editDocument(
  step: RuleContext<unknown>,
  planned: PlanStep,
  repaired: Buffer,
): Promise<{ patch: Buffer; planned: PlanStep } | undefined> {
  const { document = '', examples = [] } = planned;
  const original = (await readCommitted(step.file('repository', ARCHIVE), [document])).get(document);
  const reading = readNotebook('examples.ipynb', repaired);
  const after = 'notebook' in reading ? codeOf(reading.notebook) : [];
  if (!original || after.length !== examples.length) return undefined;
  const text = withEditedExamples(
    original.toString('latin1'),
    examples.map(({ code }) => code),
    after,
  );
  if (text === undefined) return undefined;
  return {
    patch: unifiedDiff(document, original, Buffer.from(text, 'latin1')),
    planned: { ...planned, examples: examples.map((example, at) => ({ ...example, code: after[at] ?? '' })) },
  };
}

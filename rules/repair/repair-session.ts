// The state of one notebook's repair, and the ways to run a version of its code.

import { decodeLossy, type InputFile, type RuleContext } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import type {
  CheckpointedKernel,
  Execution,
  NotebookRunner,
  Overlay,
  Reference,
  RunSettings,
} from '../notebook/index.js';
import { type Cell, type CellError, type Notebook, openNotebook, type Run } from '../notebook/index.js';
import { encodeModule, LOCK_FILE } from '../python/index.js';
import type { Fix } from './fixers/fixer.js';
import type { Level } from './llm/code-excerpt.js';
import { type Installed, listInstalled } from './packages/installed-packages.js';
import type { Project } from './project.js';
import { type Setup, setupKey } from './setup.js';
import { Code } from './syntax/code.js';

export interface RepairSession {
  readonly step: RuleContext<RunSettings>;
  /** As it was saved. */
  readonly notebook: Notebook;
  /** Its runs on its original packages, if the target has that input. */
  readonly reference: Reference | undefined;
  readonly project: Project;
  /** The setup that the runner has, and what was installed for each lock so far. */
  readonly prepared: { key: string; environments: Map<string | undefined, Environment> };
  readonly runner: NotebookRunner;
  readonly kernel: CheckpointedKernel;
  /** When the step's time is up, by `performance.now`. */
  readonly deadline: number;
}

interface Environment {
  readonly commands: Overlay['environment'];
  readonly installed: Installed;
}

/** A version of the code, and the edits that led to it. */
export interface Candidate {
  readonly code: Code;
  readonly fixes: readonly (Fix & {
    readonly by: 'catalogue' | 'model';
    /** The module that it edits, if another notebook's repair made it. */
    readonly module?: string;
  })[];
  /** A run in a fresh kernel has `written`. Only such a run shows that the notebook is repaired. */
  readonly execution?: Execution;
}

/** A candidate that has been run. */
export interface Version extends Candidate {
  readonly execution: Execution;
}

export function codeIn(notebook: Notebook): Code {
  return new Code(notebook.cells.map((cell) => (cell.cell_type === 'code' ? cell.source : '')));
}

/** The notebook with this code in it. Each cell keeps the outputs that it was saved with. */
export function withCode(notebook: Notebook, code: Code): Notebook {
  const cells = code.origins.map((origin, index): Cell => {
    const source = code.cells[index] ?? '';
    const cell = notebook.cells[origin];
    if (cell) return cell.cell_type === 'code' ? { ...cell, source } : cell;
    let id = `inserted${origin}`;
    while (notebook.cells.some((each) => each.id === id)) id += '-';
    const withId = notebook.nbformat_minor >= 5 && { id };
    return { cell_type: 'code', execution_count: null, ...withId, metadata: {}, outputs: [], source };
  });
  return { ...notebook, cells };
}

/** Makes the next runs use this setup. If it is another than before, no earlier state of the kernel holds. */
export async function useSetup(session: RepairSession, setup: Setup): Promise<void> {
  const { prepared, kernel, runner, project } = session;
  const key = setupKey(setup);
  if (key === prepared.key) return;
  await kernel.close();
  const { commands, installed } = await environmentOf(session, setup.lock);
  const files = new Map([...setup.modules].map(([path, text]) => [path, encodeModule(text)]));
  runner.overlay = { files, environment: commands };
  project.installed = installed;
  prepared.key = key;
}

async function environmentOf(
  { step, prepared }: RepairSession,
  lock: string | undefined,
): Promise<Environment> {
  let environment = prepared.environments.get(lock);
  if (!environment) {
    const commands = lock === undefined ? undefined : await step.install(LOCK_FILE, lock);
    environment = { commands, installed: await listInstalled(commands ?? step) };
    prepared.environments.set(lock, environment);
  }
  return environment;
}

/** With `stopAtError`, it stops at the first error that the author did not save. */
export async function runInFreshKernel(
  session: RepairSession,
  code: Code,
  stopAtError: boolean,
): Promise<Execution> {
  await session.kernel.close();
  await useSetup(session, code.setup);
  const began = performance.now();
  const execution = await session.runner.execute(
    withCode(session.notebook, code),
    (error) => stopAtError && !error.saved,
  );
  return { ...execution, seconds: (performance.now() - began) / 1000 };
}

/** Runs it up to its first error, from the last checkpoint that is still valid. */
export async function runFromCheckpoint(session: RepairSession, code: Code): Promise<Execution> {
  await useSetup(session, code.setup);
  return session.kernel.runFromTop(withCode(session.notebook, code), (error) => !error.saved);
}

/** The code of the cells up to its first error. */
export function cellsRunIn({ code, execution }: Version): string[] {
  return code.cells.slice(0, firstError(execution)?.cell).filter((text) => text.trim() !== '');
}

/** Runs the whole notebook in a fresh kernel, unless the candidate has had such a run. */
export async function verifyInFreshKernel(session: RepairSession, candidate: Candidate): Promise<Version> {
  const { code, execution } = candidate;
  return {
    ...candidate,
    execution: execution?.written ? execution : await runInFreshKernel(session, code, false),
  };
}

/** Runs it up to its first error. If there is none, verifies it in a fresh kernel. At file level every run is in one. */
export async function runAndVerify(
  session: RepairSession,
  candidate: Candidate,
  level: Level,
): Promise<Version> {
  const { code } = candidate;
  await useSetup(session, code.setup);
  const execution =
    candidate.execution ??
    (await (level === 'file' ? runInFreshKernel(session, code, true) : runFromCheckpoint(session, code)));
  const version = { ...candidate, execution };
  return isClean(execution) ? verifyInFreshKernel(session, version) : version;
}

/** The run that `notebook.execute` has already made, if the target has the input `baseline`. */
export async function readBaseline(step: RuleContext<unknown>): Promise<Execution | undefined> {
  const files = step.files('baseline');
  const named = (name: string): InputFile | undefined => files.find((file) => file.name === name);
  const executed = named('executed.ipynb');
  const reading = executed && (await openNotebook(executed));
  if (!reading || !('notebook' in reading)) return undefined;
  for (const file of files) if (file.name.startsWith('files/')) await file.copy(`baseline-${file.name}`);
  const run = await readRecord<Run>(files, 'run.json', 'wall_time');
  return {
    // A result that was accepted from an earlier revision lacks the field.
    run: { ...run, failed_commands: run.failed_commands ?? [] },
    log: (await named('log.txt')?.bytes().then(decodeLossy)) ?? '',
    notebook: reading.notebook,
    written: 'baseline-files',
  };
}

export function firstError({ run }: Execution): CellError | undefined {
  return run.errors.find((error) => !error.saved);
}

/** Whether a limit or a kernel crash stopped it before its last cell. */
export function wasCutShort({ run }: Execution): boolean {
  return run.status !== 'ok' && run.status !== 'error';
}

/** Whether it ran to the end, with no error but those that the author saved. */
export function isClean(execution: Execution): boolean {
  return !wasCutShort(execution) && !firstError(execution);
}

// The notebook under repair: how to run a version of its code, and how that run went.

import { decodeLossy, type InputFile, type RuleContext } from '../../src/index.js';
import { readRecord } from '../lib/json.js';
import type { Execution, Playground, Runner } from '../notebook/index.js';
import { type Cell, type CellError, type Notebook, openNotebook, type Run } from '../notebook/index.js';
import type { Fix } from './fixers/fixer.js';
import type { Installed } from './installed-packages.js';
import type { Level } from './llm/prompt.js';
import { Code } from './syntax/code.js';

export interface Patient {
  readonly step: RuleContext<unknown>;
  /** As it was saved. */
  readonly notebook: Notebook;
  readonly installed: Installed;
  readonly runner: Runner;
  readonly playground: Playground;
  /** When the step's time is up, by `performance.now`. */
  readonly deadline: number;
}

/** A version of the code, and the edits that led to it. */
export interface Candidate {
  readonly code: Code;
  readonly fixes: readonly (Fix & { readonly by: 'catalogue' | 'model' })[];
  /** Only one that has `written` was a run in a fresh kernel. Any other proves nothing. */
  readonly execution?: Execution;
}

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
    const named = notebook.nbformat_minor >= 5 && { id };
    return { cell_type: 'code', execution_count: null, ...named, metadata: {}, outputs: [], source };
  });
  return { ...notebook, cells };
}

/** With `briefly`, it stops at the first error that the author did not save. */
export async function runClean(patient: Patient, code: Code, briefly: boolean): Promise<Execution> {
  await patient.playground.close();
  return patient.runner.execute(withCode(patient.notebook, code), (error) => briefly && !error.saved);
}

/** Runs it up to its first error, from the last checkpoint that still holds. */
export function rehearse({ notebook, playground }: Patient, code: Code): Promise<Execution> {
  return playground.rehearse(withCode(notebook, code), (error) => !error.saved);
}

/** The code of the cells up to its first error. */
export function cellsRunIn({ code, execution }: Version): string[] {
  return code.cells.slice(0, firstError(execution)?.cell).filter((text) => text.trim() !== '');
}

export async function proven(patient: Patient, candidate: Candidate): Promise<Version> {
  const { code, execution } = candidate;
  return { ...candidate, execution: execution?.written ? execution : await runClean(patient, code, false) };
}

/** Runs it up to its first error, and proves it if there is none. At file level every run is from a fresh kernel. */
export async function tryOut(patient: Patient, candidate: Candidate, level: Level): Promise<Version> {
  const { code } = candidate;
  const execution =
    candidate.execution ??
    (await (level === 'file' ? runClean(patient, code, true) : rehearse(patient, code)));
  const version = { ...candidate, execution };
  return isClean(execution) ? proven(patient, version) : version;
}

/** The run that `notebook.execute` has made already, if the target gives it. */
export async function baselineIn(step: RuleContext<unknown>): Promise<Execution | undefined> {
  const files = step.files('baseline');
  const named = (name: string): InputFile | undefined => files.find((file) => file.name === name);
  const executed = named('executed.ipynb');
  const reading = executed && (await openNotebook(executed));
  if (!reading || !('notebook' in reading)) return undefined;
  for (const file of files) if (file.name.startsWith('files/')) await file.copy(`baseline-${file.name}`);
  const run = await readRecord<Run>(files, 'run.json', 'wall_time');
  return {
    run,
    log: (await named('log.txt')?.bytes().then(decodeLossy)) ?? '',
    notebook: reading.notebook,
    written: 'baseline-files',
  };
}

export function firstError({ run }: Execution): CellError | undefined {
  return run.errors.find((error) => !error.saved);
}

/** Whether a limit, or the kernel's death, kept it from its last cell. */
export function wasCutShort({ run }: Execution): boolean {
  return run.status !== 'ok' && run.status !== 'error';
}

export function isClean(execution: Execution): boolean {
  return !wasCutShort(execution) && !firstError(execution);
}

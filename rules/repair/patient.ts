// The notebook under repair: how to run a version of its code, and how far that version gets.

import type { InputFile, RuleContext } from '../../src/index.js';
import { type Notebook, openNotebook } from '../notebook/document.js';
import { type CellError, type Run, readRecord } from '../notebook/records.js';
import type { Execution, Runner } from '../notebook/runner.js';
import { Code } from './code.js';
import type { Fix } from './failure.js';
import type { Installed } from './installed.js';

export interface Patient {
  readonly step: RuleContext<unknown>;
  /** As it was saved. */
  readonly notebook: Notebook;
  readonly installed: Installed;
  readonly runner: Runner;
}

/** A version of the code, the edits that led to it, and a run of it in a fresh kernel. */
export interface Version {
  readonly code: Code;
  readonly fixes: readonly (Fix & { readonly by: 'catalogue' | 'model' })[];
  readonly execution: Execution;
}

export function codeIn(notebook: Notebook): Code {
  return new Code(notebook.cells.map((cell) => (cell.cell_type === 'code' ? cell.source : '')));
}

/** With `briefly`, it stops at the first error that the author did not save. */
export function runClean({ notebook, runner }: Patient, code: Code, briefly: boolean): Promise<Execution> {
  const cells = notebook.cells.map((cell, index) =>
    cell.cell_type === 'code' ? { ...cell, source: code.cells[index] ?? '' } : cell,
  );
  return runner.execute({ ...notebook, cells }, (error) => briefly && !error.saved);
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
    log: (await named('log.txt')?.text()) ?? '',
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

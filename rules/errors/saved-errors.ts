// Reads the error outputs that a notebook was saved with, and writes them as CSV.

import { printable, type RuleContext } from '../../src/index.js';
import { joinLines } from '../lib/loose-values.js';
import { toCsv } from '../lib/tables.js';
import { openNotebook } from '../notebook/index.js';
import { type ErrorOrigin, originOf } from './traceback.js';

interface SavedError extends ErrorOrigin {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly type: string;
  readonly message: string;
}

export interface NotebookErrors {
  readonly notebook: string;
  /** Empty for a notebook from a folder. */
  readonly repository: string;
  readonly commit: string;
  readonly errors: readonly SavedError[];
  readonly unreadable: string | null;
}

type NotebookFile = Parameters<typeof openNotebook>[0];

const MAX_MESSAGE_LENGTH = 2000;

export function writeErrorTables(step: RuleContext<unknown>, notebooks: readonly NotebookErrors[]): void {
  const rows = notebooks.flatMap(({ errors, ...rest }) => errors.map((error) => ({ ...rest, ...error })));
  const counted = notebooks.map((each) => ({ ...each, errors: each.errors.length }));
  step.write(
    'errors.csv',
    toCsv(['notebook', 'cell', 'type', 'message', 'origin', 'package', 'repository', 'commit'], rows),
  );
  step.write('notebooks.csv', toCsv(['notebook', 'errors', 'unreadable', 'repository', 'commit'], counted));
}

export async function readSavedErrors(
  file: NotebookFile,
  repository: string,
  commit: string,
): Promise<NotebookErrors> {
  const reading = await openNotebook(file);
  const where = { notebook: file.name, repository, commit };
  if ('unreadable' in reading) return { ...where, errors: [], unreadable: reading.unreadable };
  const errors = reading.notebook.cells.flatMap(({ outputs = [] }, index) =>
    outputs.flatMap(({ output_type, ename, evalue, traceback = [] }) => {
      if (output_type !== 'error') return [];
      const entries = [traceback].flat().map(String);
      const last = /^([\w.]+): ?(.*)/s.exec(printable(entries.at(-1) ?? ''));
      // Colab saves the word "ignored" in place of the message.
      const message = evalue === 'ignored' && last ? (last[2] ?? '') : joinLines(evalue);
      const type = printable(joinLines(ename)).trim() || last?.[1] || 'unnamed';
      return {
        cell: index + 1,
        type,
        message: printable(message).trim().slice(0, MAX_MESSAGE_LENGTH),
        ...originOf(type, entries),
      };
    }),
  );
  return { ...where, errors, unreadable: null };
}

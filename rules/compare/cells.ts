// A notebook's cells and a run of them, as far as the comparison needs them.

import type { Json } from '../lib/json.js';

export interface Cell {
  readonly cell_type: string;
  readonly source: string;
  readonly execution_count?: number | null;
  readonly outputs?: readonly Json[];
}

export interface ComparedFile {
  readonly size: number;
  bytes(): Promise<Buffer>;
  chunks(): AsyncIterable<Buffer>;
}

export interface FailedCommand {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly command: string;
  readonly status: number;
  /** It installs, lists or tidies up, so that a notebook often goes on well without it. */
  readonly is_harmless: boolean;
}

export interface RunResults {
  /** With their new outputs. */
  readonly cells: readonly Cell[];
  readonly errors: readonly { readonly cell: number; readonly type: string; readonly saved: boolean }[];
  readonly failedCommands: readonly FailedCommand[];
  /** The files that it wrote, by path. Undefined for one that could not be kept. */
  readonly files: ReadonlyMap<string, ComparedFile | undefined>;
  /** The files that it left outside its folder. Undefined if they could not be listed. */
  readonly outside: readonly string[] | undefined;
}

export function codeOfCells(cells: readonly Cell[]): string {
  return cells.flatMap(({ cell_type, source }) => (cell_type === 'code' ? source : [])).join('\n');
}

// The JSON files that the notebook rules hand to each other.

import type { GatheredItem } from '../../src/index.js';
import type { Difference, FailedCommand, Results, Summary, Unchecked } from '../compare/index.js';
import { readRecord } from '../lib/json.js';
import type { DeclaredPackage, FoundPackage } from '../python/index.js';
import type { Needs } from './reading/imports.js';
import type { DateSource } from './reading/last-run.js';

export interface Metadata extends Omit<Needs, 'python'> {
  /** Its file name. */
  readonly notebook: string;
  readonly unreadable: string | null;
  readonly format: string | null;
  readonly python: 2 | 3 | null;
  /** The Python that it was saved with, such as `3.6.3`. */
  readonly python_version: string | null;
  readonly competition: string | null;
  /** As YYYY-MM-DD. */
  readonly date: string | null;
  readonly date_source: 'given' | 'notebook' | null;
  readonly reported_score: number | null;
  /** The seconds that its original run took. */
  readonly run_time: number | null;
  readonly datasets: readonly string[];
  readonly nltk_corpora: readonly string[];
  /** With the setting `find_packages`. */
  readonly search?: PackageSearch;
}

/** What was found out about the imports that packages.yaml does not list. */
export interface PackageSearch {
  /** The code's date, by which a package had to be out. */
  readonly date: string | null;
  readonly date_source: DateSource | null;
  /** What the project's own files name. */
  readonly declared: readonly DeclaredPackage[];
  /** These are among `packages`. One that is not `up_to_date` would hold today's libraries back. */
  readonly found: readonly (FoundPackage & { readonly module: string; readonly up_to_date: boolean })[];
  /** By module, why no package is taken for it. */
  readonly not_found: Readonly<Record<string, string>>;
}

export type RunStatus =
  'ok' | 'error' | 'timeout' | 'out_of_memory' | 'output_limit' | 'kernel_died' | 'unreadable';

export interface CellError {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly type: string;
  readonly message: string;
  /** The notebook was saved with an error of this type in this cell. */
  readonly saved: boolean;
}

export interface Run {
  readonly notebook: string;
  readonly status: RunStatus;
  /** Why it stopped before the last cell. */
  readonly reason: string | null;
  /** 0 if no cell raised, 1 if some did, and the kernel's exit status if it died. */
  readonly exit_status: number | null;
  /** Seconds in cells, without the kernel's start. */
  readonly wall_time: number | null;
  readonly code_cells: number;
  readonly cells_run: number;
  readonly errors: readonly CellError[];
  readonly first_error: string | null;
  /** Those that count as an error of their cell are in `errors` too. */
  readonly failed_commands: readonly FailedCommand[];
  readonly files: readonly string[];
  /** From notebook.execute: whether it agrees with the saved outputs. */
  readonly results?: Results;
  readonly evidence?: Summary['evidence'];
  readonly differences?: readonly Difference[];
  readonly unchecked?: readonly Unchecked[];
}

export function errorLine({ type, message }: Pick<CellError, 'type' | 'message'>): string {
  return `${type}: ${message.split('\n', 1)[0]}`;
}

export interface ListedNotebook {
  /** The file name, or the path where two notebooks share one. */
  readonly name: string;
  readonly metadata: Metadata;
  /** This notebook's items in another gathered input: several if that has a further dimension. */
  among(items: readonly GatheredItem[]): readonly GatheredItem[];
}

/** The notebooks whose metadata was gathered. */
export async function listNotebooks(items: readonly GatheredItem[]): Promise<ListedNotebook[]> {
  const dimensions = Object.keys(items[0]?.dimensions ?? {});
  const keyOf = (item: GatheredItem): string =>
    JSON.stringify(dimensions.map((name) => item.dimensions[name]));
  const indexes = new Map<readonly GatheredItem[], Map<string, GatheredItem[]>>();
  const indexOf = (others: readonly GatheredItem[]): Map<string, GatheredItem[]> => {
    const index = indexes.get(others) ?? new Map<string, GatheredItem[]>();
    if (!indexes.has(others))
      for (const other of others) index.set(keyOf(other), [...(index.get(keyOf(other)) ?? []), other]);
    indexes.set(others, index);
    return index;
  };

  const read: [GatheredItem, Metadata][] = [];
  for (const item of items)
    if (item.status === 'ok')
      read.push([item, await readRecord<Metadata>(item.files, 'metadata.json', 'packages')]);
  const names = notebookNames(read.map(([{ item }, metadata]) => [item, metadata]));
  return read.map(([item, metadata], at) => ({
    name: names[at] ?? '',
    metadata,
    among: (others) => indexOf(others).get(keyOf(item)) ?? [],
  }));
}

/** What tables call each notebook: its file's name, or its item where two files share a name. */
export function notebookNames(all: readonly (readonly [item: string, metadata: Metadata])[]): string[] {
  const isShared = new Set(all.map(([, { notebook }]) => notebook)).size < all.length;
  return all.map(([item, { notebook }]) =>
    isShared ? item + (/\.\w+$/.exec(notebook)?.[0] ?? '') : notebook,
  );
}

/** One line on what went wrong, with the cause where it is a package that was not installed. */
export function describeFailure(run: Run, { unmapped, unavailable }: Metadata): string | null {
  const module = /^ModuleNotFoundError: No module named '(\w+)/.exec(run.first_error ?? '')?.[1] ?? '';
  const cause = unmapped.includes(module)
    ? ' (no trusted package is known for it)'
    : unavailable.includes(module)
      ? ' (only its platform has it)'
      : '';
  return run.reason ?? (run.first_error && run.first_error + cause);
}

// Compares a run of a notebook with the outputs that it was saved with. Every output and every written
// file ends up as the same, as different, or as unchecked.

import type { Execution } from '../notebook/index.js';
import {
  type Cell,
  codeOf,
  type Evidence,
  type Notebook,
  notCompared,
  type Unchecked,
} from '../notebook/index.js';
import { isBlank, textsAgree } from './agreement.js';
import { type Excerpts, findDifference } from './differences.js';
import { normaliseOutputs } from './normalise-output.js';
import { classifyOutputs, type SortedOutputs } from './output-kinds.js';
import { findSideEffects } from './side-effects.js';
import { wordTokens } from './tokens.js';

export interface Comparison extends Partial<Excerpts> {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  /** `unseeded`: it differs, but two new runs also differ from each other. `unchecked`: not all of it was compared. */
  readonly result: 'same' | 'differs' | 'unseeded' | 'unchecked';
}

export interface Compared {
  /** Leaves out the cells that have no output in either version. */
  readonly cells: readonly Comparison[];
  readonly unchecked: readonly Unchecked[];
}

/** Runs the notebook a second time. Undefined if that run did not reach the end. */
export type RunAgain = () => Promise<Notebook | undefined>;

type NewRun = Pick<Execution, 'notebook' | 'outside'> & { readonly run: Pick<Execution['run'], 'files'> };

interface CompareOptions {
  /** The code of the whole notebook. */
  readonly code: string;
  readonly tolerance: number;
  /** Whether its cells were saved with execution counts, so that a cell without one was cleared or never run. */
  readonly hasExecutionCounts: boolean;
  readonly filesAreListed: boolean;
}

interface CellFinding {
  readonly agrees: boolean;
  readonly difference?: Excerpts;
  readonly skipped: SortedOutputs['skipped'];
}

/** `again` is called only if a cell differs. */
export async function compareOutputs(
  saved: Notebook,
  { notebook: now, run, outside }: NewRun,
  tolerance: number,
  again?: RunAgain,
): Promise<Compared> {
  const hasExecutionCounts = saved.cells.some(({ execution_count }) => execution_count);
  const options = {
    code: codeOf(saved).join('\n'),
    tolerance,
    hasExecutionCounts,
    filesAreListed: outside !== undefined,
  };
  const cells: Comparison[] = [];
  const unchecked: Unchecked[] = [];
  let second: Promise<Notebook | undefined> | undefined;
  for (const [index, old] of saved.cells.entries()) {
    if (old.cell_type !== 'code') continue;
    const cell = index + 1;
    const fresh = now.cells[index] ?? { ...old, outputs: [] };
    const { agrees, difference, skipped } = compareCell(old, fresh, options);
    const distinct = new Map(
      skipped.map(({ kind, name }) => [`${kind} ${name}`, notCompared(kind, cell, name)]),
    );
    unchecked.push(...distinct.values());
    if (difference) {
      second ??= again?.();
      const other = (await second)?.cells[index];
      const varies = other && differenceBetween(fresh, other, options) !== undefined;
      if (varies) unchecked.push(notCompared('unseeded', cell));
      cells.push({ cell, result: varies ? 'unseeded' : 'differs', ...difference });
    } else if (skipped.length > 0) cells.push({ cell, result: 'unchecked' });
    else if (agrees) cells.push({ cell, result: 'same' });
  }
  const files = [...run.files, ...(outside ?? [])].map((file) => notCompared('file', null, file));
  return { cells, unchecked: unchecked.concat(files) };
}

export function evidenceIn({ cells, unchecked }: Compared): Evidence {
  const count = (wanted: Comparison['result']): number =>
    cells.filter(({ result }) => result === wanted).length;
  return { same: count('same'), differs: count('differs'), unchecked };
}

function compareCell(old: Cell, fresh: Cell, options: CompareOptions): CellFinding {
  const sortedOutputsOf = ({ outputs = [] }: Cell): SortedOutputs =>
    classifyOutputs(outputs, options.code, old.source);
  const [before, now] = [sortedOutputsOf(old), sortedOutputsOf(fresh)];
  const skipped = [
    ...before.skipped,
    ...now.skipped,
    ...findSideEffects(old.source, options.filesAreListed).map((kind) => ({ kind })),
  ];
  const has = (shown: Pick<SortedOutputs, 'skipped'>, wanted: string): boolean =>
    shown.skipped.some(({ kind }) => kind === wanted);
  // One side lacks the end of its output, which is no difference in a value.
  if (has({ skipped }, 'output_limit') || has(before, 'error') !== has(now, 'error'))
    return { agrees: false, skipped };

  if (!textsAgree(before.stderr, now.stderr, options.tolerance)) skipped.push({ kind: 'stderr' });
  const agrees = textsAgree(before.text, now.text, options.tolerance);
  // The plain text of a rich output, such as a formula, cannot prove agreement, but can show a difference.
  const mayDiffer =
    (!agrees || has({ skipped }, 'rich_output')) && !isMachineSpecific(old) && hasValues(old, before);
  const difference = mayDiffer ? differenceBetween(old, fresh, options) : undefined;
  if (difference) return { agrees: false, difference, skipped };
  if (agrees) {
    if (options.hasExecutionCounts && wasCleared(old)) skipped.push({ kind: 'not_saved' });
    return { agrees: !isBlank(before.text + before.stderr), skipped };
  }
  if (isMachineSpecific(old)) return { agrees: false, skipped: [...skipped, { kind: 'machine' }] };
  // The text beside a figure is mostly the names of its parts.
  if (!has({ skipped }, 'figure') && !has({ skipped }, 'shortened'))
    skipped.push({ kind: old.outputs?.length ? 'changed_form' : 'not_saved' });
  return { agrees: false, skipped };
}

function differenceBetween(
  old: Cell,
  fresh: Cell,
  { code, tolerance }: CompareOptions,
): Excerpts | undefined {
  const [before, now] = [
    normaliseOutputs(old.outputs ?? [], code),
    normaliseOutputs(fresh.outputs ?? [], code),
  ];
  const found = findDifference(before, now, tolerance);
  if (!found || before.tables.length === now.tables.length) return found;
  // A table may have been saved as text alone.
  const asText = ({ outputs = [] }: Cell) => normaliseOutputs(outputs, code, 'as text');
  return findDifference(asText(old), asText(fresh), tolerance) && found;
}

function hasValues({ outputs = [] }: Cell, shown: SortedOutputs): boolean {
  const { text, tables } = normaliseOutputs(outputs);
  return tables.length > 0 || wordTokens(text).length > 0 || /^(\[\]|\{\}|\(\))$/.test(shown.text.trim());
}

/** Whether the cell looks as if it prints, but was saved with no output and no execution count. */
function wasCleared({ source, execution_count, outputs = [] }: Cell): boolean {
  return !execution_count && outputs.length === 0 && /\b(p?print|display|show)\b/.test(source);
}

/** Whether it prints versions, help or folder listings, which differ between machines. */
function isMachineSpecific({ source }: Cell): boolean {
  return /__version__|\bsys\.version|%watermark|%version_information|\bshow_(config|versions)\(|^[ \t]*(help|dir)\(|^[ \t]*[!%](pip|conda|ls|pwd|nvidia-smi|lsmagic)\b|\bos\.(getcwd|listdir|walk)\(|\b(hash|id)\(|^[ \t]*%?cd\b/m.test(
    source,
  );
}

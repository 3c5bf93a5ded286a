// Sets a run of a notebook against what it was saved with. Whatever either shows, and whatever the
// run wrote, ends as a difference, as agreement that was shown in full, or as unchecked.

import type { Execution } from '../notebook/index.js';
import {
  type Cell,
  codeOf,
  type Evidence,
  type Notebook,
  notCompared,
  type Unchecked,
} from '../notebook/index.js';
import { agree, isBlank } from './agreement.js';
import { differenceIn, type Excerpts } from './differences.js';
import { printedBy } from './normalise-output.js';
import { type Shown, shownBy } from './output-kinds.js';
import { unseenWorkIn } from './side-effects.js';
import { wordsOf } from './tokens.js';

export interface Comparison extends Partial<Excerpts> {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  /** `unseeded`: it differs, but so do two runs of today. `unchecked`: not all of it was compared. */
  readonly result: 'same' | 'differs' | 'unseeded' | 'unchecked';
}

export interface Compared {
  /** Without the cells that show nothing, then or now. */
  readonly cells: readonly Comparison[];
  readonly unchecked: readonly Unchecked[];
}

/** Gives a second run of today, or nothing if it was cut short. */
export type RunAgain = () => Promise<Notebook | undefined>;

type Fresh = Pick<Execution, 'notebook' | 'outside'> & { readonly run: Pick<Execution['run'], 'files'> };

interface Terms {
  /** The whole notebook's. */
  readonly code: string;
  readonly tolerance: number;
  /** Whether its cells were saved with execution counts, so that one without stands out. */
  readonly counted: boolean;
  readonly filesAreListed: boolean;
}

interface CellFinding {
  readonly agrees: boolean;
  readonly difference?: Excerpts;
  readonly rest: Shown['rest'];
}

/** `again` is called only if a cell differs. */
export async function compareOutputs(
  saved: Notebook,
  { notebook: now, run, outside }: Fresh,
  tolerance: number,
  again?: RunAgain,
): Promise<Compared> {
  const counted = saved.cells.some(({ execution_count }) => execution_count);
  const terms = { code: codeOf(saved).join('\n'), tolerance, counted, filesAreListed: outside !== undefined };
  const cells: Comparison[] = [];
  const unchecked: Unchecked[] = [];
  let second: Promise<Notebook | undefined> | undefined;
  for (const [index, old] of saved.cells.entries()) {
    if (old.cell_type !== 'code') continue;
    const cell = index + 1;
    const fresh = now.cells[index] ?? { ...old, outputs: [] };
    const { agrees, difference, rest } = compareCell(old, fresh, terms);
    const distinct = new Map(
      rest.map(({ kind, name }) => [`${kind} ${name}`, notCompared(kind, cell, name)]),
    );
    unchecked.push(...distinct.values());
    if (difference) {
      second ??= again?.();
      const other = (await second)?.cells[index];
      const varies = other && differenceBetween(fresh, other, terms) !== undefined;
      if (varies) unchecked.push(notCompared('unseeded', cell));
      cells.push({ cell, result: varies ? 'unseeded' : 'differs', ...difference });
    } else if (rest.length > 0) cells.push({ cell, result: 'unchecked' });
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

function compareCell(old: Cell, fresh: Cell, terms: Terms): CellFinding {
  const shownIn = ({ outputs = [] }: Cell): Shown => shownBy(outputs, terms.code, old.source);
  const [then, now] = [shownIn(old), shownIn(fresh)];
  const rest = [
    ...then.rest,
    ...now.rest,
    ...unseenWorkIn(old.source, terms.filesAreListed).map((kind) => ({ kind })),
  ];
  const has = (shown: Pick<Shown, 'rest'>, wanted: string): boolean =>
    shown.rest.some(({ kind }) => kind === wanted);
  // One side lacks the end of its output, which is no difference in a value.
  if (has({ rest }, 'output_limit') || has(then, 'error') !== has(now, 'error'))
    return { agrees: false, rest };

  if (!agree(then.stderr, now.stderr, terms.tolerance)) rest.push({ kind: 'stderr' });
  const agrees = agree(then.text, now.text, terms.tolerance);
  // The plain form of a formula or the like is not all of it, but can show a difference.
  const mayDiffer =
    (!agrees || has({ rest }, 'rich_output')) && !isAboutTheMachine(old) && hasValues(old, then);
  const difference = mayDiffer ? differenceBetween(old, fresh, terms) : undefined;
  if (difference) return { agrees: false, difference, rest };
  if (agrees) {
    if (terms.counted && wasCleared(old)) rest.push({ kind: 'not_saved' });
    return { agrees: !isBlank(then.text + then.stderr), rest };
  }
  if (isAboutTheMachine(old)) return { agrees: false, rest: [...rest, { kind: 'machine' }] };
  // The text beside a figure is mostly the names of its parts.
  if (!has({ rest }, 'figure') && !has({ rest }, 'shortened'))
    rest.push({ kind: old.outputs?.length ? 'changed_form' : 'not_saved' });
  return { agrees: false, rest };
}

function differenceBetween(old: Cell, fresh: Cell, { code, tolerance }: Terms): Excerpts | undefined {
  const [then, now] = [printedBy(old.outputs ?? [], code), printedBy(fresh.outputs ?? [], code)];
  const found = differenceIn(then, now, tolerance);
  if (!found || then.tables.length === now.tables.length) return found;
  // A table may have been saved as text alone.
  const asText = ({ outputs = [] }: Cell) => printedBy(outputs, code, 'as text');
  return differenceIn(asText(old), asText(fresh), tolerance) && found;
}

function hasValues({ outputs = [] }: Cell, shown: Shown): boolean {
  const { text, tables } = printedBy(outputs);
  return tables.length > 0 || wordsOf(text).length > 0 || /^(\[\]|\{\}|\(\))$/.test(shown.text.trim());
}

/** It prints nothing now, but whether it used to is not on record. */
function wasCleared({ source, execution_count, outputs = [] }: Cell): boolean {
  return !execution_count && outputs.length === 0 && /\b(p?print|display|show)\b/.test(source);
}

/** Versions, help and listings are bound to differ. */
function isAboutTheMachine({ source }: Cell): boolean {
  return /__version__|\bsys\.version|%watermark|%version_information|\bshow_(config|versions)\(|^[ \t]*(help|dir)\(|^[ \t]*[!%](pip|conda|ls|pwd|nvidia-smi|lsmagic)\b|\bos\.(getcwd|listdir|walk)\(|\b(hash|id)\(|^[ \t]*%?cd\b/m.test(
    source,
  );
}

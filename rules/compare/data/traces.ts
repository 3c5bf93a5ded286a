// Compares the variables of two runs after each cell, to find where they first differ.

import { plural, printable } from '../../../src/index.js';
import {
  describeUnchecked,
  type Evidence,
  notCompared,
  type Results,
  resultsOf,
  type Unchecked,
  type UncheckedKind,
} from '../evidence.js';
import { compareVariable, type Difference } from './variable-comparison.js';
import type { CellRecord, Trace, Variable } from './variables.js';

export interface FirstDifference extends Difference {
  readonly cell: number;
  /** Null where one run raised and the other did not. */
  readonly variable: string | null;
}

export interface Divergence {
  readonly notebook: string;
  /** For variables only: outputs and written files are not compared here. */
  readonly result: Results;
  readonly first_cell: number | null;
  readonly code: string | null;
  /** Each variable, at the cell after which it first differs. */
  readonly partings: readonly FirstDifference[];
  /** How many were compared in full after every cell, and agree. */
  readonly variables: number;
  /** These differ between two runs in one environment, and are not compared. */
  readonly unsteady: readonly string[];
  readonly cut_short: string | null;
  readonly unchecked: readonly Unchecked[];
}

const CODE_LINES = 12;
const SHOWN_DIFFERENCES = 5;

/** The variables of one run, updated cell by cell from its trace. */
class VariableState {
  readonly variables = new Map<string, Variable>();
  private readonly moments: Map<number, CellRecord>;

  constructor(moments: readonly CellRecord[]) {
    this.moments = new Map(moments.map((moment) => [moment.cell, moment]));
  }

  advance(cell: number): CellRecord | undefined {
    const moment = this.moments.get(cell);
    for (const [name, variable] of Object.entries(moment?.changed ?? {})) {
      if (variable) this.variables.set(name, variable);
      else this.variables.delete(name);
    }
    return moment;
  }
}

export function compareTraces(old: Trace, now: Trace, tolerance: number): Divergence {
  if (old.cells !== now.cells)
    throw new Error(
      `the old notebook has ${old.cells} cells and the new one ${now.cells}, so they cannot be set side by side`,
    );
  const [before, after] = [new VariableState(old.moments), new VariableState(now.moments)];
  const controls = [old, now].flatMap(({ control }, side) =>
    control ? { replay: new VariableState(control), of: side === 0 ? before : after } : [],
  );
  const lastCell = ({ cut_short, moments, control, cells }: Trace): number =>
    cut_short === null
      ? cells
      : Math.min(...[moments, control ?? moments].map((each) => each.at(-1)?.cell ?? 0));
  const partings: FirstDifference[] = [];
  const unchecked: Unchecked[] = [];
  const seen = new Set<string>();
  /** The first reason why each variable was not compared in full. */
  const notFullyCompared = new Map<string, UncheckedKind>();

  for (let cell = 1; cell <= Math.min(lastCell(old), lastCell(now)); cell++) {
    const [was, is] = [before.advance(cell), after.advance(cell)];
    for (const { replay } of controls) replay.advance(cell);
    if (was?.error && is?.error) unchecked.push(notCompared('error', cell));
    else if (was?.error || is?.error)
      partings.push({
        cell,
        variable: null,
        where: '',
        old: was?.error ?? 'no error',
        new: is?.error ?? 'no error',
      });
    for (const name of Object.keys({ ...was?.changed, ...is?.changed })) {
      const [a, b] = [before.variables.get(name), after.variables.get(name)];
      if ((!a && !b) || partings.some(({ variable }) => variable === name)) continue;
      seen.add(name);
      const varies = controls.some(({ replay, of }) => {
        const [first, second] = [of.variables.get(name), replay.variables.get(name)];
        return !first || !second || typeof compareVariable(first, second, tolerance) === 'object';
      });
      const found =
        !a || !b ? 'one_sided_variable' : varies ? 'unsteady_variable' : compareVariable(a, b, tolerance);
      if (typeof found === 'object') partings.push({ cell, variable: name, ...found });
      else if (found !== 'same' && !notFullyCompared.has(name)) notFullyCompared.set(name, found);
    }
  }
  const cutShort = old.cut_short ?? now.cut_short;
  if (cutShort !== null) unchecked.push(notCompared('not_run', null));
  const differing = new Set(partings.map(({ variable }) => variable));
  const incomplete = [...notFullyCompared]
    .filter(([name]) => !differing.has(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const found = {
    partings,
    variables: [...seen].filter((name) => !notFullyCompared.has(name) && !differing.has(name)).length,
    unsteady: incomplete.flatMap(([name, kind]) => (kind === 'unsteady_variable' ? name : [])),
    cut_short: cutShort,
    unchecked: unchecked.concat(incomplete.map(([name, kind]) => notCompared(kind, null, name))),
  };
  const [first] = partings;
  return {
    notebook: old.notebook,
    result: resultsOf(evidenceInVariables(found)),
    first_cell: first?.cell ?? null,
    code: old.moments.find(({ cell }) => cell === first?.cell)?.code ?? null,
    ...found,
  };
}

function evidenceInVariables({
  variables,
  partings,
  unchecked,
}: Pick<Divergence, 'variables' | 'partings' | 'unchecked'>): Evidence {
  return { same: variables, differs: partings.length, unchecked };
}

export function describeDivergence(found: Divergence): string {
  const { first_cell: cell, partings, variables, unchecked, cut_short: cutShort } = found;
  const code = (found.code ?? '').trim().split('\n');
  const own = partings.filter((parting) => parting.cell === cell).slice(0, SHOWN_DIFFERENCES);
  const all = unchecked.length === 0 && variables > 1 ? 'all ' : '';
  const agreed =
    variables === 0
      ? 'no variable could be compared in full'
      : `old and new agree on ${all}${plural(variables, 'variable')}`;
  const lines = [
    cell === null
      ? agreed + (cutShort ? `, up to where a run ${cutShort}` : '')
      : `old and new part at cell ${cell}`,
    ...(cell === null ? [] : code.slice(0, CODE_LINES).map((line) => `  | ${line}`)),
    code.length > CODE_LINES && '  | …',
    ...own.map(
      ({ variable, where, ...values }) =>
        `  ${variable ?? 'only one of them raises'}${where && `, ${where}`}\n    old: ${values.old}\n    new: ${values.new}`,
    ),
    partings.length > own.length &&
      `  Further differences, which may follow from it: ${partings.length - own.length}`,
    unchecked.length > 0 && ['  not compared:', ...describeUnchecked(unchecked)].join('\n    '),
  ];
  return printable(lines.filter(Boolean).join('\n'));
}

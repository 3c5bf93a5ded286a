import { defineRule, printable } from '../../src/index.js';
import { readRecord, writeJson } from './records.js';
import { type Difference, differenceOf, type Moment, type Trace, type Variable } from './variables.js';

export interface Parting extends Difference {
  readonly cell: number;
  /** Null where one run raised and the other did not. */
  readonly variable: string | null;
}

export interface Divergence {
  readonly notebook: string;
  /** `unknown` if a run was cut short before they parted, or there was nothing to compare. */
  readonly result: 'same' | 'differs' | 'unknown';
  readonly first_cell: number | null;
  readonly code: string | null;
  /** Each variable, at the cell after which it first differs. */
  readonly partings: readonly Parting[];
  readonly variables: number;
  /** These differ between two runs in one environment, and are not compared. */
  readonly unsteady: readonly string[];
  readonly cut_short: string | null;
}

const CODE_LINES = 12;
const PARTINGS = 5;

export const divergence = defineRule<{ readonly tolerance: number }>({
  description: 'Names the first cell after which two runs of a notebook hold different values',
  revision: 1,
  settings: {
    tolerance: {
      description: 'Two numbers agree if they differ by no more than this share of the larger.',
      type: 'number',
      minimum: 0,
      default: 1e-5,
    },
  },
  inputs: {
    old: { description: 'Name the target that uses notebook.trace on the old libraries.' },
    new: { description: 'Name the target that uses notebook.trace on the new libraries.' },
  },
  out: ['divergence.json', 'divergence.txt'],
  show: 'divergence.txt',

  async run(step) {
    const read = (input: string): Promise<Trace> =>
      readRecord<Trace>(step.files(input), 'trace.json', 'moments');
    const found = compareTraces(await read('old'), await read('new'), step.settings.tolerance);
    writeJson(step, 'divergence.json', found);
    step.write('divergence.txt', `${found.notebook}: ${describeDivergence(found)}\n`);
  },
});

/** The variables of one run, as its cells go by. */
class Replay {
  readonly variables = new Map<string, Variable>();
  private readonly moments: Map<number, Moment>;

  constructor(moments: readonly Moment[]) {
    this.moments = new Map(moments.map((moment) => [moment.cell, moment]));
  }

  advance(cell: number): Moment | undefined {
    const moment = this.moments.get(cell);
    for (const [name, variable] of Object.entries(moment?.changed ?? {})) {
      if (variable) this.variables.set(name, variable);
      else this.variables.delete(name);
    }
    return moment;
  }
}

function compareTraces(old: Trace, now: Trace, tolerance: number): Divergence {
  if (old.cells !== now.cells)
    throw new Error(
      `the old notebook has ${old.cells} cells and the new one ${now.cells}, so they cannot be set side by side`,
    );
  const [before, after] = [new Replay(old.moments), new Replay(now.moments)];
  const controls = [old, now].flatMap(({ control }, side) =>
    control ? { replay: new Replay(control), of: side === 0 ? before : after } : [],
  );
  const reach = ({ cut_short, moments, control, cells }: Trace): number =>
    cut_short === null
      ? cells
      : Math.min(...[moments, control ?? moments].map((each) => each.at(-1)?.cell ?? 0));
  const partings: Parting[] = [];
  const [compared, unsteady] = [new Set<string>(), new Set<string>()];

  for (let cell = 1; cell <= Math.min(reach(old), reach(now)); cell++) {
    const [was, is] = [before.advance(cell), after.advance(cell)];
    for (const { replay } of controls) replay.advance(cell);
    if (!was?.error !== !is?.error)
      partings.push({
        cell,
        variable: null,
        where: '',
        old: was?.error ?? 'no error',
        new: is?.error ?? 'no error',
      });
    for (const name of Object.keys({ ...was?.changed, ...is?.changed })) {
      const [a, b] = [before.variables.get(name), after.variables.get(name)];
      if (!a || !b || partings.some(({ variable }) => variable === name)) continue;
      const varies = controls.some(({ replay, of }) => {
        const [first, second] = [of.variables.get(name), replay.variables.get(name)];
        return !first || !second || differenceOf(first, second, tolerance) !== undefined;
      });
      (varies ? unsteady : compared).add(name);
      const difference = varies ? undefined : differenceOf(a, b, tolerance);
      if (difference) partings.push({ cell, variable: name, ...difference });
    }
  }
  const [first] = partings;
  const cutShort = old.cut_short ?? now.cut_short;
  return {
    notebook: old.notebook,
    result: first ? 'differs' : cutShort === null && compared.size > 0 ? 'same' : 'unknown',
    first_cell: first?.cell ?? null,
    code: old.moments.find(({ cell }) => cell === first?.cell)?.code ?? null,
    partings,
    variables: compared.size,
    unsteady: [...unsteady].sort(),
    cut_short: cutShort,
  };
}

export function describeDivergence(found: Divergence): string {
  const { first_cell: cell, partings, variables, unsteady, cut_short: cutShort } = found;
  const code = (found.code ?? '').trim().split('\n');
  const own = partings.filter((parting) => parting.cell === cell).slice(0, PARTINGS);
  const agreed =
    variables === 0 ? 'no variable could be compared' : `old and new agree on all ${variables} variables`;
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
    unsteady.length > 0 && `  Not compared, since they vary from run to run: ${unsteady.join(', ')}`,
  ];
  return printable(lines.filter(Boolean).join('\n'));
}

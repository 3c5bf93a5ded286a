// A study's summary and tests, laid out for a paper. They hold no measured time, so a replay gives the same text.

import { type Arm, type Comparison, costIn, passAtIn, rateIn, type Study } from './arms.js';
import { labelNamesIn } from './csv-tables.js';
import type { Table } from './markup.js';
import type { Rate } from './rates.js';

interface ColumnOf<Row> {
  readonly heading: string;
  readonly isNumber: boolean;
  cell(row: Row): string | number | undefined;
}

export function summaryTable({ unit, measures, mainMeasure }: Study, arms: readonly Arm[]): Table {
  const number = numberColumn<Arm>;
  const most = Math.max(1, ...arms.map(({ repeats }) => repeats));
  const hasCalls = arms.some(({ observations }) => observations.some(({ cost }) => cost.calls !== 0));
  const repeated = [
    number(`${measures[mainMeasure]} pass@${most} (%)`, (arm) => percent(passAtIn(arm, mainMeasure, most))),
  ];
  const costs = [
    number('Tokens', (arm) => costIn(arm)?.tokens?.toLocaleString('en-US')),
    number('Cost ($)', (arm) => dollars(costIn(arm)?.dollars)),
    number('Model time (s)', (arm) => costIn(arm)?.seconds?.toFixed(1)),
  ];
  return tableOf(arms, [
    ...labelNamesIn(arms).map((name) => textColumn<Arm>(capitalised(name), ({ labels }) => labels[name])),
    number(`${capitalised(unit)}s`, ({ units }) => units.size),
    ...(most > 1 ? [number('Repeats', ({ repeats }) => repeats)] : []),
    ...(arms.some(({ missing }) => missing > 0) ? [number('Missing', ({ missing }) => missing)] : []),
    ...Object.entries(measures).map(([measure, heading]) =>
      number(`${heading} (%)`, (arm) => withInterval(rateIn(arm, measure))),
    ),
    ...(most > 1 ? repeated : []),
    ...(hasCalls ? costs : []),
  ]);
}

export function pairedTable(
  { unit, measures, mainMeasure }: Study,
  arms: readonly Arm[],
  comparisons: readonly Comparison[],
): Table {
  const number = numberColumn<Comparison>;
  const varied = labelNamesIn(arms).filter(
    (name) => new Set(arms.flatMap(({ labels }) => labels[name] ?? [])).size > 1,
  );
  const nameOf = ({ labels }: Arm): string => varied.flatMap((name) => labels[name] ?? []).join(', ');
  return tableOf(
    comparisons.filter(({ measure }) => measure === mainMeasure),
    [
      textColumn('A', ({ first }) => nameOf(first)),
      textColumn('B', ({ second }) => nameOf(second)),
      number(`${capitalised(unit)}s`, ({ units }) => units),
      number(`${measures[mainMeasure]}, B - A (points)`, ({ test }) => test && signed(test.difference)),
      number('B better', ({ test }) => test?.better),
      number('B worse', ({ test }) => test?.worse),
      number('p', ({ test }) => test && pValue(test.p)),
      number('p (Holm)', ({ test }) => test && pValue(test.adjusted)),
    ],
  );
}

/** In percent, as in `66.7 [48.8, 80.8]`. */
function withInterval(found: Rate | undefined): string | undefined {
  return found && `${percent(found.rate)} [${percent(found.low)}, ${percent(found.high)}]`;
}

function tableOf<Row>(rows: readonly Row[], columns: readonly ColumnOf<Row>[]): Table {
  return { columns, rows: rows.map((row) => columns.map(({ cell }) => String(cell(row) ?? ''))) };
}

function numberColumn<Row>(heading: string, cell: ColumnOf<Row>['cell']): ColumnOf<Row> {
  return { heading, isNumber: true, cell };
}

function textColumn<Row>(heading: string, cell: ColumnOf<Row>['cell']): ColumnOf<Row> {
  return { heading, isNumber: false, cell };
}

function percent(share: number | undefined): string | undefined {
  return share === undefined ? undefined : (100 * share).toFixed(1);
}

function signed(difference: number): string {
  const size = (100 * Math.abs(difference)).toFixed(1);
  return size === '0.0' ? size : `${difference < 0 ? '-' : '+'}${size}`;
}

/** A pilot may cost less than a cent. */
function dollars(amount: number | null | undefined): string | undefined {
  if (amount === null || amount === undefined) return undefined;
  return amount.toFixed(amount > 0 && amount < 0.1 ? Math.min(8, 1 - Math.floor(Math.log10(amount))) : 2);
}

function pValue(p: number): string {
  return p < 0.001 ? '<0.001' : p.toFixed(3);
}

function capitalised(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

// A study's three tables as CSV: every observation, every arm, and every test.

import { type Entry, toCsv } from '../tables.js';
import { type Arm, type Comparison, costIn, passAtIn, rateIn, type Study, timeIn } from './arms.js';
import type { Cost } from './cost.js';

type Cells = Readonly<Record<string, Entry | undefined>>;

/** pass@k is given for these, and for the number of repeats. */
const USUAL_KS = [2, 3, 5, 10, 20, 50, 100];

export function studyAsCsv(
  study: Study,
  arms: readonly Arm[],
  comparisons: readonly Comparison[],
): Record<'tidy' | 'summary' | 'paired', string> {
  const { unit, observations } = study;
  const measures = Object.keys(study.measures);
  const details = namesIn(observations.map((each) => each.details));
  const times = namesIn(observations.map((each) => each.times));
  const most = Math.max(1, ...arms.map(({ repeats }) => repeats));
  const ks = most > 1 ? [...USUAL_KS.filter((k) => k < most), most] : [];

  const results = observations.map(
    (each): Cells => ({
      repeat: each.repeat,
      status: each.status,
      ...cellsFor(measures, (name) => (each.status === 'ok' ? Number(each.successes[name]) : null)),
      ...cellsFor(details, (name) => each.details[name]),
      ...costCells(each.status === 'ok' ? each.cost : undefined),
      ...cellsFor(times, (name) => each.times[name]),
      model_versions: each.cost.versions.join('; '),
      fingerprints: each.cost.fingerprints.join('; '),
    }),
  );
  const summaries = arms.map(
    (arm): Cells => ({
      [`${unit}s`]: arm.units.size,
      repeats: arm.repeats,
      missing: arm.missing,
      ...Object.fromEntries(measures.flatMap((measure) => Object.entries(rateCells(arm, measure, ks)))),
      ...costCells(costIn(arm)),
      ...cellsFor(times, (name) => timeIn(arm, name)),
    }),
  );

  // A dimension may have the name of another column.
  const taken = new Set([unit, ...namesIn([results[0] ?? {}, summaries[0] ?? {}])]);
  const columnOf = (name: string): string => (taken.has(name) ? `each_${name}` : name);
  const labelNames = labelNamesIn(arms);
  const labelCells = ({ labels }: Pick<Arm, 'labels'>, prefix = ''): Cells =>
    Object.fromEntries(labelNames.map((name) => [prefix + columnOf(name), labels[name]]));

  const tests = comparisons.map(
    ({ measure, first, second, units, test }): Cells => ({
      measure,
      ...labelCells(first, 'a_'),
      ...labelCells(second, 'b_'),
      [`${unit}s`]: units,
      difference: rounded(test?.difference),
      b_better: test?.better,
      b_worse: test?.worse,
      p: test && Number(test.p.toPrecision(6)),
      p_holm: test && Number(test.adjusted.toPrecision(6)),
    }),
  );
  const csv = (rows: readonly Cells[], firstColumn: string): string =>
    toCsv(rows[0] ? Object.keys(rows[0]) : [firstColumn], rows);
  return {
    tidy: csv(
      observations.map((each, at) => ({ [unit]: each.unit, ...labelCells(each), ...results[at] })),
      unit,
    ),
    summary: csv(
      arms.map((arm, at) => ({ ...labelCells(arm), ...summaries[at] })),
      `${unit}s`,
    ),
    paired: csv(tests, 'measure'),
  };
}

export function labelNamesIn(arms: readonly Arm[]): string[] {
  return namesIn(arms.map(({ labels }) => labels));
}

function rateCells(arm: Arm, measure: string, ks: readonly number[]): Cells {
  const found = rateIn(arm, measure);
  return {
    [measure]: rounded(found?.rate),
    [`${measure}_low`]: rounded(found?.low),
    [`${measure}_high`]: rounded(found?.high),
    ...Object.fromEntries(ks.map((k) => [`${measure}_pass_at_${k}`, rounded(passAtIn(arm, measure, k))])),
  };
}

function costCells(cost: Cost | undefined): Cells {
  return {
    calls: cost?.calls,
    input_tokens: cost?.input_tokens,
    output_tokens: cost?.output_tokens,
    tokens: cost?.tokens,
    dollars: cost?.dollars,
    model_seconds: cost?.seconds,
  };
}

function cellsFor(names: readonly string[], cell: (name: string) => Entry | undefined): Cells {
  return Object.fromEntries(names.map((name) => [name, cell(name)]));
}

function namesIn(records: readonly object[]): string[] {
  return [...new Set(records.flatMap((record) => Object.keys(record)))];
}

function rounded(value: number | undefined): number | undefined {
  return value === undefined ? undefined : Number(value.toFixed(6));
}

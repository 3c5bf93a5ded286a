// A study's observations, grouped into arms: each arm's rates and cost, and the tests between arms.

import type { Entry } from '../tables.js';
import { type Cost, exactSum, totalCost } from './cost.js';
import { adjustedByHolm, type PairedTest, pairedTest } from './paired-test.js';
import { passAt, type Rate, rateOf, type Tries } from './rates.js';

/** The values of the dimensions that tell arms apart. A baseline lacks some, such as the model. */
export type Labels = Readonly<Record<string, string>>;

/** One unit, such as a notebook, in one repeat of one arm. */
export interface Observation {
  readonly unit: string;
  readonly labels: Labels;
  readonly repeat: number;
  /** Anything but `ok` says that a step gave no result, which is not the same as a bad result. */
  readonly status: 'ok' | 'failed' | 'blocked';
  /** False for a unit that is listed, but is in no rate. */
  readonly counts: boolean;
  /** By measure. */
  readonly successes: Readonly<Record<string, boolean>>;
  /** Further columns of the tidy table. */
  readonly details: Readonly<Record<string, Entry>>;
  readonly cost: Cost;
  /** Measured times by column, which differ when the study is replayed. */
  readonly times: Readonly<Record<string, number | null>>;
}

export interface Study {
  /** What a unit is, such as `notebook`. */
  readonly unit: string;
  /** The heading of each measure of success, by its column. */
  readonly measures: Readonly<Record<string, string>>;
  /** The one that pass@k and the tests are shown for, in Markdown and LaTeX. */
  readonly mainMeasure: string;
  readonly observations: readonly Observation[];
}

export interface Arm {
  readonly labels: Labels;
  readonly observations: readonly Observation[];
  /** How many of them have no result. With any, the arm has no rates, totals or tests. */
  readonly missing: number;
  /** The observations that count, by unit. */
  readonly units: ReadonlyMap<string, readonly Observation[]>;
  readonly repeats: number;
}

export interface Comparison {
  readonly measure: string;
  readonly first: Arm;
  readonly second: Arm;
  /** How many units both have. */
  readonly units: number;
  readonly test: (PairedTest & { readonly adjusted: number }) | undefined;
}

/** In the order of their first observations. */
export function armsOf(observations: readonly Observation[]): Arm[] {
  return [...groupBy(observations, ({ labels }) => JSON.stringify(labels)).values()].map((own) => ({
    labels: own[0]?.labels ?? {},
    observations: own,
    missing: own.filter(({ status }) => status !== 'ok').length,
    units: groupBy(
      own.filter(({ counts }) => counts),
      ({ unit }) => unit,
    ),
    repeats: new Set(own.map(({ repeat }) => repeat)).size,
  }));
}

export function rateIn(arm: Arm, measure: string): Rate | undefined {
  return hasRates(arm) ? rateOf(triesIn(arm, measure)) : undefined;
}

export function passAtIn(arm: Arm, measure: string, k: number): number | undefined {
  const units = triesIn(arm, measure);
  return hasRates(arm) && units.every(({ tries }) => tries >= k) ? passAt(k, units) : undefined;
}

/** Over all units and repeats. */
export function costIn({ missing, observations }: Arm): Cost | undefined {
  return missing > 0 ? undefined : totalCost(observations.map(({ cost }) => cost));
}

export function timeIn({ missing, observations }: Arm, column: string): number | undefined {
  const times = observations.flatMap((each) => each.times[column] ?? []);
  return missing > 0 || times.length === 0 ? undefined : exactSum(times);
}

/** Tests each two arms that differ in one label. A label that either lacks is no difference. */
export function comparisonsOf(arms: readonly Arm[], measure: string): Comparison[] {
  const differInOne = (a: Labels, b: Labels): boolean =>
    Object.keys(a).filter((name) => Object.hasOwn(b, name) && a[name] !== b[name]).length === 1;
  const tested = arms.flatMap((first, at) =>
    arms
      .slice(at + 1)
      .filter((second) => differInOne(first.labels, second.labels))
      .map((second) => {
        const pairs = [...first.units].flatMap(([unit, own]): [Tries, Tries][] => {
          const other = second.units.get(unit);
          return other ? [[triesOf(own, measure), triesOf(other, measure)]] : [];
        });
        const canTest = hasRates(first) && hasRates(second) && pairs.length > 0;
        return { measure, first, second, units: pairs.length, test: canTest ? pairedTest(pairs) : undefined };
      }),
  );
  // A test that cannot be made yet still counts, so the others do not look stronger while it is missing.
  const adjusted = adjustedByHolm(tested.map(({ test }) => test?.p ?? 1));
  return tested.map((each, at) => ({
    ...each,
    test: each.test && { ...each.test, adjusted: adjusted[at] ?? 1 },
  }));
}

function hasRates({ missing, units }: Arm): boolean {
  return missing === 0 && units.size > 0;
}

function triesIn({ units }: Arm, measure: string): Tries[] {
  return [...units.values()].map((own) => triesOf(own, measure));
}

function triesOf(observations: readonly Observation[], measure: string): Tries {
  return {
    successes: observations.filter(({ successes }) => successes[measure]).length,
    tries: observations.length,
  };
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

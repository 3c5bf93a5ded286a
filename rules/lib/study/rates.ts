// A rate over units, such as notebooks, each of which was tried once or several times.
// The tries of one unit are not independent, so the unit is what is counted.

import { mean } from '../statistics.js';

export interface Tries {
  readonly successes: number;
  readonly tries: number;
}

export interface Rate {
  readonly rate: number;
  /** The ends of its 95% confidence interval. */
  readonly low: number;
  readonly high: number;
}

/** The 97.5th percentile of the normal distribution. */
const Z = 1.959963984540054;

/** The mean of the units' own rates, with Wilson's interval at their effective sample size. */
export function rateOf(units: readonly Tries[]): Rate {
  const rates = units.map(({ successes, tries }) => successes / tries);
  const rate = mean(rates);
  const size = effectiveSize(units, rates, rate);
  const shrink = 1 + (Z * Z) / size;
  const middle = (rate + (Z * Z) / (2 * size)) / shrink;
  const half = (Z * Math.sqrt((rate * (1 - rate)) / size + (Z / (2 * size)) ** 2)) / shrink;
  return { rate, low: rate === 0 ? 0 : middle - half, high: rate === 1 ? 1 : middle + half };
}

/**
 * How many independent tries would give the rate the variance that is seen between units. It is the number
 * of units if each always ends the same way, and at most the number of tries.
 */
function effectiveSize(units: readonly Tries[], rates: readonly number[], rate: number): number {
  const count = units.length;
  if (count === 1 || rate === 0 || rate === 1) return count;
  const variance = rates.reduce((sum, each) => sum + (each - rate) ** 2, 0) / (count - 1) / count;
  const allTries = units.reduce((sum, { tries }) => sum + tries, 0);
  return Math.max(count, Math.min(allTries, (rate * (1 - rate)) / variance));
}

/** The chance that at least one of `k` tries succeeds: the unbiased estimate. Every unit needs `k` tries. */
export function passAt(k: number, units: readonly Tries[]): number {
  return mean(
    units.map(({ successes, tries }) => {
      let allFail = 1;
      for (let drawn = 0; drawn < k; drawn++)
        allFail *= Math.max(0, tries - successes - drawn) / (tries - drawn);
      return 1 - allFail;
    }),
  );
}

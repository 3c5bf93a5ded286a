// Whether two arms of a study differ, from their rates on the same units.

import { mean } from '../statistics.js';
import type { Tries } from './rates.js';

export interface PairedTest {
  /** The second arm's rate less the first's. */
  readonly difference: number;
  /** How many units have a higher rate in the second arm, and how many a lower one. */
  readonly better: number;
  readonly worse: number;
  /** Two-sided. */
  readonly p: number;
}

/** Differences are counted in parts of this size at the finest, which matters only for very uneven repeats. */
const MOST_PARTS = 1000;

/**
 * The exact permutation test: if the arms are alike, each unit's difference could as well have the other
 * sign. With one try for each unit, it is McNemar's exact test.
 */
export function pairedTest(pairs: readonly (readonly [Tries, Tries])[]): PairedTest {
  const differences = pairs.map(([a, b]) => b.successes / b.tries - a.successes / a.tries);
  const parts = pairs
    .flat()
    .reduce((found, { tries }) => Math.min(MOST_PARTS, (found * tries) / commonDivisor(found, tries)), 1);
  const whole = differences.map((each) => Math.sign(each) * Math.round(Math.abs(each) * parts));
  const [gains, losses] = [whole.filter((each) => each > 0), whole.filter((each) => each < 0).map(Math.abs)];
  const smaller = Math.min(sum(gains), sum(losses));
  const p = Math.min(1, 2 * chanceOfAtMost(smaller, [...gains, ...losses]));
  return { difference: mean(differences), better: gains.length, worse: losses.length, p };
}

/** Holm's adjustment, for making all these tests at once. */
export function adjustedByHolm(ps: readonly number[]): number[] {
  const adjusted = [...ps];
  const ascending = [...ps.entries()].sort(([, a], [, b]) => a - b);
  let highest = 0;
  for (const [rank, [index, p]] of ascending.entries()) {
    highest = Math.max(highest, Math.min(1, p * (ps.length - rank)));
    adjusted[index] = highest;
  }
  return adjusted;
}

/** The chance that the sizes add up to at most `limit`, if each is included on the toss of a coin. */
function chanceOfAtMost(limit: number, sizes: readonly number[]): number {
  const chances = new Float64Array(limit + 1);
  chances[0] = 1;
  let reached = 0;
  for (const size of sizes) {
    reached = Math.min(limit, reached + size);
    for (let total = reached; total >= 0; total--)
      chances[total] = ((chances[total] ?? 0) + (total >= size ? (chances[total - size] ?? 0) : 0)) / 2;
  }
  return chances.reduce((all, chance) => all + chance, 0);
}

function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b);
}

function sum(values: readonly number[]): number {
  return values.reduce((all, value) => all + value, 0);
}

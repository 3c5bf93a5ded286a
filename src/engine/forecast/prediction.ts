// A range for the total cost of steps that have yet to run, from the costs of some that have.
// docs/costs.md describes the method, and bench/forecast.js measures it.

import type { Range } from '../options-and-events.js';

export interface Observation {
  readonly amount: number;
  /** Observations of one item, such as its repeats, tend to be alike. */
  readonly item: string;
}

/** How many steps will run. It is uncertain if some may be omitted, or turn out to share a key. */
export interface Count {
  readonly expected: number;
  readonly variance: number;
}

export interface Prediction {
  readonly total: number;
  /** The standard deviation of the real total around `total`. */
  readonly error: number;
  readonly degreesOfFreedom: number;
}

/** Fewer items than this say little about the spread, so their standard deviation counts as at least half their mean. */
export const ENOUGH_ITEMS = 5;

/** Two-sided confidence levels, with their quantiles of the normal distribution. */
const USUAL = { confidence: 0.995, z: 2.807034 };
const LEAST = { confidence: 0.9, z: 1.644854 };
/** A small sample of skewed costs more often misses the large ones, so the range reaches further up than down. */
const DOWN = 0.9;
const UP = 1.1;
/** The half width at which the top of the range is just under twice its bottom. */
const FACTOR_OF_TWO = (Math.cbrt(1.99) - 1) / (UP + DOWN * Math.cbrt(1.99));

export function predict(observations: readonly Observation[], count: Count): Prediction {
  const { length } = observations;
  const mean = sum(observations.map(({ amount }) => amount)) / length;
  const byItem = new Map<string, number>();
  for (const { item, amount } of observations) byItem.set(item, (byItem.get(item) ?? 0) + amount - mean);
  const items = byItem.size;
  const squares = sum(observations.map(({ amount }) => (amount - mean) ** 2));
  const itemSquares = sum([...byItem.values()].map((deviation) => deviation ** 2));
  const variance = Math.max(
    squares / Math.max(1, length - 1),
    ((itemSquares / length) * items) / Math.max(1, items - 1),
    items < ENOUGH_ITEMS ? ((mean / 2) ** 2 * length) / items : 0,
  );
  const { expected } = count;
  return {
    total: mean * expected,
    // The steps' own spread, the error of the sample's mean, and the doubt about their number.
    error: Math.sqrt(variance * (expected + expected ** 2 / length) + mean ** 2 * count.variance),
    degreesOfFreedom: Math.max(ENOUGH_ITEMS, items) - 1,
  };
}

/** The errors are added, and not their squares, since targets and models that share items err in the same direction. */
export function rangeOf(predictions: readonly Prediction[]): Range {
  const expected = sum(predictions.map(({ total }) => total));
  // On the scale of cube roots, where a sum of skewed amounts is close to normal (Wilson and Hilferty).
  const halfWidth = ({ z }: { z: number }): number =>
    sum(predictions.map((each) => studentQuantile(z, each.degreesOfFreedom) * each.error)) /
    (3 * expected || 1);
  const isNarrowed = halfWidth(USUAL) > FACTOR_OF_TWO && halfWidth(LEAST) <= FACTOR_OF_TWO;
  const half = isNarrowed ? FACTOR_OF_TWO : halfWidth(USUAL);
  return {
    expected,
    low: expected * Math.max(0, 1 - DOWN * half) ** 3,
    high: expected * (1 + UP * half) ** 3,
    confidence: (isNarrowed ? LEAST : USUAL).confidence,
  };
}

/** Student's t for the normal quantile `z` (Abramowitz and Stegun, 26.7.5). It is within 1% from 4 degrees of freedom. */
export function studentQuantile(z: number, degrees: number): number {
  const terms = [
    z,
    (z ** 3 + z) / 4,
    (5 * z ** 5 + 16 * z ** 3 + 3 * z) / 96,
    (3 * z ** 7 + 19 * z ** 5 + 17 * z ** 3 - 15 * z) / 384,
    (79 * z ** 9 + 776 * z ** 7 + 1482 * z ** 5 - 1920 * z ** 3 - 945 * z) / 92160,
  ];
  return sum(terms.map((term, power) => term / degrees ** power));
}

export function sum(amounts: readonly number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}

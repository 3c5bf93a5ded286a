// Summary statistics.

/** NaN if there are no values. */
export function mean(values: Float64Array | readonly number[]): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum / values.length;
}

/** For a results file: rounded to four decimals, and null if there are no values. */
export function roundedMean(values: readonly number[]): number | null {
  return values.length > 0 ? Number(mean(values).toFixed(4)) : null;
}

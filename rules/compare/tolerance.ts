// When two numbers count as equal, in printed text and in variables.

/** The rounding error of a sum that should be zero. */
export const NEGLIGIBLE = 1e-12;

/** Two tiny numbers, such as p-values, are held to the tolerance like any others, unless one is zero. */
export function withinTolerance(a: number, b: number, tolerance: number): boolean {
  const distance = Math.abs(a - b);
  if (!Number.isFinite(distance)) return false;
  const allowed = tolerance * Math.max(Math.abs(a), Math.abs(b));
  return distance <= (a === 0 || b === 0 ? Math.max(allowed, NEGLIGIBLE) : allowed);
}

/** Whether a new number could be one more run of what gave `first` and `second`. */
export function isWithinNoise(first: number, second: number, now: number): boolean {
  return Math.abs(now - first) <= 10 * Math.abs(second - first);
}

export const TOLERANCE_SCHEMA = {
  description:
    'Two numbers agree if they differ by no more than this share of the larger. Integers must be equal.',
  type: 'number',
  minimum: 0,
  default: 1e-5,
};

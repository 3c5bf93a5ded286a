// When two numbers within a value are equal, allowing for the rounding errors of those around them.

import { withinTolerance } from '../tolerance.js';
import { type Data, isList, isNumber } from './data.js';

export interface NumberOptions {
  readonly tolerance: number;
  /** Added to what the tolerance allows. With this, whole numbers get the tolerance too. */
  readonly absolute?: number | undefined;
}

/** The rounding errors of 32-bit and of 64-bit floats, as a share of the numbers that they come from. */
export const SINGLE_ROUNDING = 1e-6;
const DOUBLE_ROUNDING = 3e-14;
/** So that a time stamp cannot hide a change in the number next to it. */
const LARGEST_SCALE = 100;
const NEAR_ZERO = 1e-10;
/** A p-value or a physical constant can be smaller than any rounding error. */
const TOO_SMALL_FOR_ROUNDING = 1e-19;

/** `scale` is the largest of the numbers around them. */
export function compareNumbers(
  old: number | bigint | boolean,
  now: typeof old,
  scale: number,
  { tolerance, absolute }: NumberOptions,
): 'same' | 'differs' | 'near_zero' {
  const [a, b] = [Number(old), Number(now)];
  if (absolute !== undefined && Math.abs(a - b) <= absolute + tolerance * Math.abs(a)) return 'same';
  if (typeof old !== 'number' && typeof now !== 'number')
    return BigInt(old) === BigInt(now) ? 'same' : 'differs';
  if (a === b || Object.is(a, b)) return 'same';
  const [least, most] = [Math.min(Math.abs(a), Math.abs(b)), Math.max(Math.abs(a), Math.abs(b))];
  // Among numbers that are all tiny, a zero is a value like any other.
  if ((least > 0 || scale === 0 || scale > NEAR_ZERO) && withinTolerance(a, b, tolerance)) return 'same';
  if (Math.sign(a) === Math.sign(b) && least < TOO_SMALL_FOR_ROUNDING) return 'differs';
  const rounding = Math.fround(a) === a && Math.fround(b) === b ? SINGLE_ROUNDING : DOUBLE_ROUNDING;
  if (Math.abs(a - b) <= rounding * Math.min(scale, LARGEST_SCALE)) return 'same';
  return most <= NEAR_ZERO ? 'near_zero' : 'differs';
}

export function largestIn(data: Data): number {
  if (isList(data)) return data.reduce((most: number, each) => Math.max(most, largestIn(each)), 0);
  return isNumber(data) && Number.isFinite(Number(data)) ? Math.abs(Number(data)) : 0;
}

/** The largest of each coordinate, since a figure's axes have their own units. Undefined unless these are points. */
export function largestOfEach(rows: readonly Data[]): number[] | undefined {
  const [first] = rows;
  if (!isList(first) || first.length > 6 || !first.every(isNumber)) return undefined;
  return first.map((_value, at) => largestIn(rows.map((row) => (isList(row) ? (row[at] ?? null) : null))));
}

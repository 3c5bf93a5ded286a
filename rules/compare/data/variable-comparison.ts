// Comparing a variable between two runs. Samples and statistics can only prove a difference.
// Proving agreement needs equal digests, or a sample that holds every value.

import { NEGLIGIBLE, withinTolerance } from '../tolerance.js';
import type { Column, Scalar, Variable } from './variables.js';

export interface Difference {
  /** Where in the variable, in words. */
  readonly where: string;
  readonly old: string;
  readonly new: string;
}

/** Two numbers that variables.py rounds to one value differ by less than this share of the larger. */
const ROUNDING = 2e-6;
const SHOWN_CHARACTERS = 70;

/** Numbers may differ by `tolerance` times the larger, unless both are integers. */
export function compareVariable(
  old: Variable,
  now: Variable,
  tolerance: number,
): Difference | 'same' | 'unread_variable' | 'inexact_variable' {
  if ([old, now].some(({ parts }) => Object.keys(parts).length === 0)) return 'unread_variable';
  const shape = ({ shape: sizes }: Variable): string => `(${sizes.join(', ')})`;
  if (shape(old) !== shape(now)) return { where: 'its shape', old: shape(old), new: shape(now) };
  const only = (a: Variable, b: Variable): string[] =>
    Object.keys(a.parts).filter((name) => !Object.hasOwn(b.parts, name));
  const [lost, gained] = [only(old, now), only(now, old)];
  if (lost.length > 0 && gained.length > 0 && 'index' in old.parts && 'index' in now.parts)
    return { where: 'its columns', old: lost.slice(0, 5).join(', '), new: gained.slice(0, 5).join(', ') };

  // If a frame has become an array, the values could only be compared by guessing their order.
  let unread = lost.length + gained.length > 0;
  let inexact = false;
  for (const [name, before] of Object.entries(old.parts)) {
    const after = Object.hasOwn(now.parts, name) ? now.parts[name] : undefined;
    if (!after || columnsAgree(before, after, tolerance)) continue;
    // If only one side could read the values, a difference means nothing.
    const found = !before.digest === !after.digest && columnDifference(before, after, tolerance);
    if (found)
      return { ...found, where: [name, old.shape.length > 0 && found.where].filter(Boolean).join(', ') };
    if (before.digest && after.digest) inexact = true;
    else unread = true;
  }
  return unread ? 'unread_variable' : inexact ? 'inexact_variable' : 'same';
}

function columnsAgree(old: Column, now: Column, tolerance: number): boolean {
  if (!old.digest || !now.digest || old.size !== now.size || old.nesting !== now.nesting) return false;
  if (old.digest === now.digest) return true;
  if (areIntegers(old, now)) return false;
  if (old.rounded === now.rounded && tolerance >= ROUNDING) return true;
  const holdsAll = ({ kind, sample, size }: Column): boolean => kind !== 'text' && sample.length === size;
  return (
    holdsAll(old) &&
    holdsAll(now) &&
    old.sample.every(
      (value, at) =>
        value === now.sample[at] || withinTolerance(Number(value), Number(now.sample[at]), tolerance),
    )
  );
}

function areIntegers(old: Column, now: Column): boolean {
  return old.kind === 'whole' && now.kind === 'whole';
}

function columnDifference(old: Column, now: Column, given: number): Difference | undefined {
  if (old.size !== now.size)
    return { where: 'the number of values', old: String(old.size), new: String(now.size) };
  const integers = areIntegers(old, now);
  const tolerance = integers ? 0 : given;
  // A value near zero carries the rounding error of larger neighbours, so the tolerance scales with their mean size.
  const meanSize = old.blocks.reduce((sum, [, sizes]) => sum + (Number(sizes) || 0), 0) / (2 * old.size || 1);
  const differ = (a: Scalar | undefined, b: Scalar | undefined, scale = 0): boolean =>
    typeof a === 'number' && typeof b === 'number'
      ? Math.abs(a - b) > tolerance * Math.max(Math.abs(a), Math.abs(b), meanSize, scale) + NEGLIGIBLE
      : a !== b;
  const at = old.sample.findIndex((value, index) => differ(value, now.sample[index]));
  if (at >= 0)
    return { where: `position ${at * old.step}`, ...contrast(old.sample[at] ?? '', now.sample[at] ?? '') };

  const length = Math.ceil(old.size / old.blocks.length);
  for (const [index, [sum, sizes, nonFinite, least, greatest]] of old.blocks.entries()) {
    const [newSum, , newNonFinite, newLeast, newGreatest] = now.blocks[index] ?? [];
    const found = (words: string, a: Scalar | undefined, b: Scalar | undefined): Difference => ({
      where: `near position ${index * length}`,
      old: `${words} ${a}`,
      new: `${words} ${b}`,
    });
    if (sizes === undefined || newNonFinite === undefined) {
      if (sum !== newSum) return found('values with the digest', sum, newSum);
    } else if (nonFinite !== newNonFinite)
      return found('missing or infinite values:', nonFinite, newNonFinite);
    else if (differ(least, newLeast)) return found('a least value of', least, newLeast);
    else if (differ(greatest, newGreatest)) return found('a greatest value of', greatest, newGreatest);
    // Versions of NumPy round a sum differently, also of equal integers.
    else if (differ(sum, newSum, Number(sizes)) && !withinTolerance(Number(sum), Number(newSum), NEGLIGIBLE))
      return found('a weighted sum of', sum, newSum);
  }
  if (old.nesting !== now.nesting && old.digest)
    return { where: 'the lengths of its members', ...digests(old.nesting, now.nesting) };
  return integers ? { where: 'its values', ...digests(old.digest, now.digest) } : undefined;
}

function digests(old: string, now: string): Pick<Difference, 'old' | 'new'> {
  return { old: `the digest ${old.slice(0, 12)}`, new: `the digest ${now.slice(0, 12)}` };
}

/** Long texts are shown from just before their first difference. */
function contrast(old: Scalar, now: Scalar): Pick<Difference, 'old' | 'new'> {
  const [a, b] = [String(old), String(now)];
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const start = Math.max(0, same - SHOWN_CHARACTERS / 2);
  const shown = (value: Scalar, text: string): string =>
    typeof value === 'number'
      ? text
      : JSON.stringify(`${start > 0 ? '…' : ''}${text.slice(start, start + SHOWN_CHARACTERS)}`);
  return { old: shown(old, a), new: shown(now, b) };
}

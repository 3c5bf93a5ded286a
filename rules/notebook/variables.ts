// Variables as variables.py describes them, and how two of them differ.

import type { Value } from '../../src/index.js';
import { isJson, jsonIn } from './document.js';

/** What is not finite is spelled, as `nan`. */
type Scalar = number | string;

interface Column {
  readonly size: number;
  /** The distance between the values in `sample`. */
  readonly step: number;
  readonly sample: readonly Scalar[];
  /** For each block of values: a digest of text; or a sum, the sum of sizes, and a count of the rest. */
  readonly blocks: readonly (readonly Scalar[])[];
}

export interface Variable {
  readonly shape: readonly number[];
  readonly parts: Readonly<Record<string, Column>>;
}

export interface Moment {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly code: string;
  readonly error: string | null;
  /** Null for one that is gone, or is no longer data. */
  readonly changed: Readonly<Record<string, Variable | null>>;
}

export interface Trace {
  readonly notebook: string;
  readonly cells: number;
  /** Why it did not get to its end. */
  readonly cut_short: string | null;
  readonly moments: readonly Moment[];
  /** A second run in the same environment. What differs in it would differ anywhere. */
  readonly control: readonly Moment[] | null;
}

export interface Difference {
  /** Where in the variable, in words. */
  readonly where: string;
  readonly old: string;
  readonly new: string;
}

/** Rounding in a sum of zeros must not count as a difference. */
const NEGLIGIBLE = 1e-12;
const SHOWN = 70;

/** The text is a stranger's, so it is forced into shape. */
export function readVariables(text: string): Moment['changed'] {
  const list = (value: Value | undefined): readonly Value[] => (Array.isArray(value) ? value : [value ?? '']);
  const scalars = (value: Value | undefined): Scalar[] =>
    list(value).map((each) => (typeof each === 'number' ? each : String(each)));
  const entries = (value: unknown): [string, Value][] =>
    Object.entries(isJson(value) ? value : {}).sort(([a], [b]) => (a < b ? -1 : 1));
  const column = (value: Value): Column => {
    const { size, step, sample, blocks } = isJson(value) ? value : {};
    return {
      size: Number(size),
      step: Number(step),
      sample: scalars(sample),
      blocks: list(blocks).map(scalars),
    };
  };
  const variable = (value: Value): Variable | null =>
    isJson(value)
      ? {
          shape: list(value.shape).map(Number),
          parts: Object.fromEntries(entries(value.parts).map(([name, part]) => [name, column(part)])),
        }
      : null;
  return Object.fromEntries(entries(jsonIn(text)).map(([name, value]) => [name, variable(value)]));
}

/** Undefined if they agree. Numbers may differ by `tolerance` times the larger. */
export function differenceOf(old: Variable, now: Variable, tolerance: number): Difference | undefined {
  const shape = ({ shape: sizes }: Variable): string => `(${sizes.join(', ')})`;
  if (shape(old) !== shape(now)) return { where: 'its shape', old: shape(old), new: shape(now) };
  const only = (a: Variable, b: Variable): string =>
    Object.keys(a.parts)
      .filter((name) => !Object.hasOwn(b.parts, name))
      .slice(0, 5)
      .join(', ');
  // Of a frame that has become an array, the values could be compared only by guessing their order.
  const [lost, gained] = [only(old, now), only(now, old)];
  if (lost && gained && 'index' in old.parts && 'index' in now.parts)
    return { where: 'its columns', old: lost, new: gained };
  for (const [name, before] of Object.entries(old.parts)) {
    const after = Object.hasOwn(now.parts, name) ? now.parts[name] : undefined;
    const found = after && columnDifference(before, after, tolerance);
    if (found)
      return { ...found, where: [name, old.shape.length > 0 && found.where].filter(Boolean).join(', ') };
  }
  return undefined;
}

function columnDifference(old: Column, now: Column, tolerance: number): Difference | undefined {
  if (old.size !== now.size)
    return { where: 'the number of values', old: String(old.size), new: String(now.size) };
  const apart = (
    a: Scalar | undefined,
    b: Scalar | undefined,
    scale = Math.max(Math.abs(Number(a)), Math.abs(Number(b))),
  ): boolean =>
    typeof a === 'number' && typeof b === 'number'
      ? Math.abs(a - b) > tolerance * scale + NEGLIGIBLE
      : a !== b;
  // A value near zero is held to the size of its neighbours, whose rounding it carries.
  const usual = old.blocks.reduce((sum, [, sizes]) => sum + (Number(sizes) || 0), 0) / (2 * old.size || 1);
  const at = old.sample.findIndex(
    (value, index) => apart(value, now.sample[index]) && apart(value, now.sample[index], usual),
  );
  if (at >= 0)
    return { where: `position ${at * old.step}`, ...contrast(old.sample[at] ?? '', now.sample[at] ?? '') };

  const length = Math.ceil(old.size / old.blocks.length);
  const block = old.blocks.findIndex(([sum, sizes, odd], index) => {
    const [otherSum, , otherOdd] = now.blocks[index] ?? [];
    return odd !== otherOdd || apart(sum, otherSum, Math.max(Number(sizes) || 0, usual));
  });
  if (block < 0) return undefined;
  const check = ([sum, sizes, odd]: readonly Scalar[] = []): string =>
    sizes === undefined ? `text with the digest ${sum}` : `a weighted sum of ${sum}, and ${odd} missing`;
  return {
    where: `near position ${block * length}`,
    old: check(old.blocks[block]),
    new: check(now.blocks[block]),
  };
}

/** Long texts are shown from just before where they part. */
function contrast(old: Scalar, now: Scalar): Pick<Difference, 'old' | 'new'> {
  const [a, b] = [String(old), String(now)];
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const start = Math.max(0, same - SHOWN / 2);
  const shown = (value: Scalar, text: string): string =>
    typeof value === 'number'
      ? text
      : JSON.stringify(`${start > 0 ? '…' : ''}${text.slice(start, start + SHOWN)}`);
  return { old: shown(old, a), new: shown(now, b) };
}

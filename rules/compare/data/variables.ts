// The summaries of variables that variables.py makes in the kernel, and the format of trace.json.

import type { Value } from '../../../src/index.js';
import { isRecord } from '../../../src/index.js';
import { jsonIn } from '../../lib/json.js';

/** A number that is not finite is a string, such as `nan`. */
export type Scalar = number | string;

export interface Column {
  readonly size: number;
  /** The distance between the values in `sample`. */
  readonly step: number;
  readonly sample: readonly Scalar[];
  /**
   * For each block of text, a digest. For each block of numbers: a weighted sum, the sum of absolute values,
   * the count of values that are not finite, the minimum and the maximum.
   */
  readonly blocks: readonly (readonly Scalar[])[];
  /** `whole` if every value is of an integer type. */
  readonly kind: 'whole' | 'real' | 'text';
  /** Of every value. Empty if any could not be read. */
  readonly digest: string;
  /** The same, with numbers rounded to about seven digits. */
  readonly rounded: string;
  /** A digest of the lengths of the containers that held its numbers. */
  readonly nesting: string;
}

export interface Variable {
  readonly shape: readonly number[];
  /** Empty if the variable could not be read. */
  readonly parts: Readonly<Record<string, Column>>;
}

export interface CellRecord {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly code: string;
  readonly error: string | null;
  /** The variables that the cell changed. Null for one that was deleted, or is no longer data. */
  readonly changed: Readonly<Record<string, Variable | null>>;
}

export interface Trace {
  readonly notebook: string;
  readonly cells: number;
  /** Why it stopped before the last cell. */
  readonly cut_short: string | null;
  readonly moments: readonly CellRecord[];
  /** A second run in the same environment, which shows the variables that vary from run to run. */
  readonly control: readonly CellRecord[] | null;
}

/** The text comes from an untrusted kernel, so every field is coerced to its type. */
export function readVariables(text: string): CellRecord['changed'] {
  const list = (value: Value | undefined): readonly Value[] => (Array.isArray(value) ? value : [value ?? '']);
  const scalars = (value: Value | undefined): Scalar[] =>
    list(value).map((each) => (typeof each === 'number' ? each : String(each)));
  const entries = (value: unknown): [string, Value][] =>
    Object.entries(isRecord(value) ? value : {}).sort(([a], [b]) => (a < b ? -1 : 1));
  const column = (value: Value): Column => {
    const { size, step, sample, blocks, kind, digest, rounded, nesting } = isRecord(value) ? value : {};
    return {
      size: Number(size),
      step: Number(step),
      sample: scalars(sample),
      blocks: list(blocks).map(scalars),
      kind: kind === 'whole' || kind === 'real' ? kind : 'text',
      digest: String(digest ?? ''),
      rounded: String(rounded ?? ''),
      nesting: String(nesting ?? ''),
    };
  };
  const variable = (value: Value): Variable | null =>
    isRecord(value)
      ? {
          shape: list(value.shape).map(Number),
          parts: Object.fromEntries(entries(value.parts).map(([name, part]) => [name, column(part)])),
        }
      : null;
  return Object.fromEntries(entries(jsonIn(text)).map(([name, value]) => [name, variable(value)]));
}

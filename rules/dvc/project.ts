// A DVC project while it is being converted.

import { isRecord, type Value } from '../../src/index.js';

export type Fields = Readonly<Record<string, Value>>;

export interface Project {
  readonly files: readonly string[];
  readonly stages: readonly (readonly [name: string, stage: Value])[];
  /** The variables that `${…}` can name. A later one takes priority. */
  readonly values: readonly Fields[];
  usesValues: boolean;
  /** What could not be carried over. */
  readonly notes: Set<string>;
}

export function fieldsIn(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function listIn(value: Value | undefined): readonly Value[] {
  return value === undefined || value === null ? [] : Array.isArray(value) ? value : [value];
}

export function valueAt(value: Value | undefined, fields: readonly string[]): Value | undefined {
  return fields.reduce<Value | undefined>(
    (inside, field) => (Array.isArray(inside) ? inside[Number(field)] : fieldsIn(inside)[field]),
    value,
  );
}

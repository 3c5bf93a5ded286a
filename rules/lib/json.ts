// Reading JSON from outside, and the JSON files that rules hand to each other.

import { type InputFile, isRecord, type Value, type Workspace } from '../../src/index.js';

export type Json = Readonly<Record<string, Value>>;

const DEEPEST = 500;

export function objectsIn(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

/** Undefined if it is not JSON. */
export function jsonIn(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function parseJson(text: string): Value {
  return checkJson(JSON.parse(text));
}

/** Makes sure that `JSON.stringify` and `String` cannot throw on any part of a parsed value. */
export function checkJson(value: Value): Value {
  let level: unknown[] = [value];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST) throw new Error(`it is nested more than ${DEEPEST} deep`);
    level = level.flatMap((each) => {
      if (typeof each !== 'object' || each === null) return [];
      // A field of this name would make `String` throw.
      if (Object.hasOwn(each, 'toString'))
        Object.defineProperty(each, Symbol.toPrimitive, { value: () => String({}) });
      return Object.values(each).filter((inner) => typeof inner === 'object');
    });
  }
  return value;
}

export function writeJson(step: Workspace, path: string, value: unknown): void {
  step.write(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Reads the file called `name`, which must have the field that marks it as the right kind. */
export async function readRecord<T>(
  files: readonly InputFile[],
  name: string,
  field: keyof T & string,
): Promise<T> {
  const file = files.find((each) => each.name === name) ?? (files.length === 1 ? files[0] : undefined);
  const record = jsonIn((await file?.text()) ?? '');
  if (isRecord(record) && field in record) return record as T;
  throw new Error(`expected ${name} in ${file?.path ?? files[0]?.path ?? 'an input'}`);
}

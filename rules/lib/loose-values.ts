// Reading values from web services and hand-written files, which may have the wrong type.

import type { InputFile, Value } from '../../src/index.js';
import { isRecord } from '../../src/index.js';
import type { Json } from './json.js';

/** Runs `read`, and puts the file's name in front of any error that it throws. */
export async function namingFileInErrors<T>(file: InputFile, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Error) || error.name === 'Fault') throw error;
    throw new Error(`cannot read ${file.name}: ${error.message}`, { cause: error });
  }
}

/** Undefined unless the text is a JSON object. */
export function objectIn(text: string): Json | undefined {
  try {
    const json: unknown = JSON.parse(text);
    return isRecord(json) ? json : undefined;
  } catch {
    return undefined;
  }
}

/** Empty for what is absent. `String` would throw on a map that has a field named `toString`. */
export function asText(value: Value | undefined): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** An empty cell is false. `what` is for the message. */
export function asFlag(text: string, what: string): boolean {
  const word = text.normalize('NFKC').trim();
  if (/^(true|t|yes|y|1(\.0)?)$/i.test(word)) return true;
  if (/^(false|f|no|n|0(\.0)?|)$/i.test(word)) return false;
  throw new Error(`${what} is "${text}". Write true or false`);
}

/** A text of a notebook, which may be saved as a list of lines. */
export function joinLines(text: Value | undefined): string {
  return (Array.isArray(text) ? text.join('') : typeof text === 'string' ? text : '').replace(/\r\n?/g, '\n');
}

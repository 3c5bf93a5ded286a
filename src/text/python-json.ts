// JSON as Python writes it, which may hold NaN, Infinity and -Infinity.

import { createRequire } from 'node:module';
import type JSON5 from 'json5';
import { LIMITS } from '../limits.js';
import { formatSize } from './units.js';

type Scalar = string | number | null;
type Json = Scalar | boolean | readonly Json[] | { readonly [key: string]: Json };

const NON_FINITE_VALUE = /(?:^|[:,[])\s*(?:NaN|-?Infinity)\s*(?:[,\]}]|$)/;

/** `replace` gives the value for each such number, such as `String` or `() => null`. */
export function parsePythonJson(text: string, replace: (number: number) => Scalar): Json {
  try {
    // Many times faster than json5, and nearly every file is plain JSON.
    return JSON.parse(text);
  } catch (error) {
    if (!NON_FINITE_VALUE.test(text)) throw error;
  }
  if (text.length > LIMITS.jsonWithNanBytes)
    throw new Error(`JSON with NaN or Infinity is read only up to ${formatSize(LIMITS.jsonWithNanBytes)}`);
  const json5: typeof JSON5 = createRequire(import.meta.url)('json5');
  // json5 prints a warning for each of these two characters, unless they are escaped.
  const escaped = text.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
  return json5.parse(escaped, (_key, value: Json) =>
    typeof value === 'number' && !Number.isFinite(value) ? replace(value) : value,
  );
}

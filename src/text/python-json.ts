// JSON as Python writes it, which may hold NaN, Infinity and -Infinity.

import { createRequire } from 'node:module';
import type JSON5 from 'json5';
import type { Value } from '../api/value.js';

/** `replace` gives the value for each such number, such as `String` or `() => null`. */
export function parsePythonJson(text: string, replace: (number: number) => Value): Value {
  try {
    // Many times faster than json5, and nearly every file is plain JSON.
    return JSON.parse(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
  }
  const json5: typeof JSON5 = createRequire(import.meta.url)('json5');
  // json5 prints a warning for each of these two characters, unless they are escaped.
  const escaped = text.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
  return json5.parse(escaped, (_key, value: Value) =>
    typeof value === 'number' && !Number.isFinite(value) ? replace(value) : value,
  );
}

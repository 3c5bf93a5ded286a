// Rows from JSON Lines, or from one JSON list of objects.

import type { Value } from '../../api/value.js';
import { isRecord } from '../../api/value.js';
import { messageOf } from '../../errors.js';

export function jsonRows(text: string): Readonly<Record<string, Value>>[] {
  const values = text.trimStart().startsWith('[')
    ? [parseJson(text, 'it')].flat()
    : text
        .split(/\r\n?|\n/)
        .flatMap((line, index) => (line.trim() === '' ? [] : [parseJson(line, `line ${index + 1}`)]));
  return values.map((value, index) => {
    if (!isRecord(value)) throw new Error(`row ${index + 1} is not a JSON object`);
    return value;
  });
}

/** A number that JSON would not print as it is spelled (3.10, a 19-digit id, Python's NaN) stays text. */
export function parseJson(json: string, label: string): Value {
  let isQuoted = false;
  const spelled = json.replace(/\\.|"|-?\d[\d.eE+-]*|NaN|-?Infinity/g, (token) => {
    if (token === '"') isQuoted = !isQuoted;
    const isNumber = !isQuoted && token !== '"' && !token.startsWith('\\');
    return isNumber && JSON.stringify(Number(token)) !== token ? `"${token}"` : token;
  });
  try {
    return JSON.parse(spelled);
  } catch (error) {
    throw new Error(`${label} is not valid JSON (${messageOf(error)})`, { cause: error });
  }
}

// Reading an output file as named values, and comparing those with the values in the lock.

import { isUtf8 } from 'node:buffer';
import type { FileComparison, Mismatch } from '../api/pack.js';
import { loadPacks } from '../api/pack-registry.js';
import { decodeText } from '../text/decode.js';
import { parsePythonJson } from '../text/python-json.js';
import { openTable } from '../text/table.js';

export type Scalar = string | number | boolean | null;
export type Fields = Readonly<Record<string, Scalar>>;

export interface Tolerance {
  /** As a share of the locked value. */
  readonly relative: number;
  readonly absolute: number;
}

export const TITLE = 'the lines above the header';
export const LARGEST_COMPARED = 64 * 1024 * 1024;
/** Not the digits of a name such as resnet50. */
const NUMBER = /((?<![\w.])[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)/;

/** Undefined for a file that is not text. One that does not parse as its extension says is read as lines. */
export async function fieldsOf(path: string, bytes: Buffer): Promise<Fields | undefined> {
  if (!isUtf8(bytes) || bytes.includes(0)) return undefined;
  const text = decodeText(bytes);
  const extension = /\.\w+$/.exec(path)?.[0].toLowerCase() ?? '';
  const reader = (await loadPacks()).flatMap((pack) => pack.formats?.[extension] ?? [])[0];
  try {
    if (reader) return (await reader())(bytes);
    if (extension === '.json') return Object.fromEntries(flatten(parsePythonJson(text, String), ''));
    if (extension === '.jsonl')
      return Object.fromEntries(
        linesOf(text).flatMap((line, at) =>
          line === '' ? [] : flatten(parsePythonJson(line, String), `line ${at + 1}`),
        ),
      );
    if (extension === '.csv' || extension === '.tsv') return cellsOf(bytes);
  } catch {
    // Its lines can still be compared.
  }
  return Object.fromEntries(linesOf(text).map((line, at) => [`line ${at + 1}`, line]));
}

/** The first answer of a pack that can compare the file by value. */
export async function mismatchesByPack(
  file: Parameters<FileComparison>[0],
): Promise<readonly Mismatch[] | undefined> {
  for (const { comparison } of await loadPacks()) {
    const found = comparison && (await (await comparison())(file));
    if (found) return found;
  }
  return undefined;
}

export function mismatches(locked: Fields, now: Fields, tolerance: Tolerance): Mismatch[] {
  const valueIn = (fields: Fields, field: string): Scalar | undefined =>
    Object.hasOwn(fields, field) ? fields[field] : undefined;
  return Object.keys({ ...locked, ...now })
    .map((field) => ({ field, locked: valueIn(locked, field), now: valueIn(now, field) }))
    .filter((each) => !agrees(each.locked, each.now, tolerance));
}

/** The tolerance also applies to numbers within text. */
function agrees(
  locked: Scalar | undefined,
  now: Scalar | undefined,
  { relative, absolute }: Tolerance,
): boolean {
  // The last term keeps 1.05 within 5% of 1, despite floating-point rounding.
  const near = (a: number, b: number): boolean =>
    a === b || Math.abs(a - b) <= (absolute + relative * Math.abs(a)) * (1 + 1e-9);
  if (typeof locked === 'number' && typeof now === 'number') return near(locked, now);
  if (typeof locked !== 'string' || typeof now !== 'string' || relative + absolute === 0)
    return locked === now;
  const [a, b] = [locked.split(NUMBER), now.split(NUMBER)];
  const withoutSpaces = (text = ''): string => text.replace(/\s+/g, '');
  return (
    a.length === b.length &&
    a.every((part, at) =>
      at % 2 === 1 ? near(Number(part), Number(b[at])) : withoutSpaces(part) === withoutSpaces(b[at]),
    )
  );
}

function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

function flatten(value: unknown, name: string): [string, Scalar][] {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' || value === null)
    return [[name || 'its value', value]];
  const inner = Object.entries(value ?? {}).flatMap(([key, each]) => {
    const plain = !Array.isArray(value) && /^[^.[\]]+$/.test(key);
    return flatten(
      each,
      plain ? `${name}${name && '.'}${key}` : `${name}[${Array.isArray(value) ? key : JSON.stringify(key)}]`,
    );
  });
  return inner.length > 0 ? inner : [[name || 'its value', JSON.stringify(value)]];
}

/** A cell's name has its row's number, and also the row's first cell if that is a name. */
function cellsOf(bytes: Buffer): Fields {
  const { file, record, columns, cellsOf: read } = openTable(bytes, undefined);
  const rows: string[][] = [];
  file.read((row) => rows.push(read(row)), { from: record.end });
  const title = file.bytes.toString('utf8', 0, record.start).trim().replaceAll('\r', '');
  const cells = rows.flatMap((row, at) => {
    const label = /^[^\d\s.+-].{0,39}$/.test(row[0] ?? '') ? ` (${row[0]})` : '';
    return row.map((cell, column) => [
      `${columns[column] || `column ${column + 1}`} in row ${at + 1}${label}`,
      cell,
    ]);
  });
  return { ...(title && { [TITLE]: title }), header: columns.join(','), ...Object.fromEntries(cells) };
}

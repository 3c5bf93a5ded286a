// Reads a file's values by its format, so that two files can agree though their bytes do not.

import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import Papa from 'papaparse';
import { decodeText, parsePythonJson } from '../../../src/index.js';
import { checkJson } from '../../lib/json.js';
import { type Data, type Entries, fromPlain } from '../data/data.js';
import { readNpy } from './npy.js';

export const LARGEST_READ = 64 * 1024 * 1024;
const WHOLE = /^-?(0|[1-9]\d*)$/;
const DECIMAL = /^[-+]?(\d+\.\d*|\.\d+|\d+(?=e))(e[-+]?\d+)?$/i;

/** Undefined for a file that is compared by its bytes. */
export async function readValues(name: string, bytes: Buffer): Promise<Data | undefined> {
  const extension = /\.(\w+)$/.exec(name)?.[1]?.toLowerCase();
  try {
    if (bytes.toString('latin1', 0, 6) === '\x93NUMPY') return readNpy(bytes);
    if (bytes.toString('latin1', 0, 4) === 'PAR1')
      return await (await import('./parquet.js')).readParquet(bytes);
    if (extension === 'gz')
      return await memberValues(name.slice(0, -3), gunzipSync(bytes, { maxOutputLength: LARGEST_READ }));
    if (extension === 'npz' || extension === 'zip') return await zipValues(bytes);
    if (extension === 'xlsx') return (await import('./xlsx.js')).readXlsx(unzip(bytes));
    if (!isUtf8(bytes) || bytes.includes(0)) return undefined;
    const text = decodeText(bytes).replaceAll('\r\n', '\n');
    if (extension === 'csv' || extension === 'tsv') return csvValues(text);
    if (extension === 'json') return jsonValues(text);
    if (extension === 'jsonl') return text.trimEnd().split('\n').map(jsonValues);
  } catch {
    // It is not in the format that its name says.
  }
  return isUtf8(bytes) && !bytes.includes(0) ? linesOf(decodeText(bytes)) : undefined;
}

function linesOf(text: string): Data {
  const lines = text.trimEnd().split(/\r?\n/);
  return {
    kind: 'table',
    names: [],
    rows: lines.map((_line, at) => BigInt(at + 1)),
    columns: [['', lines.map(lineValues)]],
  };
}

/** Its numbers, and the text between them without white space. */
function lineValues(line: string): Data {
  const parts = line
    .replace(/\bnp\.(?:u?int|float)\d+\(([^()]*)\)/g, '$1')
    .split(/((?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)/i)
    .map((part, at) => (at % 2 === 1 ? cellValue(part) : part.replace(/\s+/g, ' ').trim()))
    .filter((part) => part !== '');
  return parts.length === 1 ? (parts[0] ?? null) : parts;
}

function jsonValues(text: string): Data {
  return fromPlain(checkJson(parsePythonJson(text, String)));
}

/** Columns are matched by name if the first row can be their names, and else by position. */
function csvValues(text: string): Data {
  const { data: rows } = Papa.parse<string[]>(text, { skipEmptyLines: true });
  const [first = []] = rows;
  const hasHeader =
    new Set(first).size === first.length && first.every((cell) => typeof cellValue(cell) === 'string');
  const body = hasHeader ? rows.slice(1) : rows;
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  return {
    kind: 'table',
    names: [],
    rows: body.map((_row, at) => BigInt(at + (hasHeader ? 2 : 1))),
    columns: Array.from({ length: width }, (_, at) => [
      (hasHeader ? first[at] : undefined) ?? BigInt(at + 1),
      body.map((row) => cellValue(row[at] ?? '')),
    ]),
  };
}

function cellValue(cell: string): Data {
  const text = cell.trim().replace(/^np\.(?:u?int|float)\d+\((.*)\)$/, '$1');
  return WHOLE.test(text) ? BigInt(text) : DECIMAL.test(text) ? Number(text) : cell;
}

function unzip(bytes: Buffer): Record<string, Uint8Array> {
  let size = 0;
  return unzipSync(bytes, {
    filter: ({ originalSize }) => {
      size += originalSize;
      if (size > LARGEST_READ) throw new RangeError('it unpacks to too much');
      return true;
    },
  });
}

async function zipValues(bytes: Buffer): Promise<Data> {
  const entries: Entries[number][] = [];
  for (const [name, member] of Object.entries(unzip(bytes)))
    entries.push([name.replace(/\.npy$/, ''), await memberValues(name, Buffer.from(member))]);
  return { kind: 'map', entries };
}

async function memberValues(name: string, bytes: Buffer): Promise<Data> {
  const isArchive = /\.(zip|npz|gz)$/i.test(name);
  return (
    (isArchive ? undefined : await readValues(name, bytes)) ??
    describeBytes(bytes.length, createHash('sha256').update(bytes).digest('hex'))
  );
}

export function describeBytes(size: number, digest: string): string {
  return `${size} bytes, sha256 ${digest.slice(0, 16)}`;
}

// CSV as people really save it: any common separator, blank rows, a title above the header.

import { type Options, parse } from 'csv-parse/sync';
import { messageOf } from '../errors.js';
import { LIMITS } from '../limits.js';
import { decodeText } from './decode.js';
import { formatSize } from './units.js';
import { untraced } from './untraced.js';

export interface Table {
  readonly columns: readonly string[];
  /** Each row has one cell per column. */
  readonly rows: readonly (readonly string[])[];
  readonly separator: string;
  /** The position of a column, whatever its case or spacing; -1 if there is none. */
  find(name: string): number;
}

/** A short row is filled up with empty cells, which a small file could ask for by the billion. */
const MOST_CELLS_ADDED = 20_000_000;

/** Reads a table. The header is the first row that has `column`, and rows above it are a title. */
export function parseTable(bytes: Uint8Array, column?: string): Table {
  if (bytes.length > LIMITS.tableBytes) {
    throw new Error(`it is larger than ${formatSize(LIMITS.tableBytes)}, the limit for a table`);
  }
  const text = decodeText(bytes)
    .replace(/^```\w*\r?\n(.*)```\s*$/s, '$1')
    .replace(/^sep=.\r?\n/, '');
  const { separator, start } = findHeader(text, column);
  // The library is ten times slower on each row that is not as wide as the first, so it is not shown the title.
  const [header, ...body] = records(Buffer.from(text).subarray(start), separator);
  if (!header) throw new Error('it is empty');

  const columns = header.map((name) => name.trim());
  while (columns.at(-1) === '') columns.pop();
  const [exact, alike] = [firstPositions(columns), firstPositions(columns.map(folded))];
  const repeated = columns.find((name, index) => name !== '' && exact.get(name) !== index);
  if (repeated !== undefined) throw new Error(`it has two columns named "${repeated}"`);
  if (body.length * columns.length > text.length + MOST_CELLS_ADDED)
    throw new Error(`its header has ${columns.length} columns, and most of its rows have far fewer`);

  const rows = body.map((cells, index) => {
    if (cells.length === columns.length) return cells;
    if (cells.slice(columns.length).some((cell) => cell !== '')) {
      throw new Error(
        `row ${index + 1} has ${cells.length} cells but the header has ${columns.length}; ` +
          `put quotes around a value that holds "${separator}"`,
      );
    }
    return columns.map((_name, position) => cells[position] ?? '');
  });
  return { columns, rows, separator, find: (name) => exact.get(name) ?? alike.get(folded(name)) ?? -1 };
}

function firstPositions(names: readonly string[]): Map<string, number> {
  return new Map(names.map((name, index) => [name, index] as const).reverse());
}

export function findColumn(columns: readonly string[], name: string): number {
  const exact = columns.indexOf(name);
  return exact >= 0 ? exact : columns.findIndex((other) => folded(other) === folded(name));
}

function folded(name: string): string {
  return name
    .trim()
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
}

/** `start` is in bytes of UTF-8. */
function findHeader(text: string, column?: string): { separator: string; start: number } {
  let best = { separator: ',', start: 0, merit: 0 };
  for (const separator of [',', ';', '\t', '|']) {
    const ends: number[] = [];
    const noteEnd: Options['on_record'] = (cells, { bytes }) => {
      ends.push(bytes);
      return cells;
    };
    let top: string[][];
    try {
      top = records(text.slice(0, 1 << 20), separator, { to: 20, on_record: noteEnd });
    } catch {
      continue;
    }
    const widths = top.map((cells) => cells.filter((cell) => cell !== '').length);
    const named = top.findIndex((cells) => column !== undefined && findColumn(cells, column) >= 0);
    const widest = widths.findIndex((width) => width > 1);
    const skipped = named >= 0 ? named : Math.max(0, widest);
    const merit = (named >= 0 ? 1e6 : 0) + (widths[skipped] ?? 0);
    if (merit > best.merit) best = { separator, start: ends[skipped - 1] ?? 0, merit };
  }
  return best;
}

function records(
  text: string | Buffer,
  delimiter: string,
  more: Pick<Options, 'to' | 'on_record'> = {},
): string[][] {
  try {
    return untraced(() =>
      parse(text, {
        delimiter,
        record_delimiter: ['\r\n', '\n', '\r'],
        relax_column_count: true,
        relax_quotes: true,
        skip_empty_lines: true,
        skip_records_with_empty_values: true,
        trim: true,
        ...more,
      }),
    );
  } catch (error) {
    throw new Error(`it is not valid CSV: ${messageOf(error)}`, { cause: error });
  }
}

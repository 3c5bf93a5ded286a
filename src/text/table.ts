// CSV as people really save it: any common separator, blank rows, a title above the header.

import { LIMITS } from '../limits.js';
import { type CsvRecord, widthOf } from './csv.js';
import { decodeText } from './decode.js';
import { findHeader, type Header, normaliseName } from './table-header.js';
import { formatSize } from './units.js';

export interface Table {
  readonly columns: readonly string[];
  /** Each row has one cell per column. */
  readonly rows: readonly (readonly string[])[];
  readonly separator: string;
  /** The position of a column, whatever its case or spacing; -1 if there is none. */
  find(name: string): number;
}

/** A table whose header has been read. */
export interface OpenTable extends Header, Omit<Table, 'rows'> {
  /** A record's cells, one per column. Throws if it has too many. */
  cellsOf(record: CsvRecord): string[];
}

/** The header and the rows of a sheet. `key` is the position of the column that names each row. */
export interface SheetRows extends OpenTable {
  readonly key: number;
  readonly rows: readonly CsvRecord[];
}

/** A short row is filled up with empty cells, and a small file with a wide header could need billions. */
const MOST_CELLS_ADDED = 20_000_000;

/**
 * Reads a table of data. The header is the row that has `column`, and rows above it are a title.
 * Every row below it is kept, even one that starts with #.
 */
export function parseTable(bytes: Uint8Array, column?: string): Table {
  const { file, record, columns, separator, find, cellsOf } = openTable(bytes, column);
  const rows: string[][] = [];
  file.read((row) => rows.push(cellsOf(row)), { from: record.end });
  return { columns, rows, separator, find };
}

export function openTable(bytes: Uint8Array, column: string | undefined): OpenTable {
  if (bytes.length > LIMITS.tableBytes) {
    throw new Error(`it is larger than ${formatSize(LIMITS.tableBytes)}, the limit for a table`);
  }
  // The line endings stay, so that messages give the file's own line numbers.
  const text = decodeText(bytes)
    .replace(/^```\w*(\r?\n.*)```\s*$/s, '$1')
    .replace(/^(\r?\n)?sep=.(?=[\r\n])/, '$1');
  const header = findHeader(Buffer.from(text), column);
  const { file } = header;

  const columns = header.record.cells.map((name) => name.trim());
  while (columns.at(-1) === '') columns.pop();
  const [exact, alike] = [firstPositions(columns), firstPositions(columns.map(normaliseName))];
  const repeated = columns.find((name, index) => name !== '' && exact.get(name) !== index);
  if (repeated !== undefined) throw new Error(`it has two columns named "${repeated}"`);

  let added = 0;
  const cellsOf = (record: CsvRecord): string[] => {
    const { cells } = record;
    if (cells.length === columns.length) return cells;
    if (widthOf(record) > columns.length) {
      throw new Error(
        `${file.describe(record)} has ${widthOf(record)} cells but the header has ${columns.length}. ` +
          `Put quotes around a value that holds ${JSON.stringify(file.separator)}`,
      );
    }
    added += Math.max(0, columns.length - cells.length);
    if (added > text.length + MOST_CELLS_ADDED)
      throw new Error(`its header has ${columns.length} columns, and most of its rows have far fewer`);
    return columns.map((_name, position) => cells[position] ?? '');
  };
  const find = (name: string): number => exact.get(name) ?? alike.get(normaliseName(name)) ?? -1;
  return { ...header, columns, separator: file.separator, find, cellsOf };
}

function firstPositions(names: readonly string[]): Map<string, number> {
  return new Map(names.map((name, index) => [name, index] as const).reverse());
}

// Which separator a table has, and which of its first rows is the header.

import { createRequire } from 'node:module';
import type Papa from 'papaparse';
import { CsvFile, type CsvRecord, isNumber, widthOf } from './csv.js';

export interface Header {
  readonly file: CsvFile;
  readonly record: CsvRecord;
  /** The rows above it. */
  readonly title: readonly CsvRecord[];
}

const SEPARATORS = [',', ';', '\t', '|'];
const SEARCHED_ROWS = 100;
const SEARCHED_BYTES = 1 << 20;
/** As in `Sorted by,ID` and `Key:,id`. */
const LABEL = /(\sby|:)$/i;

/** The start of a table, read with one separator. */
interface Candidate {
  readonly file: CsvFile;
  readonly top: readonly CsvRecord[];
  /** Whether reading stopped at a misplaced quote. */
  readonly hasError: boolean;
  /** The header, if it has the wanted column. */
  readonly named: CsvRecord | undefined;
  readonly record: CsvRecord | undefined;
}

/** The header is the row that has `column`. Failing that, it is the first with several cells. */
export function findHeader(bytes: Buffer, column: string | undefined): Header {
  const { file, top, hasError, named, record } = chooseSeparator(bytes, column);
  const at = record ? top.indexOf(record) : 0;
  // A quote that is left open above the header, or in it, hides the header.
  if (!named && hasError && (column !== undefined || !record)) file.read(() => {}, { most: SEARCHED_ROWS });
  if (!record) throw new Error('it is empty');
  if (named && column !== undefined) checkNoSecondHeader(file, top.slice(at), column);
  return { file, record: readInFull(file, record), title: top.slice(0, at) };
}

/** The position of a column, whatever its case or spacing; -1 if there is none. */
export function findColumn(columns: readonly string[], name: string): number {
  const exact = columns.indexOf(name);
  const wanted = normaliseName(name);
  return exact >= 0 ? exact : columns.findIndex((other) => normaliseName(other) === wanted);
}

/** A # before a name is no part of it: NumPy and QIIME write their headers so. */
export function normaliseName(name: string): string {
  return name
    .trim()
    .replace(/^#\s*(?=\S)/, '')
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
}

/** Rules out the separators that give no header. If several are left, papaparse chooses, or else the widest header. */
function chooseSeparator(bytes: Buffer, column: string | undefined): Candidate {
  const all = SEPARATORS.map((separator) => readCandidate(bytes, separator, column));
  const withColumn = all.filter(({ named }) => named);
  const possible = withColumn.length > 0 ? withColumn : all;
  const splitting = possible
    .flatMap(({ record, ...rest }) => (record && filledCells(record) > 1 ? { ...rest, record } : []))
    .sort((a, b) => a.record.start - b.record.start);
  const separators = splitting.map(({ file }) => file.separator);
  for (const { record, top } of splitting.length > 1 ? splitting : []) {
    // It gets only a header and the row below it, since a title or a footer would mislead it.
    // A header that is not as wide as that row may itself be a title.
    const next = top.find(({ start, isComment }) => start > record.start && !isComment);
    if (next?.cells.length !== record.cells.length) continue;
    const guess = guessSeparator(bytes.toString('utf8', record.start, next.end), separators);
    const chosen = splitting.find(({ file }) => file.separator === guess);
    if (chosen) return chosen;
  }
  const [widest] = splitting.toSorted((a, b) => filledCells(b.record) - filledCells(a.record));
  return widest ?? possible[0] ?? readCandidate(bytes, ',', column);
}

/** Undefined if none of them splits the first rows into two columns or more. */
function guessSeparator(text: string, delimitersToGuess: string[]): string | undefined {
  const papaparse: typeof Papa = createRequire(import.meta.url)('papaparse');
  const { errors, meta } = papaparse.parse(text, { delimitersToGuess, preview: 1, skipEmptyLines: 'greedy' });
  return errors.some(({ code }) => code === 'UndetectableDelimiter') ? undefined : meta.delimiter;
}

function readCandidate(bytes: Buffer, separator: string, column: string | undefined): Candidate {
  const top: CsvRecord[] = [];
  let hasError = false;
  try {
    const start = new CsvFile(bytes.subarray(0, SEARCHED_BYTES), separator);
    start.read((record) => top.push(record), { most: SEARCHED_ROWS, comments: column !== undefined });
  } catch {
    // It may be the wrong separator. If not, reading the whole table reports the error.
    hasError = true;
  }
  const named = column === undefined ? undefined : namedHeader(top, column);
  const record = named ?? top.find((each) => filledCells(each) > 1 && !isNote(each)) ?? top[0];
  return { file: new CsvFile(bytes, separator), top, hasError, named, record };
}

/** The search may have seen only the start of a very long header, and splits a comment without regard to quotes. */
function readInFull(file: CsvFile, record: CsvRecord): CsvRecord {
  let found = record;
  file.read(
    (each) => {
      found = each;
    },
    { from: record.start, most: 1 },
  );
  return found;
}

function namedHeader(top: readonly CsvRecord[], column: string): CsvRecord | undefined {
  const rows = top.filter((record) => !record.isComment);
  const named = rows.filter((record) => findColumn(record.cells, column) >= 0);
  const plain = named.find(
    (record, at) => !isTitle(record, named[at + 1], rows, column) && !isData(record, rows),
  );
  const first = Math.min(
    ...[plain, rows.find((row) => filledCells(row) > 1)].map((row) => row?.start ?? Infinity),
  );
  const heading = top.filter(
    (record) => record.isComment && record.start < first && isCommentedHeader(record, column),
  );
  // Joined files repeat the header, and its first copy counts.
  const commented = heading.find((record) => record.cells.join() === heading.at(-1)?.cells.join());
  if (!plain || !commented) return plain ?? commented;
  // Below `#id,language`, the row `a,id` is data. Below `#id,old`, the row `id,new` is the header.
  const hasMoved = findColumn(plain.cells, column) !== findColumn(commented.cells, column);
  const isBelowRows = rows.some(
    (row) => row.start > commented.start && row.start < plain.start && filledCells(row) > 1,
  );
  return isBelowRows || (hasMoved && plain.cells.length === commented.cells.length) ? commented : plain;
}

function isCommentedHeader({ cells }: CsvRecord, column: string): boolean {
  const at = findColumn(cells, column);
  return at === 0 || (at > 0 && /^#\s*[^\s:]*$/.test(cells[0] ?? ''));
}

/** Whether a row only mentions the column, above `next`, which has it too. */
function isTitle(
  record: CsvRecord,
  next: CsvRecord | undefined,
  rows: readonly CsvRecord[],
  column: string,
): boolean {
  if (!next || next.cells.some(isNumber)) return false;
  if (widthOf(record) === 1) return widthOf(next) > 1 && rows[rows.indexOf(record) + 1] === next;
  const before = record.cells[findColumn(record.cells, column) - 1] ?? '';
  return LABEL.test(before) && findColumn(next.cells, before) < 0;
}

/** Whether a row with the column's name as a value lies in a table whose header lacks that column. */
function isData(record: CsvRecord, rows: readonly CsvRecord[]): boolean {
  const width = filledCells(record);
  const alike = rows.filter((row) => row.start < record.start && filledCells(row) >= width).length;
  return record.cells.some(isNumber) ? alike > 0 : width > 2 && alike > 1;
}

/** `Key,ID` above `id,v` could be a title above the header, or the header above a row. */
function checkNoSecondHeader(file: CsvFile, [header, ...below]: readonly CsvRecord[], column: string): void {
  if (!header) return;
  const own = findColumn(header.cells, column);
  if (own === 0 && !header.isComment) return;
  const second = below
    .filter((row) => !row.isComment)
    .slice(0, 5)
    .find((row) => {
      const at = findColumn(row.cells, column);
      if (
        at < 0 ||
        row.cells.some(isNumber) ||
        file.isQuoted(row, at) !== file.isQuoted(row, at === 0 ? 1 : 0)
      )
        return false;
      return row.cells.map(normaliseName).join() !== header.cells.map(normaliseName).join();
    });
  if (second)
    throw new Error(
      `${file.describe(header)} and ${file.describe(second)} could each be the header, as both have "${column}". ` +
        'Remove the first if it is a title. If the second is a row, put quotes around that value alone',
    );
}

function filledCells({ cells }: CsvRecord): number {
  return cells.filter((cell) => cell !== '').length;
}

function isNote({ cells, isComment }: CsvRecord): boolean {
  return isComment && /^#\s/.test(cells[0] ?? '');
}

// Which separator a table has, and which of its first rows is the header.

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

/** The header is the row that has `column`. Failing that, it is the first with several cells. */
export function findHeader(bytes: Buffer, column: string | undefined): Header {
  const options = SEPARATORS.map((separator) => {
    const file = new CsvFile(bytes, separator);
    const { top, flaw } = topOf(new CsvFile(bytes.subarray(0, SEARCHED_BYTES), separator), column);
    const named = column === undefined ? undefined : namedHeader(top, column);
    const record = named ?? top.find((each) => filledIn(each) > 1 && !isNote(each)) ?? top[0];
    const at = record ? top.indexOf(record) : 0;
    // Any separator that the file lacks makes one column of it, which says nothing.
    const agrees = record?.cells.length !== 1 && record?.cells.length === top[at + 1]?.cells.length;
    const merit = record ? (named ? 1e6 : 0) + filledIn(record) + (agrees ? 0.5 : 0) : 0;
    return { file, top, flaw, named, record, at, merit };
  });
  const best = options.reduce((one, other) => (other.merit > one.merit ? other : one));
  const { file, top, named, record, at } = best;
  // A quote that is left open above the header, or in it, hides the header.
  if (!named && best.flaw && (column !== undefined || !record)) file.read(() => {}, { most: SEARCHED_ROWS });
  if (!record) throw new Error('it is empty');
  if (named && column !== undefined) checkUnrivalled(file, top.slice(at), column);
  return { file, record: whole(file, record), title: top.slice(0, at) };
}

/** The position of a column, whatever its case or spacing; -1 if there is none. */
export function findColumn(columns: readonly string[], name: string): number {
  const exact = columns.indexOf(name);
  const wanted = folded(name);
  return exact >= 0 ? exact : columns.findIndex((other) => folded(other) === wanted);
}

/** A # before a name is no part of it: NumPy and QIIME write their headers so. */
export function folded(name: string): string {
  return name
    .trim()
    .replace(/^#\s*(?=\S)/, '')
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
}

function topOf(file: CsvFile, column: string | undefined): { top: CsvRecord[]; flaw: boolean } {
  const top: CsvRecord[] = [];
  try {
    file.read((record) => top.push(record), { most: SEARCHED_ROWS, comments: column !== undefined });
    return { top, flaw: false };
  } catch {
    // It may be the wrong separator. If not, reading the whole table reports the flaw.
    return { top, flaw: true };
  }
}

/** The search may have seen only the start of a very long header, and splits a comment without regard to quotes. */
function whole(file: CsvFile, record: CsvRecord): CsvRecord {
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
    ...[plain, rows.find((row) => filledIn(row) > 1)].map((row) => row?.start ?? Infinity),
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
    (row) => row.start > commented.start && row.start < plain.start && filledIn(row) > 1,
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
  const width = filledIn(record);
  const alike = rows.filter((row) => row.start < record.start && filledIn(row) >= width).length;
  return record.cells.some(isNumber) ? alike > 0 : width > 2 && alike > 1;
}

/** `Key,ID` above `id,v` could be a title above the header, or the header above a row. */
function checkUnrivalled(file: CsvFile, [header, ...below]: readonly CsvRecord[], column: string): void {
  if (!header) return;
  const own = findColumn(header.cells, column);
  if (own === 0 && !header.isComment) return;
  const rival = below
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
      return row.cells.map(folded).join() !== header.cells.map(folded).join();
    });
  if (rival)
    throw new Error(
      `${file.describe(header)} and ${file.describe(rival)} could each be the header, as both have "${column}". ` +
        'Remove the first if it is a title. If the second is a row, put quotes around that value alone',
    );
}

function filledIn({ cells }: CsvRecord): number {
  return cells.filter((cell) => cell !== '').length;
}

function isNote({ cells, isComment }: CsvRecord): boolean {
  return isComment && /^#\s/.test(cells[0] ?? '');
}

// A sheet is a table with a row for each thing to work on. People also put comments, notes and totals in it.

import { type CsvRecord, isNumber, widthOf } from './csv.js';
import { checkNoTotals } from './sheet-totals.js';
import { openTable, type SheetRows, type Table } from './table.js';
import { normaliseName } from './table-header.js';

export interface Sheet extends Table {
  /** Where a row is, for a message: its line and how it starts. */
  describe(row: number): string;
  /** The lines that have the form of a row, but are commented out or above the header. */
  readonly leftOut: { readonly count: number; readonly first: string } | undefined;
}

/** Values that start with #: colours, and a spreadsheet's errors such as #REF!. */
const HASH_VALUE = /^#([\da-f]{6}|[\da-f]{8}|[0f]{3}|([\da-f])\2\2|N\/A|[A-Z/0]+[!?])$/i;

/**
 * Leaves out comments and repeats of the header, and throws for a line that may or may not be a row.
 * `column` names each row. A program does not comment rows out, so say if the sheet `isGenerated`.
 */
export function parseSheet(bytes: Uint8Array, column: string, { isGenerated = false } = {}): Sheet {
  const table = openTable(bytes, column);
  const { file, columns, separator, find } = table;
  const key = find(column);
  const names = columns.map(normaliseName);
  const rows: CsvRecord[] = [];
  const comments: CsvRecord[] = [];
  const visit = (record: CsvRecord): void => {
    if (names.length > 1 && hasCells(record, names)) return;
    (record.isComment ? comments : rows).push(record);
  };
  file.read(visit, { from: table.record.end, comments: true });

  const cells = rows.map(table.cellsOf);
  if (key >= 0) {
    const sheet = { ...table, key, rows };
    checkComments(sheet, comments, isGenerated);
    checkNoOtherHeader(sheet);
    checkNoTotals(sheet);
    checkNoMarkedNotes(sheet);
    checkNoNotes(sheet);
  }
  const title = table.title.filter(
    (record) => !record.isComment && columns.every((_name, at) => record.cells[at]),
  );
  const leftOut = [...title, ...comments.filter((record) => isRowLike(record, columns))];
  return {
    columns,
    rows: cells,
    separator,
    find,
    describe: (row) => file.describe(rows[row] ?? table.record),
    leftOut: leftOut[0] && { count: leftOut.length, first: file.describe(leftOut[0]) },
  };
}

/** `#b` may be a name. `# b` and `##b` are comments for certain. */
function hasBareHash({ cells }: CsvRecord): boolean {
  return /^#[^\s#]/.test(cells[0] ?? '');
}

function isRowLike(comment: CsvRecord, columns: readonly string[]): boolean {
  return widthOf(comment) > 1 || (hasBareHash(comment) && comment.cells.length >= columns.length);
}

function hasCells(record: CsvRecord, names: readonly string[]): boolean {
  return (
    widthOf(record) === names.length &&
    names.every((name, at) => normaliseName(record.cells[at] ?? '') === name)
  );
}

/** `#b,ctl` is a row that is commented out, unless something says that the # belongs to the value. */
function checkComments(
  { file, key, rows, columns }: SheetRows,
  comments: readonly CsvRecord[],
  isGenerated: boolean,
): void {
  const commented = comments.filter((record) => hasBareHash(record) && widthOf(record) > key);
  if (commented.length === 0) return;
  const firsts = new Set(rows.map(({ cells }) => cells[0] ?? ''));
  const areNumbers = [...firsts].every(isNumber);
  const hasHashValues = [...firsts].some((value) => value.startsWith('#'));
  const mayBeRow = (record: CsvRecord): boolean => {
    const [value = ''] = record.cells;
    // The rest of a value in quotes would be read as rows.
    if (record.cells.some((cell) => cell.startsWith('"')) && file.textOf(record).split('"').length % 2 === 0)
      return true;
    if (record.cells.length === 1 && columns.length > 1) return false;
    if (isGenerated || rows.length === 0 || hasHashValues) return true;
    const bare = value.slice(1);
    if (firsts.has(bare) || (areNumbers && isNumber(bare))) return false;
    return key > 0 || isNumber(bare) || HASH_VALUE.test(value);
  };
  const ambiguous = commented.find(mayBeRow);
  if (ambiguous)
    throw new Error(
      `${file.describe(ambiguous)} could be a comment or a row. ` +
        `Put a space after the # if it is a comment, or write "${ambiguous.cells[0]?.slice(0, 60)}" in quotes if it is a row`,
    );
}

/** Files that were joined may not have the same columns, or the same order. */
function checkNoOtherHeader({ file, key, rows, columns, record }: SheetRows): void {
  const names = new Set(columns.map(normaliseName));
  const keyName = normaliseName(columns[key] ?? '');
  const other = rows.find((row) => {
    const cells = row.cells.map(normaliseName);
    if (!cells.includes(keyName)) return false;
    const isHeader =
      cells[key] === keyName || new Set(cells.filter((cell) => cell && names.has(cell))).size > 1;
    const at = cells.indexOf(keyName);
    return isHeader && !(file.isQuoted(row, at) && !file.isQuoted(record, key));
  });
  if (other)
    throw new Error(
      `${file.describe(other)} looks like a second header, after ${file.describe(record)}. ` +
        `Keep one header, or put quotes around "${columns[key]}" if this is a row`,
    );
}

/** A line of dashes, a row behind `// `, and a note that a spreadsheet put in quotes since it has a comma. */
function checkNoMarkedNotes({ file, rows, columns }: SheetRows): void {
  const note = rows.find((row) => {
    const [first = ''] = row.cells;
    if (file.isQuoted(row, 0)) return /^#.*\s/.test(first) && widthOf(row) === 1 && columns.length > 1;
    return /^\/\/\s/.test(first) || row.cells.every((cell) => /^(:?[-=*_]{3,}:?)?$/.test(cell));
  });
  if (note)
    throw new Error(`${file.describe(note)} looks like a note. Remove it, or start the line with "# "`);
}

/** A note is one cell with no separator after it, or a phrase in a row that is mostly empty, where no name is one. */
function checkNoNotes({ file, key, rows, columns, separator }: SheetRows): void {
  if (columns.length === 1) return;
  const isPhrase = ({ cells }: CsvRecord): boolean => /\s|:$|^(\/\/|[-=*_]{3})/.test(cells[key] ?? '');
  const isSparse = (row: CsvRecord): boolean => row.cells.length < columns.length || widthOf(row) === 1;
  const full = rows.filter((row) => !isSparse(row));
  const namesArePhrases = full.length === 0 || full.some(isPhrase);
  const note = rows.find((row) => {
    if (!isSparse(row) || (row.cells.length > 1 && !row.cells[key])) return false;
    const isAddress = key === 0 && /^[a-z.~/]\S*\/\S+$/i.test(row.cells[0] ?? '');
    if (row.cells.length === 1) return !isAddress;
    return isPhrase(row) && !namesArePhrases && !file.isQuoted(row, key);
  });
  if (!note) return;
  const asRow =
    note.cells.length === 1
      ? `give it ${columns.length} cells, with ${JSON.stringify(separator)} between them`
      : `put quotes around "${note.cells[key]?.slice(0, 60)}"`;
  throw new Error(
    `${file.describe(note)} could be a note or a row. Start it with "# " if it is a note. If it is a row, ${asRow}`,
  );
}

// The records of a CSV file, each with its place in the file.

import { CsvError, parse } from 'csv-parse/sync';
import { lineAfter } from './decode.js';
import { withoutStackTraces } from './without-stack-traces.js';

export interface CsvRecord {
  readonly cells: string[];
  /** In bytes. `end` is past the line ending. */
  readonly start: number;
  readonly end: number;
  /** A line that starts with an unquoted #, split at every separator. */
  readonly isComment: boolean;
}

interface ReadOptions {
  readonly from?: number;
  /** The most records to read, not counting comments. */
  readonly most?: number;
  /** Without it, # is a character like any other. */
  readonly comments?: boolean;
}

const [TAB, LF, CR, SPACE, HASH] = Buffer.from('\t\n\r #');

export class CsvFile {
  /** `bytes` are UTF-8. */
  constructor(
    readonly bytes: Buffer,
    readonly separator: string,
  ) {}

  /** Skips blank lines and empty rows. If it throws, the records before the error have been visited. */
  read(visit: (record: CsvRecord) => void, { from = 0, most, comments = false }: ReadOptions): void {
    let position = from;
    /** The library drops comments, so they are taken from the gap before each record. */
    const skipGap = (): void => {
      for (position = this.skipBlank(position); comments && this.bytes[position] === HASH; ) {
        const comment = this.commentAt(position);
        visit(comment);
        position = this.skipBlank(comment.end);
      }
    };
    let count = 0;
    try {
      withoutStackTraces(() =>
        parse(this.bytes.subarray(from), {
          delimiter: this.separator,
          record_delimiter: ['\r\n', '\n', '\r'],
          relax_column_count: true,
          relax_quotes: true,
          skip_empty_lines: true,
          trim: true,
          ...(comments && { comment: '#', comment_no_infix: true }),
          ...(most !== undefined && { to: most }),
          on_record: (cells: string[], { bytes }) => {
            skipGap();
            const record = { cells, start: position, end: from + bytes, isComment: false };
            position = record.end;
            count++;
            if (cells.some((cell) => cell.trim() !== '')) visit(record);
            return null;
          },
        }),
      );
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      skipGap();
      // The library gives the line where it gave up. Its `bytes` is the end of the last whole value.
      const line = this.lineOf({ start: Math.max(position, from + Number(error.bytes)) });
      throw new Error(
        error.code === 'CSV_QUOTE_NOT_CLOSED'
          ? `line ${line} opens a quote that is never closed. Close it, or remove it`
          : `line ${line} opens a quote that does not close at the end of its value. Close it there, and write a quote inside a value as ""`,
        { cause: error },
      );
    }
    if (count !== most) skipGap();
  }

  /** Takes time in proportion to the file, so it is for messages. */
  lineOf({ start }: Pick<CsvRecord, 'start'>): number {
    return lineAfter(this.bytes.toString('latin1', 0, start));
  }

  textOf({ start, end }: CsvRecord): string {
    return this.bytes.toString('utf8', start, end).trim();
  }

  /** As `line 3 ("a,b")`. */
  describe(record: CsvRecord): string {
    const [text = ''] = this.textOf(record).split(/[\r\n]/, 1);
    return `line ${this.lineOf(record)} (${text.length > 60 ? `${text.slice(0, 59)}…` : text})`;
  }

  isQuoted(record: CsvRecord, column: number): boolean {
    return this.textOf(record).includes(`"${record.cells[column]?.replaceAll('"', '""')}"`);
  }

  /** Past all that the library trims, which includes a no-break space and a byte order mark. */
  private skipBlank(from: number): number {
    for (let at = from; ; ) {
      const byte = this.bytes[at];
      if (byte === undefined || (byte === TAB && this.separator === '\t')) return at;
      if (byte === SPACE || (byte >= 9 && byte <= 13)) at++;
      else {
        const [space] = (byte > 127 && /^\s/.exec(this.bytes.toString('utf8', at, at + 3))) || [];
        if (space === undefined) return at;
        at += Buffer.byteLength(space);
      }
    }
  }

  private commentAt(start: number): CsvRecord {
    let end = start;
    while (end < this.bytes.length && this.bytes[end] !== LF && this.bytes[end] !== CR) end++;
    const cells = this.bytes.toString('utf8', start, end).split(this.separator);
    return { cells: cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1')), start, end, isComment: true };
  }
}

/** The number of cells, less the empty ones at the end. */
export function widthOf({ cells }: CsvRecord): number {
  return cells.findLastIndex((cell) => cell !== '') + 1;
}

/** NaN unless the cell is a number, which may have a decimal comma. */
export function numberIn(cell = ''): number {
  return /^[-+]?[.,]?\d/.test(cell) ? Number(cell.replace(',', '.')) : Number.NaN;
}

export function isNumber(cell: string | undefined): boolean {
  return !Number.isNaN(numberIn(cell));
}

// Results as CSV, and as a table for the terminal.

import { stringify } from 'csv-stringify/sync';
import { alignColumns } from '../../src/index.js';

export type Entry = string | number | boolean | null;

/** A longer table would push its summary off the screen. The files have every row. */
const TERMINAL_ROWS = 60;

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function toCsv<Row extends object>(
  columns: readonly (keyof Row & string)[],
  rows: readonly Row[],
): string {
  const text = (value: string): string => (/^[=+\-@\t\r]/.test(value) ? `'${value}` : value);
  return stringify([...rows], {
    header: true,
    columns: [...columns],
    cast: { boolean: String, string: text },
  });
}

export function toTerminal(
  header: readonly string[],
  rows: readonly (readonly Entry[])[],
  rest: string,
): string {
  const shown = rows
    .slice(0, TERMINAL_ROWS)
    .map((row) => row.map((entry) => (entry === null ? '-' : String(entry))));
  const more = rows.length > TERMINAL_ROWS ? `… and ${rows.length - TERMINAL_ROWS} more in ${rest}\n` : '';
  return alignColumns([header, ...shown]) + more;
}

export function cutEnd(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1)}…` : text;
}

/** For names of notebooks, which differ most at their two ends. */
export function cutMiddle(text: string, width: number): string {
  const tail = Math.floor(width / 3);
  return text.length > width ? `${text.slice(0, width - tail - 1)}…${text.slice(-tail)}` : text;
}

export function formatShare(part: number, whole: number): string {
  return whole === 0 ? 'none to judge' : `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`;
}

// Rows of text lined up for a terminal.

import { printable } from './decode.js';

/** Lines up the cells of each column. A cell becomes one line of plain text. */
export function alignColumns(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/[\n\t]+/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, index) => {
      widths[index] = Math.max(widths[index] ?? 0, cell.length);
    });
  }
  return cells
    .map((row) => row.map((cell, index) => cell.padEnd(widths[index] ?? 0)))
    .map((row) => `${row.join('  ').trimEnd()}\n`)
    .join('');
}

// Detecting a sheet's rows of totals, which must not become items.

import { type CsvRecord, numberIn } from './csv.js';
import type { SheetRows } from './table.js';

/** `Total`, `Grand total:`, `Subtotal (3 rows)`. */
const TOTAL =
  /^((grand |sub[ -]?)?totals?|gesamt(summe|ergebnis)?|summe|totale|totaal|合計|合计|总计|итого)( ?:| \(.*\))?$/i;
/** These also name real things, such as a kind of pooling, so the rest of the row has to agree. */
const MAY_BE_TOTAL = /(^|\s)(sub-?)?totals?([\s:]|$)|^(sum|average|avg|mean|overall|all|count):?$/i;

/** Statistics of one column, over the rows above the current one. */
interface Column {
  sum: number;
  numbers: number;
  filled: number;
  first: number;
  varies: boolean;
}

/** Throws for a row of totals. Quotes around the label say that it is a row like the others. */
export function checkNoTotals({ file, key, rows, columns }: SheetRows): void {
  const above = columns.map((): Column => ({ sum: 0, numbers: 0, filled: 0, first: 0, varies: false }));
  // Quotes mean nothing where a program put them around every name.
  const quotesAll = rows.length > 1 && rows.every((row) => file.isQuoted(row, key));
  for (const [index, row] of rows.entries()) {
    const at = row.cells.findIndex((cell) => TOTAL.test(cell) || MAY_BE_TOTAL.test(cell));
    const label = row.cells[at];
    if (label !== undefined && index > 0) {
      const isQuoted = file.isQuoted(row, at);
      const isLast = index === rows.length - 1;
      // In lower case and among other rows, `total` is a name, as of a fraction of RNA.
      const isLowerCase = /^\p{Ll}/u.test(label);
      const isPlain =
        TOTAL.test(label) && (at === key ? isLast || !isLowerCase : at === 0 && isLast && !isLowerCase);
      const mayBe = (at === key || at === 0 || TOTAL.test(label)) && sumsUp(row, index, above, isLast);
      if (isQuoted ? quotesAll && mayBe : isPlain || mayBe) {
        const asRow = isQuoted ? 'rename it' : `write "${label}" in quotes`;
        throw new Error(
          `${file.describe(row)} looks like a row of totals. Remove it, or start it with "# ". If it is a row like the others, ${asRow}`,
        );
      }
    }
    for (const [position, cell] of row.cells.entries()) add(above[position], cell);
  }
}

function add(column: Column | undefined, cell: string): void {
  if (!column || cell === '') return;
  column.filled++;
  const number = numberIn(cell);
  if (Number.isNaN(number)) return;
  if (column.numbers++ === 0) column.first = number;
  column.varies ||= number !== column.first;
  column.sum += number;
}

/** It holds a column's sum or mean, or it is the last row and has a gap where every other has a value. */
function sumsUp({ cells }: CsvRecord, count: number, above: readonly Column[], isLast: boolean): boolean {
  if (isLast && count > 1 && above.some(({ filled }, at) => filled === count && !cells[at])) return true;
  return cells.some((cell, at) => {
    const { sum = 0, numbers = 0, varies = false } = above[at] ?? {};
    const decimals = /[.,](\d+)$/.exec(cell)?.[1]?.length ?? 9;
    const isNear = (value: number): boolean =>
      Math.abs(numberIn(cell) - value) <= 0.51 * 10 ** -Math.min(9, decimals);
    // A column of 1, 2, 3 more likely numbers the rows than adds them up.
    const isCounting = numbers === 2 && sum === 3;
    const isSum = sum !== 0 && isNear(sum) && (!isCounting || cells.some((each) => TOTAL.test(each)));
    return numbers > 1 && (isSum || (varies && isNear(sum / numbers)));
  });
}

// Validates a submission against the answers, and puts its rows in their order.

import type { Table } from '../../../src/index.js';
import type { Columns, Metric } from './metrics.js';

/** The message says what is wrong with the table, as in "it has no rows". */
export class InvalidTable extends Error {}

export interface SubmissionFormat {
  readonly id: string;
  readonly columns: readonly string[];
  readonly exact: boolean;
  readonly takes: Metric['takes'];
}

/** MLE-bench's tolerance for a row of probabilities: NumPy's `isclose` with an `atol` of 1e-6. */
const SUM_TOLERANCE = 1.1e-5;
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export class Answers {
  readonly truth: Columns;
  /** The rows that have each id. A few competitions repeat one. */
  private readonly rowsOf = new Map<string, number[]>();
  private readonly labels = new Map<string, number>();
  private readonly count: number;

  constructor(
    table: Table,
    private readonly format: SubmissionFormat,
  ) {
    const id = this.positions(table, [format.id])[0] ?? 0;
    for (const [row, cells] of table.rows.entries()) {
      const key = normaliseId(cells[id]);
      if (!this.rowsOf.get(key)?.push(row)) this.rowsOf.set(key, [row]);
    }
    this.count = table.rows.length;
    if (this.count === 0) throw new InvalidTable('it has no rows');
    this.truth = this.values(table, table.rows, false);
  }

  /** A submission's predictions, in the order of the answers. Throws `InvalidTable`. */
  align(table: Table): Columns {
    const { id, columns, exact, takes } = this.format;
    const [position = 0, ...used] = this.positions(table, [id, ...columns]);
    const expected = new Set([position, ...used]);
    const extra = table.columns.find((_name, index) => !expected.has(index));
    if (exact && extra !== undefined) {
      throw new InvalidTable(
        extra === ''
          ? 'it has an extra column with no name, as pandas writes without index=False'
          : `it has the extra column "${extra}"`,
      );
    }
    if (table.rows.length !== this.count)
      throw new InvalidTable(`it has ${table.rows.length} rows, and ${this.count} are expected`);

    const ordered = new Array<readonly string[]>(this.count);
    // How many rows with each id have been seen, indexed by the id's first row in the answers.
    const taken = new Uint32Array(this.count);
    for (const cells of table.rows) {
      const rows = this.rowsOf.get(normaliseId(cells[position]));
      const [first = 0] = rows ?? [];
      const row = rows?.[taken[first] ?? 0];
      if (row === undefined)
        throw new InvalidTable(
          `the ${id} "${cells[position]?.slice(0, 60)}" ${rows ? 'is there twice' : 'is not in the test set'}`,
        );
      ordered[row] = cells;
      taken[first] = (taken[first] ?? 0) + 1;
    }
    const predicted = this.values(table, ordered, true);
    for (let row = 0; takes === 'distribution' && row < this.count; row++) {
      const sum = predicted.reduce((total, column) => total + (column[row] ?? 0), 0);
      if (Math.abs(sum - 1) > SUM_TOLERANCE)
        throw new InvalidTable(
          `the probabilities for ${id} ${ordered[row]?.[position]} add up to ${Number(sum.toPrecision(6))}, not 1`,
        );
    }
    return predicted;
  }

  private positions(table: Table, names: readonly string[]): number[] {
    const missing = names.filter((name) => table.find(name) < 0);
    if (missing.length === 0) return names.map((name) => table.find(name));
    throw new InvalidTable(
      `it lacks the column "${missing[0]}"${missing.length > 1 ? ` and ${missing.length - 1} more` : ''}`,
    );
  }

  private values(table: Table, rows: readonly (readonly string[])[], predictions: boolean): Columns {
    const { id, columns, takes } = this.format;
    return this.positions(table, columns).map((position) =>
      Float64Array.from(rows, (cells) => {
        const text = cells[position] ?? '';
        if (takes === 'label') return this.label(text);
        const value = parseNumber(text, table.separator);
        const problem = Number.isFinite(value)
          ? predictions
            ? rangeError(value, takes)
            : undefined
          : 'is not a number';
        if (problem === undefined) return value;
        throw new InvalidTable(
          `"${text.slice(0, 40)}" under ${table.columns[position]}, for ${id} ${cells[table.find(id)]?.slice(0, 60)}, ${problem}`,
        );
      }),
    );
  }

  private label(text: string): number {
    const key = normaliseId(text);
    if (!this.labels.has(key)) this.labels.set(key, this.labels.size);
    return this.labels.get(key) ?? 0;
  }
}

/** pandas writes the whole number 7 as 7.0 once its column has held a float. */
function normaliseId(text = ''): string {
  return text.endsWith('.0') && /^-?\d+\.0$/.test(text) ? text.slice(0, -2) : text;
}

function parseNumber(text: string, separator: string): number {
  // In a table separated by semicolons, a comma is the decimal mark.
  const plain = separator === ';' && !text.includes('.') ? text.replace(',', '.') : text;
  if (NUMBER.test(plain)) return Number(plain);
  return /^(true|false)$/i.test(plain) ? Number(/^t/i.test(plain)) : Number.NaN;
}

function rangeError(value: number, takes: Metric['takes']): string | undefined {
  if ((takes === 'probability' || takes === 'distribution') && (value < 0 || value > 1))
    return 'is not between 0 and 1';
  if (takes === 'count' && value <= -1) return 'is -1 or less, which has no logarithm';
  return takes === 'rating' && !Number.isInteger(value) ? 'is not a whole number' : undefined;
}

/** A submission is trivial if it equals the sample submission, or has the same values in every row. */
export function trivialKind(predicted: Columns, sample: Columns | undefined): 'sample' | 'constant' | null {
  const near = (a: number, b = Number.NaN): boolean => Math.abs(a - b) <= 1e-12 * Math.max(1, Math.abs(a));
  if (
    sample &&
    predicted.every((column, index) => column.every((value, row) => near(value, sample[index]?.[row])))
  )
    return 'sample';
  return predicted.every((column) => column.length > 1 && column.every((value) => near(value, column[0])))
    ? 'constant'
    : null;
}

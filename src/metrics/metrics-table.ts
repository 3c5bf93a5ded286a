// A target's steps against the numbers in their outputs. `cmbuild metrics` and the pages both show this.

import { messageOf } from '../errors.js';
import type { FileEntry } from '../store/digest.js';
import { escapeRegExp } from '../text/escape-regexp.js';
import { formatSize } from '../text/units.js';
import { type Extent, mayHoldNumbers, type Numbers, numbersIn } from './numbers.js';

export interface MeasuredStep {
  readonly id: string;
  readonly item: string;
  readonly files: readonly FileEntry[];
}

export interface MetricsTable<Step> {
  readonly dimensions: readonly string[];
  readonly columns: readonly string[];
  readonly rows: readonly MetricsRow<Step>[];
  /** By path: why a file's numbers are missing, for the first step where they are. */
  readonly leftOut: ReadonlyMap<string, string>;
}

export interface MetricsRow<Step> {
  readonly step: Step;
  /** Its item in each of the table's dimensions. */
  readonly items: readonly string[];
  readonly values: Numbers;
}

/** Gives a file's numbers, or why it cannot. */
export type NumberReader = (file: FileEntry) => Promise<Numbers | string>;

const LARGEST: Readonly<Record<Extent, number>> = { summary: 4 * 2 ** 20, all: 16 * 2 ** 20 };
const COLLATOR = new Intl.Collator('en', { numeric: true });

/** `read` gives undefined for a file that is gone. */
export function numberReader(
  extent: Extent,
  read: (file: FileEntry) => Promise<Buffer | undefined>,
): NumberReader {
  return async (file) => {
    if (file.size > LARGEST[extent]) return `it is larger than ${formatSize(LARGEST[extent])}`;
    const bytes = await read(file);
    try {
      return bytes ? numbersIn(file.path, bytes, extent) : 'it is not in the store';
    } catch (error) {
      return messageOf(error).slice(0, 200);
    }
  };
}

/** The rows are in the order of their items, with numbers by value. */
export async function metricsTable<Step extends MeasuredStep>(
  dimensions: readonly string[],
  steps: readonly Step[],
  read: NumberReader,
): Promise<MetricsTable<Step>> {
  const leftOut = new Map<string, string>();
  const found: { step: Step; items: string[]; cells: { path: string; name: string; value: number }[] }[] = [];
  const shared = new Set<string>();
  const split = itemSplitter(dimensions);
  for (const step of steps) {
    const items = split(step.item);
    const cells: (typeof found)[number]['cells'] = [];
    const names = new Set(dimensions);
    for (const file of step.files.filter(({ path }) => mayHoldNumbers(path))) {
      const numbers = await read(file);
      if (typeof numbers === 'string')
        leftOut.set(file.path, leftOut.get(file.path) ?? `${numbers}, in ${step.id}`);
      else
        for (const [own, value] of numbers) {
          const name = own || file.path.replace(/^.*\/|\.\w+$/g, '');
          // A script often writes its settings beside its scores.
          if (dimensions.includes(name) && Number(items[dimensions.indexOf(name)]) === value) continue;
          if (names.has(name)) shared.add(name);
          names.add(name);
          cells.push({ path: file.path, name, value });
        }
    }
    found.push({ step, items, cells });
  }
  const rows = found
    .map(({ step, items, cells }) => ({
      step,
      items,
      values: new Map(
        cells.map(({ path, name, value }) => [shared.has(name) ? `${path}:${name}` : name, value]),
      ),
    }))
    .sort((a, b) => a.items.reduce((order, item, at) => order || compareItems(item, b.items[at] ?? ''), 0));
  const columns = new Set<string>();
  for (const { values } of rows) for (const name of values.keys()) columns.add(name);
  return { dimensions, columns: [...columns], rows, leftOut };
}

export function compareItems(a: string, b: string): number {
  return Number(a) - Number(b) || COLLATOR.compare(a, b);
}

/** With several dimensions, an item is named as in `depth=2,table=a`. */
function itemSplitter(dimensions: readonly string[]): (item: string) => string[] {
  if (dimensions.length < 2) return (item) => dimensions.map(() => item);
  const pattern = new RegExp(`^${dimensions.map((name) => `${escapeRegExp(name)}=(.*?)`).join(',')}$`, 's');
  return (item) => pattern.exec(item)?.slice(1) ?? dimensions.map((_name, at) => (at === 0 ? item : ''));
}

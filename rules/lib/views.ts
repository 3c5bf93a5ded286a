// Helpers for the packs' web views: reading a step's result, and building common blocks.

import {
  type Block,
  type Datum,
  parseTable,
  printable,
  type Tone,
  type Viewed,
  type ViewedStep,
} from '../../src/index.js';

const MAX_CHARACTERS = 20_000;
const MAX_BARS = 10;

/** Reads a JSON output. It is not checked against `T`, since the pack's own rule wrote it. */
export async function recordIn<T>(result: Pick<Viewed, 'bytes'>, path: string): Promise<T> {
  const bytes = await result.bytes(path);
  if (!bytes) throw new Error(`it has no ${path}`);
  return JSON.parse(bytes.toString());
}

/** Reads a CSV output, with each row as an object keyed by column name. */
export async function rowsIn(result: Viewed, path: string): Promise<Record<string, string | undefined>[]> {
  const bytes = await result.bytes(path);
  if (!bytes) throw new Error(`it has no ${path}`);
  const { columns, rows } = parseTable(bytes);
  return rows.map((cells) => Object.fromEntries(columns.map((name, at) => [name, cells[at]])));
}

export function isCurrent({ state }: ViewedStep): boolean {
  return state === 'fresh' || state === 'built';
}

export function numberIn(text: string | undefined): number | null {
  return text ? Number(text) : null;
}

/** Finds the step, among those of an input's target, that has all of these as its items. */
export function stepFinder(
  result: Viewed,
  input: string,
): (first: string, ...rest: string[]) => string | undefined {
  const byItem = new Map<string, ViewedStep[]>();
  for (const step of result.stepsOf(input))
    for (const item of new Set(Object.values(step.dimensions))) {
      if (!byItem.has(item)) byItem.set(item, []);
      byItem.get(item)?.push(step);
    }
  return (first, ...rest) =>
    byItem
      .get(first)
      ?.find(({ dimensions }) => rest.every((item) => Object.values(dimensions).includes(item)))?.id;
}

/** The values in a label such as `upgrade model=a,repeat=1`. */
export function valuesIn(label: string): string[] {
  return label.split(/(?:^|[ ,]+)[\w-]+=/).slice(1);
}

export function section(title: string, blocks: readonly Block[], ...badges: Datum[]): Block {
  return { kind: 'section', title, blocks, badges };
}

/** A link with this anchor leads to it. */
export function anchored(anchor: string, block: Block): Block {
  return block.kind === 'section' ? { ...block, anchor } : block;
}

/** Nothing if there are no links. */
export function links(all: readonly (Datum | undefined)[], label?: string): Block[] {
  const given = all.flatMap((link) => link ?? []);
  return given.length > 0 ? [{ kind: 'links', links: given, ...(label && { label }) }] : [];
}

export function picture(type: string, bytes: Buffer, label: string): Block {
  return { kind: 'image', type, base64: bytes.toString('base64'), label };
}

export function plain(title: string, blocks: readonly Block[]): Block {
  return { kind: 'section', title, blocks, look: 'plain' };
}

export function folded(title: string, blocks: readonly Block[], ...badges: Datum[]): Block {
  return { kind: 'section', title, blocks, badges, look: 'folded' };
}

export function prose(text: string, tone?: Tone): Block {
  return { kind: 'text', text: shortened(text), tone };
}

export function code(text: string, tone?: Tone): Block {
  return { kind: 'code', text: shortened(text), tone };
}

export function table(columns: readonly (string | Column)[], rows: readonly (readonly Datum[])[]): Table {
  return {
    kind: 'table',
    columns: columns.map((each) => (typeof each === 'string' ? { name: each } : each)),
    rows,
  };
}

/** On a phone, each of its rows is a few lines. */
export function stackedTable(...parts: Parameters<typeof table>): Block {
  return { ...table(...parts), stacked: true };
}

type Table = Extract<Block, { kind: 'table' }>;
type Column = Table['columns'][number];

/** A bar chart of how often each name occurs, the most frequent first. */
export function tally(what: string, names: readonly string[]): Block {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const all = [...counts].sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1));
  const rest = all.length > MAX_BARS ? all.splice(MAX_BARS - 1) : [];
  if (rest.length > 0) all.push([`${rest.length} others`, rest.reduce((sum, [, count]) => sum + count, 0)]);
  if (all.length === 0) return prose('There are none.', 'quiet');
  const series = [{ name: what, values: all.map(([, count]) => count) }];
  return { kind: 'bars', sideways: true, categories: all.map(([name]) => name), series };
}

function shortened(text: string): string {
  const half = MAX_CHARACTERS / 2;
  const left = text.length - MAX_CHARACTERS;
  return printable(
    left > 0 ? `${text.slice(0, half)}\n[${left} characters left out]\n${text.slice(-half)}` : text,
  ).trimEnd();
}

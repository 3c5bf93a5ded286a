// Matching the keys of dictionaries and the rows of tables, whose order may have changed.

import { type Data, isList, isNumber, type Structure, show, structureOf } from './data.js';

const MOST_TRIES = 500_000;

type Table = Structure & { kind: 'table' };

/** Equal for keys that are equal but for their type of number, or for rounding errors. */
export function keyOf(key: Data): string {
  if (isList(key)) return `[${key.map(keyOf)}]`;
  if (typeof key === 'string') return JSON.stringify(key);
  const structure = structureOf(key);
  if (structure?.kind === 'set') return `{${structure.items.map(keyOf).sort()}}`;
  if (structure?.kind === 'printed') return structure.text.replace(/ at 0x\w+/g, '');
  return isNumber(key) && Number.isInteger(Number(key)) ? String(BigInt(key)) : show(key);
}

/** `table` with its rows in the order of `model`. Undefined unless they have the same labels, each once. */
export function inOrderOf(model: Table, table: Table): Table | undefined {
  if (!isList(model.rows) || !isList(table.rows) || model.rows.length !== table.rows.length) return undefined;
  const positions = new Map(table.rows.map((label, at) => [keyOf(label), at]));
  const order = model.rows.flatMap((label) => positions.get(keyOf(label)) ?? []);
  if (new Set(order).size !== table.rows.length) return undefined;
  const moved = (values: Data): Data => (isList(values) ? order.map((at) => values[at] ?? null) : values);
  return {
    ...table,
    rows: model.rows,
    columns: table.columns.map(([name, values]) => [name, moved(values)]),
  };
}

/** The items of each side that have no partner on the other. */
export function withoutPairs(
  old: readonly Data[],
  now: readonly Data[],
  agree: (old: Data, now: Data) => boolean,
): [Data[], Data[]] {
  const left = new Set(now.keys());
  const byKey = new Map<string, number[]>();
  for (const [at, item] of now.entries()) if (!byKey.get(keyOf(item))?.push(at)) byKey.set(keyOf(item), [at]);
  let triesLeft = MOST_TRIES;
  const takeFrom = (candidates: Iterable<number>, item: Data): boolean => {
    for (const at of candidates) {
      if (left.has(at) && agree(item, now[at] ?? null)) return left.delete(at);
      if (triesLeft-- <= 0) break;
    }
    return false;
  };
  // Most have their partner at the same place, or one that looks the same.
  const unmatched = old
    .filter((item, at) => !(left.has(at) && agree(item, now[at] ?? null) && left.delete(at)))
    .filter((item) => !takeFrom(byKey.get(keyOf(item)) ?? [], item))
    .filter((item) => !takeFrom(left, item));
  return [unmatched, [...left].map((at) => now[at] ?? null)];
}

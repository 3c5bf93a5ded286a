// Samples that are the same for the same seed, on any machine.

import { createHash } from 'node:crypto';

export const SEED_SCHEMA = {
  description: 'The same seed draws the same sample.',
  type: 'integer',
  default: 0,
};

/** From 0 up to 1. */
function draw(seed: number, name: string): number {
  return createHash('sha256').update(`${seed} ${name}`).digest().readUIntBE(0, 6) / 2 ** 48;
}

/** In their own order. Adding an item displaces at most one other. */
export function sampleOf<T>(all: readonly T[], size: number, seed: number, nameOf: (item: T) => string): T[] {
  const ranked = all.map((item) => ({ item, at: draw(seed, nameOf(item)) })).sort((a, b) => a.at - b.at);
  const chosen = new Set(ranked.slice(0, size).map(({ item }) => item));
  return all.filter((item) => chosen.has(item));
}

/** Distinct whole numbers below `total`, rising. */
export function ranksBelow(total: number, size: number, seed: number): number[] {
  const ranks = new Set<number>();
  for (let turn = 0; ranks.size < Math.min(size, total); turn++)
    ranks.add(Math.floor(total * draw(seed, String(turn))));
  return [...ranks].sort((a, b) => a - b);
}

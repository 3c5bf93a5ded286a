// Random samples that are the same for the same seed, on any machine.

import { createHash } from 'node:crypto';

export const SEED_SCHEMA = {
  description: 'The same seed draws the same sample.',
  type: 'integer',
  default: 0,
};

/** A number from 0 up to 1, which depends only on the seed and the name. */
function hashToFraction(seed: number, name: string): number {
  return createHash('sha256').update(`${seed} ${name}`).digest().readUIntBE(0, 6) / 2 ** 48;
}

/** Keeps the order of `all`. Adding an item to `all` changes at most one item of the sample. */
export function sampleOf<T>(all: readonly T[], size: number, seed: number, nameOf: (item: T) => string): T[] {
  const ranked = all
    .map((item) => ({ item, at: hashToFraction(seed, nameOf(item)) }))
    .sort((a, b) => a.at - b.at);
  const chosen = new Set(ranked.slice(0, size).map(({ item }) => item));
  return all.filter((item) => chosen.has(item));
}

/** Distinct integers below `total`, in ascending order. */
export function sampleIndexes(total: number, size: number, seed: number): number[] {
  const indexes = new Set<number>();
  for (let turn = 0; indexes.size < Math.min(size, total); turn++)
    indexes.add(Math.floor(total * hashToFraction(seed, String(turn))));
  return [...indexes].sort((a, b) => a - b);
}

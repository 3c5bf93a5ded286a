// Suggesting the name that the user probably meant, after a typing mistake.

import { distance } from 'fastest-levenshtein';

/** Comparing takes quadratic time, and nobody mistypes a name this long. */
const LONGEST_WORD = 500;

export function nearest(word: string, names: Iterable<string>): string | undefined {
  if (word.length > LONGEST_WORD) return undefined;
  let best: string | undefined;
  let least = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const name of names) {
    if (Math.abs(name.length - word.length) >= least) continue;
    const apart = distance(word.toLowerCase(), name.toLowerCase());
    if (apart < least) [best, least] = [name, apart];
  }
  return best;
}

/** A sentence that offers the nearest name, or else some of the names that exist. */
export function suggest(word: string, names: Iterable<string>): string {
  const all = [...names];
  const best = nearest(word, all);
  if (best !== undefined) return `Did you mean "${best}"?`;
  if (all.length === 0) return 'There are none to choose from.';
  return `Choose from: ${all.slice(0, 12).join(', ')}${all.length > 12 ? ', …' : ''}.`;
}

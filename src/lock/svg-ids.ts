// Comparing SVG files whose ids are random, as matplotlib's are.

import { digestOf } from '../store/digest.js';

const WORD = /[\w-]+/g;
const RANDOM_ID = /\sid="([\w-]*[0-9a-f]{10})"/g;

export function isSvg(path: string): boolean {
  return /\.svg$/i.test(path);
}

/** A digest of the file with those ids numbered in order. Undefined if it has none. */
export function digestWithoutIds(bytes: Buffer): string | undefined {
  const text = bytes.toString('latin1');
  const ids = new Map([...text.matchAll(RANDOM_ID)].map(([, id], at) => [id, `\0${at}`]));
  if (ids.size === 0) return undefined;
  // Only within tags, since the text between them is shown.
  return digestOf(text.replace(/<[^<>]*>/g, (tag) => tag.replace(WORD, (word) => ids.get(word) ?? word)));
}

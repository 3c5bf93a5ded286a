// The files and fields that `verify` does not compare: those that a target ignores, and its rule's timings.

import { matcher } from '../pipeline/glob.js';
import { digestOf } from '../store/digest.js';
import { canonicalJson } from '../text/order.js';
import type { Fields } from './fields.js';

/** An entry is `FILE`, `FILE#FIELD` or `#FIELD`. In a field, `*` stands for anything. Without `field`, asks for the whole file. */
export function isListed(entries: readonly string[], path: string, field?: string): boolean {
  return fieldPatterns(entries, path).some(
    (pattern) => !pattern || (field !== undefined && pattern.test(field)),
  );
}

export function listsFieldsOf(entries: readonly string[], path: string): boolean {
  return fieldPatterns(entries, path).some(Boolean);
}

/** A digest of the values that the entries do not name. */
export function digestWithout(entries: readonly string[], path: string, fields: Fields): string {
  const patterns = fieldPatterns(entries, path);
  const others = Object.entries(fields).filter(
    ([field]) => !patterns.some((pattern) => pattern?.test(field)),
  );
  return digestOf(canonicalJson(Object.fromEntries(others)));
}

/** Undefined stands for the whole file. */
function fieldPatterns(entries: readonly string[], path: string): (RegExp | undefined)[] {
  return entries.flatMap((entry) => {
    const [file = '', fields] = entry.split(/#(.*)/s);
    if (file !== '' && !matcher(file, true)(path)) return [];
    const pattern = fields?.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', '.*');
    return [pattern === undefined ? undefined : new RegExp(`^${pattern}( in row .*)?$`, 's')];
  });
}

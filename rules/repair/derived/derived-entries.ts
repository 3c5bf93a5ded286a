// Writes what was derived from a release as an entry of the catalogue, so that it is applied, guarded and
// reported like any other.

import type { Json } from '../../lib/json.js';
import type { Failure, Fix, FrameStatement } from '../fixers/fixer.js';
import { fromCatalogue } from '../fixers/from-catalogue.js';
import { type CatalogueEntry, parseEntry } from '../read-catalogue.js';
import type { LastRelease, ReleaseHistory } from './releases/release-history.js';

export function reasonFor(
  { name }: ReleaseHistory,
  { api, removedIn }: LastRelease<unknown>,
  change: string,
): string {
  return `${name} ${removedIn}: ${change}, by its release ${api.version}`;
}

export function derivedEntry(
  history: ReleaseHistory,
  last: LastRelease<unknown>,
  change: string,
  fields: Json,
): CatalogueEntry {
  const entry = parseEntry({ in: history.name, why: change, error: '^', ...fields });
  return { ...entry, reason: reasonFor(history, last, change) };
}

/** The words for a replacement, and what is lost if the release does not show that both do the same. */
export function replacement(old: string, fresh: string, isSame: boolean): { change: string; fields: Json } {
  if (isSame) return { change: `${old} became ${fresh}`, fields: {} };
  return {
    change: `${old} gave way to ${fresh}`,
    fields: { loses: `replaces ${old} with ${fresh}, which may not do the same` },
  };
}

export function applyEntry(
  failure: Failure,
  statement: FrameStatement,
  entry: CatalogueEntry,
): AsyncIterable<Fix> {
  return fromCatalogue({ ...failure, statements: [statement], entries: [entry] });
}

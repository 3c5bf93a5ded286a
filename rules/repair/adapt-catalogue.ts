// Adapts the catalogue to the installed versions, which are old ones under the strategy `downgrade`, or if
// a package is held back.

import { readPackFile } from '../../src/index.js';
import { canonicalName } from '../python/index.js';
import { changeIn, type Installed, isAtLeast } from './packages/installed-packages.js';
import { type CatalogueEntry, readEntries } from './read-catalogue.js';

export const DOWNGRADES_FILE = new URL('./downgrades.yaml', import.meta.url);

/** An entry for a later version than the installed one is reversed if it can be, and otherwise left out. */
export function adaptCatalogue(entries: readonly CatalogueEntry[], installed: Installed): CatalogueEntry[] {
  const isInstalled = (entry: CatalogueEntry): boolean => {
    const { library = '', version = '' } = changeIn(entry.reason) ?? {};
    return isAtLeast(installed, library, version);
  };
  const downgrades = readEntries('downgrades.yaml', readPackFile(DOWNGRADES_FILE));
  const adapted = entries.flatMap((entry) => {
    if (isInstalled(entry)) return entry;
    const { library = '', version } = changeIn(entry.reason) ?? {};
    const unconditional = entry.when === undefined && entry.needs === undefined && entry.only.size === 0;
    const rewrites = (unconditional ? entry.rewrites : [])
      .filter(({ find, replace }) => replace.root && [...find.holes].every((hole) => replace.holes.has(hole)))
      .map(({ find, replace }) => ({ find: replace, replace: find }));
    if (entry.silent !== undefined || rewrites.length + entry.moves.size === 0) return [];
    return {
      ...entry,
      reason: `${library} ${installed.get(canonicalName(library))} has only the form from before ${version}`,
      moves: new Map([...entry.moves].reverse().map(([from, to]) => [to, from])),
      rewrites,
      strings: [],
      error: undefined,
      anywhere: false,
      loses: undefined,
    };
  });
  return [...downgrades.filter((entry) => !isInstalled(entry)), ...adapted];
}

// Fixer: applies the entries that scripts/mine-catalogue.js wrote. A library's file is parsed only when it has
// the name that an exception is about, so that they cost other repairs nothing.

import { listPackFiles, readPackFile } from '../../../src/index.js';
import { adaptCatalogue } from '../adapt-catalogue.js';
import { type Failure, type Fix, mentions } from '../fixers/fixer.js';
import { fromCatalogue } from '../fixers/from-catalogue.js';
import { goneNames, listedMoves, relocate } from '../fixers/moved-names.js';
import { type CatalogueEntry, readEntries } from '../read-catalogue.js';

/** Each is named after its package. */
export const MINED_FILES = listPackFiles(new URL('../mined/', import.meta.url));

const parsed = new Map<URL, CatalogueEntry[]>();

export async function* fromMinedEntries(failure: Failure): AsyncIterable<Fix> {
  const { code, message, probe, project } = failure;
  const words = [...message.matchAll(/(?:attribute|argument|import name|module named) '(?:\w+\.)*(\w+)'/g)];
  const all = (words.length > 0 ? MINED_FILES : []).flatMap((file) => {
    if (!project.installed.has(/([\w-]+)\.yaml$/.exec(file.pathname)?.[1] ?? '')) return [];
    const text = readPackFile(file);
    if (!words.some(([, word = '']) => mentions(text, word))) return [];
    parsed.set(file, parsed.get(file) ?? readEntries(file.pathname, text));
    return parsed.get(file) ?? [];
  });
  const entries = adaptCatalogue(all, project.installed).filter((entry) => all.includes(entry));
  if (entries.length === 0) return;
  for await (const { gone } of goneNames(failure)) {
    const fix = await relocate(code, gone, entries, async (name) => {
      const [move] = listedMoves(entries, name);
      return move && (await probe.exists(move.to)) ? move : undefined;
    });
    if (fix) yield fix;
  }
  yield* fromCatalogue({ ...failure, entries });
}

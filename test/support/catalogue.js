// The catalogue's examples, and a way to apply an entry without a kernel.

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parse } from 'yaml';
import { applyRewrite, matchEntry, rewriteString } from '../../dist/rules/repair/fixers/from-catalogue.js';
import { listedMoves, relocate } from '../../dist/rules/repair/fixers/moved-names.js';
import { CATALOGUE_FILES, readEntries } from '../../dist/rules/repair/read-catalogue.js';
import { isWithin } from '../../dist/rules/repair/syntax/code.js';
import { PendingEdits } from '../../dist/rules/repair/syntax/pending-edits.js';

/** Await `pythonParser` first. In an example's `after`, the line NEEDS stands for the entry's `needs`. */
export function catalogueExamples() {
  return CATALOGUE_FILES.map((file) => {
    const text = readFileSync(file, 'utf8');
    const { setup, entries: written } = parse(text, { schema: 'failsafe' });
    const examples = readEntries('', text).map((entry, index) => ({
      ...written[index],
      after: written[index].after.replace(/^NEEDS$/m, () => entry.needs),
      entry: { ...entry, isBuiltIn: true },
    }));
    return { name: basename(file.pathname, '.yaml'), setup, examples };
  });
}

/** The fix for the cells after the first, as if its exception had been raised, its condition held, and each new name existed. */
export async function applied(code, entry) {
  const names = [
    ...code.imports.map(({ imported }) => imported),
    ...code.uses().flatMap((use) => code.fullNamesOf(use)),
  ];
  const imported = code.imports.filter(({ cell }) => cell > 0).map((each) => each.imported);
  const rewritten = entry.rewrites
    .flatMap(({ find }) => find.names)
    .filter((name) => imported.includes(name));
  const gone = [...entry.moves.keys(), ...rewritten].find((from) =>
    names.some((name) => isWithin(name, from)),
  );
  if (gone) return relocate(code, gone, [entry], async (name) => listedMoves([entry], name)[0]);
  const pending = new PendingEdits(code);
  for (const place of code.all().filter(({ cell }) => cell > 0)) {
    const found = matchEntry(code, entry, place);
    if (found) applyRewrite(pending, entry, found);
    rewriteString(pending, entry, place);
  }
  return { code: pending.finish(), reason: entry.reason, entries: [entry] };
}

// Fixer: converts a Python 2 module whole, since other users may call what this notebook does not.

import type { CatalogueEntry } from '../../read-catalogue.js';
import { type Code, inserting, isWithin } from '../../syntax/code.js';
import { PendingEdits } from '../../syntax/pending-edits.js';
import type { Failure, Fix } from '../fixer.js';
import { applyRewrite, matchEntry } from '../from-catalogue.js';
import { listedMoves, relocate } from '../moved-names.js';
import { fromPython2 } from './syntax.js';

const REASON = 'Python 3.0: this module was written for Python 2';
const SPECIAL_METHODS: Readonly<Record<string, string>> = {
  __nonzero__: '__bool__',
  __div__: '__truediv__',
  __rdiv__: '__rtruediv__',
  __idiv__: '__itruediv__',
};

export async function* python2Modules(failure: Failure): AsyncIterable<Fix> {
  if (failure.code.path === undefined) return;
  const entries = failure.entries.filter(isForAnyPython2);
  for await (const { code } of fromPython2(failure))
    yield {
      code: withSpecialMethods(rewritten(await moved(code, entries), entries)),
      reason: REASON,
      entries,
    };
}

/** Whether only code that was written for Python 2 would need an edit with this reason. */
export function showsPython2(reason: string, entries: readonly CatalogueEntry[]): boolean {
  // pandas had an iteritems too.
  const isCertain = (entry: CatalogueEntry): boolean => isForAnyPython2(entry) && entry.moves.size > 0;
  return reason === REASON || entries.some((entry) => reason.includes(entry.reason) && isCertain(entry));
}

/** The others need an exception, or a value, to show that they apply. */
function isForAnyPython2({ reason, error, when, silent }: CatalogueEntry): boolean {
  return reason.startsWith('Python 3.0') && !error && !when && !silent;
}

async function moved(start: Code, entries: readonly CatalogueEntry[]): Promise<Code> {
  let code = start;
  const names = [
    ...code.imports.map(({ imported }) => imported),
    ...code.uses().flatMap((use) => code.fullNamesOf(use)),
  ];
  for (const gone of entries.flatMap(({ moves }) => [...moves.keys()]))
    if (names.some((name) => isWithin(name, gone)))
      code =
        (await relocate(code, gone, entries, async (name) => listedMoves(entries, name)[0]))?.code ?? code;
  return code;
}

function rewritten(code: Code, entries: readonly CatalogueEntry[]): Code {
  const pending = new PendingEdits(code);
  for (const entry of entries) {
    // Many classes have a method `next` that has nothing to do with iterators.
    const rewrites = entry.rewrites.filter(
      ({ find }) => !find.words.some((word) => word === 'next' || code.defines(word)),
    );
    for (const place of rewrites.length > 0 ? code.all('call', 'attribute') : []) {
      const found = matchEntry(code, { ...entry, rewrites }, place);
      if (found?.rewrite.replace.root) applyRewrite(pending, entry, found);
    }
  }
  return pending.finish();
}

/** Python 3 looks for these under other names. The old ones stay, since code may call them. */
function withSpecialMethods(code: Code): Code {
  const edits = code.all('class_definition').flatMap(({ cell, node }) => {
    const methods = node.child('body')?.parts.filter(({ type }) => type === 'function_definition') ?? [];
    const names = methods.map((method) => method.child('name')?.text ?? '');
    return methods.flatMap((method, index) => {
      const old = names[index] ?? '';
      const name = old === 'next' && names.includes('__iter__') ? '__next__' : SPECIAL_METHODS[old];
      const lineEnd = `${method.source}\n`.indexOf('\n', method.end - 1);
      return typeof name === 'string' && !names.includes(name)
        ? inserting(cell, lineEnd, `\n\n${method.indent}${name} = ${old}`)
        : [];
    });
  });
  return code.edited(edits);
}

// A name that is imported below its first use, because the author ran the cells in another order.

import { dottedParts } from '../../python/index.js';
import { isBefore } from '../syntax/code.js';
import { Draft, statementOf } from '../syntax/pending-edits.js';
import { type Failure, type Fix, undefinedName } from './fixer.js';

export async function* lateImports({ code, said, sites }: Failure): AsyncIterable<Fix> {
  const name = undefinedName(said);
  const entry = code.imports.find(({ local }) => local === name);
  const first = code.uses().find(({ node }) => dottedParts(node)?.[0] === name);
  const running = sites.at(-1);
  // An import that has already had its turn left the name unset for another reason.
  if (!entry || !first || !running || !isBefore(running, entry) || code.defines(entry.local)) return;

  const draft = new Draft(code);
  draft.need(statementOf(entry), first);
  yield { code: draft.finish(), reason: `${name} is used before the line that imports it` };
}

// Fixer: repeats an import above the first use of its name, where the author ran the cells out of order.

import { dottedParts } from '../../../python/index.js';
import { isBefore } from '../../syntax/code.js';
import { PendingEdits, statementOf } from '../../syntax/pending-edits.js';
import { type Failure, type Fix, undefinedName } from '../fixer.js';

export async function* lateImports({ code, message, statements }: Failure): AsyncIterable<Fix> {
  const name = undefinedName(message);
  const entry = code.imports.find(({ local }) => local === name);
  const first = code.uses().find(({ node }) => dottedParts(node)?.[0] === name);
  const running = statements.at(-1);
  // If the import is above the failing statement, it has already run and failed.
  if (!entry || !first || !running || !isBefore(running, entry) || code.defines(entry.local)) return;

  const pending = new PendingEdits(code);
  pending.requireStatement(statementOf(entry), first);
  yield { code: pending.finish(), reason: `${name} is used before the line that imports it` };
}

// Fixer: repeats an import whose name a later `from … import *` has replaced, since that library has grown.

import { dottedParts } from '../../../python/index.js';
import { inserting, isBefore } from '../../syntax/code.js';
import { statementOf } from '../../syntax/pending-edits.js';
import { type Failure, type Fix, ownNodes } from '../fixer.js';

const IS_REPLACED = "$x is not __import__('pydoc').locate($name)";

export async function* starImports({ code, type, statements, probe }: Failure): AsyncIterable<Fix> {
  if (type !== 'AttributeError' && type !== 'TypeError') return;
  for (const statement of statements)
    for (const name of new Set(ownNodes(statement).flatMap(({ node }) => dottedParts(node)?.[0] ?? []))) {
      const own = code.importOf(name, statement);
      const star = code.imports.findLast(
        (each) => each.local === '*' && own && isBefore(own, each) && isBefore(each, statement),
      );
      if (!own || !star || code.defines(name) || star.node.statement.indent !== '') continue;
      if (!(await probe.isTrue(IS_REPLACED, { x: name, name: `'${own.bound}'` }, statement.depth))) continue;
      yield {
        code: code.edited([inserting(star.cell, star.node.statement.end, `\n${statementOf(own)}`)]),
        reason: `an import with * now has a ${name} of its own, which replaced ${own.bound}`,
      };
    }
}

// Fixer: takes out what moves files between Colab and its user's Drive or computer. Elsewhere they are on the disk.

import { calledName, type Syntax } from '../../python/index.js';
import type { Failure, Fix } from '../fixers/fixer.js';
import {
  type CellNode,
  type Code,
  type Edit,
  type Import,
  isWithin,
  removing,
  replacing,
} from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';

const MOVES_FILES = /^google\.colab\.(drive\.(_?mount|flush_and_unmount)|files\.(download|upload))$/;

export async function* withoutColab({ code, message }: Failure): AsyncIterable<Fix> {
  if (!/No module named '?(google(\.colab)?|colab)('|$)/m.test(message)) return;
  const imports = colabImports(code);
  if (imports.length === 0) return;
  const all: Edit[] = [];
  for (const use of code.uses()) {
    const name = code
      .fullNamesOf(use)
      .find((each) => imports.some(({ imported }) => isWithin(each, imported)));
    if (name === undefined) continue;
    const call = use.node.parent;
    const edits =
      call?.type === 'call' && MOVES_FILES.test(name) && withoutCall(code, { ...use, node: call });
    if (!edits) return;
    all.push(...edits);
  }
  // A second edit, since the removal of two neighbouring lines may overlap.
  const pending = new PendingEdits(code.edited(all));
  for (const entry of colabImports(pending.code)) pending.replaceImport(entry, '');
  const reason =
    'outside Colab, files are on the disk, with no Drive to mount and nothing to upload or download';
  yield { code: pending.finish(), reason, skipsGuards: true };
}

function colabImports(code: Code): Import[] {
  return code.imports.filter(({ imported }) => /^google\.colab(\.(drive|files))?$/.test(imported));
}

/** Undefined if the code does more with the call's value than to read an uploaded file by its name. */
function withoutCall(code: Code, { cell, node: call }: CellNode): Edit[] | undefined {
  const removal = removing({ cell, node: call.statement });
  if (call.parent === call.statement) return [removal];
  const variable = call.parent?.type === 'assignment' ? call.parent.child('left') : undefined;
  if (variable?.type !== 'identifier' || calledName(call) !== 'upload') return undefined;
  const keyOf = (node: Syntax): Syntax | undefined =>
    node.role === 'value' && node.parent?.type === 'subscript' ? node.parent.child('subscript') : undefined;
  const reads = code
    .uses()
    .filter(({ node }) => node.text.split('.')[0] === variable.text)
    .map(({ cell: at, node }) => {
      const key = keyOf(node);
      return (
        key && node.parent && replacing({ cell: at, node: node.parent }, `open(${key.text}, 'rb').read()`)
      );
    });
  return reads.every((edit) => edit !== undefined) ? [removal, ...reads] : undefined;
}

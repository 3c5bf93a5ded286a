// Names that are gone, and that a module asks for which is not ours to edit: one beside the notebook,
// or an old library. The notebook puts each back under its old name before that module looks.

import type { Wanted } from '../probe.js';
import { inserting, isWithin } from '../syntax/code.js';
import { Draft, isBuiltIn } from '../syntax/pending-edits.js';
import type { Failure, Fix } from './fixer.js';
import { locate, type Move } from './moved-names.js';

export async function* standIns(failure: Failure): AsyncIterable<Fix> {
  const { code, cell, type, sites, probe } = failure;
  if (!/^(Import|ModuleNotFound|Attribute|Name)Error$/.test(type)) return;
  const wanted = await probe.wanted();
  const site = sites.findLast((each) => each.cell === cell);
  const holder = site && code.tree(cell).parts.find((part) => part.holds(site.node));
  if (!wanted || !holder) return;

  const draft = new Draft(code);
  const spell = (name: string): string => draft.spell(name, { cell, node: holder });
  const statements = new Set<string>();
  const reasons = new Set<string>();
  for (const name of wanted.names) {
    const gone = await probe.missingPart(name);
    if (gone === undefined) continue;
    const move = await locate(failure, gone, name);
    if (!move) return;
    for (const statement of restoring(move, gone, wanted, spell)) statements.add(statement);
    reasons.add(move.reason);
  }
  if (statements.size === 0) return;
  const at = holder.source.lastIndexOf('\n', holder.start - 1) + 1;
  const lines = [...statements].map((statement) => `${statement}  # for ${wanted.by}\n`);
  draft.edits.push(inserting(cell, at, lines.join('')));
  yield { code: draft.finish(), reason: `${wanted.by} uses an old name: ${[...reasons].join('; ')}` };
}

function restoring(
  { from, to }: Move,
  gone: string,
  { module }: Wanted,
  spell: (name: string) => string,
): string[] {
  const found = (name: string): string =>
    isBuiltIn(name) ? name : `${spell('pkgutil.resolve_name')}('${name}')`;
  const parts = from.split('.');
  const statements: string[] = [];
  // An import statement looks for a module in sys.modules, and for anything else in its module.
  for (let length = gone.split('.').length; length <= parts.length; length++) {
    const name = parts.slice(0, length).join('.');
    const isModule = isWithin(module, name);
    if (isModule) {
      const value = name === from ? found(to) : `${spell('types.ModuleType')}('${name}')`;
      statements.push(`${spell('sys.modules')}.setdefault('${name}', ${value})`);
    }
    if (length === 1 && isModule) continue;
    const parent = parts.slice(0, length - 1).join('.') || 'builtins';
    statements.push(`${found(parent)}.${parts[length - 1]} = ${found(name === from ? to : name)}`);
  }
  return statements;
}

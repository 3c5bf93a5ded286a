// Fixer: an old library uses a name that was removed. It cannot be edited, so a line is added to the
// notebook or the module, which defines the old name before the library needs it.

import type { MissingNames } from '../probe.js';
import type { Project } from '../project.js';
import { inserting, isWithin } from '../syntax/code.js';
import { isBuiltIn, PendingEdits } from '../syntax/pending-edits.js';
import type { Failure, Fix } from './fixer.js';
import { locate, type Move } from './moved-names.js';

export async function* compatibilityShims(failure: Failure): AsyncIterable<Fix> {
  const { code, cell, type, statements, probe, project } = failure;
  if (!/^(Import|ModuleNotFound|Attribute|Name)Error$/.test(type)) return;
  const missing = await probe.missingNames();
  const failing = statements.findLast((each) => each.cell === cell);
  const topStatement = failing && code.tree(cell).parts.find((part) => part.holds(failing.node));
  if (!missing || !topStatement) return;
  // The project's own module is edited instead, and cannot be given a name while it is being imported.
  const modules = [
    missing.by,
    ...(code.path === undefined ? [] : missing.names.map((name) => name.replace(/\.\w+$/, ''))),
  ];
  if (modules.some((name) => isOwnModule(project, name))) return;

  const pending = new PendingEdits(code);
  const nameFor = (name: string): string => pending.nameInCode(name, { cell, node: topStatement });
  const shims = new Set<string>();
  const reasons = new Set<string>();
  for (const name of missing.names) {
    const gone = await probe.firstMissingPart(name);
    if (gone === undefined) continue;
    const move = await locate(failure, gone, name);
    if (!move) return;
    for (const statement of shimStatements(move, gone, missing, nameFor)) shims.add(statement);
    reasons.add(move.reason);
  }
  if (shims.size === 0) return;
  const at = topStatement.source.lastIndexOf('\n', topStatement.start - 1) + 1;
  const lines = [...shims].map((statement) => `${statement}  # for ${missing.by}\n`);
  pending.edits.push(inserting(cell, at, lines.join('')));
  yield { code: pending.finish(), reason: `${missing.by} uses an old name: ${[...reasons].join('; ')}` };
}

function isOwnModule({ modules }: Project, name: string): boolean {
  const path = `/${name.replaceAll('.', '/')}`;
  return [...modules.keys()].some((file) => `/${file}`.replace(/(\/__init__)?\.py$/, '').endsWith(path));
}

function shimStatements(
  { from, to }: Move,
  gone: string,
  { module }: MissingNames,
  nameFor: (name: string) => string,
): string[] {
  const lookUp = (name: string): string =>
    isBuiltIn(name) ? name : `${nameFor('pkgutil.resolve_name')}('${name}')`;
  const parts = from.split('.');
  const shims: string[] = [];
  // An import statement looks for a module in sys.modules, and for anything else in its module.
  for (let length = gone.split('.').length; length <= parts.length; length++) {
    const name = parts.slice(0, length).join('.');
    const isModule = isWithin(module, name);
    if (isModule) {
      const value = name === from ? lookUp(to) : `${nameFor('types.ModuleType')}('${name}')`;
      shims.push(`${nameFor('sys.modules')}.setdefault('${name}', ${value})`);
    }
    if (length === 1 && isModule) continue;
    const parent = parts.slice(0, length - 1).join('.') || 'builtins';
    shims.push(`${lookUp(parent)}.${parts[length - 1]} = ${lookUp(name === from ? to : name)}`);
  }
  return shims;
}

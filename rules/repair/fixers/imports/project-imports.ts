// Fixers for an import of one of the project's own modules that Python does not find.

import { posix } from 'node:path';
import type { Project } from '../../project.js';
import { type Import, inserting, isBefore } from '../../syntax/code.js';
import { PendingEdits } from '../../syntax/pending-edits.js';
import { type Failure, type Fix, missingModule } from '../fixer.js';

/** In Python 2, a package's modules imported each other by their bare names. */
export async function* relativeImports({
  code,
  message,
  statements,
  probe,
  project,
}: Failure): AsyncIterable<Fix> {
  const [missing, [statement]] = [missingModule(message), statements];
  if (missing === undefined || code.path === undefined || !statement) return;
  const folder = posix.dirname(code.path);
  const isSibling = (name: string): boolean =>
    [`${name}.py`, `${name}/__init__.py`].some(
      (file) => posix.join(folder, file) !== code.path && project.files.has(posix.join(folder, file)),
    );
  if (!isSibling(missing) || !(await probe.isTrue('$x', { x: '__package__' }, statement.depth))) return;

  const pending = new PendingEdits(code);
  for (const entry of code.imports.filter(({ imported }) => isSibling(imported.split('.')[0] ?? '')))
    pending.replaceImport(entry, relativeForm(entry));
  yield {
    code: pending.finish(),
    reason: 'Python 3.0: a package has to import its own modules by relative names',
  };
}

function relativeForm({ node, imported, local }: Import): string {
  const from = node.statement.child('module_name')?.text;
  if (from !== undefined) return `from .${from} import ${node.text}`;
  const parts = imported.split('.');
  if (parts.length === 1) return `from . import ${node.text}`;
  const parent = `from .${parts.slice(0, -1).join('.')} import ${parts.at(-1)}`;
  // `import a.b` loads `a.b`, and names `a`.
  return node.child('alias') ? `${parent} as ${local}` : `from . import ${local}; ${parent} as _`;
}

/** The author had installed the project, or had its folder on Python's path. */
export async function* modulesElsewhere({
  code,
  cell,
  message,
  statements,
  project,
}: Failure): AsyncIterable<Fix> {
  const missing = missingModule(message);
  const failing = statements.findLast((each) => each.cell === cell)?.node;
  const first = code.tree(cell).parts.find((part) => failing && (part.holds(failing) || failing.holds(part)));
  if (missing === undefined || code.path !== undefined || !first) return;
  for (const folder of foldersProviding(missing, project)) {
    const relative = JSON.stringify(posix.relative(project.home, folder) || '.');
    // A script may be started from any folder.
    const path = project.isScript ? `os.path.join(os.path.dirname(__file__), ${relative})` : relative;
    const imports = ['os', 'sys'].filter(
      (name) =>
        !code.imports.some(
          (each) => each.local === name && each.bound === name && isBefore(each, { cell, node: first }),
        ),
    );
    const lines = [
      ...imports.map((name) => `import ${name}`),
      `sys.path.append(os.path.abspath(${path}))`,
      '',
    ];
    const at = first.start === 0 ? 0 : first.source.lastIndexOf('\n', first.start - 1) + 1;
    yield {
      code: code.edited([inserting(cell, at, lines.join('\n'))]),
      reason: `${missing} is the project's own, in the folder ${relative}`,
    };
  }
}

/** Those above the notebook come first, and then the nearest. A package's own folder comes last. */
function foldersProviding(name: string, { files, home }: Project): string[] {
  const folders = [...files.keys()].flatMap((path) => {
    const parts = path.split('/');
    const at = path.endsWith('.py') ? parts.findIndex((part) => part === name || part === `${name}.py`) : -1;
    return at < 0 ? [] : parts.slice(0, at).join('/') || '.';
  });
  const rank = (folder: string): number => {
    const steps = posix.relative(home, folder).split('/');
    const isPackage = files.has(posix.join(folder, '__init__.py'));
    return 100 * Number(isPackage) + 10 * steps.filter((step) => step !== '..').length + steps.length;
  };
  return [...new Set(folders)].sort((a, b) => rank(a) - rank(b));
}

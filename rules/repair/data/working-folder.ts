// Code that was written to run in another folder than its own.

import { posix } from 'node:path';
import type { Failure, Fix } from '../fixers/fixer.js';
import { isBefore } from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import type { Listing } from './listing.js';
import { folderHolding } from './locate.js';
import { insertingBefore } from './path-edits.js';
import { piecesOf } from './path-strings.js';
import { hasExtension, isAbsolute, namesIn, pythonString } from './path-text.js';
import type { MissingPath } from './path-uses.js';

/**
 * Changes to the folder above from which the path is right, so that later paths, and the files that the code
 * writes, are as its author had them. A module is left alone, since its path is right.
 */
export function fromProjectRoot(
  { code, project, statements }: Failure,
  { path, listing }: MissingPath,
): Fix | 'in the notebook' | undefined {
  if (isAbsolute(path) || path.startsWith('..') || listing.cwd !== project.home) return undefined;
  const up = namesIn(listing.cwd)
    .map((_, index) => posix.join('../'.repeat(index + 1), '.'))
    .find((folder) => listing.has(posix.join(folder, path)));
  if (up === undefined || listing.has(path)) return undefined;
  if (code.path !== undefined) return 'in the notebook';
  const failing = statements.at(-1);
  if (!failing || code.cells.some((text) => /\bchdir\(|^\s*%?cd\s/m.test(text))) return undefined;
  const place = { cell: failing.cell, node: failing.node.ancestors.at(-2) ?? failing.node };

  const needsOwnFolder = code
    .all('string')
    .flatMap(piecesOf)
    .some(({ path: other }) => other.startsWith('..') || (hasExtension(other) && listing.has(other)));
  const moduleNames = new Set(
    [...project.modules.keys()].flatMap((each) => each.replace(/\.py$/, '').split('/')),
  );
  const importsLater = code.imports.some(
    (entry) => !isBefore(entry, place) && moduleNames.has(entry.imported.split('.')[0] ?? ''),
  );
  if (needsOwnFolder || importsLater) return undefined;

  const pending = new PendingEdits(code);
  const os = (name: string): string => pending.nameInCode(`os.${name}`, place);
  const own = `${os('path.dirname')}(${os('path.abspath')}(__file__))`;
  // Both forms do nothing if the code is already there, as when the cell runs again.
  const lines = project.isScript
    ? [`${os('chdir')}(${os('path.join')}(${own}, '${up}'))`]
    : [`if not ${os('path.exists')}(${pythonString(path)}):`, `    ${os('chdir')}('${up}')`];
  pending.edits.push(insertingBefore(place, lines));
  const folder = listing.resolve(up);
  const where = folder === '.' ? "the project's root" : folder;
  return {
    code: pending.finish(),
    reason: `it was written to run in ${where}, where ${path} was found`,
    skipsGuards: true,
  };
}

/** What `chdir` to a folder on the author's machine meant: the folder from which the code's other paths are right. */
export function projectFolderFor(
  path: string,
  strings: readonly string[],
  listing: Listing,
): string | undefined {
  const relative = strings.filter((other) => !isAbsolute(other) && !other.startsWith('..'));
  const name = namesIn(path).at(-1)?.toLowerCase();
  const hasNamesake = [...listing.folders].some((folder) => posix.basename(folder).toLowerCase() === name);
  return folderHolding(relative, listing) ?? (isAbsolute(path) && !hasNamesake ? listing.cwd : undefined);
}

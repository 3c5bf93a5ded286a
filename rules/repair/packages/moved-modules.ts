// Fixer: a module went to another package, as packages.yaml lists. It adds that package, and edits the imports.

import { knownPackages } from '../../python/index.js';
import type { Failure, Fix } from '../fixers/fixer.js';
import { listedMoves, relocate } from '../fixers/moved-names.js';
import { isWithin } from '../syntax/code.js';
import { withPackage } from './missing-packages.js';

export async function* movedModules(failure: Failure): AsyncIterable<Fix> {
  const { code, statements, probe, project, entries } = failure;
  const moves = project.packages;
  const [statement] = statements;
  if (!moves || moves.isOld || !statement) return;
  const failing = code.imports.filter(
    ({ cell, node }) => cell === statement.cell && statement.node.holds(node),
  );
  for (const [from, to] of knownPackages().moved) {
    const name = moves.packageOf(to, project.installed);
    const own = failing.filter(({ imported }) => isWithin(imported, from));
    if (!name || own.length === 0 || (await probe.exists(from))) continue;
    // The catalogue may know a way that needs no further package.
    const listed = own.flatMap(({ imported }) => listedMoves(entries, imported));
    if ((await Promise.all(listed.map((move) => probe.exists(move.to)))).includes(true)) continue;

    const isUsed = code.uses().some((place) => code.fullNamesOf(place).some((each) => isWithin(each, from)));
    // Importing it adds a method to every frame.
    const isUsedThroughFrames =
      from === 'pandas_profiling' && code.cells.some((text) => text.includes('.profile_report('));
    const dropped =
      isUsed || isUsedThroughFrames ? undefined : await relocate(code, from, entries, async () => undefined);
    if (dropped) yield dropped;
    const reason = `${from} is now ${to}, in the package ${name}`;
    const edit = await relocate(code, from, entries, async () => ({ from, to, reason }));
    const added =
      edit && (project.installed.has(name) ? edit : await withPackage(edit.code, { name, reason }, moves));
    if (typeof added === 'object') yield { ...edit, code: added.code, reason };
  }
}

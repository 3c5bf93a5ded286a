// Chooses which earlier fixes to take back, when an exception is left that no fixer removes.

import type { Fix } from '../fixers/fixer.js';
import { changesMoreThanModules } from '../setup.js';
import type { Code } from '../syntax/code.js';
import { USUAL_ALIASES } from '../syntax/pending-edits.js';
import type { UnfixedError } from './describe-failure.js';

/** No other fix would bring these about. */
const OUTSIDE_THE_CODE = /^(FileNotFound|URL|HTTP|Connection|Memory|StdinNotImplemented)Error/;
const TOO_COMMON = ['self', 'print', 'len', 'range', ...Object.values(USUAL_ALIASES)];

/** The positions of the fixes that share a name with the failing code, or changed the packages. The latest first. */
export function suspectedFixes(original: Code, fixes: readonly Fix[], error: UnfixedError): number[] {
  if (OUTSIDE_THE_CODE.test(error.message)) return [];
  const failing = new Set(error.names.filter((name) => !TOO_COMMON.includes(name)));
  const suspected = fixes.flatMap(({ code, reason, isOnlyWay }, at) => {
    const before = fixes[at - 1]?.code ?? original;
    // Cells that were moved cannot be compared.
    if (isOnlyWay || String(code.origins) !== String(before.origins)) return [];
    const isRelated =
      changesMoreThanModules(before.setup, code.setup) ||
      newLines(before, code, error.cell).some((line) =>
        line.match(/\w+/g)?.some((name) => failing.has(name)),
      );
    return isRelated && fixes.findIndex((each) => each.reason === reason) === at ? at : [];
  });
  return suspected.reverse();
}

export function isLater(error: UnfixedError, than: UnfixedError): boolean {
  return error.cell === than.cell ? error.statementsLeft < than.statementsLeft : error.cell > than.cell;
}

/** The lines that an edit wrote, up to a cell. */
export function newLines(before: Code, after: Code, lastCell = after.cells.length): string[] {
  const linesOf = ({ cells, setup }: Code): string[] =>
    [...cells.slice(0, lastCell + 1), ...setup.modules.values()].flatMap((text) => text.split('\n'));
  const old = new Set(linesOf(before));
  return linesOf(after).filter((line) => !old.has(line));
}

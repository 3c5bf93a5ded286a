// Gives each difference its likeliest cause, from what else is known about the run.

import type { Compared, Difference } from '../../compare/index.js';
import type { Reference } from '../../notebook/index.js';
import { knownPackages } from '../../python/index.js';
import type { SilentChange } from '../fixers/silent-changes.js';
import type { Loss } from '../guards/edit-losses.js';
import type { Installed } from '../packages/installed-packages.js';
import { fileOrCell, type RecordedEdit } from '../report/record.js';
import type { Code } from '../syntax/code.js';

export interface Clues {
  readonly code: Code;
  readonly edits: readonly RecordedEdit[];
  readonly losses: readonly Loss[];
  readonly drift: readonly SilentChange[];
  readonly warnings: Compared['warnings'];
  readonly installed: Installed;
  readonly reference: Reference | undefined;
}

const MAX_PACKAGES = 4;

export function withCauses(differences: readonly Difference[], clues: Clues): Difference[] {
  return differences.map((difference) => ({
    ...difference,
    cause: difference.cause ?? causeOf(difference, clues),
  }));
}

function causeOf({ cell: own }: Difference, clues: Clues): string {
  const cell = own ?? clues.code.cells.length;
  const nearest = <Clue extends { cell: number; file?: string }>(all: readonly Clue[]): Clue | undefined =>
    all.findLast((each) => each.cell <= cell && !each.file) ?? all.find((each) => each.file);
  const [drift, warning, loss] = [nearest(clues.drift), nearest(clues.warnings), nearest(clues.losses)];
  const known = [
    drift && { cell: drift.cell, text: `\`${drift.code}\` in ${fileOrCell(drift)}. ${drift.reason}` },
    warning && { cell: warning.cell, text: `cell ${warning.cell} warns: ${warning.text}` },
    loss && { cell: loss.cell, text: `the edit to ${fileOrCell(loss)}, which ${loss.loses}` },
  ];
  const [closest] = known.flatMap((each) => each ?? []).sort((a, b) => b.cell - a.cell);
  if (closest) return closest.text;
  const edit = clues.edits.findLast((each) => each.cell === cell);
  return `${edit ? `the edit to this cell (${edit.reason}), or ` : ''}a change in ${suspectedPackages(cell, clues)}`;
}

/** Those whose version has changed, and first those that the cell and the ones just before it name. */
function suspectedPackages(cell: number, { code, installed, reference }: Clues): string {
  const { packages } = knownPackages();
  const old = new Map(reference?.record.pins?.map((pin) => [pin.split('==')[0], pin.split('==')[1]]));
  const named = code.uses().flatMap((use) => (use.cell < cell ? code.fullNamesOf(use) : []));
  const modules = [...named.reverse(), ...code.imports.map(({ imported }) => imported)];
  const names = new Set(modules.flatMap((name) => packages.get(name.split('.')[0] ?? '') ?? []));
  const moved = [...names].flatMap((name) => {
    const [then, now] = [old.get(name), installed.get(name)];
    return now === undefined || then === now || name === 'ipython'
      ? []
      : then
        ? `${name} (${then} to ${now})`
        : name;
  });
  return moved.slice(0, MAX_PACKAGES).join(' or ') || 'Python itself';
}

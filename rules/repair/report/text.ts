// Describes a repair in words, for report.txt and the terminal.

import { plural, printable } from '../../../src/index.js';
import { describeUnchecked } from '../../notebook/index.js';
import type { Repair } from './record.js';

/** The verdict and the results, in one line. */
export function headline({ verdict, results, cause, edits, cells, unchecked, drift }: Repair): string {
  const edited = plural(new Set(edits.map(({ cell }) => cell)).size, 'cell');
  if (verdict === 'broken')
    return `still broken${edits.length > 0 ? `, after edits to ${edited}` : ''}: ${cause?.detail}`;
  const count = (...kinds: string[]): number => cells.filter(({ result }) => kinds.includes(result)).length;
  const counts = Object.entries({
    same: count('same'),
    [count('differs') > 1 ? 'differ' : 'differs']: count('differs'),
    'not fully compared': count('unseeded', 'unchecked'),
  }).flatMap(([words, number]) => (number > 0 ? `${number} ${words}` : []));
  const files = unchecked.filter(({ kind }) => kind === 'file').length;
  const outputs =
    (counts.length > 0 ? `saved outputs: ${counts.join(', ')}` : 'it has no saved output to compare with') +
    (files > 0 ? `; ${plural(files, 'written file')} not compared` : '');
  const silentChanges = drift.length > 0 ? `; ${plural(drift.length, 'silent change')}` : '';
  const word = { same: 'the same', differs: 'differ', unknown: 'unknown' }[results];
  return `${verdict === 'runs' ? 'runs as it is' : `repaired in ${edited}`}. Results ${word} (${outputs}${silentChanges})`;
}

/** A list under a heading. Empty if everything was compared, or the notebook does not run. */
export function describeNotCompared({ verdict, unchecked }: Repair): string {
  if (verdict === 'broken' || unchecked.length === 0) return '';
  return printable(['not compared:', ...describeUnchecked(unchecked)].join('\n  '));
}

/** What the user should check, the most important first. */
export function findings({
  remaining,
  drift,
  cells,
  saved_errors: saved,
  model,
  checkpoints,
}: Repair): string[] {
  const indented = (label: string, text = ''): string =>
    `  ${label}${text.replaceAll('\n', `\n  ${' '.repeat(label.length)}`)}`;
  return [
    ...(model?.objection
      ? [`this repair fails the checks against removing or skipping work: ${model.objection}`]
      : []),
    ...(model?.stopped_by ? [`${model.name} was stopped by the limit \`${model.stopped_by}\``] : []),
    ...remaining.slice(1).map(({ cell, error }) => `cell ${cell} raises too, perhaps as a result: ${error}`),
    ...drift.map(({ cell, code, reason }) => `cell ${cell} behaves differently now: ${code}\n  ${reason}`),
    ...cells
      .filter(({ result }) => result === 'differs')
      .map(
        ({ cell, saved, now }) =>
          `cell ${cell} differs\n${indented('saved: ', saved)}\n${indented('now:   ', now)}`,
      ),
    ...(saved.length > 0 ? [`left alone, since it was saved with its error: cell ${saved.join(', ')}`] : []),
    ...(model?.refusals ?? []).map((reason) => `an edit by the model was refused: ${reason}`),
    ...(model && checkpoints?.reason
      ? [`cells were run again instead of restoring a checkpoint: ${checkpoints.reason}`]
      : []),
  ].map(printable);
}

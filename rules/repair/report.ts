// What a repair has to say for itself: as a record, as a diff, and in words.

import { structuredPatch } from 'diff';
import { printable } from '../../src/index.js';
import type { Cause } from './causes.js';
import type { Code } from './code.js';
import type { Comparison, Results } from './compare.js';
import type { Drift } from './drift.js';
import type { Version } from './patient.js';

export interface Change {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly by: 'catalogue' | 'model';
  readonly reason: string;
}

export interface Repair {
  readonly notebook: string;
  /** Whether its environment is today's, or that of its own day. */
  readonly strategy: 'upgrade' | 'downgrade';
  readonly verdict: 'runs' | 'repaired' | 'broken';
  readonly results: Results;
  /** What keeps a broken notebook from running. */
  readonly cause: Cause | null;
  /** The errors that are left, without those that the author saved. */
  readonly remaining: readonly { readonly cell: number; readonly error: string }[];
  readonly saved_errors: readonly number[];
  readonly edits: readonly Change[];
  /** Code that runs, but was seen to do something other than it used to. */
  readonly drift: readonly Drift[];
  readonly cells: readonly Comparison[];
  readonly model: {
    readonly name: string;
    readonly rounds: number;
    readonly tokens: number;
    readonly refusals: readonly string[];
    readonly stopped_by: string | null;
  } | null;
}

/** One for each reason and cell. */
export function changesIn(original: Code, { code, fixes }: Version): Change[] {
  const changes = new Map<string, Change>();
  for (const [index, { code: after, reason, by }] of fixes.entries()) {
    const before = fixes[index - 1]?.code ?? original;
    for (const [cell, text] of after.cells.entries())
      if (text !== before.cells[cell] && code.cells[cell] !== original.cells[cell])
        changes.set(`${cell} ${reason}`, { cell: cell + 1, by, reason });
  }
  return [...changes.values()].sort((a, b) => a.cell - b.cell);
}

/** A unified diff of each changed cell, under the reasons for it. */
export function diffOf(original: Code, code: Code, changes: readonly Change[]): string {
  return code.cells
    .flatMap((text, index) => {
      const { hunks } = structuredPatch('', '', `${original.cells[index]}\n`, `${text}\n`, '', '', {
        context: 1,
      });
      if (hunks.length === 0) return [];
      return [
        ...changes
          .filter(({ cell }) => cell === index + 1)
          .map(({ by, reason }) => `# ${by === 'model' ? 'The model: ' : ''}${reason}`),
        `--- cell ${index + 1}`,
        `+++ cell ${index + 1}`,
        ...hunks.flatMap((hunk) => [
          `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
          ...hunk.lines,
        ]),
        '',
      ];
    })
    .join('\n');
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** One line. */
export function headline({ verdict, results, cause, edits, cells, drift }: Repair): string {
  const edited = count(new Set(edits.map(({ cell }) => cell)).size, 'cell');
  if (verdict === 'broken')
    return `still broken${edits.length > 0 ? `, after edits to ${edited}` : ''}: ${cause?.detail}`;
  const tally = (['same', 'differs', 'unseeded'] as const).flatMap((kind) => {
    const number = cells.filter(({ result }) => result === kind).length;
    return number > 0 ? `${number} ${kind === 'differs' && number > 1 ? 'differ' : kind}` : [];
  });
  const outputs =
    tally.length > 0 ? `saved outputs: ${tally.join(', ')}` : 'it has no saved text to compare with';
  const drifted = drift.length > 0 ? `; silent drift in ${count(drift.length, 'place')}` : '';
  const word = { same: 'the same', differs: 'differ', unknown: 'unknown' }[results];
  return `${verdict === 'runs' ? 'runs as it is' : `repaired in ${edited}`}. Results ${word} (${outputs}${drifted})`;
}

/** What deserves a look, most of all first. */
export function findings({ remaining, drift, cells, saved_errors: saved, model }: Repair): string[] {
  const indented = (label: string, text = ''): string =>
    `  ${label}${text.replaceAll('\n', `\n  ${' '.repeat(label.length)}`)}`;
  const unseeded = cells.filter(({ result }) => result === 'unseeded').map(({ cell }) => cell);
  return [
    ...(model?.stopped_by ? [`${model.name} reached its limit on ${model.stopped_by}`] : []),
    ...remaining.slice(1).map(({ cell, error }) => `cell ${cell} raises too, perhaps as a result: ${error}`),
    ...drift.map(({ cell, code, reason }) => `cell ${cell} has drifted: ${code}\n  ${reason}`),
    ...cells
      .filter(({ result }) => result === 'differs')
      .map(
        ({ cell, saved, now }) =>
          `cell ${cell} differs\n${indented('saved: ', saved)}\n${indented('now:   ', now)}`,
      ),
    ...(unseeded.length > 0 ? [`unseeded, so not comparable: cell ${unseeded.join(', ')}`] : []),
    ...(saved.length > 0 ? [`left alone, since it was saved with its error: cell ${saved.join(', ')}`] : []),
    ...(model?.refusals ?? []).map((objection) => `an edit by the model was refused: ${objection}`),
  ].map(printable);
}

// What a repair has to say for itself: as a record, as a diff, and in words.

import { diffArrays, structuredPatch } from 'diff';
import { plural, printable } from '../../../src/index.js';
import type { Compared } from '../../compare/index.js';
import type { Checkpoints } from '../../notebook/index.js';
import { describeUnchecked, type Results } from '../../notebook/index.js';
import type { Drift } from '../fixers/silent-changes.js';
import type { Candidate } from '../repair-session.js';
import type { Cause } from '../search/classify-failure.js';
import type { Code } from '../syntax/code.js';

export interface Change {
  /** Counted from 1, over all cells of the repaired notebook. */
  readonly cell: number;
  readonly by: 'catalogue' | 'model';
  readonly reason: string;
}

export interface Repair extends Compared {
  readonly notebook: string;
  /** Whether its environment is today's, or that of its own day. */
  readonly strategy: 'upgrade' | 'downgrade';
  readonly verdict: 'runs' | 'repaired' | 'broken';
  readonly results: Results;
  /** Each level implies the one before it. */
  readonly success: {
    readonly no_error: boolean;
    readonly guards_passed: boolean;
    readonly same_results: boolean;
  };
  /** What keeps a broken notebook from running. */
  readonly cause: Cause | null;
  /** The errors that are left, without those that the author saved. */
  readonly remaining: readonly { readonly cell: number; readonly error: string }[];
  readonly saved_errors: readonly number[];
  readonly edits: readonly Change[];
  /** Code that runs, but was seen to do something other than it used to. */
  readonly drift: readonly Drift[];
  /** For each cell, its number in the original. Null for a new one. */
  readonly origins: readonly (number | null)[];
  readonly model: {
    readonly name: string;
    readonly rounds: number;
    readonly tokens: number;
    readonly refusals: readonly string[];
    /** What the guards have against the repair, where they only report. */
    readonly objection: string | null;
    readonly stopped_by: string | null;
  } | null;
  /** How the kernel went back. Null if it had no need to. */
  readonly checkpoints: Checkpoints | null;
}

/** What differs between two runs of one repair, and so is kept apart from it. */
export interface Effort {
  readonly seconds: number;
  readonly dollars: number | null;
}

/** One for each reason and cell. */
export function changesIn(original: Code, { code, fixes }: Candidate): Change[] {
  const lasting = touched(original, code);
  const changes = new Map<string, Change>();
  for (const [index, { code: after, reason, by }] of fixes.entries()) {
    for (const origin of touched(fixes[index - 1]?.code ?? original, after))
      if (lasting.includes(origin))
        changes.set(`${origin} ${reason}`, { cell: code.origins.indexOf(origin) + 1, by, reason });
  }
  // After several moves, the cells that seem to have moved need not be those that did.
  const last = fixes.at(-1);
  const explained = new Set([...changes.values()].map(({ cell }) => cell));
  for (const cell of lasting.map((origin) => code.origins.indexOf(origin) + 1))
    if (last && !explained.has(cell)) changes.set(`${cell}`, { cell, by: last.by, reason: last.reason });
  return [...changes.values()].sort((a, b) => a.cell - b.cell);
}

/** The origins of the cells that were edited, inserted or moved. */
function touched(before: Code, after: Code): number[] {
  const moved = movedIn(before, after);
  return after.origins.filter(
    (origin) => moved.includes(origin) || after.textOf(origin) !== before.textOf(origin),
  );
}

function movedIn(before: Code, after: Code): number[] {
  const [old = [], fresh = []] = [before, after].map(({ origins }) =>
    origins.filter((origin) => before.textOf(origin)?.trim()),
  );
  return diffArrays(old, fresh).flatMap(({ added, value }) => (added ? value : []));
}

/** A unified diff of each changed cell, under the reasons for it. */
export function diffOf(original: Code, code: Code, changes: readonly Change[]): string {
  const moved = movedIn(original, code);
  return code.cells
    .flatMap((text, index) => {
      const origin = code.origins[index] ?? -1;
      const was = original.origins.indexOf(origin);
      const old = was < 0 ? '' : `${original.cells[was]}\n`;
      const { hunks } = structuredPatch('', '', old, `${text}\n`, '', '', { context: 1 });
      if (hunks.length === 0 && !moved.includes(origin)) return [];
      const place = moved.includes(origin) ? `, moved to be cell ${index + 1}` : '';
      return [
        ...changes
          .filter(({ cell }) => cell === index + 1)
          .map(({ by, reason }) => `# ${by === 'model' ? 'The model: ' : ''}${reason}`),
        was < 0 ? `--- a new cell ${index + 1}` : `--- cell ${was + 1}${place}`,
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

/** One line. */
export function headline({ verdict, results, cause, edits, cells, unchecked, drift }: Repair): string {
  const edited = plural(new Set(edits.map(({ cell }) => cell)).size, 'cell');
  if (verdict === 'broken')
    return `still broken${edits.length > 0 ? `, after edits to ${edited}` : ''}: ${cause?.detail}`;
  const count = (...kinds: string[]): number => cells.filter(({ result }) => kinds.includes(result)).length;
  const tally = Object.entries({
    same: count('same'),
    [count('differs') > 1 ? 'differ' : 'differs']: count('differs'),
    'not fully compared': count('unseeded', 'unchecked'),
  }).flatMap(([words, number]) => (number > 0 ? `${number} ${words}` : []));
  const files = unchecked.filter(({ kind }) => kind === 'file').length;
  const outputs =
    (tally.length > 0 ? `saved outputs: ${tally.join(', ')}` : 'it has no saved output to compare with') +
    (files > 0 ? `; ${plural(files, 'written file')} not compared` : '');
  const drifted = drift.length > 0 ? `; silent drift in ${plural(drift.length, 'place')}` : '';
  const word = { same: 'the same', differs: 'differ', unknown: 'unknown' }[results];
  return `${verdict === 'runs' ? 'runs as it is' : `repaired in ${edited}`}. Results ${word} (${outputs}${drifted})`;
}

/** A list under a heading. Empty if everything was compared, or the notebook does not run. */
export function uncheckedIn({ verdict, unchecked }: Repair): string {
  if (verdict === 'broken' || unchecked.length === 0) return '';
  return printable(['not compared:', ...describeUnchecked(unchecked)].join('\n  '));
}

/** What deserves a look, most of all first. */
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
    ...(model?.objection ? [`the guards object to this repair: ${model.objection}`] : []),
    ...(model?.stopped_by ? [`${model.name} reached its limit on ${model.stopped_by}`] : []),
    ...remaining.slice(1).map(({ cell, error }) => `cell ${cell} raises too, perhaps as a result: ${error}`),
    ...drift.map(({ cell, code, reason }) => `cell ${cell} has drifted: ${code}\n  ${reason}`),
    ...cells
      .filter(({ result }) => result === 'differs')
      .map(
        ({ cell, saved, now }) =>
          `cell ${cell} differs\n${indented('saved: ', saved)}\n${indented('now:   ', now)}`,
      ),
    ...(saved.length > 0 ? [`left alone, since it was saved with its error: cell ${saved.join(', ')}`] : []),
    ...(model?.refusals ?? []).map((objection) => `an edit by the model was refused: ${objection}`),
    ...(model && checkpoints?.reason
      ? [`cells were run again in place of a checkpoint: ${checkpoints.reason}`]
      : []),
  ].map(printable);
}

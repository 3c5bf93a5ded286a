// Lists the edits of a repair, and writes them as changes.diff.

import { diffArrays, structuredPatch } from 'diff';
import type { Candidate } from '../repair-session.js';
import type { Code } from '../syntax/code.js';
import type { RecordedEdit } from './record.js';

/** One edit for each reason and cell. */
export function listEdits(original: Code, { code, fixes }: Candidate): RecordedEdit[] {
  const changed = changedCells(original, code);
  const changes = new Map<string, RecordedEdit>();
  for (const [index, { code: after, reason, by }] of fixes.entries()) {
    for (const origin of changedCells(fixes[index - 1]?.code ?? original, after))
      if (changed.includes(origin))
        changes.set(`${origin} ${reason}`, { cell: code.origins.indexOf(origin) + 1, by, reason });
  }
  // After several moves, the cells that seem to have moved need not be those that did.
  const last = fixes.at(-1);
  const explained = new Set([...changes.values()].map(({ cell }) => cell));
  for (const cell of changed.map((origin) => code.origins.indexOf(origin) + 1))
    if (last && !explained.has(cell)) changes.set(`${cell}`, { cell, by: last.by, reason: last.reason });
  return [...changes.values()].sort((a, b) => a.cell - b.cell);
}

/** The original positions (see `Code.origins`) of the cells that were edited, inserted or moved. */
function changedCells(before: Code, after: Code): number[] {
  const moved = movedCells(before, after);
  return after.origins.filter(
    (origin) => moved.includes(origin) || after.textOf(origin) !== before.textOf(origin),
  );
}

function movedCells(before: Code, after: Code): number[] {
  const [old = [], fresh = []] = [before, after].map(({ origins }) =>
    origins.filter((origin) => before.textOf(origin)?.trim()),
  );
  return diffArrays(old, fresh).flatMap(({ added, value }) => (added ? value : []));
}

/** A unified diff of each changed cell, under the reasons for it. */
export function diffOf(original: Code, code: Code, changes: readonly RecordedEdit[]): string {
  const moved = movedCells(original, code);
  return code.cells
    .flatMap((text, index) => {
      const origin = code.origins[index] ?? -1;
      const was = original.origins.indexOf(origin);
      const old = was < 0 ? '' : `${original.cells[was]}\n`;
      const hunks = hunksOf(old, `${text}\n`);
      if (hunks.length === 0 && !moved.includes(origin)) return [];
      const place = moved.includes(origin) ? `, moved to be cell ${index + 1}` : '';
      return [
        ...changes
          .filter(({ cell }) => cell === index + 1)
          .map(({ by, reason }) => `# ${by === 'model' ? 'The model: ' : ''}${reason}`),
        was < 0 ? `--- a new cell ${index + 1}` : `--- cell ${was + 1}${place}`,
        `+++ cell ${index + 1}`,
        ...hunks,
        '',
      ];
    })
    .join('\n');
}

/** The lines of a unified diff, without its header. */
export function hunksOf(before: string, after: string): string[] {
  return structuredPatch('', '', before, after, '', '', { context: 1 }).hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
}

// Compares a cell's new outputs with saved ones, which come from another machine, with other seeds.

import type { Cell } from '../cells.js';
import { AGREES, changed, combined, type Finding, NO_FINDING, skipped } from '../findings.js';
import { isBlank, textsAgree } from '../text/agreement.js';
import { type Excerpts, findDifference } from '../text/differences.js';
import { mentionsMachine, showsOnlyMachine } from '../text/machine-output.js';
import { normaliseOutputs } from '../text/normalise-output.js';
import { wordTokens } from '../text/tokens.js';
import { isDeprecation, warningText, wrongValueMeant } from '../text/warnings.js';
import { compareInOrder, comparePictures } from './charts-and-pictures.js';
import { isLayoutCall } from './observed-outputs.js';
import { type ReadableOutputs, readOutputs } from './readable-outputs.js';

export interface CellOptions {
  /** The code of the whole notebook. */
  readonly code: string;
  readonly tolerance: number;
}

export async function compareSavedCell(old: Cell, fresh: Cell, options: CellOptions): Promise<Finding> {
  const { code, tolerance } = options;
  // A cell whose code was deleted keeps its outputs.
  if (`${old.source}${fresh.source}`.trim() === '' || showsOnlyMachine(old.source)) return NO_FINDING;
  const [before, now] = [
    readOutputs(old.outputs ?? [], code, old.source),
    readOutputs(fresh.outputs ?? [], code, old.source),
  ];
  const unread = [...before.skipped, ...now.skipped].map(({ kind, name }) => skipped(kind, name));
  if (before.raises || now.raises) unread.push(skipped('error'));
  // One side lacks the end of its output, which is no difference in a value.
  if (
    before.raises !== now.raises ||
    [before, now].some((side) => side.skipped.some(({ kind }) => kind === 'output_limit'))
  )
    return combined(unread);

  const pictures = await comparePictures({ old: before.pictures, now: now.pictures }, false);
  const charts =
    before.charts.length === now.charts.length
      ? compareInOrder({ old: before.charts, now: now.charts }, 'figure', 'chart', tolerance)
      : skipped('figure');
  const stderr = textsAgree(stderrOf(before), stderrOf(now), tolerance)
    ? isBlank(stderrOf(before))
      ? NO_FINDING
      : AGREES
    : skipped('stderr');
  const others = combined([...unread, pictures, charts, stderr]);
  if (textsAgree(before.text, now.text, tolerance))
    return combined([others, isBlank(before.text) ? NO_FINDING : AGREES]);
  if (mentionsMachine(old.source)) return combined([others, skipped('machine')]);
  const isLayout = before.pictures.length > 0 && isLayoutCall(old.source);
  const difference = hasValues(before) && !isLayout ? differenceBetween(before, now, options) : undefined;
  if (difference)
    return combined([
      changed({ kind: 'text', where: 'its text', old: difference.saved, new: difference.now }),
      others,
    ]);
  // The text beside a figure is mostly the names of its parts.
  if (others.skipped.some(({ kind }) => kind === 'figure' || kind === 'shortened')) return others;
  return combined([others, skipped(old.outputs?.length ? 'changed_form' : 'not_saved')]);
}

/** Warnings that mean a wrong value are reported by themselves. */
function stderrOf({ stderr, warnings }: ReadableOutputs): string {
  return [
    stderr,
    ...warnings.filter((each) => !isDeprecation(each) && !wrongValueMeant(each)).map(warningText),
  ].join('\n');
}

function differenceBetween(
  old: ReadableOutputs,
  fresh: ReadableOutputs,
  { code, tolerance }: CellOptions,
): Excerpts | undefined {
  const [before, now] = [
    normaliseOutputs(old.textOutputs, { code }),
    normaliseOutputs(fresh.textOutputs, { code }),
  ];
  const found = findDifference(before, now, tolerance);
  if (!found || before.tables.length === now.tables.length) return found;
  // A table may have been saved as text alone.
  const asText = ({ textOutputs }: ReadableOutputs) =>
    normaliseOutputs(textOutputs, { code, framesAsText: true });
  return findDifference(asText(old), asText(fresh), tolerance) && found;
}

function hasValues(shown: ReadableOutputs): boolean {
  const { text, tables } = normaliseOutputs(shown.textOutputs);
  return tables.length > 0 || wordTokens(text).length > 0 || /^(\[\]|\{\}|\(\))$/.test(shown.text.trim());
}

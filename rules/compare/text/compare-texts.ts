// Compares text from two runs that had the same seeds and the same clock.

import { AGREES, changed, type Finding, NO_FINDING, skipped } from '../findings.js';
import { isBlank, textsAgree, withoutFormatting } from './agreement.js';
import { findDifference } from './differences.js';
import { withoutNoise } from './noise.js';
import { normaliseOutputs } from './normalise-output.js';

/** `twin` is from a second run of what printed `old`. `code` is the whole notebook's. */
export function compareTexts(
  old: string,
  now: string,
  twin: string | undefined,
  tolerance: number,
  code = '',
): Finding {
  if (textsAgree(old, now, tolerance)) return isBlank(old) ? NO_FINDING : AGREES;
  if (twin !== undefined && !textsAgree(old, twin, tolerance)) {
    const before = withoutFormatting(old);
    const { text, isDoubtful } = withoutNoise(before, withoutFormatting(now), withoutFormatting(twin));
    const found = compareTexts(before, text, undefined, tolerance, code);
    return isDoubtful && found.changes.length === 0 ? skipped('unseeded') : { ...found, hasNoise: true };
  }
  const normalised = (text: string) =>
    normaliseOutputs([{ output_type: 'stream', name: 'stdout', text }], { code, isClockFixed: true });
  const difference = findDifference(normalised(old), normalised(now), tolerance);
  return difference
    ? changed({ kind: 'text', where: 'its text', old: difference.saved, new: difference.now })
    : skipped('changed_form');
}

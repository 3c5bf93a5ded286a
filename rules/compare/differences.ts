// Finds a changed value in what a cell printed. It passes over whatever may be only a change of form,
// so finding none does not show that two outputs agree: agreement.ts does that.

import { NEGLIGIBLE } from '../notebook/index.js';
import { GAP } from './ellipses.js';
import type { Printed } from './normalise-output.js';
import { sameToken, wordsOf } from './tokens.js';

export interface Excerpts {
  readonly saved: string;
  readonly now: string;
}

const SHOWN = 400;
/** A library's summary may round to as few decimals as this. */
const ROUNDED_PLACES = 2;

export function differenceIn(old: Printed, fresh: Printed, tolerance: number): Excerpts | undefined {
  return textDiffers(old.text, fresh.text, tolerance)
    ? excerpts(old.text, fresh.text, tolerance)
    : differingCell(old, fresh, tolerance);
}

function differingCell(old: Printed, fresh: Printed, tolerance: number): Excerpts | undefined {
  if (old.tables.length !== fresh.tables.length)
    return { saved: `${old.tables.length} tables`, now: `${fresh.tables.length} tables` };
  const marked = (text: string): string => text.replace(/\.\.\.$/, GAP);
  for (const [index, { grid, cut }] of old.tables.entries()) {
    const other = fresh.tables[index];
    const shared = [...grid.keys()].filter((key) => other?.grid.has(key));
    for (const key of new Set([...grid.keys(), ...(other?.grid.keys() ?? [])])) {
      const [then, now] = [grid.get(key), other?.grid.get(key)];
      if (shared.length > 0 && (then === undefined ? cut : now === undefined && other?.cut)) continue;
      if (then !== undefined && now !== undefined && !textDiffers(marked(then), marked(now), tolerance))
        continue;
      const at = `row ${key.replace(/#\d+\t/, ', column ')}: `;
      return { saved: at + (then ?? 'absent'), now: at + (now ?? 'absent') };
    }
  }
  return undefined;
}

function textDiffers(old: string, fresh: string, tolerance: number): boolean {
  const [then, now] = [wordsOf(old), wordsOf(fresh)];
  const isNoise = (token: string): boolean => Math.abs(Number(token)) <= NEGLIGIBLE;
  const startsDiffer = (a: readonly string[], b: readonly string[]): boolean =>
    a.slice(0, b.length).some((token, index) => {
      const other = b[index] ?? '';
      return !sameToken(token, other, tolerance, ROUNDED_PLACES) && !(isNoise(token) && isNoise(other));
    });
  if (then.length === now.length && then.every((token, index) => (token === GAP) === (now[index] === GAP)))
    return startsDiffer(then, now);
  if (now.length === 0 || !(then.includes(GAP) || now.includes(GAP))) return true;

  // Long output is shortened by more or less than it used to be, so only its two ends can be matched.
  const upToGap = (tokens: string[]): string[] =>
    tokens.includes(GAP) ? tokens.slice(0, tokens.indexOf(GAP)) : tokens;
  // A wide table that is cut on every line may have been wrapped before, and so end otherwise.
  const cutOnce = [old, fresh].every(
    (text) => text.split('\n').filter((line) => line.includes(GAP)).length <= 1,
  );
  return (
    startsDiffer(upToGap(then), upToGap(now)) ||
    (cutOnce && startsDiffer(upToGap(then.toReversed()), upToGap(now.toReversed())))
  );
}

/** From the first line that differs. */
function excerpts(old: string, fresh: string, tolerance: number): Excerpts {
  const [then = [], now = []] = [old, fresh].map((text) =>
    text.split('\n').filter((line) => line.trim() !== ''),
  );
  const from = Math.max(
    0,
    then.findIndex((line, index) => textDiffers(line, now[index] ?? '', tolerance)),
  );
  const shown = (lines: string[]): string =>
    lines
      .slice(from, from + 4)
      .join('\n')
      .slice(0, SHOWN)
      .replaceAll(GAP, '...');
  return { saved: shown(then), now: shown(now) };
}

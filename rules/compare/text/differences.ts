// Finds a changed value in a cell's output. It ignores anything that may be only a change of format, so
// finding no difference does not prove that two outputs agree. agreement.ts decides that.

import { NEGLIGIBLE } from '../tolerance.js';
import { GAP } from './ellipses.js';
import type { NormalisedOutput } from './normalise-output.js';
import { sameToken, wordTokens } from './tokens.js';

export interface Excerpts {
  readonly saved: string;
  readonly now: string;
}

const MAX_EXCERPT_CHARACTERS = 400;
/** A library's summary may round to as few decimals as this. */
const ROUNDED_PLACES = 2;

export function findDifference(
  old: NormalisedOutput,
  fresh: NormalisedOutput,
  tolerance: number,
): Excerpts | undefined {
  return textDiffers(old.text, fresh.text, tolerance)
    ? excerpts(old.text, fresh.text, tolerance)
    : differingTableCell(old, fresh, tolerance);
}

function differingTableCell(
  old: NormalisedOutput,
  fresh: NormalisedOutput,
  tolerance: number,
): Excerpts | undefined {
  if (old.tables.length !== fresh.tables.length)
    return { saved: `${old.tables.length} tables`, now: `${fresh.tables.length} tables` };
  const marked = (text: string): string => text.replace(/\.\.\.$/, GAP);
  for (const [index, { grid, cut }] of old.tables.entries()) {
    const other = fresh.tables[index];
    const shared = [...grid.keys()].filter((key) => other?.grid.has(key));
    for (const key of new Set([...grid.keys(), ...(other?.grid.keys() ?? [])])) {
      const [before, now] = [grid.get(key), other?.grid.get(key)];
      if (shared.length > 0 && (before === undefined ? cut : now === undefined && other?.cut)) continue;
      if (before !== undefined && now !== undefined && !textDiffers(marked(before), marked(now), tolerance))
        continue;
      const at = `row ${key.replace(/#\d+\t/, ', column ')}: `;
      return { saved: at + (before ?? 'absent'), now: at + (now ?? 'absent') };
    }
  }
  return undefined;
}

function textDiffers(old: string, fresh: string, tolerance: number): boolean {
  const [before, now] = [wordTokens(old), wordTokens(fresh)];
  const isNoise = (token: string): boolean => Math.abs(Number(token)) <= NEGLIGIBLE;
  const startsDiffer = (a: readonly string[], b: readonly string[]): boolean =>
    a.slice(0, b.length).some((token, index) => {
      const other = b[index] ?? '';
      return !sameToken(token, other, tolerance, ROUNDED_PLACES) && !(isNoise(token) && isNoise(other));
    });
  if (
    before.length === now.length &&
    before.every((token, index) => (token === GAP) === (now[index] === GAP))
  )
    return startsDiffer(before, now);
  if (now.length === 0 || !(before.includes(GAP) || now.includes(GAP))) return true;

  // The two versions shorten long output by different amounts, so only its start and its end can be compared.
  const upToGap = (tokens: string[]): string[] =>
    tokens.includes(GAP) ? tokens.slice(0, tokens.indexOf(GAP)) : tokens;
  // A wide table with `...` on every line may have been wrapped in the other version, so its end is not compared.
  const cutOnce = [old, fresh].every(
    (text) => text.split('\n').filter((line) => line.includes(GAP)).length <= 1,
  );
  return (
    startsDiffer(upToGap(before), upToGap(now)) ||
    (cutOnce && startsDiffer(upToGap(before.toReversed()), upToGap(now.toReversed())))
  );
}

/** A few lines of each output, from the line of the first word or number that differs. */
function excerpts(old: string, fresh: string, tolerance: number): Excerpts {
  const [before, now] = [linesOf(old), linesOf(fresh)];
  const at = before.tokens.findIndex(
    ({ token }, index) => !sameToken(token, now.tokens[index]?.token ?? '', tolerance, ROUNDED_PLACES),
  );
  const first = at < 0 ? before.tokens.length : at;
  const shown = ({ lines, tokens }: typeof before): string => {
    const from = (tokens[first] ?? tokens.at(-1))?.line ?? 0;
    return lines
      .slice(from, from + 4)
      .join('\n')
      .slice(0, MAX_EXCERPT_CHARACTERS)
      .replaceAll(GAP, '...');
  };
  return { saved: shown(before), now: shown(now) };
}

function linesOf(text: string): { lines: string[]; tokens: { token: string; line: number }[] } {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  return { lines, tokens: lines.flatMap((each, line) => wordTokens(each).map((token) => ({ token, line }))) };
}

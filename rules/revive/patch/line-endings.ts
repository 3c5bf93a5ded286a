// Gives an edited text the line endings of its original.

import { diffArrays } from 'diff';

const ENDING = /\r\n?$|\n$/;

/** Each with its ending. */
export function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

/**
 * `edited` has LF. A line that is unchanged keeps its own ending, and a new one gets that of the line that it
 * replaces or follows. The text ends with a line break only if the original does.
 */
export function withEndingsOf(original: string, edited: string): string {
  const [before, after] = [linesOf(original), linesOf(edited)];
  const bare = (lines: readonly string[]): string[] => lines.map((line) => line.replace(ENDING, ''));
  const endings = before.flatMap((line) => ENDING.exec(line)?.[0] ?? []);
  const endingAt = (at: number): string => endings[Math.min(Math.max(at, 0), endings.length - 1)] ?? '\n';
  const lines: string[] = [];
  let at = 0;
  for (const { value, added, removed } of diffArrays(bare(before), bare(after))) {
    if (!removed)
      for (const [index, line] of value.entries()) lines.push(line + endingAt(added ? at - 1 : at + index));
    if (!added) at += value.length;
  }
  const text = lines.join('');
  return before.length === 0 ? edited : endings.length < before.length ? text.replace(ENDING, '') : text;
}

// Leaves out of a text the words that vary between two runs of the reference.

import { diffArrays } from 'diff';
import { isWithinNoise } from '../tolerance.js';

export interface WithoutNoise {
  /** The new text, with the old one's words wherever those vary. */
  readonly text: string;
  /** Too much varies to tell noise from a change, or a number is far from what either run gave. */
  readonly isDoubtful: boolean;
}

const SEPARATOR = /([\s,;=:|()[\]{}<>'"]+)/;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\.?$/i;
const TIMING = /\b(time|took|elapsed|duration|seconds?|secs?|[nuµμm]?s|mins?|eta|pid)\b|\d:\d\d:\d\d/i;
const MAX_EDITS = 3000;

/** `twin` is from a second run of what printed `old`. */
export function withoutNoise(old: string, now: string, twin: string): WithoutNoise {
  const [before, after, again] = [wordsOf(old), wordsOf(now), wordsOf(twin)];
  const [inTwin, inNew] = [align(before.words, again.words), align(before.words, after.words)];
  if (!inTwin || !inNew) return { text: old, isDoubtful: true };
  const varying = new Map<number, string | undefined>();
  for (const { start, end, from, to } of inTwin)
    for (let at = start; at < end; at++)
      varying.set(at, end - start === to - from ? again.words[from + at - start] : undefined);
  const numbers = before.words.flatMap((word, at) => (NUMBER.test(word) ? at : []));
  const isTiming = (at: number): boolean =>
    TIMING.test(before.parts.slice(Math.max(0, 2 * at - 6), 2 * at + 5).join(''));
  // Where most numbers vary, some agree between two runs by chance.
  let isDoubtful =
    numbers.filter((at) => varying.has(at) && !isTiming(at)).length > Math.max(2, numbers.length / 3);
  if (isDoubtful || inTwin.some(({ start, end }) => start === end)) return { text: old, isDoubtful: true };

  const parts = [...after.parts];
  for (const { start, end, from, to } of inNew) {
    const own = Array.from({ length: end - start }, (_, at) => start + at);
    if (end - start !== to - from) {
      if (own.length > 0 && to > from && own.every((at) => varying.has(at)))
        parts
          .fill('', 2 * from, 2 * to - 1)
          .fill(before.parts.slice(2 * start, 2 * end - 1).join(''), 2 * from, 2 * from + 1);
      continue;
    }
    for (const at of own.filter((each) => varying.has(each))) {
      const [word = '', other = '', fresh = ''] = [
        before.words[at],
        varying.get(at),
        after.words[from + at - start],
      ];
      if (NUMBER.test(word) && NUMBER.test(other) && !isTiming(at))
        isDoubtful ||= !isWithinNoise(
          Number.parseFloat(word),
          Number.parseFloat(other),
          Number.parseFloat(fresh),
        );
      parts[2 * (from + at - start)] = word;
    }
  }
  return { text: parts.join(''), isDoubtful };
}

/** `parts` has the words at its even positions, and what separates them at the odd ones. */
function wordsOf(text: string): { parts: string[]; words: string[] } {
  const parts = text.split(SEPARATOR);
  return { parts, words: parts.filter((_part, at) => at % 2 === 0) };
}

/** The old words from `start` to `end` became the other's from `from` to `to`. */
interface Stretch {
  start: number;
  end: number;
  from: number;
  to: number;
}

/** Undefined if they are too unlike. */
function align(old: string[], other: string[]): Stretch[] | undefined {
  if (old.length === other.length)
    return old.flatMap((word, at) =>
      word === other[at] ? [] : { start: at, end: at + 1, from: at, to: at + 1 },
    );
  const edits = diffArrays(old, other, { maxEditLength: MAX_EDITS });
  const stretches: Stretch[] = [];
  let [inOld, inOther] = [0, 0];
  for (const { added, removed, count } of edits ?? []) {
    const last = stretches.at(-1);
    const continues = last?.end === inOld && last.to === inOther;
    const stretch = continues ? last : { start: inOld, end: inOld, from: inOther, to: inOther };
    if (!added) inOld += count;
    if (!removed) inOther += count;
    if (!added && !removed) continue;
    Object.assign(stretch, { end: inOld, to: inOther });
    if (!continues) stretches.push(stretch);
  }
  return edits && stretches;
}

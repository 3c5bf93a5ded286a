// The block that shows the difference between two texts. It is apart from views.ts because `diff` is slow to load.

import { diffLines } from 'diff';
import type { Block } from '../../src/index.js';

/** With `context`, only that many unchanged lines are kept around each change. */
export function diff(before: string, after: string, context = Number.POSITIVE_INFINITY): Block {
  const whole = (text: string): string => (text === '' ? '' : `${text.trimEnd()}\n`);
  const parts = diffLines(whole(before), whole(after));
  const lines = parts.flatMap(({ added, removed, value }, at) => {
    const own = value
      .slice(0, -1)
      .split('\n')
      .map((line) => (added ? '+' : removed ? '-' : ' ') + line);
    const [head, tail] = [at > 0 ? context : 0, at < parts.length - 1 ? context : 0];
    const isCut = !added && !removed && Number.isFinite(context) && own.length > head + tail + 1;
    return isCut ? [...own.slice(0, head), ' ⋯', ...own.slice(own.length - tail)] : own;
  });
  return { kind: 'diff', lines };
}

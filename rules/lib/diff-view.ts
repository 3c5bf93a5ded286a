// The block that shows the difference between two texts. It is apart from views.ts because `diff` is slow to load.

import { diffLines } from 'diff';
import type { Block } from '../../src/index.js';

export function diff(before: string, after: string): Block {
  const whole = (text: string): string => (text === '' ? '' : `${text.trimEnd()}\n`);
  const lines = diffLines(whole(before), whole(after)).flatMap(({ added, removed, value }) =>
    value
      .slice(0, -1)
      .split('\n')
      .map((line) => (added ? '+' : removed ? '-' : ' ') + line),
  );
  return { kind: 'diff', lines };
}

// A diff, with the words marked that differ between a line and the one that replaces it.

import { diffWordsWithSpace } from 'diff';
import { h, type VNode } from 'preact';
import type { BlockOf } from '../../api/blocks.js';

/** Lines that differ in more words than this have too little in common for marks to help. */
const MOST_EDITS = 24;

export function Diff({ lines }: BlockOf<'diff'>): VNode {
  const partners = pairChangedLines(lines);
  const drawn = lines.map((line, index) => {
    const partner = partners.get(index);
    const words =
      partner && diffWordsWithSpace(line.slice(1), partner.slice(1), { maxEditLength: MOST_EDITS });
    const parts = words
      ? words
          .filter(({ added }) => !added)
          .map(({ removed, value }) => (removed ? h('mark', null, value) : value))
      : line.slice(1);
    return h(line[0] === '+' ? 'ins' : line[0] === '-' ? 'del' : 'span', null, parts, '\n');
  });
  return (
    <pre class="diff">
      <code>{drawn}</code>
    </pre>
  );
}

/** Where N removed lines are followed by N added ones, pairs them in order. */
function pairChangedLines(lines: readonly string[]): Map<number, string | undefined> {
  const partners = new Map<number, string | undefined>();
  const signs = lines.map((line) => line[0] ?? ' ').join('');
  for (const { 1: old = '', 2: now = '', index } of signs.matchAll(/(-+)(\+*)/g))
    for (let at = index; old.length === now.length && at < index + old.length; at++)
      partners.set(at, lines[at + old.length]).set(at + old.length, lines[at]);
  return partners;
}

// Grouping gathered steps by their setup (model, method and so on), for a table that compares setups.

import type { GatheredItem } from '../../src/index.js';

/** The dimension that a comparison sums over. */
export const OVER_SCHEMA = {
  description: 'The dimension to sum over; the others, but for repeat, tell the setups apart.',
  type: 'string',
  title: "a dimension's name",
};

/** Groups by every dimension except `over` and `repeat`. Omitted steps are left out. */
export function groupsOf(items: readonly GatheredItem[], over: string): Map<string, GatheredItem[]> {
  const all = Object.keys(items[0]?.dimensions ?? { [over]: '' });
  if (!all.includes(over))
    throw new Error(`the steps have no dimension "${over}". Set \`over\` to one of: ${all.join(', ')}`);
  const varied = all.filter((name) => name !== over && name !== 'repeat');
  const groups = new Map<string, GatheredItem[]>();
  for (const item of items.filter(({ status }) => status !== 'omitted')) {
    const name =
      varied.map((each) => (varied.length > 1 ? `${each}=` : '') + item.dimensions[each]).join(', ') || 'all';
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return groups;
}

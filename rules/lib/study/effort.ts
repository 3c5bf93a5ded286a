// The time and the model calls that a gathered repair took, from its effort.json.

import type { GatheredItem } from '../../../src/index.js';
import { readRecord } from '../json.js';
import { type Cost, costOf, recordedCost, totalCost, type UsageByRole } from './cost.js';

export interface Spent {
  readonly cost: Cost;
  /** Measured, over the whole step. */
  readonly seconds: number | null;
}

export const NOTHING_SPENT: Spent = { cost: totalCost([]), seconds: null };

export async function spentBy(item: GatheredItem | undefined): Promise<Spent> {
  const files = item?.files.filter(({ name }) => name === 'effort.json') ?? [];
  if (!item || files.length === 0) return NOTHING_SPENT;
  const { seconds, usage, dollars } = await readRecord<{
    seconds: number;
    usage?: UsageByRole;
    dollars?: number | null;
  }>(files, 'effort.json', 'seconds');
  // A result that was accepted from an earlier revision has only its dollars.
  return {
    seconds,
    cost: usage ? costOf(usage, item.prices) : recordedCost({ dollars: dollars ?? null }),
  };
}

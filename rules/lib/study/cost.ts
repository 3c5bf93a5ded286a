// What model calls took, in dollars at today's prices.

import type { GatheredItem, ModelUsage } from '../../../src/index.js';

export type UsageByRole = Readonly<Record<string, ModelUsage>>;

export interface Cost extends ModelUsage {
  /** Null if a model that was called has no price. */
  readonly dollars: number | null;
}

export function costOf(usage: UsageByRole, prices: GatheredItem['prices']): Cost {
  return totalCost(
    Object.entries(usage).map(([role, used]) => {
      const price = prices?.[role];
      const dollars = price && (used.input_tokens * price.input + used.output_tokens * price.output) / 1e6;
      return { ...used, dollars: used.calls === 0 ? 0 : (dollars ?? null) };
    }),
  );
}

export function totalCost(costs: readonly Cost[]): Cost {
  const hasPrices = costs.every(({ dollars }) => dollars !== null);
  return {
    ...totalUsage(costs),
    dollars: hasPrices ? exactSum(costs.map(({ dollars }) => dollars ?? 0)) : null,
  };
}

export function totalUsage(all: readonly ModelUsage[]): ModelUsage {
  const distinct = (names: readonly string[]): string[] => [...new Set(names)].sort();
  return {
    calls: exactSum(all.map((each) => each.calls)),
    input_tokens: exactSum(all.map((each) => each.input_tokens)),
    output_tokens: exactSum(all.map((each) => each.output_tokens)),
    seconds: exactSum(all.map((each) => each.seconds)),
    versions: distinct(all.flatMap((each) => each.versions)),
    fingerprints: distinct(all.flatMap((each) => each.fingerprints)),
  };
}

/** Without the last digits that floating point adds. */
export function exactSum(values: readonly number[]): number {
  return Number(values.reduce((sum, value) => sum + value, 0).toPrecision(12));
}

// What model calls took, in dollars at today's prices.

import type { GatheredItem, ModelUsage } from '../../../src/index.js';

export type UsageByRole = Readonly<Record<string, ModelUsage>>;

const AMOUNTS = ['calls', 'input_tokens', 'output_tokens', 'tokens', 'dollars', 'seconds'] as const;
type Amount = (typeof AMOUNTS)[number];

/** An amount is null if it is not known, as the dollars of a model that has no price. */
export type Cost = Readonly<Record<Amount, number | null>> & Pick<ModelUsage, 'versions' | 'fingerprints'>;

export function costOf(usage: UsageByRole, prices: GatheredItem['prices']): Cost {
  return totalCost(
    Object.entries(usage).map(([role, used]) => {
      const { calls, input_tokens: input, output_tokens: output } = used;
      const price = prices?.[role];
      const dollars = price && (input * price.input + output * price.output) / 1e6;
      return { ...used, tokens: input + output, dollars: calls === 0 ? 0 : (dollars ?? null) };
    }),
  );
}

/** For a result that has only some totals, at the prices of its day. */
export function recordedCost(totals: Partial<Record<Amount, number | null>>): Cost {
  return totals.tokens === 0 ? totalCost([]) : withAmounts((amount) => totals[amount] ?? null);
}

export function totalCost(costs: readonly Cost[]): Cost {
  const distinct = (names: readonly string[]): string[] => [...new Set(names)].sort();
  return {
    ...withAmounts((amount) => {
      const known = costs.flatMap((cost) => cost[amount] ?? []);
      return known.length === costs.length ? exactSum(known) : null;
    }),
    versions: distinct(costs.flatMap((cost) => cost.versions)),
    fingerprints: distinct(costs.flatMap((cost) => cost.fingerprints)),
  };
}

/** Without the last digits that floating point adds. */
export function exactSum(values: readonly number[]): number {
  return Number(values.reduce((sum, value) => sum + value, 0).toPrecision(12));
}

function withAmounts(find: (amount: Amount) => number | null): Cost {
  const amounts = Object.fromEntries(AMOUNTS.map((amount) => [amount, find(amount)]));
  return { ...(amounts as Record<Amount, number | null>), versions: [], fingerprints: [] };
}

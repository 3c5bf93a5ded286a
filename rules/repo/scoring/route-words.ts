// The words in which the report and the pages say what runs.

import { plural } from '../../../src/index.js';
import type { StatedResult } from '../records.js';
import { countRan, ROUTES, type Route, type RouteName, type WhatRuns } from './what-runs.js';

export const RESULT_WORDS: Readonly<Record<StatedResult['verdict'], string>> = {
  same: 'reproduced',
  differs: 'not reproduced',
  unknown: 'not known',
};

export const SHORT_NAMES: Readonly<Record<RouteName, string>> = {
  documented: 'as documented',
  dated: 'old libraries',
  patched: 'after the patch',
};

export function questionFor(name: RouteName, { date }: WhatRuns): string {
  if (name === 'dated') return `On the libraries of ${date ?? 'its date'}`;
  return name === 'documented' ? 'As documented, today' : 'Today, after our patch';
}

export function verdictOf({ verdict }: Route): string {
  return verdict.replace('_', ' ');
}

/** How many steps ran and on what, or why there was no run. */
export function summaryOf(route: Route): string {
  const { steps, python, reason } = route;
  if (steps.length === 0) return reason ?? '';
  return `${countRan(route)} of ${plural(steps.length, 'step')} ran${python ? `, on Python ${python}` : ''}`;
}

/** Each stated result once, or once for each run where the runs disagree about it. */
export function statedResults(runs: WhatRuns): (StatedResult & { readonly routes: readonly RouteName[] })[] {
  const all = new Map<string, StatedResult & { routes: RouteName[] }>();
  for (const name of ROUTES)
    for (const result of runs[name].steps.flatMap(({ results }) => results)) {
      const key = `${result.stated_in}\n${result.verdict}`;
      const known = all.get(key) ?? { ...result, routes: [] };
      all.set(key, { ...known, routes: [...new Set([...known.routes, name])] });
    }
  return [...all.values()].sort((a, b) => Number(b.verdict === 'differs') - Number(a.verdict === 'differs'));
}

// A target's page: its steps, and their numbers.

import type { Block, Column, Datum, Page } from '../api/blocks.js';
import { metricsBlocks } from './metrics-blocks.js';
import type { ProjectData } from './project-data.js';
import type { TargetEntry } from './status-model.js';
import { badgeOf, badgesOf, inReadingOrder, routeOf, stateTerms, whyOf } from './step-states.js';

const STEP_COLUMNS: readonly Column[] = [
  { name: 'Step' },
  { name: 'State' },
  { name: 'Labels' },
  { name: 'Time', unit: 'seconds' },
  { name: 'Tokens' },
  { name: 'Cost', unit: 'dollars' },
  { name: 'Why it is not up to date' },
];

export async function targetPage(project: ProjectData, target: TargetEntry): Promise<Page> {
  const { name, description, steps, open, rule, dimensions } = target;
  const summaries = steps.flatMap((step) => project.summaryOf(step) ?? []);
  const costs = summaries.flatMap(({ cost }) => cost ?? []);
  const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);
  const dollars = costs.some((cost) => cost.dollars === null)
    ? null
    : sum(costs.map((cost) => cost.dollars ?? 0));
  const blocks: Block[] = [
    {
      kind: 'facts',
      facts: [
        ['Recipe', rule ?? 'a command'],
        ['For each', dimensions.join(', ') || null],
        [
          'Time in all',
          summaries.length > 0 ? sum(summaries.map(({ seconds }) => seconds)) : null,
          'seconds',
        ],
        ['Tokens', costs.length > 0 ? sum(costs.map(({ tokens }) => tokens)) : null],
        ['Cost', costs.length > 0 ? dollars : null, 'dollars'],
      ],
    },
    ...neededTargets(project, target),
  ];
  if (open)
    blocks.push({ kind: 'text', tone: 'warn', text: 'Its items are known once an earlier step has run.' });
  const table: Block[] =
    steps.length > 0
      ? [tableOf(project, target), { kind: 'terms', terms: stateTerms(project, [target]) }]
      : [];
  const metrics = await metricsBlocks(project, target);
  const tabs = [
    { title: 'Steps', blocks: table },
    { title: 'Metrics', blocks: metrics },
  ];
  blocks.push(...(metrics.length > 0 ? [{ kind: 'tabs', tabs } as const] : table));
  return {
    title: name,
    trail: [{ text: 'Overview', route: '' }],
    badges: badgesOf(project, [target]),
    lead: description,
    blocks,
  };
}

export function neededTargets({ status }: ProjectData, { needs }: TargetEntry): Block[] {
  const links = status.targets
    .filter(({ name }) => needs.some((need) => need.name === name))
    .map((target) => ({ text: target.name, route: routeOf(target) }));
  return links.length > 0 ? [{ kind: 'links', label: 'Needs', links }] : [];
}

/** Most steps have no label or cost, and a column with nothing in it is left out. */
function tableOf(project: ProjectData, target: TargetEntry): Block {
  const rows = inReadingOrder(target.steps).map((step): Datum[] => {
    const summary = step.failure || step.state === 'running' ? undefined : project.summaryOf(step);
    return [
      { text: step.item || step.id, step: step.id },
      badgeOf(project, target, step),
      summary?.tags.join(', ') || null,
      step.failure?.seconds ?? summary?.seconds ?? null,
      summary?.cost?.tokens ?? null,
      summary?.cost?.dollars ?? null,
      whyOf(step),
    ];
  });
  const used = STEP_COLUMNS.map((_column, at) => rows.some((row) => row[at] !== null));
  const kept = <Each>(all: readonly Each[]): Each[] => all.filter((_each, at) => used[at]);
  return { kind: 'table', columns: kept(STEP_COLUMNS), rows: rows.map(kept) };
}

// The pages that list things: a project's targets, and a target's steps.

import type { Block, BlockOf, Column, Datum, Figure, GraphNode, Page, Tone } from '../api/blocks.js';
import { plural } from '../text/units.js';
import { metricsBlocks } from './metrics-blocks.js';
import type { ProjectData } from './project-data.js';
import type { State, StepEntry, TargetEntry } from './status-model.js';

const TONES: Readonly<Record<State, Tone>> = {
  fresh: 'good',
  built: 'good',
  running: 'busy',
  failed: 'bad',
  invalid: 'bad',
  blocked: 'warn',
  stored: 'warn',
  stale: 'warn',
  unbuilt: 'quiet',
  omitted: 'quiet',
};
const STEP_COLUMNS: readonly Column[] = [
  { name: 'Step' },
  { name: 'State' },
  { name: 'Labels' },
  { name: 'Time', unit: 'seconds' },
  { name: 'Tokens' },
  { name: 'Cost', unit: 'dollars' },
  { name: 'Why' },
];
const MOST_RUNNING_OR_FAILED = 200;

export function badgeOf({ state }: StepEntry): Datum {
  return { text: state, tone: TONES[state] };
}

/** A target without fan-out links straight to its only step. */
export function routeOf({ name, steps }: TargetEntry): string {
  return steps[0]?.id === name ? `step/${name}` : `target/${name}`;
}

export function overviewPage(project: ProjectData): Page {
  const { targets, problem } = project.status;
  const steps = targets.flatMap((target) => target.steps);
  const blocks: Block[] = [];
  if (problem !== undefined) {
    const explanation: Block[] = [
      { kind: 'code', text: problem, tone: 'bad' },
      { kind: 'text', text: 'Below is what was last built. A --set that the build had is needed here too.' },
    ];
    blocks.push({ kind: 'section', title: 'The pipeline cannot be planned', blocks: explanation });
  }
  if (targets.length === 0) {
    const text = 'Nothing has been built in this folder yet. `cmbuild init` writes a pipeline.';
    return { title: project.title, blocks: problem === undefined ? [{ kind: 'text', text }] : blocks };
  }

  const withViews = project.targetsWithViews().map(
    (target): Figure => ({
      label: project.viewTitleOf(target) ?? '',
      value: target.name,
      note: target.dimensions.length > 0 ? plural(target.steps.length, 'step') : undefined,
      route: routeOf(target),
    }),
  );
  if (withViews.length > 0) blocks.push({ kind: 'figures', figures: withViews });
  const runningOrFailed = (['running', 'failed', 'invalid'] as const)
    .flatMap((state) => steps.filter((step) => step.state === state))
    .slice(0, MOST_RUNNING_OR_FAILED);
  const rows = targets.map((target) => [
    { text: target.name, route: routeOf(target) },
    describeStates(target),
    target.dimensions.join(', '),
    target.rule ?? '',
    target.description ?? '',
  ]);
  const columns = ['Target', 'Steps', 'For each', 'Rule', 'Description'].map((name) => ({ name }));
  const tabs: BlockOf<'tabs'>['tabs'] = [
    { title: 'Graph', blocks: [{ kind: 'graph', nodes: targets.map(nodeOf) }] },
    { title: 'Targets', blocks: [{ kind: 'table', columns, rows }] },
  ];
  blocks.push({
    kind: 'tabs',
    tabs: targets.some(({ needs }) => needs.length > 0) ? tabs : tabs.toReversed(),
  });
  if (runningOrFailed.length > 0)
    blocks.push({
      kind: 'section',
      title: 'Running or failed',
      look: 'plain',
      blocks: [tableOf(project, runningOrFailed, 'id')],
    });
  return { title: project.title, badges: badgesOf(steps), blocks };
}

export async function targetPage(project: ProjectData, target: TargetEntry): Promise<Page> {
  const { name, description, steps, open, rule, dimensions, needs } = target;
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
        ['Needs', needs.map((need) => need.name).join(', ') || null],
        [
          'Time in all',
          summaries.length > 0 ? sum(summaries.map(({ seconds }) => seconds)) : null,
          'seconds',
        ],
        ['Tokens', costs.length > 0 ? sum(costs.map(({ tokens }) => tokens)) : null],
        ['Cost', costs.length > 0 ? dollars : null, 'dollars'],
      ],
    },
  ];
  if (open)
    blocks.push({ kind: 'text', tone: 'warn', text: 'Its items are known once an earlier step has run.' });
  const table = steps.length > 0 ? [tableOf(project, steps, 'item')] : [];
  const metrics = await metricsBlocks(project, target, badgeOf);
  const tabs = [
    { title: 'Steps', blocks: table },
    { title: 'Metrics', blocks: metrics },
  ];
  blocks.push(...(metrics.length > 0 ? [{ kind: 'tabs', tabs } as const] : table));
  return {
    title: name,
    trail: [{ text: 'Overview', route: '' }],
    badges: badgesOf(steps),
    lead: description,
    blocks,
  };
}

/** Most steps have no label or cost, and a column with nothing in it is left out. */
function tableOf(project: ProjectData, steps: readonly StepEntry[], label: 'id' | 'item'): Block {
  const rows = steps.map((step): Datum[] => {
    const summary = step.failure || step.state === 'running' ? undefined : project.summaryOf(step);
    return [
      { text: step[label] || step.id, step: step.id },
      badgeOf(step),
      summary?.tags.join(', ') || null,
      step.failure?.seconds ?? summary?.seconds ?? null,
      summary?.cost?.tokens ?? null,
      summary?.cost?.dollars ?? null,
      (step.reason || step.history?.reason)?.split('\n')[0] ?? null,
    ];
  });
  const used = STEP_COLUMNS.map((_column, at) => rows.some((row) => row[at] !== null));
  const kept = <Each>(all: readonly Each[]): Each[] => all.filter((_each, at) => used[at]);
  return { kind: 'table', columns: kept(STEP_COLUMNS), rows: rows.map(kept) };
}

function nodeOf(target: TargetEntry): GraphNode {
  const { name, steps, needs } = target;
  return { name, route: routeOf(target), note: describeStates(target), counts: countsOf(steps), needs };
}

function describeStates({ steps, open }: TargetEntry): string {
  const counts = countsOf(steps).map(({ state, steps: count }) => `${count.toLocaleString('en')} ${state}`);
  return counts.join(', ') || (open ? 'items not known yet' : 'no steps');
}

function badgesOf(steps: readonly StepEntry[]): Datum[] {
  return countsOf(steps).map(({ state, tone, steps: count }) => ({
    text: `${count.toLocaleString('en')} ${state}`,
    tone,
  }));
}

function countsOf(steps: readonly StepEntry[]): GraphNode['counts'] {
  const counts = new Map<string, number>();
  for (const { state } of steps) counts.set(state, (counts.get(state) ?? 0) + 1);
  return Object.entries(TONES)
    .map(([state, tone]) => ({ state, tone, steps: counts.get(state) ?? 0 }))
    .filter((count) => count.steps > 0);
}

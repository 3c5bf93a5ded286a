// The first page: what the packs say of the project, what needs building, and the graph of targets.

import type { Block, BlockOf, Datum, Figure, GraphNode, Page } from '../api/blocks.js';
import type { State } from '../api/view.js';
import { plural } from '../text/units.js';
import type { ProjectData } from './project-data.js';
import type { TargetEntry } from './status-model.js';
import { badgeOf, badgesOf, countsOf, inReadingOrder, routeOf, stateTerms, whyOf } from './step-states.js';

/** The most urgent first. */
const NOT_UP_TO_DATE: readonly State[] = ['running', 'failed', 'invalid', 'blocked', 'stale', 'stored'];
/** A target with more steps in one state gets one row for them all. */
const MOST_ROWS_FOR_A_TARGET = 20;

export async function overviewPage(project: ProjectData): Promise<Page> {
  const { title, status } = project;
  const { targets, problem } = status;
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
    return { title, blocks: problem === undefined ? [{ kind: 'text', text }] : blocks };
  }

  const { blocks: summary } = await project.summary();
  const badges = badgesOf(project, targets);
  const build = [
    ...needsBuilding(project),
    targetTabs(project),
    { kind: 'terms', terms: stateTerms(project, targets) } as const,
  ];
  blocks.push(...summary, ...viewLinks(project));
  return summary.length > 0
    ? {
        title,
        blocks: [...blocks, { kind: 'section', title: 'The build', look: 'plain', badges, blocks: build }],
      }
    : { title, badges, blocks: [...blocks, ...build] };
}

function viewLinks(project: ProjectData): Block[] {
  const figures = project
    .targetsWithViews()
    .filter(({ isOutside }) => !isOutside)
    .map(
      (target): Figure => ({
        label: project.viewTitleOf(target) ?? '',
        value: target.name,
        note: target.dimensions.length > 0 ? plural(target.steps.length, 'step') : undefined,
        route: routeOf(target),
      }),
    );
  return figures.length > 0 ? [{ kind: 'figures', figures }] : [];
}

function needsBuilding(project: ProjectData): Block[] {
  const rows = NOT_UP_TO_DATE.flatMap((state) =>
    project.status.targets.flatMap((target) => rowsOf(project, target, state)),
  );
  if (rows.length === 0) return [];
  const hasCommands = rows.some((row) => row[3] !== null);
  const columns = ['Step', 'State', 'Why', ...(hasCommands ? ['To build it'] : [])].map((name) => ({ name }));
  const table: Block = { kind: 'table', columns, rows, stacked: true };
  return [{ kind: 'section', title: 'Not up to date', look: 'plain', blocks: [table] }];
}

function rowsOf(project: ProjectData, target: TargetEntry, state: State): Datum[][] {
  // Of a pack's command, an earlier attempt may stay stale for good, and is no concern of the user's.
  const steps = target.steps.filter(
    (step) =>
      step.state === state &&
      (!target.isOutside || step.command || state === 'running' || state === 'failed'),
  );
  const asCode = (text: string | undefined): Datum =>
    text && state !== 'running' ? { text, isCode: true } : null;
  const rows = inReadingOrder(steps.slice(0, MOST_ROWS_FOR_A_TARGET + 1)).map((step): Datum[] => [
    { text: step.id, step: step.id },
    badgeOf(project, target, step),
    whyOf(step),
    asCode(project.commandFor(target, step.id, step)),
  ]);
  if (steps.length <= MOST_ROWS_FOR_A_TARGET) return rows;
  const name = { text: target.name, route: routeOf(target), note: plural(steps.length, 'step') };
  return [[name, rows[0]?.[1] ?? null, null, asCode(project.commandFor(target, target.name))]];
}

function targetTabs(project: ProjectData): Block {
  const { targets } = project.status;
  const describeStates = (target: TargetEntry): string =>
    badgesOf(project, [target])
      .map(({ text }) => text)
      .join(', ') || (target.open ? 'items not known yet' : 'no steps');
  const nodes = targets.map(
    (target): GraphNode => ({
      name: target.name,
      route: routeOf(target),
      note: describeStates(target),
      counts: countsOf(project, [target]),
      needs: target.needs,
    }),
  );
  const rows = targets.map((target) => [
    { text: target.name, route: routeOf(target) },
    describeStates(target),
    target.dimensions.join(', '),
    target.rule ?? '',
    target.description ?? '',
  ]);
  const columns = ['Target', 'Steps', 'For each', 'Rule', 'Description'].map((name) => ({ name }));
  const tabs: BlockOf<'tabs'>['tabs'] = [
    { title: 'Graph', blocks: [{ kind: 'graph', nodes }] },
    { title: 'Targets', blocks: [{ kind: 'table', columns, rows }] },
  ];
  return { kind: 'tabs', tabs: targets.some(({ needs }) => needs.length > 0) ? tabs : tabs.toReversed() };
}

// How the pages show the states of steps, one by one and counted.

import type { Datum, GraphNode, Tone } from '../api/blocks.js';
import type { State } from '../api/view.js';
import { naturally } from '../text/order.js';
import type { ProjectData } from './project-data.js';
import type { StepEntry, TargetEntry } from './status-model.js';

/** In the order in which they are counted, each with what it means. */
const STATES: Readonly<Record<State, readonly [Tone, string]>> = {
  fresh: ['good', 'Its result is up to date.'],
  built: ['good', 'It has a result, which was not checked against the files as they are now.'],
  running: ['busy', 'A build is running it.'],
  failed: ['bad', 'Its last attempt failed, and nothing has changed since.'],
  invalid: ['bad', 'It cannot start, as when an input is missing.'],
  blocked: ['warn', 'It needs a step that failed.'],
  stored: ['warn', 'A build would bring back an earlier result, and run nothing.'],
  stale: ['warn', 'Something that it reads has changed, so a build would run it.'],
  unbuilt: ['quiet', 'No build has asked for it yet.'],
  omitted: ['quiet', 'A condition in the pipeline leaves it out.'],
};

export function isCurrent({ state }: StepEntry): boolean {
  return state === 'fresh' || state === 'built';
}

/** A result that holds bad news, such as a crash, is up to date, and is not shown in green for that. */
export function badgeOf(
  project: ProjectData,
  target: TargetEntry,
  step: StepEntry,
): { text: string; tone: Tone } {
  const label = isCurrent(step) ? project.badLabelOf(target, step) : undefined;
  return label === undefined
    ? { text: step.state, tone: STATES[step.state][0] }
    : { text: `${label} (${step.state})`, tone: 'bad' };
}

export function countsOf(project: ProjectData, targets: readonly TargetEntry[]): GraphNode['counts'] {
  const counts = new Map<string, { state: string; tone: Tone; steps: number; rank: number }>();
  const order = Object.keys(STATES);
  for (const target of targets)
    for (const step of target.steps) {
      const { text, tone } = badgeOf(project, target, step);
      const count = counts.get(text) ?? { state: text, tone, steps: 0, rank: order.indexOf(step.state) };
      counts.set(text, count);
      count.steps++;
    }
  return [...counts.values()]
    .sort((a, b) => a.rank - b.rank || a.state.length - b.state.length)
    .map(({ rank: _rank, ...count }) => count);
}

export function badgesOf(
  project: ProjectData,
  targets: readonly TargetEntry[],
): { text: string; tone: Tone }[] {
  return countsOf(project, targets).map(({ state, tone, steps }) => ({
    text: `${steps.toLocaleString('en')} ${state}`,
    tone,
  }));
}

/** For the states that these steps are in. */
export function stateTerms(project: ProjectData, targets: readonly TargetEntry[]): [string, string][] {
  const used = countsOf(project, targets).map(({ state }) => state);
  const meanings = new Map(Object.entries(STATES).map(([state, [, meaning]]) => [state, meaning]));
  return used.map((state) => [
    state,
    meanings.get(state) ??
      'The step did its work and has its result, which is bad news: the code that it ran failed.',
  ]);
}

/** Why it is not up to date, as a link if that is another step. */
export function whyOf(step: StepEntry): Datum {
  const text = isCurrent(step) ? undefined : step.reason?.split('\n')[0];
  return text ? { text, step: step.cause } : null;
}

export function inReadingOrder(steps: readonly StepEntry[]): StepEntry[] {
  return steps.toSorted((a, b) => naturally(a.item, b.item));
}

/** A target without fan-out links straight to its only step. */
export function routeOf({ name, steps }: TargetEntry): string {
  return steps[0]?.id === name ? `step/${name}` : `target/${name}`;
}

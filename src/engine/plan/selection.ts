// From `target:item` to the part of the graph that has to be looked at.

import { PipelineError, type Problem } from '../../errors.js';
import type { Dimension, Pipeline, Target } from '../../pipeline/model.js';
import { suggest } from '../../text/suggest.js';
import type { BuildOptions } from '../options-and-events.js';
import { itemOf, type Values } from '../step.js';

/** An item name for each of some dimensions. With none, it admits every step. */
export type Slice = ReadonlyMap<string, string>;

export interface Goal {
  readonly target: Target;
  readonly slice: Slice;
}

export interface Selection {
  readonly goals: readonly Goal[];
  /** Each needed target, after those it needs, with slices that cover its needed steps. */
  readonly slices: ReadonlyMap<Target, readonly Slice[]>;
  /** Targets of which every step is certainly needed, so that none has to wait to be asked for. */
  readonly whole: ReadonlySet<Target>;
  readonly shard: BuildOptions['shard'];
  /** Targets whose failures do not stop the build, since only a `partial` gather needs them. */
  readonly tolerated: ReadonlySet<Target>;
}

const EVERY: Slice = new Map();

export function select(
  pipeline: Pipeline,
  selectors: readonly string[] = [],
  shard?: BuildOptions['shard'],
): Selection {
  const problems: Problem[] = [];
  const named = (selectors.length > 0 ? selectors : pipeline.defaults).flatMap(
    (text) => parseGoal(pipeline, text, problems) ?? [],
  );
  const goals = shard ? fannedOut(named) : named;
  if (named.length > 0 && goals.length === 0)
    problems.push({
      message: '--shard splits items, and these targets have none',
      fix: 'Name one that has `each`.',
    });
  if (problems.length > 0) throw new PipelineError(problems);

  const wanted = new Map<Target, Map<string, Slice>>();
  const want = (target: Target, slice: Slice): void => {
    wanted.set(target, (wanted.get(target) ?? new Map()).set(JSON.stringify([...slice]), slice));
  };
  for (const { target, slice } of goals) want(target, slice);
  const whole = new Set(goals.filter((goal) => goal.slice.size === 0 && !shard).map((goal) => goal.target));
  const tolerated = new Set<Target>();

  const slices: [Target, Slice[]][] = [];
  for (const target of [...pipeline.targets.values()].reverse()) {
    const all = [...(wanted.get(target)?.values() ?? [])];
    if (all.length === 0) continue;
    const own = all.some((slice) => slice.size === 0) ? [EVERY] : all;
    slices.unshift([target, own]);
    for (const slice of own) {
      for (const parent of target.parents) want(parent, restrict(slice, parent.dimensions));
      for (const { from, by } of target.gathers)
        want(from.target, restrict(restrict(slice, by), from.target.dimensions));
      for (const link of target.after) want(link.target, restrict(slice, link.by));
    }
    for (const need of target.needs) {
      const link = target.after.find((each) => each.target === need);
      if (whole.has(target) && !mayNarrow(target) && !link?.by.length) whole.add(need);
      if (tolerated.has(target) || (target.partial && !target.parents.includes(need) && !link))
        tolerated.add(need);
    }
  }
  return { goals, slices: new Map(slices), whole, shard, tolerated };
}

/**
 * The goals to split among machines. A step that gathers would need every machine's items, so what
 * it gathers stands in for it. One that another goal needs is left to that goal's machine.
 */
function fannedOut(named: readonly Goal[]): Goal[] {
  const gathersItems = (target: Target): boolean =>
    target.gathers.some(({ from }) => from.target.dimensions.length > 0) ||
    target.after.some((link) => link.target.dimensions.length > link.by.length) ||
    target.parents.some(gathersItems);
  const split = (goal: Goal): Goal[] =>
    goal.target.dimensions.length > 0 && !gathersItems(goal.target)
      ? [goal]
      : goal.target.needs.flatMap((target) =>
          split({ target, slice: restrict(goal.slice, target.dimensions) }),
        );
  const goals = named.flatMap(split);
  const before = (target: Target): Target[] =>
    target.parents.flatMap((parent) => [parent, ...before(parent)]);
  const covered = new Set(goals.flatMap(({ target, slice }) => (slice.size === 0 ? before(target) : [])));
  return goals.filter(({ target }) => !covered.has(target));
}

/** Whether the values agree with the slice on every dimension that they have so far. */
export function admits(slice: Slice, target: Target, values: Values): boolean {
  if (slice.size === 0) return true;
  return target.dimensions.every((dimension) => {
    const wanted = slice.get(dimension.name);
    const item = wanted === undefined ? undefined : itemOf(values, dimension, target.where);
    return (
      !item || item.name === wanted || item.value === wanted || item.name.normalize() === wanted?.normalize()
    );
  });
}

function restrict(slice: Slice, dimensions: readonly Dimension[]): Slice {
  return new Map([...slice].filter(([name]) => dimensions.some((dimension) => dimension.name === name)));
}

/** Two declarations of one dimension are joined to the items that they share. */
function mayNarrow(target: Target): boolean {
  const all = new Set([
    ...target.parents.flatMap((parent) => parent.dimensions),
    ...target.gathers.flatMap((gather) => gather.by),
    ...target.own.map((own) => own.dimension),
  ]);
  return all.size > target.dimensions.length;
}

function parseGoal(pipeline: Pipeline, text: string, problems: Problem[]): Goal | undefined {
  const [, name = '', item] = /^:?([^:]*)(?::(.*))?$/s.exec(text) ?? [];
  const refuse = (message: string, fix: string): undefined => void problems.push({ message, fix });
  const target = pipeline.targets.get(name);
  if (!target) return refuse(`there is no target "${name}"`, suggest(name, pipeline.targets.keys()));
  if (item === undefined) return { target, slice: EVERY };

  const names = target.dimensions.map((dimension) => dimension.name);
  const [first] = names;
  if (first === undefined) return refuse(`"${name}" has no items`, `Ask for it as "${name}".`);
  const startsPair = (rest: string): boolean => names.some((each) => rest.startsWith(`${each}=`));
  if (!startsPair(item)) {
    if (names.length === 1) return { target, slice: new Map([[first, item]]) };
    return refuse(
      `"${name}" has the dimensions ${names.join(', ')}`,
      `Name one or more, as in ${name}:${first}=VALUE.`,
    );
  }
  const pairs: string[] = [];
  for (const piece of item.split(',')) pairs.push(startsPair(piece) ? piece : `${pairs.pop()},${piece}`);
  return {
    target,
    slice: new Map(
      pairs.map((pair) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]),
    ),
  };
}

export function isGathered({ gathers, parents }: Target, need: Target): boolean {
  return !parents.includes(need) && gathers.some(({ from }) => from.target === need);
}

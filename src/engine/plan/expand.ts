// A target's steps: the join, by name, of its parents' items, its groups and its own dimensions.

import { PipelineError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { isConstant } from '../../pipeline/expressions/template.js';
import type { Dimension, Gather, OwnDimension, Target } from '../../pipeline/model.js';
import { determines } from '../../pipeline/targets/dimensions.js';
import { bytewise } from '../../text/order.js';
import type { SourceFinders } from '../sources/source-finder.js';
import {
  type Group,
  hasCopies,
  type Item,
  itemOf,
  lookUp,
  nameOf,
  newGroup,
  newStep,
  type Step,
  UNLISTED,
  type Values,
} from '../step.js';
import { itemsOf } from './items.js';
import { admits, type Slice } from './selection.js';

export class TargetSteps {
  private index: Map<string, Step> | undefined;

  constructor(
    /** In bytewise order of their items. */
    readonly steps: readonly Step[],
    /** Set if some steps could not be listed, because what lists them has no result. */
    readonly placeholder: Step | undefined,
  ) {}

  find(item: string): Step | undefined {
    this.index ??= new Map(this.steps.map((step) => [step.item, step]));
    return this.index.get(item);
  }
}

export interface Expansion {
  readonly finders: SourceFinders;
  /** The steps of the targets that come before. */
  readonly tables: ReadonlyMap<Target, TargetSteps>;
  /** Builds the steps that a dimension reads. */
  finish(steps: readonly Step[]): Promise<void>;
  /** Called with every item of a dimension, including those that slices leave out. */
  listed(dimension: string, items: readonly Item[]): void;
}

const EMPTY = new TargetSteps([], undefined);

export async function expand(
  target: Target,
  slices: readonly Slice[],
  expansion: Expansion,
): Promise<TargetSteps> {
  const tableOf = (other: Target): TargetSteps => expansion.tables.get(other) ?? EMPTY;
  const causes = target.parents.flatMap((parent) => tableOf(parent).placeholder ?? []);
  const groups = target.gathers.map((gather) => groupsOf(gather, tableOf(gather.from.target), target));
  const copied = target.after.map((link) => groupsOf(link, tableOf(link.target), target));
  const wanted = (values: Values): boolean => slices.some((slice) => admits(slice, target, values));

  // The common case: the same items as a parent, whose names and order can be taken as they are.
  const sameItemsAs =
    target.own.length === 0
      ? target.parents.find((parent) => parent.dimensions === target.dimensions)
      : undefined;
  const steps: Step[] = [];
  const add = (item: string, values: Values, known?: Step): void => {
    const parents = target.parents.map((parent) =>
      parent === sameItemsAs ? known : tableOf(parent).find(nameOf(values, parent.dimensions, target.where)),
    );
    const own = groups.map(
      (byName, index) => byName.get(nameOf(values, target.gathers[index]?.by ?? [], target.where))?.group,
    );
    for (const [index, link] of target.after.entries()) {
      const group = copied[index]?.get(nameOf(values, link.by, target.where))?.group;
      own.push(group ?? newGroup([], tableOf(link.target).placeholder));
    }
    if (isComplete(parents) && isComplete(own))
      steps.push(newStep(target, item, values, parents, own.length > 0 ? own : undefined));
  };

  if (sameItemsAs) {
    for (const step of tableOf(sameItemsAs).steps) if (wanted(step.values)) add(step.item, step.values, step);
  } else {
    const joiner = new Join(
      target,
      wanted,
      slices.every((slice) => slice.size === 0),
    );
    for (const parent of target.parents)
      joiner.relation(parent.dimensions, () => tableOf(parent).steps.map((step) => step.values));
    for (const [index, { by, from }] of target.gathers.entries()) {
      joiner.relation(by, () => [...(groups[index]?.values() ?? [])].map(({ values }) => values));
      const { placeholder } = tableOf(from.target);
      if (placeholder && by.length > 0) causes.push(placeholder);
    }
    const writers = listingWriters(target).flatMap((writer) =>
      [...tableOf(writer).steps, tableOf(writer).placeholder ?? []].flat(),
    );
    if (writers.length > 0) await expansion.finish(writers);
    const lacking = writers.filter((step) => !hasCopies(step));
    causes.push(...lacking);
    for (const own of lacking.length > 0 ? [] : target.own) await joiner.dimension(own, expansion, causes);
    for (const values of lacking.length > 0 ? [] : joiner.finish())
      add(nameOf(values, target.dimensions, target.where), values);
    steps.sort((a, b) => bytewise(a.item, b.item));
    const duplicate = steps.find((step, index) => step.item === steps[index + 1]?.item);
    if (duplicate)
      throw new PipelineError([
        {
          message: `two items of "${target.name}" are named "${duplicate.item}"`,
          fix: 'Rename one.',
          place: target.where(),
        },
      ]);
  }
  return new TargetSteps(
    steps,
    causes.length > 0 ? newStep(target, UNLISTED, {}, [...new Set(causes)]) : undefined,
  );
}

/** The targets whose copies a target's items are read from. */
export function listingWriters({ after, own }: Target): Target[] {
  const paths = own.flatMap((each) => (each.kind === 'values' ? [] : [each.from.path]));
  return after.filter(({ reads }) => reads.some((path) => paths.includes(path))).map(({ target }) => target);
}

function isComplete<T>(list: (T | undefined)[]): list is T[] {
  return !list.includes(undefined);
}

function groupsOf(
  { by }: Pick<Gather, 'by'>,
  table: TargetSteps,
  target: Target,
): Map<string, { values: Values; group: Group }> {
  if (by.length === 0)
    return new Map([['', { values: {}, group: newGroup(table.steps, table.placeholder) }]]);
  const groups = new Map<string, { values: Values; group: Group; members: Step[] }>();
  for (const step of table.steps) {
    const name = nameOf(step.values, by, target.where);
    let entry = groups.get(name);
    if (!entry) {
      const members: Step[] = [];
      const pairs = by.map((dimension) => [dimension.name, itemOf(step.values, dimension, target.where)]);
      entry = { values: Object.fromEntries(pairs), group: newGroup(members, table.placeholder), members };
      groups.set(name, entry);
    }
    entry.members.push(step);
  }
  return groups;
}

/** Rows of values that grow by a few dimensions at a time. */
class Join {
  private rows: Values[] = [{}];
  private readonly bound: Dimension[] = [];

  constructor(
    private readonly target: Target,
    private readonly wanted: (values: Values) => boolean,
    unsliced: boolean,
  ) {
    const lists = target.own.filter(
      (own) => !target.parents.some((parent) => determines(parent, own.dimension)),
    );
    if (unsliced)
      this.limit(
        lists.reduce((product, own) => product * (own.kind === 'values' ? own.values.length : 1), 1),
      );
  }

  /** A relation that adds no dimension is skipped: looking up each step's parent enforces it. */
  relation(dimensions: readonly Dimension[], rows: () => readonly Values[]): void {
    const shared = dimensions.filter((dimension) => this.has(dimension));
    const added = dimensions.filter((dimension) => !shared.includes(dimension));
    if (!added.some((dimension) => this.target.dimensions.some((each) => each.name === dimension.name)))
      return;
    const matches = new Map<string, Values[]>();
    for (const values of rows()) {
      const name = nameOf(values, shared, this.target.where);
      const same = matches.get(name);
      if (same) same.push(values);
      else matches.set(name, [values]);
    }
    this.extend(this.rows.map((row) => matches.get(nameOf(row, shared, this.target.where)) ?? []));
    this.bound.push(...added);
  }

  async dimension(own: OwnDimension, expansion: Expansion, causes: Step[]): Promise<void> {
    const { name } = own.dimension;
    const from = own.kind === 'values' ? undefined : own.from;
    const source = from?.target;
    const producers = source
      ? this.rows.map((row) => expansion.tables.get(source)?.find(nameOf(row, source.dimensions, own.where)))
      : [];
    if (source) await expansion.finish([...new Set(producers.flatMap((producer) => producer ?? []))]);

    const lists = new Map<Step | undefined, Values[]>();
    const constant = !from || isConstant(from.path);
    const choices: (readonly Values[])[] = [];
    for (const [index, row] of this.rows.entries()) {
      const producer = producers[index];
      if (source && !producer?.outcome?.files) {
        if (producer && producer.outcome?.status !== 'omitted') causes.push(producer);
        choices.push([]);
        continue;
      }
      let list = constant ? lists.get(producer) : undefined;
      if (!list) {
        const items = await expansion.finders.build.remoteSync.withDownloads(() =>
          itemsOf(expansion.finders, this.target, own, (lookup) => lookUp(row, lookup), producer),
        );
        expansion.listed(name, items);
        list = items.map((item) => ({ [name]: item })).filter(this.wanted);
        lists.set(producer, list);
      }
      const inherited = row[name];
      choices.push(inherited ? (namesIn(list, name).has(inherited.name) ? [{}] : []) : list);
    }
    this.extend(choices);
    if (!this.has(own.dimension)) this.bound.push(own.dimension);
  }

  /** The rows in which each group is the one that its base row belongs to. */
  finish(): Values[] {
    const derived = this.bound.filter(
      (dimension) => dimension.base !== undefined && !this.target.dimensions.includes(dimension),
    );
    return this.rows.filter((row) =>
      derived.every((each) => row[each.name]?.name === itemOf(row, each, this.target.where)?.name),
    );
  }

  private has(dimension: Dimension): boolean {
    return determines({ dimensions: this.bound }, dimension);
  }

  private extend(choices: readonly (readonly Values[])[]): void {
    this.limit(choices.reduce((sum, list) => sum + list.length, 0));
    const first = this.bound.length === 0;
    this.rows = this.rows
      .flatMap((row, index) =>
        (choices[index] ?? []).map((values) => (first ? values : { ...values, ...row })),
      )
      .filter(this.wanted);
  }

  private limit(count: number): void {
    if (count <= LIMITS.stepsPerTarget) return;
    const message = `"${this.target.name}" would have ${count} steps, and the limit is ${LIMITS.stepsPerTarget}`;
    throw new PipelineError([
      { message, fix: 'Use fewer items, or let each step handle several.', place: this.target.where() },
    ]);
  }
}

const nameSets = new WeakMap<readonly Values[], Set<string | undefined>>();

function namesIn(list: readonly Values[], dimension: string): Set<string | undefined> {
  const names = nameSets.get(list) ?? new Set(list.map((values) => values[dimension]?.name));
  nameSets.set(list, names);
  return names;
}

// Turning the selected targets into steps, as early as each one's items can be known.

import { PipelineError, type Problem, usageError } from '../../errors.js';
import { isConstant, renderText, type Template } from '../../pipeline/expressions/template.js';
import type { Target } from '../../pipeline/model.js';
import { suggest } from '../../text/suggest.js';
import { isLenient, type SourceFinders } from '../sources/source-finder.js';
import type { Item, Step } from '../step.js';
import { type Expansion, expand, listingWriters, type TargetSteps } from './expand.js';
import { itemsOf } from './items.js';
import { admits, type Goal, type Selection } from './selection.js';

/** What the later phases do with the steps, as they become known. */
export interface PlanHandlers {
  /** The pipeline has no fault that can be found without running anything. */
  checked(): Promise<void>;
  /** With `isWhole`, these are all of the target's steps. */
  expanded(target: Target, steps: TargetSteps, isWhole: boolean): Promise<void>;
  /** Builds the steps, and all that they need. */
  finish(steps: readonly Step[]): Promise<void>;
}

export class Plan {
  readonly tables = new Map<Target, TargetSteps>();
  /** The steps that were asked for, as far as they are known. */
  readonly goals = new Set<Step>();
  private readonly listed = new Map<string, readonly Item[]>();
  private readonly expansion: Expansion;

  constructor(
    private readonly finders: SourceFinders,
    private readonly selection: Selection,
    private readonly handlers: PlanHandlers,
  ) {
    this.expansion = {
      finders,
      tables: this.tables,
      finish: (steps) => handlers.finish(steps),
      listed: (dimension, items) => this.listed.set(dimension, items),
    };
  }

  /** Throws whatever can be found wrong without running anything, and then builds. */
  async run(): Promise<void> {
    const problems: Problem[] = [];
    const later: Target[] = [];
    const note = (error: unknown): void => {
      if (!(error instanceof PipelineError)) throw error;
      problems.push(...error.problems);
    };
    for (const target of this.selection.slices.keys()) {
      const waits =
        target.needs.some((need) => !this.tables.has(need)) ||
        target.own.some((own) => own.kind !== 'values' && own.from.target) ||
        listingWriters(target).length > 0;
      if (waits) later.push(target);
      await (waits ? this.checkDimensions(target) : this.expand(target)).catch(note);
      problems.push(...this.missingInputs(target));
    }
    if (problems.length > 0) throw new PipelineError(problems);

    const known = [...this.tables];
    await this.handlers.checked();
    for (const [target, table] of known) await this.announce(target, table);
    const work = known.map(([target, table]) => this.launch(target, table));
    const expanding = new Map<Target, Promise<void>>();
    for (const target of later) {
      const expanded = Promise.all(target.needs.map((need) => expanding.get(need))).then(async () => {
        const table = await this.expand(target);
        await this.announce(target, table);
        this.launch(target, table).catch(() => undefined);
      });
      expanding.set(target, expanded);
    }
    await Promise.all([...work, ...expanding.values()]);
  }

  private async expand(target: Target): Promise<TargetSteps> {
    const table = await expand(target, this.selection.slices.get(target) ?? [], this.expansion);
    for (const goal of this.selection.goals.filter((each) => each.target === target)) {
      const steps = table.steps.filter((step) => admits(goal.slice, target, step.values));
      if (steps.length === 0 && !table.placeholder && goal.slice.size > 0) throw this.noSuchItem(goal);
      const { index = 1, count = 1 } = this.selection.shard ?? {};
      const own = count === 1 ? steps : steps.filter((_step, at) => at % count === index - 1);
      for (const step of table.placeholder ? [...own, table.placeholder] : own) this.goals.add(step);
    }
    const hasEmptyParent = target.needs.some((need) => this.tables.get(need)?.steps.length === 0);
    if (table.steps.length === 0 && !table.placeholder && !hasEmptyParent && this.isUnsliced(target))
      this.finders.build.notify(`"${target.name}" has no items`);
    this.tables.set(target, table);
    return table;
  }

  private announce(target: Target, table: TargetSteps): Promise<void> {
    const isWhole = !table.placeholder && this.isUnsliced(target) && !this.finders.build.pipeline.isTemporary;
    return this.handlers.expanded(target, table, isWhole);
  }

  private launch(target: Target, { steps, placeholder }: TargetSteps): Promise<void> {
    const all = placeholder ? [...steps, placeholder] : steps;
    return this.handlers.finish(
      this.selection.whole.has(target) ? all : all.filter((step) => this.goals.has(step)),
    );
  }

  private isUnsliced(target: Target): boolean {
    return this.selection.slices.get(target)?.[0]?.size === 0;
  }

  private async checkDimensions(target: Target): Promise<void> {
    for (const own of target.own) {
      if (
        own.kind === 'values' ||
        (!own.from.target && isConstant(own.from.path) && listingWriters(target).length === 0)
      )
        await itemsOf(this.finders, target, own, () => null, undefined);
    }
  }

  private missingInputs(target: Target): Problem[] {
    const { environment, after } = target;
    const finder = this.finders.for(target);
    const text = (template: Template): string => renderText(template, () => null);
    const copied = after.flatMap(({ reads }) => reads);
    const wanted = target.inputs
      .filter(({ without }) => without.every(isConstant))
      .flatMap((input) =>
        input.parts
          .filter(
            (part) => !part.target && !part.optional && isConstant(part.path) && !copied.includes(part.path),
          )
          .map(({ path, where }) => ({
            pattern: text(path),
            without: input.without.map(text),
            where,
            lenient: isLenient(target, input),
          })),
      );
    if (environment && 'kind' in environment) {
      for (const pattern of environment.kind.fileFields.map((field) => environment.declaration[field])) {
        if (typeof pattern === 'string')
          wanted.push({ pattern, without: [], where: environment.where, lenient: false });
      }
    }
    return wanted.flatMap(({ pattern, without, where, lenient }) =>
      finder.names(pattern, without, where, { lenient }) ? [] : finder.nothingAt(pattern, where).problems,
    );
  }

  private noSuchItem({ target, slice }: Goal): PipelineError {
    const namesOf = (dimension: string): string[] =>
      this.listed.get(dimension)?.map((item) => item.name) ?? [];
    const [dimension, wanted] = [...slice].find(([name, item]) => !namesOf(name).includes(item)) ??
      [...slice][0] ?? ['', ''];
    return usageError(
      `"${target.name}" has no step with ${dimension}=${wanted}`,
      suggest(wanted, namesOf(dimension)),
    );
  }
}

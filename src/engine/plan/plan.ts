// Turning the selected targets into steps, as early as each one's items can be known.

import { PipelineError, type Problem, usageError } from '../../errors.js';
import { isConstant, renderText, type Template } from '../../pipeline/expressions/template.js';
import type { Target } from '../../pipeline/model.js';
import { pipelineName } from '../../store/project.js';
import { suggest } from '../../text/suggest.js';
import type { Build } from '../build-state.js';
import { isLenient } from '../keys/inputs.js';
import { pruneItems, pruneTargets } from '../results/prune.js';
import type { Scheduler } from '../schedule/scheduler.js';
import type { Item, Step } from '../step.js';
import { type Expansion, expand, listingWriters, type TargetSteps } from './expand.js';
import { itemsOf } from './items.js';
import { admits, type Goal, type Selection } from './selection.js';

export class Plan {
  readonly tables = new Map<Target, TargetSteps>();
  /** The steps that were asked for, as far as they are known. */
  readonly goals = new Set<Step>();
  /** Targets that have no results in outputs/ but those of their steps. */
  readonly pruned = new Set<Target>();
  private readonly listed = new Map<string, readonly Item[]>();
  private readonly expansion: Expansion;

  constructor(
    private readonly build: Build,
    private readonly selection: Selection,
    private readonly scheduler: Scheduler,
  ) {
    this.expansion = {
      build,
      tables: this.tables,
      finish: (steps) => scheduler.finish(steps),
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
    if (this.build.writesOutputs) await pruneTargets(this.build);
    for (const [target, table] of known) await this.tidy(target, table);
    const work = known.map(([target, table]) => this.launch(target, table));
    const expanding = new Map<Target, Promise<void>>();
    for (const target of later) {
      const expanded = Promise.all(target.needs.map((need) => expanding.get(need))).then(async () => {
        const table = await this.expand(target);
        await this.tidy(target, table);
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
      if (steps.length === 0 && !table.gap && goal.slice.size > 0) throw this.noSuchItem(goal);
      const { index = 1, count = 1 } = this.selection.shard ?? {};
      const own = count === 1 ? steps : steps.filter((_step, at) => at % count === index - 1);
      for (const step of table.gap ? [...own, table.gap] : own) this.goals.add(step);
    }
    const hasEmptyParent = target.needs.some((need) => this.tables.get(need)?.steps.length === 0);
    if (table.steps.length === 0 && !table.gap && !hasEmptyParent && this.isUnsliced(target))
      this.build.notify(`"${target.name}" has no items`);
    this.tables.set(target, table);
    return table;
  }

  private async tidy(target: Target, table: TargetSteps): Promise<void> {
    const { build } = this;
    const isWhole = !table.gap && this.isUnsliced(target) && !build.pipeline.isTemporary;
    if (isWhole) await build.copies.prune(target, table);
    if (!build.writesOutputs) return;
    if (isWhole) {
      this.pruned.add(target);
      if (build.precedent?.hadSameSteps(target, table)) return;
      await pruneItems(build, target, table);
    }
    build.index.setPipeline(target.name, pipelineName(build.project));
  }

  private launch(target: Target, { steps, gap }: TargetSteps): Promise<void> {
    const all = gap ? [...steps, gap] : steps;
    return this.scheduler.finish(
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
        await itemsOf(this.build, target, own, () => null, undefined);
    }
  }

  private missingInputs(target: Target): Problem[] {
    const { environment, after } = target;
    const finder = this.build.finderFor(target);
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

// An item's name may hold a slash, so the folder of `a/b` lies in that of `a`. Their files must not meet there.

import { Fault } from '../../errors.js';
import { foldersAbove } from '../../pipeline/glob.js';
import type { Target } from '../../pipeline/model.js';
import { limitConcurrency } from '../../runtime/concurrency.js';
import type { FileEntry } from '../../store/digest.js';
import type { Build } from '../build-state.js';
import type { TargetSteps } from '../plan/expand.js';
import { idOf, type Step } from '../step.js';

export class OutputClashes {
  /** For each target, the items whose folders lie below each path. */
  private readonly below = new Map<string, Map<string, Set<string>>>();
  private readonly nested = new Map<TargetSteps, Map<Step, Step[]>>();
  private readonly kept = new WeakSet<Step>();
  private readonly oneAtATime = limitConcurrency(1);

  constructor(
    private readonly build: Build,
    private readonly stepsOf: (target: Target) => TargetSteps | undefined,
  ) {}

  /** Says that this build will not replace the files that the step has now. */
  keep(step: Step): void {
    this.kept.add(step);
  }

  /**
   * Calls `place`, having removed the files in the way that belong to steps which this build has yet to finish.
   * So only new results can clash, in whatever order the steps end. The store keeps what is removed.
   */
  withRoomFor<T>(
    step: Step,
    files: readonly FileEntry[],
    place: (isNested: boolean) => Promise<T>,
  ): Promise<T> {
    const others = this.nestedWith(step);
    if (!others) return place(false);
    return this.oneAtATime.run(async () => {
      for (const other of others)
        if (other.state === 'wanted' && !other.outcome && !this.kept.has(other))
          await this.removeFilesInTheWay(other, pathsOf(step.item, files));
      const placed = await place(true);
      if (placed) this.keep(step);
      return placed;
    });
  }

  /** Throws if the files would displace another item's. */
  check({ target, item }: Step, files: readonly FileEntry[]): void {
    if (item === '') return;
    const { index } = this.build;
    let below = this.below.get(target.name);
    if (!below) {
      if (!item.includes('/') && !index.mayHaveItemsBelow(target.name, item)) return;
      below = new Map();
      this.below.set(target.name, below);
      for (const each of index.items(target.name)) register(below, each);
    }
    register(below, item);
    for (const other of [...foldersAbove(item), ...(below.get(item) ?? [])]) {
      const theirs = index.get(target.name, other)?.files ?? [];
      const clash = clashOf(pathsOf(item, files), pathsOf(other, theirs));
      if (clash !== undefined)
        throw new Fault(
          `it and ${idOf({ target, item: other })} both need the path outputs/${target.name}/${clash}. Rename one item, or the output`,
        );
    }
  }

  /** The steps whose folders lie above or below this one's, if there are any. */
  private nestedWith(step: Step): Step[] | undefined {
    const table = this.stepsOf(step.target);
    if (!table) return undefined;
    const nested = this.nested.get(table) ?? nestedSteps(table);
    this.nested.set(table, nested);
    return nested.get(step);
  }

  private async removeFilesInTheWay({ target, item }: Step, wanted: ReadonlySet<string>): Promise<void> {
    const { index, outputs } = this.build;
    const row = index.get(target.name, item);
    const inTheWay = new Set(row?.files.filter((file) => clashOf(wanted, pathsOf(item, [file]))));
    if (!row || inTheWay.size === 0) return;
    await outputs.remove(outputs.folderOf(target.name, item), [...inTheWay]);
    const files = row.files.filter((file) => !inTheWay.has(file));
    index.set(target.name, item, { ...row, store: '', files }, index.history(target.name, item));
  }
}

function nestedSteps(table: TargetSteps): Map<Step, Step[]> {
  const nested = new Map<Step, Step[]>();
  const add = (step: Step, other: Step): void => {
    if (!nested.get(step)?.push(other)) nested.set(step, [other]);
  };
  for (const step of table.steps.filter(({ item }) => item.includes('/')))
    for (const outer of foldersAbove(step.item).flatMap((folder) => table.find(folder) ?? [])) {
      add(step, outer);
      add(outer, step);
    }
  return nested;
}

function register(below: Map<string, Set<string>>, item: string): void {
  if (!item.includes('/')) return;
  for (const folder of foldersAbove(item)) below.set(folder, (below.get(folder) ?? new Set()).add(item));
}

function pathsOf(item: string, files: readonly FileEntry[]): Set<string> {
  return new Set(files.map(({ path }) => `${item}/${path}`));
}

function clashOf(some: ReadonlySet<string>, others: ReadonlySet<string>): string | undefined {
  return firstWithin(some, others) ?? firstWithin(others, some);
}

/** One of `files` that is also one of `paths`, or would have to be a folder above one. */
function firstWithin(paths: ReadonlySet<string>, files: ReadonlySet<string>): string | undefined {
  return [...paths].flatMap((path) => [path, ...foldersAbove(path)]).find((path) => files.has(path));
}

// The last build's snapshot, when only a few of the things that it looked at have changed since.
// A step that none of those can reach is fresh, and needs no key to show it.

import type { Target } from '../../pipeline/model.js';
import { signatureOf, statIfAny } from '../../store/disk/signature.js';
import type { OutputIndex, PlacedFile } from '../../store/working-copy/output-index.js';
import { EVERYTHING, PLAN } from '../../store/working-copy/sources.js';
import { bytewise } from '../../text/order.js';
import type { Build } from '../build-state.js';
import type { TargetSteps } from '../plan/expand.js';
import type { SeenSource } from '../results/outdated-by-copies.js';
import { type Group, isReport, type Outcome, parseId, type Step } from '../step.js';
import { definitionMark, valuesMark } from './plan-marks.js';
import {
  type CheckedSnapshot,
  countSources,
  markAt,
  type RecordedTarget,
  type Snapshot,
} from './snapshot.js';

/** A fresh step's result is looked up in the index only if another step asks for it. */
export class UnchangedOutcome implements Outcome {
  declare private known: readonly PlacedFile[] | undefined;

  constructor(
    private readonly step: Step,
    private readonly rows: OutputIndex,
    /** Its position among the snapshot's steps. */
    readonly position: number,
  ) {
    this.known = undefined;
  }

  get status(): 'fresh' {
    return 'fresh';
  }

  get reason(): string {
    return '';
  }

  get files(): readonly PlacedFile[] | undefined {
    this.known ??= this.rows.get(this.step.target.name, this.step.item)?.files;
    return this.known;
  }
}

/** Fewer look-ups than this are cheaper as searches than with an index of every source. */
const SEARCHES = 8;

interface EarlierTarget extends RecordedTarget {
  /** The position of its first step. */
  readonly first: number;
  /** The position of the step that was looked up last. Steps mostly come in order. */
  last: number;
  /** A change reaches all of its steps. Undefined until this build has planned them. */
  isReached?: boolean;
  /** It has the items that it had, with the same values, so none has joined or left a group. */
  hasSameSteps?: boolean;
}

export class UnchangedSteps {
  readonly snapshot: Snapshot;
  readonly readers: readonly string[];
  readonly items: readonly string[];
  readonly values: readonly string[];
  /** Where each step's outputs start among the snapshot's paths, and then where they end. */
  readonly starts: Uint32Array;
  /** The sources that have changed, by position. */
  readonly changed: ReadonlySet<number>;
  /** False if any step may have changed. */
  readonly usable: boolean;
  private readonly changedReaders: ReadonlySet<string>;
  private readonly targets = new Map<string, EarlierTarget>();
  /** The positions of the steps that have a changed source or output. */
  private readonly reached = new Set<number>();
  /** The steps that are new, or whose items have other values. */
  private readonly replanned = new Set<Step>();
  private readonly groups = new Map<Group, boolean>();
  private lookups = 0;
  private sourcePositions: Map<string, number> | undefined;

  constructor(
    { snapshot, changed }: CheckedSnapshot,
    private readonly build: Build,
  ) {
    const { counts } = snapshot;
    const sources = countSources(snapshot);
    this.snapshot = snapshot;
    this.readers = snapshot.readers.split('\0');
    this.items = snapshot.items.split('\0');
    this.values = snapshot.values.split('\0');
    this.changed = new Set(changed);
    this.changedReaders = new Set(changed.flatMap((index) => this.readers[index]?.split('\t') ?? []));
    this.usable = !this.changedReaders.has(EVERYTHING) && !this.changedReaders.has('');

    this.starts = new Uint32Array(counts.length + 1).fill(sources, 0, 1);
    const outputs = changed.filter((index) => index >= sources).reverse();
    for (let step = 0, end = sources; step < counts.length; step++) {
      end += counts[step] ?? 0;
      this.starts[step + 1] = end;
      for (; (outputs.at(-1) ?? end) < end; outputs.pop()) this.reached.add(step);
    }
    let first = 0;
    for (const target of snapshot.targets) {
      this.targets.set(target.name, { ...target, first, last: first - 1 });
      first += target.steps;
    }
    for (const reader of this.changedReaders) {
      const { target, item } = parseId(reader);
      const earlier = this.targets.get(target);
      if (earlier && item !== '') this.reached.add(this.positionOf(earlier, item));
    }
  }

  /**
   * Compares a target's steps with those that it had. Call it before any of them is decided, and after it was
   * called for the target's parents. Gives the items that are gone, if all that the target had are known.
   */
  compare(target: Target, { steps }: TargetSteps): readonly string[] | undefined {
    const earlier = this.targets.get(target.name);
    if (!earlier) {
      for (const step of steps) this.replanned.add(step);
      return undefined;
    }
    const gone: string[] = [];
    const replannedBefore = this.replanned.size;
    let next = earlier.first;
    for (const step of steps) {
      const position = this.positionOf(earlier, step.item);
      if (position < 0 || valuesMark(step) !== this.values[position] || this.hasReplannedParent(step))
        this.replanned.add(step);
      for (; next <= position; next++) if (next < position) gone.push(this.items[next] ?? '');
    }
    for (; next < earlier.first + earlier.steps; next++) gone.push(this.items[next] ?? '');
    earlier.hasSameSteps = gone.length === 0 && this.replanned.size === replannedBefore;
    earlier.last = earlier.first - 1;
    earlier.isReached =
      this.changedReaders.has(target.name) ||
      definitionMark(target, this.build) !== earlier.definition ||
      // A report tells what ran before it, copies are read from the disk, and data is compared among all steps.
      isReport(target) ||
      target.after.length > 0 ||
      (target.versioned.length > 0 && this.changedReaders.has(PLAN));
    return earlier.whole ? gone : undefined;
  }

  /** Call it once all that the step needs is done. */
  outcomeOf(step: Step): UnchangedOutcome | undefined {
    const earlier = this.targets.get(step.target.name);
    if (earlier?.isReached !== false || this.replanned.has(step)) return undefined;
    const position = this.positionOf(earlier, step.item);
    if (position < 0 || this.reached.has(position)) return undefined;
    for (const parent of step.parents) if (!this.hasSameResult(parent)) return undefined;
    for (let at = 0; at < step.groups.length; at++)
      if (!this.hasSameMembers(step.groups[at], step.target.gathers[at]?.from.target)) return undefined;
    return new UnchangedOutcome(step, this.build.index, position);
  }

  /** Whether the unchanged steps were made from another version of a file. */
  sawOtherVersion(path: string, digest: string): boolean {
    const index = this.sourcePosition(path);
    if (index < 0 || this.changed.has(index)) return false;
    const mark = markAt(this.snapshot, index);
    return /[x-]$/.test(mark) && !mark.startsWith(digest);
  }

  /** The sources that the last build used, and that have not changed. */
  *sources(): Iterable<SeenSource> {
    const { paths, signatures } = this.snapshot;
    for (let index = 0; index < countSources(this.snapshot); index++) {
      const mark = markAt(this.snapshot, index);
      const isUnread = /[x-]$/.test(mark) && this.readers[index] === '';
      const listing = /[/fd]$/.test(mark) ? mark.slice(0, -1).trim() : undefined;
      if (!isUnread && !this.changed.has(index))
        yield { path: paths[index] ?? '', signature: signatures[index], listing };
    }
  }

  /** The outputs of those among the steps that were found unchanged, if they are no longer as they were. */
  changedOutputs(steps: readonly Step[]): string[] {
    const { paths, signatures } = this.snapshot;
    const changed: string[] = [];
    for (const { outcome } of steps) {
      if (!(outcome instanceof UnchangedOutcome)) continue;
      for (
        let index = this.starts[outcome.position] ?? 0;
        index < (this.starts[outcome.position + 1] ?? 0);
        index++
      ) {
        const path = paths[index] ?? '';
        if (signatureOf(statIfAny(`${this.build.project.root}/${path}`)) !== signatures[index])
          changed.push(path);
      }
    }
    return changed;
  }

  private hasReplannedParent({ parents }: Step): boolean {
    return this.replanned.size > 0 && parents.some((parent) => this.replanned.has(parent));
  }

  /** No build has written to the index since the snapshot, so a step that is fresh has the result that it had then. */
  private hasSameResult(step: Step): boolean {
    const { outcome } = step;
    if (outcome instanceof UnchangedOutcome) return true;
    return outcome?.status === 'fresh' && !outcome.notDownloaded && !this.replanned.has(step);
  }

  private hasSameMembers(group: Group | undefined, gathered: Target | undefined): boolean {
    const earlier = gathered && this.targets.get(gathered.name);
    if (!group || group.placeholder || !earlier?.whole || !earlier.hasSameSteps) return false;
    const isSame = this.groups.get(group) ?? group.steps.every((member) => this.hasSameResult(member));
    this.groups.set(group, isSame);
    return isSame;
  }

  /** -1 if the target did not have the item. */
  private positionOf(earlier: EarlierTarget, item: string): number {
    let [low, high] = [earlier.first, earlier.first + earlier.steps];
    if (earlier.last + 1 < high && this.items[earlier.last + 1] === item) return ++earlier.last;
    while (low < high) {
      const middle = (low + high) >> 1;
      const order = bytewise(this.items[middle] ?? '', item);
      if (order === 0) {
        earlier.last = middle;
        return middle;
      }
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return -1;
  }

  /** The position of a file's content among the sources, or -1. */
  private sourcePosition(path: string): number {
    const { paths } = this.snapshot;
    const isContent = (index: number): boolean => /[x-]$/.test(markAt(this.snapshot, index));
    if (++this.lookups <= SEARCHES) {
      let index = paths.indexOf(path);
      while (index >= 0 && !isContent(index)) index = paths.indexOf(path, index + 1);
      return index;
    }
    if (!this.sourcePositions) {
      this.sourcePositions = new Map();
      for (let index = 0; index < countSources(this.snapshot); index++)
        if (isContent(index)) this.sourcePositions.set(paths[index] ?? '', index);
    }
    return this.sourcePositions.get(path) ?? -1;
  }
}

// The last build's snapshot, when only the content of a few inputs or outputs has changed since.
// A step that none of those can reach is fresh, and needs no key to show it.

import type { Target } from '../../pipeline/model.js';
import type { OutputIndex, PlacedFile } from '../../store/working-copy/output-index.js';
import type { TargetSteps } from '../plan/expand.js';
import type { SeenSource } from '../results/outdated-by-copies.js';
import type { Outcome, Step } from '../step.js';
import { type CheckedSnapshot, MARK_LENGTH, type Snapshot } from './snapshot.js';
import { EVERYTHING } from './source-dependents.js';

/** A fresh step's result is looked up in the index only if another step asks for it. */
export class UnchangedOutcome implements Outcome {
  readonly status = 'fresh';
  readonly reason = '';

  constructor(
    private readonly step: Step,
    private readonly rows: OutputIndex,
    /** Where its outputs are among the snapshot's paths. */
    readonly start: number,
    readonly count: number,
  ) {}

  private known: readonly PlacedFile[] | undefined;

  get files(): readonly PlacedFile[] | undefined {
    this.known ??= this.rows.get(this.step.target.name, this.step.item)?.files;
    return this.known;
  }
}

interface Steps {
  /** The position of each among the snapshot's steps. Those that a change reaches are left out. */
  readonly positions: Map<string, number>;
  readonly whole: boolean;
}

export class UnchangedSteps {
  readonly snapshot: Snapshot;
  readonly readers: readonly string[];
  /** The sources that have changed, by position. */
  readonly changed: ReadonlySet<number>;
  /** False if the plan itself may have changed. */
  readonly usable: boolean;
  private readonly targets = new Map<string, Steps>();
  private readonly starts: Uint32Array;
  private readonly reached = new Set<number>();
  private positions: Map<string, number> | undefined;

  constructor({ snapshot, changed }: CheckedSnapshot) {
    const { counts, marks } = snapshot;
    const sources = marks.length / MARK_LENGTH;
    this.snapshot = snapshot;
    this.readers = snapshot.readers.split('\0');
    this.changed = new Set(changed);
    const readers = changed
      .filter((index) => index < sources)
      .flatMap((index) => this.readers[index]?.split('\t') ?? []);
    this.usable = !readers.includes(EVERYTHING) && !readers.includes('');
    this.starts = new Uint32Array(counts.length);
    if (!this.usable) return;

    const outputs = changed.filter((index) => index >= sources).reverse();
    for (let step = 0, start = sources; step < counts.length; step++) {
      this.starts[step] = start;
      start += counts[step] ?? 0;
      for (; (outputs.at(-1) ?? start) < start; outputs.pop()) this.reached.add(step);
    }
    const items = snapshot.items.split('\0');
    let position = 0;
    for (const [name, steps, whole] of snapshot.targets) {
      const positions = new Map<string, number>();
      for (const end = position + steps; position < end; position++)
        positions.set(items[position] ?? '', position);
      if (!readers.includes(name)) this.targets.set(name, { positions, whole });
    }
    for (const reader of readers) {
      const colon = reader.indexOf(':');
      if (colon > 0)
        this.reached.add(
          this.targets.get(reader.slice(0, colon))?.positions.get(reader.slice(colon + 1)) ?? -1,
        );
    }
  }

  /**
   * A step's parents must be unchanged too, and not merely fresh: an item's column can pass through a parent
   * that does not use it. A gather always needs a key, since a member may have left its group.
   */
  outcomeOf(step: Step, rows: OutputIndex): UnchangedOutcome | undefined {
    const position = this.targets.get(step.target.name)?.positions.get(step.item);
    if (position === undefined || this.reached.has(position) || step.groups.length > 0) return undefined;
    for (const parent of step.parents) if (!(parent.outcome instanceof UnchangedOutcome)) return undefined;
    return new UnchangedOutcome(step, rows, this.starts[position] ?? 0, this.snapshot.counts[position] ?? 0);
  }

  /** Whether the unchanged steps were made from another version of a file. */
  sawOtherVersion(path: string, digest: string): boolean {
    const { paths, marks } = this.snapshot;
    if (!this.positions) {
      this.positions = new Map();
      for (let index = 0; index < marks.length / MARK_LENGTH; index++)
        this.positions.set(paths[index] ?? '', index);
    }
    const index = this.positions.get(path);
    if (index === undefined || this.changed.has(index)) return false;
    const mark = marks.slice(index * MARK_LENGTH, (index + 1) * MARK_LENGTH);
    return /[x-]$/.test(mark) && !mark.startsWith(digest);
  }

  /** The sources that the last build used. */
  *sources(): Iterable<SeenSource> {
    const { paths, marks, signatures } = this.snapshot;
    for (let index = 0; index < marks.length / MARK_LENGTH; index++) {
      const mark = marks.slice(index * MARK_LENGTH, (index + 1) * MARK_LENGTH);
      const isUnread = /[x-]$/.test(mark) && this.readers[index] === '';
      const listing = /[/d]$/.test(mark) ? mark.slice(0, -1).trim() : undefined;
      if (!isUnread) yield { path: paths[index] ?? '', signature: signatures[index], listing };
    }
  }

  /** Whether the target had these very steps, and no others. */
  hadSameSteps(target: Target, { steps }: TargetSteps): boolean {
    const { positions, whole } = this.targets.get(target.name) ?? {};
    return !!whole && positions?.size === steps.length && steps.every(({ item }) => positions.has(item));
  }
}

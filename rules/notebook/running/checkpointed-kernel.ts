// A kernel that can go back. It remembers the cells that it has run, and runs one again only if
// something before it is different. Going back is from a checkpoint where a fork was safe, and by
// running the cells in between where it was not.

import type { Value } from '../../../src/index.js';
import type { Json } from '../../lib/json.js';
import type { Notebook } from '../reading/document.js';
import type { CellError } from '../records.js';
import type { CellEnd } from './kernel.js';
import { Pass, type RunCell } from './run-cells.js';
import type { Execution, Room, Runner, Written } from './runner.js';

export interface Checkpoints {
  /** `replay` if a fork was not to be had at some point. */
  readonly method: 'fork' | 'replay';
  readonly reason: string | null;
}

interface Terms {
  /** Files to load into each kernel. */
  readonly loaded: readonly URL[];
  /** `sparing` makes no checkpoint that would save next to no time. */
  readonly checkpoints: 'each cell' | 'sparing' | 'none';
  readonly memory: number;
  log(text: string): void;
}

interface Played {
  readonly code: string;
  readonly end: Extract<CellEnd, { kind: 'done' }>;
  readonly heard: readonly (readonly [string, Json])[];
  readonly seconds: number;
}

const FORKS_FILE = new URL('./forks.py', import.meta.url);
const MOST_CHECKPOINTS = 6;
const WORTH_SECONDS = 0.5;
const MOST_HEARD = 2000;
const KILLED = 137;

export class Playground {
  private readonly trail: Played[] = [];
  /** How many cells of the trail the caller has been through. */
  private cursor = 0;
  private room: Room | undefined;
  /** How many the kernel has been through. Undefined if its state is none of the trail's. */
  private live: number | undefined;
  /** The sizes of the checkpoints, by how many cells come before them. */
  private readonly saved = new Map<number, number>();
  /** The kernel is no copy, and has run this pass's cells and no others. */
  private pristine = false;
  private forking: boolean;
  private unsafe: string | undefined;
  /** Seconds spent on checkpoints and on starting kernels. */
  private overhead = 0;

  constructor(
    private readonly runner: Runner,
    private readonly terms: Terms,
  ) {
    this.forking = terms.checkpoints !== 'none';
    if (!this.forking) this.unsafe = 'checkpoints are switched off';
  }

  get checkpoints(): Checkpoints {
    return { method: this.unsafe === undefined ? 'fork' : 'replay', reason: this.unsafe ?? null };
  }

  /** How long the cells so far took. */
  get seconds(): number {
    return this.secondsBetween(0, this.cursor);
  }

  /** The next `run` is of the first cell. */
  async rewind(): Promise<void> {
    if (!this.forking) await this.close();
    this.cursor = 0;
    this.pristine = false;
  }

  /**
   * A pass from the top. If it happens to get through in a fresh kernel it is as good as any run,
   * and only then does it have `written`.
   */
  async rehearse(notebook: Notebook, stopsAt: (error: CellError) => boolean): Promise<Execution> {
    await this.rewind();
    this.overhead = 0;
    const pass = new Pass(notebook.cells, this.terms.log);
    const end = await pass.run(this.run, stopsAt);
    pass.seconds = Math.max(0, pass.seconds - this.overhead);
    const whole = this.pristine && !pass.errors.some(stopsAt);
    return this.runner.outcome(notebook, pass, end, whole ? await this.close(true) : undefined);
  }

  /** Goes through these cells from the top. */
  async walk(cells: readonly string[]): Promise<void> {
    this.cursor = 0;
    for (const code of cells) if ((await this.run(code)).kind !== 'done') return;
  }

  readonly run: RunCell = async (code, hear) => {
    const known = this.trail[this.cursor];
    if (known?.code === code) {
      this.cursor++;
      for (const [kind, content] of known.heard) hear?.(kind, content);
      return known.end;
    }
    await this.forget(this.cursor);
    const room = await this.arrive();
    if ('kind' in room) return room;
    await this.checkpoint(room, this.cursor, this.terms.checkpoints === 'sparing');
    if (room.kernel.hasEnded && this.forking)
      return this.without('a checkpoint ended the kernel', code, hear);
    const heard: [string, Json][] = [];
    const began = performance.now();
    const end = await room.runCell(code, (kind, content) => {
      if (heard.length < MOST_HEARD || kind === 'error') heard.push([kind, content]);
      hear?.(kind, content);
    });
    if (end.kind === 'done') {
      this.live = this.cursor = this.trail.push({
        code,
        end,
        heard,
        seconds: (performance.now() - began) / 1000,
      });
      return end;
    }
    this.live = undefined;
    const crowded =
      end.kind === 'stopped' ? end.limit === 'memory' : end.kind === 'died' && end.exitCode === KILLED;
    return crowded && this.saved.size > 0
      ? this.without('the memory limit leaves no room for a copy of the kernel', code, hear)
      : end;
  };

  /** A question to a loaded file, which is trusted to change nothing that matters. */
  async ask(code: string, timeout?: number): Promise<Value | undefined> {
    const room = await this.arrive();
    this.pristine = false;
    if ('kind' in room) return undefined;
    const { answer, end } = await room.kernel.ask(code, timeout);
    if (end.kind !== 'done') this.live = undefined;
    return answer;
  }

  /** Lends out the kernel as the cells so far have left it. Nothing that `work` does to it lasts. */
  async aside<T>(work: (room: Room) => Promise<T>): Promise<T | CellEnd> {
    const room = await this.arrive();
    if ('kind' in room) return room;
    await this.checkpoint(room, this.cursor, false);
    this.live = undefined;
    this.pristine = false;
    return work(room);
  }

  /** Frees its memory, and any GPU. With `keep`, gives the files that the kernel wrote. */
  async close(keep = false): Promise<Written | undefined> {
    this.trail.length = this.cursor = 0;
    return this.leave(keep);
  }

  /** What checkpoints cause is not the notebook's fault, so the cell is run again with none. */
  private async without(reason: string, ...cell: Parameters<RunCell>): Promise<CellEnd> {
    this.forking = false;
    this.note(reason);
    await this.leave();
    return this.run(...cell);
  }

  private async leave(keep = false): Promise<Written | undefined> {
    const { room } = this;
    this.room = this.live = undefined;
    this.saved.clear();
    return room?.close(keep);
  }

  /** Brings the kernel to the cursor. Gives how it ended instead, if it cannot get there. */
  private async arrive(): Promise<Room | CellEnd> {
    if (this.room?.kernel.hasEnded) await this.leave();
    const nearest = Math.max(-1, ...[...this.saved.keys()].filter((at) => at <= this.cursor));
    if (this.live === undefined || this.live > this.cursor || this.live < nearest) {
      this.pristine = false;
      if (nearest >= 0 && (await this.room?.kernel.resume(nearest))) this.live = nearest;
      else {
        if (nearest >= 0) this.note('a checkpoint could not be resumed');
        await this.leave();
      }
    }
    const room = this.room ?? (await this.open());
    if ('kind' in room) return room;
    for (let at = this.live ?? 0; at < this.cursor; this.live = ++at) {
      await this.checkpoint(room, at, true);
      const end = await room.runCell(this.trail[at]?.code ?? '');
      if (end.kind === 'done') continue;
      this.live = undefined;
      return end;
    }
    return room;
  }

  private async open(): Promise<Room | CellEnd> {
    const began = performance.now();
    const room = await this.runner.open(this.forking);
    if ('kind' in room) return room;
    for (const file of [...this.terms.loaded, ...(this.forking ? [FORKS_FILE] : [])])
      await room.kernel.load(file);
    this.overhead += (performance.now() - began) / 1000;
    this.room = room;
    this.live = 0;
    this.pristine = this.cursor === 0;
    return room;
  }

  private async checkpoint(room: Room, at: number, sparing: boolean): Promise<void> {
    const last = Math.max(-1, ...[...this.saved.keys()].filter((each) => each <= at));
    if (!this.forking || last === at) return;
    if (sparing && last >= 0 && this.secondsBetween(last, at) < WORTH_SECONDS) return;
    const began = performance.now();
    const made = await room.kernel.freeze(at);
    if (typeof made === 'string') this.note(made);
    else this.saved.set(at, made);
    await this.thin(at);
    this.overhead += (performance.now() - began) / 1000;
  }

  /** Drops those that spare the least time, but not the newest, nor the one before the first error. */
  private async thin(newest: number): Promise<void> {
    const failing = this.trail.findIndex(({ end }) => end.error);
    for (;;) {
      const all = [...this.saved.keys()].sort((a, b) => a - b);
      const bytes = [...this.saved.values()].reduce((sum, size) => sum + size, 0);
      if (all.length <= MOST_CHECKPOINTS && bytes <= this.terms.memory / 2) return;
      const [least] = all
        .map((at, index) => ({ at, spares: this.secondsBetween(all[index - 1] ?? 0, at) + Number(at === 0) }))
        .filter(({ at }) => at !== newest && at !== failing)
        .sort((a, b) => a.spares - b.spares);
      if (!least) return;
      await this.drop(least.at);
    }
  }

  private async forget(from: number): Promise<void> {
    this.trail.length = from;
    if ((this.live ?? 0) > from) this.live = undefined;
    for (const at of [...this.saved.keys()]) if (at > from) await this.drop(at);
  }

  private async drop(at: number): Promise<void> {
    this.saved.delete(at);
    await this.room?.kernel.drop(at);
  }

  private secondsBetween(from: number, to: number): number {
    return this.trail.slice(from, to).reduce((sum, { seconds }) => sum + seconds, 0);
  }

  private note(reason: string): void {
    if (reason !== this.unsafe) this.terms.log(`no checkpoint, so going back runs cells again: ${reason}`);
    this.unsafe = reason;
  }
}

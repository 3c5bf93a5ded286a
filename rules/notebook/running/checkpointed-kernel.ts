// A kernel that can be rewound to an earlier cell. It remembers the cells that it has run, and runs one again
// only if an earlier one has changed. It rewinds to a checkpoint (a fork of the kernel) where forking was safe,
// and otherwise by running the earlier cells again.

import type { Value } from '../../../src/index.js';
import type { Json } from '../../lib/json.js';
import type { Notebook } from '../reading/document.js';
import type { CellError } from '../records.js';
import type { CellEnd } from './kernel.js';
import { NotebookPass, type RunCell } from './run-cells.js';
import type { Execution, NotebookRunner, OpenKernel, WrittenFiles } from './runner.js';

export interface Checkpoints {
  /** `replay` if forking was impossible at some point. */
  readonly method: 'fork' | 'replay';
  readonly reason: string | null;
}

interface Options {
  /** Files to load into each kernel. */
  readonly loaded: readonly URL[];
  /** `sparing` skips a checkpoint that would save almost no time. */
  readonly checkpoints: 'each cell' | 'sparing' | 'none';
  readonly memory: number;
  log(text: string): void;
}

interface FinishedCell {
  readonly code: string;
  readonly end: Extract<CellEnd, { kind: 'done' }>;
  readonly messages: readonly (readonly [string, Json])[];
  readonly seconds: number;
}

const FORKS_FILE = new URL('./forks.py', import.meta.url);
const MAX_CHECKPOINTS = 6;
const MIN_SECONDS_SAVED = 0.5;
const MAX_MESSAGES = 2000;
const SIGKILL_STATUS = 137;

export class CheckpointedKernel {
  private readonly history: FinishedCell[] = [];
  /** How many cells of `history` the caller has been through. */
  private cursor = 0;
  private opened: OpenKernel | undefined;
  /** How many of them the kernel has run. Undefined if its state matches no point in `history`. */
  private cellsInKernel: number | undefined;
  /** Each checkpoint's size in bytes, by the number of cells before it. */
  private readonly checkpointSizes = new Map<number, number>();
  /** The kernel is not a fork, and has run this pass's cells and nothing else. */
  private isFreshRun = false;
  private forking: boolean;
  private whyNoFork: string | undefined;
  /** Seconds spent on checkpoints and on starting kernels. */
  private overhead = 0;

  constructor(
    private readonly runner: NotebookRunner,
    private readonly options: Options,
  ) {
    this.forking = options.checkpoints !== 'none';
    if (!this.forking) this.whyNoFork = 'checkpoints are switched off';
  }

  get checkpoints(): Checkpoints {
    return { method: this.whyNoFork === undefined ? 'fork' : 'replay', reason: this.whyNoFork ?? null };
  }

  /** How long the cells so far took. */
  get seconds(): number {
    return this.secondsBetween(0, this.cursor);
  }

  /** The next `run` is of the first cell. */
  async rewind(): Promise<void> {
    if (!this.forking) await this.close();
    this.cursor = 0;
    this.isFreshRun = false;
  }

  /**
   * Runs the notebook from the top, skipping cells whose result is known. The result has `written` only if
   * every cell happened to run in a fresh kernel, which makes it equal to a normal run.
   */
  async runFromTop(notebook: Notebook, stopsAt: (error: CellError) => boolean): Promise<Execution> {
    await this.rewind();
    this.overhead = 0;
    const pass = new NotebookPass(notebook.cells, this.options.log);
    const end = await pass.run(this.run, stopsAt, this.runner.showCell);
    pass.seconds = Math.max(0, pass.seconds - this.overhead);
    const whole = this.isFreshRun && !pass.errors.some(stopsAt);
    return this.runner.outcome(notebook, pass, end, whole ? await this.close(true) : undefined);
  }

  /** Brings the kernel to the state after these cells. */
  async advanceThrough(cells: readonly string[]): Promise<void> {
    this.cursor = 0;
    for (const code of cells) if ((await this.run(code)).kind !== 'done') return;
  }

  readonly run: RunCell = async (code, onMessage) => {
    const known = this.history[this.cursor];
    if (known?.code === code) {
      this.cursor++;
      for (const [kind, content] of known.messages) onMessage?.(kind, content);
      return known.end;
    }
    await this.forgetFrom(this.cursor);
    const opened = await this.reachCursor();
    if ('kind' in opened) return opened;
    await this.checkpoint(opened, this.cursor, this.options.checkpoints === 'sparing');
    if (opened.kernel.hasEnded && this.forking)
      return this.retryWithoutForks('a checkpoint ended the kernel', code, onMessage);
    const messages: [string, Json][] = [];
    const began = performance.now();
    const end = await opened.runCell(code, (kind, content) => {
      if (messages.length < MAX_MESSAGES || kind === 'error') messages.push([kind, content]);
      onMessage?.(kind, content);
    });
    if (end.kind === 'done') {
      this.cellsInKernel = this.cursor = this.history.push({
        code,
        end,
        messages,
        seconds: (performance.now() - began) / 1000,
      });
      return end;
    }
    this.cellsInKernel = undefined;
    const outOfMemory =
      end.kind === 'stopped'
        ? end.limit === 'memory'
        : end.kind === 'died' && end.exitCode === SIGKILL_STATUS;
    return outOfMemory && this.checkpointSizes.size > 0
      ? this.retryWithoutForks('the memory limit leaves no room for a copy of the kernel', code, onMessage)
      : end;
  };

  /** Calls into one of the `loaded` files, which must not change the notebook's state. */
  async ask(code: string, timeout?: number): Promise<Value | undefined> {
    const opened = await this.reachCursor();
    this.isFreshRun = false;
    if ('kind' in opened) return undefined;
    const { answer, end } = await opened.kernel.ask(code, timeout);
    if (end.kind !== 'done') this.cellsInKernel = undefined;
    return answer;
  }

  /** Gives `work` the kernel in its current state. Whatever `work` changes is undone afterwards. */
  async runAndUndo<T>(work: (opened: OpenKernel) => Promise<T>): Promise<T | CellEnd> {
    const opened = await this.reachCursor();
    if ('kind' in opened) return opened;
    await this.checkpoint(opened, this.cursor, false);
    this.cellsInKernel = undefined;
    this.isFreshRun = false;
    return work(opened);
  }

  /** Frees its memory, and any GPU. With `keep`, gives the files that the kernel wrote. */
  async close(keep = false): Promise<WrittenFiles | undefined> {
    this.history.length = this.cursor = 0;
    return this.closeKernel(keep);
  }

  /** A failure caused by checkpoints is not the notebook's fault, so the cell is run again without them. */
  private async retryWithoutForks(reason: string, ...cell: Parameters<RunCell>): Promise<CellEnd> {
    this.forking = false;
    this.noteNoFork(reason);
    await this.closeKernel();
    return this.run(...cell);
  }

  private async closeKernel(keep = false): Promise<WrittenFiles | undefined> {
    const { opened } = this;
    this.opened = this.cellsInKernel = undefined;
    this.checkpointSizes.clear();
    return opened?.close(keep);
  }

  /** Brings the kernel to the state at the cursor. If the kernel ends on the way, gives how it ended. */
  private async reachCursor(): Promise<OpenKernel | CellEnd> {
    if (this.opened?.kernel.hasEnded) await this.closeKernel();
    const nearest = Math.max(-1, ...[...this.checkpointSizes.keys()].filter((at) => at <= this.cursor));
    if (
      this.cellsInKernel === undefined ||
      this.cellsInKernel > this.cursor ||
      this.cellsInKernel < nearest
    ) {
      this.isFreshRun = false;
      if (nearest >= 0 && (await this.opened?.kernel.resume(nearest))) this.cellsInKernel = nearest;
      else {
        if (nearest >= 0) this.noteNoFork('a checkpoint could not be resumed');
        await this.closeKernel();
      }
    }
    const opened = this.opened ?? (await this.open());
    if ('kind' in opened) return opened;
    for (let at = this.cellsInKernel ?? 0; at < this.cursor; this.cellsInKernel = ++at) {
      await this.checkpoint(opened, at, true);
      const end = await opened.runCell(this.history[at]?.code ?? '');
      if (end.kind === 'done') continue;
      this.cellsInKernel = undefined;
      return end;
    }
    return opened;
  }

  private async open(): Promise<OpenKernel | CellEnd> {
    const began = performance.now();
    const opened = await this.runner.open(this.forking);
    if ('kind' in opened) return opened;
    for (const file of [...this.options.loaded, ...(this.forking ? [FORKS_FILE] : [])])
      await opened.kernel.load(file);
    this.overhead += (performance.now() - began) / 1000;
    this.opened = opened;
    this.cellsInKernel = 0;
    this.isFreshRun = this.cursor === 0;
    return opened;
  }

  private async checkpoint(opened: OpenKernel, at: number, sparing: boolean): Promise<void> {
    const last = Math.max(-1, ...[...this.checkpointSizes.keys()].filter((each) => each <= at));
    if (!this.forking || last === at) return;
    if (sparing && last >= 0 && this.secondsBetween(last, at) < MIN_SECONDS_SAVED) return;
    const began = performance.now();
    const made = await opened.kernel.freeze(at);
    if (typeof made === 'string') this.noteNoFork(made);
    else this.checkpointSizes.set(at, made);
    await this.dropExtraCheckpoints(at);
    this.overhead += (performance.now() - began) / 1000;
  }

  /** Drops the checkpoints that save the least time, but keeps the newest and the one before the first error. */
  private async dropExtraCheckpoints(newest: number): Promise<void> {
    const failing = this.history.findIndex(({ end }) => end.error);
    for (;;) {
      const all = [...this.checkpointSizes.keys()].sort((a, b) => a - b);
      const bytes = [...this.checkpointSizes.values()].reduce((sum, size) => sum + size, 0);
      if (all.length <= MAX_CHECKPOINTS && bytes <= this.options.memory / 2) return;
      const [least] = all
        .map((at, index) => ({
          at,
          secondsSaved: this.secondsBetween(all[index - 1] ?? 0, at) + Number(at === 0),
        }))
        .filter(({ at }) => at !== newest && at !== failing)
        .sort((a, b) => a.secondsSaved - b.secondsSaved);
      if (!least) return;
      await this.drop(least.at);
    }
  }

  private async forgetFrom(from: number): Promise<void> {
    this.history.length = from;
    if ((this.cellsInKernel ?? 0) > from) this.cellsInKernel = undefined;
    for (const at of [...this.checkpointSizes.keys()]) if (at > from) await this.drop(at);
  }

  private async drop(at: number): Promise<void> {
    this.checkpointSizes.delete(at);
    await this.opened?.kernel.drop(at);
  }

  private secondsBetween(from: number, to: number): number {
    return this.history.slice(from, to).reduce((sum, { seconds }) => sum + seconds, 0);
  }

  private noteNoFork(reason: string): void {
    if (reason !== this.whyNoFork)
      this.options.log(`no checkpoint, so going back runs cells again: ${reason}`);
    this.whyNoFork = reason;
  }
}

// What to do about one step: nothing, restore it, or run it.

import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.js';
import { BudgetSpent } from '../llm/models.js';
import { copyChecked } from '../store/blobs.js';
import { isFolderEntry } from '../store/digest.js';
import type { Supplier } from '../store/outputs.js';
import { type Marks, type Result, readResult } from '../store/results.js';
import type { Row } from '../store/rows.js';
import { statIfAny, UNSURE } from '../store/signature.js';
import { Unanswered } from './answers.js';
import { attempt } from './attempt.js';
import { hindrance } from './conditions.js';
import type { Build } from './context.js';
import { Environments } from './environments.js';
import { itemise, summarise } from './explain.js';
import { Inputs } from './inputs.js';
import { type Job, type Planner, prepareJob, treesOf } from './job.js';
import { removeResult } from './prune.js';
import { SourceChanged } from './stage.js';
import { idOf, type Outcome, type Step, UNLISTED } from './step.js';

const REHASHES = 3;
const STOPPED: Outcome = {
  status: 'blocked',
  reason: 'the build stopped at a failure (-k goes on)',
  cutShort: true,
};
const INTERRUPTED: Outcome = { status: 'blocked', reason: 'the build was interrupted', cutShort: true };

export class Rebuilder {
  /** Set to start no more steps. Those that are running finish. */
  stopped = false;
  readonly savings = { steps: 0, seconds: 0 };
  private readonly planner: Planner;
  /** The first step of this build to need each key. Others with that key wait for it. */
  private readonly leaders = new Map<string, Promise<Outcome> | Step>();

  constructor(
    private readonly build: Build,
    private readonly isForced: (step: Step) => boolean,
    private readonly onFailure: (step: Step) => void,
  ) {
    this.planner = { build, inputs: new Inputs(build), environments: new Environments(build) };
  }

  decide(step: Step, rehashes = 0): Outcome | Promise<Outcome> {
    const { build } = this;
    try {
      if (build.signal.aborted) return INTERRUPTED;
      const carried = build.precedent?.carry(step, build.rows);
      if (carried) return carried;
      const hindered = hindrance(step, build);
      if (hindered) return hindered.status === 'omitted' ? this.omit(step, hindered) : hindered;
      const job = prepareJob(step, this.planner);
      if (job instanceof Promise) {
        return job.then(
          () => this.decide(step, rehashes),
          (error) => this.failure(step, error),
        );
      }
      build.readers.note(job);
      const row = build.rows.get(step.target.name, step.item);
      if (row && this.isCurrent(job, row) && build.outputs.untouched(this.folderOf(step), row.files)) {
        return { status: 'fresh', reason: '', files: row.files, key: row.key };
      }
      return this.update(job, row).catch((error) => {
        if (!(error instanceof SourceChanged) || rehashes === REHASHES) return this.failure(step, error);
        this.planner.inputs.forget();
        return this.decide(step, rehashes + 1);
      });
    } catch (error) {
      return this.failure(step, error);
    }
  }

  private isCurrent(job: Job, row: Row): boolean {
    return (
      row.key === job.key && row.store === this.build.store.id && this.objection(job, row.marks) === undefined
    );
  }

  /** Why a result with the right key still will not do. */
  private objection(job: Job, { limit, asked, tags }: Marks): string | undefined {
    const { options } = this.build;
    if (options.force && this.isForced(job.step)) return 'forced';
    if (asked && options.refresh) return 'refreshed';
    const label = tags?.find((tag) => options.retry?.includes(tag));
    if (label !== undefined) return `retried: ${label}`;
    if (limit && (job.limits[limit.name] ?? Number.POSITIVE_INFINITY) > limit.value)
      return `it had reached a lower ${limit.name} limit`;
    return undefined;
  }

  private async update(job: Job, row: Row | undefined): Promise<Outcome> {
    const { build } = this;
    const { step, key } = job;
    let damage: string | undefined;
    if (row && this.isCurrent(job, row)) {
      const files = await build.disk.run(() => build.outputs.verify(this.folderOf(step), row.files));
      if (typeof files !== 'string') {
        if (!build.options.dryRun)
          build.rows.set(
            step.target.name,
            step.item,
            { ...row, files },
            build.rows.history(step.target.name, step.item),
          );
        return { status: 'fresh', reason: '', files, key };
      }
      damage = `output ${files}`;
    }
    const before = row && readResult(build.store, row.key);
    const reason =
      damage ??
      (row?.key === key
        ? this.objection(job, row.marks)
        : before && summarise(before.fingerprint, job.fingerprint)) ??
      (row ? 'its last result is not in the store' : 'not built before');
    if (build.options.dryRun) return this.predict(job, reason, before);

    const leader = this.leaders.get(key);
    const led = leader instanceof Promise ? await leader : leader?.outcome;
    if (led && !led.files)
      return led.status === 'failed' ? this.failed(step, { ...led, seconds: undefined }) : led;
    const work = this.obtain(job, row, reason, before, led?.status === 'ran');
    if (leader) return work;
    this.leaders.set(key, work);
    try {
      const outcome = await work;
      step.outcome = outcome;
      this.leaders.set(key, step);
      return outcome;
    } catch (error) {
      this.leaders.delete(key);
      throw error;
    }
  }

  private predict(job: Job, reason: string, before: Result | undefined): Outcome {
    const { store } = this.build;
    const { key } = job;
    const details = before ? itemise(before.fingerprint, job.fingerprint, store, treesOf(job)) : [];
    const result = readResult(store, key);
    const objection = result && this.objection(job, result.marks);
    const held = result?.files.every(
      (file) => isFolderEntry(file) || statIfAny(store.pathOf('blobs', file.digest))?.size === file.size,
    );
    if (!result || objection || !held) return { status: 'ran', reason: objection ?? reason, key, details };
    return {
      status: 'restored',
      reason,
      key,
      details,
      files: result.files.map((file) => ({ ...file, signature: UNSURE })),
    };
  }

  /** With `justRan`, another step of this build made the result, and there is no objecting to it. */
  private async obtain(
    job: Job,
    row: Row | undefined,
    reason: string,
    before: Result | undefined,
    justRan: boolean,
  ): Promise<Outcome> {
    const { build } = this;
    const { step, key } = job;
    let seen: string | undefined;
    let why = reason;
    const restore = async (): Promise<Outcome | undefined> => {
      const result = readResult(build.store, key);
      if (!result || result.finished === seen) return undefined;
      seen = result.finished;
      const objection = justRan ? undefined : this.objection(job, result.marks);
      const shared = result.step === idOf(step) ? reason : `${reason}; same key as ${result.step}`;
      const restored = objection
        ? undefined
        : await build.disk.run(() => this.install(job, row, result, 'restored', shared));
      why =
        objection ??
        (row?.key === key
          ? `${reason}, and its stored copy is damaged or gone`
          : `${reason}; its stored result is damaged or gone`);
      return restored;
    };
    const run = async (): Promise<Outcome | undefined> => {
      if (build.signal.aborted) return INTERRUPTED;
      if (this.stopped) return STOPPED;
      if (!build.store.owner.claim(key)) return undefined;
      try {
        // Another build may have finished it while this one waited for a slot.
        const restored = await restore();
        if (restored) return restored;
        build.emit({
          type: 'started',
          target: step.target.name,
          id: idOf(step),
          lastSeconds: before?.seconds,
        });
        const outcome = await attempt(job, this.planner, (result, supply) =>
          this.install(job, row, result, 'ran', why, supply),
        );
        return outcome.status === 'failed' ? this.failed(step, outcome) : outcome;
      } catch (error) {
        if (error instanceof SourceChanged) throw error;
        return this.failure(step, error);
      } finally {
        build.store.owner.release(key);
      }
    };

    for (let waits = 0; ; waits++) {
      const outcome = (await restore()) ?? (await build.jobs.run(run, step.target.depth));
      if (outcome) return outcome;
      if (waits === 5) build.notify(`waiting for another build, which is running ${idOf(step)}`);
      await sleep(Math.min(1000, 25 * 2 ** waits), undefined, { signal: build.signal });
    }
  }

  /** Puts a result in outputs/ and the index. Undefined if the store lacks one of its files. */
  private async install(
    job: Job,
    row: Row | undefined,
    result: Result,
    status: 'ran' | 'restored',
    reason: string,
    supply?: Supplier,
  ): Promise<Outcome | undefined> {
    const { store, rows, outputs, local, signal } = this.build;
    const { step, key } = job;
    signal.throwIfAborted();
    const fromStore: Supplier = async (file) => {
      const draft = local.draft();
      return (await copyChecked(
        store.pathOf('blobs', file.digest),
        draft,
        file,
        status === 'ran' ? undefined : signal,
      ))
        ? draft
        : undefined;
    };
    const old = row?.files ?? [];
    const files = await outputs.place(
      this.folderOf(step),
      result.files,
      old,
      async (file) => (await supply?.(file)) ?? fromStore(file),
      // Should this build be killed halfway, the next one knows both sets of files as cmbuild's.
      () =>
        rows.set(
          step.target.name,
          step.item,
          {
            key: row?.key ?? key,
            store: '',
            files: [...old, ...result.files.map((file) => ({ ...file, signature: UNSURE }))],
            marks: {},
          },
          undefined,
        ),
    );
    if (!files) return undefined;
    rows.set(
      step.target.name,
      step.item,
      { key, store: store.id, files, marks: result.marks },
      { status, reason, at: Date.now(), previous: row?.key },
    );
    if (status === 'ran') return { status, reason, files, key, seconds: result.seconds };
    store.touch(store.pathOf('results', key));
    this.savings.steps++;
    this.savings.seconds += result.seconds;
    return { status, reason, files, key };
  }

  private omit(step: Step, outcome: Outcome): Outcome | Promise<Outcome> {
    const { build } = this;
    if (build.options.dryRun || step.item === UNLISTED || !build.rows.get(step.target.name, step.item))
      return outcome;
    return removeResult(build, step.target.name, step.item).then(
      () => outcome,
      (error) => this.failure(step, error),
    );
  }

  private failure(step: Step, error: unknown): Outcome {
    if (this.build.signal.aborted) return INTERRUPTED;
    if (error instanceof BudgetSpent) return { status: 'blocked', reason: error.message, cutShort: true };
    if (error instanceof Unanswered) return { status: 'ran', reason: 'its environment has yet to be locked' };
    return this.failed(step, { status: 'failed', reason: messageOf(error) });
  }

  /** Told before the step's slot is given up, so that no other step starts in between. */
  private failed(step: Step, outcome: Outcome): Outcome {
    this.onFailure(step);
    return outcome;
  }

  private folderOf(step: Step): string {
    return this.build.outputs.folderOf(step.target.name, step.item);
  }
}

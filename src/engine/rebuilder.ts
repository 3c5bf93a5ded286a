// What to do about one step: nothing, restore it, or run it.

import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, messageOf } from '../errors.js';
import { BudgetSpent } from '../llm/models.js';
import type { Gpu } from '../runtime/gpus.js';
import { type Marks, type Result, readResult } from '../store/results.js';
import type { Row } from '../store/rows.js';
import { Unanswered } from './answers.js';
import { attempt } from './attempt.js';
import { hindrance } from './conditions.js';
import type { Build } from './context.js';
import { Environments } from './environments.js';
import { itemise, summarise } from './explain.js';
import { Inputs } from './inputs.js';
import { type Job, type Planner, prepareJob, treesOf } from './job.js';
import { removeResult } from './prune.js';
import { isLeft, Restorer } from './restore.js';
import { NotDownloaded, Unavailable } from './sharing.js';
import { SourceChanged } from './stage.js';
import { idOf, type Outcome, type Step, UNLISTED } from './step.js';
import { accept, adopt } from './vouch.js';

/** What the one who conducts the build has decided. */
export interface Orders {
  isGoal(step: Step): boolean;
  isForced(step: Step): boolean;
  /** It ran a moment ago, in an earlier pass, and nothing is to make it run again. */
  isSettled(step: Step): boolean;
  /** Whether results may be left in the remote cache until they are read. */
  readonly lazy: boolean;
  readonly verifying: boolean;
  /** Where the goals' files are, if they are to be adopted. */
  readonly adoptFrom: string | undefined;
  onFailure(step: Step): void;
}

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
  readonly restorer: Restorer;
  readonly planner: Planner;
  /** The first step of this build to need each key. Others with that key wait for it. */
  private readonly leaders = new Map<string, Promise<Outcome> | Step>();

  constructor(
    private readonly build: Build,
    private readonly orders: Orders,
  ) {
    const environments = new Environments(build, (step) => orders.verifying && !orders.isForced(step));
    this.planner = { build, inputs: new Inputs(build), environments };
    this.restorer = new Restorer(
      build,
      ({ step }) => orders.lazy && !orders.isGoal(step) && step.target.copies.length === 0,
    );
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
      if (!(error instanceof NotDownloaded)) return this.failure(step, error);
      return build.sharing.need([error.file], true).then(
        () => this.decide(step, rehashes),
        (failure) => this.failure(step, failure),
      );
    }
  }

  private isCurrent(job: Job, row: Row): boolean {
    return (
      row.key === job.key && row.store === this.build.store.id && this.objection(job, row.marks) === undefined
    );
  }

  /** Why a result with the right key still will not do. */
  private objection(job: Job, marks: Marks): string | undefined {
    const { options, answers } = this.build;
    const { limit, asked, tags } = marks;
    if (this.orders.isSettled(job.step)) return undefined;
    if (this.orders.isForced(job.step)) return 'forced';
    if (asked && options.refresh) return 'refreshed';
    if (marks.answers && answers.isOverruled(marks)) return 'cmbuild.lock has other answers';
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
        ? (this.objection(job, row.marks) ?? (isLeft(job, row) ? 'it had not been downloaded' : undefined))
        : before && summarise(before.fingerprint, job.fingerprint)) ??
      (row ? 'its last result is not in the store' : 'not built before');
    if (build.options.dryRun) return this.predict(job, row, reason, before);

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

  private async predict(
    job: Job,
    row: Row | undefined,
    reason: string,
    before: Result | undefined,
  ): Promise<Outcome> {
    const { store, sharing, options } = this.build;
    const { key, step } = job;
    const details = before ? itemise(before.fingerprint, job.fingerprint, store, treesOf(job)) : [];
    const found = readResult(store, key) ?? (await sharing.find(key));
    const accepted = !found && options.accept && this.orders.isGoal(step) ? before : undefined;
    const result = found ?? accepted;
    const objection = result && this.objection(job, result.marks);
    const usable =
      result &&
      !objection &&
      this.restorer.predict(job, row, result, accepted ? `accepted: ${reason}` : reason);
    if (usable) return { ...usable, details };
    if (this.orders.adoptFrom !== undefined && this.orders.isGoal(step))
      return { status: 'restored', reason: 'it would be adopted', key };
    this.mayRun(job);
    return { status: 'ran', reason: objection ?? reason, key, details };
  }

  /** Throws for a step that the user has forbidden to run. Forcing it is the stronger word. */
  private mayRun({ step }: Job): void {
    const { requireCache } = this.build.options;
    if (
      !step.target.expensive ||
      this.orders.isForced(step) ||
      !(requireCache || this.orders.adoptFrom !== undefined)
    )
      return;
    throw new Fault(
      `no cache has its result, and it is expensive, so ${requireCache ? '--require-cache forbids running it' : 'adopt it first'}`,
    );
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
    const use = async (result: Result | undefined, because = reason): Promise<Outcome | undefined> => {
      if (!result || result.finished === seen) return undefined;
      seen = result.finished;
      const objection = justRan ? undefined : this.objection(job, result.marks);
      const shared = result.step === idOf(step) ? because : `${because}; same key as ${result.step}`;
      const restored = objection ? undefined : await this.restorer.restore(job, row, result, shared);
      why =
        objection ??
        `${reason}${row?.key === key ? ', and its stored copy' : '; its stored result'} is damaged or gone`;
      return restored;
    };
    const restore = (): Promise<Outcome | undefined> => use(readResult(build.store, key));
    const run = async (gpus: readonly Gpu[]): Promise<Outcome | undefined> => {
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
        const outcome = await attempt(job, this.planner, gpus, (result, supply) =>
          this.restorer.install(job, row, result, 'ran', why, supply),
        );
        return outcome.status === 'failed' ? this.failed(step, outcome) : outcome;
      } catch (error) {
        if (error instanceof SourceChanged) throw error;
        return this.failure(step, error);
      } finally {
        build.store.owner.release(key);
      }
    };

    const { adoptFrom, isGoal, isForced } = this.orders;
    let found = await restore();
    if (!found && seen === undefined && !isForced(step) && build.sharing.remote)
      found = await use(await build.sharing.find(key), `${reason}; from the remote cache`);
    if (found) return found;
    const vouched =
      adoptFrom !== undefined && isGoal(step)
        ? await build.disk.run(() => adopt(job, adoptFrom, build))
        : build.options.accept &&
          isGoal(step) &&
          before &&
          row?.key !== key &&
          seen === undefined &&
          accept(job, before, build);
    if (vouched) {
      const outcome = await this.restorer.restore(
        job,
        row,
        vouched,
        adoptFrom === undefined ? `accepted: ${reason}` : 'adopted',
      );
      if (outcome) return outcome;
      throw new Fault('the files of its result are damaged or gone');
    }

    this.mayRun(job);
    for (let waits = 0; ; waits++) {
      const outcome = await build.turns.take(step.target, before?.seconds, run);
      if (outcome) return outcome;
      if (waits === 5) build.notify(`waiting for another build, which is running ${idOf(step)}`);
      await sleep(Math.min(1000, 25 * 2 ** waits), undefined, { signal: build.signal });
      const restored = await restore();
      if (restored) return restored;
    }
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
    if (error instanceof BudgetSpent || error instanceof Unavailable)
      return { status: 'blocked', reason: error.message, cutShort: true };
    if (error instanceof Unanswered) return { status: 'ran', reason: 'its environment has yet to be locked' };
    return this.failed(step, { status: 'failed', reason: messageOf(error) });
  }

  /** Told before the step's slot is given up, so that no other step starts in between. */
  private failed(step: Step, outcome: Outcome): Outcome {
    this.orders.onFailure(step);
    return outcome;
  }

  private folderOf(step: Step): string {
    return this.build.outputs.folderOf(step.target.name, step.item);
  }
}

// Looking for a result that a step can have without running: stored, shared, adopted or accepted.

import { Fault } from '../../errors.js';
import { putBytes } from '../../store/blobs.js';
import type { Result } from '../../store/results.js';
import { contentOf } from '../../store/results.js';
import type { Row } from '../../store/working-copy/output-index.js';
import type { Build } from '../build-state.js';
import { share } from '../execute/commit-result.js';
import { toolsNow } from '../execute/tool-use.js';
import { Acceptance } from '../results/accept.js';
import { adopt, adoptedFolder, vouchedLabels } from '../results/adopt.js';
import { idOf } from '../step.js';
import { findUnderEarlierKey } from './earlier-keys.js';
import { itemise } from './explain.js';
import { type Job, treesOf } from './prepare-step.js';
import type { Orders } from './rebuilder.js';
import { type Objection, objectionTo } from './reuse-checks.js';

export interface Finding {
  /** One that may be used. */
  readonly result?: Result | undefined;
  /** The key that it is stored under, if a dry run has left it under another. */
  readonly key?: string | undefined;
  /** What to say of it, given why the step is not fresh. */
  describe?(reason: string): string;
  /** Why the one that there is may not be used. */
  readonly objection?: Objection | undefined;
}

/** Past this many steps, what differs is not shown for each. */
const ACCEPTANCES_SHOWN = 3;

export class ResultFinder {
  private readonly acceptance: Acceptance;
  private accepted = 0;

  constructor(
    private readonly build: Build,
    private readonly orders: Orders,
  ) {
    this.acceptance = new Acceptance(build, orders.keyUnder);
  }

  objection(job: Job, marks: Result['marks']): Objection | undefined {
    if (this.orders.isSettled(job.step)) return undefined;
    return this.orders.isForced(job.step) ? { reason: 'forced' } : objectionTo(job, marks, this.build);
  }

  /** Whether the user names the step's result, so that the one it has cannot be taken for granted. */
  isVouchedFor({ step }: Job): boolean {
    const { adoptFrom, isGoal } = this.orders;
    return (adoptFrom ?? this.build.options.acceptFrom) !== undefined && isGoal(step);
  }

  /** With `justRan`, another step of this build made the result, and there is no objecting to it. */
  async find(job: Job, row: Row | undefined, justRan: boolean): Promise<Finding> {
    const { build } = this;
    const { step, key } = job;
    const { adoptFrom, isGoal, isForced } = this.orders;
    const local = await build.results.local(key);
    const own = local ?? (isForced(step) ? undefined : await build.results.remote(key));
    if (adoptFrom !== undefined && isGoal(step) && (!own || adoptedFolder(job, adoptFrom, build)))
      return this.adopt(job, adoptFrom, own);

    const inherited = own || isForced(step) ? undefined : await findUnderEarlierKey(job, build);
    const found = own ?? inherited?.result;
    const recovered = found || isForced(step) || build.verifying ? undefined : await this.recover(job);
    if (recovered) return recovered;
    for (const each of found?.answers ?? []) build.answers.withLogins.takeOver(each);
    const objection: Objection | undefined = inherited?.doubt
      ? { reason: inherited.doubt, isChange: true }
      : found && !justRan
        ? this.objection(job, inherited ? { ...found.marks, data: build.dataSets.timesOf(job) } : found.marks)
        : undefined;
    if (build.options.accept && isGoal(step) && (!found || objection?.isChange || this.isVouchedFor(job))) {
      const earlier = found && !this.isVouchedFor(job) ? found : await this.acceptance.choose(job, row?.key);
      if (earlier) return this.accept(job, earlier, objection);
    }
    if (!found || objection) return { objection };

    const describe = (reason: string): string =>
      `${reason}${own && !local ? '; from the remote cache' : ''}${found.step === idOf(step) ? '' : `; same key as ${found.step}`}`;
    if (!inherited) return { result: this.withTools(job, found), describe };
    if (build.options.dryRun) return { result: found, key: inherited.key, describe };
    const marks = { ...found.marks, data: build.dataSets.timesOf(job) };
    const moved = this.withTools(job, { ...found, fingerprint: job.fingerprint, marks });
    build.results.amend(key, moved);
    return { result: moved, describe };
  }

  /** A command's result that does not say which tools it was made with is held to today's from now on. */
  withTools(job: Job, result: Result): Result {
    const { build } = this;
    if (result.marks.host || typeof job.work !== 'string' || !build.writesOutputs) return result;
    const host = result.elsewhere ? build.tools.mark({}) : toolsNow(job, build, undefined, true);
    const marked = { ...result, marks: { ...result.marks, host } };
    if (build.results.read(job.key)) build.results.amend(job.key, marked);
    return marked;
  }

  /** From the files that an earlier run wrote, when its `out` was another. */
  private async recover(job: Job): Promise<Finding | undefined> {
    const { build } = this;
    const earlier = build.undeclared.peek(job);
    if (!earlier || this.objection(job, earlier.marks)) return undefined;
    const describe = (reason: string): string => `${reason}; an earlier run wrote these files`;
    if (build.options.dryRun) return { describe };
    const result = await build.disk.run(() => build.undeclared.recover(job));
    return result && { result: share(job, result, false, build), describe };
  }

  private async adopt(job: Job, from: string, own: Result | undefined): Promise<Finding> {
    const { build } = this;
    const describe = (): string => (build.options.dryRun ? 'it would be adopted' : 'adopted');
    if (build.options.dryRun) return { describe };
    const adopted = await build.disk.run(() => adopt(job, from, build));
    const isForced = this.orders.isForced(job.step);
    if (
      own &&
      !isForced &&
      contentOf(own.files) === contentOf(adopted.files) &&
      !this.objection(job, own.marks)
    )
      return { result: own, describe };
    if (own && !isForced && !vouchedLabels(own).includes('adopted'))
      throw new Fault(
        'it has a result that was computed, and these files differ. To replace it, pass --force',
      );
    return { result: this.vouch(job, adopted), describe };
  }

  private accept(job: Job, earlier: Result, objection: Objection | undefined): Finding {
    const { build } = this;
    const describe = (reason: string): string => `accepted: ${objection?.reason ?? reason}`;
    if (++this.accepted <= ACCEPTANCES_SHOWN && !build.options.dryRun) {
      const changes = itemise(earlier.fingerprint, job.fingerprint, build.store, treesOf(job));
      if (changes.length > 0)
        build.notify([`${idOf(job.step)} keeps its result, in spite of:`, ...changes].join('\n  '));
    }
    if (build.options.dryRun) return { result: earlier, describe };
    const tags = [...new Set([...(earlier.marks.tags ?? []), 'accepted'])];
    return { result: this.vouch(job, { ...earlier, marks: { ...earlier.marks, tags } }), describe };
  }

  private vouch(job: Job, result: Result): Result {
    const { build } = this;
    for (const listing of treesOf(job).values()) putBytes(build.store, listing);
    const marks = {
      ...result.marks,
      data: build.dataSets.timesOf(job),
      host: toolsNow(job, build, result.marks.host),
    };
    const signed = { fingerprint: job.fingerprint, step: idOf(job.step), set: build.options.set ?? [] };
    return build.results.put(job, { ...result, ...signed, marks }, true);
  }
}

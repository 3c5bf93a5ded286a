// What to do about one step: nothing, restore it, or run it.

import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, messageOf } from '../../errors.js';
import { BudgetSpent } from '../../llm/budget.js';
import type { Gpu } from '../../runtime/gpus.js';
import type { Result } from '../../store/results.js';
import { contentOf } from '../../store/results.js';
import type { IndexRow } from '../../store/working-copy/output-index.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import type { Build } from '../build-state.js';
import { EnvironmentInstaller } from '../environments/environment-installer.js';
import type { EnvironmentLocks } from '../environments/environment-locks.js';
import { runStep } from '../execute/run-step.js';
import type { StepShortcuts } from '../fast-path/step-shortcuts.js';
import { listChanges, summariseChanges } from '../keys/explain.js';
import type { KeyContext } from '../keys/prepare-step.js';
import { prepareStep } from '../keys/prepare-step.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { treesOf } from '../keys/prepared-step.js';
import { skippedOutcome } from '../plan/conditions.js';
import { OutputClashes } from '../results/output-clashes.js';
import { removeResult } from '../results/prune.js';
import { isLeftInRemote, Restorer } from '../results/restore.js';
import type { Services } from '../services.js';
import { idOf, isExpensive, type Outcome, type Step, UNLISTED } from '../step.js';
import { LookupNeeded } from '../stored/external-lookups.js';
import { DownloadFailed, NotDownloaded } from '../stored/remote-sync.js';
import { noteFirstSeen } from './earlier-keys.js';
import { FirstTries } from './first-tries.js';
import { OwnChanges } from './own-changes.js';
import type { RebuildPolicy } from './rebuild-policy.js';
import { ResultFinder } from './result-finder.js';
import type { Staleness } from './reuse-checks.js';
import { StaleLock } from './stale-lock.js';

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
  readonly staleLock: StaleLock;
  private readonly build: Build;
  private readonly keyContext: KeyContext;
  private readonly installer: EnvironmentInstaller;
  private readonly finder: ResultFinder;
  private readonly ownChanges: OwnChanges;
  private readonly clashes: OutputClashes;
  /** The first step of this build to need each key. Others with that key wait for it. */
  private readonly firstWithKey = new Map<string, Promise<Outcome> | Step>();
  private readonly firstTries = new FirstTries();

  constructor(
    private readonly services: Services,
    private readonly shortcuts: StepShortcuts,
    environments: EnvironmentLocks,
    private readonly policy: RebuildPolicy,
  ) {
    this.build = services.build;
    this.staleLock = new StaleLock(services.build);
    this.keyContext = environments.keyContext(shortcuts.checkSource);
    this.ownChanges = new OwnChanges(
      services,
      environments.keyContext(() => undefined),
    );
    this.installer = new EnvironmentInstaller(services.executor, environments);
    this.finder = new ResultFinder(services, policy);
    this.clashes = new OutputClashes(services.build, policy.stepsOf);
    this.restorer = new Restorer(
      services.build,
      services.queue,
      this.clashes,
      ({ step }) => policy.lazy && !policy.isGoal(step) && step.target.copies.length === 0,
    );
  }

  decide(step: Step): Outcome | Promise<Outcome> {
    const { build } = this;
    try {
      if (build.signal.aborted) return INTERRUPTED;
      const unchanged = this.shortcuts.outcomeOf(step);
      if (unchanged) return unchanged;
      const skipped = skippedOutcome(step, this.services.finders);
      if (skipped?.status === 'ran')
        return this.ownChanges.explain(step, skipped).catch((error) => this.outcomeForError(step, error));
      if (skipped) return skipped.status === 'omitted' ? this.omit(step, skipped) : skipped;
      const prepared = prepareStep(step, this.keyContext);
      if (prepared instanceof Promise) {
        return prepared.then(
          () => this.decide(step),
          (error) => this.outcomeForError(step, error),
        );
      }
      this.shortcuts.noteInputs(prepared);
      this.policy.onPrepared?.(prepared, this.staleLock);
      if (prepared.data.length > 0) this.services.dataSets.checkDistinct(prepared);
      const row = build.index.get(step.target.name, step.item);
      const isFresh =
        row &&
        this.isCurrent(prepared, row) &&
        !this.needsRecord(prepared, row) &&
        build.outputs.untouched(this.folderOf(step), row.files);
      if (isFresh) return { status: 'fresh', reason: '', files: row.files, key: row.key };
      return this.update(prepared, row).catch((error) => this.outcomeForError(step, error));
    } catch (error) {
      if (!(error instanceof NotDownloaded)) return this.outcomeForError(step, error);
      return build.remoteSync.need([error.file], true).then(
        () => this.decide(step),
        (cause) => this.outcomeForError(step, cause),
      );
    }
  }

  private isCurrent(prepared: PreparedStep, row: IndexRow): boolean {
    const { finder, build } = this;
    return (
      row.key === prepared.key &&
      row.store === build.store.id &&
      !finder.isChosenByUser(prepared) &&
      !finder.staleness(prepared, row.marks)
    );
  }

  /** Whether the index alone cannot say that this is the step's result. */
  private needsRecord({ key, work }: PreparedStep, { files, marks }: IndexRow): boolean {
    const { locked } = this.services.results;
    const { writesOutputs } = this.build;
    return locked.differs(key, files) || (writesOutputs && !marks.host && typeof work === 'string');
  }

  /** Checks the outputs of a step whose key is unchanged. Gives its outcome if it is fresh, or else the reason why not. */
  private async confirm(prepared: PreparedStep, row: IndexRow): Promise<Outcome | string> {
    const { build } = this;
    const { step, key } = prepared;
    const stored = this.needsRecord(prepared, row) ? await this.services.results.local(key) : undefined;
    const isStored = stored && contentOf(stored.files) === contentOf(row.files);
    if (stored && !isStored && this.services.results.locked.differs(key, row.files))
      return 'cmbuild.lock names another result';
    this.clashes.keep(step);
    const files = await build.disk.run(() => build.outputs.verify(this.folderOf(step), row.files));
    if (typeof files === 'string') return `output ${files}`;
    if (build.writesOutputs) {
      const { marks } = isStored ? this.finder.withTools(prepared, stored) : row;
      build.index.set(
        step.target.name,
        step.item,
        { ...row, files, marks },
        build.index.history(step.target.name, step.item),
      );
    }
    return { status: 'fresh', reason: '', files, key };
  }

  private async update(prepared: PreparedStep, row: IndexRow | undefined): Promise<Outcome> {
    const { build } = this;
    const { step, key } = prepared;
    const confirmed = row && this.isCurrent(prepared, row) ? await this.confirm(prepared, row) : undefined;
    if (typeof confirmed === 'object') return confirmed;
    const before = row && this.services.results.read(row.key);
    const reason =
      confirmed ??
      (row?.key === key
        ? (this.finder.staleness(prepared, row.marks)?.reason ??
          (isLeftInRemote(prepared, row) ? 'it had not been downloaded' : undefined))
        : before && summariseChanges(before.fingerprint, prepared.fingerprint)) ??
      (row ? 'its last result is not in the store' : 'not built before');
    if (build.options.dryRun) return this.predict(prepared, row, reason, before);

    const first = this.firstWithKey.get(key);
    const firstOutcome = first instanceof Promise ? await first : first?.outcome;
    if (firstOutcome && !firstOutcome.files)
      return firstOutcome.status === 'failed'
        ? this.recordFailure(step, { ...firstOutcome, seconds: undefined })
        : firstOutcome;
    const work = this.restoreOrRun(prepared, row, reason, before, firstOutcome?.status === 'ran');
    if (first) return work;
    this.firstWithKey.set(key, work);
    try {
      const outcome = await work;
      step.outcome = outcome;
      this.firstWithKey.set(key, step);
      return outcome;
    } catch (error) {
      this.firstWithKey.delete(key);
      throw error;
    }
  }

  private async predict(
    prepared: PreparedStep,
    row: IndexRow | undefined,
    reason: string,
    before: Result | undefined,
  ): Promise<Outcome> {
    const { key } = prepared;
    const details = before
      ? listChanges(before.fingerprint, prepared.fingerprint, this.build.store, treesOf(prepared))
      : [];
    const { result, key: storedAs = key, describe, staleness } = await this.finder.find(prepared, row, false);
    const usable = result && this.restorer.predict(prepared, row, result, describe?.(reason) ?? reason);
    if (usable) return { ...usable, key: storedAs, details };
    if (describe && !result) return { status: 'restored', reason: describe(reason), key };
    const refusal = this.refusal(prepared, row, staleness);
    return refusal === undefined
      ? { status: 'ran', reason: staleness?.reason ?? reason, key, details }
      : this.recordFailure(prepared.step, { status: 'failed', reason: refusal, key });
  }

  /** Why an expensive step may not run, if it may not. `--force` takes priority over all of these. */
  private refusal(
    prepared: PreparedStep,
    row: IndexRow | undefined,
    staleness: Staleness | undefined,
  ): string | undefined {
    const { requireCache } = this.build.options;
    const { step, key } = prepared;
    if (!isExpensive(prepared) || this.policy.isForced(step)) return undefined;
    if (staleness?.isChange)
      return `${staleness.reason}, and the step is expensive\nTo keep its result: cmbuild ${step.target.name} --accept\nTo run it again: cmbuild ${step.target.name} --force`;
    if (this.policy.hadResult(step) && row?.key !== key)
      return 'an input changed during this build, after the step had its result\nIt is expensive, so build again to run it on the new version.';
    if (!requireCache && this.policy.adoptFrom === undefined) return undefined;
    return `no cache has its result, and it is expensive, so ${requireCache ? '--require-cache forbids running it' : 'give it one with `cmbuild adopt` first'}`;
  }

  /** With `justRan`, another step of this build has just made the result, so it is not checked for staleness. */
  private async restoreOrRun(
    prepared: PreparedStep,
    row: IndexRow | undefined,
    reason: string,
    before: Result | undefined,
    justRan: boolean,
  ): Promise<Outcome> {
    const { build } = this;
    const { step, key } = prepared;
    let seen = this.services.results.read(key)?.finished;
    const { result: found, describe, staleness } = await this.finder.find(prepared, row, justRan);
    seen = found?.finished ?? seen;
    noteFirstSeen(prepared, build);
    const isKept =
      found &&
      row?.key === key &&
      this.finder.isChosenByUser(prepared) &&
      JSON.stringify(found.marks) === JSON.stringify(row.marks) &&
      contentOf(found.files) === contentOf(row.files);
    const kept = isKept && row.store === build.store.id ? await this.confirm(prepared, row) : undefined;
    if (typeof kept === 'object') return kept;
    const restored =
      found && (await this.restorer.restore(prepared, row, found, describe?.(reason) ?? reason));
    if (restored) return restored;
    const why =
      staleness?.reason ??
      (found
        ? `${reason}${row?.key === key ? ', and its stored copy' : '; its stored result'} is damaged or gone`
        : reason);

    /** Another build may have finished it while this one waited. */
    const restore = async (): Promise<Outcome | undefined> => {
      const result = this.services.results.read(key);
      if (!result || result.finished === seen) return undefined;
      seen = result.finished;
      return this.finder.staleness(prepared, result.marks)
        ? undefined
        : this.restorer.restore(prepared, row, result, reason);
    };
    const run = async (gpus: readonly Gpu[]): Promise<Outcome | undefined> => {
      if (build.signal.aborted) return INTERRUPTED;
      if (this.stopped) return STOPPED;
      if (!build.store.locks.claim(key)) return undefined;
      try {
        const restored = await restore();
        if (restored) return restored;
        build.emit({
          type: 'started',
          target: step.target.name,
          id: idOf(step),
          lastSeconds: before?.seconds,
        });
        const forced = this.policy.isForced(step);
        const outcome = await runStep(prepared, this.services.executor, this.installer, {
          gpus,
          forced,
          replaces: forced || !!staleness,
          earlier: row?.marks,
          earlierKey: row?.key,
          onModelUse: () => this.firstTries.release(prepared),
          install: (result, supply) => this.restorer.install(prepared, row, result, 'ran', why, supply),
        });
        return outcome.status === 'failed' ? this.recordFailure(step, outcome) : outcome;
      } catch (error) {
        return this.outcomeForError(step, error);
      } finally {
        build.store.locks.release(key);
      }
    };

    // Where a step has been built before, or with --set, the user knows that it is no longer as locked.
    const expectsLocked = build.verifying || (!row && !build.options.set?.length);
    const stale = expectsLocked ? this.staleLock.beforeRun(prepared, this.policy.isForced(step)) : undefined;
    const refusal = stale ?? this.refusal(prepared, row, staleness);
    if (refusal !== undefined) throw new Fault(refusal);
    const firstTry = this.policy.isForced(step) ? undefined : this.firstTries.join(prepared);
    if (firstTry) return firstTry.then(() => this.restoreOrRun(prepared, row, reason, before, justRan));
    try {
      for (let waits = 0; ; waits++) {
        const outcome = await this.services.queue.run(step.target, before?.seconds, run);
        if (outcome) return outcome;
        if (waits === 5) build.notify(`waiting for another build, which is running ${idOf(step)}`);
        await sleep(Math.min(1000, 25 * 2 ** waits), undefined, { signal: build.signal });
        const restored = await restore();
        if (restored) return restored;
      }
    } finally {
      this.firstTries.release(prepared);
    }
  }

  private omit(step: Step, outcome: Outcome): Outcome | Promise<Outcome> {
    const { build } = this;
    if (!build.writesOutputs || step.item === UNLISTED || !build.index.get(step.target.name, step.item))
      return outcome;
    return removeResult(build, step.target.name, step.item).then(
      () => outcome,
      (error) => this.outcomeForError(step, error),
    );
  }

  private outcomeForError(step: Step, error: unknown): Outcome {
    if (this.build.signal.aborted) return INTERRUPTED;
    if (error instanceof SourceChanged) this.build.changedSources.add(error.path);
    if (error instanceof BudgetSpent || error instanceof DownloadFailed || error instanceof SourceChanged)
      return { status: 'blocked', reason: error.message, cutShort: true };
    if (error instanceof LookupNeeded)
      return { status: 'ran', reason: 'its environment has yet to be locked' };
    return this.recordFailure(step, { status: 'failed', reason: messageOf(error) });
  }

  /** Called before the step's job slot is released, so that no other step starts after the failure. */
  private recordFailure(step: Step, outcome: Outcome): Outcome {
    this.policy.onFailure(step);
    return outcome;
  }

  private folderOf(step: Step): string {
    return this.build.outputs.folderOf(step.target.name, step.item);
  }
}

// Looking for a result that a step can have without running: stored, shared, adopted or accepted.

import { Fault } from '../../errors.js';
import { putBytes } from '../../store/blobs.js';
import type { Result } from '../../store/results.js';
import { contentOf } from '../../store/results.js';
import type { IndexRow } from '../../store/working-copy/output-index.js';
import type { Build } from '../build-state.js';
import { storeAndUpload } from '../execute/commit-result.js';
import { listChanges } from '../keys/explain.js';
import { generalKeysOf } from '../keys/general-keys.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { codeThatGaveUp, treesOf } from '../keys/prepared-step.js';
import { toolsNow } from '../keys/tool-use.js';
import { AcceptedResultChooser } from '../results/accept.js';
import { adopt, adoptedFolder, manualLabels } from '../results/adopt.js';
import { recordedResult } from '../results/recorded-run.js';
import type { Services } from '../services.js';
import { idOf } from '../step.js';
import { findUnderEarlierKey, madeWithoutImports } from './earlier-keys.js';
import type { RebuildPolicy } from './rebuild-policy.js';
import { type Staleness, stalenessOf } from './reuse-checks.js';
import { resultOfSameCode } from './same-code.js';

export interface FoundResult {
  /** A result that may be used. */
  readonly result?: Result | undefined;
  /** The key that it is stored under, if a dry run has left it under another. */
  readonly key?: string | undefined;
  /** The reason to report, given why the step is not fresh. */
  describe?(reason: string): string;
  /** Why the stored result may not be used. */
  readonly staleness?: Staleness | undefined;
}

/** Past this many steps, what differs is not shown for each. */
const ACCEPTANCES_SHOWN = 3;

export class ResultFinder {
  private readonly build: Build;
  private readonly acceptance: AcceptedResultChooser;
  private accepted = 0;

  constructor(
    private readonly services: Services,
    private readonly policy: RebuildPolicy,
  ) {
    this.build = services.build;
    this.acceptance = new AcceptedResultChooser(services.build, policy.keyUnder);
  }

  staleness(prepared: PreparedStep, marks: Result['marks']): Staleness | undefined {
    if (this.policy.takesAnyResult || this.policy.ranInEarlierPass(prepared.step)) return undefined;
    return this.policy.isForced(prepared.step)
      ? { reason: 'forced' }
      : stalenessOf(prepared, marks, this.services);
  }

  /** Whether `adopt` or `--accept --from` chooses the step's result, in which case the current one may be replaced. */
  isChosenByUser({ step }: PreparedStep): boolean {
    const { adoptFrom, recorded, isGoal } = this.policy;
    return (adoptFrom ?? recorded ?? this.build.options.acceptFrom) !== undefined && isGoal(step);
  }

  /** With `justRan`, another step of this build has just made the result, so it is not checked for staleness. */
  async find(prepared: PreparedStep, row: IndexRow | undefined, justRan: boolean): Promise<FoundResult> {
    const { build } = this;
    const { step, key } = prepared;
    const { adoptFrom, recorded, isGoal, isForced } = this.policy;
    if (recorded && isGoal(step)) {
      const result = await build.disk.run(() => recordedResult(prepared, recorded, build));
      return { result: this.storeUnderCurrentKey(prepared, result), describe: () => 'recorded' };
    }
    const local = await this.services.results.local(key);
    const own = local ?? (isForced(step) ? undefined : await this.services.results.remote(key));
    if (adoptFrom !== undefined && isGoal(step) && (!own || adoptedFolder(prepared, adoptFrom, build)))
      return this.adopt(prepared, adoptFrom, own);

    const underEarlierKey =
      own || isForced(step)
        ? undefined
        : ((await findUnderEarlierKey(prepared, this.services)) ??
          madeWithoutImports(prepared, row?.key, this.services));
    const found = own ?? underEarlierKey?.result;
    const recovered = found || isForced(step) || build.verifying ? undefined : await this.recover(prepared);
    if (recovered) return recovered;
    for (const each of found?.answers ?? []) this.services.executor.lookups.withLogins.migrate(each);
    const staleness: Staleness | undefined = underEarlierKey?.mismatch
      ? { reason: underEarlierKey.mismatch, isChange: true }
      : found && !justRan
        ? this.staleness(
            prepared,
            underEarlierKey
              ? { ...found.marks, data: this.services.dataSets.timesOf(prepared) }
              : found.marks,
          )
        : undefined;
    if (
      build.options.accept &&
      isGoal(step) &&
      (!found || staleness?.isChange || this.isChosenByUser(prepared))
    ) {
      const earlier =
        found && !this.isChosenByUser(prepared) ? found : await this.acceptance.choose(prepared, row?.key);
      if (earlier) return this.accept(prepared, earlier, staleness);
    }
    if (!found || staleness) return (await this.findUnderGeneralKey(prepared, row)) ?? { staleness };

    const describe = (reason: string): string =>
      `${reason}${own && !local ? '; from the remote cache' : ''}${found.step === idOf(step) ? '' : `; same key as ${found.step}`}`;
    if (!underEarlierKey) return { result: this.withTools(prepared, found), describe };
    if (build.options.dryRun) return { result: found, key: underEarlierKey.key, describe };
    const marks = { ...found.marks, data: this.services.dataSets.timesOf(prepared) };
    const moved = this.withTools(prepared, { ...found, fingerprint: prepared.fingerprint, marks });
    this.services.results.amend(key, moved);
    return { result: moved, describe };
  }

  /** Adds the machine's current tools to a command's result that records none, so that later changes are noticed. */
  withTools(prepared: PreparedStep, result: Result): Result {
    const { build } = this;
    if (result.marks.host || typeof prepared.work !== 'string' || !build.writesOutputs) return result;
    const host = result.elsewhere
      ? this.services.tools.mark({})
      : toolsNow(prepared, this.services.tools, undefined, true);
    const marked = { ...result, marks: { ...result.marks, host } };
    if (this.services.results.read(prepared.key)) this.services.results.amend(prepared.key, marked);
    return marked;
  }

  /** Takes the result of a step that differs only in what that result did not depend on. */
  private async findUnderGeneralKey(
    prepared: PreparedStep,
    row: IndexRow | undefined,
  ): Promise<FoundResult | undefined> {
    const { results } = this.services;
    if (this.policy.isForced(prepared.step)) return undefined;
    if (prepared.runner) {
      const result = await resultOfSameCode(prepared, prepared.runner, row, this.services);
      return result && { result, describe: (reason) => `${reason}; this code has run before` };
    }
    for (const { key, fits } of generalKeysOf(prepared)) {
      const found = results.read(key) ?? (await results.remote(key));
      if (!found || !fits(found.marks) || results.locked.differs(prepared.key, found.files)) continue;
      if (stalenessOf(prepared, found.marks, this.services)) continue;
      const why = found.marks.modelUnused ? 'it needs no model' : 'it ended before its limit';
      const describe = (reason: string): string => `${reason}; ${why}, and has the result of ${found.step}`;
      if (this.build.options.dryRun) return { result: found, key, describe };
      const result = { ...found, fingerprint: prepared.fingerprint };
      results.amend(prepared.key, result);
      return { result, describe };
    }
    return undefined;
  }

  /** Makes a result from the undeclared files of an earlier run with a different `out`. */
  private async recover(prepared: PreparedStep): Promise<FoundResult | undefined> {
    const { build } = this;
    const earlier = this.services.executor.undeclared.peek(prepared);
    if (!earlier || this.staleness(prepared, earlier.marks)) return undefined;
    const describe = (reason: string): string => `${reason}; an earlier run wrote these files`;
    if (build.options.dryRun) return { describe };
    const result = await build.disk.run(() => this.services.executor.undeclared.recover(prepared));
    return result && { result: storeAndUpload(prepared, result, false, this.services.executor), describe };
  }

  private async adopt(prepared: PreparedStep, from: string, own: Result | undefined): Promise<FoundResult> {
    const { build } = this;
    const describe = (): string => (build.options.dryRun ? 'it would be adopted' : 'adopted');
    if (build.options.dryRun) return { describe };
    const adopted = await build.disk.run(() => adopt(prepared, from, build));
    const isForced = this.policy.isForced(prepared.step);
    if (
      own &&
      !isForced &&
      contentOf(own.files) === contentOf(adopted.files) &&
      !this.staleness(prepared, own.marks)
    )
      return { result: own, describe };
    if (own && !isForced && !manualLabels(own).includes('adopted'))
      throw new Fault(
        'it has a result that was computed, and these files differ. To replace it, pass --force',
      );
    return { result: this.storeUnderCurrentKey(prepared, adopted), describe };
  }

  private accept(prepared: PreparedStep, earlier: Result, staleness: Staleness | undefined): FoundResult {
    const { build } = this;
    const describe = (reason: string): string => `accepted: ${staleness?.reason ?? reason}`;
    if (++this.accepted <= ACCEPTANCES_SHOWN && !build.options.dryRun) {
      const changes = listChanges(earlier.fingerprint, prepared.fingerprint, build.store, treesOf(prepared));
      if (changes.length > 0)
        build.notify([`${idOf(prepared.step)} keeps its result, in spite of:`, ...changes].join('\n  '));
    }
    if (build.options.dryRun) return { result: earlier, describe };
    const tags = [...new Set([...(earlier.marks.tags ?? []), 'accepted'])];
    return {
      result: this.storeUnderCurrentKey(prepared, { ...earlier, marks: { ...earlier.marks, tags } }),
      describe,
    };
  }

  private storeUnderCurrentKey(prepared: PreparedStep, result: Result): Result {
    const { build } = this;
    for (const listing of treesOf(prepared).values()) putBytes(build.store, listing);
    const marks = {
      ...result.marks,
      code: codeThatGaveUp(prepared, result.marks.tags),
      data: this.services.dataSets.timesOf(prepared),
      host: toolsNow(prepared, this.services.tools, result.marks.host),
    };
    const current = {
      fingerprint: prepared.fingerprint,
      step: idOf(prepared.step),
      set: build.options.set ?? [],
    };
    return this.services.results.put(prepared, { ...result, ...current, marks }, true);
  }
}

// One pass of a build: plans the steps, hands each to the rebuilder when it is ready, and reports.

import { setMaxListeners } from 'node:events';
import type { Target } from '../pipeline/model.js';
import { pipelineName } from '../store/project.js';
import { SourceChanged } from '../store/working-copy/sources.js';
import type { BuildHooks, BuiltSteps, FinishedBuild } from './build-hooks.js';
import type { Build } from './build-state.js';
import { filesToShow, isRepeatable, keepRecords, saveKeysInUse, warnOfChanges } from './end-of-build.js';
import { EnvironmentLocks } from './environments/environment-locks.js';
import type { FastPath } from './fast-path/fast-path.js';
import { NO_SHORTCUTS } from './fast-path/fast-path.js';
import type { StepShortcuts } from './fast-path/step-shortcuts.js';
import type { BuildReport } from './options-and-events.js';
import type { TargetSteps } from './plan/expand.js';
import { Plan } from './plan/plan.js';
import type { Selection } from './plan/selection.js';
import type { RebuildPolicy } from './rebuilder/rebuild-policy.js';
import { Rebuilder } from './rebuilder/rebuilder.js';
import type { KeyUnder } from './results/accept.js';
import { outdatedByCopies } from './results/outdated-by-copies.js';
import { pruneItems, pruneTargets, removeResult } from './results/prune.js';
import { Scheduler } from './schedule/scheduler.js';
import type { Services } from './services.js';
import { createServices } from './services.js';
import type { Outcome, Step } from './step.js';
import { idOf } from './step.js';
import { StepTally } from './step-tally.js';
import { DownloadFailed } from './stored/remote-sync.js';

export interface PassRequest {
  readonly selection: Selection;
  readonly hooks: BuildHooks;
  readonly fastPath: FastPath;
  readonly keyUnder: KeyUnder;
}

export interface FinishedPass extends FinishedBuild {
  /** Another pass is needed: a source or a copy changed during this one, or a download failed. */
  readonly again: boolean;
  readonly downloadFailed: boolean;
}

const MOST_PASSES = 4;

export async function runPass(
  build: Build,
  request: PassRequest,
  earlier: readonly FinishedPass[],
): Promise<FinishedPass> {
  setMaxListeners(0, build.signal);
  const services = createServices(build);
  try {
    const shortcuts = await begin(services, request);
    return await new BuildPass(services, shortcuts, request, earlier).run();
  } finally {
    if (build.writesOutputs) saveKeysInUse(build);
    build.index.release();
    build.sources.release();
    await services.close();
    build.close();
  }
}

/** Takes the project's lock. A build that is interrupted while it waits goes on, to report that. */
async function begin(
  { build, tools }: Services,
  { fastPath, selection }: PassRequest,
): Promise<StepShortcuts> {
  try {
    if (!build.options.dryRun) await build.lock();
  } catch (error) {
    if (build.signal.aborted) return NO_SHORTCUTS;
    throw error;
  }
  await tools.load();
  return fastPath.forSteps(build, selection.slices.keys());
}

class BuildPass {
  private readonly build: Build;
  private readonly tally: StepTally;
  private readonly environments: EnvironmentLocks;
  private readonly rebuilder: Rebuilder;
  private readonly scheduler: Scheduler;
  private readonly plan: Plan;
  private readonly pruned = new Set<Target>();
  /** Whether results may stay in the remote cache until they are read. False after a download has failed. */
  private readonly lazy: boolean;

  constructor(
    private readonly services: Services,
    private readonly shortcuts: StepShortcuts,
    private readonly request: PassRequest,
    private readonly earlier: readonly FinishedPass[],
  ) {
    const { build, executor, finders } = services;
    this.build = build;
    this.lazy = !earlier.some(({ downloadFailed }) => downloadFailed);
    this.tally = new StepTally(build, earlier.at(-1)?.report);
    this.environments = new EnvironmentLocks(
      executor,
      finders,
      (step) => build.verifying && !this.isForced(step),
    );
    this.rebuilder = new Rebuilder(services, shortcuts, this.environments, this.policy());
    this.scheduler = new Scheduler({
      known: (step) =>
        step.target.copies.length === 0 && !build.signal.aborted ? shortcuts.outcomeOf(step) : undefined,
      decide: (step) => this.decide(step),
      wanted: (steps) => this.tally.planned(steps),
      finished: (step, outcome) => this.finished(step, outcome),
    });
    this.plan = new Plan(finders, request.selection, {
      checked: async () => (build.writesOutputs ? pruneTargets(build) : undefined),
      expanded: (target, steps, isWhole) => this.removeOldResults(target, steps, isWhole),
      finish: (steps) => this.scheduler.finish(steps),
    });
  }

  async run(): Promise<FinishedPass> {
    const { build, tally, plan } = this;
    if (!build.signal.aborted) await this.runSteps();
    for (const path of outdatedByCopies(build, this.services.copies, this.shortcuts.assumedSources))
      build.changedSources.add(path);
    for (const path of this.shortcuts.missedChanges(tally.steps)) build.changedSources.add(path);
    const ok = tally.counts.failed + tally.counts.blocked + build.changedSources.size === 0 && this.isLast();
    const report = { ...this.report(ok, await this.afterSteps(ok)), ...(await this.forecast()) };
    this.showAndRecord(report);
    return {
      report,
      pipeline: build.pipeline,
      steps: tally.steps,
      goals: plan.goals,
      readToPlan: build.readToPlan,
      again: !this.isLast() && !build.signal.aborted,
      downloadFailed: build.remoteSync.downloadFailed,
    };
  }

  private policy(): RebuildPolicy {
    const { selection, hooks, keyUnder } = this.request;
    const hadResults = new Set(
      this.earlier.flatMap(({ steps }) => steps.filter(({ outcome }) => outcome?.files).map(idOf)),
    );
    return {
      stepsOf: (target) => this.plan.tables.get(target),
      isGoal: (step) => this.plan.goals.has(step),
      isForced: (step) => this.isForced(step),
      ranInEarlierPass: (step) => this.tally.ranEarlier(step),
      hadResult: (step) => hadResults.has(idOf(step)),
      takesAnyResult: hooks.takesAnyResult,
      keyUnder,
      lazy: this.lazy,
      adoptFrom: hooks.adoptFrom,
      recorded: hooks.recorded,
      onPrepared: hooks.onPrepared,
      onFailure: (step) => {
        this.rebuilder.stopped ||= !this.build.options.keepGoing && !selection.tolerated.has(step.target);
      },
    };
  }

  private isForced(step: Step): boolean {
    return this.request.hooks.isForced?.(step) ?? (!!this.build.options.force && this.plan.goals.has(step));
  }

  private async runSteps(): Promise<void> {
    try {
      await this.plan.run();
    } catch (error) {
      // Steps that are running are worth finishing, whatever has gone wrong elsewhere.
      this.rebuilder.stopped = true;
      await this.scheduler.idle();
      if (error instanceof SourceChanged && this.mayRepeat()) this.build.changedSources.add(error.path);
      else if (!this.build.signal.aborted && !(error instanceof DownloadFailed)) throw error;
    }
    await this.scheduler.idle();
  }

  private decide(step: Step): Outcome | Promise<Outcome> {
    const outcome = this.rebuilder.decide(step);
    if (step.target.copies.length === 0) return outcome;
    return Promise.resolve(outcome).then((decided) => {
      step.outcome = decided;
      return this.services.copies.place(step, decided);
    });
  }

  private finished(step: Step, outcome: Outcome): void {
    if ((outcome.status === 'fresh' || outcome.files) && this.build.writesOutputs)
      this.services.executor.logs.clearFailure(() => idOf(step));
    this.tally.finished(step, outcome);
  }

  /** Removes the results and copies of items that the target no longer has. */
  private async removeOldResults(target: Target, steps: TargetSteps, isWhole: boolean): Promise<void> {
    const { build } = this;
    const gone = this.shortcuts.compare(target, steps);
    if (isWhole) await this.services.copies.prune(target, steps);
    if (!build.writesOutputs) return;
    if (isWhole) {
      this.pruned.add(target);
      for (const item of gone ?? []) await removeResult(build, target.name, item);
      if (gone) return;
      await pruneItems(build, target, steps);
    }
    build.index.setPipeline(target.name, pipelineName(build.project));
  }

  private mayRepeat(): boolean {
    return this.earlier.length + 1 < MOST_PASSES;
  }

  /** Whether this pass completes the build. After a failure there is no point in another for a changed source. */
  private isLast(): boolean {
    const { signal, remoteSync, changedSources } = this.build;
    const repeatsForSource = changedSources.size > 0 && this.tally.counts.failed === 0 && this.mayRepeat();
    return !signal.aborted && !(remoteSync.downloadFailed && this.lazy) && !repeatsForSource;
  }

  /** Waits for the uploads, gives the notices, and calls the command's hooks. */
  private async afterSteps(ok: boolean): Promise<BuildReport['remote']> {
    const { build, services, environments, tally } = this;
    const { beforeUploads, onDone } = this.request.hooks;
    const built = (): BuiltSteps => {
      const ran = new Set(tally.reports.flatMap(({ id, status }) => (status === 'ran' ? id : [])));
      const { staleLock } = this.rebuilder;
      return { services, environments, staleLock, steps: tally.steps, goals: this.plan.goals, ran, ok };
    };
    if (this.isLast() && !build.options.dryRun) await beforeUploads?.(built());
    const uploads = await build.remoteSync.finish();
    services.executor.undeclared.report();
    if (services.copies.refusal) throw services.copies.refusal;
    if (this.isLast()) await warnOfChanges(services, tally.counts.failed === 0, !onDone);
    if (this.isLast() && build.writesOutputs) await services.copies.observe();
    if (this.isLast())
      await onDone?.(built()).catch((error) => {
        if (!(error instanceof DownloadFailed)) throw error;
      });
    return uploads;
  }

  private report(ok: boolean, uploads: BuildReport['remote']): BuildReport {
    const before = this.earlier.at(-1)?.report.remote;
    const sum = (field: 'uploaded' | 'not_uploaded'): number =>
      (uploads?.[field] ?? 0) + (before?.[field] ?? 0);
    const { usage } = this.services.executor.models;
    return {
      ok,
      counts: this.tally.counts,
      steps: this.tally.reports,
      ...(this.build.signal.aborted && { interrupted: true }),
      ...((uploads ?? before) && {
        remote: { uploaded: sum('uploaded'), not_uploaded: sum('not_uploaded') },
      }),
      ...(usage && { usage }),
    };
  }

  private async forecast(): Promise<Pick<BuildReport, 'forecast'>> {
    if (!this.request.hooks.forecasts || this.tally.counts.ran === 0 || !this.isLast()) return {};
    const { forecast } = await import('./forecast/forecast.js');
    return { forecast: forecast(this.tally.steps, this.services) };
  }

  private showAndRecord(report: BuildReport): void {
    const { build, services, plan, pruned } = this;
    const { isTemporary } = build.pipeline;
    const shown = build.writesOutputs && !isTemporary && this.isLast() ? filesToShow(build, plan.goals) : [];
    for (const path of shown) build.emit({ type: 'show', path });
    if (build.options.dryRun) return;
    const isSettled = this.isLast() && build.changedSources.size === 0 && isRepeatable(services);
    const mayReplay = isSettled && !isTemporary && !this.request.hooks.onDone;
    keepRecords(services, this.rebuilder.restorer, (records) => {
      if (mayReplay) this.shortcuts.record({ report, tables: plan.tables, pruned, shown, records });
    });
  }
}

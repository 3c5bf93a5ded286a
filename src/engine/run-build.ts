// A full build, from reading the pipeline to writing down what was seen.

import { setMaxListeners } from 'node:events';
import { usageError } from '../errors.js';
import { loadPipeline } from '../pipeline/load.js';
import type { Pipeline } from '../pipeline/model.js';
import type { Remote } from '../remote/remote.js';
import { locateProject } from '../store/project.js';
import { SourceChanged, Sources } from '../store/working-copy/sources.js';
import { Build } from './build-state.js';
import { isRepeatable, keepRecords, saveKeysInUse, warnOfChanges } from './end-of-build.js';
import type { Environments } from './environments/environment-locks.js';
import { takeSnapshot } from './fast-path/record-snapshot.js';
import { type CheckedSnapshot, isCurrent } from './fast-path/snapshot.js';
import { UnchangedSteps } from './fast-path/unchanged-steps.js';
import { type BuildOptions, type BuildReport, noCounts, type StepReport } from './options-and-events.js';
import { Plan } from './plan/plan.js';
import { type Selection, select } from './plan/selection.js';
import { Rebuilder } from './rebuilder/rebuilder.js';
import type { KeyUnder } from './results/accept.js';
import { outdatedByCopies } from './results/outdated-by-copies.js';
import { Scheduler } from './schedule/scheduler.js';
import { idOf, type Step } from './step.js';
import { DownloadFailed, openRemote } from './stored/remote-sync.js';
import { outputPath } from './stored/upstream-files.js';

export interface FinishedBuild {
  readonly report: BuildReport;
  readonly pipeline: Pipeline;
  /** Every step that was needed, each after those that it needs. */
  readonly steps: readonly Step[];
  readonly goals: ReadonlySet<Step>;
  readonly readToPlan: Build['readToPlan'];
}

interface Passed extends FinishedBuild {
  /** A source or a copy changed under it, or a result that it had left in the remote cache is not there. */
  readonly again: boolean;
  readonly missedAny: boolean;
}

const MOST_PASSES = 4;

/** What a command adds to a plain build. */
export interface BuildHooks {
  readonly loaded?: Pipeline;
  readonly checked?: CheckedSnapshot | undefined;
  /** One that the caller has opened, and will close. */
  readonly remote?: Remote | undefined;
  readonly adoptFrom?: string;
  /** No result, output or copy changes, and the lock says which environment is active. */
  readonly verifying?: boolean;
  isForced?(step: Step): boolean;
  /** Called when every step is done, before the wait for uploads. */
  beforeUploads?(build: Build, steps: readonly Step[], ok: boolean): Promise<void>;
  /** Called when every step is done, while the build is still open. `ran` has the ids of those that ran. */
  onDone?(built: {
    build: Build;
    steps: readonly Step[];
    goals: ReadonlySet<Step>;
    environments: Environments;
    ran: ReadonlySet<string>;
    ok: boolean;
  }): Promise<void>;
}

export async function adoptFiles(options: BuildOptions, adoptFrom: string): Promise<BuildReport> {
  return (await runBuild(new Sources(locateProject(options)), { ...options, keepGoing: true }, { adoptFrom }))
    .report;
}

export async function runBuild(
  sources: Sources,
  options: BuildOptions,
  hooks: BuildHooks = {},
): Promise<FinishedBuild> {
  checkOptions(options);
  const pipeline = hooks.loaded ?? (await loadPipeline(sources, options.set ?? []));
  const selection = select(pipeline, options.targets, options.shard);
  const remote = hooks.remote ?? (await openRemote(pipeline, sources.project, options));
  try {
    const earlier: Passed[] = [];
    for (;;) {
      const build = new Build(pipeline, sources, options, remote, !!hooks.verifying);
      const passed = await pass(
        build,
        selection,
        earlier.length === 0 ? hooks : { ...hooks, checked: undefined },
        earlier,
      );
      if (!passed.again) return passed;
      earlier.push(passed);
      for (const path of build.changedSources) sources.forget(path);
    }
  } finally {
    if (!hooks.remote) await remote?.close();
  }
}

function checkOptions({ jobs, offline, refresh, accept, force, targets = [] }: BuildOptions): void {
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 1))
    throw usageError('the number of jobs must be a whole number, 1 or more', 'Write it as -j 4.');
  if (offline && refresh)
    throw usageError('--refresh asks the outside world, and --offline forbids that', 'Pass one of them.');
  if (accept && force)
    throw usageError('--accept keeps a result, and --force replaces it', 'Pass one of them.');
  if (accept && targets.length === 0)
    throw usageError(
      '--accept needs the targets whose results are to stand',
      'As in: cmbuild train --accept',
    );
}

async function pass(
  build: Build,
  selection: Selection,
  hooks: BuildHooks,
  passes: readonly Passed[],
): Promise<Passed> {
  const { pipeline, sources, options } = build;
  const { checked, adoptFrom } = hooks;
  const earlier = passes.at(-1)?.report;
  const lazy = !passes.some(({ missedAny }) => missedAny);
  const hadResults = new Set(
    passes.flatMap(({ steps }) => steps.filter(({ outcome }) => outcome?.files).map(idOf)),
  );
  // A check keeps nothing, so each pass starts again.
  const done = new Map(
    (build.verifying ? undefined : earlier)?.steps.flatMap((step) =>
      /^(ran|restored)$/.test(step.status) ? [[step.id, step] as const] : [],
    ),
  );
  setMaxListeners(0, build.signal);

  const counts = noCounts();
  const reports: StepReport[] = [];
  const steps: Step[] = [];
  const rebuilder: Rebuilder = new Rebuilder(build, {
    isGoal: (step) => plan.goals.has(step),
    isForced: (step) => hooks.isForced?.(step) ?? (!!options.force && plan.goals.has(step)),
    ranInEarlierPass: (step) => done.size > 0 && done.get(idOf(step))?.status === 'ran',
    hadResult: (step) => hadResults.has(idOf(step)),
    keyUnder: keysUnder(options),
    lazy,
    adoptFrom,
    onFailure: (step) => {
      rebuilder.stopped ||= !options.keepGoing && !selection.tolerated.has(step.target);
    },
  });
  const scheduler = new Scheduler({
    decide: (step) =>
      step.target.copies.length === 0
        ? rebuilder.decide(step)
        : Promise.resolve(rebuilder.decide(step)).then((outcome) => build.copies.place(step, outcome)),
    wanted: (added) => announce(build, added),
    finished: (step, outcome) => {
      const { status, reason, seconds, log } = outcome;
      const report = { id: idOf(step), status, reason, seconds, log };
      const told = (status === 'fresh' && done.get(report.id)) || report;
      counts[told.status]++;
      steps.push(step);
      if (told.status !== 'fresh') reports.push(told);
      if ((status === 'fresh' || outcome.files) && build.writesOutputs)
        build.logs.clearFailure(() => report.id);
      build.emit({ type: 'finished', target: step.target.name, step: report });
    },
  });
  const plan = new Plan(build, selection, scheduler);

  try {
    try {
      if (!options.dryRun) await build.lock();
      // Another build may have finished while this one waited.
      const precedent = checked && isCurrent(checked.snapshot) ? new UnchangedSteps(checked) : undefined;
      build.precedent = precedent?.usable ? precedent : undefined;
      for (const { name } of build.precedent ? selection.slices.keys() : []) build.index.load(name);
      await build.tools.load();
      await plan.run();
    } catch (error) {
      // Steps that are running are worth finishing, whatever has gone wrong elsewhere.
      rebuilder.stopped = true;
      await scheduler.idle();
      if (error instanceof SourceChanged && passes.length + 1 < MOST_PASSES)
        build.changedSources.add(error.path);
      else if (!build.signal.aborted && !(error instanceof DownloadFailed)) throw error;
    }
    await scheduler.idle();

    for (const path of outdatedByCopies(build)) build.changedSources.add(path);
    // A step that failed is not run again, and the build has failed anyway.
    const mayRepeat = counts.failed === 0 && passes.length + 1 < MOST_PASSES;
    const isOver = (): boolean =>
      !build.signal.aborted &&
      !(build.remoteSync.missedAny && lazy) &&
      !(build.changedSources.size > 0 && mayRepeat);
    const ok = counts.failed + counts.blocked + build.changedSources.size === 0 && isOver();
    if (isOver() && !options.dryRun) await hooks.beforeUploads?.(build, steps, ok);
    const uploads = await build.remoteSync.finish();
    build.undeclared.report();
    if (build.copies.refusal) throw build.copies.refusal;
    if (isOver()) await warnOfChanges(build, counts.failed === 0, !hooks.onDone);
    if (isOver() && build.writesOutputs) await build.copies.observe();
    if (isOver() && hooks.onDone) {
      const ran = new Set(reports.flatMap(({ id, status }) => (status === 'ran' ? id : [])));
      await hooks
        .onDone({ build, steps, goals: plan.goals, environments: rebuilder.planner.environments, ran, ok })
        .catch((error) => {
          if (!(error instanceof DownloadFailed)) throw error;
        });
    }
    const sum = (field: 'uploaded' | 'not_uploaded'): number =>
      (uploads?.[field] ?? 0) + (earlier?.remote?.[field] ?? 0);
    const report: BuildReport = {
      ok,
      counts,
      steps: reports,
      ...(build.signal.aborted && { interrupted: true }),
      ...((uploads ?? earlier?.remote) && {
        remote: { uploaded: sum('uploaded'), not_uploaded: sum('not_uploaded') },
      }),
      ...(build.models.usage && { usage: build.models.usage }),
    };
    const shown =
      !build.writesOutputs || pipeline.isTemporary || !isOver() ? [] : filesToShow(build, plan.goals);
    for (const path of shown) build.emit({ type: 'show', path });
    if (!options.dryRun)
      keepRecords(
        build,
        rebuilder,
        ok && isRepeatable(build) && !pipeline.isTemporary && !hooks.onDone
          ? (paths) => takeSnapshot(build, plan, report, shown, paths)
          : undefined,
      );
    return {
      report,
      pipeline,
      steps,
      goals: plan.goals,
      readToPlan: build.readToPlan,
      again: !isOver() && !build.signal.aborted,
      missedAny: build.remoteSync.missedAny,
    };
  } finally {
    if (build.writesOutputs) saveKeysInUse(build);
    build.index.release();
    sources.release();
    await build.close();
  }
}

/** For `--accept`, by a dry run. */
function keysUnder(options: BuildOptions): KeyUnder {
  const dryRuns = new Map<string, Promise<Map<string, string | undefined>>>();
  return async (set, { step }) => {
    const name = JSON.stringify([set, step.target.name]);
    const dry = {
      ...options,
      set,
      accept: false,
      acceptFrom: undefined,
      dryRun: true,
      keepGoing: true,
      onEvent: undefined,
    };
    const dryRun =
      dryRuns.get(name) ??
      runBuild(new Sources(locateProject(options)), dry).then(
        ({ steps }) => new Map(steps.map((each) => [idOf(each), each.outcome?.key])),
        // The pipeline no longer takes those values.
        () => new Map(),
      );
    dryRuns.set(name, dryRun);
    return (await dryRun).get(idOf(step));
  };
}

function announce(build: Build, steps: readonly Step[]): void {
  if (!build.options.onEvent) return;
  const totals = new Map<string, number>();
  for (const { target } of steps) totals.set(target.name, (totals.get(target.name) ?? 0) + 1);
  for (const [target, count] of totals) build.emit({ type: 'planned', target, steps: count });
}

function filesToShow(build: Build, goals: ReadonlySet<Step>): string[] {
  return [...goals].flatMap((step) => {
    const { recipe } = step.target;
    const show = recipe.kind === 'rule' ? recipe.loaded.rule.show : undefined;
    return show !== undefined && step.outcome?.files?.some((file) => file.path === show)
      ? [outputPath(build, step, show)]
      : [];
  });
}

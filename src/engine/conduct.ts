// A full build, from reading the pipeline to writing down what was seen.

import { setMaxListeners } from 'node:events';
import { isFault, messageOf, usageError } from '../errors.js';
import { loadPipeline } from '../pipeline/load.js';
import type { Pipeline } from '../pipeline/model.js';

import { addSavings } from '../store/results.js';

import type { Sources } from '../store/sources.js';
import { Build } from './context.js';
import { outputPath } from './made-files.js';
import { Plan } from './plan.js';
import { Precedent } from './precedent.js';
import { Rebuilder } from './rebuilder.js';
import { type BuildOptions, type BuildReport, noCounts, type StepReport } from './request.js';
import { Scheduler } from './scheduler.js';
import { select } from './selection.js';
import { type Checked, isCurrent, type Snapshot, writeSnapshot } from './snapshot.js';
import { idOf, type Step } from './step.js';
import { takeSnapshot } from './take-snapshot.js';

export interface Conducted {
  readonly report: BuildReport;
  readonly pipeline: Pipeline;
  /** Every step that was needed, each after those that it needs. */
  readonly steps: readonly Step[];
  readonly goals: ReadonlySet<Step>;
}

export async function conduct(
  sources: Sources,
  options: BuildOptions,
  { loaded, checked }: { loaded?: Pipeline; checked?: Checked } = {},
): Promise<Conducted> {
  if (options.jobs !== undefined && !(Number.isInteger(options.jobs) && options.jobs >= 1)) {
    throw usageError('the number of jobs must be a whole number, 1 or more', 'Write it as -j 4.');
  }
  if (options.offline && options.refresh)
    throw usageError('--refresh asks the outside world, and --offline forbids that', 'Pass one of them.');
  const pipeline = loaded ?? (await loadPipeline(sources, options.set ?? []));
  const selection = select(pipeline, options.targets);
  const build = new Build(pipeline, sources, options);
  setMaxListeners(0, build.signal);

  const counts = noCounts();
  const reports: StepReport[] = [];
  const steps: Step[] = [];
  const rebuilder: Rebuilder = new Rebuilder(
    build,
    (step) => plan.goals.has(step),
    (step) => {
      rebuilder.stopped ||= !options.keepGoing && !selection.tolerated.has(step.target);
    },
  );
  const scheduler = new Scheduler({
    decide: (step) => rebuilder.decide(step),
    wanted: (added) => announce(build, added),
    finished: (step, outcome) => {
      const { status, reason, seconds, log } = outcome;
      const report = { id: idOf(step), status, reason, seconds, log };
      counts[status]++;
      steps.push(step);
      if (status !== 'fresh') reports.push(report);
      if ((status === 'fresh' || outcome.files) && !options.dryRun) build.logs.clearFailure(() => report.id);
      build.emit({ type: 'finished', target: step.target.name, step: report });
    },
  });
  const plan = new Plan(build, selection, scheduler);

  try {
    try {
      if (!options.dryRun) await build.lock();
      // Another build may have finished while this one waited.
      const precedent = checked && isCurrent(checked.snapshot) ? new Precedent(checked) : undefined;
      build.precedent = precedent?.usable ? precedent : undefined;
      await plan.carryOut();
    } catch (error) {
      // Steps that are running are worth finishing, whatever has gone wrong elsewhere.
      rebuilder.stopped = true;
      await scheduler.idle();
      if (!build.signal.aborted) throw error;
    }
    await scheduler.idle();

    await noteLateEdits(build);
    const ok = counts.failed + counts.blocked === 0 && !build.signal.aborted;
    const report: BuildReport = {
      ok,
      counts,
      steps: reports,
      ...(build.signal.aborted && { interrupted: true }),
      ...(build.models.usage && { usage: build.models.usage }),
    };
    const shown = options.dryRun || pipeline.passing ? [] : filesToShow(build, plan.goals);
    for (const path of shown) build.emit({ type: 'show', path });
    if (!options.dryRun)
      keepRecords(
        build,
        rebuilder,
        ok && !pipeline.passing ? (paths) => takeSnapshot(build, plan, report, shown, paths) : undefined,
      );
    return { report, pipeline, steps, goals: plan.goals };
  } finally {
    build.rows.release();
    sources.release();
    await build.close();
  }
}

/** A step read a private copy, so its result is right for its key, but no longer for the project. */
async function noteLateEdits(build: Build): Promise<void> {
  if (build.signal.aborted) return;
  const edited: string[] = [];
  for (const path of build.handedOut) if (await build.sources.contentChanged(path)) edited.push(path);
  if (edited.length === 0) return;
  const others = edited.length > 1 ? ` and ${edited.length - 1} more` : '';
  build.notify(
    `${edited[0]}${others} changed during the build. The results are of the earlier version; build again for the new one`,
  );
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

/** None of these records is needed for the results to stand, so a failure to write one is no failure. */
function keepRecords(
  build: Build,
  { savings }: Rebuilder,
  snapshot: ((journals: readonly string[]) => Snapshot) | undefined,
): void {
  try {
    build.sources.close();
    const journals = build.rows.close();
    if (savings.steps > 0 && build.store.writable) addSavings(build.store, savings.steps, savings.seconds);
    if (snapshot && !build.sources.unsteady) writeSnapshot(build.project, build.options, snapshot(journals));
  } catch (error) {
    if (!isFault(error)) throw error;
    build.notify(
      `the next build will be slower, since the index could not be brought up to date: ${messageOf(error)}`,
    );
  }
}

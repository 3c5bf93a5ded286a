// Collects the status of a whole project for the pages, also while another process is building it. It changes nothing.

import type { BuildOptions } from '../engine/options-and-events.js';
import { runBuild } from '../engine/run-build.js';
import { byTarget, STATES, storedEntry, targetEntry } from '../engine/status/collect-status.js';
import type { Step } from '../engine/step.js';
import { Logs, liveName } from '../engine/stored/step-logs.js';
import { messageOf } from '../errors.js';
import { mayHoldNumbers } from '../metrics/numbers.js';
import type { ProjectStatus, StepEntry, TargetEntry } from '../pages/status-model.js';
import { loadPipeline } from '../pipeline/load.js';
import type { Pipeline } from '../pipeline/model.js';
import { locateForPages } from '../store/cache-origin.js';
import { namesIn } from '../store/disk/files.js';
import { processesIn } from '../store/disk/process-locks.js';
import { signatureOf, statIfAny } from '../store/disk/signature.js';
import { type Project, pipelineName } from '../store/project.js';
import { readResult } from '../store/results.js';
import { Store } from '../store/store.js';
import { OutputIndex } from '../store/working-copy/output-index.js';
import { Sources } from '../store/working-copy/sources.js';
import { bytewise } from '../text/order.js';

export interface CollectedStatus {
  readonly status: ProjectStatus;
  /** Whether a source or the index has changed since. */
  isOutdated(): boolean;
}

interface DryRun {
  readonly pipeline?: Pipeline;
  readonly steps?: readonly Step[];
  readonly problem?: string;
}

export async function collectProjectStatus(options: BuildOptions): Promise<CollectedStatus> {
  const project = locateForPages(options);
  const sources = new Sources(project);
  const signature = activitySignature(project);
  const { pipeline, steps = [], problem } = await dryRunAll(sources, options);
  const records = { index: new OutputIndex(project), logs: new Logs(project) };
  const live = records.logs.liveNames();
  const isRunning = (id: string): boolean => live.size > 0 && live.has(liveName(id));

  const entryOf = (step: Step): StepEntry => {
    const { status = 'blocked', reason, details } = step.outcome ?? {};
    const entry = storedEntry(step.target.name, step.item, records);
    if (isRunning(entry.id)) return { ...entry, state: 'running', reason, details, failure: undefined };
    if (status === 'fresh') return entry.failure ? entry : { ...entry, state: 'fresh' };
    if (status === 'ran' && entry.failure) return { ...entry, details };
    const state = status === 'ran' && entry.key === undefined ? 'unbuilt' : STATES[status];
    const storedFiles = step.outcome?.files?.filter(({ path }) => mayHoldNumbers(path));
    return { ...entry, state, reason, details, storedFiles, failure: undefined };
  };
  const storedSteps = (target: string): StepEntry[] =>
    [...records.index.items(target)]
      .sort(bytewise)
      .map((item) => storedEntry(target, item, records))
      .filter(({ key }) => key !== undefined)
      .map((entry) => (isRunning(entry.id) ? { ...entry, state: 'running' } : entry));

  const planned = byTarget(steps);
  const own = [...(pipeline?.targets.values() ?? [])].map((target): TargetEntry => {
    const found = planned.get(target);
    const entry = targetEntry(target, found ?? [], entryOf);
    if (found && !entry.open) return entry;
    // Until its items are known again, show its last results.
    const listed = new Set(entry.steps.map(({ item }) => item));
    const reason = 'its items are known once an earlier step has run';
    const others = storedSteps(target.name)
      .filter(({ item }) => !listed.has(item))
      .map(
        (step): StepEntry => (found && step.state === 'built' ? { ...step, state: 'stale', reason } : step),
      );
    return { ...entry, steps: [...entry.steps, ...others] };
  });
  // Targets that are in the index and not in the pipeline, such as those that `revive` has built.
  const others = records.index
    .targets()
    .filter((name) => !pipeline?.targets.has(name))
    .sort(bytewise)
    .map((name) => targetOutsidePipeline(name, storedSteps(name), project))
    .filter((target) => target.steps.length > 0);

  return {
    status: { problem, building: processesIn(project.builds).length > 0, targets: [...own, ...others] },
    isOutdated: () =>
      activitySignature(project) !== signature ||
      [...sources.observations.keys()].some((path) => sources.mayHaveChanged(path)),
  };
}

/** A dry run of every target or, if that fails (as when one target's data is missing), of the default ones. */
async function dryRunAll(sources: Sources, options: BuildOptions): Promise<DryRun> {
  if (sources.look(pipelineName(sources.project)).kind === 'absent') return {};
  if (sources.project.isUntrusted)
    return {
      problem: "it may be a stranger's, and has not been built here. If it is your own, pass --trust-folder",
    };
  let planned: DryRun = {};
  try {
    const pipeline = await loadPipeline(sources, options.set ?? []);
    planned = { pipeline };
    const dry = { ...options, dryRun: true, keepGoing: true, remote: options.remote ?? 'none' };
    const stepsOf = async (targets: readonly string[]): Promise<readonly Step[]> =>
      (await runBuild(sources, { ...dry, targets }, { loaded: pipeline })).steps;
    const steps = options.targets?.length
      ? await stepsOf(options.targets)
      : await stepsOf([...pipeline.targets.keys()]).catch(() => stepsOf([]));
    return { pipeline, steps };
  } catch (error) {
    return { ...planned, problem: messageOf(error) };
  }
}

function targetOutsidePipeline(name: string, steps: readonly StepEntry[], project: Project): TargetEntry {
  const key = steps[0]?.key;
  const identity = key && readResult(new Store(project.store, false), key)?.fingerprint.fields.rule;
  return {
    name,
    rule: /^(\S+) revision /.exec(identity ?? '')?.[1],
    dimensions: steps.some(({ item }) => item !== '') ? ['item'] : [],
    needs: [],
    inputs: {},
    secrets: [],
    open: false,
    steps,
  };
}

/** Changes whenever a step starts or ends. */
function activitySignature(project: Project): string {
  const below = (folder: string): number[] =>
    namesIn(`${project.index}/${folder}`).map((name) =>
      signatureOf(statIfAny(`${project.index}/${folder}/${name}`)),
    );
  return [
    ...below('targets'),
    ...below('failed'),
    ...processesIn(project.builds),
    ...new Logs(project).liveNames(),
  ].join(' ');
}

// Collects the status of a whole project for the pages, also while another process is building it. It changes nothing.

import type { BuildOptions } from '../engine/options-and-events.js';
import { runBuild } from '../engine/run-build.js';
import { byTarget, plannedEntry, storedEntry, targetEntry } from '../engine/status/collect-status.js';
import { StepStates } from '../engine/status/step-states.js';
import type { Step } from '../engine/step.js';
import { Logs } from '../engine/stored/step-logs.js';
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
import { commandLine, planPackSteps } from './packs/pack-status.js';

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
  const records = { index: new OutputIndex(project), logs: new Logs(project), root: project.root };
  const states = new StepStates(records.logs);

  const entryOf = (step: Step): StepEntry => {
    const entry = plannedEntry(step, records);
    const { state, reason, cause, failure } = states.of(step);
    const { details, files } = step.outcome ?? {};
    const storedFiles = state === 'stored' ? files?.filter(({ path }) => mayHoldNumbers(path)) : undefined;
    const isUnbuilt = state === 'stale' && entry.key === undefined;
    return { ...entry, state: isUnbuilt ? 'unbuilt' : state, reason, cause, details, storedFiles, failure };
  };
  const storedSteps = (target: string): StepEntry[] =>
    [...records.index.items(target)]
      .sort(bytewise)
      .map((item) => storedEntry(target, item, records))
      .filter(({ key }) => key !== undefined)
      .map((entry) => (states.isRunning(entry.id) ? { ...entry, state: 'running' } : entry));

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
  // Targets that are not in the pipeline, such as those that `revive` has built.
  const ofPacks = await planPackSteps(options, project, entryOf);
  const others = [...new Set([...records.index.targets(), ...ofPacks.targets.keys()])]
    .filter((name) => !pipeline?.targets.has(name))
    .sort((a, b) => (ofPacks.depths.get(a) ?? 0) - (ofPacks.depths.get(b) ?? 0) || bytewise(a, b))
    .map((name): TargetEntry => {
      const known = ofPacks.targets.get(name);
      const stored = storedSteps(name).map((step) => ({ ...step, subject: ofPacks.subjects.get(step.id) }));
      const all = new Map([...stored, ...(known?.steps ?? [])].map((step) => [step.id, step]));
      return {
        ...(known ?? targetOutsidePipeline(name, stored, project)),
        steps: [...all.values()],
        isOutside: true,
      };
    })
    .filter((target) => target.steps.length > 0);

  const building = processesIn(project.builds).length > 0;
  const flags = [
    ...(options.file === undefined ? [] : ['-f', options.file]),
    ...(options.set ?? []).flatMap((each) => ['--set', each]),
  ];
  return {
    status: { problem, building, command: commandLine(flags), targets: [...own, ...others] },
    isOutdated: () =>
      activitySignature(project) !== signature ||
      [sources, ...ofPacks.sources].some((each) =>
        [...each.observations.keys()].some((path) => each.mayHaveChanged(path)),
      ),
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
    ...below('../kept/.steps'),
    ...processesIn(project.builds),
    ...new Logs(project).liveNames(),
  ].join(' ');
}

// The state of a whole project, also while another process is building it. It changes nothing.

import type { BuildOptions } from '../engine/options-and-events.js';
import { runBuild } from '../engine/run-build.js';
import { byTarget, onRecord, STATES, targetEntry } from '../engine/status/collect-status.js';
import type { Step } from '../engine/step.js';
import { Logs, liveName } from '../engine/stored/step-logs.js';
import { messageOf } from '../errors.js';
import type { Ledger, StepEntry, TargetEntry } from '../pages/status-model.js';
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

export interface Observed {
  readonly ledger: Ledger;
  /** Whether a source or the index has changed since. */
  isOutdated(): boolean;
}

interface Surveyed {
  readonly pipeline?: Pipeline;
  readonly steps?: readonly Step[];
  readonly problem?: string;
}

export async function observe(options: BuildOptions): Promise<Observed> {
  const project = locateForPages(options);
  const sources = new Sources(project);
  const mark = markOf(project);
  const { pipeline, steps = [], problem } = await surveyMost(sources, options);
  const records = { index: new OutputIndex(project), logs: new Logs(project) };
  const live = records.logs.liveNames();
  const isRunning = (id: string): boolean => live.size > 0 && live.has(liveName(id));

  const entryOf = (step: Step): StepEntry => {
    const { status = 'blocked', reason, details } = step.outcome ?? {};
    const entry = onRecord(step.target.name, step.item, records);
    if (isRunning(entry.id)) return { ...entry, state: 'running', reason, details, failure: undefined };
    if (status === 'fresh') return entry.failure ? entry : { ...entry, state: 'fresh' };
    if (status === 'ran' && entry.failure) return { ...entry, details };
    const state = status === 'ran' && entry.key === undefined ? 'unbuilt' : STATES[status];
    return { ...entry, state, reason, details, failure: undefined };
  };
  const remembered = (target: string): StepEntry[] =>
    [...records.index.items(target)]
      .sort(bytewise)
      .map((item) => onRecord(target, item, records))
      .filter(({ key }) => key !== undefined)
      .map((entry) => (isRunning(entry.id) ? { ...entry, state: 'running' } : entry));

  const surveyed = byTarget(steps);
  const own = [...(pipeline?.targets.values() ?? [])].map((target): TargetEntry => {
    const found = surveyed.get(target);
    const entry = targetEntry(target, found ?? [], entryOf);
    if (found && !entry.open) return entry;
    // Until its items are known again, its last results are what there is to show.
    const listed = new Set(entry.steps.map(({ item }) => item));
    const reason = 'its items are known once an earlier step has run';
    const others = remembered(target.name)
      .filter(({ item }) => !listed.has(item))
      .map(
        (step): StepEntry => (found && step.state === 'built' ? { ...step, state: 'stale', reason } : step),
      );
    return { ...entry, steps: [...entry.steps, ...others] };
  });
  // Such as those that a pack's command has built, with a pipeline of its own.
  const others = records.index
    .targets()
    .filter((name) => !pipeline?.targets.has(name))
    .sort(bytewise)
    .map((name) => strayTarget(name, remembered(name), project))
    .filter((target) => target.steps.length > 0);

  return {
    ledger: { problem, building: processesIn(project.builds).length > 0, targets: [...own, ...others] },
    isOutdated: () =>
      markOf(project) !== mark ||
      [...sources.observations.keys()].some((path) => sources.mayHaveChanged(path)),
  };
}

/** Where some target cannot be planned, as for want of its data, the default ones may still be. */
async function surveyMost(sources: Sources, options: BuildOptions): Promise<Surveyed> {
  if (sources.look(pipelineName(sources.project)).kind === 'absent') return {};
  if (sources.project.underStudy)
    return {
      problem: "it may be a stranger's, and has not been built here. If it is your own, pass --trust-folder",
    };
  let surveyed: Surveyed = {};
  try {
    const pipeline = await loadPipeline(sources, options.set ?? []);
    surveyed = { pipeline };
    const dry = { ...options, dryRun: true, keepGoing: true, remote: options.remote ?? 'none' };
    const stepsOf = async (targets: readonly string[]): Promise<readonly Step[]> =>
      (await runBuild(sources, { ...dry, targets }, { loaded: pipeline })).steps;
    const steps = options.targets?.length
      ? await stepsOf(options.targets)
      : await stepsOf([...pipeline.targets.keys()]).catch(() => stepsOf([]));
    return { pipeline, steps };
  } catch (error) {
    return { ...surveyed, problem: messageOf(error) };
  }
}

function strayTarget(name: string, steps: readonly StepEntry[], project: Project): TargetEntry {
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
function markOf(project: Project): string {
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

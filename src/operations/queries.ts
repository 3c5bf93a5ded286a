// Questions about a project that change nothing in it.

import { existsSync } from 'node:fs';
import type { FinishedBuild } from '../engine/build-hooks.js';
import { hiddenInLogs } from '../engine/credentials/redaction.js';
import { listChanges } from '../engine/keys/explain.js';
import type { BuildOptions, Status } from '../engine/options-and-events.js';
import { runBuild } from '../engine/run-build.js';
import { idOf, type Step } from '../engine/step.js';
import { Logs, readLog } from '../engine/stored/step-logs.js';
import { loadPipeline } from '../pipeline/load.js';
import type { Pipeline } from '../pipeline/model.js';
import type { Remote } from '../remote/remote.js';
import { readBlob } from '../store/blobs.js';
import { locateUntrusted } from '../store/cache-origin.js';
import { locateProject, type Project } from '../store/project.js';
import { PACKAGES, readResult } from '../store/results.js';
import { Store } from '../store/store.js';
import { OutputIndex } from '../store/working-copy/output-index.js';
import { Sources } from '../store/working-copy/sources.js';
import { loadPackPipeline } from './packs/pack-commands.js';
import { buildOf, findPackSteps, type PackStep } from './packs/pack-steps.js';

export function readPipeline(options: BuildOptions): Promise<Pipeline> {
  return loadPipeline(new Sources(locateProject(options)), options.set ?? []);
}

/** The user's pipeline, or that of the pack's command whose steps the targets name, with the names of their targets. */
export async function pipelineNamedBy(
  options: BuildOptions,
): Promise<{ pipeline: Pipeline; targets: readonly string[] }> {
  const steps = findPackSteps(options);
  const [build] = packBuildsOf(steps, options);
  if (!build) return { pipeline: await readPipeline(options), targets: options.targets ?? [] };
  const { loaded } = await loadPackPipeline(build.recorded, build.options);
  return {
    pipeline: loaded,
    targets: [...new Set(steps.map(({ target }) => target))].filter((name) => loaded.targets.has(name)),
  };
}

export interface PlannedPackBuild extends FinishedBuild {
  readonly sources: Sources;
  readonly command: string;
}

/** Plans the steps of a pack's command again, each in the pipeline that last built it. */
export async function dryRunPackSteps(
  options: BuildOptions,
  steps = findPackSteps(options),
): Promise<PlannedPackBuild[]> {
  const planned = [];
  for (const { recorded, options: own } of packBuildsOf(steps, options)) {
    const { sources, loaded } = await loadPackPipeline(recorded, own);
    const finished = await runBuild(sources, { ...own, dryRun: true, keepGoing: true }, { loaded });
    planned.push({ ...finished, sources, command: recorded.command });
  }
  return planned;
}

/** With the options that each had, unless the user gives others now. */
function packBuildsOf(steps: readonly PackStep[], given: BuildOptions) {
  return [...new Map(steps.map((step) => [step.build, step])).values()].flatMap((first) => {
    const recorded = buildOf(first);
    if (!recorded) return [];
    const { set = [], cacheDir, trustFolder, unsandboxed } = recorded.options;
    const options: BuildOptions = {
      ...given,
      targets: steps.flatMap(({ id, build }) => (build === first.build ? id : [])),
      set: [...set, ...(given.set ?? [])],
      cacheDir: given.cacheDir ?? cacheDir,
      unsandboxed: given.unsandboxed ?? unsandboxed,
      trustFolder,
    };
    return { recorded, options };
  });
}

/** A dry run, of every target if none is named and `all` is set. */
export async function dryRun(options: BuildOptions, all = false, remote?: Remote): Promise<FinishedBuild> {
  const sources = new Sources(locateProject(options));
  const pipeline = await loadPipeline(sources, options.set ?? []);
  const targets = all && !options.targets?.length ? [...pipeline.targets.keys()] : options.targets;
  return runBuild(
    sources,
    { ...options, targets, dryRun: true, keepGoing: true },
    { loaded: pipeline, remote },
  );
}

export interface Explanation {
  readonly id: string;
  /** What a build would do now. */
  readonly status: Status;
  readonly reason: string;
  readonly details: readonly string[];
  readonly key: string | undefined;
  /** For a fresh step: how its result came to be there. */
  readonly last?: {
    readonly status: Status;
    readonly reason: string;
    readonly at: string;
    readonly seconds: number | undefined;
  };
  readonly notes: readonly string[];
}

/** The steps asked about, and those before them that are not fresh. */
export async function explainSteps(options: BuildOptions): Promise<Explanation[]> {
  const named = findPackSteps(options);
  if (named.length === 0) return explain(await dryRun(options), locateProject(options));
  const planned = (await dryRunPackSteps(options)).flatMap((build) => explain(build, build.sources.project));
  const unplanned = named.filter(({ id }) => !planned.some((step) => step.id === id));
  return [...planned, ...explainLastResults(unplanned, options)];
}

function explain({ steps, goals }: FinishedBuild, project: Project): Explanation[] {
  const [store, rows, logs] = [new Store(project.store, false), new OutputIndex(project), new Logs(project)];
  return steps
    .filter((step) => goals.has(step) || step.outcome?.status !== 'fresh')
    .map((step): Explanation => {
      const { status = 'blocked', reason = '', details = [], key } = step.outcome ?? {};
      const id = idOf(step);
      const { target } = step;
      const result = key === undefined ? undefined : readResult(store, key);
      const tools = Object.keys(result?.marks.host?.tools ?? {}).map((tool) =>
        tool.replace(PACKAGES, 'packages of '),
      );
      const notes = [
        ...(tools.length > 0 ? [`besides its inputs, it used: ${tools.join(', ')}`] : []),
        ...(status !== 'fresh' && existsSync(logs.failureFolder(id))
          ? ['its last attempt failed: see `cmbuild log`']
          : []),
        ...(step.outcome?.notDownloaded
          ? ['its files are in the remote cache, and are downloaded when they are needed or asked for']
          : []),
        ...(result?.marks.tags ? [`its result is labelled ${result.marks.tags.join(', ')}`] : []),
        ...(result && result.step !== id
          ? [`its result was made by ${result.step}, which has the same key`]
          : []),
      ];
      const history = status === 'fresh' ? rows.history(target.name, step.item) : undefined;
      if (!history) return { id, status, reason, details, key, notes };
      const before = history.previous === undefined ? undefined : readResult(store, history.previous);
      const last = {
        status: history.status,
        reason: history.reason,
        at: new Date(history.at).toISOString(),
        seconds: result?.seconds,
      };
      return {
        id,
        status,
        reason: 'up to date',
        details: before && result ? listChanges(before.fingerprint, result.fingerprint, store) : [],
        key,
        last,
        notes,
      };
    });
}

/** Whether the targets are those of a pack's command, such as `revive`, and not of the pipeline. */
export function namesPackSteps(options: BuildOptions): boolean {
  return findPackSteps(options).length > 0;
}

/** There is no pipeline to plan, so this says how each step's last result came to be. */
function explainLastResults(steps: readonly PackStep[], options: BuildOptions): Explanation[] {
  const project = locateUntrusted(options);
  const [store, rows] = [new Store(project.store, false), new OutputIndex(project)];
  return steps.map(({ id, target, item }) => {
    const key = rows.get(target, item)?.key;
    const result = key === undefined ? undefined : readResult(store, key);
    const history = rows.history(target, item);
    if (!result || !history)
      return { id, status: 'ran', reason: 'it has no result', details: [], key, notes: [] };
    const { status, reason, at } = history;
    const last = { status, reason, at: new Date(at).toISOString(), seconds: result.seconds };
    const notes = [
      'this is its last result. Only the command that made it can tell whether its inputs have changed',
      ...(result.marks.tags ? [`its result is labelled ${result.marks.tags.join(', ')}`] : []),
    ];
    return { id, status: 'fresh', reason: 'built', details: [], key, last, notes };
  });
}

export interface StepLog {
  readonly id: string;
  /** Whose log it is: a run in progress, a failed attempt, the current result, or an outdated one. */
  readonly of: 'running' | 'failure' | 'result' | 'outdated' | 'nothing';
  readonly text: string;
}

type Logged = Pick<Step, 'item'> &
  Partial<Pick<Step, 'outcome'>> & { target: Pick<Step['target'], 'name' | 'secrets'> };

export async function readLogs(options: BuildOptions): Promise<StepLog[]> {
  const named = findPackSteps(options);
  const cacheDir = options.cacheDir ?? (named[0] && buildOf(named[0])?.options.cacheDir);
  const project = named.length > 0 ? locateUntrusted({ ...options, cacheDir }) : locateProject(options);
  const [store, rows, logs] = [new Store(project.store, false), new OutputIndex(project), new Logs(project)];
  const logOf = (step: Logged): StepLog => {
    const id = idOf(step);
    const live = logs.findLive(id);
    if (live)
      return {
        id,
        of: 'running',
        text: readLog(live, () => hiddenInLogs(project, step.target)).toString(),
      };
    const failure = `${logs.failureFolder(id)}/log`;
    if (existsSync(failure)) return { id, of: 'failure', text: readLog(failure, () => []).toString() };
    const current = step.outcome?.files && step.outcome.key;
    const key = current || rows.get(step.target.name, step.item)?.key;
    const result = key === undefined ? undefined : readResult(store, key);
    if (!result) return { id, of: 'nothing', text: '' };
    return {
      id,
      of: current || !step.outcome ? 'result' : 'outdated',
      text: (result.log && readBlob(store, result.log)?.toString()) ?? '',
    };
  };
  const unlisted = named.map(({ target, item }) => ({ target: { name: target, secrets: [] }, item }));
  return (unlisted.length > 0 ? unlisted : [...(await dryRun(options)).goals]).map(logOf);
}

// `cmbuild cache stats`, `check` and `gc`.

import { existsSync } from 'node:fs';
import { workFoldersIn } from '../engine/execute/checkpoint-folder.js';
import { keptGathersFolder } from '../engine/execute/inputs/kept-gathers.js';
import type { BuildOptions } from '../engine/options-and-events.js';
import { keysInUse, keysOfOthers } from '../engine/stored/store-users.js';
import { Fault, messageOf, PipelineError } from '../errors.js';
import { discardTree } from '../store/disk/files.js';
import {
  checkStore,
  collectGarbage,
  type GcReport,
  type GcRequest,
  type StoreStats,
  storeStats,
} from '../store/maintenance.js';
import { locateProject, pipelineName } from '../store/project.js';
import { readResult } from '../store/results.js';
import { type TotalSpent, totalSpent } from '../store/spending-log.js';
import { Store } from '../store/store.js';
import { OutputIndex } from '../store/working-copy/output-index.js';
import { dryRun } from './queries.js';

export function cacheStats(options: BuildOptions): StoreStats & { readonly spent: TotalSpent } {
  const project = locateProject(options);
  const store = new Store(project.store, false);
  const folders = workFoldersIn(project, () => true);
  return { ...storeStats(store, folders), spent: totalSpent(store) };
}

export function cacheCheck(options: BuildOptions, repair: boolean): ReturnType<typeof checkStore> {
  return checkStore(new Store(locateProject(options).store, false), repair);
}

/** Keeps what was adopted, what a build of any target would use now, and what any project has in outputs/ or in its lock. */
export async function cacheGc(
  options: BuildOptions,
  request: Omit<GcRequest, 'keep' | 'folders'>,
): Promise<GcReport> {
  const project = locateProject(options);
  const store = new Store(project.store, true);
  try {
    // A folder where only a command such as `revive` has run has no pipeline, and never had one.
    const rows = new OutputIndex(project);
    const had = rows.targets().some((target) => rows.pipelineOf(target) === pipelineName(project));
    const { steps } =
      had || existsSync(project.pipeline) || rows.targets().length === 0
        ? await dryRun({ ...options, targets: [], remote: 'none' }, true)
        : { steps: [] };
    const adopted = [...store.names('results')].filter((key) =>
      readResult(store, key)?.marks.tags?.includes('adopted'),
    );
    const current = steps.flatMap((step) => step.outcome?.key ?? []);
    const keep = new Set([
      ...current,
      ...keysInUse(project),
      ...adopted,
      ...keysOfOthers(project, store, !request.dryRun),
    ]);
    const folders = workFoldersIn(project, (key) => keep.has(key) && !readResult(store, key));
    if (!request.dryRun) discardTree(keptGathersFolder(project));
    return collectGarbage(store, { ...request, keep, folders });
  } catch (error) {
    if (!(error instanceof PipelineError)) throw new Fault(messageOf(error), { cause: error });
    throw new PipelineError([
      ...error.problems,
      { message: 'nothing was removed, since gc needs the pipeline to know what to keep' },
    ]);
  } finally {
    store.close();
  }
}

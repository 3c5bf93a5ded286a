// The store's upkeep, for a project.

import { existsSync } from 'node:fs';
import { Fault, messageOf, PipelineError } from '../errors.js';
import { LockFile } from '../lock/lock-file.js';
import { locateProject, pipelineName } from '../store/project.js';
import { contentOf, displacedName, readResult } from '../store/results.js';
import { Rows } from '../store/rows.js';
import { Sources } from '../store/sources.js';
import { Store } from '../store/store.js';
import {
  checkStore,
  collectGarbage,
  type GcReport,
  type GcRequest,
  type StoreStats,
  storeStats,
} from '../store/upkeep.js';
import { survey } from './inspect.js';
import { checkpointsIn } from './lasting-folder.js';
import { filesIn } from './locked-results.js';
import type { BuildOptions } from './request.js';

export function cacheStats(options: BuildOptions): StoreStats {
  const project = locateProject(options);
  return storeStats(
    new Store(project.store, false),
    checkpointsIn(project, () => true),
  );
}

export function cacheCheck(options: BuildOptions, repair: boolean): ReturnType<typeof checkStore> {
  return checkStore(new Store(locateProject(options).store, false), repair);
}

/** Keeps what is in outputs/, what the lock names, and what a build of any target would use now. */
export async function cacheGc(
  options: BuildOptions,
  request: Omit<GcRequest, 'keep' | 'checkpoints'>,
): Promise<GcReport> {
  const project = locateProject(options);
  const store = new Store(project.store, true);
  try {
    // A folder where only a command such as `revive` has run has no pipeline, and never had one.
    const rows = new Rows(project);
    const had = rows.targets().some((target) => rows.pipelineOf(target) === pipelineName(project));
    const { steps } =
      had || existsSync(project.pipeline) || rows.targets().length === 0
        ? await survey({ ...options, targets: [], remote: 'none' }, true)
        : { steps: [] };
    const keep = new Set(steps.flatMap((step) => step.outcome?.key ?? []));
    for (const target of rows.targets()) {
      for (const item of rows.items(target)) keep.add(rows.get(target, item)?.key ?? '');
    }
    for (const step of Object.values(new LockFile(new Sources(project)).read()?.steps ?? {}))
      keep.add(step.key).add(displacedName(step.key, contentOf(filesIn(step))));
    const checkpoints = checkpointsIn(project, (key) => keep.has(key) && !readResult(store, key));
    return collectGarbage(store, { ...request, keep, checkpoints });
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

// The store's upkeep, for a project.

import { existsSync } from 'node:fs';
import { Fault, messageOf, PipelineError } from '../errors.js';
import { BatchJob } from '../runtime/slurm/batch-job.js';
import { namesIn, removeTree } from '../store/files.js';
import { locateProject, pipelineName } from '../store/project.js';
import { Rows } from '../store/rows.js';
import { statIfAny } from '../store/signature.js';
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
import type { BuildOptions } from './request.js';

export function cacheStats(options: BuildOptions): StoreStats {
  return storeStats(new Store(locateProject(options).store, false));
}

export function cacheCheck(options: BuildOptions, repair: boolean): ReturnType<typeof checkStore> {
  return checkStore(new Store(locateProject(options).store, false), repair);
}

/** Keeps what is in outputs/, and what a build of any target would use now. */
export async function cacheGc(options: BuildOptions, request: Omit<GcRequest, 'keep'>): Promise<GcReport> {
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
    // A checkpoint is of use only to a key that the pipeline still has, and a job may still be running.
    for (const key of request.dryRun ? [] : namesIn(project.work)) {
      const home = `${project.work}/${key}`;
      const idle = Date.now() - (statIfAny(home)?.mtimeMs ?? 0) > (request.maxSeconds ?? Infinity) * 1000;
      const unused = /^[0-9a-f]{64}$/.test(key) && !keep.has(key) && !new BatchJob(home).ticket;
      if (idle && unused && store.owner.claim(key)) removeTree(home);
    }
    return collectGarbage(store, { ...request, keep });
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

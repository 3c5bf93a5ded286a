// What an earlier attempt at a step has left on the cluster: jobs to pick up, or else to cancel.

import { BatchJob, commandsFolder, jobsIn } from '../../../runtime/slurm/batch-job.js';
import { removeFile, removeTree } from '../../../store/disk/files.js';
import type { Executor } from '../executor.js';
import { type Action, journalPath, resumableActions } from './action-journal.js';

/**
 * Undefined if the step has to start from the beginning. A step that is one job has no actions. With `anew`, the user
 * wants another result, so commands that have all finished do not count.
 */
export function workToPickUp(home: string, isOneJob: boolean, anew: boolean): Action[] | undefined {
  if (isOneJob) return new BatchJob(home).jobId && [];
  return anew && jobsIn(home).length === 0 ? undefined : resumableActions(home);
}

/** Afterwards nothing writes to the step's folder, and nothing is left to pick up. */
export async function discardJobs(executor: Executor, home: string): Promise<void> {
  removeFile(journalPath(home));
  const unfinished = jobsIn(home).filter((job) => !job.finish);
  if (unfinished.length > 0) await (await executor.cluster()).cancel(unfinished);
  new BatchJob(home).clear();
  removeTree(commandsFolder(home));
}

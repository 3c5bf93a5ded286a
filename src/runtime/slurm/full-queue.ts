// Telling a full queue, which clears as jobs end, from a refusal that never will, and waiting for the first.

import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { runSlurm } from './request.js';

/** Slurm ends every refusal by a limit with these words. The line before names the limit, except in old versions. */
const ANY_LIMIT = /job submit limit/i;
const NAMED_LIMIT = /error: (QOS|Assoc|Max)\w+/i;
/** Limits on the number of jobs, which count each task of an array. */
const JOB_COUNT = /(Max|Grp)Submit/i;
/** Other users' jobs count against these. */
const SHARED_JOB_COUNT = /GrpSubmit|MaxSubmit\w*PerAccount/i;
const CLUSTER_FULL = /temporarily (unable|unavailable)|Sleeping and retrying/i;

const WAIT_MS = { first: 2_000, longest: 60_000 };
/** How many refusals in a row, with no job of the user's in the queue, show that waiting will not help. */
const MOST_IDLE_REFUSALS = { own: 3, shared: 20 };

export function mayBeFullQueue(refusal: string): boolean {
  return (
    CLUSTER_FULL.test(refusal) ||
    JOB_COUNT.test(refusal) ||
    (ANY_LIMIT.test(refusal) && !NAMED_LIMIT.test(refusal))
  );
}

/** The waits of one job, or one array, for room in the queue. */
export class QueueWait {
  private pause = WAIT_MS.first;
  private idleRefusals = 0;

  constructor(
    private readonly signal: AbortSignal,
    private readonly notify: (message: string) => void,
  ) {}

  /** Waits until it is worth sending the job again. False if it never will be. */
  async after(refusal: string): Promise<boolean> {
    if (!mayBeFullQueue(refusal)) return false;
    this.idleRefusals = CLUSTER_FULL.test(refusal) || (await hasJobs()) ? 0 : this.idleRefusals + 1;
    if (this.idleRefusals >= MOST_IDLE_REFUSALS[SHARED_JOB_COUNT.test(refusal) ? 'shared' : 'own'])
      return false;
    if (this.pause === WAIT_MS.first)
      this.notify(
        `Slurm takes no more of your jobs for now, so the rest wait (${refusal.replaceAll('\n', '; ')})`,
      );
    await sleep(this.pause, undefined, { signal: this.signal });
    this.pause = Math.min(WAIT_MS.longest, this.pause * 1.5);
    return true;
  }
}

let asking: Promise<boolean> | undefined;

/** True if squeue cannot say. Those who ask at the same time share one call. */
function hasJobs(): Promise<boolean> {
  asking ??= runSlurm('squeue', ['--noheader', '--all', `--user=${userInfo().uid}`, '--format=%i'])
    .then(
      (listing) => listing.trim() !== '',
      () => true,
    )
    .finally(() => {
      asking = undefined;
    });
  return asking;
}

// Waiting for a build's batch jobs to end, with one call of squeue for all of them.

import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, messageOf } from '../../errors.js';
import { namesIn, removeTree } from '../../store/disk/files.js';
import { BatchJob, type JobExit, type JobId, jobsIn, type Submission } from './batch-job.js';
import { failureIn, statesIn } from './job-states.js';
import { JobEvicted, runSlurm } from './request.js';
import { Submitter } from './submitter.js';

interface TrackedJob {
  readonly job: BatchJob;
  readonly jobId: JobId;
  readonly since: number;
  /** Set once Slurm says that the job has ended, or no longer lists it. */
  ended?: { readonly at: number; readonly state: string };
  settle(ending: JobExit | Error): void;
}

const ENDED = /^(COMPLETED|FAILED|CANCELLED|TIMEOUT|DEADLINE|OUT_OF_MEMORY|PREEMPTED|NODE_FAIL|BOOT_FAIL)/;
/** NFS can hide a new file for a minute. A job that never started wrote no file. */
const RESULT_WAIT_MS = { started: 70_000, unstarted: 5_000 };
const MOST_CANCEL_TRIES = 3;
const OWN_JOBS = ['--noheader', '--array', '--all', `--user=${userInfo().uid}`];

export class Cluster {
  private readonly tracked = new Set<TrackedJob>();
  private readonly submitter: Submitter;
  private watching = false;
  private lastChange = 0;
  private hasWarned = false;

  /** `work` holds a folder for each job. */
  constructor(
    private readonly work: string,
    private readonly signal: AbortSignal,
    private readonly notify: (message: string) => void,
  ) {
    this.submitter = new Submitter(`${work}/batches`, signal, notify);
  }

  /** With no submission, follows the job that an earlier build left in `home`. `withdrawn` cancels it. */
  async run(
    label: string,
    home: string,
    submission: Submission | undefined,
    withdrawn?: AbortSignal,
  ): Promise<JobExit> {
    const job = new BatchJob(home);
    if (submission) await this.submitter.submit(label, job, submission, withdrawn);
    const { jobId } = job;
    if (!jobId) throw new Fault("its job's folder was removed");
    const ending = await new Promise<JobExit | Error>((settle) => {
      this.lastChange = performance.now();
      const tracked = { job, jobId, since: this.lastChange, settle };
      this.tracked.add(tracked);
      if (!this.watching) void this.watch();
      const withdraw = (): void => {
        // An interrupted build cancels all of its jobs together.
        if (this.signal.aborted || !this.tracked.delete(tracked)) return;
        this.cancel([job]).then(() => settle(new Fault('its job was cancelled')), settle);
      };
      if (withdrawn?.aborted) withdraw();
      else withdrawn?.addEventListener('abort', withdraw);
    });
    if (!(ending instanceof Error)) return ending;
    job.clear();
    throw ending;
  }

  /** Cancels some jobs, but not the rest of their arrays, and waits until they can write no more. */
  async cancel(jobs: readonly BatchJob[]): Promise<void> {
    const names = jobs.flatMap(({ jobId }) => (jobId ? `${jobId.batch} ${jobId.index}` : []));
    for (let tries = 0; ; tries++) {
      const listed = statesIn(await runSlurm('squeue', [...OWN_JOBS, '--format=%j %K %i']));
      const ids = names.flatMap((name) => listed.get(name) ?? []);
      if (ids.length === 0) return;
      // It fails for a job that has just ended, and the next listing shows whether it worked.
      await runSlurm('scancel', ids).catch((error) => {
        if (tries >= MOST_CANCEL_TRIES) throw error;
      });
      await sleep(Math.min(10_000, 500 * (tries + 1)), undefined, { signal: this.signal });
    }
  }

  /**
   * Removes the folders of jobs whose results a killed build had already stored, and of batches that
   * have no job left. `storedAt` gives the time of a key's result, or NaN.
   */
  removeFinishedJobs(storedAt: (key: string) => number): void {
    for (const key of namesIn(this.work)) {
      const { endedAt } = new BatchJob(`${this.work}/${key}`);
      if (endedAt !== undefined && endedAt <= storedAt(key)) removeTree(`${this.work}/${key}`);
    }
    const live = new Set(
      namesIn(this.work).flatMap((name) => jobsIn(`${this.work}/${name}`).map(({ jobId }) => jobId?.batch)),
    );
    for (const batch of namesIn(`${this.work}/batches`))
      if (!live.has(batch)) removeTree(`${this.work}/batches/${batch}`);
  }

  private async watch(): Promise<void> {
    this.watching = true;
    try {
      for (let asked = Number.NEGATIVE_INFINITY; this.tracked.size > 0; ) {
        // The longer nothing happens, the less often the disk and the controller are polled.
        const quiet = performance.now() - this.lastChange;
        await sleep(Math.min(5_000, 200 + quiet / 20), undefined, { signal: this.signal });
        if (performance.now() - asked >= Math.min(60_000, 3_000 + quiet / 5)) {
          asked = performance.now();
          await this.pollStates(asked);
        }
        for (const each of this.tracked) this.settleIfEnded(each, this.endingOf(each));
      }
    } catch (error) {
      const batches = [...new Set([...this.tracked].map(({ jobId }) => jobId.batch))];
      const all = [...this.tracked];
      this.tracked.clear();
      this.watching = false;
      const cancel = (batch: string): Promise<unknown> =>
        runSlurm('scancel', [`--name=${batch}`, `--user=${userInfo().uid}`]).catch((failure) =>
          this.notify(`the jobs named ${batch} could not be cancelled: ${messageOf(failure)}`),
        );
      await Promise.all(batches.map(cancel));
      // A job that had already succeeded keeps its result for the next build.
      for (const { job, settle } of all)
        settle(job.finish?.exitCode === 0 ? job.finish : new Error(messageOf(error)));
      return;
    }
    this.watching = false;
  }

  private settleIfEnded(tracked: TrackedJob, ending: JobExit | Error | undefined): void {
    if (!ending) return;
    this.tracked.delete(tracked);
    this.lastChange = performance.now();
    tracked.settle(ending);
  }

  /** If squeue fails, no state changes, since the jobs may still be running. */
  private async pollStates(asked: number): Promise<void> {
    const flags = [...OWN_JOBS, '--states=all', '--format=%j %K %T'];
    const listing = await runSlurm('squeue', flags).catch((error) => {
      if (!this.hasWarned)
        this.notify(`squeue fails, so the jobs are followed by their files alone: ${messageOf(error)}`);
      this.hasWarned = true;
    });
    if (listing === undefined) return;
    const states = statesIn(listing);
    for (const each of this.tracked) {
      const state = states.get(`${each.jobId.batch} ${each.jobId.index}`) ?? '';
      if (each.since > asked) continue;
      each.ended = state === '' || ENDED.test(state) ? { at: each.ended?.at ?? asked, state } : undefined;
    }
  }

  /** Only the job's own file says that it succeeded. Slurm is asked why it did not. */
  private endingOf({ job, ended }: TrackedJob): JobExit | Error | undefined {
    const { finish } = job;
    if (finish && (finish.exitCode === 0 || finish.stopped)) return finish;
    if (!ended) return undefined;
    const failure = failureIn(`${ended.state}\n${job.notices}`);
    if (typeof failure === 'string')
      return { exitCode: 137, seconds: 0, gpus: [], ...finish, stopped: failure };
    if (failure ?? finish) return failure ?? finish;
    if (performance.now() - ended.at < RESULT_WAIT_MS[job.started ? 'started' : 'unstarted'])
      return undefined;
    if (ended.state === '') return new JobEvicted('Slurm has lost its job');
    return new Fault(
      `its job ended as ${ended.state}, and left no result. The nodes have to see the project at the same path. ${job.notices}`,
    );
  }
}

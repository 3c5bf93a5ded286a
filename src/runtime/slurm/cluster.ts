// Following a build's batch jobs to their ends, with one question to Slurm for all of them.

import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, messageOf } from '../../errors.js';
import { namesIn, removeTree } from '../../store/disk/files.js';
import { BatchJob, type Finish, type JobId, type Submission } from './batch-job.js';
import { fateIn, statesIn } from './job-states.js';
import { askSlurm, JobEvicted } from './request.js';
import { Submitter } from './submitter.js';

interface Followed {
  readonly job: BatchJob;
  readonly jobId: JobId;
  readonly since: number;
  /** Since when Slurm has said that it is over, or has not known it. */
  over?: { readonly at: number; readonly state: string };
  settle(ending: Finish | Error): void;
}

const ENDED = /^(COMPLETED|FAILED|CANCELLED|TIMEOUT|DEADLINE|OUT_OF_MEMORY|PREEMPTED|NODE_FAIL|BOOT_FAIL)/;
/** NFS can hide a new file for a minute. A job that never started has none to hide. */
const PATIENCE_MS = { started: 70_000, unstarted: 5_000 };

export class Cluster {
  private readonly followed = new Set<Followed>();
  private readonly submitter: Submitter;
  private watching = false;
  private changed = 0;
  private complained = false;

  /** `work` holds a folder for each job. */
  constructor(
    private readonly work: string,
    private readonly signal: AbortSignal,
    private readonly notify: (message: string) => void,
  ) {
    this.submitter = new Submitter(`${work}/batches`, signal, notify);
  }

  /** With no submission, follows the job that an earlier build left in `home`. */
  async run(label: string, home: string, submission: Submission | undefined): Promise<Finish> {
    const job = new BatchJob(home);
    if (submission) await this.submitter.submit(label, job, submission);
    const { jobId } = job;
    if (!jobId) throw new Fault("its job's folder was removed");
    const ending = await new Promise<Finish | Error>((settle) => {
      this.changed = performance.now();
      this.followed.add({ job, jobId, since: this.changed, settle });
      if (!this.watching) void this.watch();
    });
    if (!(ending instanceof Error)) return ending;
    job.withdraw();
    throw ending;
  }

  /**
   * Removes the jobs that a killed build had stored and not yet removed, and what belonged to batches of
   * which no job is left. `storedAt` gives the time of a key's result, or NaN.
   */
  removeFinishedJobs(storedAt: (key: string) => number): void {
    for (const key of namesIn(this.work)) {
      const { endedAt } = new BatchJob(`${this.work}/${key}`);
      if (endedAt !== undefined && endedAt <= storedAt(key)) removeTree(`${this.work}/${key}`);
    }
    const live = new Set(namesIn(this.work).map((name) => new BatchJob(`${this.work}/${name}`).jobId?.batch));
    for (const batch of namesIn(`${this.work}/batches`))
      if (!live.has(batch)) removeTree(`${this.work}/batches/${batch}`);
  }

  private async watch(): Promise<void> {
    this.watching = true;
    try {
      for (let asked = Number.NEGATIVE_INFINITY; this.followed.size > 0; ) {
        // The longer nothing happens, the less often the disk and the controller are troubled.
        const quiet = performance.now() - this.changed;
        await sleep(Math.min(5_000, 200 + quiet / 20), undefined, { signal: this.signal });
        if (performance.now() - asked >= Math.min(60_000, 3_000 + quiet / 5)) {
          asked = performance.now();
          await this.askStates(asked);
        }
        for (const each of this.followed) this.conclude(each, this.endingOf(each));
      }
    } catch (error) {
      const batches = [...new Set([...this.followed].map(({ jobId }) => jobId.batch))];
      const all = [...this.followed];
      this.followed.clear();
      this.watching = false;
      const cancel = (batch: string): Promise<unknown> =>
        askSlurm('scancel', [`--name=${batch}`, `--user=${userInfo().uid}`]).catch((failure) =>
          this.notify(`the jobs named ${batch} could not be cancelled: ${messageOf(failure)}`),
        );
      await Promise.all(batches.map(cancel));
      // What had finished is there for the next build.
      for (const { job, settle } of all)
        settle(job.finish?.exitCode === 0 ? job.finish : new Error(messageOf(error)));
      return;
    }
    this.watching = false;
  }

  private conclude(followed: Followed, ending: Finish | Error | undefined): void {
    if (!ending) return;
    this.followed.delete(followed);
    this.changed = performance.now();
    followed.settle(ending);
  }

  /** While the controller is away nothing is known, and the jobs may well be running. */
  private async askStates(asked: number): Promise<void> {
    const flags = [
      '--noheader',
      '--array',
      '--all',
      '--states=all',
      `--user=${userInfo().uid}`,
      '--format=%j %K %T',
    ];
    const listing = await askSlurm('squeue', flags).catch((error) => {
      if (!this.complained)
        this.notify(`squeue fails, so the jobs are followed by their files alone: ${messageOf(error)}`);
      this.complained = true;
    });
    if (listing === undefined) return;
    const states = statesIn(listing);
    for (const each of this.followed) {
      const state = states.get(`${each.jobId.batch} ${each.jobId.index}`) ?? '';
      if (each.since > asked) continue;
      each.over = state === '' || ENDED.test(state) ? { at: each.over?.at ?? asked, state } : undefined;
    }
  }

  /** Only the job's own file says that it succeeded. Slurm is asked why it did not. */
  private endingOf({ job, over }: Followed): Finish | Error | undefined {
    const { finish } = job;
    if (finish && (finish.exitCode === 0 || finish.stopped)) return finish;
    if (!over) return undefined;
    const fate = fateIn(`${over.state}\n${job.notices}`);
    if (typeof fate === 'string') return { exitCode: 137, seconds: 0, gpus: [], ...finish, stopped: fate };
    if (fate ?? finish) return fate ?? finish;
    if (performance.now() - over.at < PATIENCE_MS[job.started ? 'started' : 'unstarted']) return undefined;
    if (over.state === '') return new JobEvicted('Slurm has lost its job');
    return new Fault(
      `its job ended as ${over.state}, and left no result. The nodes have to see the project at the same path. ${job.notices}`,
    );
  }
}

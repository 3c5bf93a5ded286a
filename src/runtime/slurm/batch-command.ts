// A rule's command as a batch job, which goes on if cmbuild dies. Its standard output is read when it has ended.

import { createReadStream } from 'node:fs';
import { LIMITS } from '../../limits.js';
import { sizeOfTree } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Running } from '../process.js';
import type { Bounds, Ending, Stop } from '../supervise.js';
import { BatchJob, type JobExit, type Submission } from './batch-job.js';
import type { Cluster } from './cluster.js';

const POLL_MS = 3_000;
/** As a shell gives it for SIGTERM. */
const CANCELLED_EXIT_CODE = 143;

export class BatchCommand implements Running {
  readonly ended: Promise<Ending>;
  exit: JobExit | undefined;
  private readonly job: BatchJob;
  private readonly withdrawal = new AbortController();
  private stopped: Stop | undefined;
  private startingSize: number | undefined;

  /** With no submission, follows the job that an earlier build left in `home`. The job keeps its own time limit. */
  constructor(
    cluster: Cluster,
    label: string,
    home: string,
    submission: Submission | undefined,
    bounds: Bounds,
  ) {
    this.job = new BatchJob(home);
    const timer = setInterval(() => this.exceedsOutput(bounds) && this.stop('output'), POLL_MS);
    this.ended = cluster
      .run(label, home, submission, this.withdrawal.signal)
      .then(
        (exit) => {
          this.exit = exit;
          return exit;
        },
        (error: unknown) => {
          if (!this.stopped) throw error;
          return { stopped: this.stopped, exitCode: CANCELLED_EXIT_CODE };
        },
      )
      .finally(() => clearInterval(timer));
    this.ended.catch(() => undefined);
  }

  write(): void {
    throw new Error('a batch job has no standard input');
  }

  async *chunks(): AsyncGenerator<Buffer> {
    await this.ended;
    if (statIfAny(this.job.stdout)) yield* createReadStream(this.job.stdout, { end: LIMITS.capturedBytes });
  }

  stop(why?: Stop): void {
    this.stopped ??= why;
    this.withdrawal.abort();
  }

  private exceedsOutput({ log, folders = [] }: Bounds): boolean {
    if (!this.job.started) return false;
    const size = folders.reduce((sum, folder) => sum + sizeOfTree(folder), 0);
    this.startingSize ??= size;
    return (
      size - this.startingSize > LIMITS.sandboxDiskBytes ||
      (statIfAny(log)?.size ?? 0) > LIMITS.logBytes ||
      (statIfAny(this.job.stdout)?.size ?? 0) > LIMITS.capturedBytes
    );
  }
}

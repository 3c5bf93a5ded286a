// One of a rule's commands on a cluster: sent as a batch job, picked up, or answered from the step's journal.

import { Readable } from 'node:stream';
import type { Finished } from '../../../api/rule.js';
import type { Running } from '../../../runtime/process.js';
import { BatchCommand } from '../../../runtime/slurm/batch-command.js';
import { BatchJob, type Submission } from '../../../runtime/slurm/batch-job.js';
import type { Cluster } from '../../../runtime/slurm/cluster.js';
import type { Bounds } from '../../../runtime/supervise.js';
import { readIfAny, removeFile, removeTree, writeAtomically } from '../../../store/disk/files.js';
import { type Action, type ActionJournal, decode, READY_FILE } from './action-journal.js';

export interface CommandRecord {
  readonly finished: Finished;
  /** Without its wait in the queue. */
  readonly seconds: number;
  readonly gpus: readonly string[];
}

export class RecordedCommand {
  /** A folder of its own, which outlives the build. */
  readonly home: string;
  /** Where its standard error starts in the step's log. */
  readonly logStart: number;
  private batch: BatchCommand | undefined;

  constructor(
    private readonly journal: ActionJournal,
    private readonly action: Action,
    private readonly cluster: Cluster,
    private readonly label: string,
    logSize: number,
  ) {
    this.home = journal.folderOf(action);
    this.logStart = Number(readIfAny(`${this.home}/${READY_FILE}`)?.toString() ?? logSize);
  }

  /** Whether an earlier build has put its inputs in place. */
  get isStaged(): boolean {
    return this.action.isReplayed;
  }

  /** Undefined unless an earlier build has sent it. */
  pickUp(bounds: Bounds): Running | undefined {
    if (this.action.result !== undefined) {
      const ended = Promise.resolve({ stopped: undefined, exitCode: 0 });
      return { ended, chunks: () => Readable.from([]), write: () => undefined, stop: () => undefined };
    }
    return new BatchJob(this.home).jobId && this.follow(undefined, bounds);
  }

  send(submission: Submission, bounds: Bounds): Running {
    this.journal.requireOpen();
    writeAtomically(`${this.home}/${READY_FILE}`, String(this.logStart), `${this.home}/draft`);
    this.journal.startWriting();
    return this.follow(submission, bounds);
  }

  /** For a command that does not go as a batch job, and so cannot be picked up while it runs. */
  runsAttached(): void {
    removeFile(`${this.home}/${READY_FILE}`);
  }

  /** Records how it ended, or gives the record of an earlier build. `seconds` is for one that was no batch job. */
  finish(finished: Finished, seconds: number): CommandRecord {
    if (this.action.result !== undefined) return decode(this.action.result);
    const { exit } = this.batch ?? {};
    const record = { finished, seconds: exit?.seconds ?? seconds, gpus: exit?.gpus ?? [] };
    this.journal.end(this.action, record);
    removeTree(this.home);
    return record;
  }

  private follow(submission: Submission | undefined, bounds: Bounds): Running {
    this.batch = new BatchCommand(this.cluster, this.label, this.home, submission, bounds);
    return this.batch;
  }
}

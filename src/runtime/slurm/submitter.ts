// Sending jobs to sbatch. Those that need the same resources and are ready together go as one array.

import { randomBytes } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { Fault, messageOf } from '../../errors.js';
import { makeFolder } from '../../store/disk/files.js';
import { quoteWord } from '../../text/shell-quote.js';
import type { BatchJob, Submission } from './batch-job.js';
import { mayBeFullQueue, QueueWait } from './full-queue.js';
import { flagsFor, runSlurm } from './request.js';

interface Waiting {
  readonly job: BatchJob;
  readonly submission: Submission;
  readonly withdrawn: AbortSignal | undefined;
  resolve(): void;
  reject(error: unknown): void;
}

const BATCH_WAIT_MS = 300;
const DEFAULT_ARRAY_SIZE = 1001;

export class Submitter {
  private readonly groups = new Map<string, { label: string; waiting: Waiting[]; timer: NodeJS.Timeout }>();
  private largestArray: Promise<number> | undefined;
  private queue: Promise<void> = Promise.resolve();

  /** `folder` is on the shared disk. */
  constructor(
    private readonly folder: string,
    private readonly signal: AbortSignal,
    private readonly notify: (message: string) => void,
  ) {}

  submit(label: string, job: BatchJob, submission: Submission, withdrawn?: AbortSignal): Promise<void> {
    const name = JSON.stringify([label, flagsFor(submission.request), submission.secrets]);
    const flush = (): void => {
      const { waiting = [] } = this.groups.get(name) ?? {};
      this.groups.delete(name);
      this.queue = this.queue.then(() => this.send(label, waiting));
    };
    const group = this.groups.get(name) ?? { label, waiting: [], timer: setTimeout(flush, BATCH_WAIT_MS) };
    this.groups.set(name, group);
    group.timer.refresh();
    return new Promise((resolve, reject) =>
      group.waiting.push({ job, submission, withdrawn, resolve, reject }),
    );
  }

  private async send(label: string, waiting: Waiting[]): Promise<void> {
    try {
      this.largestArray ??= runSlurm('scontrol', ['show', 'config']).then(
        (text) => Math.max(1, Number(/^MaxArraySize\s*=\s*(\d+)/m.exec(text)?.[1] ?? DEFAULT_ARRAY_SIZE)),
        () => DEFAULT_ARRAY_SIZE,
      );
      let size = Math.min(waiting.length, await this.largestArray);
      let wait: QueueWait | undefined;
      for (;;) {
        this.signal.throwIfAborted();
        for (const each of waiting.filter(({ withdrawn }) => withdrawn?.aborted))
          waiting.splice(waiting.indexOf(each), 1)[0]?.reject(new Fault('its job was cancelled'));
        if (waiting.length === 0) return;
        const refusal = await this.sbatch(label, waiting.slice(0, size));
        if (refusal === undefined) {
          for (const each of waiting.splice(0, size)) each.resolve();
          wait = undefined;
        } else if (size > 1 && mayBeFullQueue(refusal)) size = Math.ceil(size / 2);
        else {
          wait ??= new QueueWait(this.signal, this.notify);
          if (!(await wait.after(refusal))) throw new Fault(`Slurm did not take its job: ${refusal}`);
        }
      }
    } catch (error) {
      for (const each of waiting) each.reject(error);
    }
  }

  /** Gives Slurm's refusal, if there is one. */
  private async sbatch(label: string, members: readonly Waiting[]): Promise<string | undefined> {
    const batch = `${label}-${randomBytes(6).toString('hex')}`;
    const { request, secrets } = members[0]?.submission ?? {};
    makeFolder(`${this.folder}/${batch}`);
    const cases = members.map(({ job, submission }, index) => {
      job.writeScript({ batch, index }, submission);
      symlinkSync(`${dirname(job.script)}/slurm.log`, `${this.folder}/${batch}/${index}`);
      return `${index}) exec bash ${quoteWord(job.script)} '${batch} ${index}';;\n`;
    });
    const array = members.length > 1 ? [`--array=0-${members.length - 1}`, '--output=%a'] : ['--output=0'];
    // Slurm's own requeue would start the command again in a folder that has been used.
    const own = [
      '--parsable',
      '--no-requeue',
      '--export=ALL',
      `--job-name=${batch}`,
      `--chdir=${this.folder}/${batch}`,
      ...array,
    ];
    const script = `#!/bin/sh\ncase ${members.length > 1 ? '$SLURM_ARRAY_TASK_ID' : '0'} in\n${cases.join('')}esac\n`;
    try {
      await runSlurm('sbatch', [...(request ? flagsFor(request) : []), ...own], script, secrets);
      return undefined;
    } catch (error) {
      for (const { job } of members) job.clear();
      return messageOf(error);
    }
  }
}

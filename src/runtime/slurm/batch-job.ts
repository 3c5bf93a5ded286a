// One command as a batch job. All of its state is in its own folder, on a disk that the nodes
// share, so a later build can pick it up.

import { existsSync } from 'node:fs';
import { namesIn, readIfAny, removeFile, removeTree, writeAtomically } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import { quoteWord } from '../../text/shell-quote.js';
import { LEFTOVER_FUNCTIONS } from '../background-processes.js';
import type { Ending } from '../supervise.js';
import type { Variables } from '../variables.js';
import type { Request } from './request.js';

export interface Submission {
  /** A program and its arguments, quoted for the shell. */
  readonly words: string;
  readonly cwd: string;
  readonly log: string;
  readonly variables: Variables;
  /** These reach the job through sbatch's environment, and are written to no file of cmbuild's. */
  readonly secrets: Variables;
  readonly request: Request;
  /** For a rule's command: its standard output is kept apart from the log, and `words` does any waiting itself. */
  readonly isRuleCommand?: boolean;
}

/** A job is identified by its batch's name, since Slurm reuses its own ids. */
export interface JobId {
  readonly batch: string;
  readonly index: number;
}

export interface JobExit extends Ending {
  readonly seconds: number;
  readonly gpus: readonly string[];
}

const TIME = '(\\d{1,12}(?:\\.\\d+)?)';
const EXIT = new RegExp(`^(\\d+) ${TIME} ${TIME} (\\S+)$`);

/** In a step's `home`: a folder for each of its rule's commands. */
export function commandsFolder(home: string): string {
  return `${home}/commands`;
}

/** The jobs that have been sent for the step whose folder is `home`: its own, or those of its rule's commands. */
export function jobsIn(home: string): BatchJob[] {
  const commands = namesIn(commandsFolder(home)).map((name) => `${commandsFolder(home)}/${name}`);
  return [home, ...commands].map((folder) => new BatchJob(folder)).filter((job) => job.jobId);
}

export class BatchJob {
  readonly script: string;
  readonly stdout: string;

  constructor(private readonly home: string) {
    this.script = `${home}/job.sh`;
    this.stdout = `${home}/stdout`;
  }

  get jobId(): JobId | undefined {
    const [, batch, index] = /^(\S+) (\d{1,9})$/.exec(this.read('ticket')) ?? [];
    return batch === undefined ? undefined : { batch, index: Number(index) };
  }

  get started(): boolean {
    return existsSync(`${this.home}/started`);
  }

  get endedAt(): number | undefined {
    return this.finish && statIfAny(`${this.home}/exit`)?.mtimeMs;
  }

  /** What Slurm itself wrote while the job ran. */
  get notices(): string {
    return this.read('slurm.log');
  }

  /** Undefined until the command has ended. */
  get finish(): JobExit | undefined {
    const [, exitCode, began, ended, limit] = EXIT.exec(this.read('exit')) ?? [];
    if (exitCode === undefined) return undefined;
    const seconds = Number(ended) - Number(began);
    const stopped = exitCode !== '0' && seconds >= Number(limit) ? 'timeout' : undefined;
    return {
      exitCode: Number(exitCode),
      stopped,
      seconds,
      gpus: this.read('gpus').split('\n').filter(Boolean),
    };
  }

  /** Done before sbatch is called, so that every job that exists is recorded in its folder. */
  writeScript(
    { batch, index }: JobId,
    { words, cwd, log, variables, isRuleCommand, request: { seconds, gpus } }: Submission,
  ): void {
    const at = (name: string): string => quoteWord(`${this.home}/${name}`);
    const given = Object.entries(variables).map(([name, value]) => `${name}=${quoteWord(value)} `);
    const timed =
      seconds === undefined ? '' : `timeout --foreground --kill-after=2 ${Math.max(seconds, 0.001)} `;
    const redirected = isRuleCommand
      ? `>${quoteWord(this.stdout)} 2>>${quoteWord(log)}`
      : `>>${quoteWord(log)} 2>&1 && cmb_wait all 4>>${quoteWord(log)}`;
    const lines = [
      // A job that was given up for lost, or that Slurm starts twice, must not run beside another.
      `[ "$(cat ${at('ticket')})" = "$1" ] && mkdir ${at('started')} && cd ${quoteWord(cwd)} || exit 0`,
      gpus > 0 &&
        `nvidia-smi --query-gpu=name --format=csv,noheader --id="$CUDA_VISIBLE_DEVICES" >${at('gpus')} 2>/dev/null || nvidia-smi --query-gpu=name --format=csv,noheader >${at('gpus')} 2>/dev/null || : >${at('gpus')}`,
      !isRuleCommand && `${LEFTOVER_FUNCTIONS}cmb_begin`,
      'began=$(date +%s.%N)',
      `${given.join('')}${timed}${words} </dev/null ${redirected}`,
      'status=$?',
      `echo "$status $began $(date +%s.%N) ${seconds ?? 'none'}" >${at('exit.part')} && mv ${at('exit.part')} ${at('exit')}`,
      'exit $status',
    ];
    this.clear();
    writeAtomically(this.script, `${lines.filter(Boolean).join('\n')}\n`, `${this.home}/draft`);
    writeAtomically(`${this.home}/ticket`, `${batch} ${index}`, `${this.home}/draft`);
  }

  clear(): void {
    for (const name of ['ticket', 'exit', 'gpus', 'slurm.log']) removeFile(`${this.home}/${name}`);
    removeTree(`${this.home}/started`);
  }

  private read(name: string): string {
    return readIfAny(`${this.home}/${name}`)?.toString().trim() ?? '';
  }
}

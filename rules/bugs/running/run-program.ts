// Runs a program in the sandbox, and records how it ended.

import { Fault, printable, type RuleContext } from '../../../src/index.js';
import { fenced, shortened } from '../../lib/llm-text.js';
import { LOCK_FILE } from '../../python/index.js';
import type { Program, ProgramRun } from '../records.js';
import { exceptionLine, matchesPostException } from './match-exception.js';
import { lockForProgram } from './program-lock.js';

export interface RunSettings {
  readonly seconds: number;
}

export const SECONDS_SCHEMA = {
  description: 'How long one run of a program may take.',
  type: 'number',
  exclusiveMinimum: 0,
  default: 60,
};
export const RUN_LIMITS = { memory: 8 * 1024 ** 3 };

const MAX_OUTPUT_LENGTH = 100_000;
const PROGRAM_ENV = {
  MPLBACKEND: 'Agg',
  QT_QPA_PLATFORM: 'offscreen',
  SDL_VIDEODRIVER: 'dummy',
  PYTHONHASHSEED: '0',
  PYTHONUNBUFFERED: '1',
  PYTHONIOENCODING: 'utf-8',
  OPENBLAS_NUM_THREADS: '1',
};
export class ProgramRunner {
  private runs = 0;

  constructor(private readonly step: RuleContext<RunSettings>) {}

  /** Pass the question as `post` if the program is meant to crash with the exception that it describes. */
  async run(program: Program, day: string | null, post: string | undefined): Promise<ProgramRun> {
    const locked = await lockForProgram(this.step, program, day);
    return typeof locked === 'string'
      ? notInstalled(locked)
      : this.runLocked(locked.lock, { 'program.py': program.code }, ['program.py'], post);
  }

  /** Runs `python ARGS` in a new folder that holds `files`. */
  async runLocked(
    lock: string,
    files: Readonly<Record<string, string>>,
    args: readonly string[],
    post?: string,
  ): Promise<ProgramRun> {
    const { step } = this;
    const environment = await step.install(LOCK_FILE, lock).catch((error: unknown) => {
      if (error instanceof Fault || !(error instanceof Error) || step.signal.aborted) throw error;
      return error.message;
    });
    if (typeof environment === 'string') return notInstalled(environment);
    const folder = `run-${++this.runs}`;
    for (const [name, text] of Object.entries(files)) step.write(`${folder}/${name}`, text);
    const done = await environment.run({
      argv: ['python', ...args],
      env: PROGRAM_ENV,
      timeout: step.settings.seconds,
      sandbox: { folder },
    });
    const stderr = printable(done.stderr);
    const exited = done.stopped === undefined;
    const exception = exited && done.exitCode !== 0 ? exceptionLine(stderr) : null;
    return {
      ending: exited ? 'exited' : done.stopped === 'timeout' ? 'timeout' : 'limit',
      exit_status: exited ? done.exitCode : null,
      stdout: shortened(done.stdout, MAX_OUTPUT_LENGTH),
      stderr: shortened(stderr, MAX_OUTPUT_LENGTH / 5),
      exception,
      ran:
        exited &&
        (done.exitCode === 0 || (post !== undefined && matchesPostException(exception, done.exitCode, post))),
      lock,
    };
  }
}

function notInstalled(reason: string): ProgramRun {
  return {
    ending: 'not_installed',
    exit_status: null,
    stdout: '',
    stderr: reason,
    exception: null,
    ran: false,
    lock: null,
  };
}

/** One line on why a program did not run. */
export function describeFailure({ ending, exception, exit_status, stderr }: ProgramRun): string {
  if (ending === 'not_installed') return `its packages could not be installed: ${stderr.slice(0, 400)}`;
  if (ending === 'timeout') return 'it did not end, and was stopped at the time limit';
  if (ending === 'limit') return 'it was stopped at the limit on memory or output';
  return exception ? `it raised ${exception.slice(0, 300)}` : `it exited with status ${exit_status}`;
}

/** A run as the reviewer sees it, in about `maxLength` characters. */
export function runText(evidence: ProgramRun, maxLength: number): string {
  const { ending, exit_status, stdout, stderr, ran } = evidence;
  const stream = (name: string, text: string): string =>
    text.trim() === ''
      ? `${name}: none`
      : `${name}:\n\n${fenced(shortened(text.trimEnd(), maxLength / 2), 'text')}`;
  const status =
    ending === 'exited'
      ? `Exit status: ${exit_status}`
      : `Exit status: none, since ${describeFailure(evidence)}`;
  const crash = ran && exit_status !== 0 ? ', with the exception that the post describes' : '';
  return [`It was run. ${status}${crash}`, stream('Output', stdout), stream('Errors', stderr)].join('\n\n');
}

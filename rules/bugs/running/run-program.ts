// Running a program in the sandbox, and reading how it ended.

import { Fault, printable, type RuleContext } from '../../../src/index.js';
import { fenced, shortened } from '../../lib/llm-text.js';
import { LOCK_FILE } from '../../python/index.js';
import type { Evidence, Program } from '../records.js';
import { lockOf } from './program-lock.js';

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

const KEPT = 100_000;
const VARIABLES = {
  MPLBACKEND: 'Agg',
  QT_QPA_PLATFORM: 'offscreen',
  SDL_VIDEODRIVER: 'dummy',
  PYTHONHASHSEED: '0',
  PYTHONUNBUFFERED: '1',
  PYTHONIOENCODING: 'utf-8',
  OPENBLAS_NUM_THREADS: '1',
};
const EXCEPTION = /\b((?:[A-Z]\w*)?(?:Error|Exception|Warning)|StopIteration)\b(?::[ \t]*(.*))?/g;

export class Executor {
  private runs = 0;

  constructor(private readonly step: RuleContext<RunSettings>) {}

  /** `post` is the question, for a program that is meant to crash as it describes. */
  async run(program: Program, day: string | null, post: string | undefined): Promise<Evidence> {
    const locked = await lockOf(this.step, program, day);
    return typeof locked === 'string'
      ? notInstalled(locked)
      : this.runLocked(locked.lock, { 'program.py': program.code }, ['program.py'], post);
  }

  /** In a fresh folder that holds `files`. */
  async runLocked(
    lock: string,
    files: Readonly<Record<string, string>>,
    words: readonly string[],
    post?: string,
  ): Promise<Evidence> {
    const { step } = this;
    const environment = await step.install(LOCK_FILE, lock).catch((error: unknown) => {
      if (error instanceof Fault || !(error instanceof Error) || step.signal.aborted) throw error;
      return error.message;
    });
    if (typeof environment === 'string') return notInstalled(environment);
    const folder = `run-${++this.runs}`;
    for (const [name, text] of Object.entries(files)) step.write(`${folder}/${name}`, text);
    const done = await environment.run({
      argv: ['python', ...words],
      env: VARIABLES,
      timeout: step.settings.seconds,
      sandbox: { folder },
    });
    const stderr = printable(done.stderr);
    const exited = done.stopped === undefined;
    const exception = exited && done.exitCode !== 0 ? exceptionIn(stderr) : null;
    return {
      ending: exited ? 'exited' : done.stopped === 'timeout' ? 'timeout' : 'limit',
      exit_status: exited ? done.exitCode : null,
      stdout: shortened(done.stdout, KEPT),
      stderr: shortened(stderr, KEPT / 5),
      exception,
      ran:
        exited && (done.exitCode === 0 || (post !== undefined && isThePosts(exception, done.exitCode, post))),
      lock,
    };
  }
}

function notInstalled(reason: string): Evidence {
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

/** The first line after the last frame, since a message may go on for many. */
function exceptionIn(stderr: string): string | null {
  const frames = stderr.lastIndexOf('  File "');
  return frames < 0
    ? null
    : (/^[A-Za-z_][\w.]*(:.*|$)/m.exec(stderr.slice(frames))?.[0].slice(0, 1000) ?? null);
}

/** Messages are reworded over the years, and name other data, so a few words in common are enough. */
export function isThePosts(exception: string | null, exitCode: number, post: string): boolean {
  if (exitCode === 139) return /seg(mentation |-)?fault|SIGSEGV/i.test(post);
  const [, type, message = ''] = /^(?:\w+\.)*(\w+):? ?(.*)/.exec(exception ?? '') ?? [];
  const wordsOf = (text: string): string[] =>
    text
      .replace(/(['"]).*?\1/g, '')
      .toLowerCase()
      .match(/[a-z]{2,}/g) ?? [];
  const own = wordsOf(message);
  if (own.length >= 4 && wordsOf(post.replace(/['"]/g, ' ')).join(' ').includes(own.join(' '))) return true;
  const named = [...post.matchAll(EXCEPTION)].filter(
    (match) =>
      match[1] === type && !/except\b[^\n:]*$/.test(post.slice(Math.max(0, match.index - 80), match.index)),
  );
  const quoted = named.map((match) => wordsOf(match[2] ?? '')).filter((words) => words.length > 0);
  if (quoted.length === 0 || own.length === 0) return named.length > 0;
  return quoted.some(
    (words) => 3 * words.filter((word) => own.includes(word)).length >= Math.min(words.length, own.length),
  );
}

/** One line, for one that did not run. */
export function troubleWith({ ending, exception, exit_status, stderr }: Evidence): string {
  if (ending === 'not_installed') return `its packages could not be installed: ${stderr.slice(0, 400)}`;
  if (ending === 'timeout') return 'it did not end, and was stopped at the time limit';
  if (ending === 'limit') return 'it was stopped at the limit on memory or output';
  return exception ? `it raised ${exception.slice(0, 300)}` : `it exited with status ${exit_status}`;
}

/** For a reviewer, in about `room` characters. */
export function evidenceText(evidence: Evidence, room: number): string {
  const { ending, exit_status, stdout, stderr, ran } = evidence;
  const stream = (name: string, text: string): string =>
    text.trim() === ''
      ? `${name}: none`
      : `${name}:\n\n${fenced(shortened(text.trimEnd(), room / 2), 'text')}`;
  const status =
    ending === 'exited' ? `Exit status: ${exit_status}` : `Exit status: none, since ${troubleWith(evidence)}`;
  const crash = ran && exit_status !== 0 ? ', with the exception that the post describes' : '';
  return [`It was run. ${status}${crash}`, stream('Output', stdout), stream('Errors', stderr)].join('\n\n');
}

// A command that cmbuild talks to, on a node, through srun, which carries its input and output.

import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { Fault } from '../../errors.js';
import { type Launch, Process, type Running } from '../process.js';
import { timerDelay } from '../supervise.js';
import { QueueWait } from './full-queue.js';
import { failureIn, noticesIn } from './job-states.js';
import { flagsFor, type Request, slurmVariables } from './request.js';

const NOTICE_BYTES = 16 * 1024;

/** Resolves once it runs, so that its time in the queue does not count against its timeout. */
export async function startWithSrun(
  launch: Launch,
  request: Request,
  label: string,
  interactive: boolean,
  notify: (message: string) => void,
): Promise<Running> {
  const wait = new QueueWait(launch.bounds.signal, notify);
  for (;;) {
    const started = await tryToStart(launch, request, label, interactive);
    if (typeof started !== 'string') return started;
    if (!(await wait.after(started)))
      throw new Fault(`Slurm did not start it: ${started || 'srun gave no reason'}`);
  }
}

/** Gives Slurm's refusal, if there is one. */
async function tryToStart(
  launch: Launch,
  request: Request,
  label: string,
  interactive: boolean,
): Promise<Running | string> {
  const { bounds, cwd } = launch;
  const offset = statSync(bounds.log, { throwIfNoEntry: false })?.size ?? 0;
  const srun = [
    'srun',
    ...flagsFor(request),
    '--quiet',
    '--export=ALL',
    `--job-name=${label}`,
    `--chdir=${cwd}`,
  ];
  const { PATH = '' } = launch.variables;
  const process = new Process(
    {
      argv: [...srun, '/bin/sh', '-c', 'echo; PATH=$0; exec "$@"', PATH, ...launch.argv],
      cwd,
      variables: { ...launch.variables, ...slurmVariables(), HOME: launch.variables.HOME ?? '/' },
      bounds: { ...bounds, seconds: undefined, memory: undefined },
      terminateFirst: true,
    },
    interactive,
  );
  const notices = (): string => noticesIn(tailOf(bounds.log, offset));

  const output = process.chunks();
  const first = await output.next();
  if (first.done) {
    await process.ended;
    bounds.signal.throwIfAborted();
    const failure = failureIn(notices());
    if (failure instanceof Error) throw failure;
    return notices();
  }
  const timer = setTimeout(() => process.stop('timeout'), timerDelay(bounds.seconds));
  let [drained, cancelled] = [false, false];
  const ended = process.ended.then((ending) => {
    clearTimeout(timer);
    const failure = ending.stopped ? undefined : failureIn(notices());
    if (failure instanceof Error && !(cancelled && failure.constructor === Fault)) throw failure;
    return typeof failure === 'string' ? { ...ending, stopped: failure } : ending;
  });
  ended.catch(() => undefined);
  return {
    ended,
    write: (text) => process.write(text),
    async *chunks() {
      yield first.value.subarray(1);
      yield* output;
      drained = true;
    },
    stop(why) {
      // It is ending by itself, and srun has yet to say why.
      if (drained && why === undefined) return;
      cancelled = true;
      if (why !== undefined) return process.stop(why);
      process.endInput();
      setTimeout(() => process.stop(), 5_000).unref();
    },
  };
}

function tailOf(path: string, offset: number): string {
  const fd = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(NOTICE_BYTES);
    return bytes.toString(
      'utf8',
      0,
      readSync(fd, bytes, 0, NOTICE_BYTES, Math.max(offset, fstatSync(fd).size - NOTICE_BYTES)),
    );
  } finally {
    closeSync(fd);
  }
}

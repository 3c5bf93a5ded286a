// One supervised process with pipes, for sandboxed steps and for the commands and sessions of rules.
// Like shells.ts, it is on the path of every such step, and so uses `spawn` and not execa.

import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { Fault, messageOf } from '../errors.js';
import { LIMITS } from '../limits.js';
import { processTree, signalProcess, terminate } from './process-tree.js';
import { type Bounds, type Ending, type Stop, supervise } from './supervise.js';
import type { Variables } from './variables.js';

export interface Launch {
  readonly argv: readonly string[];
  readonly cwd: string;
  /** The whole environment. */
  readonly variables: Variables;
  readonly bounds: Bounds;
  /** If cmbuild dies, it gets SIGTERM before SIGKILL, so that srun can cancel its job. */
  readonly terminateFirst?: boolean;
}

/** A command that has been started, on whichever runtime. Its standard error goes to the log. */
export interface Running {
  readonly ended: Promise<Ending>;
  write(text: string): void;
  /** Standard output, until it ends. */
  chunks(): AsyncIterable<Buffer>;
  /** Ends it and all that it started. */
  stop(why?: Stop): void;
}

export async function* linesOf(running: Running): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (let chunk of running.chunks()) {
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10)) {
      yield Buffer.concat([...parts, chunk.subarray(0, end)]).toString();
      [parts, size, chunk] = [[], 0, chunk.subarray(end + 1)];
    }
    parts.push(chunk);
    size += chunk.length;
    if (size > LIMITS.capturedBytes) return running.stop('output');
  }
  if (size > 0) yield Buffer.concat(parts).toString();
}

// Descriptor 3 closes when cmbuild dies, however it dies, and then the whole group is killed.
const killWithParent = (terminateFirst = false): string =>
  `( { trap '' TERM; read -r -u 3; ${terminateFirst ? 'kill -TERM 0; sleep 10; ' : ''}kill -KILL 0; } <&- >&- 2>&- & ); exec "$@" 3<&-`;
/** How long to go on reading after the exit, in case a stray process holds the pipe open. */
const DRAIN_MS = 1_000;

export class Process implements Running {
  readonly ended: Promise<Ending>;
  private readonly child: ChildProcess;
  private stopped: Stop | undefined;
  private killSurvivors: (() => void) | undefined;
  private exited = false;

  /** Only an `interactive` one can be written to. */
  constructor({ argv, cwd, variables, bounds, terminateFirst }: Launch, interactive: boolean) {
    const log = openSync(bounds.log, 'a');
    try {
      this.child = spawn(
        'bash',
        ['--norc', '--noprofile', '-c', killWithParent(terminateFirst), 'cmbuild', ...argv],
        {
          cwd,
          env: variables,
          detached: true,
          stdio: ['pipe', 'pipe', log, 'pipe'],
        },
      );
    } finally {
      closeSync(log);
    }
    this.child.stdin?.on('error', () => undefined);
    if (!interactive) this.endInput();
    // Without a reader from the start, Node would discard what a quick command printed.
    this.child.stdout?.on('readable', () => undefined);
    const release = supervise(
      bounds,
      () => this.child.pid,
      (why) => this.stop(why),
    );
    this.ended = new Promise<Ending>((resolve, reject) => {
      this.child.on('error', (error) => reject(new Fault(`cannot start ${argv[0]}: ${messageOf(error)}`)));
      this.child.on('exit', (code, signal) => {
        this.exited = true;
        this.killSurvivors?.();
        if (this.child.pid !== undefined) signalProcess(-this.child.pid, 'SIGKILL');
        this.child.stdio[3]?.destroy();
        resolve({ stopped: this.stopped, exitCode: code ?? 128 + constants.signals[signal ?? 'SIGKILL'] });
      });
    }).finally(release);
    this.ended.catch(() => undefined);
  }

  write(text: string): void {
    this.child.stdin?.write(text);
  }

  endInput(): void {
    this.child.stdin?.end();
  }

  async *chunks(): AsyncGenerator<Buffer> {
    const stdout = this.child.stdout;
    if (!stdout) return;
    let waitingSince = Number.POSITIVE_INFINITY;
    const drain = setInterval(() => {
      if (this.exited && performance.now() - waitingSince > DRAIN_MS) stdout.push(null);
    }, DRAIN_MS);
    try {
      waitingSince = performance.now();
      for await (const chunk of stdout) {
        waitingSince = Number.POSITIVE_INFINITY;
        yield chunk;
        waitingSince = performance.now();
      }
    } finally {
      clearInterval(drain);
    }
  }

  stop(why?: Stop): void {
    const { pid } = this.child;
    if (this.exited || pid === undefined || this.killSurvivors) return;
    this.stopped = why;
    // No grace period, in which it could take still more memory.
    if (why === 'memory') for (const member of processTree(pid)) signalProcess(member, 'SIGKILL');
    this.killSurvivors = terminate(pid);
  }
}

// Running shell steps. Forking Node costs more the more memory it holds, so each job slot keeps a
// small shell alive and has that start the commands.

import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { Fault, messageOf } from '../errors.js';
import { quoteWord } from '../text/shell-quote.js';
import { LEFTOVER_FUNCTIONS } from './background-processes.js';
import { signalProcess, terminate } from './process-tree.js';
import { type Bounds, type Ending, type Stop, supervise } from './supervise.js';
import { hostVariables, type Variables } from './variables.js';

export interface ShellCommand {
  /** A program and its arguments, quoted for the shell: see `invocation`. */
  readonly words: string;
  readonly cwd: string;
  readonly variables: Variables;
  readonly bounds: Bounds;
}

// The shell and its commands are one process group, since job control would double the cost of a
// small step. What is left running once a command is over is told to end, and is killed with the shell.
// Descriptor 3 closes when cmbuild dies, however it dies, and then they all die too.
// `w` runs after each command: it ends what is left running, and prints the exit status for Node to read.
const PRELUDE = `trap '' TERM
{ read -r line <&3; pkill -KILL -s 0; kill -KILL 0; } >&- 2>&- &
trap : TERM
exec 3<&-
unset SHLVL
cmb_siblings=1
w() { set -- $?; kill -TERM 0; echo $1; }
${LEFTOVER_FUNCTIONS}`;

const PLAIN_COMMAND = /^([\w.+-]+)(?: +(?:[\w./+=:,@%-]|'[^']*')+)*\s*$/;
const SHELL_WORDS = new Set(
  `. alias bg bind break builtin caller case cd chdir command compgen complete compopt continue coproc
  declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for
  function getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd
  read readarray readonly return select set shift shopt source suspend test then time times trap true
  type typeset ulimit umask unalias unset until wait while`.split(/\s+/),
);
/** A longer script is passed as a file. This is well below Linux's limit of 128 KiB for one argument. */
const LONGEST_INLINE = 8_000;

/** A shell is replaced after a command this long, or this many short ones. All that it started is killed. */
const REUSE_LIMIT = { milliseconds: 250, runs: 250 };

/**
 * The words that run `script` as `bash -eo pipefail` would. One program on the PATH with plain
 * arguments needs no second shell. A long script is passed as a file, which `save` writes.
 */
export function invocation(script: string, save: (script: string) => string): string {
  if (script.length > LONGEST_INLINE) return `bash -eo pipefail ${quoteWord(save(script))}`;
  return runsOneProgram(script) ? script.trimEnd() : `bash -eo pipefail -c ${quoteWord(script)}`;
}

export function isShellWord(word: string): boolean {
  return SHELL_WORDS.has(word);
}

export function runsOneProgram(script: string): boolean {
  const program = script.length > LONGEST_INLINE ? undefined : PLAIN_COMMAND.exec(script)?.[1];
  return program !== undefined && !program.startsWith('-') && !SHELL_WORDS.has(program);
}

export class Shells {
  private readonly idle: Shell[] = [];

  async run(command: ShellCommand): Promise<Ending> {
    let shell = this.idle.pop();
    while (shell?.isClosed) shell = this.idle.pop();
    shell ??= new Shell();
    const began = performance.now();
    const ending = await shell.run(command);
    const brief = !ending.stopped && performance.now() - began < REUSE_LIMIT.milliseconds;
    if (brief && ++shell.runs < REUSE_LIMIT.runs) this.idle.push(shell);
    else shell.close();
    return ending;
  }

  close(): void {
    for (const shell of this.idle.splice(0)) shell.close();
  }
}

class Shell {
  isClosed = false;
  runs = 0;
  private readonly child: ChildProcess;
  private waiting: { resolve(code: number): void; reject(error: Error): void } | undefined;

  constructor() {
    this.child = spawn('/bin/sh', [], {
      env: hostVariables(),
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
    });
    this.child.stdout?.on('data', (line: Buffer) => this.waiting?.resolve(Number(line.toString())));
    this.child.stdin?.on('error', () => undefined).write(PRELUDE);
    this.child.on('error', (error) => {
      this.isClosed = true;
      this.waiting?.reject(
        new Fault(`cannot start /bin/sh, which starts every command: ${messageOf(error)}`),
      );
    });
    this.child.on('exit', (_code, signal) => {
      this.waiting?.resolve(128 + constants.signals[signal ?? 'SIGHUP']);
      this.close();
    });
  }

  async run({ words, cwd, variables, bounds }: ShellCommand): Promise<Ending> {
    const { pid } = this.child;
    let stopped: Stop | undefined;
    let killSurvivors: (() => void) | undefined;
    const release = supervise(
      bounds,
      () => pid,
      (why) => {
        stopped = why;
        if (pid !== undefined) killSurvivors = terminate(pid);
      },
    );
    const given = Object.entries(variables).map(([name, value]) => `${name}=${quoteWord(value)} `);
    try {
      const exitCode = await new Promise<number>((resolve, reject) => {
        this.waiting = { resolve, reject };
        const log = quoteWord(bounds.log);
        const command = `${given.join('')}${words} </dev/null >>${log} 2>&1 && cmb_wait all 4>>${log}`;
        this.child.stdin?.write(`cmb_begin; cd ${quoteWord(cwd)} && unset OLDPWD && ${command}; w\n`);
      });
      return { stopped, exitCode };
    } finally {
      this.waiting = undefined;
      release();
      killSurvivors?.();
    }
  }

  close(): void {
    if (!this.isClosed && this.child.pid !== undefined) signalProcess(-this.child.pid, 'SIGKILL');
    this.isClosed = true;
    for (const stream of this.child.stdio) stream?.destroy();
    this.child.unref();
  }
}

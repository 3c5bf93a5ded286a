// Running shell steps. Forking Node costs more the more memory it holds, so each job slot keeps a
// small shell alive and has that do the forking.

import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { Fault, messageOf } from '../errors.js';
import { signalProcess, terminate } from './process-tree.js';
import { type Bounds, type Ending, type Stop, supervise } from './supervise.js';
import { hostVariables, type Variables } from './variables.js';

export interface ShellCommand {
  /** Words for `exec`, quoted for the shell: see `invocation`. */
  readonly words: string;
  readonly cwd: string;
  readonly variables: Variables;
  readonly bounds: Bounds;
}

// Job control gives each command a process group of its own, which is killed when it ends.
// Descriptor 3 closes when cmbuild dies, however it dies, and then the command dies too.
const PRELUDE = `set -m
trap 'kill -KILL -- "-$!"; pkill -KILL -s 0; exit' HUP
{ read -r -u 3; kill -HUP $$; } >/dev/null &
exec 3<&-
w() { echo "p$!"; wait "$!"; s=$?; kill -KILL -- "-$!"; echo "x$s"; }
`;

const PLAIN_COMMAND = /^([\w./+-]+)(?: +(?:[\w./+=:,@%-]|'[^']*')+)*\s*$/;
const SHELL_WORDS = new Set(
  `. alias bg bind break builtin caller case cd command compgen complete compopt continue coproc
  declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for
  function getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd
  read readarray readonly return select set shift shopt source suspend test then time times trap true
  type typeset ulimit umask unalias unset until wait while`.split(/\s+/),
);
/** Linux takes no single argument above 128 KiB, and a shell reads its input a byte at a time. */
const LONGEST_INLINE = 8_000;

export function quoteWord(text: string): string {
  return `'${text.includes("'") ? text.replaceAll("'", `'\\''`) : text}'`;
}

/**
 * The words that run `script` as `bash -eo pipefail` would. One program with plain arguments needs
 * no second shell. A long script is passed as a file, which `save` writes.
 */
export function invocation(script: string, save: (script: string) => string): string {
  if (script.length > LONGEST_INLINE) return `bash -eo pipefail ${quoteWord(save(script))}`;
  const program = PLAIN_COMMAND.exec(script)?.[1];
  if (program && !program.startsWith('-') && !SHELL_WORDS.has(program)) return script.trimEnd();
  return `bash -eo pipefail -c ${quoteWord(script)}`;
}

export class Shells {
  private readonly idle: Shell[] = [];

  async run(command: ShellCommand): Promise<Ending> {
    let shell = this.idle.pop();
    while (shell?.gone) shell = this.idle.pop();
    shell ??= new Shell();
    const ending = await shell.run(command);
    this.idle.push(shell);
    return ending;
  }

  close(): void {
    for (const shell of this.idle.splice(0)) shell.close();
  }
}

class Shell {
  gone = false;
  private readonly child: ChildProcess;
  private group: number | undefined;
  private waiting: { resolve(code: number): void; reject(error: Error): void } | undefined;

  constructor() {
    this.child = spawn('bash', ['--norc', '--noprofile'], {
      env: hostVariables(),
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
    });
    let pending = '';
    this.child.stdout?.setEncoding('latin1').on('data', (chunk: string) => {
      const lines = (pending + chunk).split('\n');
      pending = lines.pop() ?? '';
      for (const line of lines) {
        if (line.startsWith('p')) this.group = Number(line.slice(1));
        else this.waiting?.resolve(Number(line.slice(1)));
      }
    });
    this.child.stdin?.on('error', () => undefined).write(PRELUDE);
    this.child.on('error', (error) => {
      this.gone = true;
      this.waiting?.reject(new Fault(`cannot start bash, which runs every command: ${messageOf(error)}`));
    });
    this.child.on('exit', (_code, signal) => {
      this.gone = true;
      if (this.group !== undefined) signalProcess(-this.group, 'SIGKILL');
      this.waiting?.resolve(128 + constants.signals[signal ?? 'SIGHUP']);
      this.close();
    });
  }

  async run({ words, cwd, variables, bounds }: ShellCommand): Promise<Ending> {
    let stopped: Stop | undefined;
    let killSurvivors: (() => void) | undefined;
    const release = supervise(
      bounds,
      () => this.group,
      (why) => {
        stopped = why;
        if (this.group !== undefined) killSurvivors = terminate(this.group);
      },
    );
    const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${quoteWord(value)};`);
    try {
      const exitCode = await new Promise<number>((resolve, reject) => {
        this.waiting = { resolve, reject };
        const body = `cd ${quoteWord(cwd)}||exit;unset OLDPWD;${exports.join('')}exec ${words}`;
        this.child.stdin?.write(`(${body})</dev/null >>${quoteWord(bounds.log)} 2>&1 &w\n`);
      });
      return { stopped, exitCode };
    } finally {
      this.waiting = undefined;
      this.group = undefined;
      release();
      killSurvivors?.();
    }
  }

  close(): void {
    for (const stream of this.child.stdio) stream?.destroy();
    this.child.unref();
  }
}

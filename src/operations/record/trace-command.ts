// Running a command under strace, to see which files it and its children read and write.

import { spawn } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Fault } from '../../errors.js';
import { host } from '../../runtime/host.js';
import type { Variables } from '../../runtime/variables.js';
import { statIfAny } from '../../store/disk/signature.js';

/**
 * What was done to a path first. `replaced` does not depend on what was there, and `appended` and `updated` do.
 * `checked` is a look at its existence or size, and gives way to any other.
 */
export type Use = 'checked' | 'read' | 'listed' | 'replaced' | 'appended' | 'updated';

export interface Trace {
  readonly exitCode: number;
  /** When it started, by the clock of the disk. */
  readonly began: number;
  readonly seconds: number;
  /** By absolute path, with no link resolved. */
  readonly uses: ReadonlyMap<string, Use>;
  /** The paths that it wrote at any time. */
  readonly written: ReadonlySet<string>;
  /** Those that it named by a path that starts with `..`. */
  readonly reachedUp: ReadonlySet<string>;
}

const LINE = /^(\d+) +(\w+)\((.*)\) += /;
/** A path in hexadecimal, after the folder that it starts from if the call takes one. */
const PATH = /(?:(AT_FDCWD|\d+)(?:<([^>]*)>)?, )?"([^"]*)"/g;

export function findStrace(): string {
  const path = host.which('strace');
  if (path !== undefined) return path;
  throw new Fault(
    'record sees what a command reads through strace, which is not installed. It needs Linux\nInstall it with `sudo apt install strace` or `conda install -c conda-forge strace`.',
  );
}

/** `log` is a scratch file, which exists. The command's output goes to the terminal. */
export async function traceCommand(script: string, cwd: string, env: Variables, log: string): Promise<Trace> {
  const began = statIfAny(log)?.mtimeMs ?? Date.now();
  const started = performance.now();
  const options = [
    '-f',
    '-qq',
    '-z',
    '-y',
    '-xx',
    '--seccomp-bpf',
    '-e',
    'trace=%file',
    '-e',
    'signal=none',
    '-o',
    log,
  ];
  const child = spawn(findStrace(), [...options, 'bash', '-eo', 'pipefail', '-c', script], {
    cwd,
    env: { ...env, PWD: cwd },
    stdio: ['ignore', 2, 2],
  });
  const exitCode = await new Promise<number>((done, fail) => {
    child
      .on('error', fail)
      .on('exit', (code, signal) => done(code ?? 128 + constants.signals[signal ?? 'SIGKILL']));
  });
  const seconds = (performance.now() - started) / 1000;
  if (!statIfAny(log)?.size)
    throw new Fault(
      'strace could not follow the command. It needs version 5.3 or later, and a system that allows ptrace',
    );
  return { exitCode, began, seconds, ...(await readTrace(log, cwd)) };
}

async function readTrace(log: string, root: string): Promise<Pick<Trace, 'uses' | 'written' | 'reachedUp'>> {
  const [uses, written, reachedUp] = [new Map<string, Use>(), new Set<string>(), new Set<string>()];
  const folders = new Map<string, string>();
  let lastFolder = root;
  const note = (path: string | undefined, use: Use): void => {
    if (path === undefined) return;
    if ((uses.get(path) ?? 'checked') === 'checked') uses.set(path, use);
    if (use === 'replaced' || use === 'appended' || use === 'updated') written.add(path);
  };

  for await (const line of createInterface({ input: createReadStream(log, 'latin1') })) {
    const [, process = '', call = '', rest = ''] = LINE.exec(line) ?? [];
    const [first, second] = [...rest.matchAll(PATH)].slice(0, 2).map(([, descriptor, folder, name = '']) => {
      if (descriptor === 'AT_FDCWD' && folder !== undefined) folders.set(process, decoded(folder));
      // A new process starts where the one that was last seen is, which is nearly always its parent.
      lastFolder = folders.get(process) ?? lastFolder;
      folders.set(process, lastFolder);
      const path =
        name === '' ? undefined : resolve(folder === undefined ? lastFolder : decoded(folder), decoded(name));
      if (path !== undefined && decoded(name).startsWith('..')) reachedUp.add(path);
      return path;
    });
    if (/^(open|creat)/.test(call)) note(first, call === 'creat' ? 'replaced' : useOf(rest));
    else if (call.startsWith('execve')) note(first, 'read');
    else if (/^(rename|link|symlink)/.test(call)) {
      if (!call.startsWith('symlink')) note(first, 'read');
      note(second, 'replaced');
    } else if (/stat|access/.test(call)) note(first, 'checked');
    else if (call === 'chdir' && first !== undefined) {
      lastFolder = first;
      folders.set(process, first);
    }
  }
  return { uses, written, reachedUp };
}

function useOf(flags: string): Use {
  if (flags.includes('O_PATH')) return 'checked';
  if (flags.includes('O_DIRECTORY')) return 'listed';
  if (/O_TRUNC|O_EXCL/.test(flags)) return 'replaced';
  if (flags.includes('O_RDONLY')) return 'read';
  return flags.includes('O_APPEND') ? 'appended' : 'updated';
}

function decoded(text: string): string {
  return Buffer.from(text.replaceAll('\\x', ''), 'hex').toString();
}

// Runs a command for the user, on cmbuild's own terminal or streams, in the sandbox or not.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { constants, homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AttachOptions } from '../api/pack.js';
import { errorCode, usageError } from '../errors.js';
import { discardTree } from '../store/disk/files.js';
import { statIfAny } from '../store/disk/signature.js';
import { quoteWord } from '../text/shell-quote.js';
import { processTree, signalProcess } from './process-tree.js';
import { type Bind, requireSandbox, SANDBOX_HOME, SANDBOX_PATH, sandboxPrefix } from './sandbox.js';
import { FIXED, FOR_NETWORK, matchingVariables, type Variables } from './variables.js';

export interface Surroundings {
  readonly cwd: string;
  readonly variables: Variables;
  /** Without this, the command has all that the user has. */
  readonly sandbox?:
    | {
        /** It may change these, but does not see the hidden entries at their top. */
        readonly writable: readonly string[];
        /** Folders within those that it does not see. */
        readonly hidden: readonly string[];
        /** Given a new empty file, the mounts that the environment needs. */
        binds(empty: string): readonly Bind[];
      }
    | undefined;
}

/** An empty command is an interactive shell. Gives the exit status. */
export async function runAttached(
  command: readonly string[],
  { cwd, variables, sandbox }: Surroundings,
  { network, env, sockets = [] }: AttachOptions,
): Promise<number> {
  // Not in the store, since the path of a socket has to be short.
  const scratch = mkdtempSync(join(tmpdir(), 'cmbuild-'));
  const temporary = `${scratch}/tmp`;
  const servers: Server[] = [];
  try {
    mkdirSync(`${temporary}/home`, { recursive: true });
    for (const { name, listen } of sockets) {
      const server = relayTo(`${temporary}/${name}`).listen(listen);
      servers.push(server);
      await once(server, 'listening');
    }
    const own = { ...variables, ...env, CMBUILD_SOCKETS: sandbox ? '/tmp' : temporary };
    if (!sandbox) {
      const argv = command.length > 0 ? command : [process.env.SHELL || 'bash'];
      return await wait(argv, cwd, { ...matchingVariables(['*']), ...own }, false);
    }

    await requireSandbox();
    writeFileSync(`${scratch}/empty`, '');
    const binds = [...projectBinds(sandbox, scratch), ...sandbox.binds(`${scratch}/empty`)];
    const prefix = sandboxPrefix({ binds, temporary, hidden: [homedir()], cwd, network, gpus: false });
    const usual = {
      ...matchingVariables(['TERM', ...(network ? FOR_NETWORK : [])]),
      LANG: FIXED.LANG ?? '',
      HOME: SANDBOX_HOME,
      USER: 'sandbox',
      PATH: SANDBOX_PATH,
      SHELL: '/bin/sh',
      PS1: '(sandbox) \\W\\$ ',
    };
    // A proxy's address may hold a login.
    const safe = Object.entries(usual).filter(([, value]) => !value.includes('@'));
    return await wait(
      [...prefix, ...onOwnTerminal(command)],
      '/',
      { ...Object.fromEntries(safe), ...own },
      true,
    );
  } finally {
    for (const server of servers) server.close();
    discardTree(scratch);
  }
}

/** Hidden files hold keys, and settings such as git's hooks, which would run outside the sandbox later. */
function projectBinds({ writable, hidden }: NonNullable<Surroundings['sandbox']>, scratch: string): Bind[] {
  const present = writable.filter((path) => existsSync(path));
  const covered = present
    .filter((path) => statIfAny(path)?.isDirectory())
    .flatMap((folder) => [
      ...readdirSync(folder).flatMap((name) => (name.startsWith('.') ? join(folder, name) : [])),
      ...hidden.filter((path) => path.startsWith(`${folder}/`)),
    ]);
  const covers = [...new Set(covered)].sort().flatMap((to): Bind | [] => {
    const stats = statIfAny(to, lstatSync);
    if (!stats || stats.isSymbolicLink()) return [];
    return stats.isDirectory()
      ? { from: mkdtempSync(`${scratch}/empty-`), to, writable: true }
      : { from: `${scratch}/empty`, to };
  });
  return [...present.map((path) => ({ from: path, to: path, writable: true })), ...covers];
}

/**
 * The sandbox is cut off from the user's terminal, into which it could type commands. `script` gives it one of
 * its own, on which Ctrl-C and job control work.
 */
function onOwnTerminal(command: readonly string[]): readonly string[] {
  const argv = command.length > 0 ? command : ['bash', '--norc'];
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY && existsSync('/usr/bin/script');
  return isTerminal
    ? ['/usr/bin/script', '-qec', `exec ${argv.map(quoteWord).join(' ')}`, '/dev/null']
    : argv;
}

/** A client that comes before the socket is there is disconnected, and can try again. */
function relayTo(path: string): Server {
  return createServer({ noDelay: true }, (client) => {
    // The sandbox could put a link to one of the machine's own sockets there.
    if (!statIfAny(path, lstatSync)?.isSocket()) return void client.destroy();
    const inner = connect(path);
    client.on('error', () => inner.destroy()).pipe(inner);
    inner.on('error', () => client.destroy()).pipe(client);
  });
}

async function wait(
  argv: readonly string[],
  cwd: string,
  env: Variables,
  isSandbox: boolean,
): Promise<number> {
  const [program = '', ...args] = argv;
  // bubblewrap itself would end at an interrupt that is meant for the command.
  const child = spawn(program, args, { cwd, env, stdio: 'inherit', detached: isSandbox });
  const forward = (signal: NodeJS.Signals): void => {
    if (child.pid === undefined) return;
    // Outside the sandbox, an interrupt reaches the whole process group. Inside, two processes are bubblewrap's.
    const inside = isSandbox ? processTree(child.pid).slice(2) : signal === 'SIGINT' ? [] : [child.pid];
    for (const pid of inside) signalProcess(pid, signal);
  };
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const name of signals) process.removeAllListeners(name).on(name, forward);
  try {
    const [code, signal] = await once(child, 'exit');
    return code ?? 128 + (Object.entries(constants.signals).find(([name]) => name === signal)?.[1] ?? 0);
  } catch (error) {
    throw errorCode(error) === 'ENOENT' ? usageError(`there is no program ${program}`) : error;
  } finally {
    for (const name of signals) process.off(name, forward);
  }
}

// The bubblewrap sandbox for untrusted code. It shows only the host's system programs, and the paths
// that the caller names.

import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, writeFileSync } from 'node:fs';
import { Fault } from '../errors.js';
import { namesIn, readIfAny } from '../store/disk/files.js';
import { statIfAny } from '../store/disk/signature.js';
import { quoteWord } from '../text/shell-quote.js';

export interface Bind {
  readonly from: string;
  readonly to: string;
  readonly writable?: boolean;
}

export interface SandboxOptions {
  /** Applied in order, so a later one can sit inside an earlier one. */
  readonly binds: readonly Bind[];
  /** A folder on disk for /tmp and /dev/shm, which in memory would escape the memory limit. */
  readonly temporary: string;
  /** Folders to hide, in case they lie inside a system folder that is mounted. */
  readonly hidden: readonly string[];
  readonly cwd: string;
  readonly network: boolean;
  readonly gpus: boolean;
}

/** Where the step's folder is mounted. Unlike /work or /app, no host uses this path. */
export const SANDBOX_ROOT = '/cmbuild-step';
export const SANDBOX_HOME = '/tmp/home';
export const SANDBOX_PATH = '/usr/local/bin:/usr/bin:/bin';
export const SANDBOX_HOSTNAME = 'sandbox';

const SOFTWARE = ['bin', 'sbin', 'lib', 'lib32', 'lib64', 'libexec', 'include', 'share'];
const SETTINGS = 'alternatives fonts group ld.so.cache ld.so.conf ld.so.conf.d mime.types os-release passwd';
const NETWORK_SETTINGS = 'ca-certificates nsswitch.conf pki/ca-trust pki/tls/certs resolv.conf ssl/certs';
const SYSTEM = [
  ...['/usr', '/usr/local', ''].flatMap((prefix) => SOFTWARE.map((name) => `${prefix}/${name}`)),
  ...SETTINGS.split(' ').map((name) => `/etc/${name}`),
  '/sys/devices/system/cpu',
];
/** A fixed list, since the command may run on another machine than this one. */
const GPU_DEVICES = [
  ...['ctl', '-uvm', '-uvm-tools', '-caps', ...Array(16).keys()].map((name) => `/dev/nvidia${name}`),
  // Under WSL, this one device stands for all GPUs.
  '/dev/dxg',
];
const GPU_SYSTEM_FOLDERS = ['/sys/module', '/sys/bus/pci', '/sys/devices'];
const ISOLATION = ['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'];

/** The words to put before a command to run it in the sandbox. */
export function sandboxPrefix({ binds, temporary, hidden, cwd, network, gpus }: SandboxOptions): string[] {
  const words = [bubblewrap(), ...ISOLATION, '--hostname', SANDBOX_HOSTNAME, ...systemMounts()];
  words.push('--ro-bind', writeHosts(temporary, network), '/etc/hosts');
  if (network) {
    words.push('--share-net');
    for (const name of NETWORK_SETTINGS.split(' '))
      words.push('--ro-bind-try', `/etc/${name}`, `/etc/${name}`);
  }
  for (const path of gpus ? GPU_DEVICES : []) words.push('--dev-bind-try', path, path);
  const toolkits = gpus ? cudaFolders() : [];
  for (const path of gpus ? [...GPU_SYSTEM_FOLDERS, ...toolkits] : [])
    words.push('--ro-bind-try', path, path);
  for (const folder of hidden) {
    const real = statIfAny(folder) && realpathSync(folder);
    if (real && [...SYSTEM, ...toolkits].some((system) => real.startsWith(`${system}/`)))
      words.push('--tmpfs', real);
  }
  words.push('--bind', temporary, '/tmp', '--bind', temporary, '/dev/shm', '--dir', SANDBOX_HOME);
  for (const { from, to, writable } of binds) words.push(writable ? '--bind' : '--ro-bind', from, to);
  return [...words, '--remount-ro', '/dev', '--remount-ro', '/', '--chdir', cwd, '--'];
}

/** Programs look up `localhost` and their own host's name. The machine's other names come only with its network. */
export function writeHosts(temporary: string, network: boolean): string {
  const others = (network && readIfAny('/etc/hosts')) || '';
  writeFileSync(
    `${temporary}/.hosts`,
    `127.0.0.1 localhost\n::1 localhost\n127.0.0.1 ${SANDBOX_HOSTNAME}\n${others}`,
  );
  return `${temporary}/.hosts`;
}

/** The CUDA toolkit. The linker's cache names its libraries by the folder of their version. */
function cudaFolders(): string[] {
  const versions = namesIn('/usr/local').filter((name) => /^cuda-\d[\d.]*$/.test(name));
  return ['cuda', ...versions].map((name) => `/usr/local/${name}`);
}

/** The words that run one of the user's own commands with no network, and no other restriction. */
export function withoutNetwork(): string[] {
  return [bubblewrap(), '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent', '--'];
}

/**
 * A command prefix that makes some paths read-only, except the folder `writable`. If bubblewrap fails
 * where the command runs, perhaps on a Slurm node, the command runs without it.
 */
export function withReadOnly(paths: readonly string[], writable: string): string[] {
  const binds = paths.flatMap((path) => ['--ro-bind-try', path, path]);
  const words = [bubblewrap(), '--dev-bind', '/', '/', ...binds, '--dev-bind', writable, writable, '--']
    .map(quoteWord)
    .join(' ');
  return ['/bin/sh', '-c', `${words} true 2>/dev/null && exec ${words} "$@"; exec "$@"`, 'cmbuild'];
}

/** Found on the user's PATH, since a command's own PATH may lack it, or hold a fake that a package installed. */
function bubblewrap(): string {
  const folders = (process.env.PATH ?? '').split(':').filter((folder) => folder.startsWith('/'));
  return folders.map((folder) => `${folder}/bwrap`).find((path) => existsSync(path)) ?? 'bwrap';
}

function systemMounts(): string[] {
  const words = SYSTEM.flatMap((path) => {
    const stats = statIfAny(path, lstatSync);
    if (!stats) return [];
    const linked = stats.isSymbolicLink() && !path.startsWith('/etc/');
    return linked ? ['--symlink', readlinkSync(path), path] : ['--ro-bind-try', path, path];
  });
  return [...words, '--proc', '/proc', '--dev', '/dev'];
}

let probe: Promise<string | undefined> | undefined;

/** Why the sandbox does not work here, with the remedy; undefined if it does. It runs the sandbox to find out. */
export function sandboxProblem(): Promise<string | undefined> {
  probe ??= (async () => {
    const { execa } = await import('execa');
    const words = [...ISOLATION, ...systemMounts(), '/bin/sh', '-c', ':'];
    const tried = await execa(bubblewrap(), words, { reject: false, timeout: 20_000, stdin: 'ignore' });
    if (!tried.failed) return undefined;
    return tried.code === 'ENOENT' ? missingRemedy() : `${tried.stderr.trim()}. ${refusedRemedy()}`;
  })();
  return probe;
}

export async function requireSandbox(): Promise<void> {
  const trouble = await sandboxProblem();
  if (trouble === undefined) return;
  throw new Fault(
    `this step needs the sandbox, which does not work here: ${trouble}\n` +
      'With Docker, pass --set runtime=docker. If you trust the code, pass --unsandboxed or set `trusted: true` on the target.',
  );
}

const INSTALLERS: readonly (readonly [RegExp, string])[] = [
  [/debian|ubuntu/, 'apt-get install bubblewrap'],
  [/fedora|rhel|centos/, 'dnf install bubblewrap'],
  [/arch/, 'pacman -S bubblewrap'],
  [/suse/, 'zypper install bubblewrap'],
  [/alpine/, 'apk add bubblewrap'],
];

function missingRemedy(): string {
  if (process.platform !== 'linux') return 'bubblewrap needs Linux.';
  const system =
    readSetting('/etc/os-release')
      .match(/^ID(_LIKE)?=.*/gm)
      ?.join(' ') ?? '';
  const install = INSTALLERS.find(([pattern]) => pattern.test(system))?.[1];
  // A fresh system has no lists of packages yet, and Ubuntu also switches user namespaces off.
  const hasNoLists =
    install?.startsWith('apt') && !namesIn('/var/lib/apt/lists').some((name) => name.includes('Packages'));
  const commands = [hasNoLists && 'apt-get update', install, namespaceSwitch()];
  const command = install && commands.flatMap((each) => (each ? asRoot(each) : [])).join(' && ');
  const withoutRoot = 'conda install -c conda-forge bubblewrap';
  return `bubblewrap is not installed. Run \`${command ? `${command}\`, or without root \`` : ''}${withoutRoot}\`.`;
}

function asRoot(command: string): string {
  return process.getuid?.() === 0 ? command : `sudo ${command}`;
}

/** The command that switches user namespaces on, if they are off. */
function namespaceSwitch(): string | undefined {
  const switches = [
    ['kernel.apparmor_restrict_unprivileged_userns', '1', '0'],
    ['kernel.unprivileged_userns_clone', '0', '1'],
    ['user.max_user_namespaces', '0', '15000'],
  ] as const;
  const wrong = switches.find(([name, bad]) => readSetting(`/proc/sys/${name.replace('.', '/')}`) === bad);
  return wrong && `sysctl -w ${wrong[0]}=${wrong[2]}`;
}

function refusedRemedy(): string {
  const command = namespaceSwitch();
  return command
    ? `User namespaces are switched off. Run \`${asRoot(command)}\`.`
    : 'User namespaces are refused. In a container, start it with `--security-opt seccomp=unconfined ' +
        '--security-opt apparmor=unconfined --security-opt systempaths=unconfined`.';
}

function readSetting(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return '';
  }
}

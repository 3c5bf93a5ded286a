// Reaching the Docker daemon, or anything that serves its API, such as podman.

import Docker from 'dockerode';
import { errorCode, Fault, messageOf } from '../../errors.js';
import { daemonAddress } from './settings.js';

export interface Daemon {
  readonly api: Docker;
  readonly socket: string;
  readonly version: string;
  /** Who a container must run as, for the files that it writes to be the user's. */
  readonly user: string;
  readonly isPodman: boolean;
  /** Docker's snap under AppArmor, where no program starts in a container that has `no-new-privileges`. */
  readonly isConfinedSnap: boolean;
}

interface Info {
  readonly ServerVersion?: string;
  readonly SecurityOptions?: readonly string[] | null;
  readonly OperatingSystem?: string;
  readonly KernelVersion?: string;
  readonly DockerRootDir?: string;
}

const TIMEOUT_MS = 30_000;
export const LOCAL_RUNTIME =
  'Or use the local runtime, which needs no daemon: `runtime: local`, with `environment: { python, requirements }`.';

let connecting: Promise<Daemon> | undefined;

export function connect(): Promise<Daemon> {
  connecting ??= openDaemon(socketPath());
  connecting.catch(() => {
    connecting = undefined;
  });
  return connecting;
}

function socketPath(): string {
  const { address, source } = daemonAddress();
  if (address.startsWith('unix://')) return address.slice('unix://'.length);
  throw new Fault(
    `${source} is not a unix:// socket. Steps share folders with their containers, so the Docker daemon has to be on this machine. ${LOCAL_RUNTIME}`,
  );
}

async function openDaemon(socket: string): Promise<Daemon> {
  // These options would otherwise be filled in from DOCKER_HOST and its like.
  const options = { socketPath: socket, host: undefined, protocol: 'http' } as const;
  try {
    const impatient = new Docker({ ...options, timeout: TIMEOUT_MS });
    const info: Info = await impatient.info();
    const components = await impatient.version().then(
      ({ Components }) => Components ?? [],
      () => [],
    );
    const has = (name: string): boolean => !!info.SecurityOptions?.some((option) => option.includes(name));
    // Docker Desktop for Linux shares folders as a rootless daemon does. Under WSL and on macOS it does not.
    const isLinuxDesktop =
      process.platform === 'linux' &&
      !!info.OperatingSystem?.startsWith('Docker Desktop') &&
      !/microsoft|wsl/i.test(info.KernelVersion ?? '');
    // A rootless daemon's root is the user, and every other id maps to another user on the host.
    const rootIsUser = has('rootless') || isLinuxDesktop;
    return {
      api: new Docker(options),
      socket,
      version: info.ServerVersion ?? 'unknown',
      user: rootIsUser ? '0:0' : `${process.getuid?.() ?? 0}:${process.getgid?.() ?? 0}`,
      isPodman: components.some(({ Name }) => /podman/i.test(Name)),
      isConfinedSnap: has('apparmor') && !!info.DockerRootDir?.startsWith('/var/snap/'),
    };
  } catch (error) {
    const remedy =
      errorCode(error) === 'EACCES'
        ? 'You may not use it: join the group `docker`.'
        : 'Start Docker, or set DOCKER_HOST.';
    throw new Fault(
      `no Docker daemon answers at ${socket} (${errorCode(error) ?? daemonMessage(error)}). ${remedy} ${LOCAL_RUNTIME}`,
      { cause: error },
    );
  }
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : undefined;
}

/** The daemon's own message, without the prefix that dockerode adds. */
export function daemonMessage(error: unknown): string {
  return messageOf(error)
    .replace(/^\(HTTP code \d+\) [^-]*- /, '')
    .trim();
}

// Reaching the Docker daemon, or anything that serves its API, such as podman.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import Docker from 'dockerode';
import { errorCode, Fault, messageOf } from '../../errors.js';

export interface Daemon {
  readonly api: Docker;
  readonly socket: string;
  readonly version: string;
  /** Who a container must run as, for the files that it writes to be the user's. */
  readonly user: string;
}

const TIMEOUT_MS = 30_000;
const LOCAL_RUNTIME =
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
  const { DOCKER_HOST: host, XDG_RUNTIME_DIR: own } = process.env;
  if (host?.startsWith('unix://')) return host.slice('unix://'.length);
  if (host) {
    throw new Fault(
      `DOCKER_HOST is not a unix:// socket. Steps share folders with their containers, so the Docker daemon has to be on this machine. ${LOCAL_RUNTIME}`,
    );
  }
  const usual = '/var/run/docker.sock';
  const others = [`${homedir()}/.docker/run/docker.sock`, own && `${own}/docker.sock`];
  return (
    [usual, ...others, own && `${own}/podman/podman.sock`].find((path) => path && existsSync(path)) ?? usual
  );
}

async function openDaemon(socket: string): Promise<Daemon> {
  // These options would otherwise be filled in from DOCKER_HOST and its like.
  const options = { socketPath: socket, host: undefined, protocol: 'http' } as const;
  try {
    const info: { ServerVersion?: string; SecurityOptions?: string[] | null } = await new Docker({
      ...options,
      timeout: TIMEOUT_MS,
    }).info();
    // A rootless daemon's root is the user, and every other id maps to another user on the host.
    const rootless = info.SecurityOptions?.some((option) => option.includes('rootless'));
    return {
      api: new Docker(options),
      socket,
      version: info.ServerVersion ?? 'unknown',
      user: rootless ? '0:0' : `${process.getuid?.() ?? 0}:${process.getgid?.() ?? 0}`,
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

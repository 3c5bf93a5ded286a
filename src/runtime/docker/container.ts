// One supervised command in a container of its own.

import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';
import { request } from 'node:http';
import { Socket } from 'node:net';
import { resolve as resolvePath } from 'node:path';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import type Docker from 'dockerode';
import { execa } from 'execa';
import { Fault } from '../../errors.js';
import type { Launch, Running } from '../process.js';
import { type Bind, SANDBOX_HOSTNAME, writeHosts } from '../sandbox.js';
import { type Ending, type Stop, supervise } from '../supervise.js';
import { connect, type Daemon, daemonMessage, LOCAL_RUNTIME } from './daemon.js';
import type { NetworkMode } from './network.js';
import { standardOutput } from './streams.js';

export interface ContainerLaunch extends Launch {
  /** The id of an image that the daemon holds. */
  readonly image: string;
  readonly binds: readonly Bind[];
  /** A folder on disk for /tmp and /dev/shm. */
  readonly temporary: string;
  readonly network: NetworkMode;
  readonly sandboxed: boolean;
  /** Whether it will be written to. */
  readonly interactive: boolean;
  readonly gpus: readonly string[];
}

const LABEL = 'cmbuild.owner';
const OWNER = randomUUID();
const GRACE_SECONDS = 2;
/** Earlier versions accept a request for a GPU through Docker's API, and ignore it. */
const PODMAN_WITH_GPUS = '5.4';

const OUT_OF_MEMORY_FILE = '.cmbuild-out-of-memory';
/** Daemons often fail to report an out-of-memory kill, so the container reads the count in its cgroup. */
const WATCH_MEMORY = `exec 3<&0
"$@" <&3 3<&- &
trap 'kill -TERM $!' TERM
until wait $!; status=$?; ! kill -0 $! 2>/dev/null; do :; done
for file in memory.events memory/memory.oom_control; do
  while read -r name count; do
    [ "$name" != oom_kill ] || [ "$count" = 0 ] || : >/tmp/${OUT_OF_MEMORY_FILE}
  done </sys/fs/cgroup/$file
done 2>/dev/null
exit $status`;

export class Container implements Running {
  readonly ended: Promise<Ending>;
  private readonly output = new PassThrough();
  private stopped: Stop | undefined;
  private stopping = false;
  private exited = false;

  static async start(launch: ContainerLaunch): Promise<Container> {
    const daemon = await connect();
    requireSupport(launch, daemon);
    startReaper(daemon);
    let container: Docker.Container | undefined;
    try {
      container = await daemon.api.createContainer(createOptions(launch, daemon));
      const stream = await attach(daemon, container.id, launch.interactive);
      await container.start().catch((error) => {
        stream.destroy();
        throw error;
      });
      return new Container(container, stream, launch);
    } catch (error) {
      await container?.remove({ force: true, v: true }).catch(() => undefined);
      throw new Fault(`cannot start ${launch.argv[0]} in a container: ${daemonMessage(error)}`, {
        cause: error,
      });
    }
  }

  private constructor(
    private readonly container: Docker.Container,
    private readonly stream: Socket,
    private readonly launch: ContainerLaunch,
  ) {
    // The daemon enforces the limit on memory.
    const release = supervise(
      { ...launch.bounds, memory: undefined },
      () => 0,
      (why) => this.stop(why),
    );
    const log = (bytes: Buffer): void => appendFileSync(launch.bounds.log, bytes);
    const relayed = pipeline(
      stream,
      (frames) => standardOutput(container.modem, frames, log),
      this.output,
    ).catch(() => undefined);
    this.ended = this.wait(relayed).finally(release);
    this.ended.catch(() => undefined);
  }

  write(text: string): void {
    if (this.stream.writable) this.stream.write(text);
  }

  chunks(): AsyncIterable<Buffer> {
    return this.output;
  }

  stop(why?: Stop): void {
    if (this.exited || this.stopping) return;
    this.stopping = true;
    this.stopped = why;
    this.container.stop({ t: GRACE_SECONDS }).catch(() => undefined);
  }

  private async wait(relayed: Promise<void>): Promise<Ending> {
    try {
      const { StatusCode: exitCode }: { StatusCode: number } = await this.container.wait();
      this.exited = true;
      // The caller may have stopped reading, and then the output would never finish.
      await Promise.race([relayed, new Promise((resolve) => setTimeout(resolve, 2_000).unref())]);
      const { State } = await this.container.inspect();
      // Status 137 alone proves nothing: any SIGKILL gives it.
      const { bounds, temporary } = this.launch;
      const outOfMemory =
        bounds.memory !== undefined && (State.OOMKilled || existsSync(`${temporary}/${OUT_OF_MEMORY_FILE}`));
      return { stopped: this.stopped ?? (outOfMemory ? 'memory' : undefined), exitCode };
    } catch (error) {
      this.output.end();
      throw new Fault(`the Docker daemon was lost while the step ran: ${daemonMessage(error)}`, {
        cause: error,
      });
    } finally {
      await this.container.remove({ force: true, v: true }).catch(() => undefined);
    }
  }
}

/** Not through dockerode, which sends this request with a body that then reaches the command's standard input. */
function attach({ socket: socketPath }: Daemon, id: string, stdin: boolean): Promise<Socket> {
  const path = `/containers/${id}/attach?stream=true&stdout=true&stderr=true&stdin=${stdin}`;
  return new Promise((resolve, reject) => {
    request({ socketPath, path, method: 'POST', headers: { connection: 'Upgrade', upgrade: 'tcp' } })
      .on('upgrade', (_response, stream, head) => {
        stream.unshift(head);
        resolve(stream);
      })
      .on('response', (response) => reject(new Error(`the daemon answered ${response.destroy().statusCode}`)))
      .on('error', reject)
      .end();
  });
}

function requireSupport(
  { gpus, sandboxed }: ContainerLaunch,
  { isPodman, isConfinedSnap, version }: Daemon,
): void {
  if (gpus.length > 0 && isPodman && version.localeCompare(PODMAN_WITH_GPUS, 'en', { numeric: true }) < 0)
    throw new Fault(
      `podman ${version} cannot give a container a GPU through Docker's API. Use podman ${PODMAN_WITH_GPUS} or later, or Docker. ${LOCAL_RUNTIME}`,
    );
  // Without that option, a setuid program in the image could leave files of root's in the step's folder.
  if (sandboxed && isConfinedSnap)
    throw new Fault(
      `Docker's snap cannot run untrusted code, since it refuses \`no-new-privileges\`. Install Docker from its own packages or your system's, or set \`trusted: true\` if you trust the code. ${LOCAL_RUNTIME}`,
    );
}

function createOptions(launch: ContainerLaunch, { user, isPodman }: Daemon): Docker.ContainerCreateOptions {
  const { bounds, gpus, interactive, sandboxed, temporary } = launch;
  const argv =
    bounds.memory === undefined ? launch.argv : ['/bin/sh', '-c', WATCH_MEMORY, 'sh', ...launch.argv];
  const binds: Bind[] = [
    ...['/tmp', '/dev/shm'].map((to) => ({ from: temporary, to, writable: true })),
    // A daemon lists a container's own name only if it has a network.
    ...(launch.network === 'none' ? [{ from: writeHosts(temporary, false), to: '/etc/hosts' }] : []),
    ...launch.binds,
  ];
  // A daemon refuses two mounts at one path. As in the sandbox, the later one counts.
  const mounts = new Map(binds.map((bind) => [resolvePath(bind.to), bind]));
  const devices = isPodman
    ? { Driver: 'cdi', DeviceIDs: gpus.map((id) => `nvidia.com/gpu=${id}`) }
    : { DeviceIDs: [...gpus], Capabilities: [['gpu']] };
  return {
    Image: launch.image,
    Entrypoint: argv.slice(0, 1),
    Cmd: argv.slice(1),
    WorkingDir: launch.cwd,
    Env: Object.entries(launch.variables).map(([name, value]) => `${name}=${value}`),
    User: user,
    Hostname: SANDBOX_HOSTNAME,
    Labels: { [LABEL]: OWNER },
    Healthcheck: { Test: ['NONE'] },
    OpenStdin: interactive,
    StdinOnce: interactive,
    AttachStdin: interactive,
    AttachStdout: true,
    AttachStderr: true,
    HostConfig: {
      Init: true,
      LogConfig: { Type: 'none', Config: {} },
      Mounts: [...mounts].map(([to, { from, writable }]) => ({
        Type: 'bind',
        Source: from,
        Target: to,
        ReadOnly: !writable,
      })),
      ...(launch.network && { NetworkMode: launch.network }),
      ...(bounds.memory !== undefined && { Memory: bounds.memory, MemorySwap: bounds.memory }),
      ...(gpus.length > 0 && { DeviceRequests: [devices] }),
      ...(sandboxed && { CapDrop: ['ALL'], SecurityOpt: ['no-new-privileges'], ReadonlyRootfs: true }),
    },
  };
}

let hasReaper = false;

/** A container outlives its client, so a small process removes them once cmbuild has ended, even by SIGKILL. */
function startReaper({ socket }: Daemon): void {
  if (hasReaper) return;
  hasReaper = true;
  const script = fileURLToPath(new URL('./remove-containers.js', import.meta.url));
  const reaper = execa(process.execPath, [script, socket, `${LABEL}=${OWNER}`], {
    cwd: '/',
    detached: true,
    reject: false,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  reaper.unref();
  if (reaper.stdin instanceof Socket) reaper.stdin.unref();
}

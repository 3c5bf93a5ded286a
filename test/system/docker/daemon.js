// Podman, which serves Docker's API, and a registry. They have a network and mounts of their own, so
// nothing of the machine's is touched, and their containers get no network at all.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import Docker from 'dockerode';
import { pack } from 'tar-stream';
import { needs, needsRoot, until } from '../../rig.js';

export const BASE = 'localhost/base:1';
export const REGISTRY = '127.0.0.1:5000';
const ROOTFS = process.env.CMBUILD_TEST_ROOTFS;

export const needsDaemon = () =>
  needsRoot(() =>
    ROOTFS
      ? needs('unshare', '--net', '--mount', 'podman', '--version')
      : { skip: 'CMBUILD_TEST_ROOTFS does not name an archive from .ci/rootfs' },
  );

const SETTINGS = (folder) => ({
  'containers.conf': `[containers]
netns = "none"
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = "${folder}/tmp"
[network]
network_config_dir = "${folder}/networks"
`,
  'registries.conf': `[[registry]]\nlocation = "${REGISTRY}"\ninsecure = true\n`,
  'registry.yml': `{ version: 0.1, storage: { filesystem: { rootdirectory: ${folder}/registry } }, http: { addr: "${REGISTRY}" } }`,
});

export async function startDaemon() {
  const folder = mkdtempSync(join(tmpdir(), 'podman-'));
  for (const [name, text] of Object.entries(SETTINGS(folder))) writeFileSync(join(folder, name), text);
  const script = `ip link set lo up
docker-registry serve registry.yml &
exec podman --root "$PWD/root" --runroot "$PWD/run" --storage-driver overlay system service --time 0 "unix://$PWD/socket"`;
  const child = spawn('unshare', ['--net', '--mount', 'sh', '-c', script], {
    cwd: folder,
    detached: true,
    stdio: 'ignore',
    env: {
      ...process.env,
      CONTAINERS_CONF: join(folder, 'containers.conf'),
      CONTAINERS_REGISTRIES_CONF: join(folder, 'registries.conf'),
    },
  });
  await until(() => existsSync(join(folder, 'socket')), 'podman');
  const api = new Docker({ socketPath: join(folder, 'socket'), host: undefined });
  const follow = (stream) =>
    new Promise((resolve, reject) =>
      api.modem.followProgress(stream, (error) => (error ? reject(error) : resolve())),
    );
  await follow(await api.importImage(createReadStream(ROOTFS), { repo: 'localhost/bare:1' }));
  const build = async (tag, dockerfile) => {
    const context = pack();
    context.entry({ name: 'Dockerfile' }, dockerfile);
    context.finalize();
    await follow(await api.buildImage(Readable.from(context), { t: tag, networkmode: 'none' }));
  };
  // The archive has no bytecode, so every start of pip would compile itself and the standard library.
  await build(BASE, 'FROM localhost/bare:1\nRUN python -m compileall -qq -j0 /usr/lib/python3* || true\n');
  return {
    api,
    build,
    follow,
    pid: child.pid,
    socket: join(folder, 'socket'),
    env: { DOCKER_HOST: `unix://${folder}/socket` },
    async stop() {
      for (const { Id } of await api.listContainers({ all: true }))
        await api.getContainer(Id).remove({ force: true });
      process.kill(-child.pid, 'SIGKILL');
      await once(child, 'exit');
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

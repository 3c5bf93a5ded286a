// Pulling and building images.

import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { Readable } from 'node:stream';
import type { AuthConfig, ImageInspectInfo } from 'dockerode';
import { pack } from 'tar-stream';
import { Fault } from '../../errors.js';
import { connect, daemonMessage, statusOf } from './daemon.js';
import { networkMode } from './network.js';
import { followProgress, type Listener } from './streams.js';

export interface ImageProgress extends Listener {
  readonly signal: AbortSignal;
}

export interface ImageBuild {
  readonly platform: string;
  readonly network: boolean;
  /** Some of its files hold addresses of the gateway. */
  readonly usesGateway?: boolean;
  /** The context, with its `Dockerfile`. */
  readonly files: readonly { readonly path: string; readonly executable: boolean; readonly bytes: Buffer }[];
}

const HUB = 'https://index.docker.io/v1/';

/** Undefined if the daemon does not hold it. */
export async function inspectImage(name: string): Promise<ImageInspectInfo | undefined> {
  const { api } = await connect();
  try {
    return await api.getImage(name).inspect();
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw new Fault(`cannot look at the image ${name}: ${daemonMessage(error)}`, { cause: error });
  }
}

export async function pullImage(
  name: string,
  platform: string,
  progress: ImageProgress,
): Promise<ImageInspectInfo> {
  const { api } = await connect();
  progress.notify(`pulling the image ${name}`);
  const [first = '', second] = name.split('/');
  const registry =
    second !== undefined && /[.:]|^localhost$/.test(first) && first !== 'docker.io' ? first : HUB;
  try {
    const options = { platform, abortSignal: progress.signal, authconfig: savedLogins()[registry] };
    await followProgress(await api.pull(name, options), progress);
  } catch (error) {
    progress.signal.throwIfAborted();
    throw new Fault(`cannot pull the image ${name}: ${daemonMessage(error)}`, { cause: error });
  }
  return requireImage(name);
}

export async function buildImage(
  tag: string,
  recipe: ImageBuild,
  progress: ImageProgress,
): Promise<ImageInspectInfo> {
  const { api } = await connect();
  const context = pack();
  // A fixed time, so that equal files make equal layers.
  for (const { path, executable, bytes } of recipe.files)
    context.entry({ name: path, mode: executable ? 0o755 : 0o644, mtime: new Date(0) }, bytes);
  context.finalize();
  const networkmode = networkMode(recipe.network, recipe.usesGateway ?? false);
  try {
    const options = {
      t: tag,
      platform: recipe.platform,
      forcerm: true,
      abortSignal: progress.signal,
      registryconfig: savedLogins(),
      ...(networkmode && { networkmode }),
    };
    await followProgress(await api.buildImage(Readable.from(context), options), progress);
  } catch (error) {
    progress.signal.throwIfAborted();
    throw new Error(`the image did not build: ${daemonMessage(error).slice(0, 1000)}`, { cause: error });
  }
  return requireImage(tag);
}

async function requireImage(name: string): Promise<ImageInspectInfo> {
  const image = await inspectImage(name);
  if (image) return image;
  throw new Fault(`the Docker daemon stopped before it had the image ${name}`);
}

/** What `docker login` saved, by registry. Logins that a credential helper keeps are not read. */
function savedLogins(): Record<string, AuthConfig & { username: string; password: string }> {
  try {
    const file = `${process.env.DOCKER_CONFIG ?? `${homedir()}/.docker`}/config.json`;
    const { auths = {} }: { auths?: Record<string, { auth?: string }> } = JSON.parse(
      readFileSync(file, 'utf8'),
    );
    return Object.fromEntries(
      Object.entries(auths).flatMap(([serveraddress, { auth = '' }]) => {
        const [, username, password] = /^([^:]+):(.*)/s.exec(Buffer.from(auth, 'base64').toString()) ?? [];
        return username && password ? [[serveraddress, { username, password, serveraddress }]] : [];
      }),
    );
  } catch {
    return {};
  }
}

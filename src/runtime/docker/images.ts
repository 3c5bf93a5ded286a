// Pulling and building images.

import { Readable } from 'node:stream';
import type { ImageInspectInfo } from 'dockerode';
import { pack } from 'tar-stream';
import { Fault, messageOf } from '../../errors.js';
import { bytewise } from '../../text/order.js';
import { connect, daemonMessage, statusOf } from './daemon.js';
import { networkMode } from './network.js';
import { savedLogins } from './settings.js';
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

type HeldImage = Pick<ImageInspectInfo, 'Id' | 'RepoDigests'> & {
  readonly Identity?: { readonly Pull?: readonly { readonly Repository: string }[] | null } | null;
};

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

/** The digest under which the daemon lists an image in the repository that `name` is in, as `repository@sha256:…`. */
export function digestName(image: HeldImage, name: string): string | undefined {
  const repository = name.replace(/(:[^/@]*)?(@.*)?$/, '');
  // Docker leaves its hub's prefix out, and podman does not.
  const short = repository.replace(/^docker\.io\/(library\/)?/, '');
  const isIn = (other: string): boolean => `/${other}`.includes(`/${short}@`);
  // Docker's containerd store says where an image came from, in its later versions.
  if (image.Identity && !image.Identity.Pull?.some(({ Repository }) => isIn(`${Repository}@`)))
    return undefined;
  // Podman lists a digest under `localhost/` for an image that no registry has seen.
  const digest = (image.RepoDigests ?? [])
    .filter((each) => !each.startsWith('localhost/'))
    .sort(bytewise)
    .find(isIn);
  return digest && repository + digest.slice(digest.indexOf('@'));
}

/**
 * Whether the image that the daemon holds under `name` came from the registry in that name. Podman and Docker's
 * containerd store also list a digest for one that was built here, so the registry is asked for that very digest.
 */
export async function isFromRegistry(
  image: HeldImage,
  name: string,
  platform: string,
  progress: ImageProgress,
): Promise<boolean> {
  const digest = digestName(image, name);
  if (digest === undefined) return false;
  const isContainerd = digest.endsWith(`@${image.Id}`);
  if (image.Identity || !(isContainerd || (await connect()).isPodman)) return true;
  try {
    await pullImage(digest, platform, { ...progress, notify: () => undefined });
    return true;
  } catch (error) {
    progress.signal.throwIfAborted();
    progress.notify(
      `the image ${name} is used as it is here, since its registry did not give that version. If it was not built here, run \`docker pull ${name}\` first (${messageOf(error)})`,
    );
    return false;
  }
}

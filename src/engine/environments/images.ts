// Images as environments, held by a Docker daemon.

import type { InputFile } from '../../api/rule.js';
import { Fault, messageOf } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { USUAL_PLATFORM } from '../../pipeline/model.js';
import {
  buildImage,
  digestName,
  type ImageBuild,
  type ImageProgress,
  inspectImage,
  isFromRegistry,
  pullImage,
} from '../../runtime/docker/images.js';
import { digestOf } from '../../store/digest.js';
import { decodeLossy } from '../../text/decode.js';
import { withLogins, withoutLogins } from '../../text/logins.js';
import { bytewise } from '../../text/order.js';
import { formatSize } from '../../text/units.js';
import type { Build } from '../build-state.js';
import type { StepWorkspace } from '../execute/workspace.js';
import { imageLockText, imageQuestion, parseImageLock } from './image-lock.js';

/** The files of a context that tell an installer where to look. Others are the user's data, and stay as they are. */
const INSTALLER_FILE =
  /(^|\/)(Dockerfile|pip\.conf|uv\.toml|pyproject\.toml|environment\.ya?ml|[^/]*(requirements|constraints)[^/]*(\/[^/]+)?\.(txt|in|lock))$|^lists\//i;

export class Images {
  private readonly watcher: ImageProgress;

  constructor(
    private readonly build: Build,
    private readonly workspace: StepWorkspace,
  ) {
    this.watcher = {
      signal: workspace.signal,
      log: (text) => workspace.log(text),
      notify: (text) => build.notify(text),
    };
  }

  /** The digest of a tag is looked up once, and kept until --refresh. */
  async lockNamed(name: string, platform: string): Promise<string> {
    const image = await this.workspace.ask(imageQuestion(name, platform), async () => {
      const held = await inspectImage(name);
      const suits = held && `${platform}/`.startsWith(`${held.Os}/${held.Architecture}/`);
      // One that was built here is never replaced from a registry, where the name may be a stranger's.
      const stale =
        suits && this.build.options.refresh && (await isFromRegistry(held, name, platform, this.watcher));
      const found = suits && !stale ? held : await pullImage(name, platform, this.watcher);
      return name.includes('@') ? name : (digestName(found, name) ?? found.Id);
    });
    return imageLockText({ format: 1, image, platform });
  }

  async lockBuilt(
    given: Readonly<Record<string, InputFile>>,
    platform: string,
    network: boolean,
  ): Promise<string> {
    const context = Object.entries(given).sort(([a], [b]) => bytewise(a, b));
    const size = context.reduce((sum, [, file]) => sum + file.size, 0);
    if (size > LIMITS.imageContextBytes) {
      throw new Error(
        `the image's files come to ${formatSize(size)}, and the limit is ${formatSize(LIMITS.imageContextBytes)}. Give data to the steps that run in it, under \`in\``,
      );
    }
    const read = await Promise.all(
      context.map(async ([path, file]) => ({ path, executable: file.executable, bytes: await file.bytes() })),
    );
    const clean = await rewritten(read, async (text) => withoutLogins(text));
    const { Id } = await this.make({ platform, network, files: clean }, true);
    const files = clean.map((file) => ({ ...file, bytes: file.bytes.toString('base64') }));
    return imageLockText({ format: 1, image: Id, platform, built: { network, files } });
  }

  /** The id under which the daemon holds a lock's image. One that was pruned is pulled or built again. */
  async obtain(text: string): Promise<string> {
    const { image, platform, built } = parseImageLock(text);
    // In Docker's containerd store, an image whose tag has moved on is found by its digest alone.
    const held =
      (await inspectImage(image)) ??
      (image.includes('@') ? await inspectImage(image.replace(/.*@/, '')).catch(() => undefined) : undefined);
    if (held) return held.Id;
    if (built) {
      const files = built.files.map((file) => ({ ...file, bytes: Buffer.from(file.bytes, 'base64') }));
      return this.obtainBuilt({ platform, network: built.network, files }, true);
    }
    if (!image.includes('@'))
      throw new Fault(
        `the image ${image} is gone, and came from no registry. --refresh takes the one that has its name now`,
      );
    if (this.workspace.offline) throw new Fault(`--offline, and the image ${image} has to be pulled`);
    const pulled = await pullImage(image, platform, this.watcher).catch((error: unknown) => {
      this.watcher.signal.throwIfAborted();
      const hint = 'If it was built here, --refresh takes the one that has its name now.';
      throw new Fault(`${messageOf(error)}\n${hint}`, { cause: error });
    });
    return pulled.Id;
  }

  /** For another kind of environment, under `runtime: docker`. */
  obtainFor(dockerfile: string): Promise<string> {
    const files = [{ path: 'Dockerfile', executable: false, bytes: Buffer.from(dockerfile) }];
    return this.obtainBuilt({ platform: USUAL_PLATFORM, network: true, files }, false);
  }

  private async obtainBuilt(recipe: ImageBuild, isContext: boolean): Promise<string> {
    return ((await inspectImage(tagOf(recipe))) ?? (await this.make(recipe, isContext))).Id;
  }

  /**
   * A recipe holds no logins. Those from the user's own build context are put back. For any others, the build reads
   * through the gateway.
   */
  private async make(recipe: ImageBuild, isContext: boolean): ReturnType<typeof buildImage> {
    const { workspace } = this;
    const tag = tagOf(recipe);
    this.build.notify(`building the image ${tag}`);
    const network = recipe.network && !workspace.offline;
    const known = await workspace.knownLogins();
    // The gateway takes the host's network, which a stranger's context must not get by holding a login.
    const own = known.filter(({ isOwn }) => isContext && isOwn);
    const others = known.filter((each) => network && !own.includes(each));
    let usesGateway = false;
    const files = await rewritten(recipe.files, async (written) => {
      const text = withoutLogins(written);
      const relayed = await workspace.sandboxCredentials.relayed(withLogins(text, others));
      usesGateway ||= relayed !== text;
      return withLogins(relayed, own);
    });
    return buildImage(tag, { ...recipe, files, network, usesGateway }, this.watcher);
  }
}

function rewritten(
  files: ImageBuild['files'],
  change: (text: string) => Promise<string>,
): Promise<ImageBuild['files']> {
  return Promise.all(
    files.map(async (file) => {
      if (!INSTALLER_FILE.test(file.path)) return file;
      const text = decodeLossy(file.bytes);
      const changed = await change(text);
      return changed === text ? file : { ...file, bytes: Buffer.from(changed) };
    }),
  );
}

function tagOf({ platform, files }: ImageBuild): string {
  const listing = files.map(({ path, executable, bytes }) => [path, executable, digestOf(bytes)]);
  return `cmbuild:${digestOf(JSON.stringify([platform, listing])).slice(0, 24)}`;
}

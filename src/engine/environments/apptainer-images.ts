// Images for Apptainer: a SIF file of the user's, or one that is made from a registry's image.

import type { Installer } from '../../api/pack.js';
import type { Workspace } from '../../api/rule.js';
import { Fault } from '../../errors.js';
import { expandHome } from '../../pipeline/glob.js';
import { findApptainer } from '../../runtime/apptainer/command.js';
import { nameWithDigest, registryOf } from '../../runtime/apptainer/registry.js';
import { absolute, sourcePath } from '../../store/project.js';
import type { Build } from '../build-state.js';
import { imageLockText, imageQuestion, parseImageLock } from './image-lock.js';

export async function lockNamed(name: string, platform: string, workspace: Workspace): Promise<string> {
  const image = await workspace.ask(imageQuestion(name, platform), () =>
    nameWithDigest(name, workspace.signal),
  );
  return imageLockText({ format: 1, image, platform });
}

/**
 * The key holds the file's content. Where the file is absent, as in a clone, its digest comes from cmbuild.lock,
 * which has `description`. Undefined if it is in neither place.
 */
export async function lockFile(
  written: string,
  platform: string,
  { project, sources, lockFile, disk, signal }: Build,
): Promise<{ text: string; file: string; description: string } | undefined> {
  const path = sourcePath(project, expandHome(written).replace(/^(\.\/)+/, ''));
  const seen = sources.noteReader(path);
  if (seen.kind === 'file' && sources.digest(path) === undefined)
    await disk.run(() => sources.hash(path, signal));
  const label = `${written} sha256:`;
  const digest =
    seen.kind === 'file'
      ? sources.digest(path)
      : Object.values(lockFile.read()?.environments ?? {})
          .find((text) => text.startsWith(label))
          ?.slice(label.length);
  if (digest === undefined) return undefined;
  const text = imageLockText({ format: 1, image: `sha256:${digest}`, platform });
  return { text, file: absolute(project, path), description: label + digest };
}

/** The first path that its activation exposes is the SIF file. */
export const pulledImage: Installer = {
  lockFile: 'image.lock',

  machineIdentity: async () => 'apptainer',

  async install(text, folder, workspace) {
    const { image, platform } = parseImageLock(text);
    if (!image.includes('@'))
      throw new Fault(
        'the image was built by Docker, and is in no registry. Push it to one, or make a .sif file of it',
      );
    if (workspace.offline) throw new Fault(`--offline, and the image ${image} has to be pulled`);
    const file = `${folder}/image.sif`;
    const [, processor = '', variant] = platform.split('/');
    const { exitCode, stderr } = await workspace.run({
      argv: [
        ...[findApptainer(), '--silent', 'pull', '--disable-cache', `--arch=${processor}`],
        ...(variant ? [`--arch-variant=${variant}`] : []),
        ...(registryOf(image).isLoopback ? ['--no-https'] : []),
        // Apptainer refuses a name that has both a tag and a digest.
        ...[file, `docker://${image.replace(/:[^/:@]+@/, '@')}`],
      ],
      passEnv: ['APPTAINER_TMPDIR', 'APPTAINER_CONFIGDIR', 'DOCKER_CONFIG'],
      onHost: true,
    });
    if (exitCode !== 0) throw new Fault(`Apptainer could not pull ${image}: ${stderr.trim().slice(-600)}`);
    return { path: [], env: {}, passEnv: [], expose: [file] };
  },
};

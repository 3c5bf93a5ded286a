// Reading the files in a release's wheel or source archive, without running any of them.

import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { Workspace } from '../../../src/index.js';
import { zipMembers } from '../../lib/files/zip.js';
import { download, type IndexFile } from './package-index.js';

const LARGEST_MEMBER = 4 * 1024 * 1024;

export class UnreadableArchive extends Error {}

export interface ArchiveContents {
  readonly paths: readonly string[];
  /** The files that were wanted, by their paths. Very large ones are left out. */
  readonly texts: ReadonlyMap<string, string>;
}

/** An archive that is neither a zip nor a gzipped tar counts as empty. */
export async function readArchive(
  file: IndexFile,
  wanted: (path: string, size: number) => boolean,
  workspace: Workspace,
): Promise<ArchiveContents> {
  const paths: string[] = [];
  let texts = new Map<string, string>();
  const note = (path: string, size = 0): boolean => {
    paths.push(path);
    return size <= LARGEST_MEMBER && wanted(path, size);
  };
  const saved = `download-${randomUUID()}`;
  await download(file, saved, workspace);
  try {
    if (/\.(whl|zip)$/.test(file.filename)) {
      for await (const { name, size, open } of zipMembers(workspace.fs, saved))
        if (note(name, size)) texts.set(name, (await buffer(await open())).toString());
    } else if (file.filename.endsWith('gz')) {
      const { readTarMembers } = await import('./tar-members.js');
      texts = await readTarMembers(workspace.fs.readStream(saved), note);
    }
  } catch (error) {
    const why = error instanceof Error ? error.message : error;
    throw new UnreadableArchive(`cannot read ${file.filename}: ${why}`, { cause: error });
  } finally {
    workspace.fs.remove(saved);
  }
  return { paths, texts };
}

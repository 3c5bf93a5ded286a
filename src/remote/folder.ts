// A shared folder as a remote cache. It is laid out as a store is, so any store can be one.

import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Readable } from 'node:stream';
import { isMissing } from '../errors.js';
import { SMALL_FILE } from '../store/digest.js';
import { type Backend, blobPath, Corrupt, LARGEST_RECORD, Refusal, resultPath } from './backend.js';

/** Nothing here blocks, so a mount that hangs meets the time limit like a server that does. */
export function folderBackend(root: string, readOnly: boolean): Backend {
  let checked: Promise<void> | undefined;
  // Without this, a disk that is not mounted would look like an empty cache, and be written under.
  const present = (): Promise<void> =>
    (checked ??= stat(readOnly ? root : dirname(root)).then(
      () => undefined,
      (error) => Promise.reject(isMissing(error) ? new Refusal('there is no such folder') : error),
    ));
  const sizeOf = async (path: string): Promise<number | undefined> => {
    await present();
    const stats = await stat(`${root}/${path}`).catch((error) =>
      isMissing(error) ? undefined : Promise.reject(error),
    );
    if (stats && !stats.isFile()) throw new Corrupt();
    return stats?.size;
  };
  const put = async (
    path: string,
    content: string | Buffer | Readable,
    signal: AbortSignal,
  ): Promise<void> => {
    await present();
    const draft = `${root}/${path}.${randomUUID()}`;
    await mkdir(dirname(draft), { recursive: true });
    try {
      await writeFile(draft, content, { signal });
      await rename(draft, `${root}/${path}`);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  };
  return {
    async getResult(key) {
      const size = await sizeOf(resultPath(key));
      if (size !== undefined && size > LARGEST_RECORD) throw new Corrupt();
      return size === undefined ? undefined : readFile(`${root}/${resultPath(key)}`, 'utf8');
    },
    putResult: (key, text, _result, signal) => put(resultPath(key), text, signal),
    hasBlob: async (digest, size) => (await sizeOf(blobPath(digest))) === size,
    async getBlob(digest, signal) {
      const [size, path] = [await sizeOf(blobPath(digest)), `${root}/${blobPath(digest)}`];
      if (size === undefined) return undefined;
      return size > SMALL_FILE
        ? createReadStream(path, { signal, highWaterMark: SMALL_FILE })
        : Readable.from([await readFile(path)]);
    },
    putBlob: (digest, _size, content, signal) => put(blobPath(digest), content, signal),
  };
}

// A shared folder as a remote cache. It is laid out as a store is, so any store can be one.

import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Readable } from 'node:stream';
import { isMissing } from '../errors.js';
import { SMALL_FILE } from '../store/digest.js';
import {
  type Backend,
  blobPath,
  CorruptEntry,
  LARGEST_RECORD,
  PermanentError,
  resultPath,
} from './backend.js';

/** Nothing here blocks, so the timeout also applies to a mount that hangs. */
export function folderBackend(root: string, readOnly: boolean): Backend {
  let checked: Promise<void> | undefined;
  // Without this, a disk that is not mounted would look like an empty cache, and uploads would fill its mount point.
  const checkExists = (): Promise<void> =>
    (checked ??= stat(readOnly ? root : dirname(root)).then(
      () => undefined,
      (error) => Promise.reject(isMissing(error) ? new PermanentError('there is no such folder') : error),
    ));
  const sizeOf = async (path: string): Promise<number | undefined> => {
    await checkExists();
    const stats = await stat(`${root}/${path}`).catch((error) =>
      isMissing(error) ? undefined : Promise.reject(error),
    );
    if (stats && !stats.isFile()) throw new CorruptEntry();
    return stats?.size;
  };
  let marked: Promise<void> | undefined;
  // A folder that is committed would be damaged by git's conversion of line endings. One that is there already stays.
  const markAsBinary = (): Promise<void> =>
    (marked ??= writeFile(`${root}/.gitattributes`, '* -text\n', { flag: 'wx' }).catch(() => undefined));
  const put = async (
    path: string,
    content: string | Buffer | Readable,
    signal: AbortSignal,
  ): Promise<void> => {
    await checkExists();
    const temporary = `${root}/${path}.${randomUUID()}`;
    await mkdir(dirname(temporary), { recursive: true });
    await markAsBinary();
    try {
      await writeFile(temporary, content, { signal });
      await rename(temporary, `${root}/${path}`);
    } catch (error) {
      await rm(temporary, { force: true });
      throw error;
    }
  };
  return {
    async getResult(key) {
      const size = await sizeOf(resultPath(key));
      if (size !== undefined && size > LARGEST_RECORD) throw new CorruptEntry();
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

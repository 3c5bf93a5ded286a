// File contents in the store. A blob shares no inode with anything that a step or a user can
// write, and is checked against its digest whenever it is read.

import { createHash } from 'node:crypto';
import { chmodSync, closeSync, constants, openSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { isMissing } from '../errors.js';
import { digestFile, digestOf, type FileEntry, modeOf, readSmall } from './digest.js';
import { inFolder, readIfAny, removeFile, writeWhole } from './files.js';
import type { Store } from './store.js';

export function putBytes(store: Store, bytes: Uint8Array | string): string {
  const digest = digestOf(bytes);
  const path = store.pathOf('blobs', digest);
  const held = store.touch(path) && readBlob(store, digest) !== undefined;
  if (!held) writeWhole(path, bytes, store.owner.draft());
  return digest;
}

export async function putFile(store: Store, file: string): Promise<{ digest: string; size: number }> {
  const bytes = readSmall(file);
  if (bytes) return { digest: putBytes(store, bytes), size: bytes.length };
  const draft = store.owner.draft();
  try {
    const stored = await digestFile(file, { to: draft, mode: 0o666 });
    const path = store.pathOf('blobs', stored.digest);
    inFolder(path, () => renameSync(draft, path));
    return stored;
  } finally {
    removeFile(draft);
  }
}

/** False, leaving nothing, unless the chunks have this digest and come to at most `most` bytes. */
export async function putStream(
  store: Store,
  digest: string,
  most: number,
  chunks: AsyncIterable<Buffer>,
): Promise<boolean> {
  const [draft, path] = [store.owner.draft(), store.pathOf('blobs', digest)];
  const hash = createHash('sha256');
  const sink = openSync(draft, 'w');
  let size = 0;
  try {
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > most) return false;
      writeFileSync(sink, chunk);
      hash.update(chunk);
    }
    if (hash.digest('hex') !== digest) return false;
    inFolder(path, () => renameSync(draft, path));
    size = -1;
    return true;
  } finally {
    closeSync(sink);
    if (size >= 0) removeFile(draft);
  }
}

/** Undefined if the blob is absent or damaged. */
export function readBlob(store: Store, digest: string): Buffer | undefined {
  const bytes = readIfAny(store.pathOf('blobs', digest));
  return bytes && digestOf(bytes) === digest ? bytes : undefined;
}

/** Copies `from` to a new file. False, leaving nothing, unless it held exactly `entry`. */
export async function copyChecked(
  from: string,
  to: string,
  entry: FileEntry,
  signal?: AbortSignal,
): Promise<boolean> {
  try {
    const { digest } = await digestFile(from, { to, mode: modeOf(entry) }, signal);
    if (digest === entry.digest) return true;
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  removeFile(to);
  return false;
}

/** The same by its size alone, for a blob that was checked as it arrived. Hashing is slower than copying. */
export async function copyUnchecked(from: string, to: string, entry: FileEntry): Promise<boolean> {
  try {
    await copyFile(from, to, constants.COPYFILE_FICLONE);
    const { size, mode } = statSync(to);
    if (modeOf(entry) & 0o100) chmodSync(to, mode | ((mode & 0o444) >> 2));
    if (size === entry.size) return true;
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  removeFile(to);
  return false;
}

// File contents in the store. A blob shares no inode with anything that a step or a user can
// write, and is checked against its digest whenever it is read.

import { createHash } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  constants,
  openSync,
  renameSync,
  statSync,
  writeFileSync,
  writev,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { isMissing } from '../errors.js';
import { type Copy, digestFile, digestOf, type FileEntry, modeOf, readSmall, USUAL_MASK } from './digest.js';
import { inFolder, isReadable, readIfAny, removeFile, writeAtomically } from './disk/files.js';
import { statIfAny } from './disk/signature.js';
import type { Store } from './store.js';

const BATCH_BYTES = 4 * 1024 * 1024;

/** The permissions of just those who may read a file, or enter a folder, of this mode. */
export function maskOf(mode: number, right = 0o4): number {
  return 0o700 | (mode & (right << 3) ? 0o070 : 0) | (mode & right ? 0o007 : 0);
}

/** `maskOf` a file's mode. Only the owner's permissions if the file is absent. */
export function maskOfFile(path: string): number {
  return maskOf(statIfAny(path)?.mode ?? 0);
}

/** `mask` says who may read the blob. */
export function putBytes(store: Store, bytes: Uint8Array | string, mask = 0o777): string {
  const digest = digestOf(bytes);
  const path = store.pathOf('blobs', digest);
  const mode = bytes.length === 0 ? 0o666 : 0o666 & mask;
  const held = store.touch(path) && readBlob(store, digest) !== undefined && hasReaders(path, mode);
  if (!held) writeAtomically(path, bytes, store.locks.temporaryPath(), mode);
  return digest;
}

export async function putFile(
  store: Store,
  file: string,
  mask = 0o777,
): Promise<{ digest: string; size: number }> {
  const bytes = readSmall(file);
  if (bytes) return { digest: putBytes(store, bytes, mask), size: bytes.length };
  const temporary = store.locks.temporaryPath();
  try {
    const stored = await digestFile(file, { to: temporary, mode: 0o666 & mask });
    const path = store.pathOf('blobs', stored.digest);
    inFolder(path, () => renameSync(temporary, path));
    return stored;
  } finally {
    removeFile(temporary);
  }
}

function hasReaders(path: string, mode: number): boolean {
  return ((statIfAny(path)?.mode ?? 0) & USUAL_MASK & 0o044) === (mode & USUAL_MASK & 0o044);
}

/** For bytes that are known to have this digest. */
export function writeBlob(store: Store, digest: string, bytes: Uint8Array): void {
  writeAtomically(store.pathOf('blobs', digest), bytes, store.locks.temporaryPath());
}

/** False, leaving nothing, unless the chunks have this digest and come to at most `most` bytes. */
export async function putStream(
  store: Store,
  digest: string,
  most: number,
  chunks: AsyncIterable<Buffer>,
  copy?: Copy,
): Promise<boolean> {
  const [temporary, path] = [store.locks.temporaryPath(), store.pathOf('blobs', digest)];
  const files = [{ to: temporary, mode: 0o666 }, ...(copy ? [copy] : [])];
  let isStored = false;
  try {
    if ((await writeHashed(chunks, most, files)) !== digest) return false;
    inFolder(path, () => renameSync(temporary, path));
    isStored = true;
    return true;
  } finally {
    if (!isStored) for (const { to } of files) removeFile(to);
  }
}

/** Gives the digest, or undefined past `most` bytes. Other threads write one batch while this one hashes the next. */
async function writeHashed(
  chunks: AsyncIterable<Buffer>,
  most: number,
  files: readonly Copy[],
): Promise<string | undefined> {
  const hash = createHash('sha256');
  const sinks: number[] = [];
  let writing: Promise<PromiseSettledResult<void>[]> | undefined;
  const written = async (): Promise<void> => {
    for (const each of (await writing) ?? []) if (each.status === 'rejected') throw each.reason;
  };
  try {
    for (const { to, mode } of files) sinks.push(openSync(to, 'w', mode));
    let [batch, batchStart, size] = [[] as Buffer[], 0, 0];
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > most) return undefined;
      hash.update(chunk);
      batch.push(chunk);
      if (size - batchStart < BATCH_BYTES) continue;
      await written();
      writing = Promise.allSettled(sinks.map((sink) => writeAll(sink, batch)));
      [batch, batchStart] = [[], size];
    }
    await written();
    for (const sink of sinks) writeFileSync(sink, Buffer.concat(batch));
    return hash.digest('hex');
  } finally {
    await writing;
    for (const sink of sinks) closeSync(sink);
  }
}

async function writeAll(sink: number, chunks: readonly Buffer[]): Promise<void> {
  const { bytesWritten } = await promisify(writev)(sink, chunks);
  // A full disk cuts a write short. Writing the rest then names the cause.
  if (bytesWritten < chunks.reduce((sum, { length }) => sum + length, 0))
    writeFileSync(sink, Buffer.concat(chunks).subarray(bytesWritten));
}

/** Undefined if the blob is absent, damaged or another user's private one. */
export function readBlob(store: Store, digest: string): Buffer | undefined {
  const path = store.pathOf('blobs', digest);
  const bytes = isReadable(path) ? readIfAny(path) : undefined;
  return bytes && digestOf(bytes) === digest ? bytes : undefined;
}

/** The copy can be read by no more users than the blob can. */
export function copyFromStore(
  store: Store,
  entry: FileEntry,
  to: string,
  signal?: AbortSignal,
): Promise<boolean> {
  const blob = store.pathOf('blobs', entry.digest);
  return copyChecked(blob, to, entry, signal, maskOfFile(blob));
}

/** Copies `from` to a new file. False, leaving nothing, unless it held exactly `entry`. */
export async function copyChecked(
  from: string,
  to: string,
  entry: FileEntry,
  signal?: AbortSignal,
  mask = 0o777,
): Promise<boolean> {
  try {
    const { digest } = await digestFile(from, { to, mode: modeOf(entry) & mask }, signal);
    if (digest === entry.digest) return true;
  } catch (error) {
    if (!isMissing(error) && isReadable(from)) throw error;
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

// SHA-256 of text, bytes and files, and copies that are hashed on their way.

import { createHash, hash } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  type Dirent,
  fstatSync,
  openSync,
  readSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { copyFile, open } from 'node:fs/promises';

/** A file in a step's inputs or result. A path that ends in `/` is an empty folder. */
export interface FileEntry {
  readonly path: string;
  readonly digest: string;
  readonly size: number;
  readonly executable: boolean;
}

/** Up to this size, reading a file at once costs less than a turn of the event loop saves. */
export const SMALL_FILE = 1 << 20;

export function digestOf(data: string | Uint8Array): string {
  return hash('sha256', data);
}

/** Of a folder's names, and of what kind each is. */
export function listingDigest(entries: readonly Dirent[]): string {
  const kindOf = (entry: Dirent): string =>
    entry.isFile() ? 'f' : entry.isDirectory() ? 'd' : entry.isSymbolicLink() ? 'l' : '?';
  return digestOf(
    entries
      .map((entry) => kindOf(entry) + entry.name)
      .sort()
      .join('/'),
  );
}

export function folderEntry(path: string): FileEntry {
  return { path: `${path}/`, digest: '', size: 0, executable: false };
}

export function isFolderEntry(entry: FileEntry): boolean {
  return entry.digest === '';
}

export function modeOf(entry: FileEntry): number {
  return entry.executable ? 0o777 : 0o666;
}

export function isExecutable(mode: number): boolean {
  return (mode & 0o100) !== 0;
}

/** The whole file, or undefined if it is too large to read at once. */
export function readSmall(path: string): Buffer | undefined {
  const fd = openSync(path, 'r');
  try {
    const { size } = fstatSync(fd);
    if (size > SMALL_FILE) return undefined;
    const bytes = Buffer.allocUnsafe(size);
    let filled = 0;
    while (filled < size) {
      const count = readSync(fd, bytes, filled, size - filled, filled);
      if (count === 0) break;
      filled += count;
    }
    return bytes.subarray(0, filled);
  } finally {
    closeSync(fd);
  }
}

export interface Copy {
  readonly to: string;
  readonly mode: number;
}

/** The permissions that the umask allows. */
export const USUAL_MASK = 0o777 & ~process.umask();

/** Makes a copy that shares its blocks with `from` until either is written. False if the file system cannot. */
export async function cloneFile(from: string, { to, mode }: Copy): Promise<boolean> {
  try {
    // For a moment the copy has the mode of `from`, which must not let more users read it.
    if (statSync(from).mode & ~mode & 0o044) return false;
    await copyFile(from, to, constants.COPYFILE_FICLONE_FORCE);
  } catch {
    return false;
  }
  chmodSync(to, mode & USUAL_MASK);
  return true;
}

/** Whether `cloneFile` works between the places of this file and of a path that is not in use. */
export function canClone(from: string, to: string): boolean {
  try {
    copyFileSync(from, to, constants.COPYFILE_FICLONE_FORCE);
  } catch {
    return false;
  }
  unlinkSync(to);
  return true;
}

/** Hashes a file in flat memory. With `copy`, the digest is that of the very bytes written. */
export async function digestFile(
  path: string,
  copy?: Copy,
  signal?: AbortSignal,
): Promise<{ digest: string; size: number }> {
  const bytes = readSmall(path);
  if (bytes) {
    if (copy) writeFileSync(copy.to, bytes, { mode: copy.mode });
    return { digest: digestOf(bytes), size: bytes.length };
  }
  if (copy && (await cloneFile(path, copy))) return digestFile(copy.to, undefined, signal);
  const source = await open(path, 'r');
  try {
    const sink = copy && (await open(copy.to, 'w', copy.mode));
    try {
      const hasher = createHash('sha256');
      const chunk = Buffer.allocUnsafe(4 * SMALL_FILE);
      for (let size = 0; ; ) {
        signal?.throwIfAborted();
        const { bytesRead } = await source.read(chunk, 0, chunk.length, size);
        if (bytesRead === 0) return { digest: hasher.digest('hex'), size };
        const part = chunk.subarray(0, bytesRead);
        const written = sink?.writeFile(part);
        hasher.update(part);
        await written;
        size += bytesRead;
      }
    } finally {
      await sink?.close();
    }
  } finally {
    await source.close();
  }
}

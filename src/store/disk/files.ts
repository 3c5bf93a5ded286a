// Writing and removing files so that a crash leaves the old state or the new one.

import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  statfsSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, isMissing } from '../../errors.js';
import { statIfAny } from './signature.js';

/**
 * Makes a folder and those above it. False if it was there already. Node's own recursive form
 * reports a full or read-only disk as a missing file.
 */
export function makeFolder(folder: string): boolean {
  try {
    inFolder(folder, () => mkdirSync(folder));
    return true;
  } catch (error) {
    if (statIfAny(folder)?.isDirectory()) return false;
    throw error;
  }
}

/** Does `action`, making the folder for `path` first if that is what it lacks. */
export function inFolder<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    makeFolder(dirname(path));
    return action();
  }
}

/** Writes to `temporary` and renames, so that readers see all of the file or none. */
export function writeAtomically(
  path: string,
  data: string | Uint8Array,
  temporary: string,
  mode = 0o666,
): void {
  try {
    inFolder(temporary, () => writeFileSync(temporary, data, { mode }));
    inFolder(path, () => renameSync(temporary, path));
  } catch (error) {
    removeFile(temporary);
    throw error;
  }
}

/** Waits until a file, and its name in its folder, would survive a power cut. */
export function flush(path: string): void {
  for (const each of [path, dirname(path)]) {
    const fd = openSync(each, 'r');
    try {
      fsyncSync(fd);
    } catch (error) {
      if (errorCode(error) !== 'EINVAL') throw error;
    } finally {
      closeSync(fd);
    }
  }
}

const LEAST_FREE_BYTES = 64 * 1024;

export function isDiskFull(path: string): boolean {
  const { bavail, bsize, blocks } = statfsSync(path);
  return blocks > 0 && bavail * bsize < LEAST_FREE_BYTES;
}

export function readIfAny(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** False for another user's private file or folder. */
export function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch (error) {
    return errorCode(error) !== 'EACCES';
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

/** Removes a link itself. On Node 23 and 24, `rmSync` fails on a link to a folder, and leaves a broken one. */
export function removeFile(path: string | Buffer): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

/** Removes a folder of cmbuild's own, even if a step has made it read-only. Follows no link. */
export function removeTree(folder: string | Buffer): void {
  try {
    removeEntries(folder);
  } catch (error) {
    if (isMissing(error)) return;
    chmodSync(folder, 0o700);
    removeEntries(folder);
  }
}

/** Removes scratch space, and ignores any failure. */
export function discardTree(folder: string): void {
  try {
    removeTree(folder);
  } catch {
    // It is another user's, or a dying process still writes to it. A later build removes it.
  }
}

/** By the bytes of each name, which need not be UTF-8. */
function removeEntries(folder: string | Buffer): void {
  for (const name of readdirSync(folder, 'buffer')) {
    const path = Buffer.concat([Buffer.from(folder), Buffer.from('/'), name]);
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) removeTree(path);
    else removeFile(path);
  }
  rmdirSync(folder);
}

/** Whether a path that a listing gave stands for a name that is not UTF-8, and so leads nowhere. */
export function isMisnamed(path: string): boolean {
  return path.includes('\uFFFD') && !statIfAny(path, lstatSync);
}

/** The bytes that a folder's files take. Files may come and go while it counts. */
export function sizeOfTree(folder: string): number {
  let total = 0;
  try {
    for (const name of readdirSync(folder)) {
      const stats = lstatSync(`${folder}/${name}`, { throwIfNoEntry: false });
      total += stats?.isDirectory() ? sizeOfTree(`${folder}/${name}`) : (stats?.size ?? 0);
    }
  } catch {
    // What cannot be listed is not counted.
  }
  return total;
}

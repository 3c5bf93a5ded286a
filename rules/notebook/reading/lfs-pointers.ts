// Git LFS pointers, which a clone has in place of the files that were not downloaded. A library would read one as
// data, so a run gets a link to nothing instead: a glob lists it, reading it fails, and writing it works.

import { posix } from 'node:path';
import type { Files, InputFile } from '../../../src/index.js';

const POINTER =
  /^version https:\/\/(git-lfs\.github\.com|hawser\.github\.com)\/spec\/v1\s[\s\S]*\boid sha256:/;
const LARGEST_POINTER = 1024;

export async function lfsPointers(files: readonly InputFile[]): Promise<InputFile[]> {
  const pointers: InputFile[] = [];
  for (const file of files)
    if (file.size <= LARGEST_POINTER && POINTER.test((await file.bytes()).toString())) pointers.push(file);
  return pointers;
}

export function hidePointer(fs: Files, path: string): void {
  fs.symlink(posix.basename(linkTarget(path)), path);
}

/** Gives a file that was written through the link its proper name. */
export function keepIfWritten(fs: Files, path: string): void {
  try {
    if (fs.stat(linkTarget(path))?.kind === 'file') fs.move(linkTarget(path), path);
  } catch {
    // The notebook has replaced a folder above it with a link that leads elsewhere.
  }
}

function linkTarget(path: string): string {
  return `${posix.dirname(path)}/.written-${posix.basename(path)}`;
}

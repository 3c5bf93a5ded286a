// Removes steps' folders. On a disk mounted with `discard`, and on NFS, removing a
// folder takes far longer than a small step runs. So that is done off the main thread, and the
// emptied folders under `in/` are handed on to the next step that needs the same ones.

import { readdirSync, renameSync, rmdir, unlinkSync } from 'node:fs';
import { discardTree } from './files.js';

/** With more folders than this waiting, the disk is not keeping up, and the build waits for it. */
const MOST_WAITING = 256;
const MOST_SPARES = 64;

export class FolderRemover {
  /** Trees of empty folders, by the paths in them. */
  private readonly spares = new Map<string, string[]>();
  private readonly spareFiles: string[] = [];
  private spareCount = 0;
  private waiting = 0;
  private onIdle: (() => void) | undefined;

  /** Puts a tree with just these folders at `<folder>/in`, if there is one to spare. */
  supply(folder: string, folders: Iterable<string>): boolean {
    const spare = this.spareCount > 0 ? this.spares.get(shapeOf(folder, folders))?.pop() : undefined;
    if (spare === undefined) return false;
    this.spareCount--;
    renameSync(spare, `${folder}/in`);
    return true;
  }

  /** Puts an empty file at `path`, if there is one to spare. */
  supplyFile(path: string): void {
    const spare = this.spareFiles.pop();
    if (spare !== undefined) renameSync(spare, path);
  }

  /** Takes a file that is known to be empty away from its path. */
  spareFile(path: string, to: string): void {
    renameSync(path, to);
    this.spareFiles.push(to);
  }

  /** The files are gone on return, and the folders soon after. */
  remove(folder: string, reusable: boolean): void {
    let folders: string[] = [];
    try {
      if (this.waiting < MOST_WAITING) empty(folder, folders);
      if (reusable) folders = this.keepSpare(folder, folders);
    } catch {
      folders = [];
    }
    if (folders.length === 0) {
      discardTree(folder);
      return;
    }
    this.waiting++;
    // One that cannot be removed goes with the build's scratch folder.
    const next = (): void => {
      const path = folders.pop();
      if (path !== undefined) rmdir(path, next);
      else if (--this.waiting === 0) this.onIdle?.();
    };
    next();
  }

  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.onIdle = resolve;
      if (this.waiting === 0) resolve();
    });
  }

  /** Gives the folders that are left to remove. */
  private keepSpare(folder: string, folders: string[]): string[] {
    const within = folders.filter((path) => `${path}/`.startsWith(`${folder}/in/`));
    if (within.length === 0 || within.length > MOST_SPARES || this.spareCount >= MOST_SPARES) return folders;
    const shape = shapeOf(folder, within);
    renameSync(`${folder}/in`, `${folder}.in`);
    this.spares.set(shape, [...(this.spares.get(shape) ?? []), `${folder}.in`]);
    this.spareCount++;
    return folders.filter((path) => !within.includes(path));
  }
}

function shapeOf(folder: string, folders: Iterable<string>): string {
  return [...folders]
    .map((path) => path.slice(folder.length))
    .sort()
    .join('\0');
}

/** Adds each folder to `folders` before those within it. */
function empty(folder: string, folders: string[]): void {
  folders.push(folder);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) empty(`${folder}/${entry.name}`, folders);
    else unlinkSync(`${folder}/${entry.name}`);
  }
}

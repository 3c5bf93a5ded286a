// A step's folder that outlives the build, for a step with a checkpoint or a job on a cluster. It is
// named by the step's key, so only an attempt at the very same work finds it.

import { lstatSync, renameSync } from 'node:fs';
import { inFolder, makeFolder, removeTree } from '../store/files.js';
import type { Project } from '../store/project.js';
import { statIfAny } from '../store/signature.js';

export class LastingFolder {
  readonly home: string;
  readonly folder: string;

  constructor(
    project: Project,
    key: string,
    private readonly checkpoints: readonly string[],
  ) {
    this.home = `${project.work}/${key}`;
    this.folder = `${this.home}/step`;
  }

  /** Empties the folder of all but the checkpoints. True if there was one. */
  reset(): boolean {
    this.putAside();
    removeTree(this.folder);
    makeFolder(this.folder);
    const resumed = this.checkpoints.filter((path) => move(this.asideOf(path), this.inFolder(path)));
    for (const path of this.checkpoints) if (path.endsWith('/')) makeFolder(this.inFolder(path));
    return resumed.length > 0;
  }

  /** Takes the checkpoints out of the folder, which can then go where it will. False if there are none. */
  putAside(): boolean {
    for (const path of this.checkpoints) move(this.inFolder(path), this.asideOf(path));
    return this.checkpoints.some((path) => statIfAny(this.asideOf(path), lstatSync));
  }

  remove(): void {
    removeTree(this.home);
  }

  private inFolder(path: string): string {
    return `${this.folder}/${path.replace(/\/$/, '')}`;
  }

  private asideOf(path: string): string {
    return `${this.home}/checkpoints/${encodeURIComponent(path.replace(/\/$/, ''))}`;
  }
}

function move(from: string, to: string): boolean {
  if (!statIfAny(from, lstatSync)) return false;
  inFolder(to, () => renameSync(from, to));
  return true;
}

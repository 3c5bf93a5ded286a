// A step's folder that outlives the build, for a step with a checkpoint or a job on a cluster. It is
// named by the step's key, so only an attempt at the very same work finds it.

import { chmodSync, lstatSync, renameSync } from 'node:fs';
import { jobsIn } from '../../runtime/slurm/batch-job.js';
import {
  discardTree,
  inFolder,
  isReadable,
  makeFolder,
  namesIn,
  removeTree,
  sizeOfTree,
} from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { WorkFolder } from '../../store/maintenance.js';
import type { Project } from '../../store/project.js';
import type { Build } from '../build-state.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { stageFiles } from './inputs/copy-inputs.js';
import { inputsInCheckpoint, markUnwritten } from './inputs/stage-inputs.js';

export class CheckpointFolder {
  readonly home: string;
  readonly folder: string;
  private readonly checkpoints: readonly string[];

  constructor(
    private readonly build: Build,
    private readonly prepared: PreparedStep,
  ) {
    // `verify` neither resumes from a build's checkpoint nor discards it.
    this.home = `${build.project.work}/${prepared.key}${build.verifying ? '-verify' : ''}`;
    this.folder = `${this.home}/step`;
    this.checkpoints = prepared.step.target.checkpoints.map((path) => path.replace(/\/$/, ''));
  }

  /** Empties the folder of all but the checkpoints. True if there was one. */
  async reset(): Promise<boolean> {
    const resumes = this.putAside();
    for (const path of this.checkpoints) if (!holdsAnything(this.asideOf(path))) await this.seed(path);
    removeTree(this.folder);
    makeFolder(this.folder);
    for (const path of this.checkpoints) move(this.asideOf(path), `${this.folder}/${path}`);
    for (const path of this.prepared.step.target.checkpointFolders) makeFolder(`${this.folder}/${path}`);
    return resumes;
  }

  /** Moves the checkpoints out of the step's folder, so that it can be moved or removed. False if there are none. */
  putAside(): boolean {
    for (const path of this.checkpoints) move(`${this.folder}/${path}`, this.asideOf(path));
    return this.checkpoints.some((path) => holdsAnything(this.asideOf(path)));
  }

  remove(): void {
    discardTree(this.home);
  }

  /**
   * Starts a checkpoint from the step's inputs. They are copied and then moved, so that a partial copy is
   * never resumed from.
   */
  private async seed(path: string): Promise<void> {
    const files = inputsInCheckpoint(this.prepared, path);
    if (files.length === 0) return;
    const temporary = `${this.home}/seed`;
    removeTree(temporary);
    makeFolder(temporary);
    await stageFiles(this.build, files, temporary);
    markUnwritten(this.prepared, files, temporary);
    move(`${temporary}/${path}`, this.asideOf(path));
  }

  private asideOf(path: string): string {
    return `${this.home}/checkpoints/${encodeURIComponent(path)}`;
  }
}

/** The folders of checkpoints and of undeclared files. One whose Slurm job may still be running is always kept. */
export function workFoldersIn({ work }: Project, isNeeded: (key: string) => boolean): WorkFolder[] {
  return namesIn(work).flatMap((name) => {
    const key = /^([0-9a-f]{64})(-verify|-undeclared)?$/.exec(name)?.[1];
    if (key === undefined) return [];
    const folder = `${work}/${name}`;
    const used = Math.max(
      ...(isReadable(folder) ? [folder, `${folder}/log`] : [folder]).map(
        (path) => statIfAny(path)?.mtimeMs ?? 0,
      ),
    );
    return {
      key,
      folder,
      kind: name.endsWith('-undeclared') ? 'undeclared' : 'checkpoints',
      used,
      bytes: sizeOfTree(folder),
      kept: isNeeded(key) || !isReadable(folder) || jobsIn(folder).length > 0,
    };
  });
}

function holdsAnything(path: string): boolean {
  const stats = statIfAny(path, lstatSync);
  return !!stats && (!stats.isDirectory() || namesIn(path).some((name) => holdsAnything(`${path}/${name}`)));
}

function move(from: string, to: string): void {
  const stats = statIfAny(from, lstatSync);
  if (!stats) return;
  // Moving a folder needs write permission on it.
  if (stats.isDirectory()) chmodSync(from, stats.mode | 0o700);
  if (statIfAny(to, lstatSync)?.isDirectory()) removeTree(to);
  inFolder(to, () => renameSync(from, to));
}

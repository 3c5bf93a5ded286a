// A step's folder that outlives the build, for a step with a checkpoint or a job on a cluster. It is
// named by the step's key, so only an attempt at the very same work finds it.

import { chmodSync, lstatSync, renameSync } from 'node:fs';
import { BatchJob } from '../../runtime/slurm/batch-job.js';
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
import { inputsInCheckpoint, markUnwritten, stageFiles } from './stage-inputs.js';

export class CheckpointFolder {
  readonly home: string;
  readonly folder: string;
  private readonly checkpoints: readonly string[];

  constructor(
    private readonly build: Build,
    private readonly prepared: PreparedStep,
  ) {
    // A check neither resumes from a build's checkpoint nor discards it.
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

  /** Takes the checkpoints out of the folder, which can then go where it will. False if there are none. */
  putAside(): boolean {
    for (const path of this.checkpoints) move(`${this.folder}/${path}`, this.asideOf(path));
    return this.checkpoints.some((path) => holdsAnything(this.asideOf(path)));
  }

  remove(): void {
    discardTree(this.home);
  }

  /** Copied apart and then moved, so that half of an input is never taken for a checkpoint. */
  private async seed(path: string): Promise<void> {
    const files = inputsInCheckpoint(this.prepared, path);
    if (files.length === 0) return;
    const draft = `${this.home}/seed`;
    removeTree(draft);
    makeFolder(draft);
    await stageFiles(this.build, files, draft);
    markUnwritten(this.prepared, files, draft);
    move(`${draft}/${path}`, this.asideOf(path));
  }

  private asideOf(path: string): string {
    return `${this.home}/checkpoints/${encodeURIComponent(path)}`;
  }
}

/** With the folders of undeclared files. One whose job may still be on a cluster is kept, whatever `isNeeded` says. */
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
      kept: isNeeded(key) || !isReadable(folder) || !!new BatchJob(folder).jobId,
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
  // Moving a folder takes the right to write in it.
  if (stats.isDirectory()) chmodSync(from, stats.mode | 0o700);
  if (statIfAny(to, lstatSync)?.isDirectory()) removeTree(to);
  inFolder(to, () => renameSync(from, to));
}

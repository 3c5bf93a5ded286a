// Putting a step's inputs where it can read them. It gets copies, so that it reads what was hashed and can
// damage nothing.

import { symlinkSync, utimesSync } from 'node:fs';
import { isFault } from '../../../errors.js';
import { isGlob } from '../../../pipeline/glob.js';
import { inFolder } from '../../../store/disk/files.js';
import type { FolderRemover } from '../../../store/disk/folder-remover.js';
import type { Build } from '../../build-state.js';
import type { StepInputFile } from '../../keys/inputs.js';
import type { PreparedStep } from '../../keys/prepared-step.js';
import { filesOf, outputMatcher } from '../../keys/prepared-step.js';
import type { DataPart } from '../../sources/data-files.js';
import { copyData, linkData, pathsToMount } from '../rules/data-inputs.js';
import { STAGED_INPUT_TIME, stageFiles } from './copy-inputs.js';
import { KeptGather } from './kept-gathers.js';
import { isLarge, LargeInputs } from './large-inputs.js';

/** The inputs that lie at or in a checkpoint. They are its first state, and never replace a later one. */
export function inputsInCheckpoint(prepared: PreparedStep, checkpoint: string): StepInputFile[] {
  const folder = checkpoint.replace(/\/?$/, '/');
  return filesOf(prepared).filter(({ path }) => `${path}/`.startsWith(folder));
}

export function inputsToStage(prepared: PreparedStep): StepInputFile[] {
  const seeds = new Set(
    prepared.step.target.checkpoints.flatMap((path) => inputsInCheckpoint(prepared, path)),
  );
  return seeds.size === 0 ? filesOf(prepared) : filesOf(prepared).filter((file) => !seeds.has(file));
}

export class InputStager {
  private readonly large: LargeInputs;
  /** By the folder of each running step. */
  private readonly gathers = new Map<string, KeptGather[]>();

  constructor(private readonly build: Build) {
    this.large = new LargeInputs(build);
  }

  /**
   * Puts all of a step's inputs in its folder. With `spares`, the folder is empty, and may reuse an earlier
   * step's subfolders.
   */
  async stage(prepared: PreparedStep, folder: string, spares?: FolderRemover): Promise<StepInputFile[]> {
    const { build } = this;
    const files = inputsToStage(prepared);
    const isPassing = folder.startsWith(`${build.locks.scratch}/`);
    const gathers = isPassing ? KeptGather.of(prepared, folder, build) : [];
    const rest =
      gathers.length === 0 ? files : files.filter(({ path }) => !gathers.some((each) => each.holds(path)));
    const made = gathers.length === 0 ? spares && spareFolders(spares, files, folder) : undefined;
    if (gathers.length > 0) this.gathers.set(folder, gathers);
    for (const gather of gathers) await gather.stage();
    await stageFiles(build, rest, folder, undefined, made, (file, to) =>
      isLarge(file) ? this.large.stage(file, to, folder) : undefined,
    );
    await stageData(prepared, folder);
    markUnwritten(
      prepared,
      rest.filter((file) => !isLarge(file)),
      folder,
      files.length > 1,
    );
    return files;
  }

  /** Takes what later steps can use out of the folder of a step that is over. */
  takeBack(folder: string): void {
    try {
      this.large.takeBack(folder);
      for (const gather of this.gathers.get(folder) ?? []) gather.keep();
    } catch (error) {
      // This only saves time, and the step may have made its folder read-only.
      if (!isFault(error)) throw error;
    } finally {
      this.gathers.delete(folder);
    }
  }
}

async function stageData(prepared: PreparedStep, folder: string): Promise<void> {
  for (const { name } of prepared.step.target.versioned) {
    const { linked, data, namesOnly } = prepared.inputs[name] ?? {};
    const path = `${folder}/in/${name}`;
    if (!linked || namesOnly) continue;
    const mayBeSandboxed = typeof prepared.work !== 'string' || prepared.step.target.trusted === false;
    const place = (part: DataPart): string => `${folder}/${part.path}`;
    if (!data) inFolder(path, () => symlinkSync(linked.path, path));
    else if (mayBeSandboxed && !pathsToMount(data)) await copyData(data, place);
    else linkData(data.parts(), place);
  }
}

/**
 * Sets a fixed modification time on inputs, to detect a write, and so that an index is never older than its data.
 * A step's only input needs none under `in/`, unless an output glob may match it.
 */
export function markUnwritten(
  { out }: PreparedStep,
  files: readonly StepInputFile[],
  folder: string,
  areSeveral = files.length > 1,
): void {
  const globs = out.flatMap(({ pattern }) =>
    pattern === '' || isGlob(pattern) ? outputMatcher(pattern) : [],
  );
  for (const { path } of files)
    if (areSeveral || !path.startsWith('in/') || globs.some((matches) => matches(path)))
      utimesSync(`${folder}/${path}`, STAGED_INPUT_TIME, STAGED_INPUT_TIME);
}

/** The folders under `in/`, if an earlier step's could be taken over. */
function spareFolders(
  spares: FolderRemover,
  files: readonly StepInputFile[],
  folder: string,
): Set<string> | undefined {
  const folders = new Set<string>();
  for (const { path } of files) {
    for (
      let end = path.lastIndexOf('/');
      end > 0 && path.startsWith('in/');
      end = path.lastIndexOf('/', end - 1)
    )
      folders.add(`${folder}/${path.slice(0, end)}`);
  }
  return folders.size > 0 && spares.supply(folder, folders) ? folders : undefined;
}

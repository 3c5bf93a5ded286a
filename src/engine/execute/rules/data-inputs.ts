// Giving `{ path, version }` data to a step that is about to run. It gets the same files as from an ordinary input.

import { chmodSync, constants, lstatSync, statSync, symlinkSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Fault } from '../../../errors.js';
import { makeFolder } from '../../../store/disk/files.js';
import { statIfAny } from '../../../store/disk/signature.js';
import type { Build } from '../../build-state.js';
import { narrowInputs } from '../../keys/narrow-inputs.js';
import type { PreparedStep } from '../../keys/prepared-step.js';
import { type DataFile, DataFiles, type DataPart } from '../../sources/data-files.js';
import { describePlace } from '../../sources/data-scan.js';

/** A sandbox takes this many mounts. Data in more parts than that is copied to the step's folder. */
export const MOST_DATA_MOUNTS = 1000;

/** Gives the paths of the step's data. A cluster's need not be mounted where cmbuild runs, unless it has to be listed. */
export function requireData({ data, inputs, step }: PreparedStep): string[] {
  return data.flatMap(({ name, found }) => {
    const linked = inputs[name]?.linked;
    if (linked && !found && (step.target.runtime !== 'slurm' || linked.pattern !== undefined))
      throw dataAbsent(describePlace(linked));
    return linked?.path ?? [];
  });
}

/** Lists the data's files, which the key did not need, and lets the rule choose among them. */
export function withDataFiles(prepared: PreparedStep, build: Build): PreparedStep {
  if (prepared.data.length === 0) return prepared;
  const { work, step } = prepared;
  const inputs = { ...prepared.inputs };
  for (const { name, found } of prepared.data) {
    const given = inputs[name];
    if (!given?.linked) continue;
    const isOwnCommand = typeof work === 'string' && step.target.trusted !== false;
    if (found && !(isOwnCommand && given.linked.pattern === undefined))
      inputs[name] = { ...given, data: DataFiles.of(given.linked.path, `in/${name}`, found.scan) };
  }
  if (typeof work !== 'string') narrowInputs(work.loaded, inputs, build, 'run');
  return { ...prepared, inputs };
}

export function dataAbsent(place: string): Fault {
  return new Fault(
    `it has to run, and its data is not at ${place}\nTo restore its result without the data, run \`cmbuild lock\` where the data is, and share cmbuild.lock.`,
  );
}

/** What a sandbox has to mount for the links of `linkData` to work. Undefined if that is too much. */
export function pathsToMount(data: DataFiles): string[] | undefined {
  const parts = data.parts();
  return parts.length > MOST_DATA_MOUNTS ? undefined : parts.map(({ from }) => from);
}

/** `place` gives each part's path. What is there already stays. */
export function linkData(parts: readonly DataPart[], place: (part: DataPart) => string): void {
  for (const part of parts) if (makeRoomFor(place(part))) symlinkSync(part.from, place(part));
}

export async function copyData({ files }: DataFiles, place: (part: DataPart) => string): Promise<void> {
  for (const file of files) if (makeRoomFor(place(file))) await copyDataFile(file, place(file));
}

/** The copy can be written, even if the data cannot. */
export async function copyDataFile({ from }: DataFile, to: string): Promise<void> {
  await copyFile(from, to, constants.COPYFILE_FICLONE);
  chmodSync(to, statSync(to).mode | 0o200);
}

function makeRoomFor(path: string): boolean {
  makeFolder(dirname(path));
  return !statIfAny(path, lstatSync);
}

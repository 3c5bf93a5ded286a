// A command that `cmbuild record` has just run in the project's folder. What it left there becomes its step's result.

import { Fault } from '../../errors.js';
import { digestFile, isFolderEntry } from '../../store/digest.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Result } from '../../store/results.js';
import type { Build } from '../build-state.js';
import { FILE } from '../keys/host-tools.js';
import { filesOf, type PreparedStep } from '../keys/prepared-step.js';
import { resultIn } from './adopt.js';

export interface RecordedRun {
  /** When it started, by the clock of the disk. */
  readonly began: number;
  readonly seconds: number;
  /** The files that it read outside the project. */
  readonly outside: readonly string[];
}

/** Throws unless the step's inputs are the very files that the command read. */
export async function recordedResult(
  prepared: PreparedStep,
  run: RecordedRun,
  build: Build,
): Promise<Result> {
  const { root } = build.project;
  for (const { path, origin, entry } of filesOf(prepared)) {
    if (!entry || isFolderEntry(entry)) continue;
    const full = `${root}/${typeof origin === 'string' ? origin : path}`;
    const stats = statIfAny(full);
    if (stats && stats.mtimeMs > run.began) throw new Fault(`${path} changed while the command ran`);
    if (typeof origin !== 'string' && stats && (await digestFile(full)).digest !== entry.digest)
      throw new Fault(`${path} is not what its target made`);
  }
  const result = await resultIn(root, prepared, build);
  // The machine and each file's state are filled in as the result is stored.
  const tools = Object.fromEntries(run.outside.map((path) => [FILE + path, '']));
  const marks = { ...result.marks, host: { machine: '', copy: '', tools } };
  return { ...result, marks, seconds: Number(run.seconds.toFixed(3)) };
}

// When only the prose of a runner's file has changed: making the step's result from an earlier one, with no run.

import { putBytes, readBlob } from '../../store/blobs.js';
import { digestOf } from '../../store/digest.js';
import type { Result } from '../../store/results.js';
import type { IndexRow } from '../../store/working-copy/output-index.js';
import { storeAndUpload } from '../execute/commit-result.js';
import { keyOfCode } from '../keys/general-keys.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { treesOf } from '../keys/prepared-step.js';
import type { RunnerWork } from '../keys/runners/prepare-runner.js';
import type { Services } from '../services.js';
import { idOf } from '../step.js';
import { stalenessOf } from './reuse-checks.js';

export async function resultOfSameCode(
  prepared: PreparedStep,
  work: RunnerWork,
  row: IndexRow | undefined,
  services: Services,
): Promise<Result | undefined> {
  const { build, results } = services;
  const { key } = keyOfCode(prepared.fingerprint, work.input);
  // The step's last result comes first: it may be the lock's, or one that was accepted or adopted.
  const last = row && results.read(row.key);
  const earlier =
    last && keyOfCode(last.fingerprint, work.input).key === key
      ? last
      : (results.read(key) ?? (await results.remote(key)));
  const executed = earlier?.files.find(({ path }) => path === work.runner.executed);
  if (!earlier || !executed || stalenessOf(prepared, earlier.marks, services)) return undefined;
  if (earlier.elsewhere) await build.remoteSync.fetch([executed]);
  const bytes = readBlob(build.store, executed.digest) ?? build.remoteSync.inMemory.get(executed.digest);
  const outputs = bytes && (await work.runnable.refresh(work.params, bytes));
  if (!outputs) return undefined;

  const files = earlier.files.map((file) => {
    const text = outputs[file.path];
    if (text === undefined) return file;
    const digest = keep(text, earlier.marks.private === true, services);
    return { ...file, digest, size: Buffer.byteLength(text) };
  });
  if (results.locked.differs(prepared.key, files)) return undefined;
  const result = {
    ...earlier,
    fingerprint: prepared.fingerprint,
    files,
    marks: { ...earlier.marks, supersedes: undefined },
    step: idOf(prepared.step),
  };
  if (build.options.dryRun) return result;
  if (!earlier.elsewhere) return storeAndUpload(prepared, result, false, services.executor);
  for (const listing of treesOf(prepared).values()) putBytes(build.store, listing);
  results.amend(prepared.key, result);
  return result;
}

/** A dry run writes nothing, and may have to read the file to plan. */
function keep(text: string, isPrivate: boolean, { build }: Services): string {
  if (!build.options.dryRun) return putBytes(build.store, text, isPrivate ? 0o700 : undefined);
  build.remoteSync.inMemory.set(digestOf(text), Buffer.from(text));
  return digestOf(text);
}

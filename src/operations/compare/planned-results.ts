// A dry run that stays open, so that its steps' keys and stored files can be read.

import type { BuildHooks, BuiltSteps } from '../../engine/build-hooks.js';
import type { BuildOptions } from '../../engine/options-and-events.js';
import { runBuild } from '../../engine/run-build.js';
import { Fault } from '../../errors.js';
import { readBlob } from '../../store/blobs.js';
import type { FileEntry } from '../../store/digest.js';
import type { Sources } from '../../store/working-copy/sources.js';

export async function withDryRun<T>(
  sources: Sources,
  options: BuildOptions,
  hooks: BuildHooks,
  use: (built: BuiltSteps) => Promise<T>,
): Promise<T> {
  let used: { value: T } | undefined;
  const onDone = async (built: BuiltSteps): Promise<void> => {
    used = { value: await use(built) };
  };
  await runBuild(sources, { ...options, dryRun: true, keepGoing: true }, { ...hooks, onDone });
  if (!used)
    throw new Fault('the steps could not be listed, since a file that they need could not be downloaded');
  return used.value;
}

/** From the store, or else from the remote cache. Undefined if neither has it. */
export async function readStored({ services }: BuiltSteps, file: FileEntry): Promise<Buffer | undefined> {
  const { store, remoteSync } = services.build;
  const held = (): Buffer | undefined => readBlob(store, file.digest) ?? remoteSync.inMemory.get(file.digest);
  return held() ?? (remoteSync.remote && (await remoteSync.fetch([file], true)) ? held() : undefined);
}

// Reading the models' replies that a step's earlier results were made from, here or in the remote cache.

import { readBlob } from '../../store/blobs.js';
import type { Build } from '../build-state.js';
import { idOf, type Step } from '../step.js';
import type { StoredResults } from './stored-results.js';

/** Those of the lock's result count too, since a step that is rerun after another may get a new key. */
export async function readEarlierReplies(
  { key, step }: { readonly key: string; readonly step: Step },
  lastKey: string | undefined,
  { build, results }: { readonly build: Build; readonly results: StoredResults },
): Promise<string[]> {
  const texts: string[] = [];
  for (const each of new Set([key, results.locked.keyOf(idOf(step)) ?? [], lastKey ?? []].flat())) {
    const result = results.read(each) ?? (await results.remote(each));
    if (!result?.replies) continue;
    await build.remoteSync.fetchReplies(result);
    const bytes = readBlob(build.store, result.replies.digest);
    if (bytes) texts.push(bytes.toString());
  }
  return texts;
}

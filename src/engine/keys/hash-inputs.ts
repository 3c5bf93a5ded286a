// Filling in the digests of a step's source files.

import type { Build } from '../build-state.js';
import type { StepInput } from './inputs.js';

/** Up to this many small files are hashed on the spot. More are hashed between other work. */
const QUICK_READS = 32;

/** Gives the hashing that is still going on. `check` is told of each file's digest, and may throw. */
export function hashSources(
  inputs: Readonly<Record<string, StepInput>>,
  { sources, disk, signal }: Build,
  lenient: boolean,
  check: (path: string, digest: string) => void,
): Promise<void>[] {
  const slow: Promise<void>[] = [];
  for (const name in inputs) {
    const given = inputs[name];
    if (!given || given.listing || given.namesOnly) continue;
    if (given.hashing) {
      slow.push(given.hashing);
      continue;
    }
    const unknown: string[] = [];
    for (const file of given.files) {
      if (file.entry || typeof file.origin !== 'string') continue;
      const digest = sources.digest(file.origin, given.files.length <= QUICK_READS);
      const seen = sources.look(file.origin);
      if (digest === undefined) {
        unknown.push(file.origin);
        continue;
      }
      if (!lenient) sources.refusePointer(file.origin);
      check(file.origin, digest);
      seen.isInput = true;
      file.entry = { path: file.path, digest, size: seen.size, executable: seen.executable };
    }
    if (unknown.length === 0) continue;
    given.hashing = (async () => {
      for (const path of unknown) await disk.run(() => sources.hash(path, signal));
    })().finally(() => {
      given.hashing = undefined;
    });
    slow.push(given.hashing);
  }
  return slow;
}

// Fixer: for any installed package, reads its earlier releases to learn what became of the name, the
// parameter or the string that the code failed on.

import { Fault } from '../../../src/index.js';
import type { Failure, Fix } from '../fixers/fixer.js';
import { changedDefaults, namedArguments, oldKeywords, oldOptions, oldStrings } from './old-arguments.js';
import { oldMembers, oldNames } from './old-names.js';

const FIXERS = [oldNames, oldMembers, oldOptions, oldKeywords, namedArguments, oldStrings, changedDefaults];

export async function* fromReleases(failure: Failure): AsyncIterable<Fix> {
  for (const fixer of FIXERS) {
    try {
      yield* fixer(failure);
    } catch (error) {
      // The index may be out of reach, and a release's sources may hold anything. The other fixers still work.
      if (!(error instanceof Error) || failure.project.step.signal.aborted) throw error;
      failure.project.step.log(`nothing can be derived from old releases: ${error.message}`);
      if (error instanceof Fault) return;
    }
  }
}

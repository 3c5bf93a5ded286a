// The shortcuts for single steps, in a build where something has changed.

import type { Target } from '../../pipeline/model.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import type { Build } from '../build-state.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import type { TargetSteps } from '../plan/expand.js';
import type { SeenSource } from '../results/outdated-by-copies.js';
import type { Outcome, Step } from '../step.js';
import type { RecordedBuild } from './record-snapshot.js';
import { takeSnapshot } from './record-snapshot.js';
import type { CheckedSnapshot, Snapshot } from './snapshot.js';
import { writeSnapshot } from './snapshot.js';
import { SourceDependents } from './source-dependents.js';
import { UnchangedSteps } from './unchanged-steps.js';

export interface StepShortcuts {
  /** A fresh outcome, if no change since the last build can reach the step. */
  outcomeOf(step: Step): Outcome | undefined;
  /** Call it once a target's steps are known. Gives the items that it no longer has, if those are known. */
  compare(target: Target, steps: TargetSteps): readonly string[] | undefined;
  /** Throws `SourceChanged` if steps that were found unchanged were made from another version of the file. */
  checkSource(path: string, digest: string): void;
  /** The sources that those steps were made from. */
  assumedSources(): Iterable<SeenSource>;
  /** The outputs of unchanged steps that were not checked before the build, and turn out to have changed. */
  missedChanges(steps: readonly Step[]): readonly string[];
  /** Call it for each step whose key is made. */
  noteInputs(prepared: PreparedStep): void;
  /** Saves what a build looked at, for the next. */
  record(finished: RecordedBuild): void;
}

/** `keep` gets the new snapshot. */
export function stepShortcuts(
  build: Build,
  targets: Iterable<Target>,
  checked: CheckedSnapshot | undefined,
  keep?: (snapshot: Snapshot) => void,
): StepShortcuts {
  const found = checked && new UnchangedSteps(checked, build);
  const unchanged = found?.usable ? found : undefined;
  const dependents = new SourceDependents();
  for (const { name } of unchanged ? targets : []) build.index.load(name);
  return {
    outcomeOf: (step) => unchanged?.outcomeOf(step),
    compare: (target, steps) => unchanged?.compare(target, steps),
    checkSource(path, digest) {
      if (unchanged?.sawOtherVersion(path, digest)) throw new SourceChanged(path);
    },
    assumedSources: () => unchanged?.sources() ?? [],
    missedChanges: (steps) => (checked?.skippedOutputs && unchanged?.changedOutputs(steps)) || [],
    noteInputs: (prepared) => dependents.note(prepared),
    record(finished) {
      const snapshot = takeSnapshot(build, finished, unchanged, dependents);
      writeSnapshot(build.project, build.options, snapshot);
      keep?.(snapshot);
    },
  };
}

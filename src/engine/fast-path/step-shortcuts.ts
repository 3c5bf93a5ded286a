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
import type { CheckedSnapshot } from './snapshot.js';
import { writeSnapshot } from './snapshot.js';
import { SourceDependents } from './source-dependents.js';
import { UnchangedSteps } from './unchanged-steps.js';

export interface StepShortcuts {
  /** A fresh outcome, if no change since the last build can reach the step. */
  outcomeOf(step: Step): Outcome | undefined;
  /** Whether the target had these very steps, so that it has no old results to remove. */
  hadSameSteps(target: Target, steps: TargetSteps): boolean;
  /** Throws `SourceChanged` if steps that were found unchanged were made from another version of the file. */
  checkSource(path: string, digest: string): void;
  /** The sources that those steps were made from. */
  assumedSources(): Iterable<SeenSource>;
  /** Call it for each step whose key is made. */
  noteInputs(prepared: PreparedStep): void;
  /** Saves what a successful build looked at, for the next. */
  record(finished: RecordedBuild): void;
}

export function stepShortcuts(
  build: Build,
  targets: Iterable<Target>,
  checked: CheckedSnapshot | undefined,
): StepShortcuts {
  const found = checked && new UnchangedSteps(checked);
  const unchanged = found?.usable ? found : undefined;
  const dependents = new SourceDependents();
  for (const { name } of unchanged ? targets : []) build.index.load(name);
  return {
    outcomeOf: (step) => unchanged?.outcomeOf(step, build.index),
    hadSameSteps: (target, steps) => unchanged?.hadSameSteps(target, steps) ?? false,
    checkSource(path, digest) {
      if (unchanged?.sawOtherVersion(path, digest)) throw new SourceChanged(path);
    },
    assumedSources: () => unchanged?.sources() ?? [],
    noteInputs: (prepared) => dependents.note(prepared),
    record: (finished) =>
      writeSnapshot(build.project, build.options, takeSnapshot(build, finished, unchanged, dependents)),
  };
}

// The shortcuts that find work up to date without making its keys. They only ever answer "nothing has
// changed", and all else goes to the rebuilder. With them off, a build must give the same report, only later.

import { usageError } from '../../errors.js';
import type { Target } from '../../pipeline/model.js';
import type { Project } from '../../store/project.js';
import type { Build } from '../build-state.js';
import type { BuildOptions, BuildReport } from '../options-and-events.js';
import { replaySnapshot } from './check-snapshot.js';
import type { CheckedSnapshot } from './snapshot.js';
import { isCurrent } from './snapshot.js';
import type { StepShortcuts } from './step-shortcuts.js';

export interface FastPath {
  /** The report of the last build of this request, if nothing that it looked at has changed. */
  unchangedBuild(): BuildReport | undefined;
  /** For one pass of a build. Call it once the project is locked. */
  forSteps(build: Build, targets: Iterable<Target>): Promise<StepShortcuts>;
}

export const NO_SHORTCUTS: StepShortcuts = {
  outcomeOf: () => undefined,
  compare: () => undefined,
  missedChanges: () => [],
  checkSource: () => undefined,
  assumedSources: () => [],
  noteInputs: () => undefined,
  record: () => undefined,
};

const OFF: FastPath = { unchangedBuild: () => undefined, forSteps: async () => NO_SHORTCUTS };

export function openFastPath(project: Project, options: BuildOptions): FastPath {
  if (!usesFastPath(options)) return OFF;
  let checked: CheckedSnapshot | undefined;
  return {
    unchangedBuild() {
      const { force, accept, refresh, retry } = options;
      const found =
        force || accept || refresh || retry?.length ? undefined : replaySnapshot(project, options);
      if (found && 'ok' in found) return found;
      checked = found;
      return undefined;
    },
    async forSteps(build, targets) {
      // Another build may have finished while this one waited for the lock. A later pass starts from nothing.
      const current = checked && isCurrent(checked.snapshot) ? checked : undefined;
      checked = undefined;
      return (await import('./step-shortcuts.js')).stepShortcuts(build, targets, current);
    },
  };
}

export function usesFastPath({ fastPath }: BuildOptions): boolean {
  if (fastPath !== undefined) return fastPath;
  const value = process.env.CMBUILD_FAST_PATH || 'on';
  if (value !== 'on' && value !== 'off')
    throw usageError(`CMBUILD_FAST_PATH is "${value}"`, 'Set it to on or off.');
  return value === 'on';
}

// What a command such as `lock` or `verify` adds to a plain build, and what it gets back.

import type { Pipeline } from '../pipeline/model.js';
import type { Remote } from '../remote/remote.js';
import type { Build } from './build-state.js';
import type { EnvironmentLocks } from './environments/environment-locks.js';
import type { FastPath } from './fast-path/fast-path.js';
import type { BuildReport } from './options-and-events.js';
import type { RebuildPolicy } from './rebuilder/rebuild-policy.js';
import type { StaleLock } from './rebuilder/stale-lock.js';
import type { RecordedRun } from './results/recorded-run.js';
import type { Services } from './services.js';
import type { Step } from './step.js';

export interface FinishedBuild {
  readonly report: BuildReport;
  readonly pipeline: Pipeline;
  /** Every step that was needed, each after those that it needs. */
  readonly steps: readonly Step[];
  readonly goals: ReadonlySet<Step>;
  readonly readToPlan: Build['readToPlan'];
}

export interface BuildHooks {
  readonly loaded?: Pipeline;
  /** A fast path that has already been asked whether the whole build is unchanged. */
  readonly fastPath?: FastPath;
  /** A remote cache that the caller has opened, and will close. */
  readonly remote?: Remote | undefined;
  readonly adoptFrom?: string;
  /** The goal's command has just been run, so it takes the files that this left. */
  readonly recorded?: RecordedRun;
  /** The report of this dry run is to have a forecast. */
  readonly forecasts?: boolean | undefined;
  /** No result, output or copy changes, and the lock says which environment is active. */
  readonly verifying?: boolean;
  /** A result with the step's key is taken, even if the machine's tools or data have changed since. */
  readonly takesAnyResult?: boolean;
  isForced?(step: Step): boolean;
  readonly onPrepared?: RebuildPolicy['onPrepared'];
  /** Called when every step is done, before the wait for uploads. */
  beforeUploads?(built: BuiltSteps): Promise<void>;
  /** Called after the uploads, while the build is still open. */
  onDone?(built: BuiltSteps): Promise<void>;
}

export interface BuiltSteps extends Pick<FinishedBuild, 'steps' | 'goals'> {
  readonly services: Services;
  readonly environments: EnvironmentLocks;
  readonly staleLock: StaleLock;
  /** The ids of the steps that ran. */
  readonly ran: ReadonlySet<string>;
  readonly ok: boolean;
}

// What the rebuilder is told of the build that it serves.

import type { Target } from '../../pipeline/model.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import type { TargetSteps } from '../plan/expand.js';
import type { KeyUnder } from '../results/accept.js';
import type { RecordedRun } from '../results/recorded-run.js';
import type { Step } from '../step.js';
import type { StaleLock } from './stale-lock.js';

export interface RebuildPolicy {
  readonly stepsOf: (target: Target) => TargetSteps | undefined;
  isGoal(step: Step): boolean;
  isForced(step: Step): boolean;
  /** The step ran in an earlier pass of this build, and must not run again for the same key. */
  ranInEarlierPass(step: Step): boolean;
  /** It had a result in an earlier pass, before a source changed. */
  hadResult(step: Step): boolean;
  readonly takesAnyResult: boolean | undefined;
  readonly keyUnder: KeyUnder;
  /** Whether results may be left in the remote cache until they are read. */
  readonly lazy: boolean;
  /** Where the goals' files are, if they are to be adopted. */
  readonly adoptFrom: string | undefined;
  /** The run that has just been made of the goal's command, if any. */
  readonly recorded: RecordedRun | undefined;
  /** Called once a step has its key. */
  readonly onPrepared: ((prepared: PreparedStep, staleLock: StaleLock) => void) | undefined;
  onFailure(step: Step): void;
}

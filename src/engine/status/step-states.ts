// A step's state, from a dry run and from what builds have left. `cmbuild list` and the pages both show these.

import type { State } from '../../api/view.js';
import type { Failure } from '../../pages/status-model.js';
import type { Status } from '../options-and-events.js';
import { type Group, idOf, type Step } from '../step.js';
import { type Logs, liveName } from '../stored/step-logs.js';

export interface StepState {
  readonly state: Exclude<State, 'built' | 'unbuilt'>;
  readonly reason: string;
  /** The failed step that blocks it. */
  readonly cause?: string;
  readonly failure?: Failure;
}

/** By a step's status in a dry run. */
export const STATES: Readonly<Record<Status, StepState['state']>> = {
  ran: 'stale',
  restored: 'stored',
  fresh: 'fresh',
  omitted: 'omitted',
  failed: 'invalid',
  blocked: 'blocked',
};

export class StepStates {
  private readonly live: ReadonlySet<string>;
  private readonly causes = new Map<Step | Group, string | undefined>();

  constructor(private readonly logs: Logs) {
    this.live = logs.liveNames();
  }

  isRunning(id: string): boolean {
    return this.live.size > 0 && this.live.has(liveName(id));
  }

  of(step: Step): StepState {
    const { status = 'blocked', reason = '' } = step.outcome ?? {};
    if (this.isRunning(idOf(step))) return { state: 'running', reason };
    const failure = this.failureOf(step);
    if (failure) return { state: 'failed', reason: failure.reason, failure };
    const cause = status === 'failed' ? undefined : this.causeOf(step);
    return cause === undefined
      ? { state: STATES[status], reason }
      : { state: 'blocked', reason: `${cause} failed`, cause };
  }

  /** A failure counts while a build would try the very same thing again. */
  private failureOf(step: Step): Failure | undefined {
    const { status, key } = step.outcome ?? {};
    const failure = status === 'ran' && key !== undefined ? this.logs.failureOf(idOf(step)) : undefined;
    return failure && (failure.key ?? key) === key && !this.isRunning(idOf(step)) ? failure : undefined;
  }

  /** The step itself if it failed, or else the first that failed of those that it waits for. */
  private causeOf(step: Step): string | undefined {
    const { status, files } = step.outcome ?? {};
    if (files || status === 'omitted') return undefined;
    if (status === 'failed' || this.failureOf(step)) return idOf(step);
    const groups = step.target.partial ? step.groups.slice(step.target.gathers.length) : step.groups;
    return this.firstCause(step, () => [
      ...step.parents.map((parent) => this.causeOf(parent)),
      ...groups.map((group) =>
        this.firstCause(group, () =>
          [...group.steps, group.placeholder].map((each) => each && this.causeOf(each)),
        ),
      ),
    ]);
  }

  private firstCause(waiter: Step | Group, causes: () => (string | undefined)[]): string | undefined {
    if (!this.causes.has(waiter)) this.causes.set(waiter, causes().find(Boolean));
    return this.causes.get(waiter);
  }
}

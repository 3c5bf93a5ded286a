// Counts the steps of one pass as they finish, and tells the caller of each.

import type { Build } from './build-state.js';
import type { BuildReport, StepReport } from './options-and-events.js';
import { noCounts } from './options-and-events.js';
import type { Outcome, Step } from './step.js';
import { idOf } from './step.js';

export class StepTally {
  readonly counts = noCounts();
  /** Of the steps that were not fresh. */
  readonly reports: StepReport[] = [];
  readonly steps: Step[] = [];
  /** The steps that ran or were restored in an earlier pass. They are fresh in this one, but not to the user. */
  private readonly doneEarlier: ReadonlyMap<string, StepReport>;

  constructor(
    private readonly build: Build,
    earlier: BuildReport | undefined,
  ) {
    // `verify` stores nothing, so each of its passes starts again.
    const done = build.verifying
      ? []
      : earlier?.steps.filter(({ status }) => /^(ran|restored)$/.test(status));
    this.doneEarlier = new Map(done?.map((step) => [step.id, step]));
  }

  ranEarlier(step: Step): boolean {
    return this.doneEarlier.size > 0 && this.doneEarlier.get(idOf(step))?.status === 'ran';
  }

  planned(steps: readonly Step[]): void {
    if (!this.build.options.onEvent) return;
    const totals = new Map<string, number>();
    // A target's steps mostly come together.
    for (let start = 0, end = 0; start < steps.length; start = end) {
      const target = steps[start]?.target;
      while (end < steps.length && steps[end]?.target === target) end++;
      if (target) totals.set(target.name, (totals.get(target.name) ?? 0) + end - start);
    }
    for (const [target, count] of totals) this.build.emit({ type: 'planned', target, steps: count });
  }

  finished(step: Step, { status, reason, seconds, log }: Outcome): void {
    const report = { id: idOf(step), status, reason, seconds, log };
    const counted = (status === 'fresh' && this.doneEarlier.get(report.id)) || report;
    this.counts[counted.status]++;
    this.steps.push(step);
    if (counted.status !== 'fresh') this.reports.push(counted);
    this.build.emit({ type: 'finished', target: step.target.name, step: report });
  }
}

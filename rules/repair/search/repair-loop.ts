// Repair without a model: trial runs that fix what they meet, other orders of the cells, and then a
// clean run.

import { wasSavedWith } from '../../notebook/index.js';
import type { Fix } from '../fixers/fixer.js';
import type { DriftWatch } from '../fixers/silent-changes.js';
import type { Entry } from '../read-catalogue.js';
import {
  type Candidate,
  firstError,
  isClean,
  type Patient,
  proven,
  type Version,
} from '../repair-session.js';
import type { Code } from '../syntax/code.js';
import { otherOrders } from './cell-order.js';
import { type Stuck, Trial, type TrialEnd } from './trial-run.js';

/** Where trials got to. Without `stuck`, the kernel was lost on the way. */
interface Settled {
  readonly code: Code;
  readonly fixes: readonly Fix[];
  readonly stuck: readonly Stuck[] | undefined;
}

const MOST_TRIALS = 40;

export class Mender {
  private tried = new Set<string>();
  private trials = 0;

  constructor(
    private readonly patient: Patient,
    private readonly entries: readonly Entry[],
    readonly drift: DriftWatch,
  ) {}

  /** Runs the code once more, if that is what it takes to learn where it has drifted. */
  async watch(code: Code): Promise<void> {
    if (this.drift.hasNews(code)) await this.trial(code, false);
  }

  async mend(start: Version): Promise<Candidate> {
    // One that already runs has been watched, and needs only its drift put right.
    const fixes = isClean(start.execution) ? this.undrift(start.code) : [];
    const code = fixes.at(-1)?.code ?? start.code;
    let settled: Settled = { code, fixes, stuck: [] };
    if (!isClean(start.execution)) settled = await this.reorder(await this.settle(settled, true), true);
    for (;;) {
      if (settled.stuck?.length !== 0) return extended(start, settled);
      const version = await proven(this.patient, extended(start, settled));
      if (isClean(version.execution)) return version;
      const again = await this.reorder(await this.settle(settled, true), true);
      if (again.code === settled.code) return version;
      this.patient.runner.discard(version.execution.written);
      settled = again;
    }
  }

  /** Moves cells, and edits none. */
  async rearrange(start: Version): Promise<Candidate> {
    const { code, execution } = start;
    const error = firstError(execution);
    if (
      !error ||
      otherOrders(code, this.patient.notebook, error.cell - 1, `${error.type}: ${error.message}`).length === 0
    )
      return start;
    return extended(
      start,
      await this.reorder(await this.settle({ code, fixes: [], stuck: [] }, false), false),
    );
  }

  /** Runs trials until one has nothing to add. */
  private async settle(from: Settled, fixing: boolean): Promise<Settled> {
    let { code, fixes } = from;
    while (this.trials++ < MOST_TRIALS) {
      const { trial, end } = await this.trial(code, fixing);
      const found = [...trial.fixes, ...(fixing ? this.undrift(trial.code) : [])];
      code = found.at(-1)?.code ?? code;
      fixes = [...fixes, ...found];
      if (end === 'stopped') break;
      // After statements have run twice or in part, an exception may be of the trial's own making.
      if (found.length === 0 || (end === 'finished' && trial.stuck.length === 0))
        return { code, fixes, stuck: trial.stuck };
    }
    return { code, fixes, stuck: undefined };
  }

  /** An order is taken if the first cell that failed then runs, and none fails that ran. */
  private async reorder(from: Settled, fixing: boolean): Promise<Settled> {
    const { code, stuck = [] } = from;
    const [first] = stuck;
    if (!first) return from;
    const others = stuck.slice(1).map(({ cell }) => code.origins[cell]);
    for (const order of otherOrders(code, this.patient.notebook, first.cell, first.said)) {
      const { tried } = this;
      this.tried = new Set(tried);
      const next = await this.settle({ ...order, fixes: [...from.fixes, order], stuck: [] }, fixing);
      if (next.stuck?.every(({ cell }) => others.includes(next.code.origins[cell])))
        return this.reorder(next, fixing);
      this.tried = tried;
    }
    return from;
  }

  private undrift(code: Code): Fix[] {
    const fix = this.drift.nextFix(code, false);
    return fix ? [fix, ...this.undrift(fix.code)] : [];
  }

  private async trial(code: Code, fixing: boolean): Promise<{ trial: Trial; end: TrialEnd }> {
    const { step, playground, notebook, installed } = this.patient;
    const { entries, drift, tried } = this;
    step.log(fixing ? '--- a trial run, to find edits' : '--- a trial run, with no edits');
    await playground.rewind();
    const trial = new Trial(code, {
      playground,
      entries,
      installed,
      drift,
      tried,
      fixing,
      isSaved: (cell, error, exactly) =>
        wasSavedWith(notebook.cells[code.origins[cell] ?? -1], error, exactly),
    });
    const end = await trial.run();
    for (const { reason } of trial.fixes) step.log(reason);
    return { trial, end };
  }
}

function extended(start: Version, { code, fixes }: Settled): Candidate {
  if (fixes.length === 0) return start;
  return { code, fixes: [...start.fixes, ...fixes.map((fix) => ({ ...fix, by: 'catalogue' as const }))] };
}

// Repair without a model: trial runs that fix what they meet, and then a clean run.

import { wasSavedWith } from '../notebook/pass.js';
import type { Entry } from './catalogue.js';
import type { Code } from './code.js';
import type { DriftWatch } from './drift.js';
import type { Fix } from './failure.js';
import { isClean, type Patient, runClean, type Version } from './patient.js';
import { Trial } from './trial.js';

const MOST_TRIALS = 40;

export class Mender {
  private readonly tried = new Set<string>();

  constructor(
    private readonly patient: Patient,
    private readonly entries: readonly Entry[],
    readonly drift: DriftWatch,
  ) {}

  /** Runs the code once more, if that is what it takes to learn where it has drifted. */
  async watch(code: Code): Promise<void> {
    if (this.drift.hasNews(code)) await this.trial(code, false);
  }

  async mend(start: Version): Promise<Version> {
    const fixes: Fix[] = [];
    const code = (): Code => fixes.at(-1)?.code ?? start.code;
    const finish = async (): Promise<Version> => ({
      code: code(),
      fixes: [...start.fixes, ...fixes.map((fix) => ({ ...fix, by: 'catalogue' as const }))],
      execution: await runClean(this.patient, code(), false),
    });
    // One that already runs has been watched, and needs only its drift put right.
    for (let trials = 0, runs = isClean(start.execution); trials < MOST_TRIALS; trials++, runs = false) {
      const before = fixes.length;
      const { trial, end } = runs ? { trial: undefined, end: 'finished' } : await this.trial(code(), true);
      fixes.push(...(trial?.fixes ?? []));
      for (let fix = this.drift.nextFix(code(), false); fix; fix = this.drift.nextFix(code(), false))
        fixes.push(fix);
      if (end === 'stopped' || fixes.length === before) break;
      if (end === 'restart' || trial?.doubtful) continue;
      const version = await finish();
      if (isClean(version.execution)) return version;
      this.patient.runner.discard(version.execution.written);
    }
    return finish();
  }

  private async trial(code: Code, fixing: boolean): Promise<{ trial: Trial | undefined; end: string }> {
    const { step, runner, notebook, installed } = this.patient;
    const { entries, drift, tried } = this;
    let trial: Trial | undefined;
    step.log(fixing ? '--- a trial run, to find edits' : '--- a trial run, to watch for drift');
    const { value } = await runner.withKernel((run, kernel) => {
      trial = new Trial(code, {
        kernel,
        entries,
        installed,
        drift,
        tried,
        fixing,
        run,
        isSaved: (cell, error, exactly) => wasSavedWith(notebook.cells[cell], error, exactly),
      });
      return trial.run();
    });
    for (const { reason } of trial?.fixes ?? []) step.log(reason);
    return { trial, end: typeof value === 'string' ? value : 'stopped' };
  }
}

// Repair without a model: trial runs that fix each exception, then other orders of the cells and other
// fixes in place of earlier ones, and finally a run in a fresh kernel.

import { wasSavedWith } from '../../notebook/index.js';
import { adaptCatalogue } from '../adapt-catalogue.js';
import type { Fix } from '../fixers/fixer.js';
import { SilentChangeDetector } from '../fixers/silent-changes.js';
import type { NotebookAge } from '../notebook-age.js';
import type { Installed } from '../packages/installed-packages.js';
import type { CatalogueEntry } from '../read-catalogue.js';
import {
  type Candidate,
  firstError,
  isClean,
  type RepairSession,
  useSetup,
  type Version,
  verifyInFreshKernel,
} from '../repair-session.js';
import type { Code } from '../syntax/code.js';
import { isLater, suspectedFixes } from './backtracking.js';
import { otherOrders } from './cell-order.js';
import type { UnfixedError } from './describe-failure.js';
import { withoutOutdatedFixes } from './outdated-fixes.js';
import { type TrialEnd, TrialRun, type UntestedFixes } from './trial-run.js';

/** The code after some trial runs. `unfixed` is undefined if the kernel stopped or the trials ran out. */
interface SearchState {
  /** The code before the first fix. */
  readonly original: Code;
  readonly code: Code;
  readonly fixes: readonly Fix[];
  readonly unfixed: readonly UnfixedError[] | undefined;
}

const MAX_TRIALS = 40;
const MAX_BACKTRACKS = 3;

export class RepairLoop {
  readonly detector: SilentChangeDetector;
  private tried = new Set<string>();
  private trials = 0;
  private givesUpAt: ((error: UnfixedError) => boolean) | undefined;
  private backtracks = 0;
  private adapted: { installed: Installed; entries: readonly CatalogueEntry[] };

  constructor(
    private readonly session: RepairSession,
    private readonly catalogue: readonly CatalogueEntry[],
    age: NotebookAge,
  ) {
    const { project } = session;
    this.adapted = { installed: project.installed, entries: adaptCatalogue(catalogue, project.installed) };
    this.detector = new SilentChangeDetector(this.adapted.entries, age, project);
  }

  /** Runs the code once more, if it has possible silent changes that have not been checked at run time. */
  async detectSilentChanges(code: Code): Promise<void> {
    if (this.detector.hasUnwatched(code) && (await this.trial(code, false)).end === 'restart')
      await this.trial(code, false);
  }

  /** Runs the code up to its first exception. A trial that follows goes on from there, and repeats nothing. */
  async raisesInTrial(code: Code): Promise<boolean> {
    const { trial, end } = await this.trial(code, false, () => true);
    return end === 'restart' ? this.raisesInTrial(code) : trial.unfixed.length > 0;
  }

  /** A start with no execution is known to raise. */
  async repair(start: Candidate): Promise<Candidate> {
    let state = unedited(start.code);
    if (start.execution && isClean(start.execution)) state = await this.fixUntilNoChange(start.code, false);
    else state = await this.search(state);
    for (;;) {
      if (state.unfixed?.length !== 0) return withFixes(start, state);
      const version = await verifyInFreshKernel(this.session, withFixes(start, state));
      if (isClean(version.execution)) return version;
      const again = await this.search(state);
      if (again.code === state.code) return version;
      this.session.runner.discard(version.execution.written);
      state = again;
    }
  }

  /** Also fixes the silent changes that the notebook may be too recent for. Undefined if there are none. */
  async fixUncertainChanges(start: Version): Promise<Candidate | undefined> {
    const state = await this.fixUntilNoChange(start.code, true);
    return state.fixes.length > 0 ? withFixes(start, state) : undefined;
  }

  /** Repairs anew, with no edit that has this reason, until `allow`. Undefined if there is no other way. */
  async repairWithout(reason: string, start: Candidate): Promise<Candidate | undefined> {
    this.session.step.log(`--- the results differ, so looking for a repair without: ${reason}`);
    this.detector.rejected.add(reason);
    this.tried = new Set();
    this.trials = 0;
    this.givesUpAt = () => true;
    const candidate = await this.repair(start);
    return candidate.execution && isClean(candidate.execution) ? candidate : undefined;
  }

  allow(reason: string): void {
    this.detector.rejected.delete(reason);
  }

  /** Moves cells, and edits none. */
  async reorderOnly(start: Version): Promise<Candidate> {
    const { code, execution } = start;
    const error = firstError(execution);
    if (
      !error ||
      otherOrders(code, this.session.notebook, error.cell - 1, `${error.type}: ${error.message}`).length === 0
    )
      return start;
    return withFixes(start, await this.reorder(await this.runTrials(unedited(code), false), false));
  }

  private async search(from: SearchState): Promise<SearchState> {
    return this.backtrack(await this.reorder(await this.runTrials(from, true), true));
  }

  /** An exception that is left may come from an earlier fix. Another fix there is taken if the run gets further. */
  private async backtrack(from: SearchState): Promise<SearchState> {
    const { original } = from;
    const { detector, session, tried, givesUpAt } = this;
    const [error] = from.unfixed ?? [];
    if (!error) return from;
    for (const at of suspectedFixes(original, from.fixes, error)) {
      if (
        this.backtracks++ >= MAX_BACKTRACKS ||
        performance.now() > session.deadline - 3000 * session.kernel.seconds
      )
        break;
      const { reason = '' } = from.fixes[at] ?? {};
      session.step.log(`--- an exception is left, so going back to try without: ${reason}`);
      detector.withheld.add(reason);
      this.tried = new Set();
      this.givesUpAt = (other) => !isLater(other, error);
      const fixes = from.fixes.slice(0, at);
      const next = await this.runTrials(
        { original, code: fixes.at(-1)?.code ?? original, fixes, unfixed: [] },
        true,
      );
      this.givesUpAt = givesUpAt;
      if (next.unfixed) return this.backtrack(next);
      detector.withheld.delete(reason);
      this.tried = tried;
    }
    return from;
  }

  /** Runs trials until one finds no further fix. */
  private async runTrials(from: SearchState, fixing: boolean): Promise<SearchState> {
    const { original } = from;
    let { code, fixes } = from;
    let untested: UntestedFixes | undefined;
    while (this.trials++ < MAX_TRIALS) {
      const { trial, end } = await this.trial(code, fixing, this.givesUpAt, untested);
      const silent = fixing ? this.fixSilentChanges(trial.code) : [];
      const found = [...trial.fixes, ...silent];
      const last = end === 'restart' ? trial.untested : undefined;
      untested = last?.fixes.length ? { ...last, fixes: [...last.fixes, ...silent] } : undefined;
      fixes = [...fixes, ...found.slice(0, found.length - (untested?.fixes.length ?? 0))];
      const current = withoutOutdatedFixes(original, fixes);
      fixes = current ?? fixes;
      code = fixes.at(-1)?.code ?? code;
      if (current) {
        this.session.step.log('--- a package is held back, so taking back the edits for its later releases');
        this.tried = new Set();
        untested = undefined;
        continue;
      }
      if (end === 'stopped') break;
      // After statements have run twice or in part, an exception may be caused by the trial itself.
      if (end === 'finished' && (trial.unfixed.length === 0 || (silent.length === 0 && !trial.hasResumed)))
        return { original, code, fixes, unfixed: trial.unfixed };
    }
    return { original, code, fixes, unfixed: undefined };
  }

  /** An order is taken if the first failing cell now runs, and no other cell starts to fail. */
  private async reorder(from: SearchState, fixing: boolean): Promise<SearchState> {
    const { code, unfixed = [] } = from;
    const [first] = unfixed;
    if (!first) return from;
    const others = unfixed.slice(1).map(({ cell }) => code.origins[cell]);
    for (const order of otherOrders(code, this.session.notebook, first.cell, first.message)) {
      const { tried } = this;
      this.tried = new Set(tried);
      const next = await this.runTrials({ ...from, code: order.code, fixes: [...from.fixes, order] }, fixing);
      if (next.unfixed?.every(({ cell }) => others.includes(next.code.origins[cell])))
        return this.reorder(next, fixing);
      this.tried = tried;
    }
    return from;
  }

  /** For code that runs. One fix can bring another silent change to light. */
  private async fixUntilNoChange(start: Code, includeUncertain: boolean): Promise<SearchState> {
    const fixes: Fix[] = [];
    for (let code = start; ; code = fixes.at(-1)?.code ?? start) {
      await this.detectSilentChanges(code);
      const found = this.trials++ < MAX_TRIALS ? this.fixSilentChanges(code, includeUncertain) : [];
      if (found.length === 0) return { original: start, code, fixes, unfixed: [] };
      fixes.push(...found);
    }
  }

  private fixSilentChanges(code: Code, includeUncertain = false): Fix[] {
    const fix = this.detector.nextFix(code, includeUncertain);
    return fix ? [fix, ...this.fixSilentChanges(fix.code, includeUncertain)] : [];
  }

  private async trial(
    code: Code,
    fixing: boolean,
    givesUpAt = this.givesUpAt,
    untested?: UntestedFixes,
  ): Promise<{ trial: TrialRun; end: TrialEnd }> {
    const { step, kernel, notebook, project } = this.session;
    const { detector, tried } = this;
    step.log(fixing ? '--- a trial run, to find edits' : '--- a trial run, with no edits');
    await useSetup(this.session, detector.instrumentedSetup(untested?.fixes.at(-1)?.code ?? code));
    await kernel.rewind();
    const trial = new TrialRun(
      code,
      {
        kernel,
        entries: this.entriesFor(project.installed),
        project,
        detector,
        tried,
        onCell: this.session.runner.showCell,
        fixing,
        givesUpAt,
        isSaved: (cell, error, exactly) =>
          wasSavedWith(notebook.cells[code.origins[cell] ?? -1], error, exactly),
      },
      untested,
    );
    const end = await trial.run();
    for (const fix of trial.fixes) if (!untested?.fixes.includes(fix)) step.log(fix.reason);
    return { trial, end };
  }

  private entriesFor(installed: Installed): readonly CatalogueEntry[] {
    if (this.adapted.installed !== installed) {
      this.adapted = { installed, entries: adaptCatalogue(this.catalogue, installed) };
      this.detector.useEntries(this.adapted.entries);
    }
    return this.adapted.entries;
  }
}

function unedited(code: Code): SearchState {
  return { original: code, code, fixes: [], unfixed: [] };
}

function withFixes(start: Candidate, { code, fixes }: SearchState): Candidate {
  if (fixes.length === 0) return start;
  return { code, fixes: [...start.fixes, ...fixes.map((fix) => ({ ...fix, by: 'catalogue' as const }))] };
}

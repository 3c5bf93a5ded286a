// Finds each release at which a notebook's results changed, from the earliest to the latest.

import type { Ends, SearchSpace } from './releases-rule.js';
import { type Boundary, findBoundary, suspectsIn } from './search.js';
import { type Request, versionsAfter } from './timeline.js';
import { type Difference, Judge, type Judged, type Run, type Runner } from './verdict.js';
import type { Versions } from './versions.js';

export interface Change extends Difference {
  /** Or `python`. */
  readonly package: string;
  readonly last_same: string;
  readonly first_different: string;
  /** Every cell that differs from this release on, as far as it still does today. */
  readonly cells: readonly number[];
  /** Whether the notebook itself imports the package. */
  readonly imported: boolean;
  /** Releases between the two that could not be judged. Any of them may be the first to differ. */
  readonly skipped: readonly string[];
  /** Other packages that could not be held still. If there are any, one of them may be the cause. */
  readonly moved_with: readonly { readonly package: string; readonly old: string; readonly new: string }[];
}

export interface Findings<Result> {
  readonly changes: readonly (Change & {
    readonly boundary: Boundary<Judged<Result>>;
    readonly runs: number;
  })[];
  /** Differences that no release accounts for. */
  readonly unexplained: readonly Difference[];
  /** What the environments of the search were asked to hold. */
  readonly packages: readonly string[];
}

const MAX_CHANGES = 10;

/** The smaller environments do not behave like the two whole ones. */
class TooFewPackages extends Error {}

export class ChangeFinder<Result> {
  constructor(
    private readonly space: SearchSpace,
    private readonly runner: Runner<Result> & { readonly runs: number },
    private readonly overall: Judge<Result>,
    private readonly onVerdict: (trial: Judged<Result>) => void,
  ) {}

  /** A library may import a package without declaring it, so the whole environments are the fallback. */
  async find(): Promise<Findings<Result>> {
    try {
      return await this.findIn(this.space.needed);
    } catch (error) {
      if (!(error instanceof TooFewPackages)) throw error;
      return this.findIn(this.space.whole);
    }
  }

  private async findIn(ends: Ends): Promise<Findings<Result>> {
    const { packages } = ends;
    const changes: Findings<Result>['changes'][number][] = [];
    const runs: Run<Result>[] = [];
    let judge = this.overall;
    while (judge.sought.length > 0 && changes.length < MAX_CHANGES) {
      const before = this.runner.runs;
      const boundary = await this.findNext(ends, judge, runs);
      const change = this.changeAt(boundary);
      if (!change) break;
      changes.push({ ...change, boundary, runs: this.runner.runs - before });
      // Whatever still differs from today's has a later cause, unless it varies by chance.
      const from = (run: Run<Result>) => Judge.between(this.runner, run, judge.today, this.overall.sought);
      judge = await from(boundary.different);
      if (judge.sought.length === 0) break;
      const controlled = await this.runner.run(packages, boundary.different.request, true);
      if (controlled.result === undefined) break;
      judge = await from(controlled);
    }
    return { changes, unexplained: judge.sought, packages };
  }

  /** `earlier` are the runs of earlier searches, which narrow this one, and to which it adds its own. */
  private async findNext(
    ends: Ends,
    judge: Judge<Result>,
    earlier: Run<Result>[],
  ): Promise<Boundary<Judged<Result>>> {
    const isFirst = judge === this.overall;
    const { baseline, today } = judge;
    const start = standIn(baseline, isFirst ? ends.old : baseline.versions, 'same', []);
    const end = standIn(today, ends.new, 'different', judge.sought);
    const run = async (request: Request): Promise<Judged<Result>> => {
      const made = await this.runner.run(ends.packages, request);
      earlier.push(made);
      return judge.judge(made);
    };
    const unconfirmed = new Set(ends === this.space.whole ? [] : isFirst ? [start, end] : [end]);
    const confirm = async (side: Judged<Result>): Promise<Judged<Result>> => {
      if (!unconfirmed.delete(side)) return side;
      const trial = await run(side.request);
      if (trial.verdict !== side.verdict) throw new TooFewPackages();
      this.onVerdict(trial);
      return trial;
    };
    const hasOwnError = ({ errors }: Run<Result>): boolean =>
      [...errors].some(([cell, error]) => !baseline.errors.has(cell) && today.errors.get(cell) !== error);

    const known = await narrowedBy(earlier, judge, { same: start, different: end });
    const found = await findBoundary(this.space, known, async (request) => {
      const trial = await run(request);
      if (trial.verdict === 'same') unconfirmed.delete(start);
      // The cause may be a missing package, which is better known before the search than after it.
      else if (trial.verdict === 'skip' || hasOwnError(trial)) await confirm(start);
      this.onVerdict(trial);
      return trial;
    });
    return { same: await confirm(found.same), different: await confirm(found.different) };
  }

  private changeAt(boundary: Boundary<Judged<Result>>): Change | undefined {
    const [from, to] = [boundary.same.versions, boundary.different.versions];
    const { differences } = boundary.different;
    const [cause, ...others] = suspectsIn(this.space, boundary).map((name) => ({
      package: name,
      old: from[name] ?? '',
      new: to[name] ?? '',
    }));
    const [first] = differences;
    if (!cause || !first) return undefined;
    return {
      package: cause.package,
      last_same: cause.old,
      first_different: cause.new,
      ...first,
      cells: [...new Set(differences.flatMap(({ cell }) => cell ?? []))],
      imported: this.space.imported.includes(cause.package),
      skipped: versionsAfter(this.space, cause.package, cause.old, cause.new).slice(0, -1),
      moved_with: others,
    };
  }
}

/** A run in a whole environment, taken for one in a part of that environment. */
function standIn<Result>(
  run: Run<Result>,
  versions: Versions,
  verdict: Judged<Result>['verdict'],
  differences: readonly Difference[],
): Judged<Result> {
  return { ...run, request: { ...run.request, versions }, versions, verdict, differences };
}

async function narrowedBy<Result>(
  runs: readonly Run<Result>[],
  judge: Judge<Result>,
  ends: Boundary<Judged<Result>>,
): Promise<Boundary<Judged<Result>>> {
  let { same } = ends;
  const later = runs.filter(({ request }) => request.date > judge.baseline.request.date);
  for (const run of later.sort((a, b) => a.request.date.localeCompare(b.request.date))) {
    const trial = await judge.judge(run);
    if (trial.verdict === 'different') return { same, different: trial };
    if (trial.verdict === 'same') same = trial;
  }
  return { ...ends, same };
}

// Judges whether a run between two others gives the earlier one's results or the later one's.

import type { Verdict } from './search.js';
import type { Request } from './timeline.js';
import type { Versions } from './versions.js';

export interface Difference {
  /** Counted from 1, over all cells. Null for a file that no one cell is known to have written. */
  readonly cell: number | null;
  readonly variable: string | null;
  /** Which output, file or part of the variable it is. */
  readonly what: string;
  readonly old: string;
  readonly new: string;
}

/** The notebook in one environment. `Result` is all that it showed, wrote and held. */
export interface Run<Result> {
  readonly request: Request;
  readonly versions: Versions;
  /** Undefined if it could not be run. `failure` then says why. */
  readonly result: Result | undefined;
  /** Why it did not run to the end. */
  readonly failure: string | undefined;
  /** By cell. */
  readonly errors: ReadonlyMap<number, string>;
  /** The modules of the notebook that this environment can import. Finding them takes a step of its own. */
  imports(): Promise<readonly string[]>;
}

export interface Runner<Result> {
  /** With `control`, further runs find what varies by chance, so that others can be compared with this one. */
  run(packages: readonly string[], request: Request, control?: boolean): Promise<Run<Result>>;
  /** In the order of the cells. */
  compare(earlier: Result, later: Result): Promise<readonly Difference[]>;
}

export interface Judged<Result> extends Run<Result> {
  readonly verdict: Verdict;
  readonly differences: readonly Difference[];
  /** Why it is skipped. */
  readonly reason?: string;
}

export class Judge<Result> {
  private constructor(
    private readonly runner: Runner<Result>,
    readonly baseline: Run<Result>,
    readonly today: Run<Result>,
    /** What differs between `baseline` and `today`. A difference in any other cell has since been undone. */
    readonly sought: readonly Difference[],
  ) {}

  /** `among` limits what is sought to the cells of these differences. */
  static async between<Result>(
    runner: Runner<Result>,
    baseline: Run<Result>,
    today: Run<Result>,
    among?: readonly Difference[],
  ): Promise<Judge<Result>> {
    return new Judge(runner, baseline, today, await differencesOf(runner, baseline, today, among));
  }

  async judge(run: Run<Result>): Promise<Judged<Result>> {
    const skip = (reason: string): Judged<Result> => ({ ...run, verdict: 'skip', differences: [], reason });
    if (run.result === undefined) return skip(run.failure ?? 'it did not run');
    const differences = await differencesOf(this.runner, this.baseline, run, this.sought);
    const first = Math.min(...differences.map(positionOf));
    const last = Math.max(...this.sought.map(positionOf));
    // What follows an error that neither end has may be only its effect.
    for (const [cell, error] of run.errors) {
      if (cell > Math.min(first, last) || this.baseline.errors.has(cell)) continue;
      if (error === this.today.errors.get(cell)) continue;
      if (!hasCell(this.sought, cell)) return skip(`cell ${cell} raises ${error}`);
      const broken = await this.brokenModule(run);
      if (broken) return skip(`${broken} cannot be imported`);
    }
    if (differences.length > 0) return { ...run, verdict: 'different', differences };
    const isCutShort = run.failure !== undefined && this.baseline.failure === undefined;
    return isCutShort ? skip(run.failure) : { ...run, verdict: 'same', differences };
  }

  /** One that both ends can import, and this environment cannot. */
  private async brokenModule(run: Run<Result>): Promise<string | undefined> {
    const own = await run.imports();
    const lost = (await this.baseline.imports()).filter((module) => !own.includes(module));
    const today = lost.length > 0 ? await this.today.imports() : [];
    return lost.find((module) => today.includes(module));
  }
}

async function differencesOf<Result>(
  runner: Runner<Result>,
  { result: earlier }: Run<Result>,
  { result: later }: Run<Result>,
  among: readonly Difference[] | undefined,
): Promise<readonly Difference[]> {
  const all = earlier === undefined || later === undefined ? [] : await runner.compare(earlier, later);
  return all.filter(({ cell }) => !among || hasCell(among, cell));
}

export function positionOf({ cell }: Pick<Difference, 'cell'>): number {
  return cell ?? Number.MAX_SAFE_INTEGER;
}

function hasCell(differences: readonly Difference[], cell: number | null): boolean {
  return differences.some((difference) => difference.cell === cell);
}

// Finds two environments that are one release apart, of which the first gives the old result and the second does not.

import {
  type Move,
  type ReleaseHistory,
  type Request,
  suspicionOf,
  timeline,
  versionsAfter,
} from './timeline.js';
import { movedBetween, type Versions } from './versions.js';

/** `skip`: it cannot be installed, imported or compared, so it is evidence for neither side. */
export type Verdict = 'same' | 'different' | 'skip';

export interface Trial {
  readonly request: Request;
  /** What was installed. */
  readonly versions: Versions;
  readonly verdict: Verdict;
}

export interface Boundary<T extends Trial> {
  readonly same: T;
  readonly different: T;
}

export type RunTrial<T extends Trial> = (request: Request) => Promise<T>;

/** After this many in one timeline, its broken stretch is taken to be too long to get round. */
const MAX_SKIPS = 6;
/** How many packages are moved back one at a time, where several moved at once. */
const MAX_SUSPECTS = 5;

/**
 * The verdicts of `ends` are taken on trust. More than one release lies between the two that it gives only if
 * no environment between them could be judged.
 */
export async function findBoundary<T extends Trial>(
  history: ReleaseHistory,
  ends: Boundary<T>,
  run: RunTrial<T>,
): Promise<Boundary<T>> {
  let found = ends;
  while (distance(history, found) > 1) {
    let closer = await halve(timeline(history, found.same.versions, found.different.versions), found, run);
    if (distance(history, closer) >= distance(history, found))
      closer = await moveOneBack(history, found, run);
    if (distance(history, closer) >= distance(history, found)) break;
    found = closer;
  }
  return found;
}

/** How many releases lead from one side to the other. */
function distance(history: ReleaseHistory, found: Boundary<Trial>): number {
  const [from, to] = [found.same.versions, found.different.versions];
  const steps = movedBetween(from, to).map((name) => versionsAfter(history, name, from[name], to[name]));
  return steps.flat().length;
}

/** The packages that moved, the most likely cause first. */
export function suspectsIn(history: ReleaseHistory, { same, different }: Boundary<Trial>): string[] {
  const moved = movedBetween(same.versions, different.versions);
  return moved.sort((a, b) => suspicionOf(history, b) - suspicionOf(history, a));
}

/** A binary search, which halves the weight of the moves and not their number. */
async function halve<T extends Trial>(
  moves: readonly Move[],
  ends: Boundary<T>,
  run: RunTrial<T>,
): Promise<Boundary<T>> {
  let { same, different } = ends;
  let [low, high] = [-1, moves.length - 1];
  const skipped: number[] = [];
  for (;;) {
    const within = skipped.filter((index) => low < index && index < high).sort((a, b) => a - b);
    const index = within.length < MAX_SKIPS ? nextIndex(moves, [low, ...within, high]) : undefined;
    const move = moves[index ?? -1];
    if (index === undefined || !move) return { same, different };
    const trial = await run(move);
    if (trial.verdict === 'same') [low, same] = [index, trial];
    else if (trial.verdict === 'different') [high, different] = [index, trial];
    else skipped.push(index);
  }
}

/** The middle of the heaviest stretch between two neighbours in `tried`. Undefined if nothing is left to try. */
function nextIndex(moves: readonly Move[], tried: readonly number[]): number | undefined {
  const stretches = tried.slice(1).flatMap((high, position) => {
    const low = tried[position] ?? high;
    let total = 0;
    const sums = moves.slice(low + 1, high + 1).map(({ weight }) => (total += weight));
    const distances = sums.slice(0, -1).map((sum) => Math.abs(sum - total / 2));
    return distances.length > 0 ? { total, middle: low + 1 + distances.indexOf(Math.min(...distances)) } : [];
  });
  return stretches.sort((a, b) => b.total - a.total)[0]?.middle;
}

/**
 * One release can make the solver move several packages, as when it lifts a limit on another's version. This gives
 * a closer pair, or the same one if no package can be moved without the others.
 */
async function moveOneBack<T extends Trial>(
  history: ReleaseHistory,
  found: Boundary<T>,
  run: RunTrial<T>,
): Promise<Boundary<T>> {
  const { same, different } = found;
  const suspects = suspectsIn(history, found);
  for (const name of suspects.length > 1 ? suspects.slice(0, MAX_SUSPECTS) : []) {
    const version = same.versions[name] ?? '';
    const trial = await run({
      versions: { ...same.versions, ...different.versions, [name]: version },
      date: different.request.date,
    });
    const closer = trial.verdict === 'same' ? { same: trial, different } : { same, different: trial };
    if (trial.verdict !== 'skip' && distance(history, closer) < distance(history, found)) return closer;
  }
  return found;
}

// Looks for another repair when the results of the first one differ, and takes the one that agrees best.

import { type Candidate, isClean, type RepairSession, verifyInFreshKernel } from '../repair-session.js';
import { listEdits } from '../report/diff.js';
import { newLines } from '../search/backtracking.js';
import type { RepairLoop } from '../search/repair-loop.js';
import type { Code } from '../syntax/code.js';
import { type Checked, checkResults } from './check-results.js';

export interface Search {
  readonly loop: RepairLoop;
  /** What the search started from. Undefined if a model has edited the code since. */
  readonly start: Candidate | undefined;
}

/** Each costs up to three runs of the notebook. */
const MAX_ALTERNATIVES = 3;

export async function bestRepair(
  session: RepairSession,
  first: Checked,
  { loop, start }: Search,
  tolerance: number,
): Promise<Checked> {
  let best = first;
  const tryOne = async (find: () => Promise<Candidate | undefined>): Promise<boolean> => {
    const needed = 4000 * (best.version.execution.run.wall_time ?? 0);
    if (best.compared.differences.length === 0 || performance.now() + needed > session.deadline) return false;
    const candidate = await find();
    if (!candidate || candidate.code.key === best.version.code.key) return false;
    const version = await verifyInFreshKernel(session, candidate);
    const other = isClean(version.execution) ? await checkResults(session, version, tolerance) : undefined;
    const isBetter =
      other !== undefined &&
      (agreesBetter(other, best) || (!!start && isSmallerAndAsGood(other, best, start.code)));
    if (isBetter) best = other;
    return isBetter;
  };

  if (loop.detector.hasUncertain(best.version.code))
    await tryOne(() => loop.fixUncertainChanges(best.version));
  const tried = new Set<string>();
  while (start && tried.size < MAX_ALTERNATIVES) {
    const reason = suspectedEdits(best, start).find((each) => !tried.has(each));
    if (reason === undefined) break;
    tried.add(reason);
    if (!(await tryOne(() => loop.repairWithout(reason, start)))) loop.allow(reason);
  }
  return best;
}

/** A difference that merely can no longer be checked is no improvement. */
function agreesBetter({ compared: other }: Checked, { compared: best }: Checked): boolean {
  const gained = best.differences.length - other.differences.length;
  return gained > 0 && gained > other.unchecked.length - best.unchecked.length;
}

function isSmallerAndAsGood(other: Checked, best: Checked, original: Code): boolean {
  const sizeOf = ({ version }: Checked): number => newLines(original, version.code).join('').length;
  // Leaving a silent change unfixed is a smaller edit, and is no better for that.
  return (
    JSON.stringify(other.compared) === JSON.stringify(best.compared) &&
    other.version.fixes.length >= best.version.fixes.length &&
    sizeOf(other) < sizeOf(best)
  );
}

/** The reasons of the edits that could have been made in another way, nearest before a difference first. */
function suspectedEdits({ version, compared }: Checked, start: Candidate): string[] {
  const differing = compared.differences.map(({ cell }) => cell ?? version.code.cells.length);
  const distanceOf = (cell: number): number =>
    Math.min(...differing.map((each) => (each >= cell ? each - cell : Infinity)));
  return listEdits(start.code, version)
    .filter(
      ({ cell, reason }) =>
        Number.isFinite(distanceOf(cell)) &&
        version.fixes.some((fix) => fix.isDoubtful && fix.reason === reason),
    )
    .sort((a, b) => distanceOf(a.cell) - distanceOf(b.cell))
    .map(({ reason }) => reason);
}

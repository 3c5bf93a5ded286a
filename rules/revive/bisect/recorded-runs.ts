// Reads results of notebook.reference for the search: what failed in one, and what differs between two.

import { describeUnchecked, type Results } from '../../compare/index.js';
import { compareReferences, errorLine, type Reference } from '../../notebook/index.js';
import { type Difference, positionOf, type Run } from './verdict.js';

/** A kernel that dies is an error of its cell. A limit is not, since it may be the machine's fault. */
export function troubleIn({ run }: Reference): Pick<Run<Reference>, 'failure' | 'errors'> {
  const errors = new Map(run.errors.map((error) => [error.cell, errorLine(error)]));
  if (run.status === 'kernel_died') errors.set(run.reached + 1, 'the kernel died');
  return { failure: run.reason ?? undefined, errors };
}

/** Within a cell, an error comes first, then the variables, and then what was shown or written. */
export async function differencesBetween(
  old: Reference,
  now: Reference,
  tolerance: number,
): Promise<Difference[]> {
  const { differences, divergence } = await compareReferences(old, now, tolerance);
  const [before, after] = [troubleIn(old).errors, troubleIn(now).errors];
  const reached = Math.min(old.reached, now.reached);
  // How a cell that fails in both is worded changes with releases, and is no result.
  const errors = [...new Set([...before.keys(), ...after.keys()])]
    .filter((cell) => before.has(cell) !== after.has(cell))
    .filter((cell) => cell <= reached || (after.has(cell) && cell <= old.reached))
    .map((cell) => ({
      cell,
      variable: null,
      what: 'how it ends',
      old: before.get(cell) ?? 'no error',
      new: after.get(cell) ?? 'no error',
    }));
  const variables = (divergence?.partings ?? [])
    .filter(({ variable }) => variable !== null)
    .map(({ cell, variable, where, ...values }) => ({
      cell,
      variable,
      what: where,
      old: values.old,
      new: values.new,
    }));
  const shown = differences
    .filter(({ kind }) => kind !== 'error')
    .map(({ cell, where, ...values }) => ({
      cell,
      variable: null,
      what: where,
      old: values.old,
      new: values.new,
    }));
  return [...errors, ...variables, ...shown].sort((a, b) => positionOf(a) - positionOf(b));
}

/** What the two show and write, as `revive` would judge it, and what that leaves out, in words. */
export async function compareEnds(
  old: Reference,
  now: Reference,
  tolerance: number,
): Promise<{ results: Results; unchecked: string[] }> {
  const { results, unchecked } = await compareReferences(old, now, tolerance);
  return { results, unchecked: describeUnchecked(unchecked) };
}

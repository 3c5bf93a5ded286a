// Making a lock for a past date: a Python that had wheels then, and releases that install together.

import type { Workspace } from '../../../src/index.js';
import { fullVersion, minorOf, pythonsReleasedBy } from '../history.js';
import { buildableArchiveFor, isWheel } from '../releases/archives.js';
import type { DateSource } from '../releases/release-dates.js';
import { isReleasedBy, Releases } from '../releases/releases.js';
import { lockText } from './lock-file.js';
import { markerApplies, parseRequirement } from './requirement.js';
import { type Choice, type Constraint, Solver } from './solver.js';
import { compareVersions, exactVersion, isPreRelease } from './versions.js';

export interface LockRequest {
  /** With `2` or `3`, the minor version is chosen from the date. */
  readonly python: string;
  /** A minor version to take if it works, such as the one that a notebook was saved with. */
  readonly preferred?: string | undefined;
  /** Undefined for the newest releases that support the Python. */
  readonly day: string | undefined;
  readonly lines: readonly string[];
  /** If there is no solution, relax the pins, and as a last resort leave packages out. */
  readonly lenient: boolean;
  readonly source: DateSource;
  /** For each of these packages, take this version or the nearest that fits, whatever the date. */
  readonly near?: ReadonlyMap<string, string>;
  /** How long a lookup may take. */
  readonly seconds?: number | undefined;
}

export interface DatedLock {
  readonly python: string;
  readonly lock: string;
  readonly pins: ReadonlyMap<string, string>;
  /** Each way in which the set is not what was asked for. */
  readonly notes: readonly string[];
  readonly left_out: Readonly<Record<string, string>>;
}

export class NoSolution extends Error {}

interface Attempt {
  readonly python: string;
  readonly chosen: ReadonlyMap<string, Choice>;
  readonly notes: readonly string[];
  readonly leftOut: Readonly<Record<string, string>>;
}

/** No Jupyter kernel could be installed from wheels before this date, so its packages are never older. */
const KERNEL = {
  day: '2016-08-20',
  packages: ['ipykernel', 'ipython', 'ipywidgets', 'nbformat', 'jupyter-client', 'pip', 'setuptools'],
};
const MAX_PYTHONS = 4;

export async function resolveDated(request: LockRequest, workspace: Workspace): Promise<DatedLock> {
  const { day, lenient } = request;
  const releases = new Releases(workspace, request.source, day, request.seconds);
  const constraints = request.lines.map((line): Constraint => {
    const requirement = parseRequirement(line);
    if (!requirement)
      throw new Error(
        `"${line}" is not a plain package requirement, so it cannot be locked for a past date or an old Python`,
      );
    const early = day !== undefined && day < KERNEL.day && KERNEL.packages.includes(requirement.name);
    return { ...requirement, day: early ? KERNEL.day : day };
  });

  let best: { attempt: Attempt; cost: number } | undefined;
  let failure: string | undefined;
  for (const python of await pythonsFor(request, constraints, releases)) {
    const attempt = await solveFor(python, constraints, request, releases, workspace);
    if (typeof attempt === 'string') {
      failure ??= attempt;
      continue;
    }
    const penalty = 1000 * Object.keys(attempt.leftOut).length + 100 * attempt.notes.length;
    const days = [...attempt.chosen].map(([name, choice]) => ({ name, specifier: '', day: choice.day }));
    const cost =
      penalty + (python === request.preferred ? 0 : await countWithoutFiles(python, days, releases));
    if (!best || cost < best.cost) best = { attempt, cost };
    if (cost === 0) break;
  }
  if (!best) throw new NoSolution(`no set of packages installs together: ${failure}`);

  const { python, chosen, notes, leftOut } = best.attempt;
  const pins = new Map(
    [...chosen].sort(([a], [b]) => (a < b ? -1 : 1)).map(([name, { release }]) => [name, release.version]),
  );
  const forKernel = day !== undefined && day < KERNEL.day && pins.has('ipykernel');
  return {
    python,
    lock: lockText({ python, lenient, lines: [...pins].map(([name, version]) => `${name}==${version}`) }),
    pins,
    notes: [
      ...notes,
      ...(forKernel
        ? [`the kernel and what it needs are those of ${KERNEL.day}, the earliest that can be had`]
        : []),
    ],
    left_out: leftOut,
  };
}

/** The Python versions to try, the most promising first. */
async function pythonsFor(
  { python, preferred, day }: LockRequest,
  constraints: readonly Constraint[],
  releases: Releases,
): Promise<string[]> {
  if (python !== '3') return [python === '2' ? '2.7' : python];
  const all = pythonsReleasedBy(day ?? '9999');
  const costs = await Promise.all(all.map((each) => countWithoutFiles(each, constraints, releases)));
  const ranked = all.toSorted((a, b) => (costs[all.indexOf(a)] ?? 0) - (costs[all.indexOf(b)] ?? 0));
  return [...new Set([...all.filter((each) => each === preferred), ...ranked])].slice(0, MAX_PYTHONS);
}

/** How many of the packages have no file for this Python. One whose file came after the date counts as 0.1. */
async function countWithoutFiles(
  python: string,
  constraints: readonly Pick<Constraint, 'name' | 'specifier' | 'day'>[],
  releases: Releases,
): Promise<number> {
  const costs = await Promise.all(
    constraints.map(async ({ name, specifier, day }): Promise<number> => {
      const all = (await releases.installable(name)) ?? [];
      const pinned = exactVersion(specifier);
      const current = all.find(({ version, time, yanked }) =>
        pinned === undefined
          ? !yanked && !isPreRelease(version) && isReleasedBy(time, day)
          : compareVersions(version, pinned) === 0,
      );
      if (!current?.archives.some(isWheel)) return 0;
      const archive = buildableArchiveFor(name, current, all, fullVersion(python));
      return !archive ? 1 : archive.uploaded === null || isReleasedBy(archive.uploaded, day) ? 0 : 0.1;
    }),
  );
  return costs.reduce((sum, cost) => sum + cost, 0);
}

/** Gives a description of the conflict if there is no solution. */
async function solveFor(
  python: string,
  all: readonly Constraint[],
  { lenient, near }: LockRequest,
  releases: Releases,
  workspace: Workspace,
): Promise<Attempt | string> {
  const constraints = all.filter((constraint) => markerApplies(constraint, fullVersion(python)));
  const solver = new Solver(fullVersion(python), releases, workspace, near);
  const leftOut: Record<string, string> = {};
  let solution = await solver.solve(constraints, false);
  const conflict = 'conflict' in solution ? solution.conflict : undefined;
  if ('conflict' in solution) solution = await solver.solve(constraints, true);
  if ('conflict' in solution && lenient) {
    const relaxed = constraints.map((constraint) => {
      const pinned = exactVersion(constraint.specifier);
      return pinned === undefined ? constraint : { ...constraint, specifier: '', near: pinned };
    });
    solution = await solver.solve(relaxed, true);
    const kept: Constraint[] = [];
    const kernelFirst = relaxed.toSorted(
      (a, b) => Number(b.name === 'ipykernel') - Number(a.name === 'ipykernel'),
    );
    for (const constraint of 'conflict' in solution ? kernelFirst : []) {
      const tried = await solver.solve([...kept, constraint], true);
      if ('conflict' in tried) leftOut[constraint.name] = tried.conflict;
      else kept.push(constraint);
    }
    if ('conflict' in solution) solution = await solver.solve(kept, true);
  }
  if ('conflict' in solution) return solution.conflict;

  const substitutions = [...solution.chosen].flatMap(([name, { release, day }]) => {
    const pinned = constraints.flatMap(
      (constraint) => (constraint.name === name && exactVersion(constraint.specifier)) || [],
    )[0];
    if (pinned !== undefined)
      return compareVersions(pinned, release.version) === 0
        ? []
        : `${name} ${release.version} stands in for ${pinned}`;
    if (isReleasedBy(release.time, day)) return [];
    return `${name} ${release.version} is from ${release.time?.slice(0, 10)}: no earlier release that fits installs on Python ${minorOf(python)}`;
  });
  const notes =
    conflict !== undefined && substitutions.length > 0 ? [conflict, ...substitutions] : substitutions;
  const builds = [...solution.chosen].flatMap(([name, { release, hardToBuild }]) =>
    hardToBuild
      ? `${name} ${release.version} is built from source: no release of its time has a wheel for Python ${minorOf(python)}`
      : [],
  );
  return { python, chosen: solution.chosen, notes: [...notes, ...builds], leftOut };
}

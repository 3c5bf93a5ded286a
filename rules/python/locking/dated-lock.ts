// The lock of a day: a Python that had wheels then, and one set of releases that install together.

import type { Workspace } from '../../../src/index.js';
import { fullVersion, minorOf, pythonsBy } from '../history.js';
import { isWheel, soundArchiveFor } from '../releases/archives.js';
import type { DateSource } from '../releases/release-dates.js';
import { isOutBy, Releases } from '../releases/releases.js';
import { lockText } from './lock-file.js';
import { applies, parseRequirement } from './requirement.js';
import { type Choice, type Demand, Solver } from './solver.js';
import { compareVersions, exactVersion, isPreRelease } from './versions.js';

export interface Wanted {
  /** `2` or `3` leaves the minor version to the day. */
  readonly python: string;
  /** A minor version to take if it works, such as the one that a notebook was saved with. */
  readonly preferred?: string | undefined;
  /** Undefined for the newest that the Python can have. */
  readonly day: string | undefined;
  readonly lines: readonly string[];
  /** Pins give way, and at last packages are left out, where otherwise there would be no lock. */
  readonly lenient: boolean;
  readonly source: DateSource;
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

interface Attempt {
  readonly python: string;
  readonly chosen: ReadonlyMap<string, Choice>;
  readonly notes: readonly string[];
  readonly leftOut: Readonly<Record<string, string>>;
}

/** Before this day a kernel cannot be had from wheels, so it is never taken from an earlier one. */
const KERNEL = {
  day: '2016-08-20',
  packages: ['ipykernel', 'ipython', 'ipywidgets', 'nbformat', 'jupyter-client', 'pip', 'setuptools'],
};
const PYTHONS_TRIED = 4;

export async function resolveDated(wanted: Wanted, workspace: Workspace): Promise<DatedLock> {
  const { day, lenient } = wanted;
  const releases = new Releases(workspace, wanted.source, day, wanted.seconds);
  const demands = wanted.lines.map((line): Demand => {
    const requirement = parseRequirement(line);
    if (!requirement)
      throw new Error(
        `"${line}" is not a package of the index, so it has no place in a lock for a date or an old Python`,
      );
    const early = day !== undefined && day < KERNEL.day && KERNEL.packages.includes(requirement.name);
    return { ...requirement, day: early ? KERNEL.day : day };
  });

  let best: { attempt: Attempt; cost: number } | undefined;
  let failure: string | undefined;
  for (const python of await pythonsFor(wanted, demands, releases)) {
    const attempt = await tryOn(python, demands, lenient, releases, workspace);
    if (typeof attempt === 'string') {
      failure ??= attempt;
      continue;
    }
    const flaws = 1000 * Object.keys(attempt.leftOut).length + 100 * attempt.notes.length;
    const days = [...attempt.chosen].map(([name, choice]) => ({ name, specifier: '', day: choice.day }));
    const cost = flaws + (python === wanted.preferred ? 0 : await lacking(python, days, releases));
    if (!best || cost < best.cost) best = { attempt, cost };
    if (cost === 0) break;
  }
  if (!best) throw new Error(`no set of packages installs together: ${failure}`);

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

/** The likeliest first. */
async function pythonsFor(
  { python, preferred, day }: Wanted,
  demands: readonly Demand[],
  releases: Releases,
): Promise<string[]> {
  if (python !== '3') return [python === '2' ? '2.7' : python];
  const all = pythonsBy(day ?? '9999');
  const costs = await Promise.all(all.map((each) => lacking(each, demands, releases)));
  const ranked = all.toSorted((a, b) => (costs[all.indexOf(a)] ?? 0) - (costs[all.indexOf(b)] ?? 0));
  return [...new Set([...all.filter((each) => each === preferred), ...ranked])].slice(0, PYTHONS_TRIED);
}

/** For how many of the packages the day's release had no file for this Python on that day. */
async function lacking(
  python: string,
  demands: readonly Pick<Demand, 'name' | 'specifier' | 'day'>[],
  releases: Releases,
): Promise<number> {
  const costs = await Promise.all(
    demands.map(async ({ name, specifier, day }): Promise<number> => {
      const all = (await releases.installable(name)) ?? [];
      const pinned = exactVersion(specifier);
      const current = all.find(({ version, time, yanked }) =>
        pinned === undefined
          ? !yanked && !isPreRelease(version) && isOutBy(time, day)
          : compareVersions(version, pinned) === 0,
      );
      if (!current?.archives.some(isWheel)) return 0;
      const archive = soundArchiveFor(name, current, all, fullVersion(python));
      return !archive ? 1 : archive.uploaded === null || isOutBy(archive.uploaded, day) ? 0 : 0.1;
    }),
  );
  return costs.reduce((sum, cost) => sum + cost, 0);
}

/** Gives the conflict if there is no set, and nothing may give way. */
async function tryOn(
  python: string,
  all: readonly Demand[],
  lenient: boolean,
  releases: Releases,
  workspace: Workspace,
): Promise<Attempt | string> {
  const demands = all.filter((demand) => applies(demand, fullVersion(python)));
  const solver = new Solver(fullVersion(python), releases, workspace);
  const leftOut: Record<string, string> = {};
  let solution = await solver.solve(demands, false);
  const conflict = 'conflict' in solution ? solution.conflict : undefined;
  if ('conflict' in solution) solution = await solver.solve(demands, true);
  if ('conflict' in solution && lenient) {
    const loose = demands.map((demand) => {
      const near = exactVersion(demand.specifier);
      return near === undefined ? demand : { ...demand, specifier: '', near };
    });
    solution = await solver.solve(loose, true);
    const kept: Demand[] = [];
    const kernelFirst = loose.toSorted(
      (a, b) => Number(b.name === 'ipykernel') - Number(a.name === 'ipykernel'),
    );
    for (const demand of 'conflict' in solution ? kernelFirst : []) {
      const tried = await solver.solve([...kept, demand], true);
      if ('conflict' in tried) leftOut[demand.name] = tried.conflict;
      else kept.push(demand);
    }
    if ('conflict' in solution) solution = await solver.solve(kept, true);
  }
  if ('conflict' in solution) return solution.conflict;

  const departures = [...solution.chosen].flatMap(([name, { release, day }]) => {
    const pinned = demands.flatMap(
      (demand) => (demand.name === name && exactVersion(demand.specifier)) || [],
    )[0];
    if (pinned !== undefined)
      return compareVersions(pinned, release.version) === 0
        ? []
        : `${name} ${release.version} stands in for ${pinned}`;
    if (isOutBy(release.time, day)) return [];
    return `${name} ${release.version} is from ${release.time?.slice(0, 10)}: no earlier release that fits installs on Python ${minorOf(python)}`;
  });
  const notes = conflict !== undefined && departures.length > 0 ? [conflict, ...departures] : departures;
  return { python, chosen: solution.chosen, notes, leftOut };
}

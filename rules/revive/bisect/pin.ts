// Finds the shortest line of requirements that gives the old results, and runs the notebook on it to be sure.

import { compareVersions } from '../../python/index.js';
import type { Change, Findings } from './changes.js';
import type { SearchSpace } from './releases-rule.js';
import { canInstall, isLibrary, versionsAfter } from './timeline.js';
import type { Judge, Judged, Runner } from './verdict.js';
import { PYTHON, type Versions } from './versions.js';

export interface Pin {
  /** For pip. Empty if another Python is enough. */
  readonly requirements: readonly string[];
  /** Null if today's will do. */
  readonly python: string | null;
  /** The notebook gave the old results with these, and every other package as new as they allow. */
  readonly checked: boolean;
}

/** The requirement that keeps one change out. */
export function requirementFor({ package: name, last_same, first_different, skipped }: Change): string {
  if (compareVersions(first_different, last_same) < 0) return `${name}>=${last_same}`;
  return skipped.length > 0 ? `${name}<=${last_same}` : `${name}<${first_different}`;
}

export async function findPin<Result>(
  space: SearchSpace,
  { changes, packages }: Findings<Result>,
  runner: Runner<Result>,
  judge: Judge<Result>,
  onVerdict: (trial: Judged<Result>) => void,
): Promise<Pin | undefined> {
  const [earliest] = changes;
  if (!earliest) return undefined;
  const today = space.whole.new;
  const causes = changes.filter(
    (change) => change === changes.find((each) => each.package === change.package),
  );
  const alone: Versions = Object.fromEntries(causes.map((change) => [change.package, change.last_same]));
  // An old release often fails with today's versions of the libraries under it, as pandas 1.5 does with NumPy 2.
  const { versions: lastSame } = earliest.boundary.same;
  const libraries = Object.entries(lastSame).filter(
    ([name, version]) => isLibrary(space, name) && compareVersions(version, today[name] ?? version) < 0,
  );
  const withLibraries: Versions = { ...Object.fromEntries(libraries), ...alone };
  const pinFor = (limits: Versions, python: string, checked: boolean): Pin => ({
    requirements: Object.entries(limits).flatMap(([name, version]) => {
      const cause = causes.find((change) => change.package === name);
      return name === PYTHON ? [] : cause ? requirementFor(cause) : `${name}<=${version}`;
    }),
    python: python === today[PYTHON] ? null : python,
    checked,
  });

  for (const limits of [alone, withLibraries]) {
    const python = limits[PYTHON] ?? pythonFor(space, limits, lastSame[PYTHON] ?? '');
    const versions = { ...today, ...limits, [PYTHON]: python };
    const trial = await judge.judge(await runner.run(packages, { ...judge.today.request, versions }));
    onVerdict(trial);
    if (trial.verdict === 'same' && [...trial.errors.keys()].every((cell) => judge.baseline.errors.has(cell)))
      return pinFor(limits, python, true);
  }
  return pinFor(alone, lastSame[PYTHON] ?? '', false);
}

/** The one nearest to today's that can install these versions. */
function pythonFor(space: SearchSpace, limits: Versions, fallback: string): string {
  const fits = (python: string): boolean =>
    Object.entries(limits).every(([name, version]) => canInstall(space, name, version, python));
  return versionsAfter(space, PYTHON, fallback, space.whole.new[PYTHON]).findLast(fits) ?? fallback;
}

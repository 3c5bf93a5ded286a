// An environment as the search sees it: the versions of Python and of each package.

import {
  compareVersions,
  exactVersion,
  fullVersion,
  markerApplies,
  minorOf,
  parseLock,
  parseRequirement,
} from '../../python/index.js';

/** By package. Python is listed like a package, with its minor version. */
export type Versions = Readonly<Record<string, string>>;

/** No package on PyPI has this name. */
export const PYTHON = 'python';

/** Today's lock is for every platform and later Python, so only the lines that apply are read. */
export function versionsIn(lock: string): Versions {
  const { python, lines } = parseLock(lock);
  const pins = lines.flatMap((line) => {
    const requirement = parseRequirement(line);
    const version = requirement && exactVersion(requirement.specifier);
    return version && markerApplies(requirement, fullVersion(python)) ? [[requirement.name, version]] : [];
  });
  return { ...Object.fromEntries(pins), [PYTHON]: minorOf(python) };
}

/** The packages that both have, in different versions. One that came or went did so because another moved. */
export function movedBetween(before: Versions, after: Versions): string[] {
  return Object.entries(before).flatMap(([name, version]) =>
    compareVersions(version, after[name] ?? version) === 0 ? [] : name,
  );
}

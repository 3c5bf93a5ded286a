// The way from one environment to another, one release at a time, in the order in which they came out.

import { compareVersions } from '../../python/index.js';
import { PYTHON, type Versions } from './versions.js';

export interface KnownRelease {
  readonly version: string;
  readonly time: string | null;
  /** Those of `ReleaseHistory.pythons` that can install it. */
  readonly pythons: readonly string[];
}

export interface ReleaseHistory {
  /** The reference's date. */
  readonly date: string;
  /** Minor versions, lowest first. */
  readonly pythons: readonly string[];
  /** The packages that the notebook imports. */
  readonly imported: readonly string[];
  /** What those need. Any other package is there for the kernel, or is given to every notebook. */
  readonly dependencies: readonly string[];
  /** By package, lowest version first. */
  readonly releases: Readonly<Record<string, readonly KnownRelease[]>>;
}

/** An environment to try. The solver may have to choose other versions. */
export interface Request {
  readonly versions: Versions;
  /** The date for packages that `versions` does not name. */
  readonly date: string;
}

/** One package's next release, with all the moves before it. */
export interface Move extends Request {
  /** How likely it is to be the cause, relative to the others. */
  readonly weight: number;
}

interface Upgrade extends KnownRelease {
  readonly name: string;
  readonly time: string;
}

const WEIGHTS = { imported: 1, python: 0.5, main: 0.3, dependency: 0.02, other: 0.002 };
/** Behaviour changes far more often in `2.1.0` than in `2.1.3`. */
const FEATURE_RELEASE_FACTOR = 6;
/** Other packages do their computing in these. */
const MAIN_LIBRARIES = ['numpy', 'scipy', 'pandas', 'matplotlib', 'scikit-learn'];
/** Sorts after every time. */
const LAST = 'last';

export function timeline(history: ReleaseHistory, from: Versions, to: Versions): Move[] {
  const versions: Record<string, string> = { ...startOfNewPackages(history, from, to), ...from };
  const moves: Move[] = [];
  let date = history.date;
  const move = (name: string, version: string): void => {
    const isFeature = featureOf(version) !== featureOf(versions[name] ?? '');
    const weight = suspicionOf(history, name) * (isFeature ? FEATURE_RELEASE_FACTOR : 1);
    versions[name] = version;
    moves.push({ versions: { ...versions }, date, weight });
  };
  const pythonsAhead = (): string[] => stepsTo(history.pythons, versions[PYTHON], to[PYTHON]);
  const inBoth = Object.keys(from).filter((name) => name in to);

  for (const upgrade of upgrades(history, versions, to)) {
    if (upgrade.time !== LAST && upgrade.time.slice(0, 10) > date) date = upgrade.time.slice(0, 10);
    if (!upgrade.pythons.includes(versions[PYTHON] ?? '')) {
      // Python moves by itself first, as far as the packages allow, so that it can be told apart from them.
      const missing = (python: string): number =>
        inBoth.filter((name) => !canInstall(history, name, versions[name], python)).length;
      const [best] = pythonsAhead()
        .filter((python) => upgrade.pythons.includes(python))
        .reverse()
        .sort((a, b) => missing(a) - missing(b));
      if (best && (missing(best) === 0 || isLibrary(history, upgrade.name)))
        for (const python of stepsTo(history.pythons, versions[PYTHON], best)) move(PYTHON, python);
    }
    move(upgrade.name, upgrade.version);
  }
  for (const python of pythonsAhead()) move(PYTHON, python);
  return moves;
}

export function suspicionOf(history: ReleaseHistory, name: string): number {
  if (name === PYTHON) return WEIGHTS.python;
  if (history.imported.includes(name)) return WEIGHTS.imported;
  if (MAIN_LIBRARIES.includes(name)) return WEIGHTS.main;
  return history.dependencies.includes(name) ? WEIGHTS.dependency : WEIGHTS.other;
}

/** Whether the notebook imports it, or it is one of the main libraries. */
export function isLibrary(history: ReleaseHistory, name: string): boolean {
  return name !== PYTHON && suspicionOf(history, name) >= WEIGHTS.main;
}

/** True if nothing is known of the release. */
export function canInstall(
  { releases }: ReleaseHistory,
  name: string,
  version: string | undefined,
  python: string,
): boolean {
  const release = releases[name]?.find((each) => compareVersions(each.version, version ?? '') === 0);
  return release?.pythons.includes(python) ?? true;
}

/** The versions of a package or of Python that come after `from`, up to and including `to`. */
export function versionsAfter(history: ReleaseHistory, name: string, from = '', to = ''): string[] {
  const all =
    name === PYTHON ? history.pythons : (history.releases[name] ?? []).map(({ version }) => version);
  return stepsTo(all, from, to);
}

/** `all` is lowest first. The way leads down if `to` is the lower. */
function stepsTo(all: readonly string[], from = '', to = ''): string[] {
  const direction = compareVersions(to, from);
  const between = all.filter((each) => compareVersions(each, from) * compareVersions(each, to) < 0);
  return direction === 0 ? [] : [...(direction > 0 ? between : between.reverse()), to];
}

/** Each package goes through its releases by version, so a late patch for 1.x comes just before 2.0. */
function upgrades(history: ReleaseHistory, from: Versions, to: Versions): Upgrade[] {
  const all = Object.entries(to).flatMap(([name, last]) => {
    if (name === PYTHON) return [];
    const known = new Map(history.releases[name]?.map((release) => [release.version, release]));
    const isDowngrade = compareVersions(last, from[name] ?? last) < 0;
    let time = LAST;
    return versionsAfter(history, name, from[name] ?? last, last)
      .reverse()
      .map((version) => {
        const release = known.get(version);
        if (!isDowngrade && release?.time && release.time < time) time = release.time;
        return { name, version, time, pythons: release?.pythons ?? history.pythons };
      })
      .reverse();
  });
  return all.sort((a, b) => (a.time < b.time ? -1 : Number(a.time > b.time)));
}

/** A package that only `to` has starts at its release of the time of `from`, for when it is first needed. */
function startOfNewPackages({ releases, date }: ReleaseHistory, from: Versions, to: Versions): Versions {
  const times = Object.entries(from).map(
    ([name, version]) => releases[name]?.find((release) => release.version === version)?.time ?? date,
  );
  const start = times.sort().at(-1) ?? date;
  const added = Object.entries(to).map(([name, last]) => {
    const earlier = (releases[name] ?? []).filter(({ version }) => compareVersions(version, last) <= 0);
    const current = earlier.findLast(({ time }) => time !== null && time <= start) ?? earlier[0];
    return [name, current?.version ?? last];
  });
  return Object.fromEntries(added);
}

/** `2.1` of `2.1.3`, and `2.0` of `2`. */
function featureOf(version: string): string {
  const [major, minor = '0'] = version.split('.');
  return `${major}.${minor}`;
}

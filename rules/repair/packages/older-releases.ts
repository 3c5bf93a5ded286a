// The older releases of an installed package, and the search among them for one that has a feature.

import {
  ASSUMED_DAY,
  archiveFor,
  codeMatches,
  compareVersions,
  fullVersion,
  isWheel,
  LOCK_FILE,
  lockFor,
  lockText,
  minorOf,
  parseLock,
  type Release,
  releaseDay,
  versionsIn,
} from '../../python/index.js';
import type { MissingFeature } from '../probe.js';
import type { Project } from '../project.js';
import type { PackageMoves } from './package-moves.js';
import { describeFeature, type Presence, patternFor, presenceIn } from './removed-features.js';

/** A release that has the feature, and the versions of the packages with which it was seen to work. */
interface Working {
  readonly version: string;
  readonly beside: ReadonlyMap<string, string>;
}

/** Of a package with more releases, only the last of each series is tried. */
const MOST_RELEASES = 16;
/** A part of a library may import these, though the library does not list them. */
const OFTEN_UNDECLARED = ['numpy', 'pandas'];
/** Every environment used to have this module, so old releases import it without saying so. */
export const WITH_PKG_RESOURCES = 'setuptools<81';
export const YEAR_MS = 365 * 24 * 3600 * 1000;

/** Bisects the releases between the code's time and the installed one. */
export async function newestWith(
  feature: MissingFeature,
  name: string,
  project: Project,
  moves: PackageMoves,
): Promise<Working | undefined> {
  const all = await olderReleases(name, project, moves);
  const first = await firstWorthTrying(feature, name, all, project, moves);
  if (first === undefined) return undefined;
  const later = all.slice(first);
  const releases = later.length <= MOST_RELEASES ? later : lastOfEachSeries(later);
  let best: Working | undefined;
  for (let [low, high] = [0, releases.length - 1]; low <= high; ) {
    const middle = (low + high) >> 1;
    const release = releases[middle];
    const found =
      release && (await moves.attempt(() => tryAlone(feature, name, release, project, moves.python)));
    if (typeof found === 'object') best = found;
    // One that cannot be installed or imported is most likely too old for this Python.
    if (found === 'lacks') high = middle - 1;
    else low = middle + 1;
  }
  return best;
}

/** Reading one or two archives spares the installs for a name that the library never had. */
async function firstWorthTrying(
  feature: MissingFeature,
  name: string,
  releases: readonly Release[],
  { step }: Project,
  { search, python }: PackageMoves,
): Promise<number | undefined> {
  const date = search.date ?? '9999';
  const currentOn = (day: string): number =>
    Math.max(
      0,
      releases.findLastIndex(({ time }) => time !== null && time.slice(0, 10) <= day),
    );
  // A notebook's date is often that of a later commit.
  for (const at of new Set([Math.min(currentOn(date), currentOn(ASSUMED_DAY)), currentOn(date)])) {
    const release = releases[at];
    const archive = release && archiveFor(release, fullVersion(python));
    if (archive && (await codeMatches(name, archive, patternFor(feature), step))) return at;
  }
  return undefined;
}

/** Installs the release by itself, with the dependencies of the year after it or after this Python came out. */
async function tryAlone(
  feature: MissingFeature,
  name: string,
  { version, time }: Release,
  { step, installed }: Project,
  python: string,
): Promise<Working | 'lacks' | 'broken'> {
  const since = Math.max(...[time, releaseDay(python)].map((day) => Date.parse(day ?? '') || 0));
  const before = time === null ? undefined : new Date(since + YEAR_MS).toISOString();
  const wanted = { python, before, day: undefined, lenient: false, keep: [], source: 'index' } as const;
  const install = async (others: readonly string[]): Promise<{ lock: string; presence: Presence }> => {
    const { lock } = await lockFor({ ...wanted, lines: [`${name}==${version}`, ...others] }, step);
    const environment = await step.install(LOCK_FILE, lockText({ ...parseLock(lock), uncompiled: true }));
    return { lock, presence: await presenceIn(environment, feature) };
  };
  const alone = await install([]);
  const undeclared = OFTEN_UNDECLARED.filter((each) => installed.has(each));
  const { lock, presence } =
    alone.presence === 'broken' ? await install([...undeclared, WITH_PKG_RESOURCES]) : alone;
  step.log(
    `${name} ${version} ${presence === 'broken' ? 'cannot be imported for' : presence} ${describeFeature(feature)}`,
  );
  return presence === 'has' ? { version, beside: versionsIn(lock) } : presence;
}

/** Those before the installed one that install on this Python without a compiler, oldest first. */
export async function olderReleases(
  name: string,
  { installed }: Project,
  moves: PackageMoves,
): Promise<Release[]> {
  const version = installed.get(name);
  if (version === undefined) return [];
  const all = await moves.finder().likelyReleases(name);
  const isCompiled = all.some(({ compiled }) => compiled);
  const installs = (release: Release): boolean => {
    const archive = archiveFor(release, fullVersion(moves.python));
    return !!archive && (isWheel(archive) || !isCompiled);
  };
  return all.filter((each) => compareVersions(each.version, version) < 0 && installs(each)).reverse();
}

/** `releases` are oldest first. */
export function lastOfEachSeries(releases: readonly Release[]): Release[] {
  return releases.filter(({ version }, at) => minorOf(version) !== minorOf(releases[at + 1]?.version ?? ''));
}

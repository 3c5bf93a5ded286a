// Fixer, the last resort: holds a package back to the newest release that still has what the code needs.

import {
  ASSUMED_DAY,
  archiveFor,
  codeMatches,
  compareVersions,
  fullVersion,
  history,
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
import type { Failure, Fix } from '../fixers/fixer.js';
import type { MissingFeature } from '../probe.js';
import type { Project } from '../project.js';
import type { PackageMove } from './package-changes.js';
import type { PackageMoves } from './package-moves.js';
import { describeFeature, patternFor, presenceIn, removedFeatures } from './removed-features.js';

/** A release that has the feature, and the versions of the packages with which it was seen to work. */
interface Working {
  readonly version: string;
  readonly beside: ReadonlyMap<string, string>;
}

const BUILT_FOR_NUMPY_1 =
  /numpy\.dtype size changed|compiled using NumPy 1\.x|numpy\.core\.multiarray failed to import|_ARRAY_API not found/;
/** Of a package with more releases, only the last of each series is tried. */
const MOST_RELEASES = 16;
const YEAR_MS = 365 * 24 * 3600 * 1000;

export async function* heldBackPackages(failure: Failure): AsyncIterable<Fix> {
  const { message, project, probe } = failure;
  const moves = project.packages;
  if (!moves || moves.isOld) return;
  const [library] = (await probe.libraryFailure()).libraries.slice(-1);

  if (BUILT_FOR_NUMPY_1.test(message)) {
    const last = (await olderReleases('numpy', project, moves)).findLast(({ version }) =>
      version.startsWith('1.'),
    );
    const reason = `${library ?? 'a library'} was compiled for numpy 1`;
    const feature = { name: 'numpy', kind: 'name' } as const;
    if (last) yield* holdBack(failure, moves, { name: 'numpy', atMost: last.version, reason }, feature, [[]]);
    return;
  }
  for (const feature of await removedFeatures(failure)) {
    const name = moves.packageOf(feature.name, project.installed);
    const working =
      name !== undefined &&
      (await moves.once(['newest', feature, project.installed.get(name)], () =>
        newestWith(feature, name, project, moves),
      ));
    if (!working) continue;
    const user = library === undefined || feature.name.startsWith(`${library}.`) ? 'the code' : library;
    const reason = `${user} uses ${describeFeature(feature)}, which later releases do not have, and no edit replaced it`;
    // A release rarely says which later versions of its dependencies are too new for it.
    const limitsFor = (names: Iterable<string>): string[] =>
      [...names].flatMap((each) => {
        const [major, minor = 0] = working.beside.get(each)?.match(/\d+/g) ?? [];
        return each === name || major === undefined ? [] : `${each}<${major}.${Number(minor) + 1}`;
      });
    const limits = [[], ['numpy'], history().firstWheels.keys(), working.beside.keys()].map(limitsFor);
    yield* holdBack(failure, moves, { name, atMost: working.version, reason }, feature, limits);
  }
}

/** Takes the first of `limits` under which the feature is there. */
async function* holdBack(
  { code }: Failure,
  moves: PackageMoves,
  move: PackageMove,
  feature: MissingFeature,
  limits: readonly (readonly string[])[],
): AsyncIterable<Fix> {
  let problem = '';
  for (const lines of new Map(limits.map((each) => [each.join(), each])).values()) {
    const applied = await moves.apply(code.setup, move, lines);
    const presence =
      typeof applied === 'object' &&
      (await moves.once(['presence', applied.changes.lock, feature], () =>
        moves.attempt(() => presenceIn(applied.environment, feature)),
      ));
    if (typeof applied === 'object' && presence === 'has') {
      const reason = `${move.name} is held back to ${move.atMost}: ${move.reason}`;
      return yield { code: code.withSetup(applied.changes), reason };
    }
    problem = typeof applied === 'string' ? applied : 'it cannot be imported beside the other packages';
  }
  moves.noteFailure(move.name, `${move.atMost} is needed since ${move.reason}, but ${problem}`);
}

/** Bisects the releases between the code's time and the installed one. */
async function newestWith(
  feature: MissingFeature,
  name: string,
  project: Project,
  moves: PackageMoves,
): Promise<Working | undefined> {
  const all = await olderReleases(name, project, moves);
  const first = await firstWorthTrying(feature, name, all, project, moves);
  if (first === undefined) return undefined;
  const later = all.slice(first);
  const releases = later.filter(
    ({ version }, at) =>
      later.length <= MOST_RELEASES || minorOf(version) !== minorOf(later[at + 1]?.version ?? ''),
  );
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
  { step }: Project,
  python: string,
): Promise<Working | 'lacks' | 'broken'> {
  const since = Math.max(...[time, releaseDay(python)].map((day) => Date.parse(day ?? '') || 0));
  const before = time === null ? undefined : new Date(since + YEAR_MS).toISOString();
  const wanted = { python, before, day: undefined, lenient: false, keep: [], source: 'index' } as const;
  const { lock } = await lockFor({ ...wanted, lines: [`${name}==${version}`] }, step);
  const environment = await step.install(LOCK_FILE, lockText({ ...parseLock(lock), uncompiled: true }));
  const presence = await presenceIn(environment, feature);
  step.log(
    `${name} ${version} ${presence === 'broken' ? 'cannot be imported for' : presence} ${describeFeature(feature)}`,
  );
  return presence === 'has' ? { version, beside: versionsIn(lock) } : presence;
}

/** Those before the installed one that install on this Python without a compiler, oldest first. */
async function olderReleases(name: string, { installed }: Project, moves: PackageMoves): Promise<Release[]> {
  const version = installed.get(name);
  if (version === undefined) return [];
  const all = await moves.finder().stableReleases(name);
  const isCompiled = all.some(({ compiled }) => compiled);
  const installs = (release: Release): boolean => {
    const archive = archiveFor(release, fullVersion(moves.python));
    return !!archive && (isWheel(archive) || !isCompiled);
  };
  return all.filter((each) => compareVersions(each.version, version) < 0 && installs(each)).reverse();
}

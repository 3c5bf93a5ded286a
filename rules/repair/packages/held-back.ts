// Fixer, the last resort: holds a package back to a release that still has what the code needs.

import { history, type Release } from '../../python/index.js';
import type { Failure, Fix } from '../fixers/fixer.js';
import type { MissingFeature } from '../probe.js';
import {
  lastOfEachSeries,
  newestWith,
  olderReleases,
  WITH_PKG_RESOURCES,
  YEAR_MS,
} from './older-releases.js';
import type { PackageMove } from './package-changes.js';
import type { PackageMoves } from './package-moves.js';
import { describeFeature, presenceIn, removedFeatures } from './removed-features.js';
import { sourcesOfValues } from './value-sources.js';

/** Lists of further requirements, which are tried in turn. */
type Limits = readonly (readonly string[])[];

const BUILT_FOR_NUMPY_1 =
  /numpy\.dtype size changed|compiled using NumPy 1\.x|numpy\.core\.multiarray failed to import|_ARRAY_API not found/;
/** The exceptions by which a change in a library's behaviour shows. */
const FROM_A_CHANGE = /^(Value|Type|Attribute|Key|Index|Overflow|\w*Casting|UFuncType)Error$/;
/** A library counts as unmaintained if it is this much older than the package under it. */
const UNMAINTAINED_MS = 2 * YEAR_MS;

/** Each of these releases removed many names. */
const OLDER_NUMPY: Limits = ['numpy<2', 'numpy<1.24'].map((line) => [line, WITH_PKG_RESOURCES]);

/** An old release of these works only with the libraries of its time. */
const TIED_TO_LARGE_ONES = ['seaborn', 'keras', 'patsy', 'ipython', 'ipykernel', 'joblib'];

export async function* heldBackPackages(failure: Failure): AsyncIterable<Fix> {
  const { message, project, probe } = failure;
  const moves = project.packages;
  if (!moves || moves.isOld) return;
  const { libraries } = await probe.libraryFailure();
  const outermost = libraries.at(-1);

  if (BUILT_FOR_NUMPY_1.test(message)) {
    const last = (await olderReleases('numpy', project, moves)).findLast(({ version }) =>
      version.startsWith('1.'),
    );
    const move = {
      name: 'numpy',
      atMost: last?.version,
      reason: `${outermost ?? 'a library'} was compiled for numpy 1`,
    };
    if (last) yield* holdBack(failure, moves, move, { name: 'numpy', kind: 'name' }, [[]]);
    return;
  }
  const features = await removedFeatures(failure);
  for (const feature of features) yield* forFeature(failure, moves, feature, outermost);
  if (!moves.hasTimeToGuess()) return;
  if (features.length === 0 && FROM_A_CHANGE.test(failure.type))
    yield* forOldLibrary(failure, moves, libraries);
  const called = features[0]?.name.split('.')[0] ?? outermost;
  if (called !== undefined && (features.length > 0 || FROM_A_CHANGE.test(failure.type)))
    yield* forChangedLibrary(failure, moves, called);
  // What a library returns may have changed, which shows only where the value is used.
  const sources = FROM_A_CHANGE.test(failure.type) ? sourcesOfValues(failure) : [];
  const source = sources.find((module) => smallPackageOf(module, failure, moves));
  if (source !== undefined && source !== called) yield* forChangedLibrary(failure, moves, source);
}

async function* forFeature(
  failure: Failure,
  moves: PackageMoves,
  feature: MissingFeature,
  library: string | undefined,
): AsyncIterable<Fix> {
  const { project } = failure;
  const name = moves.packageOf(feature.name, project.installed);
  // An older release was taken for it before, and that did not help.
  const isHeld = failure.code.setup.packages?.some(({ reason }) => reason.includes(describeFeature(feature)));
  if (name === undefined || isHeld) return;
  const working = await moves.once(['newest', feature, project.installed.get(name)], () =>
    newestWith(feature, name, project, moves),
  );
  if (!working) return;
  const user = library === undefined || feature.name.startsWith(`${library}.`) ? 'the code' : library;
  const reason = `${user} uses ${describeFeature(feature)}, which later releases do not have, and no edit replaced it`;
  // A release rarely says which later versions of its dependencies are too new for it.
  const limitsFor = (names: Iterable<string>): string[] =>
    [...names].flatMap((each) => {
      const [major, minor = 0] = working.beside.get(each)?.match(/\d+/g) ?? [];
      return each === name || major === undefined ? [] : `${each}<${major}.${Number(minor) + 1}`;
    });
  const limits = [
    [],
    ...[[], ['numpy'], [...history().firstWheels.keys()]].map((names) => [...names, 'setuptools']),
    working.beside.keys(),
  ].map(limitsFor);
  // A release that was tried without numpy may still use it where it is there.
  const optional = working.beside.has('numpy') || !project.installed.has('numpy') ? [] : OLDER_NUMPY;
  const move = { name, atMost: working.version, reason };
  yield* holdBack(failure, moves, move, feature, [...limits, ...optional]);
}

/**
 * An unmaintained library fails, and the exception names nothing to look for. Only a run shows whether an older
 * release of the package under it helps, so just two are tried. The search drops one that does not.
 */
async function* forOldLibrary(
  failure: Failure,
  moves: PackageMoves,
  libraries: readonly string[],
): AsyncIterable<Fix> {
  const { code, type, project } = failure;
  const { installed } = project;
  const isLarge = (library: string): boolean =>
    history().firstWheels.has(moves.packageOf(library, installed) ?? '');
  const small = libraries.findLast((library) => !isLarge(library));
  if (small === undefined) return;
  // numpy's compiled functions leave no frame.
  const module = libraries.slice(0, libraries.indexOf(small)).findLast(isLarge) ?? 'numpy';
  const name = moves.packageOf(module, installed) ?? module;
  const [then, now] = [
    await moves.releaseDayOf(small, installed),
    await moves.releaseDayOf(module, installed),
  ];
  if (!then || !now || Date.parse(now) - Date.parse(then) < UNMAINTAINED_MS) return;

  const series = lastOfEachSeries(await olderReleases(name, project, moves)).map(({ version }) => version);
  const major = `${installed.get(name)?.split('.')[0]}.`;
  const nearer = series.findLast((version) => !version.startsWith(major)) ?? series[series.length >> 1];
  const isHeld = code.setup.packages?.some((each) => each.name === name && each.atMost !== undefined);
  const reason = `${small}, which is from ${then}, raises ${type} with today's ${name}`;
  for (const atMost of new Set(isHeld ? [series[0]] : [nearer, series[0]]))
    if (atMost !== undefined)
      yield* holdBack(failure, moves, { name, atMost, reason }, { name: module, kind: 'name' }, [
        [],
        ['numpy<2'],
      ]);
}

/**
 * A small library that the code uses has changed since. Its release of that date often runs beside today's large
 * ones. If it does not, the oldest that does is the most like it.
 */
async function* forChangedLibrary(failure: Failure, moves: PackageMoves, module: string): AsyncIterable<Fix> {
  const { project, type } = failure;
  const { date } = moves.search;
  const name = smallPackageOf(module, failure, moves);
  if (!date || name === undefined) return;
  const releases = await olderReleases(name, project, moves);
  const at = releases.findLastIndex(({ time }) => time !== null && time.slice(0, 10) <= date);
  const released = await moves.releaseDayOf(module, project.installed);
  if (at < 0 || (released !== undefined && released <= date)) return;
  const attempt = async (release: Release | undefined, which: string): Promise<Fix | undefined> => {
    const reason = `the code raises ${type} with today's release, and this one is ${which}`;
    const move = { name, atMost: release?.version, reason };
    const limits = [[], [WITH_PKG_RESOURCES]];
    const fix = await tryHoldingBack(failure, moves, move, { name: module, kind: 'name' }, limits);
    if (typeof fix === 'object') return fix;
    project.step.log(`${name} ${release?.version} is passed over: ${fix}`);
    return undefined;
  };
  let oldest = await attempt(releases[at], 'of its date');
  const later = oldest ? [] : lastOfEachSeries(releases.slice(at + 1));
  for (let [low, high] = [0, later.length - 1]; low <= high && moves.hasTimeToGuess(); ) {
    const middle = (low + high) >> 1;
    const fix = await attempt(later[middle], 'the nearest to its date that can be imported');
    oldest = fix ?? oldest;
    if (fix) high = middle - 1;
    else low = middle + 1;
  }
  if (oldest) yield oldest;
}

function smallPackageOf(module: string, { project }: Failure, moves: PackageMoves): string | undefined {
  const name = moves.packageOf(module, project.installed) ?? '';
  const isLarge = history().firstWheels.has(name) || TIED_TO_LARGE_ONES.includes(name);
  return project.installed.has(name) && !isLarge ? name : undefined;
}

/** If it cannot be done, the report says why. */
async function* holdBack(
  failure: Failure,
  moves: PackageMoves,
  move: PackageMove,
  feature: MissingFeature,
  limits: Limits,
): AsyncIterable<Fix> {
  const fix = await tryHoldingBack(failure, moves, move, feature, limits);
  if (typeof fix === 'object') yield fix;
  else moves.noteFailure(move.name, `${move.atMost} is needed since ${move.reason}, but ${fix}`);
}

/** Takes the first of `limits` under which the feature is there. Gives the reason if there is none. */
async function tryHoldingBack(
  { code }: Failure,
  moves: PackageMoves,
  move: PackageMove,
  feature: MissingFeature,
  limits: Limits,
): Promise<Fix | string> {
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
      return { code: code.withSetup(applied.changes), reason };
    }
    problem = typeof applied === 'string' ? applied : 'it cannot be imported beside the other packages';
  }
  return problem;
}

// A release's files: which of them a given Python can install on Linux, x86-64.

import { history } from '../history.js';
import { satisfies } from '../locking/versions.js';
import { canonicalName } from '../package-name.js';
import type { DatedRelease } from './release-dates.js';

export type Archive = {
  readonly filename: string;
  readonly size: number | null;
  readonly uploaded: string | null;
  readonly requiresPython: string;
};

export type Release = DatedRelease & {
  /** It has a platform-specific wheel, so it contains compiled code. */
  readonly compiled: boolean;
  /** Its files that could be installed on Linux. */
  readonly archives: readonly Archive[];
};

const WHEEL = /^[\w.]+-([\w.!+]+)(?:-\d\w*)?-([\w.]+)-([\w.]+)-([\w.]+)\.whl$/;
const SOURCE = /^([\w.!+-]+)\.(?:tar\.gz|tgz|tar\.bz2|zip)$/;
const LINUX = /(^|\.)(any|linux_x86_64|manylinux(1|2010|2014|_2_([12]?\d|3[01]))_x86_64)(\.|$)/;
/** A compiled package with more bytes of source takes minutes to build, and usually fails with today's tools. */
const LARGE_SOURCE = 700_000;
/** No file system would take a longer one. */
const LONGEST_NAME = 255;

export function readFilename(name: string, filename: string): { version: string } | undefined {
  if (filename.length > LONGEST_NAME) return undefined;
  const version = WHEEL.exec(filename)?.[1];
  if (version !== undefined) return { version };
  const stem = SOURCE.exec(filename)?.[1] ?? '';
  const dash = [...stem.matchAll(/-/g)].find(({ index }) => canonicalName(stem.slice(0, index)) === name);
  return dash && { version: stem.slice(dash.index + 1) };
}

export function isForLinux(filename: string): boolean {
  return SOURCE.test(filename) || LINUX.test(WHEEL.exec(filename)?.[4] ?? '');
}

export function isWheel({ filename }: Archive): boolean {
  return filename.endsWith('.whl');
}

/** A wheel if there is one, and else the source. `python` is a full version. */
export function archiveFor({ archives }: Release, python: string): Archive | undefined {
  const allowed = archives.filter(({ requiresPython }) => satisfies(python, requiresPython));
  const wheels = allowed.filter(({ filename }) => supportsPython(filename, python));
  return (
    wheels.find(({ filename }) => !filename.endsWith('-any.whl')) ??
    wheels[0] ??
    allowed.find(({ filename }) => /\.t(ar\.)?gz$/.test(filename)) ??
    allowed.find((archive) => !isWheel(archive))
  );
}

/** Like `archiveFor`, but rejects a source that is unlikely to build. `all` are the package's releases, highest first. */
export function buildableArchiveFor(
  name: string,
  release: Release,
  all: readonly Release[],
  python: string,
): Archive | undefined {
  const archive = archiveFor(release, python);
  if (!archive || isWheel(archive)) return archive;
  // It has Linux wheels, but only for other Pythons.
  const hasOtherWheels = release.archives.some(({ filename }) => /linux.*\.whl$/.test(filename));
  const isLarge = ({ archives }: Release): boolean =>
    archives.some((each) => !isWheel(each) && (each.size ?? LARGE_SOURCE) >= LARGE_SOURCE);
  // A large package's first releases were small, but are just as hard to build.
  const firstCompiled = all.findLast(({ compiled }) => compiled);
  // Until a package's first compiled release, one wheel for all platforms shows that there is nothing to compile.
  const untilCompiled = firstCompiled
    ? all.slice(all.indexOf(firstCompiled) + 1, all.indexOf(release) + 1)
    : [];
  const isPure = untilCompiled.some(({ archives }) => archives.some(isWheel));
  const isHardToBuild = firstCompiled && !isPure && (isLarge(release) || isLarge(firstCompiled));
  return (hasOtherWheels || isHardToBuild) && !history().buildable.has(name) ? undefined : archive;
}

/** The source of a release that has no wheel for Linux at all, however hard it may be to build. */
export function sourceOnlyArchiveFor(release: Release, python: string): Archive | undefined {
  return release.archives.some(isWheel) ? undefined : archiveFor(release, python);
}

function supportsPython(filename: string, python: string): boolean {
  const [, , pythons = '', abis = ''] = WHEEL.exec(filename) ?? [];
  const [major = '', minor = ''] = python.split('.');
  const own = `cp${major}${minor}`;
  const abi = own + (major === '2' ? 'mu' : Number(minor) < 8 ? 'm' : '');
  return pythons.split('.').some((tag) => {
    const [, kind, tagMajor, tagMinor = ''] = /^(py|cp)(\d)(\d*)$/.exec(tag) ?? [];
    if (tagMajor !== major || Number(tagMinor) > Number(minor)) return false;
    return abis
      .split('.')
      .some((each) => each === abi || each === 'abi3' || (each === 'none' && (kind === 'py' || tag === own)));
  });
}

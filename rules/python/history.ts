// Reading history.yaml: CPython's release dates, and corrections for old packages.

import { parse } from 'yaml';
import { readPackFile } from '../../src/index.js';
import { parseRequirement, type Requirement } from './locking/requirement.js';
import { compareVersions } from './locking/versions.js';

export const HISTORY_FILE = new URL('./history.yaml', import.meta.url);

interface History {
  /** For each minor version, oldest first: the release date of each patch. */
  readonly cpython: ReadonlyMap<string, readonly string[]>;
  /** For each package and Python version: the first release that has wheels for it. */
  readonly firstWheels: ReadonlyMap<string, ReadonlyMap<string, string>>;
  readonly undeclared: readonly (readonly [releases: Requirement, needs: readonly string[]])[];
  readonly buildable: ReadonlySet<string>;
  readonly backports: ReadonlySet<string>;
  readonly successors: ReadonlySet<string>;
}

/** Nothing older has Linux wheels and an installer that still works. */
export const OLDEST_PYTHON_3 = '3.5';

let known: History | undefined;

export function history(): History {
  if (!known) {
    const file: Record<'cpython' | 'first_wheels', Record<string, string>> &
      Record<'buildable' | 'backports' | 'successors', string> & { undeclared: Record<string, string[]> } =
      parse(readPackFile(HISTORY_FILE));
    const words = (text: string): string[] => text.trim().split(/\s+/);
    const pairs = (text: string): Map<string, string> =>
      new Map([...text.matchAll(/(\S+)=(\S+)/g)].map(([, python = '', first = '']) => [python, first]));
    known = {
      cpython: new Map(Object.entries(file.cpython).map(([minor, days]) => [minor, words(days)])),
      firstWheels: new Map(Object.entries(file.first_wheels).map(([name, text]) => [name, pairs(text)])),
      undeclared: Object.entries(file.undeclared).flatMap(([line, needs]) => {
        const releases = parseRequirement(line);
        return releases ? [[releases, needs] as const] : [];
      }),
      buildable: new Set(words(file.buildable)),
      backports: new Set(words(file.backports)),
      successors: new Set(words(file.successors)),
    };
  }
  return known;
}

/** `3.6` of `3.6.3`. */
export function minorOf(version: string): string {
  return version.split('.').slice(0, 2).join('.');
}

/** Adds the last known patch number to a version that has none. */
export function fullVersion(version: string): string {
  const patches = history().cpython.get(version)?.length ?? 1;
  return version === minorOf(version) ? `${version}.${patches - 1}` : version;
}

export function releaseDay(version: string): string | undefined {
  return history().cpython.get(minorOf(version))?.[Number(version.split('.')[2] ?? 0)];
}

/** The supported Python 3 versions released by a date, newest first. If there is none, the oldest supported. */
export function pythonsReleasedBy(day: string): string[] {
  const out = [...history().cpython].flatMap(([minor, [first = '']]) =>
    first <= day && compareVersions(minor, OLDEST_PYTHON_3) >= 0 ? minor : [],
  );
  return out.length > 0 ? out.reverse() : [OLDEST_PYTHON_3];
}

/** The CodeModernization study's choice: the minor version of the latest release by a date, even an old line's patch. */
export function lastReleasedPython(day: string): string {
  const releases = [...history().cpython].flatMap(([minor, days]) =>
    minor.startsWith('3.') ? days.filter((each) => each <= day).map((each) => ({ minor, day: each })) : [],
  );
  const last = releases.reduce((a, b) => (b.day >= a.day ? b : a), { minor: OLDEST_PYTHON_3, day: '' });
  return last.minor;
}

/** The newest Python for which all of the well-known packages among the pins have wheels. */
export function pythonForPins(pins: ReadonlyMap<string, string>): string | undefined {
  const newest = [...history().firstWheels].flatMap(([name, firsts]) => {
    const version = pins.get(name);
    if (version === undefined) return [];
    return [...firsts].findLast(([, first]) => compareVersions(first, version) <= 0)?.[0] ?? OLDEST_PYTHON_3;
  });
  return newest.sort(compareVersions)[0];
}

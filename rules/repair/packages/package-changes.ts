// What was done to a notebook's packages: the entries of `packages` in repair.json, and their words in the report.

import { compareVersions } from '../../python/index.js';

/** A change to the lock that a version of the notebook has. */
export interface PackageMove {
  readonly name: string;
  /** The newest version that will do, if the package is held back. */
  readonly atMost?: string | undefined;
  readonly reason: string;
}

export interface PackageChange {
  /** `failed`: it could not be resolved, built or installed. */
  readonly action: 'added' | 'held_back' | 'failed';
  readonly name: string;
  /** In the final lock. Null if it is not there. */
  readonly version: string | null;
  /** How it was chosen, or why it failed. */
  readonly reason: string;
}

type Versions = ReadonlyMap<string, string>;

/** The moves themselves, and then every other package that they took to an older version. */
export function changesBy(moves: readonly PackageMove[], before: Versions, after: Versions): PackageChange[] {
  const own = moves.map(
    ({ name, atMost, reason }): PackageChange => ({
      action: atMost === undefined ? 'added' : 'held_back',
      name,
      version: after.get(name) ?? null,
      reason,
    }),
  );
  const names = [...new Set(moves.map(({ name }) => name))];
  const others = [...after].flatMap(([name, version]): PackageChange | [] => {
    const was = before.get(name);
    return was === undefined || names.includes(name) || compareVersions(version, was) >= 0
      ? []
      : {
          action: 'held_back',
          name,
          version,
          reason: `for the sake of ${names.join(' and ')}, in place of ${was}`,
        };
  });
  return [...own, ...others];
}

export function describePackageChange({ action, name, version, reason }: PackageChange): string {
  if (action === 'failed') return `${name} could not be installed: ${reason}`;
  return action === 'added'
    ? `added ${name} ${version}: ${reason}`
    : `held ${name} back to ${version}: ${reason}`;
}

/** For a headline. Empty if nothing is held back. */
export function describeHeldBack(changes: readonly PackageChange[]): string {
  const held = new Set(
    changes.flatMap(({ action, name, version }) => (action === 'held_back' ? `${name} ${version}` : [])),
  );
  return held.size > 0 ? `, on older packages than today's (${[...held].join(', ')})` : '';
}

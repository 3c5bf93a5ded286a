// The versions that a project's own files ask for, as evidence of what its code ran on.

import { history } from '../history.js';
import { knownPackages } from '../packages.js';
import type { DeclaredPackage } from '../project-files/declared-packages.js';
import { isReleasedBy, type Releases } from '../releases/releases.js';
import { exactVersion, isPreRelease, satisfies } from './versions.js';

export interface DeclaredPin {
  readonly name: string;
  readonly version: string;
  /** When it was released. */
  readonly day: string;
  readonly file: string;
}

/**
 * For each of `names` whose version the project limits, the highest release within that limit. One from after
 * `day` is left out, since the file must have been changed after the code last ran.
 */
export async function declaredPins(
  declared: readonly DeclaredPackage[],
  names: readonly string[],
  day: string | undefined,
  releases: Releases,
): Promise<DeclaredPin[]> {
  const pins: DeclaredPin[] = [];
  for (const { name: written, specifier, file } of declared) {
    const name = names.includes(written) ? written : (knownPackages().replaced.get(written) ?? written);
    if (!names.includes(name) || !/<|==|~=/.test(specifier)) continue;
    const isExact = exactVersion(specifier) !== undefined;
    const { version, time } =
      (await releases.installable(name))?.find(
        (each) =>
          satisfies(each.version, specifier) &&
          isReleasedBy(each.time, day) &&
          (isExact || !(each.yanked || isPreRelease(each.version))),
      ) ?? {};
    if (version && time) pins.push({ name, version, day: time.slice(0, 10), file });
  }
  return pins;
}

/** When the newest of the pins came out. Only a pin of a large library that is released often says that much. */
export function dayOfPins(pins: readonly DeclaredPin[]): string | undefined {
  if (!pins.some(({ name }) => history().firstWheels.has(name))) return undefined;
  return pins
    .map(({ day }) => day)
    .sort()
    .at(-1);
}

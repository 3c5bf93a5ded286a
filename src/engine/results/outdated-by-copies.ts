// A step can read a copy in a way that its pipeline does not show: through a link, or by a path in a table.
// Then it may have seen the file before this build replaced it, and the build has to look again.

import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { listingDigest } from '../../store/digest.js';
import { signatureOf, statIfAny } from '../../store/disk/signature.js';
import { absolute, realPathOf } from '../../store/project.js';
import type { Build } from '../build-state.js';
import type { Copies } from './copy-to.js';

export interface SeenSource {
  readonly path: string;
  readonly signature: number | undefined;
  /** Undefined for what was not a folder, and empty for a folder whose names did not matter. */
  readonly listing: string | undefined;
}

/** The sources that this build saw, or `assumed` to be unchanged, and that one of its copies has changed since. */
export function outdatedByCopies(
  { sources, project }: Build,
  copies: Copies,
  assumed: () => Iterable<SeenSource>,
): string[] {
  const changed = new Set<string>();
  for (const to of copies.changed)
    for (let path = realPathOf(absolute(project, to)); path !== '/'; path = dirname(path)) changed.add(path);
  if (changed.size === 0) return [];

  const isOutdated = ({ path, signature, listing }: SeenSource): boolean => {
    const full = absolute(project, path);
    if (listing === '' || signatureOf(statIfAny(full)) === signature || !changed.has(realPathOf(full)))
      return false;
    return listing === undefined || listingDigest(readdirSync(full, { withFileTypes: true })) !== listing;
  };
  const seen = [...sources.observations].map(([path, { kind, signature, listing = '' }]) => ({
    path,
    signature,
    listing: kind === 'folder' ? listing : undefined,
  }));
  return [...seen, ...assumed()].filter(isOutdated).map(({ path }) => path);
}

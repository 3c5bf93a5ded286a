// A step can read a copy in a way that its pipeline does not show: through a link, or by a path in a table.
// Then it may have seen the file before this build replaced it, and the build has to look again.

import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { listingDigest } from '../../store/digest.js';
import { signatureOf, statIfAny } from '../../store/disk/signature.js';
import { absolute, realPathOf } from '../../store/project.js';
import type { Build } from '../build-state.js';
import { MARK_LENGTH } from '../fast-path/snapshot.js';

/** The paths at which the build rests on something that one of its copies has changed. */
export function outdatedByCopies({ copies, sources, project, precedent }: Build): string[] {
  const changed = new Set<string>();
  for (const to of copies.changed)
    for (let path = realPathOf(absolute(project, to)); path !== '/'; path = dirname(path)) changed.add(path);
  if (changed.size === 0) return [];

  /** `listing` is undefined for what was not a folder, and empty for one whose names did not matter. */
  const isOutdated = (path: string, signature: number | undefined, listing: string | undefined): boolean => {
    const full = absolute(project, path);
    if (listing === '' || signatureOf(statIfAny(full)) === signature || !changed.has(realPathOf(full)))
      return false;
    return listing === undefined || listingDigest(readdirSync(full, { withFileTypes: true })) !== listing;
  };
  const seen = [...sources.observations].filter(([path, { kind, signature, listing = '' }]) =>
    isOutdated(path, signature, kind === 'folder' ? listing : undefined),
  );
  const { paths = [], marks = '', signatures = [] } = precedent?.snapshot ?? {};
  const carried = paths.slice(0, marks.length / MARK_LENGTH).filter((path, index) => {
    const mark = marks.slice(index * MARK_LENGTH, (index + 1) * MARK_LENGTH);
    const isUnread = /[x-]$/.test(mark) && precedent?.readers[index] === '';
    return (
      !isUnread &&
      isOutdated(path, signatures[index], /[/d]$/.test(mark) ? mark.slice(0, -1).trim() : undefined)
    );
  });
  return [...seen.map(([path]) => path), ...carried];
}

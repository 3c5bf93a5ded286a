// Which sources are no longer as the builds saw them. It goes by content and by names, so that a touch, or a
// build's own writing, starts nothing.

import type { Stats } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { isClutter } from '../../pipeline/glob.js';
import { digestFile, isExecutable } from '../../store/digest.js';
import { namesIn } from '../../store/disk/files.js';
import { FileClock, signatureOf, statIfAny, UNSURE } from '../../store/disk/signature.js';
import { absolute, type Project } from '../../store/project.js';
import type { Observation } from '../../store/working-copy/sources.js';

/** For each source, what was seen of it by the builds whose steps still stand. */
export type Seen = Map<string, readonly Observation[]>;

export class SourceChanges {
  private readonly clock = new FileClock(undefined);
  /** The signatures of paths that were found unchanged. */
  private readonly checked = new Map<string, number>();

  constructor(
    private readonly project: Project,
    private readonly seen: Seen,
  ) {}

  async among(paths: Iterable<string>): Promise<string[]> {
    const changed: string[] = [];
    for (const path of paths) {
      const full = absolute(this.project, path);
      const stats = statIfAny(full);
      const signature = this.clock.trustedSignature(stats, Date.now());
      if (signature !== UNSURE && signature === this.checked.get(path)) continue;
      const doubtful = this.seen.get(path)?.filter((each) => each.signature !== signatureOf(stats)) ?? [];
      if (doubtful.length === 0) continue;
      const verdicts = await Promise.all(doubtful.map((each) => this.differs(full, stats, each)));
      if (verdicts.includes(true)) changed.push(path);
      else this.checked.set(path, signature);
    }
    return changed;
  }

  private async differs(
    full: string,
    stats: Stats | undefined,
    { kind, digest, entries, executable }: Observation,
  ): Promise<boolean> {
    const { project } = this;
    if (!stats || kind === 'absent' || stats.isDirectory() !== (kind === 'folder')) return true;
    if (digest !== undefined) {
      const now = await digestFile(full).catch(() => undefined);
      return executable !== isExecutable(stats.mode) || now?.digest !== digest;
    }
    if (!entries) return kind === 'file';
    if ([project.outputs, dirname(project.index)].includes(full)) return false;
    const own = [project.outputs, project.store, dirname(project.index)]
      .filter((folder) => relative(full, dirname(folder)) === '')
      .map((folder) => basename(folder));
    const relevant = (all: readonly string[]): string =>
      all
        .filter((name) => !isClutter(name) && !own.includes(name))
        .sort()
        .join('/');
    return relevant(namesIn(full)) !== relevant(entries.map(({ name }) => name));
  }
}

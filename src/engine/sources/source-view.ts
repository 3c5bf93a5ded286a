// The user's files as one target sees them: with the copies of the targets that it needs, whether or
// not they are on disk yet, and without the copies of its own results.

import type { Dirent } from 'node:fs';
import { join } from '../../pipeline/glob.js';
import type { Target } from '../../pipeline/model.js';
import { isWithin } from '../../pipeline/targets/copy-overlap.js';
import { absolute } from '../../store/project.js';
import type { Observation, Sources } from '../../store/working-copy/sources.js';
import type { Copy } from '../results/copy-paths.js';
import type { Copies } from '../results/copy-to.js';

export type Listed = Pick<Dirent, 'name' | 'isFile' | 'isDirectory' | 'isSymbolicLink'>;

export class SourceView {
  private readonly writers: readonly string[];

  constructor(
    private readonly sources: Sources,
    private readonly copies: Copies,
    private readonly reader: Target | undefined,
  ) {
    this.writers = reader?.after.map(({ target }) => target.name) ?? [];
  }

  /** The result that stands at this path, if one does. */
  copyAt(path: string): Copy | undefined {
    const found = this.writers.length > 0 ? this.copies.at(path, this.writers) : undefined;
    return typeof found === 'object' ? found : undefined;
  }

  kind(path: string): Observation['kind'] {
    const found = this.writers.length > 0 ? this.copies.at(path, this.writers) : undefined;
    if (found === undefined) return this.sources.look(path).kind;
    return typeof found === 'object' ? 'file' : found;
  }

  list(folder: string): readonly Listed[] {
    const entries = this.sources.list(folder);
    const names = this.writers.length > 0 ? this.copies.namesIn(folder, this.writers) : [];
    if (names.length === 0) return entries;
    const merged = new Map<string, Listed>(entries.map((entry) => [entry.name, entry]));
    for (const name of names) {
      const kind = this.kind(join(folder, name));
      if (kind === 'absent') merged.delete(name);
      else if (kind === 'file' || !merged.has(name))
        merged.set(name, {
          name,
          isFile: () => kind === 'file',
          isDirectory: () => kind === 'folder',
          isSymbolicLink: () => false,
        });
    }
    return [...merged.values()];
  }

  /** The target whose copy this file is, if that is the reader itself or one that needs it. */
  laterWriter(path: string): string | undefined {
    const full = absolute(this.sources.project, path);
    return this.reader?.ownCopies.find(
      (copy) => copy.path === full || (isWithin(full, copy.path) && this.copies.wasCopied(path, copy.writer)),
    )?.writer;
  }
}

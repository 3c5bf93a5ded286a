// The user's files as one target sees them: with the copies of the targets that it needs, whether or
// not they are on disk yet, and without the copies of its own results.

import type { Dirent } from 'node:fs';
import type { Where } from '../../errors.js';
import { join } from '../../pipeline/glob.js';
import type { Target } from '../../pipeline/model.js';
import { isWithin } from '../../pipeline/targets/copy-overlap.js';
import type { FileEntry } from '../../store/digest.js';
import { absolute } from '../../store/project.js';
import { type Observation, PLAN, type Sources } from '../../store/working-copy/sources.js';
import type { Step } from '../step.js';

export type Listed = Pick<Dirent, 'name' | 'isFile' | 'isDirectory' | 'isSymbolicLink'>;

/** One file of a result, and where `copy_to` puts it. */
export interface Copy {
  readonly step: Step;
  readonly file: FileEntry;
  /** From the project's folder, or absolute. */
  readonly to: string;
  readonly where: Where;
}

/** What this build's `copy_to` has put, or would put, in the project. `writers` are names of targets. */
export interface CopyLookup {
  at(path: string, writers: readonly string[]): Copy | 'folder' | 'absent' | undefined;
  namesIn(folder: string, writers: readonly string[]): string[];
  wasCopied(path: string, target: string): boolean;
}

export class SourceView {
  private readonly writers: readonly string[];

  constructor(
    private readonly sources: Sources,
    private readonly copies: CopyLookup,
    private readonly reader: Target | undefined,
  ) {
    this.writers = reader?.after.map(({ target }) => target.name) ?? [];
  }

  /** The result that `copy_to` puts at this path, if any. */
  copyAt(path: string): Copy | undefined {
    const found = this.writers.length > 0 ? this.copies.at(path, this.writers) : undefined;
    return typeof found === 'object' ? found : undefined;
  }

  kind(path: string): Observation['kind'] {
    const found = this.writers.length > 0 ? this.copies.at(path, this.writers) : undefined;
    if (found === undefined) return this.sources.look(path).kind;
    return typeof found === 'object' ? 'file' : found;
  }

  /** The caller says who else depends on the names. */
  list(folder: string): readonly Listed[] {
    const entries = this.sources.list(folder, PLAN);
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

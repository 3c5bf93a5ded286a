// An item's name may hold a slash, so the folder of `a/b` lies in that of `a`. Their files must not meet there.

import { Fault } from '../../errors.js';
import { foldersAbove } from '../../pipeline/glob.js';
import type { FileEntry } from '../../store/digest.js';
import type { OutputIndex } from '../../store/working-copy/output-index.js';
import { idOf, type Step } from '../step.js';

export class OutputClashes {
  /** For each target, the items whose folders lie below each path. */
  private readonly below = new Map<string, Map<string, Set<string>>>();

  constructor(private readonly rows: OutputIndex) {}

  /** Throws if the files would displace another item's. */
  check({ target, item }: Step, files: readonly FileEntry[]): void {
    if (item === '') return;
    let below = this.below.get(target.name);
    if (!below) {
      if (!item.includes('/') && !this.rows.mayHaveItemsBelow(target.name, item)) return;
      below = new Map();
      this.below.set(target.name, below);
      for (const each of this.rows.items(target.name)) register(below, each);
    }
    register(below, item);
    for (const other of [...foldersAbove(item), ...(below.get(item) ?? [])]) {
      const theirs = this.rows.get(target.name, other)?.files ?? [];
      const [own, others] = [pathsOf(item, files), pathsOf(other, theirs)];
      const clash = firstWithin(own, others) ?? firstWithin(others, own);
      if (clash !== undefined)
        throw new Fault(
          `it and ${idOf({ target, item: other })} both need the path outputs/${target.name}/${clash}. Rename one item, or the output`,
        );
    }
  }
}

function register(below: Map<string, Set<string>>, item: string): void {
  if (!item.includes('/')) return;
  for (const folder of foldersAbove(item)) below.set(folder, (below.get(folder) ?? new Set()).add(item));
}

function pathsOf(item: string, files: readonly FileEntry[]): Set<string> {
  return new Set(files.map(({ path }) => `${item}/${path}`));
}

/** One of `files` that is also one of `paths`, or would have to be a folder above one. */
function firstWithin(paths: ReadonlySet<string>, files: ReadonlySet<string>): string | undefined {
  return [...paths].flatMap((path) => [path, ...foldersAbove(path)]).find((path) => files.has(path));
}

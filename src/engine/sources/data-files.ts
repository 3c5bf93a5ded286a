// The files of `{ path, version }` data, as a step that runs is given them.

import { basename } from 'node:path';
import { join } from '../../pipeline/glob.js';
import { type DataScan, foldersAbove } from './data-scan.js';

/** A file or folder of the data. */
export interface DataPart {
  /** Below the folder or glob that the input names. */
  readonly name: string;
  /** In the step's folder. */
  readonly path: string;
  /** Where it is on this machine. */
  readonly from: string;
  readonly isFolder: boolean;
}

export interface DataFile extends DataPart {
  readonly size: number;
  readonly executable: boolean;
}

export class DataFiles {
  private constructor(
    private readonly top: DataPart,
    readonly files: readonly DataFile[],
    /** The folders that hold more than these files, or a link. */
    private readonly mixed: ReadonlySet<string>,
  ) {}

  /** `from` is the data's place on this machine, and `path` its place in the step's folder. */
  static of(from: string, path: string, scan: DataScan): DataFiles {
    const files = scan.files.map(({ name, size, executable }) => ({
      name: name || basename(from),
      path: join(path, name),
      from: join(from, name),
      isFolder: false,
      size,
      executable,
    }));
    return new DataFiles({ name: '', path, from, isFolder: scan.isFolder }, files, scan.mixed);
  }

  only(kept: ReadonlySet<DataFile>): DataFiles {
    const dropped = this.files.filter((file) => !kept.has(file));
    return new DataFiles(
      this.top,
      this.files.filter((file) => kept.has(file)),
      new Set([...this.mixed, ...dropped.flatMap(({ name }) => foldersAbove(name))]),
    );
  }

  /** The fewest files and folders that hold these files and no others. Folders in `opened` are never one part. */
  parts(opened: readonly string[] = []): DataPart[] {
    const { top } = this;
    if (!top.isFolder) return [...this.files];
    const isWhole = (folder: string): boolean => !this.mixed.has(folder) && !opened.includes(folder);
    if (isWhole('')) return [top];
    const parts = new Map<string, DataPart>();
    for (const file of this.files) {
      const name = foldersAbove(file.name).find(isWhole);
      if (name === undefined) parts.set(file.name, file);
      else parts.set(name, { name, path: join(top.path, name), from: join(top.from, name), isFolder: true });
    }
    return [...parts.values()];
  }
}

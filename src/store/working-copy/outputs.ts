// The outputs/ folder: copies of results for people to use. It is never trusted without a check,
// and only a file that is known to be cmbuild's own is ever deleted or overwritten.

import { lstatSync, renameSync, rmdirSync, type Stats, utimesSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { errorCode } from '../../errors.js';
import { copyChecked } from '../blobs.js';
import { digestFile, type FileEntry, isExecutable, isFolderEntry } from '../digest.js';
import { makeFolder, removeFile } from '../disk/files.js';
import { signatureOf, statIfAny, tickOf, UNSURE } from '../disk/signature.js';
import type { Project } from '../project.js';
import type { PlacedFile } from './output-index.js';

/** Gives the path of a file holding the entry, which may be moved; or undefined if there is none. */
export type Supplier = (entry: FileEntry) => Promise<string | undefined>;

export class Outputs {
  constructor(
    private readonly project: Project,
    private readonly notify: (message: string) => void,
    private readonly signal: AbortSignal,
  ) {}

  folderOf(target: string, item: string): string {
    return item === '' ? `${this.project.outputs}/${target}` : `${this.project.outputs}/${target}/${item}`;
  }

  /** Whether the files are as they were left, by their signatures alone. */
  untouched(folder: string, files: readonly PlacedFile[]): boolean {
    for (const file of files) {
      const stats = statIfAny(`${folder}/${file.path}`, lstatSync);
      if (isFolderEntry(file) ? !stats : signatureOf(stats) !== file.signature) return false;
    }
    return true;
  }

  /** The files with up-to-date signatures if their content is as it was left, or the first that isn't. */
  async verify(folder: string, files: readonly PlacedFile[]): Promise<PlacedFile[] | string> {
    const verified: PlacedFile[] = [];
    for (const file of files) {
      const found = await this.inspect(`${folder}/${file.path}`, [file]);
      if (!found || !holds(found, file)) return `${file.path} was ${found ? 'edited' : 'missing'}`;
      verified.push({ ...file, signature: found.signature });
    }
    return verified;
  }

  /**
   * Makes `folder` hold `wanted` in place of `old`. Gives undefined, having changed nothing, if
   * `supply` lacks a file. `begin` is called before the first change.
   */
  async place(
    folder: string,
    wanted: readonly FileEntry[],
    old: readonly PlacedFile[],
    supply: Supplier,
    begin: () => void,
  ): Promise<PlacedFile[] | undefined> {
    const known = byPath(old);
    const moves: { entry: FileEntry; found: Found | undefined; from: string | undefined }[] = [];
    for (const entry of wanted) {
      const found = await this.inspect(`${folder}/${entry.path}`, known.get(entry.path) ?? []);
      const needed = !isFolderEntry(entry) && !(found && holds(found, entry));
      const from = needed ? await supply(entry) : undefined;
      if (needed && from === undefined) return undefined;
      moves.push({ entry, found, from });
    }

    begin();
    const paths = new Set(wanted.map((entry) => entry.path));
    await this.remove(
      folder,
      old.filter((file) => !paths.has(file.path)),
    );
    const placed: PlacedFile[] = [];
    // One time for all, so that an index is never older than its data.
    const now = Date.now();
    for (const { entry, found, from } of moves) {
      const path = `${folder}/${entry.path}`;
      if (isFolderEntry(entry)) this.clearWay(path.slice(0, -1));
      let signature = found?.signature ?? UNSURE;
      if (from !== undefined) {
        const ours = [entry, ...(known.get(entry.path) ?? [])];
        if (found && !ours.some((file) => file.digest === found.digest)) this.moveAside(path);
        signature = await this.install(from, path, entry, now);
      }
      placed.push({ ...entry, signature });
    }
    return placed;
  }

  /** Removes those of the files that are still as they were left, and folders that this empties. */
  async remove(folder: string, files: readonly PlacedFile[]): Promise<void> {
    for (const [name, versions] of byPath(files)) {
      const path = `${folder}/${name}`;
      if (!name.endsWith('/')) {
        const found = await this.inspect(path, versions);
        if (versions.some((file) => file.digest === found?.digest)) removeFile(path);
        else if (found) this.notify(`${this.shown(path)} is no longer a result, but was edited, so it stays`);
      }
      this.removeEmptyFolders(name.endsWith('/') ? path.slice(0, -1) : dirname(path));
    }
  }

  private async inspect(path: string, known: readonly PlacedFile[]): Promise<Found | undefined> {
    const stats = statIfAny(path, lstatSync);
    if (!stats) return undefined;
    const signature = signatureOf(stats);
    if (path.endsWith('/')) return { digest: '', executable: false, signature };
    if (!stats.isFile()) return { digest: 'not a file', executable: false, signature };
    const same = known.find((file) => file.signature === signature);
    if (same) return same;
    const settled = Date.now() - stats.ctimeMs > tickOf(stats);
    const { digest } = await digestFile(path, undefined, this.signal);
    const trusted = settled || isBackdated(stats) ? signature : UNSURE;
    return { digest, executable: isExecutable(stats.mode), signature: trusted };
  }

  private async install(from: string, path: string, entry: FileEntry, now: number): Promise<number> {
    // A time stamp from before this tick means that an edit within the tick still changes it.
    const past = new Date(now - tickOf(lstatSync(from)) - 1);
    utimesSync(from, past, past);
    this.clearWay(dirname(path));
    try {
      renameSync(from, path);
    } catch (error) {
      if (errorCode(error) !== 'EXDEV') throw error;
      const temporary = `${dirname(path)}/.cmbuild-draft`;
      removeFile(temporary);
      if (!(await copyChecked(from, temporary, entry))) throw error;
      removeFile(from);
      return this.install(temporary, path, entry, now);
    }
    const stats = lstatSync(path);
    return isBackdated(stats) && stats.size === entry.size ? signatureOf(stats) : UNSURE;
  }

  private clearWay(folder: string): void {
    try {
      makeFolder(folder);
    } catch (error) {
      let blocker = folder;
      while (!statIfAny(blocker, lstatSync)) blocker = dirname(blocker);
      if (statIfAny(blocker)?.isDirectory() || blocker.length <= this.project.outputs.length) throw error;
      this.moveAside(blocker);
      makeFolder(folder);
    }
  }

  private moveAside(path: string): void {
    if (!statIfAny(path, lstatSync)) return;
    let aside = `${path}.edited`;
    for (let n = 2; statIfAny(aside, lstatSync); n++) aside = `${path}.edited-${n}`;
    renameSync(path, aside);
    this.notify(`${this.shown(path)} was edited, so it was moved aside to ${this.shown(aside)}`);
  }

  private removeEmptyFolders(deepest: string): void {
    try {
      for (let folder = deepest; folder.length > this.project.outputs.length; folder = dirname(folder)) {
        rmdirSync(folder);
      }
    } catch {
      // The first folder that holds something else stays, with those above it.
    }
  }

  private shown(path: string): string {
    return relative(this.project.root, path);
  }
}

type Found = Pick<PlacedFile, 'digest' | 'executable' | 'signature'>;

function holds(found: Found, entry: FileEntry): boolean {
  return found.digest === entry.digest && found.executable === entry.executable;
}

function isBackdated(stats: Stats): boolean {
  return stats.mtimeMs < stats.ctimeMs;
}

/** After a crash, a path can have both its old and its new version on record. */
function byPath(files: readonly PlacedFile[]): Map<string, PlacedFile[]> {
  const groups = new Map<string, PlacedFile[]>();
  for (const file of files) groups.set(file.path, [...(groups.get(file.path) ?? []), file]);
  return groups;
}

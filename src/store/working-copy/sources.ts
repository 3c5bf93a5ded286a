// A build reads the user's files only through here, so that it knows
// afterwards exactly what it depended on, and so that an unchanged file is not read twice.
// The first observation of a file or a folder holds for the whole build, so that every step gets one version of it.

import { type Dirent, lstatSync, readdirSync, readFileSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Fault, usageError } from '../../errors.js';
import { digestFile, digestOf, isExecutable, listingDigest, readSmall, SMALL_FILE } from '../digest.js';
import { Journal } from '../disk/journal.js';
import { FileClock, signatureOf, statIfAny, UNSURE } from '../disk/signature.js';
import { absolute, type Project, realPathOf } from '../project.js';
import { describePointer, mayBePointer, type Pointer, pointerIn } from './lfs-pointers.js';

export interface Observation {
  readonly kind: 'file' | 'folder' | 'special' | 'absent';
  /** `UNSURE` if the file changed too recently for its signature to prove anything. */
  signature: number;
  readonly size: number;
  readonly executable: boolean;
  readonly isLink: boolean;
  /** Set once the content has been depended on. */
  digest?: string;
  pointer?: Pointer | undefined;
  /** Set once a folder's list of names has been depended on. */
  entries?: readonly Dirent[];
  listing?: string;
  /** What depends on it, besides the steps that have it as an input: `EVERYTHING`, `PLAN`, or names of targets. */
  readers?: Set<string>;
  /** Anything may depend on whether it is there, and is a file or a folder. */
  isKindUsed?: true;
  /** It is in the key of some step. */
  isInput?: true;
}

/** The reader of a source that any step may depend on. */
export const EVERYTHING = '*';
/** The reader of a source that gives only targets and items, which every build works out again. */
export const PLAN = '+';

/** A data set that was looked through. Its times are empty if it was absent. */
export type Scanned = readonly [path: string, skipped: readonly string[], times: string, pattern?: string];

/** A source is no longer the version that this build has seen. */
export class SourceChanged extends Fault {
  constructor(readonly path: string) {
    super(`${path} keeps changing during the build`);
  }
}

const KEPT_BYTES = 64 * 1024 * 1024;

export class Sources {
  readonly observations = new Map<string, Observation>();
  /** Variables of the host that entered a key, with their values. */
  readonly variables = new Map<string, string | undefined>();
  /** A file changed during the build, so what it saw is not one state of the files. */
  changedDuringBuild = false;
  readonly scans: Scanned[] = [];
  /** The files of which a step was given a copy. */
  readonly givenToSteps = new Set<string>();
  /** The content of small ones among those, by digest. */
  private readonly kept = new Map<string, Buffer>();
  private keptBytes = 0;
  private readonly realFolders = new Map<string, string>();
  private clock = new FileClock(undefined);
  /** Observations that were judged by this machine's clock, because the disk's could not be read yet. */
  private readonly early: [Observation, Stats | undefined, number][] = [];
  private readonly hashing = new Map<string, Promise<void>>();
  private journal: Journal | undefined;
  private recording = false;

  constructor(readonly project: Project) {}

  look(path: string): Observation {
    let seen = this.observations.get(path);
    if (!seen) {
      const now = Date.now();
      const full = absolute(this.project, path);
      const own = statIfAny(full, lstatSync);
      const isLink = own?.isSymbolicLink() ?? false;
      const stats = isLink ? statIfAny(full) : own;
      seen = {
        isLink,
        kind: kindOf(stats),
        signature: this.clock.trustedSignature(stats, now),
        size: stats?.size ?? 0,
        executable: isExecutable(stats?.mode ?? 0),
      };
      this.observations.set(path, seen);
      if (!this.recording) this.early.push([seen, stats, now]);
    }
    return seen;
  }

  /** For a caller whose result depends on it. */
  kindOf(path: string): Observation['kind'] {
    const seen = this.look(path);
    seen.isKindUsed = true;
    return seen.kind;
  }

  noteReader(path: string, reader = EVERYTHING): Observation {
    const seen = this.look(path);
    seen.readers ??= new Set();
    seen.readers.add(reader);
    return seen;
  }

  /** Absolute, and with its links resolved. */
  realPath(path: string): string {
    const full = absolute(this.project, path);
    if (path === '' || this.look(path).isLink) return this.realFolder(full);
    return join(this.realFolder(dirname(full)), basename(full));
  }

  realFolder(full: string): string {
    const real = this.realFolders.get(full) ?? realPathOf(full);
    this.realFolders.set(full, real);
    return real;
  }

  list(folder: string, reader?: string): readonly Dirent[] {
    const seen = this.noteReader(folder, reader);
    if (seen.kind !== 'folder') return [];
    seen.entries ??= readdirSync(absolute(this.project, folder), { withFileTypes: true });
    seen.listing ??= listingDigest(seen.entries);
    return seen.entries;
  }

  read(path: string, reader?: string): Buffer {
    const seen = this.noteReader(path, reader);
    const bytes = this.kept.get(seen.digest ?? '') ?? readFileSync(absolute(this.project, path));
    const digest = digestOf(bytes);
    if ((seen.digest ?? digest) !== digest) throw new SourceChanged(path);
    seen.digest = digest;
    seen.pointer = pointerIn(bytes);
    this.keep(digest, bytes);
    return bytes;
  }

  /** A small file as it was when it was hashed. Undefined for a large one. */
  readAsHashed(path: string, digest: string): Buffer | undefined {
    const kept = this.kept.get(digest);
    if (kept) return kept;
    const full = absolute(this.project, path);
    if (!statIfAny(full)?.isFile()) throw new SourceChanged(path);
    const bytes = readSmall(full);
    if (bytes && digestOf(bytes) !== digest) throw new SourceChanged(path);
    if (bytes) this.keep(digest, bytes);
    return bytes;
  }

  keptAs(digest: string): Buffer | undefined {
    return this.kept.get(digest);
  }

  /** For a file that has been read or hashed. */
  refusePointer(path: string): void {
    const { pointer } = this.look(path);
    if (!pointer) return;
    const { message, fix } = describePointer(path, pointer);
    throw usageError(message, `${fix} If no step needs it, leave it out with "!${path}".`);
  }

  sizeOf(path: string): number {
    return this.noteReader(path).size;
  }

  variable(name: string): string | undefined {
    if (!this.variables.has(name)) this.variables.set(name, process.env[name]);
    return this.variables.get(name);
  }

  /** The file's digest, if that is quick. Otherwise await `hash` and ask again. */
  digest(path: string, mayRead = true): string | undefined {
    const seen = this.look(path);
    if (seen.digest !== undefined) return seen.digest;
    if (seen.kind !== 'file') throw new SourceChanged(path);
    const [signature, digest, content] = this.digests().get(keyOf(path))?.split(' ') ?? [];
    const isPlain = content === 'plain' || !mayBePointer(seen.size);
    if (digest !== undefined && Number(signature) === seen.signature && isPlain) seen.digest = digest;
    else if (mayRead) this.hashSmall(path, seen);
    return seen.digest;
  }

  hash(path: string, signal: AbortSignal): Promise<void> {
    let work = this.hashing.get(path);
    if (!work) {
      const seen = this.look(path);
      if (seen.digest !== undefined || this.hashSmall(path, seen)) return Promise.resolve();
      work = digestFile(absolute(this.project, path), undefined, signal)
        .then(({ digest }) => this.remember(path, seen, digest))
        .finally(() => this.hashing.delete(path));
      this.hashing.set(path, work);
    }
    return work;
  }

  /** False only if the file certainly has not changed since it was looked at. */
  mayHaveChanged(path: string): boolean {
    return signatureOf(statIfAny(absolute(this.project, path))) !== this.look(path).signature;
  }

  /** Whether a file that was hashed is now gone or holds something else. */
  async contentChanged(path: string): Promise<boolean> {
    const { digest } = this.look(path);
    if (digest === undefined || !this.mayHaveChanged(path)) return false;
    const now = await digestFile(absolute(this.project, path)).catch(() => undefined);
    return now?.digest !== digest;
  }

  /** Drops what was seen of a path that has changed, and of the folders above it if it came or went. */
  forget(path: string): void {
    const name = basename(path);
    const folder = path.includes('/') ? dirname(path) : '';
    const above = this.observations.get(folder);
    const wasThere = above?.entries?.some((entry) => entry.name === name);
    const isThere = !!statIfAny(absolute(this.project, path), lstatSync);
    this.observations.delete(path);
    if (path === folder || wasThere === isThere) return;
    if (wasThere !== undefined || above?.kind !== 'folder') this.forget(folder);
  }

  /** From now on digests are saved for later builds. The caller holds the project's lock. */
  record(): void {
    this.journal = undefined;
    this.recording = true;
    this.clock = new FileClock(`${this.project.index}/clock`);
    this.clock.measureLag();
    for (const [seen, stats, time] of this.early.splice(0))
      seen.signature = this.clock.trustedSignature(stats, time);
  }

  close(): void {
    this.journal?.close();
  }

  release(): void {
    this.journal?.release();
  }

  private digests(): Journal {
    this.journal ??= new Journal(`${this.project.index}/sources.log`);
    return this.journal;
  }

  /** False if it is too large to read at once. */
  private hashSmall(path: string, seen: Observation): boolean {
    const bytes = readSmall(absolute(this.project, path));
    if (!bytes) return false;
    seen.pointer = pointerIn(bytes);
    this.remember(path, seen, digestOf(bytes));
    return true;
  }

  private keep(digest: string, bytes: Buffer): void {
    if (this.kept.has(digest) || bytes.length > SMALL_FILE || this.keptBytes + bytes.length > KEPT_BYTES)
      return;
    this.kept.set(digest, bytes);
    this.keptBytes += bytes.length;
  }

  private remember(path: string, seen: Observation, digest: string): void {
    seen.digest = digest;
    if (this.recording && seen.signature !== UNSURE) {
      this.digests().set(keyOf(path), `${seen.signature} ${digest} ${seen.pointer ?? 'plain'}`);
    }
  }
}

function keyOf(path: string): string {
  return /[\t\n"]/.test(path) ? JSON.stringify(path) : path;
}

function kindOf(stats: Stats | undefined): Observation['kind'] {
  if (!stats) return 'absent';
  if (stats.isDirectory()) return 'folder';
  return stats.isFile() ? 'file' : 'special';
}

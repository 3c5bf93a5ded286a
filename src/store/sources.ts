// Every look that a build takes at the user's files goes through here, so that the build knows
// afterwards exactly what it depended on, and so that an unchanged file is not read twice.

import { type Dirent, readdirSync, readFileSync, type Stats } from 'node:fs';
import { digestFile, digestOf, isExecutable, listingDigest, readSmall } from './digest.js';
import { Journal } from './journal.js';
import { absolute, type Project } from './project.js';
import { FileClock, signatureOf, statIfAny, UNSURE } from './signature.js';

export interface Observation {
  readonly kind: 'file' | 'folder' | 'special' | 'absent';
  /** `UNSURE` if the file changed too recently for its signature to prove anything. */
  signature: number;
  readonly size: number;
  readonly executable: boolean;
  /** Set once the content has been depended on. */
  digest?: string;
  /** Set once a folder's list of names has been depended on. */
  names?: readonly string[];
  listing?: string;
  /** It was read to make the plan, and is not only an input of some steps. */
  planned?: true;
}

export class Sources {
  readonly observations = new Map<string, Observation>();
  /** Variables of the host that entered a key, with their values. */
  readonly variables = new Map<string, string | undefined>();
  /** Something changed under the build, so what it saw is not one state of the files. */
  unsteady = false;
  private clock = new FileClock(undefined);
  /** Looks that were judged by this machine's clock, because the disk's could not be read yet. */
  private readonly early: [Observation, Stats | undefined, number][] = [];
  private readonly hashing = new Map<string, Promise<void>>();
  private journal: Journal | undefined;
  private recording = false;

  constructor(readonly project: Project) {}

  look(path: string): Observation {
    let seen = this.observations.get(path);
    if (!seen) {
      const now = Date.now();
      const stats = statIfAny(absolute(this.project, path));
      seen = {
        kind: kindOf(stats),
        signature: this.clock.vouch(stats, now),
        size: stats?.size ?? 0,
        executable: isExecutable(stats?.mode ?? 0),
      };
      this.observations.set(path, seen);
      if (!this.recording) this.early.push([seen, stats, now]);
    }
    return seen;
  }

  list(folder: string): Dirent[] {
    const seen = this.look(folder);
    if (seen.kind !== 'folder') return [];
    const entries = readdirSync(absolute(this.project, folder), { withFileTypes: true });
    const listing = listingDigest(entries);
    if ((seen.listing ?? listing) !== listing) this.unsteady = true;
    seen.listing ??= listing;
    seen.names ??= entries.map((entry) => entry.name);
    return entries;
  }

  read(path: string): Buffer {
    const seen = this.look(path);
    const bytes = readFileSync(absolute(this.project, path));
    const digest = digestOf(bytes);
    if ((seen.digest ?? digest) !== digest) this.unsteady = true;
    seen.digest ??= digest;
    seen.planned = true;
    return bytes;
  }

  sizeOf(path: string): number {
    const seen = this.look(path);
    seen.planned = true;
    return seen.size;
  }

  variable(name: string): string | undefined {
    this.variables.set(name, process.env[name]);
    return process.env[name];
  }

  /** The file's digest, if that is quick. Otherwise await `hash` and ask again. */
  digest(path: string, mayRead = true): string | undefined {
    const seen = this.look(path);
    if (seen.digest !== undefined) return seen.digest;
    const [signature, digest] = this.digests().get(keyOf(path))?.split(' ') ?? [];
    if (digest !== undefined && Number(signature) === seen.signature) {
      seen.digest = digest;
    } else if (mayRead) {
      const bytes = readSmall(absolute(this.project, path));
      if (bytes) this.remember(path, seen, digestOf(bytes));
    }
    return seen.digest;
  }

  hash(path: string, signal: AbortSignal): Promise<void> {
    let work = this.hashing.get(path);
    if (!work) {
      const seen = this.look(path);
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

  /** Drops what was seen of a file that turned out to have changed. */
  forget(path: string): void {
    this.observations.delete(path);
    this.unsteady = true;
  }

  /** From now on digests are saved for later builds. The caller holds the project's lock. */
  record(): void {
    this.journal = undefined;
    this.recording = true;
    this.clock = new FileClock(`${this.project.index}/clock`);
    for (const [seen, stats, time] of this.early.splice(0)) seen.signature = this.clock.vouch(stats, time);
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

  private remember(path: string, seen: Observation, digest: string): void {
    seen.digest = digest;
    if (this.recording && seen.signature !== UNSURE) {
      this.digests().set(keyOf(path), `${seen.signature} ${digest}`);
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

// The record of a step's result, stored under its key.

import { appendFileSync } from 'node:fs';
import type { ModelUsage } from '../api/rule.js';
import type { Value } from '../api/value.js';
import { digestFile, digestOf, type FileEntry, isFolderEntry } from './digest.js';
import { flush, isReadable, readIfAny } from './disk/files.js';
import { statIfAny } from './disk/signature.js';
import type { Store } from './store.js';

/** All that a key covers, in a form that can be printed and compared. */
export interface Fingerprint {
  readonly fields: Readonly<Record<string, string>>;
  /** For each input, a listing of its files, or `tree <digest>` naming a blob that holds one. */
  readonly inputs: Readonly<Record<string, string>>;
}

/** Facts about a result that decide whether it may be reused. */
export interface Marks {
  /** The limit that ended the work, and what it was set to. */
  readonly limit?: { readonly name: string; readonly value: number } | undefined;
  /** The rule neither called a model, nor read a profile or a prompt. */
  readonly modelUnused?: true | undefined;
  /** For each of the rule's `maxima` that did not end the work, the least value that gives this result. */
  readonly needed?: Readonly<Record<string, number>> | undefined;
  /** It depends on a lookup in the outside world. */
  readonly asked?: true;
  /** The lookups that a lock can record: the digest of each answer, by the digest of its question. */
  readonly answers?: Readonly<Record<string, string>>;
  readonly tags?: readonly string[] | undefined;
  /** The digest of the code of a built-in rule that gave up. */
  readonly code?: string | undefined;
  readonly host?: HostMark | undefined;
  /** By input, for data that is too large to be sampled whole. */
  readonly data?: Readonly<Record<string, DataTimes>> | undefined;
  /** One of its files is private: fewer users may read it than the umask allows. */
  readonly private?: true | undefined;
  /** The user asked for this result in place of the lock's. The value is `contentOf` the lock's files. */
  readonly supersedes?: string | undefined;
}

/** What a step used of its machine besides its inputs. */
export interface HostMark {
  readonly machine: string;
  /** The working copy that made it. */
  readonly copy: string;
  /** The state of each program, file and interpreter's packages. */
  readonly tools: Readonly<Record<string, string>>;
  /** The absolute paths that changed while it ran. */
  readonly written?: readonly string[] | undefined;
  /** It came from a remote cache or an archive. Containers often share a host name, so that alone says too little. */
  readonly shared?: true;
}

/** Starts the name of a tool whose state is the digest of a blob. */
export const PACKAGES = 'packages ';

export interface DataTimes {
  readonly places: readonly string[];
  readonly times: string;
  readonly at: number;
}

export interface Result {
  readonly fingerprint: Fingerprint;
  readonly files: readonly FileEntry[];
  readonly marks: Marks;
  /** The digest of the log, if anything was logged. */
  readonly log?: string | undefined;
  /** The step that made it. Others with the same key share it. */
  readonly step: string;
  readonly finished: string;
  readonly seconds: number;
  /** The answers that `marks.answers` names, in full. */
  readonly answers?: readonly RecordedAnswer[] | undefined;
  /** The names of the GPUs that it ran on. */
  readonly gpus?: readonly string[] | undefined;
  readonly cost?: Cost | undefined;
  /** A blob with the models' replies, by the digests of their requests. It is shared only for a target that is named. */
  readonly replies?: { readonly digest: string; readonly size: number; readonly count: number } | undefined;
  /** The `--set` that it was made under. It does not leave the store. */
  readonly set?: readonly string[] | undefined;
  /** It came from a remote cache or an archive, so the store need not have its files. */
  readonly elsewhere?: true | undefined;
}

/** What a step's replies from models cost when they were made. */
export interface Cost {
  readonly calls: number;
  readonly tokens: number;
  /** Null if a profile has no price. */
  readonly dollars: number | null;
  /** The first release did not record this. */
  readonly roles?: Readonly<Record<string, ModelUsage>> | undefined;
}

export interface RecordedAnswer {
  readonly name: string;
  readonly question: Value;
  readonly answer: Value;
}

/** A result that took this long to make is flushed to disk. */
const FLUSH_AFTER_SECONDS = 5;

export function readResult(store: Store, key: string): Result | undefined {
  // The checksum shows that this is what `writeResult` wrote.
  return store.readRecord('results', key) as Result | undefined;
}

/** Commits a result. Its blobs must be in the store already. */
export function writeResult(store: Store, key: string, result: Result): void {
  const isCostly = result.seconds >= FLUSH_AFTER_SECONDS;
  if (isCostly) {
    for (const file of result.files) {
      if (!isFolderEntry(file)) flush(store.pathOf('blobs', file.digest));
    }
  }
  store.writeRecord('results', key, result);
  if (isCostly) flush(store.pathOf('results', key));
}

/** A digest of a result's file names and contents. */
export function contentOf(files: readonly FileEntry[]): string {
  const lines = files.filter((file) => !isFolderEntry(file)).map(({ path, digest }) => `${digest} ${path}\0`);
  return digestOf(lines.sort().join('')).slice(0, 24);
}

/** The name under which a result is kept after another has replaced it for its key. */
export function displacedName(key: string, content: string): string {
  return digestOf(`displaced ${key} ${content}`);
}

/** Gives the name that it is kept under. */
export function keepDisplaced(store: Store, key: string, result: Result): string {
  const name = displacedName(key, contentOf(result.files));
  store.writeRecord('results', name, { ...result, marks: { ...result.marks, supersedes: undefined } });
  return name;
}

/** Whether the store has all of a result's files, judged by their sizes. */
export function holdsFiles(store: Store, { files }: Result): boolean {
  return files.every(
    (file) =>
      isFolderEntry(file) ||
      (statIfAny(store.pathOf('blobs', file.digest))?.size === file.size &&
        isReadable(store.pathOf('blobs', file.digest))),
  );
}

/** Whether the store has all of a result's files, judged by their digests. */
export async function holdsIntact(store: Store, result: Result, signal: AbortSignal): Promise<boolean> {
  if (!holdsFiles(store, result)) return false;
  for (const { digest } of result.files.filter((file) => !isFolderEntry(file)))
    if ((await digestFile(store.pathOf('blobs', digest), undefined, signal)).digest !== digest) return false;
  return true;
}

/** Its replies, as the one file that they are stored in. */
export function repliesOf({ replies }: Result): FileEntry[] {
  if (!replies) return [];
  return [{ path: "the model's replies", digest: replies.digest, size: replies.size, executable: false }];
}

export function treeDigest(listing: string): string | undefined {
  return listing.startsWith('tree ') ? listing.slice('tree '.length) : undefined;
}

export function blobsOf(result: Result): string[] {
  const trees = Object.values(result.fingerprint.inputs).map(treeDigest);
  const files = result.files.map((file) => file.digest);
  const packages = Object.entries(result.marks.host?.tools ?? {}).flatMap(([tool, state]) =>
    tool.startsWith(PACKAGES) ? state : [],
  );
  return [...files, ...trees, ...packages, result.log, result.replies?.digest].filter(
    (digest): digest is string => !!digest,
  );
}

/** Adds to the tally of work that restoring has spared. */
export function addSavings(store: Store, steps: number, seconds: number): void {
  appendFileSync(`${store.folder}/saved.tsv`, `${steps}\t${seconds.toFixed(3)}\n`);
}

export function readSavings(store: Store): { steps: number; seconds: number } {
  const total = { steps: 0, seconds: 0 };
  const text = readIfAny(`${store.folder}/saved.tsv`)?.toString() ?? '';
  for (const [, steps, seconds] of text.matchAll(/^(\d+)\t(\d+\.\d{3})$/gm)) {
    total.steps += Number(steps);
    total.seconds += Number(seconds);
  }
  return total;
}

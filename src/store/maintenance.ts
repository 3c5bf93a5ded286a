// Store maintenance: statistics, integrity checks and garbage collection.
// operations/cache-maintenance.ts decides which results gc keeps.

import { renameSync } from 'node:fs';
import { isMissing } from '../errors.js';
import { digestFile, isFolderEntry } from './digest.js';
import { isReadable, namesIn, removeFile, removeTree, sizeOfTree } from './disk/files.js';
import { statIfAny } from './disk/signature.js';
import { blobsOf, readResult, readSavings } from './results.js';
import type { Store } from './store.js';

export interface StoreStats {
  readonly results: number;
  readonly files: number;
  readonly environments: number;
  readonly checkpoints: number;
  /** Folders of files that a step wrote and its `out` does not name. */
  readonly undeclared: number;
  readonly bytes: number;
  /** The running time of every result in the store. */
  readonly hoursHeld: number;
  readonly restores: number;
  /** The running time of every result that was restored and so not run. */
  readonly hoursSaved: number;
}

/** A folder in which an attempt at a step has left its checkpoints, or files that `out` does not name. */
export interface WorkFolder {
  readonly kind: 'checkpoints' | 'undeclared';
  /** The step's key, which a build claims while it uses the folder. */
  readonly key: string;
  readonly folder: string;
  readonly used: number;
  readonly bytes: number;
  /** A build may still resume from it. */
  readonly kept: boolean;
}

export function storeStats(store: Store, folders: readonly WorkFolder[]): StoreStats {
  const results = [...store.names('results')].flatMap((key) => readResult(store, key) ?? []);
  const savings = readSavings(store);
  return {
    results: results.length,
    files: [...store.names('blobs')].length,
    environments: namesIn(`${store.folder}/environments`).length,
    checkpoints: folders.filter(({ kind }) => kind === 'checkpoints').length,
    undeclared: folders.filter(({ kind }) => kind === 'undeclared').length,
    bytes: ['blobs', 'results', 'answers', 'calls', 'environments'].reduce(
      (sum, section) => sum + sizeOfTree(`${store.folder}/${section}`),
      folders.reduce((sum, { bytes }) => sum + bytes, 0),
    ),
    hoursHeld: results.reduce((sum, result) => sum + result.seconds, 0) / 3600,
    restores: savings.steps,
    hoursSaved: savings.seconds / 3600,
  };
}

export interface Damage {
  readonly path: string;
  readonly problem: string;
}

/** Reads everything. With `repair`, removes what is damaged, so that a build makes it again. */
export async function checkStore(
  store: Store,
  repair: boolean,
): Promise<{ checked: number; damage: Damage[] }> {
  const damage: Damage[] = [];
  const intact = new Set<string>();
  let checked = 0;
  // Listed first, so that a result which a running build adds is not seen without its files.
  const keys = [...store.names('results')];
  for (const digest of store.names('blobs')) {
    const path = store.pathOf('blobs', digest);
    checked++;
    // Another user's private file cannot be checked, and is not damaged for that.
    if (!isReadable(path) || (await digestFile(path)).digest === digest) intact.add(digest);
    else damage.push({ path, problem: 'its content does not match its digest' });
  }
  for (const key of keys) {
    const result = readResult(store, key);
    const lost = result?.files.find((file) => !isFolderEntry(file) && !intact.has(file.digest));
    checked++;
    if (!result || (lost && !result.elsewhere))
      damage.push({
        path: store.pathOf('results', key),
        problem: lost ? `${result?.step} has lost ${lost.path}` : 'it fails its checksum',
      });
  }
  for (const section of ['answers', 'calls'] as const) {
    for (const name of store.names(section)) {
      checked++;
      if (store.readRecord(section, name) === undefined)
        damage.push({ path: store.pathOf(section, name), problem: 'it fails its checksum' });
    }
  }
  if (repair) for (const { path } of damage) removeFile(path);
  return { checked, damage };
}

export interface GcRequest {
  /** Keys of the results that must stay. */
  readonly keep: ReadonlySet<string>;
  readonly folders: readonly WorkFolder[];
  readonly maxBytes: number | undefined;
  readonly maxSeconds: number | undefined;
  readonly dryRun: boolean;
}

export interface GcReport {
  readonly results: number;
  readonly files: number;
  readonly environments: number;
  readonly checkpoints: number;
  /** Folders of files that a step wrote and its `out` does not name. */
  readonly undeclared: number;
  readonly freedBytes: number;
  readonly remainingBytes: number;
}

interface StoreEntry {
  /** The file whose time says when it was last used. */
  readonly path: string | undefined;
  readonly kind: 'results' | 'environments' | WorkFolder['kind'];
  readonly used: number;
  readonly bytes: number;
  readonly blobs: readonly string[];
  readonly kept: boolean;
  /** A folder that goes with it, and the claim that its users hold. */
  readonly folder?: string;
  readonly claim?: string;
}

/** Time stamps lag the clock by up to a tick of the file system. */
const MARGIN_MS = 20;

/**
 * Removes the least recently used results, environments and work folders, and the files that only they needed.
 * A build marks whatever it uses, and nothing marked since the earliest running build began is
 * removed.
 */
export function collectGarbage(store: Store, request: GcRequest): GcReport {
  const { keep, folders, maxBytes, maxSeconds, dryRun } = request;
  const { locks } = store;
  const cutoff = locks.earliestStart() - MARGIN_MS;
  const entries = [
    ...resultsIn(store, keep),
    ...environmentsIn(store),
    ...folders.map((each): StoreEntry => ({ ...each, path: undefined, blobs: [], claim: each.key })),
  ].sort((a, b) => a.used - b.used);
  const uses = new Map<string, number>();
  for (const { blobs } of entries) for (const digest of blobs) uses.set(digest, (uses.get(digest) ?? 0) + 1);
  const sizes = new Map(
    [...store.names('blobs')].map((digest) => [digest, statIfAny(store.pathOf('blobs', digest))?.size ?? 0]),
  );
  const total = [...sizes.values(), ...entries.map((entry) => entry.bytes)].reduce(
    (sum, bytes) => sum + bytes,
    0,
  );
  const report = { results: 0, files: 0, environments: 0, checkpoints: 0, undeclared: 0, freedBytes: 0 };

  // The file is renamed and its time checked again, to avoid a race with a build that marks it as used:
  // either the mark is seen and the file is put back, or the build writes the file again.
  const remove = (path: string): boolean => {
    if ((statIfAny(path)?.mtimeMs ?? 0) >= cutoff) return false;
    if (dryRun) return true;
    const aside = locks.temporaryPath();
    try {
      renameSync(path, aside);
    } catch (error) {
      if (isMissing(error)) return true;
      throw error;
    }
    const marked = (statIfAny(aside)?.mtimeMs ?? 0) >= cutoff;
    if (marked) renameSync(aside, path);
    else removeFile(aside);
    return !marked;
  };
  const removeBlob = (digest: string): void => {
    if (uses.get(digest) || !sizes.has(digest) || !remove(store.pathOf('blobs', digest))) return;
    report.files++;
    report.freedBytes += sizes.get(digest) ?? 0;
  };

  for (const digest of sizes.keys()) removeBlob(digest);
  for (const { path, kind, used, bytes, blobs, kept, folder, claim } of entries) {
    const tooOld = maxSeconds !== undefined && Date.now() - used >= maxSeconds * 1000;
    const tooBig = maxBytes !== undefined && total - report.freedBytes > maxBytes;
    if (kept || !(tooOld || tooBig) || (claim && !locks.claim(claim))) continue;
    if (path === undefined || remove(path)) {
      if (folder && !dryRun) removeTree(folder);
      report[kind]++;
      report.freedBytes += bytes;
      for (const digest of blobs) {
        uses.set(digest, (uses.get(digest) ?? 1) - 1);
        removeBlob(digest);
      }
    }
    if (claim) locks.release(claim);
  }
  return { ...report, remainingBytes: total - report.freedBytes };
}

function resultsIn(store: Store, keep: ReadonlySet<string>): StoreEntry[] {
  return [...store.names('results')].map((key) => {
    const path = store.pathOf('results', key);
    const result = readResult(store, key);
    const stats = statIfAny(path);
    return {
      path,
      kind: 'results',
      used: stats?.mtimeMs ?? 0,
      bytes: stats?.size ?? 0,
      blobs: result ? [...new Set(blobsOf(result))] : [],
      kept: keep.has(key),
    };
  });
}

function environmentsIn(store: Store): StoreEntry[] {
  const names = namesIn(`${store.folder}/environments`).filter((name) => /^[0-9a-f]{24}$/.test(name));
  return names.map((environment) => {
    const folder = `${store.folder}/environments/${environment}`;
    const path = `${folder}/activation.json`;
    return {
      path,
      kind: 'environments',
      used: statIfAny(path)?.mtimeMs ?? 0,
      bytes: sizeOfTree(folder),
      blobs: [],
      kept: false,
      folder,
      claim: `environment-${environment}`,
    };
  });
}

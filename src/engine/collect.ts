// Finding a finished step's outputs in its folder, and putting them in the store.

import { lstatSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { PipelineError } from '../errors.js';
import { join, matcher, splitGlob } from '../pipeline/glob.js';
import type { Where } from '../pipeline/model.js';
import { breathe } from '../runtime/slots.js';
import { putFile } from '../store/blobs.js';
import { digestFile, type FileEntry, folderEntry, isExecutable } from '../store/digest.js';
import { statIfAny } from '../store/signature.js';
import type { Store } from '../store/store.js';
import { bytewise } from '../text/order.js';
import { suggest } from '../text/suggest.js';
import type { Job } from './job.js';
import { filesOf } from './stage.js';

export interface Left {
  /** Undefined for an empty folder. */
  readonly stats: Stats | undefined;
  /** It is a file of its own, under one name, so it can be moved to outputs/. */
  readonly movable: boolean;
}

export async function findOutputs(job: Job, folder: string): Promise<Map<string, Left>> {
  const outputs = new Map<string, Left>();
  for (const { pattern, optional, where } of job.out) {
    const { fixed, rest } = splitGlob(pattern, (path) => statIfAny(`${folder}/${path}`) !== undefined);
    const matches = rest === undefined ? undefined : matcher(rest);
    const wanted = (path: string): boolean =>
      !matches || matches(fixed === '' ? path : path.slice(fixed.length + 1));
    const found = new Map<string, Left>();
    walk({ folder, found, wanted, where, above: [] }, fixed, fixed.includes('/'));
    const exists = found.size > 0;
    if (!found.get(fixed)?.stats) await dropInputs(job, folder, found);
    if (!optional && (matches ? found.size === 0 : !exists)) {
      const written = new Map<string, Left>();
      walk({ folder, found: written, wanted: () => true, where: undefined, above: [] }, '', false);
      await dropInputs(job, folder, written);
      const names = [...written.keys()].filter((path) => !path.endsWith('/'));
      const fix =
        names.length > 0
          ? `It wrote other files. ${suggest(pattern, names)}`
          : 'It wrote nothing. Outputs go in the folder that it starts in.';
      throw new PipelineError([{ message: `missing output ${pattern}`, fix, place: where() }]);
    }
    for (const [path, left] of found) outputs.set(path, left);
  }
  return outputs;
}

export async function storeOutputs(
  store: Store,
  folder: string,
  outputs: ReadonlyMap<string, Left>,
): Promise<FileEntry[]> {
  const files: FileEntry[] = [];
  for (const [path, { stats }] of [...outputs].sort(([a], [b]) => bytewise(a, b))) {
    files.push(
      stats
        ? { path, ...(await putFile(store, `${folder}/${path}`)), executable: isExecutable(stats.mode) }
        : folderEntry(path.slice(0, -1)),
    );
    await breathe();
  }
  return files;
}

interface Walk {
  readonly folder: string;
  readonly found: Map<string, Left>;
  wanted(path: string): boolean;
  /** Where the output is declared. Without it, links that lead out are passed over. */
  readonly where: Where | undefined;
  readonly above: readonly number[];
}

/** `indirect` says that the path may pass through a link. */
function walk(search: Walk, path: string, indirect: boolean): void {
  const { folder, found, wanted, where } = search;
  const full = `${folder}/${path}`;
  let stats = statIfAny(full, lstatSync);
  let direct = true;
  if (stats && (indirect || stats.isSymbolicLink())) {
    const root = realpathSync(folder);
    const real = statIfAny(full) && realpathSync(full);
    if (real === undefined || !`${real}/`.startsWith(`${root}/`)) {
      if (!where || !wanted(path)) return;
      const message = `the output ${path} is a link that ${real ? "leaves the step's folder" : 'leads nowhere'}`;
      throw new PipelineError([{ message, fix: 'Copy the file instead.', place: where() }]);
    }
    direct = real === `${root}/${path}`;
    stats = statSync(full);
  }
  if (stats?.isFile() && wanted(path)) found.set(path, { stats, movable: direct && stats.nlink === 1 });
  if (!stats?.isDirectory() || search.above.includes(stats.ino)) return;
  const names = readdirSync(full).filter((name) => name !== '__pycache__');
  if (names.length === 0 && path !== '' && wanted(path))
    found.set(`${path}/`, { stats: undefined, movable: false });
  const deeper = { ...search, above: [...search.above, stats.ino] };
  for (const name of names) walk(deeper, join(path, name), !direct);
}

/** A folder or glob does not take in the inputs that lie in it, unless the step changed them. */
async function dropInputs(job: Job, folder: string, found: Map<string, Left>): Promise<void> {
  for (const { path, entry } of filesOf(job)) {
    const left = found.get(path);
    if (!left) continue;
    const same =
      !left.stats ||
      (left.stats.size === entry?.size && (await digestFile(`${folder}/${path}`)).digest === entry.digest);
    if (same) found.delete(path);
  }
}

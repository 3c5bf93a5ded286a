// Finding a finished step's outputs in its folder, and putting them in the store.

import { lstatSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Where } from '../../errors.js';
import { PipelineError } from '../../errors.js';
import { join, matcher, splitGlob } from '../../pipeline/glob.js';
import { yieldIfDue } from '../../runtime/concurrency.js';
import { maskOf, putFile } from '../../store/blobs.js';
import { digestFile, type FileEntry, folderEntry, isExecutable, USUAL_MASK } from '../../store/digest.js';
import { isMisnamed } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Store } from '../../store/store.js';
import { bytewise } from '../../text/order.js';
import { suggest } from '../../text/suggest.js';
import { refuseSecrets, type Secret } from '../credentials/redaction.js';
import type { StepInputFile } from '../keys/inputs.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { STAGED_INPUT_TIME } from './inputs/copy-inputs.js';

export interface FoundOutput {
  /** Undefined for an empty folder. */
  readonly stats: Stats | undefined;
  /** It is a regular file with no other hard link, so it can be moved to outputs/. */
  readonly movable: boolean;
}

/** A folder that is `adopted` never had the inputs put in it, so only their content says which they are. */
export async function findOutputs(
  prepared: PreparedStep,
  folder: string,
  adopted = false,
): Promise<Map<string, FoundOutput>> {
  const outputs = new Map<string, FoundOutput>();
  const skipped = prepared.step.target.versioned.map(({ name }) => `in/${name}`);
  const find = (path: string, wanted: Walk['wanted'], where?: Where): Map<string, FoundOutput> => {
    const found = new Map<string, FoundOutput>();
    walk({ folder, found, wanted, where, skipped, above: [] }, path, path.includes('/'), undefined);
    return found;
  };
  for (const { pattern, optional, where } of prepared.out) {
    const { fixed, rest } = splitGlob(pattern, (path) => statIfAny(`${folder}/${path}`) !== undefined);
    const matches = rest === undefined ? undefined : matcher(rest);
    const wanted = (path: string): boolean =>
      !matches ||
      ((fixed === '' || path.startsWith(`${fixed}/`)) &&
        matches(fixed === '' ? path : path.slice(fixed.length + 1)));
    const found = find(fixed, wanted, where);
    const exists = found.size > 0;
    if (matches || fixed === '')
      await dropInputs(prepared, folder, found, {
        wanted,
        byContent: adopted,
        together: !adopted && fixed !== '',
      });
    if (!optional && (matches ? found.size === 0 : !exists)) {
      const written = find('', () => true);
      await dropInputs(prepared, folder, written, { wanted: () => true, byContent: true, together: false });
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

/**
 * Stores nothing, and throws `SecretFound`, if an output holds one of `secrets`. A file that is private, by its
 * own mode or by a folder's, is private in the store too.
 */
export async function storeOutputs(
  store: Store,
  folder: string,
  outputs: ReadonlyMap<string, FoundOutput>,
  secrets: readonly Secret[],
): Promise<{ files: FileEntry[]; isPrivate: boolean }> {
  await refuseSecrets(outputs.keys(), (path) => `${folder}/${path}`, secrets);
  const masks = new Map([['.', 0o777]]);
  const maskAt = (path: string): number => {
    const mask = masks.get(path) ?? maskOf(statSync(`${folder}/${path}`).mode, 0o1) & maskAt(dirname(path));
    masks.set(path, mask);
    return mask;
  };
  const files: FileEntry[] = [];
  let isPrivate = false;
  for (const [path, { stats }] of [...outputs].sort(([a], [b]) => bytewise(a, b))) {
    const mask = stats?.size ? maskOf(stats.mode) & maskAt(dirname(path)) : 0o777;
    isPrivate ||= (USUAL_MASK & ~mask & 0o044) !== 0;
    files.push(
      stats
        ? { path, ...(await putFile(store, `${folder}/${path}`, mask)), executable: isExecutable(stats.mode) }
        : folderEntry(path.slice(0, -1)),
    );
    await yieldIfDue();
  }
  return { files, isPrivate };
}

interface Walk {
  readonly folder: string;
  readonly found: Map<string, FoundOutput>;
  wanted(path: string): boolean;
  /** Where the output is declared. Without it, links that leave the folder are skipped and cause no error. */
  readonly where: Where | undefined;
  /** The links to data that is named by its version. */
  readonly skipped: readonly string[];
  readonly above: readonly number[];
}

/** `indirect` says that the path may pass through a link, and `writable` whether its folder can be changed. */
function walk(search: Walk, path: string, indirect: boolean, writable: boolean | undefined): void {
  const { folder, found, wanted, where } = search;
  if (search.skipped.includes(path)) return;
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
  if (stats?.isFile() && wanted(path))
    found.set(path, {
      stats,
      movable: direct && stats.nlink === 1 && (writable ?? isWritable(statSync(dirname(full)))),
    });
  if (!stats?.isDirectory() || search.above.includes(stats.ino)) return;
  const entries = readdirSync(full, { withFileTypes: true }).filter(({ name }) => name !== '__pycache__');
  if (entries.length === 0 && path !== '' && wanted(path))
    found.set(`${path}/`, { stats: undefined, movable: false });
  const deeper = { ...search, above: [...search.above, stats.ino] };
  for (const entry of entries) {
    const inner = join(path, entry.name);
    if (where && isMisnamed(`${folder}/${inner}`) && (entry.isDirectory() || wanted(inner))) {
      const message = `the name of the output ${inner} is not UTF-8, so it cannot be stored`;
      const fix = 'Rename it in the command, as with convmv, or pack the folder with tar.';
      throw new PipelineError([{ message, fix, place: where() }]);
    }
    walk(deeper, inner, !direct, isWritable(stats));
  }
}

function isWritable({ mode }: Stats): boolean {
  return (mode & 0o200) !== 0;
}

/**
 * A glob does not take in an input that the step only read. With `together`, once the step has written or
 * removed one of an input's matching files, it is editing that folder in place, and they are all outputs.
 */
async function dropInputs(
  prepared: PreparedStep,
  folder: string,
  found: Map<string, FoundOutput>,
  { wanted, byContent, together }: { wanted: Walk['wanted']; byContent: boolean; together: boolean },
): Promise<void> {
  const isAsGiven = async ({ path, entry }: StepInputFile): Promise<boolean> => {
    const left = found.get(path);
    if (!left?.stats) return !!left || path.endsWith('/');
    const { size, mtimeMs } = left.stats;
    return (
      size === entry?.size &&
      (byContent || mtimeMs === STAGED_INPUT_TIME.getTime()) &&
      (await digestFile(`${folder}/${path}`)).digest === entry.digest
    );
  };
  const [read, edited] = [new Set<string>(), new Set<string>()];
  for (const { files, namesOnly } of Object.values(prepared.inputs)) {
    const matching = namesOnly ? [] : files.filter(({ path }) => wanted(path));
    const unchanged: string[] = [];
    for (const file of matching) if (await isAsGiven(file)) unchanged.push(file.path);
    for (const path of unchanged)
      (!together || unchanged.length === matching.length ? read : edited).add(path);
  }
  for (const path of read) if (!edited.has(path)) found.delete(path);
}

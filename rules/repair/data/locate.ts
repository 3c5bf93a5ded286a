// Finds the file or folder of a project that a wrong path most likely means.

import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { InputFile } from '../../../src/index.js';
import type { Project } from '../project.js';
import { isInside, type Listing } from './listing.js';
import { hasExtension, namesIn } from './path-text.js';

export interface Match {
  /** For what is packed, where it would be once unpacked. */
  readonly path: string;
  readonly isFolder?: true;
  readonly packed?: {
    readonly file: string;
    /** Absent for a single compressed file. */
    readonly member?: string;
    readonly isAlone: boolean;
    /** The folder to unpack an archive in, or the path for a single file. */
    readonly into: string;
  };
}

/** With `isCertain`, the one match is the answer. Otherwise the user has to choose. */
export interface Located {
  readonly matches: readonly Match[];
  readonly isCertain: boolean;
}

const ARCHIVE = /\.(zip|tar|tar\.gz|tgz)$/i;
export const COMPRESSED = /(?<!\.tar)\.(gz|bz2|xz)$/i;
const LARGEST_ARCHIVE = 1024 ** 3;
/** Folders that hold files of the same names and different content. */
const ALTERNATIVES = [
  /^(train(ing)?|test(ing)?|val(id(ation)?)?|dev)$/,
  /^(raw|interim|processed|clean(ed)?|final)$/,
];
const members = new WeakMap<InputFile, Promise<string[]>>();

/** `written` is the path in the code. */
export async function locate(
  written: string,
  listing: Listing,
  { files }: Pick<Project, 'files'>,
): Promise<Located> {
  const name = nameOf(written);
  const named = (matches: readonly Match[]): Match[] => matches.filter(({ path }) => nameOf(path) === name);
  let matches = named([
    ...[...listing.files].map((path) => ({ path })),
    ...[...listing.folders].map((path) => ({ path, isFolder: true as const })),
  ]);
  if (matches.length === 0) matches = named(await packedFiles(listing, files));
  const plausible = matches.filter(({ path }) => !isAlternative(written, path));
  if (plausible.length === 0) return { matches, isCertain: false };
  const best = bestOf(plausible, written, listing);
  const isCertain = best.length === 1 || (await areIdentical(best, listing, files));
  return { matches: isCertain ? best.slice(0, 1) : best, isCertain };
}

export function describeMatch({ path, packed }: Match): string {
  return !packed ? path : packed.member === undefined ? packed.file : `${packed.member} in ${packed.file}`;
}

/**
 * The folder that holds the most of these files, each named by its path from there. Undefined if two hold
 * equally many.
 */
export function folderHolding(paths: readonly string[], listing: Listing): string | undefined {
  const wanted = [...new Set(paths.filter(hasExtension).map((path) => `/${namesIn(path).join('/')}`))];
  const counts = new Map<string, number>();
  for (const file of listing.files)
    for (const ending of wanted) {
      if (!`/${file}`.toLowerCase().endsWith(ending.toLowerCase())) continue;
      const folder = `/${file}`.slice(1, -ending.length) || '.';
      counts.set(folder, (counts.get(folder) ?? 0) + 1);
    }
  const [first, second] = [...counts].sort((a, b) => b[1] - a[1]);
  return first && first[1] !== second?.[1] ? first[0] : undefined;
}

function nameOf(path: string): string | undefined {
  return namesIn(path).at(-1)?.toLowerCase().normalize();
}

/** The files and folders in archives, and compressed files without their last extension. */
async function packedFiles(listing: Listing, files: Project['files']): Promise<Match[]> {
  const found: Match[] = [];
  for (const file of listing.files) {
    const plain = file.replace(COMPRESSED, '');
    if (plain !== file) found.push({ path: plain, packed: { file, isAlone: true, into: plain } });
    const archive = ARCHIVE.test(file) ? files.get(file) : undefined;
    if (!archive || archive.size > LARGEST_ARCHIVE) continue;
    const listed = members.get(archive) ?? listMembers(archive);
    members.set(archive, listed);
    const names = await listed;
    if (!names.every(isInside)) continue;
    // A folder of its own, so that unpacking overwrites none of the user's files.
    let folder = file.replace(ARCHIVE, '').replace(/\.(\w+)$/, '_$1');
    while (listing.files.has(folder) || listing.folders.has(folder)) folder += '_unpacked';
    const inner = new Set(['.']);
    for (const member of names) {
      found.push({
        path: posix.join(folder, member),
        packed: { file, member, isAlone: names.length === 1, into: folder },
      });
      for (let above = posix.dirname(member); !inner.has(above); above = posix.dirname(above))
        inner.add(above);
    }
    // The archive's own name stands for its folder only if it holds no folder of that name.
    if ([...inner].some((member) => nameOf(member) === nameOf(folder))) inner.delete('.');
    for (const member of inner)
      found.push({
        path: posix.join(folder, member),
        isFolder: true,
        packed: { file, member, isAlone: false, into: folder },
      });
  }
  return found;
}

async function listMembers(archive: InputFile): Promise<string[]> {
  const { archiveMembers } = await import('../../lib/files/archive-members.js');
  return archiveMembers(archive.name, await archive.bytes());
}

/** Whether the two are in folders such as `train` and `test`, or `2019` and `2020`. */
function isAlternative(written: string, path: string): boolean {
  const [ours = [], theirs = []] = [written, path].map((each) => namesIn(each.toLowerCase()).slice(0, -1));
  const withoutNumbers = (name: string): string => name.replace(/\d+/g, '0');
  const differ = (a: string, b: string): boolean =>
    !ours.includes(b) &&
    (withoutNumbers(a) === withoutNumbers(b) || ALTERNATIVES.some((kind) => kind.test(a) && kind.test(b)));
  return ours.some((a) => !theirs.includes(a) && theirs.some((b) => differ(a, b)));
}

function bestOf(matches: readonly Match[], written: string, listing: Listing): Match[] {
  const wanted = namesIn(written.toLowerCase());
  const cwd = namesIn(listing.cwd);
  const sharedStart = (a: readonly string[], b: readonly string[]): number =>
    [...a, undefined].findIndex((part, at) => part === undefined || part !== b[at]);
  const measures: ((path: string) => number)[] = [
    (path) => sharedStart(wanted.toReversed(), namesIn(path.toLowerCase()).reverse()),
    (path) => Number(listing.written.has(path)),
    (path) => namesIn(path.toLowerCase()).filter((part) => wanted.includes(part)).length,
    (path) => sharedStart(cwd, namesIn(path)),
  ];
  return measures.reduce(
    (left, measure) => {
      const most = left.reduce((best, { path }) => Math.max(best, measure(path)), 0);
      return left.filter(({ path }) => measure(path) === most);
    },
    [...matches],
  );
}

async function areIdentical(
  matches: readonly Match[],
  listing: Listing,
  files: Project['files'],
): Promise<boolean> {
  const digests = new Set<string>();
  for (const { path } of matches) {
    const file = listing.written.has(path) ? undefined : files.get(path);
    if (!file) return false;
    const hash = createHash('sha256');
    for await (const chunk of file.chunks()) hash.update(chunk);
    if (digests.add(hash.digest('hex')).size > 1) return false;
  }
  return true;
}

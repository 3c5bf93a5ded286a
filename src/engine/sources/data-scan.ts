// Looking at a data set that is too large to read: its files' names, sizes and times, and a sample of its bytes.

import { createHash } from 'node:crypto';
import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { PipelineError, usageError } from '../../errors.js';
import { isClutter, join, matcher } from '../../pipeline/glob.js';
import { isExecutable } from '../../store/digest.js';
import { statIfAny, tickOf } from '../../store/disk/signature.js';
import { describePointer, pointerIn } from '../../store/working-copy/lfs-pointers.js';
import type { Scanned } from '../../store/working-copy/sources.js';
import { bytewise } from '../../text/order.js';

/** These three decide keys, so they can never change. */
const SAMPLE_BYTES = 4 * 1024 * 1024;
const SAMPLED_FILES = 256;
const PIECE_BYTES = 16 * 1024;

/** What file managers leave in any folder. It is no part of the data, and need not be hidden. */
const HARMLESS = ['.DS_Store', 'Thumbs.db'];

export interface DataPlace {
  /** Absolute. For a glob, its leading folders that hold no wildcard. */
  readonly path: string;
  /** The glob below them. */
  readonly pattern: string | undefined;
}

interface ScannedFile {
  readonly name: string;
  readonly size: number;
  readonly executable: boolean;
}

export interface DataScan {
  /** Breadth first, and in bytewise order within a folder. A data set of one file has the name ''. */
  readonly files: readonly ScannedFile[];
  readonly isFolder: boolean;
  /** The folders that have, at any depth, a link or something that is no part of the data. */
  readonly mixed: ReadonlySet<string>;
  /** Changes with any file's name, size, modification time or change time. */
  readonly times: string;
  /** When a file was last written, added or removed. */
  readonly newest: number;
  /** The time after which any further edit is sure to change a time stamp. */
  readonly settled: number;
  /** The sample is all of it. */
  readonly isSmall: boolean;
}

export function describePlace({ path, pattern = '' }: DataPlace): string {
  return join(path, pattern);
}

export function isAsScanned([path, skipped, times, pattern]: Scanned): boolean {
  try {
    return (scanData({ path, pattern: pattern || undefined }, skipped)?.times ?? '') === times;
  } catch {
    // The next build says what is wrong with it.
    return false;
  }
}

/** `skipped` are paths that are no part of it. Undefined if there is nothing at the place. */
export function scanData({ path, pattern }: DataPlace, skipped: readonly string[]): DataScan | undefined {
  const top = statIfAny(path);
  if (!top) return undefined;
  const files: ScannedFile[] = [];
  const mixed = new Set<string>();
  const markMixed = (name: string): void => {
    for (const folder of foldersAbove(name)) mixed.add(folder);
  };
  const matches = pattern === undefined ? () => true : matcher(pattern);
  const mayMatchBelow = pattern === undefined ? () => true : folderFilter(pattern);
  const times = createHash('sha256');
  const totals = { newest: 0, settled: 0, bytes: 0 };
  const pending: [name: string, stats: Stats, above: readonly number[]][] = [];
  const visit = (name: string, stats: Stats, above: readonly number[]): void => {
    totals.newest = Math.max(totals.newest, stats.mtimeMs);
    if (stats.isDirectory() && !above.includes(stats.ino)) pending.push([name, stats, above]);
    else if (!stats.isFile() || !matches(name)) markMixed(name);
    if (!stats.isFile() || !matches(name)) return;
    files.push({ name, size: stats.size, executable: isExecutable(stats.mode) });
    totals.bytes += stats.size;
    totals.settled = Math.max(totals.settled, stats.ctimeMs + tickOf(stats));
    times.update(`${name}\0${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}\n`);
  };
  visit('', top, []);
  for (const [folder, { ino }, above] of pending) {
    const chain = [...above, ino];
    const entries = readdirSync(join(path, folder), { withFileTypes: true });
    for (const entry of entries.sort((a, b) => bytewise(a.name, b.name))) {
      const name = join(folder, entry.name);
      const full = join(path, name);
      const isWanted = matches(name);
      const isLeftOut =
        isClutter(entry.name) ||
        skipped.includes(full) ||
        (!isWanted && (entry.isFile() || !mayMatchBelow(name)));
      if (isLeftOut ? !HARMLESS.includes(entry.name) : entry.isSymbolicLink()) markMixed(name);
      const stats = isLeftOut
        ? undefined
        : (statIfAny(full) ?? (isWanted ? refuseUnreadable(full) : undefined));
      if (stats) visit(name, stats, chain);
    }
  }
  if (pattern !== undefined && files.length === 0) return undefined;
  const { newest, settled, bytes } = totals;
  return {
    files,
    isFolder: top.isDirectory(),
    mixed,
    times: times.digest('hex').slice(0, 16),
    newest,
    settled,
    isSmall: bytes <= SAMPLE_BYTES,
  };
}

/** From the top down, starting with the empty name of the top itself. */
export function foldersAbove(name: string): string[] {
  const folders = [''];
  for (let end = name.indexOf('/'); end > 0; end = name.indexOf('/', end + 1))
    folders.push(name.slice(0, end));
  return folders;
}

/** Whether a folder may hold a match, so that a glob does not list the rest of a huge data set. */
function folderFilter(pattern: string): (folder: string) => boolean {
  const segments = pattern.split('/');
  const anyDepth = segments.findIndex((each) => each.includes('**') || /\{[^}]*$/.test(each));
  return (folder) => {
    const depth = folder.split('/').length;
    if (anyDepth < 0 && depth >= segments.length) return false;
    const known = segments.slice(0, anyDepth < 0 ? depth : Math.min(depth, anyDepth));
    return known.length === 0 || matcher(known.join('/'))(folder);
  };
}

/** A digest of every name and size, and of at most 4 MiB of the bytes. It is the same wherever the data is. */
export function sampleData(path: string, { files, isSmall }: DataScan): string {
  const hash = createHash('sha256');
  for (const { name, size } of files) hash.update(`${name}\0${size}\n`);
  // Labels and splits tend to lie at the top, so half of the files are the first ones.
  const half = SAMPLED_FILES / 2;
  const sampled =
    isSmall || files.length <= SAMPLED_FILES
      ? files
      : [...files.slice(0, half), ...spread(half, half, files.length - 1).flatMap((at) => files[at] ?? [])];
  let budget = SAMPLE_BYTES;
  // What a small file leaves of its share goes to the larger ones.
  for (const [index, { name, size }] of [...sampled].sort((a, b) => a.size - b.size).entries()) {
    const share = isSmall ? size : Math.min(size, Math.floor(budget / (sampled.length - index)));
    const pieces = share === size ? 1 : Math.max(2, Math.floor(share / PIECE_BYTES));
    const piece = Buffer.alloc(Math.floor(share / pieces));
    const fd = openSync(join(path, name), 'r');
    try {
      for (const start of spread(pieces, 0, size - piece.length))
        hash.update(piece.subarray(0, readSync(fd, piece, 0, piece.length, start)));
    } finally {
      closeSync(fd);
    }
    const pointer = share === size ? pointerIn(piece) : undefined;
    if (pointer) throw new PipelineError([describePointer(join(path, name), pointer)]);
    budget -= share;
  }
  return hash.digest('hex');
}

/** `count` evenly spaced whole numbers, from `first` to `last`. */
function spread(count: number, first: number, last: number): number[] {
  return Array.from(
    { length: count },
    (_, at) => first + Math.floor(((last - first) * at) / Math.max(1, count - 1)),
  );
}

function refuseUnreadable(path: string): never {
  if (statIfAny(path, lstatSync)?.isSymbolicLink())
    throw usageError(
      `${path} is a link to ${readlinkSync(path)}, which does not exist`,
      'Put that in place, or remove the link.',
    );
  if (path.includes('\uFFFD'))
    throw usageError(`the name of ${path} is not UTF-8`, 'Rename it, as with convmv.');
  throw usageError(
    `${path} vanished while its data set was looked at`,
    'Build again once the data is complete.',
  );
}

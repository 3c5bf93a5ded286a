// The snapshot of a successful build lists everything that it looked at. While none of that has changed,
// the same request has the same answer, and no planning is needed.

import { readdirSync, readFileSync, type Stats } from 'node:fs';
import { crc32 } from 'node:zlib';
import { digestOf, isExecutable, listingDigest, readSmall } from '../../store/digest.js';
import { namesIn, removeFile, writeAtomically } from '../../store/disk/files.js';
import { FileClock, signatureOf, statIfAny } from '../../store/disk/signature.js';
import type { Project } from '../../store/project.js';
import type { Scanned } from '../../store/working-copy/sources.js';
import type { BuildOptions, BuildReport } from '../options-and-events.js';
import { PROGRAM_STAMP } from '../program-stamp.js';
import { isAsScanned } from '../sources/data-scan.js';

export interface Snapshot {
  /** What a build with nothing to do reports. */
  readonly report: BuildReport;
  readonly shown: readonly string[];
  readonly variables: readonly (readonly [name: string, digest: string])[];
  readonly scans: readonly Scanned[];
  /** cmbuild's own files: the program, the index, and the answers that were used. */
  readonly own: readonly (readonly [path: string, signature: number])[];
  /** The sources, relative to the project or absolute; and then each step's outputs. */
  readonly paths: readonly string[];
  readonly signatures: Float64Array;
  /** A digest of each source: see `markOf`. A source that has one is still unchanged after its time changes. */
  readonly marks: string;
  /** The steps that read each source, separated by zero bytes: see `SourceDependents`. */
  readonly readers: string;
  /** For each target: the number of its steps in the snapshot, and whether those are all of its steps. */
  readonly targets: readonly (readonly [name: string, steps: number, whole: boolean])[];
  /** Each step's item, separated by zero bytes. `counts` has each step's number of outputs. */
  readonly items: string;
  readonly counts: Uint32Array;
}

/** A snapshot, and the positions of those of its paths that are no longer as they were. */
export interface CheckedSnapshot {
  readonly snapshot: Snapshot;
  readonly changed: readonly number[];
}

export const MARK_LENGTH = 65;
const KEPT = 8;
/** With more changes than this, nearly every step has to be looked at anyway. */
const MOST_CHANGES = 1000;
/** `x` and `-` are files that can and cannot be run, `/` a folder by its names, and `d` any folder. */
export function markOf(kind: 'x' | '-' | '/' | 'd' | ' ', digest = ''): string {
  return digest.padEnd(MARK_LENGTH - 1) + kind;
}

export function variableMark(value: string | undefined): string {
  return value === undefined ? '' : digestOf(value);
}

/**
 * The report of the last build of this request, if nothing that it looked at has changed. Otherwise
 * what has changed since the last build of this pipeline, if that can be told.
 */
export function replaySnapshot(
  project: Project,
  options: BuildOptions,
): BuildReport | CheckedSnapshot | undefined {
  try {
    const own = snapshotPath(project, options);
    // A request for one item should not pay for checking all the others.
    const sliced = options.targets?.some((target) => target.includes(':', 1));
    const found = readCurrent(own);
    const snapshot = found ?? (sliced ? undefined : readCurrent(newestLike(own)));
    if (!snapshot) return undefined;
    const clock = new FileClock(options.dryRun ? undefined : `${project.index}/clock`);
    const { changed, touched } = recheck(snapshot, project, clock) ?? {};
    if (!changed || !snapshot.scans.every(isAsScanned)) return undefined;
    if (changed.length > 0 || !found) return { snapshot, changed };
    if (touched && !options.dryRun) writeSnapshot(project, options, snapshot);
    for (const path of snapshot.shown) options.onEvent?.({ type: 'show', path });
    return snapshot.report;
  } catch {
    // Whatever is wrong, a full build either copes with it or explains it.
    return undefined;
  }
}

/** Whether no build has written to the index since, and nothing else of cmbuild's has changed. */
export function isCurrent({ own, variables }: Pick<Snapshot, 'own' | 'variables'>): boolean {
  return (
    own.every(([path, signature]) => signatureOf(statIfAny(path)) === signature) &&
    variables.every(([name, mark]) => variableMark(process.env[name]) === mark)
  );
}

export function writeSnapshot(project: Project, options: BuildOptions, snapshot: Snapshot): void {
  const path = snapshotPath(project, options);
  writeAtomically(path, encode(snapshot), `${path}.${process.pid}`);
  for (const old of byAge(`${project.index}/snapshots`).slice(KEPT)) removeFile(old);
}

/** The name is a digest of the pipeline and its `--set`, and then a digest of the targets. */
function snapshotPath(project: Project, { targets = [], set = [], shard }: BuildOptions): string {
  const names = [[PROGRAM_STAMP, project.pipeline, project.store, set, shard], targets];
  return `${project.index}/snapshots/${names.map((each) => digestOf(JSON.stringify(each)).slice(0, 24)).join('-')}`;
}

function newestLike(path: string): string | undefined {
  const like = path.slice(0, path.lastIndexOf('-'));
  return byAge(path.slice(0, path.lastIndexOf('/'))).find(
    (other) => other.startsWith(like) && other !== path,
  );
}

function byAge(folder: string): string[] {
  const files = namesIn(folder).map((name) => ({
    path: `${folder}/${name}`,
    time: statIfAny(`${folder}/${name}`)?.mtimeMs ?? 0,
  }));
  return files.sort((a, b) => b.time - a.time).map(({ path }) => path);
}

/** Undefined if more has changed than the content of some files. */
function recheck(
  { paths, signatures, marks }: Snapshot,
  project: Project,
  clock: FileClock,
): { changed: number[]; touched: boolean } | undefined {
  // The kernel resolves a short path sooner than a long one.
  const prefix = process.cwd() === project.root ? '' : `${project.root}/`;
  const began = Date.now();
  const changed: number[] = [];
  let touched = false;
  for (let index = 0; index < paths.length; index++) {
    const name = paths[index] || '.';
    const path = name.startsWith('/') ? name : prefix + name;
    const stats = statIfAny(path);
    if (signatureOf(stats) === signatures[index]) continue;
    const mark = marks.slice(index * MARK_LENGTH, (index + 1) * MARK_LENGTH);
    if (stats && holds(mark, path, stats)) {
      signatures[index] = clock.trustedSignature(stats, began);
      touched = true;
    } else if (
      changed.push(index) > MOST_CHANGES ||
      (mark !== '' && !(/[x-]$/.test(mark) && stats?.isFile()))
    )
      return undefined;
  }
  return { changed, touched };
}

function holds(mark: string, path: string, stats: Stats): boolean {
  if (mark.endsWith('d')) return stats.isDirectory();
  if (mark.endsWith('/'))
    return (
      stats.isDirectory() && markOf('/', listingDigest(readdirSync(path, { withFileTypes: true }))) === mark
    );
  const bytes = /[x-]$/.test(mark) && stats.isFile() ? readSmall(path) : undefined;
  return !!bytes && markOf(isExecutable(stats.mode) ? 'x' : '-', digestOf(bytes)) === mark;
}

// A checksum, the length of each part, and the parts.
const PARTS = 7;
const HEAD = 4 + 4 * PARTS;

function encode({ paths, signatures, counts, marks, readers, items, ...rest }: Snapshot): Buffer {
  const parts = [
    ...[signatures, counts].map((numbers) =>
      Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength),
    ),
    ...[JSON.stringify(rest), paths.join('\0'), marks, readers, items].map((text) => Buffer.from(text)),
  ];
  const bytes = Buffer.concat([Buffer.alloc(HEAD), ...parts]);
  for (const [index, part] of parts.entries()) bytes.writeUInt32LE(part.length, 4 + 4 * index);
  bytes.writeUInt32LE(crc32(bytes.subarray(4)));
  return bytes;
}

function readCurrent(path: string | undefined): Snapshot | undefined {
  const bytes = path !== undefined && statIfAny(path) ? readFileSync(path) : undefined;
  if (!bytes || bytes.length < HEAD || bytes.readUInt32LE() !== crc32(bytes.subarray(4))) return undefined;
  let at = HEAD;
  const parts = Array.from({ length: PARTS }, (_part, index) => {
    const start = at;
    at += bytes.readUInt32LE(4 + 4 * index);
    return bytes.subarray(start, at);
  });
  const text = (index: number): string => parts[index]?.toString() ?? '';
  const aligned = (index: number): ArrayBuffer => new Uint8Array(parts[index] ?? []).buffer;
  const rest = JSON.parse(text(2));
  if (!isCurrent(rest)) return undefined;
  return {
    ...rest,
    signatures: new Float64Array(aligned(0)),
    counts: new Uint32Array(aligned(1)),
    paths: text(3).split('\0'),
    marks: text(4),
    readers: text(5),
    items: text(6),
  };
}

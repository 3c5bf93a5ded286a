// The snapshot of a build lists everything that it looked at, and the steps that it left up to date. This file
// has its form, in memory and on disk.

import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { digestOf } from '../../store/digest.js';
import { namesIn, removeFile, writeAtomically } from '../../store/disk/files.js';
import { signatureOf, statIfAny } from '../../store/disk/signature.js';
import type { Project } from '../../store/project.js';
import type { Scanned } from '../../store/working-copy/sources.js';
import type { BuildOptions, BuildReport } from '../options-and-events.js';
import { PROGRAM_STAMP } from '../program-stamp.js';

export interface Snapshot {
  /** What a build with nothing to do reports. Undefined after a failure, which leaves something to do. */
  readonly report: BuildReport | undefined;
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
  /** What reads each source, separated by zero bytes: see `SourceDependents`. */
  readonly readers: string;
  readonly targets: readonly RecordedTarget[];
  /** Each step's item, separated by zero bytes. `counts` has each step's number of outputs. */
  readonly items: string;
  /** Each step's `valuesMark`, separated by zero bytes. */
  readonly values: string;
  readonly counts: Uint32Array;
}

export interface RecordedTarget {
  readonly name: string;
  /** Its `definitionMark`. */
  readonly definition: string;
  /** The number of its steps in the snapshot. */
  readonly steps: number;
  /** Those are all of its steps, and outputs/ has no results of others. */
  readonly whole: boolean;
}

/** A snapshot, and the positions of those of its paths that are no longer as they were. */
export interface CheckedSnapshot {
  readonly snapshot: Snapshot;
  readonly changed: readonly number[];
  /** The outputs were not looked at, so that the first step starts sooner. */
  readonly skippedOutputs?: boolean;
}

export const MARK_LENGTH = 65;
const KEPT = 8;
/** `x` and `-` are files that can and cannot be run, `/` a folder by its names, `f` any file and `d` any folder. */
export function markOf(kind: 'x' | '-' | '/' | 'f' | 'd' | ' ', digest = ''): string {
  return digest.padEnd(MARK_LENGTH - 1) + kind;
}

export function markAt({ marks }: Snapshot, index: number): string {
  return marks.slice(index * MARK_LENGTH, (index + 1) * MARK_LENGTH);
}

export function countSources({ marks }: Snapshot): number {
  return marks.length / MARK_LENGTH;
}

export function variableMark(value: string | undefined): string {
  return value === undefined ? '' : digestOf(value);
}

/** The snapshot of this request, or else the newest one of this pipeline. Undefined if neither is current. */
export function readSnapshot(
  project: Project,
  options: BuildOptions,
): { snapshot: Snapshot; isOfRequest: boolean } | undefined {
  const own = snapshotPath(project, options);
  // A request for one item should not pay for checking all the others.
  const sliced = options.targets?.some((target) => target.includes(':', 1));
  const found = readCurrent(own);
  const snapshot = found ?? (sliced ? undefined : readCurrent(newestLike(own)));
  return snapshot && { snapshot, isOfRequest: !!found };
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

// A checksum, the length of each part, and the parts.
const PARTS = 8;
const HEAD = 4 + 4 * PARTS;

function encode({ paths, signatures, counts, marks, readers, items, values, ...rest }: Snapshot): Buffer {
  const parts = [
    ...[signatures, counts].map((numbers) =>
      Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength),
    ),
    ...[JSON.stringify(rest), paths.join('\0'), marks, readers, items, values].map((text) =>
      Buffer.from(text),
    ),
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
    marks: parts[4]?.toString('latin1') ?? '',
    // A build with nothing to do reads none of these.
    get readers() {
      return text(5);
    },
    get items() {
      return text(6);
    },
    get values() {
      return text(7);
    },
  };
}

// After a build that went well, everything that it looked at is written down. While all of that
// is as it was, the same request has the same answer, and no planning is needed.

import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';
import { digestOf, isExecutable, readSmall } from '../store/digest.js';
import { namesIn, removeFile, writeWhole } from '../store/files.js';
import type { Project } from '../store/project.js';
import { FileClock, signatureOf, statIfAny } from '../store/signature.js';
import type { BuildOptions, BuildReport } from './request.js';

export interface Snapshot {
  /** What a build with nothing to do reports. */
  readonly report: BuildReport;
  readonly shown: readonly string[];
  readonly variables: readonly (readonly [name: string, digest: string])[];
  /** Relative to the project, or absolute. Sources come first, since they change most often. */
  readonly paths: readonly string[];
  readonly signatures: ArrayLike<number>;
  /** For the first so many paths: see `contentMark`. Such a file may be touched and still hold. */
  readonly marks: string;
}

const MARK_LENGTH = 65;
const KEPT = 8;
/** Rewritten by every build of cmbuild, so that an upgrade plans afresh. */
export const PROGRAM_STAMP = fileURLToPath(new URL('../../built', import.meta.url));

export function contentMark(digest: string, executable: boolean): string {
  return digest + (executable ? 'x' : '-');
}

export function variableMark(value: string | undefined): string {
  return value === undefined ? '' : digestOf(value);
}

/** The report of the last build of this request, if nothing that it looked at has changed. */
export function replaySnapshot(project: Project, options: BuildOptions): BuildReport | undefined {
  try {
    const snapshot = decode(readFileSync(snapshotPath(project, options)));
    if (!snapshot?.variables.every(([name, mark]) => variableMark(process.env[name]) === mark))
      return undefined;
    const state = recheck(
      snapshot,
      project,
      new FileClock(options.dryRun ? undefined : `${project.index}/clock`),
    );
    if (state === 'changed') return undefined;
    if (state === 'touched' && !options.dryRun) writeSnapshot(project, options, snapshot);
    for (const path of snapshot.shown) options.onEvent?.({ type: 'show', path });
    return snapshot.report;
  } catch {
    // Whatever is wrong, a full build either copes with it or explains it.
    return undefined;
  }
}

export function writeSnapshot(project: Project, options: BuildOptions, snapshot: Snapshot): void {
  const path = snapshotPath(project, options);
  writeWhole(path, encode(snapshot), `${path}.${process.pid}`);
  const folder = `${project.index}/snapshots`;
  const files = namesIn(folder).map((name) => ({ name, time: statIfAny(`${folder}/${name}`)?.mtimeMs ?? 0 }));
  for (const { name } of files.sort((a, b) => b.time - a.time).slice(KEPT)) removeFile(`${folder}/${name}`);
}

function snapshotPath(project: Project, { targets = [], set = [] }: BuildOptions): string {
  const request = JSON.stringify([PROGRAM_STAMP, project.pipeline, project.store, targets, set]);
  return `${project.index}/snapshots/${digestOf(request).slice(0, 32)}`;
}

type Decoded = Snapshot & { readonly signatures: Float64Array };

function recheck(
  { paths, signatures, marks }: Decoded,
  project: Project,
  clock: FileClock,
): 'same' | 'touched' | 'changed' {
  // The kernel resolves a short path sooner than a long one.
  const prefix = process.cwd() === project.root ? '' : `${project.root}/`;
  const began = Date.now();
  let state: 'same' | 'touched' = 'same';
  for (let index = 0; index < paths.length; index++) {
    const name = paths[index] || '.';
    const path = name.startsWith('/') ? name : prefix + name;
    const stats = statIfAny(path);
    if (signatureOf(stats) === signatures[index]) continue;
    const mark = marks.slice(index * MARK_LENGTH, (index + 1) * MARK_LENGTH);
    const bytes = mark !== '' && stats?.isFile() ? readSmall(path) : undefined;
    if (!stats || !bytes || contentMark(digestOf(bytes), isExecutable(stats.mode)) !== mark) return 'changed';
    signatures[index] = clock.vouch(stats, began);
    state = 'touched';
  }
  return state;
}

// A checksum and three lengths; then the signatures, the paths, the marks, and the rest as JSON.
const HEAD = 16;

function encode({ paths, signatures, marks, ...rest }: Snapshot): Buffer {
  const parts = [
    Buffer.from(Float64Array.from(signatures).buffer),
    Buffer.from(paths.join('\0')),
    Buffer.from(marks, 'latin1'),
  ];
  const bytes = Buffer.concat([Buffer.alloc(HEAD), ...parts, Buffer.from(JSON.stringify(rest))]);
  for (const [index, part] of parts.entries()) bytes.writeUInt32LE(part.length, 4 + 4 * index);
  bytes.writeUInt32LE(crc32(bytes.subarray(4)));
  return bytes;
}

function decode(bytes: Buffer): Decoded | undefined {
  if (bytes.length < HEAD || bytes.readUInt32LE() !== crc32(bytes.subarray(4))) return undefined;
  const pathsAt = HEAD + bytes.readUInt32LE(4);
  const marksAt = pathsAt + bytes.readUInt32LE(8);
  const restAt = marksAt + bytes.readUInt32LE(12);
  return {
    ...JSON.parse(bytes.toString('utf8', restAt)),
    signatures: new Float64Array(new Uint8Array(bytes.subarray(HEAD, pathsAt)).buffer),
    paths: bytes.toString('utf8', pathsAt, marksAt).split('\0'),
    marks: bytes.toString('latin1', marksAt, restAt),
  };
}

// Finds what has changed since a snapshot. While nothing has, the same request has the same answer, and no
// planning is needed.

import { readdirSync, type Stats } from 'node:fs';
import { digestOf, isExecutable, listingDigest, readSmall } from '../../store/digest.js';
import { FileClock, signatureOf, statIfAny } from '../../store/disk/signature.js';
import type { Project } from '../../store/project.js';
import type { BuildOptions, BuildReport } from '../options-and-events.js';
import { isAsScanned } from '../sources/data-scan.js';
import { SignatureReader } from './signature-reader.js';
import {
  type CheckedSnapshot,
  countSources,
  markAt,
  markOf,
  readSnapshot,
  type Snapshot,
  writeSnapshot,
} from './snapshot.js';

/** With more changes than this, nearly every step has to be looked at anyway. */
const MOST_CHANGES = 1000;

/**
 * The report of the last build of this request, if nothing that it looked at has changed. Otherwise
 * what has changed since the last build of this pipeline, if that can be told.
 */
export function replaySnapshot(
  project: Project,
  options: BuildOptions,
): BuildReport | CheckedSnapshot | undefined {
  try {
    const { snapshot, isOfRequest } = readSnapshot(project, options) ?? {};
    if (!snapshot) return undefined;
    // The kernel resolves a short path sooner than a long one.
    const prefix = process.cwd() === project.root ? '' : `${project.root}/`;
    const sources = countSources(snapshot);
    const outputs = new SignatureReader(prefix, snapshot.paths.slice(sources));
    const clock = new FileClock(options.dryRun ? undefined : `${project.index}/clock`);
    const { changed, touched } = recheckSources(snapshot, prefix, clock) ?? {};
    if (!changed || !snapshot.scans.every(isAsScanned)) return undefined;
    outputs.readAll((index, signature) => {
      if (signature !== snapshot.signatures[sources + index]) changed.push(sources + index);
    });
    if (changed.length > MOST_CHANGES) return undefined;
    if (changed.length > 0 || !isOfRequest || !snapshot.report) return { snapshot, changed };
    if (touched && !options.dryRun) writeSnapshot(project, options, snapshot);
    for (const path of snapshot.shown) options.onEvent?.({ type: 'show', path });
    return snapshot.report;
  } catch {
    // Whatever is wrong, a full build either copes with it or explains it.
    return undefined;
  }
}

/** Undefined if there is no telling what a change reaches. */
function recheckSources(
  snapshot: Snapshot,
  prefix: string,
  clock: FileClock,
): { changed: number[]; touched: boolean } | undefined {
  const { paths, signatures } = snapshot;
  const began = Date.now();
  const changed: number[] = [];
  let touched = false;
  for (let index = 0, sources = countSources(snapshot); index < sources; index++) {
    const name = paths[index] || '.';
    const path = name.startsWith('/') ? name : prefix + name;
    const stats = statIfAny(path);
    if (signatureOf(stats) === signatures[index]) continue;
    const mark = markAt(snapshot, index);
    if (stats && holds(mark, path, stats)) {
      signatures[index] = clock.trustedSignature(stats, began);
      touched = true;
    } else if (changed.push(index) > MOST_CHANGES || /[fd ]$/.test(mark)) return undefined;
  }
  return { changed, touched };
}

function holds(mark: string, path: string, stats: Stats): boolean {
  if (mark.endsWith('d')) return stats.isDirectory();
  if (mark.endsWith('f')) return stats.isFile();
  if (mark.endsWith('/'))
    return (
      stats.isDirectory() && markOf('/', listingDigest(readdirSync(path, { withFileTypes: true }))) === mark
    );
  const bytes = /[x-]$/.test(mark) && stats.isFile() ? readSmall(path) : undefined;
  return !!bytes && markOf(isExecutable(stats.mode) ? 'x' : '-', digestOf(bytes)) === mark;
}

// Building again whenever something that the last build looked at changes.

import type { Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { KeptSnapshot } from '../../engine/fast-path/kept-snapshot.js';
import type { BuildOptions, BuildReport } from '../../engine/options-and-events.js';
import { runBuild } from '../../engine/run-build.js';
import { isAsScanned } from '../../engine/sources/data-scan.js';
import { messageOf } from '../../errors.js';
import { isClutter } from '../../pipeline/glob.js';
import { SMALL_FILE } from '../../store/digest.js';
import { statIfAny } from '../../store/disk/signature.js';
import { absolute, locateProject, type Project, sourcePath } from '../../store/project.js';
import { type Observation, type Scanned, Sources } from '../../store/working-copy/sources.js';
import { FileEvents } from './file-events.js';
import { type Seen, SourceChanges } from './source-changes.js';

export interface WatchHandlers {
  begin(): void;
  end(outcome: BuildReport | { readonly error: unknown }): void;
  /** Changes are being listened for. */
  waiting(): void;
}

/** An editor's save is several events, and a checkout is thousands. */
const QUIET_MS = 100;
/** The same for a few small files that have been saved over, which takes an editor no time. */
const SAVED = { quietMs: 5, files: 4 };
/** Files are also polled this often: a growing log gives events without end, and a link's destination gives none. */
const POLL_MS = 1000;
/** Polling takes at most this share of the time. */
const POLL_SHARE = 0.05;

export async function watch(
  options: BuildOptions & { readonly signal: AbortSignal },
  handlers: WatchHandlers,
): Promise<void> {
  const project = locateProject(options);
  const fastPath = new KeptSnapshot();
  const seen: Seen = new Map();
  const scans = new Map<string, Scanned>();
  for (let first = true; !options.signal.aborted; first = false) {
    const sources = new Sources(project);
    const once = first
      ? {}
      : { force: false, accept: false, acceptFrom: undefined, refresh: false, retry: [] };
    handlers.begin();
    fastPath.reliedOnEarlier = true;
    try {
      handlers.end((await runBuild(sources, { ...options, ...once }, { fastPath })).report);
    } catch (error) {
      handlers.end({ error });
    }
    if (!fastPath.reliedOnEarlier) for (const known of [seen, scans]) known.clear();
    for (const scan of sources.scans) scans.set(JSON.stringify(scan), scan);
    for (const [path, observation] of sources.observations) {
      const others = seen.get(path)?.filter((each) => !isCoveredBy(each, observation)) ?? [];
      seen.set(path, [...others, observation]);
    }
    if (options.signal.aborted || sources.changedDuringBuild) continue;
    const changed = await nextChange(seen, [...scans.values()], project, options, handlers);
    fastPath.noteChanged(changed);
    for (const path of changed) seen.delete(path);
    if (changed.length === 0) scans.clear();
  }
}

function isCoveredBy(earlier: Observation, later: Observation): boolean {
  const { kind, signature, digest, listing, executable } = earlier;
  if (kind !== later.kind || executable !== later.executable) return false;
  if (kind === 'folder') return listing === undefined || listing === later.listing;
  return digest === undefined ? signature === later.signature : digest === later.digest;
}

/** Gives the paths that have changed. There are none if it was data that changed. */
async function nextChange(
  seen: Seen,
  scans: readonly Scanned[],
  project: Project,
  options: BuildOptions & { readonly signal: AbortSignal },
  handlers: WatchHandlers,
): Promise<string[]> {
  const events = new FileEvents(foldersOf(seen, project), (error) =>
    options.onEvent?.({ type: 'notice', message: `cannot watch: ${messageOf(error)}` }),
  );
  const changes = new SourceChanges(project, seen);
  try {
    await events.ready;
    handlers.waiting();
    // The first round covers what changed during the build. Later ones follow a burst's end.
    for (let due = 0; !options.signal.aborted; ) {
      await events.next(due === 0 ? 0 : QUIET_MS);
      const saved = await savedFiles(events, seen, project);
      const edited = saved && (await changes.among(saved));
      if (edited?.length) return edited;
      const hasPaused = events.paths.size > 0 && (await events.quiet(QUIET_MS, POLL_MS));
      const began = performance.now();
      if (!hasPaused && began < due) continue;
      events.paths.clear();
      const changed = await changes.among(seen.keys());
      if (changed.length > 0 || !scans.every(isAsScanned)) return changed;
      due = performance.now() + Math.max(POLL_MS, (performance.now() - began) / POLL_SHARE);
    }
    return [];
  } finally {
    void events.close();
  }
}

/** Folders, not files, since an atomic save replaces the file. */
function foldersOf(seen: Seen, project: Project): string[] {
  const wanted = new Set<string>();
  for (const [path, observations] of seen) {
    const full = absolute(project, path || '.');
    if (observations.some(({ entries }) => entries)) wanted.add(full);
    else if (path !== '') wanted.add(dirname(full));
  }
  const existing = (folder: string): string => (statIfAny(folder) ? folder : existing(dirname(folder)));
  return [...new Set([...wanted].map(existing))];
}

/** The sources that the events are of, if they look like an editor's save that is over. */
async function savedFiles(events: FileEvents, seen: Seen, project: Project): Promise<string[] | undefined> {
  if (events.paths.size === 0 || !(await events.quiet(SAVED.quietMs, QUIET_MS))) return undefined;
  const paths = [...events.paths].map((path) => sourcePath(project, path));
  const statsOf = (path: string): Stats | undefined => statIfAny(absolute(project, path));
  // The others have to be an editor's temporary files.
  const sources = paths.filter((path) => seen.has(path) || (!isClutter(basename(path)) && statsOf(path)));
  const isSaved = (path: string): boolean => {
    const stats = statsOf(path);
    return seen.has(path) && !!stats?.isFile() && stats.size > 0 && stats.size <= SMALL_FILE;
  };
  return sources.length <= SAVED.files && sources.every(isSaved) ? sources : undefined;
}

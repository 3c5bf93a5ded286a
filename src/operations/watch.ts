// Building again whenever something that the last build looked at changes.

import { basename, dirname, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch as watchFiles } from 'chokidar';
import type { BuildOptions, BuildReport } from '../engine/options-and-events.js';
import { runBuild } from '../engine/run-build.js';
import { isAsScanned } from '../engine/sources/data-scan.js';
import { messageOf } from '../errors.js';
import { isClutter } from '../pipeline/glob.js';
import { isExecutable } from '../store/digest.js';
import { namesIn } from '../store/disk/files.js';
import { FileClock, signatureOf, statIfAny, UNSURE } from '../store/disk/signature.js';
import { absolute, locateProject } from '../store/project.js';
import { type Observation, Sources } from '../store/working-copy/sources.js';

export interface WatchHandlers {
  begin(): void;
  end(outcome: BuildReport | { readonly error: unknown }): void;
  /** Changes are being listened for. */
  waiting(): void;
}

/** An editor's save is several events, and a checkout is thousands. */
const QUIET_MS = 100;
/** Files are also polled this often: a growing log gives events without end, and a link's destination gives none. */
const POLL_MS = 1000;
/** Polling takes at most this share of the time. */
const POLL_SHARE = 0.05;

export async function watch(
  options: BuildOptions & { readonly signal: AbortSignal },
  handlers: WatchHandlers,
): Promise<void> {
  const project = locateProject(options);
  for (let first = true; !options.signal.aborted; first = false) {
    const sources = new Sources(project);
    const once = first
      ? {}
      : { force: false, accept: false, acceptFrom: undefined, refresh: false, retry: [] };
    handlers.begin();
    try {
      handlers.end((await runBuild(sources, { ...options, ...once })).report);
    } catch (error) {
      handlers.end({ error });
    }
    if (!options.signal.aborted && !sources.changedDuringBuild) await nextChange(sources, options, handlers);
  }
}

async function nextChange(
  sources: Sources,
  options: BuildOptions & { readonly signal: AbortSignal },
  handlers: WatchHandlers,
): Promise<void> {
  const { project, observations } = sources;
  // Folders, not files, since an atomic save replaces the file.
  const folders = new Set<string>();
  for (const [path, { entries: listed }] of observations) {
    let folder = listed ? absolute(project, path || '.') : dirname(absolute(project, path || '.'));
    while (!statIfAny(folder)) folder = dirname(folder);
    if (path !== '' || listed) folders.add(folder);
  }
  const clock = new FileClock(undefined);
  let events = 0;
  // Raw events are all that is needed, so chokidar is spared a watcher for each file.
  const watcher = watchFiles([...folders], {
    depth: 0,
    ignoreInitial: true,
    ignored: (_path, stats) => stats?.isFile() ?? false,
  });
  watcher.on('raw', () => events++);
  watcher.on('error', (error) =>
    options.onEvent?.({ type: 'notice', message: `cannot watch: ${messageOf(error)}` }),
  );
  try {
    await new Promise<void>((resolve) => watcher.once('ready', resolve));
    handlers.waiting();
    // The first round covers what changed during the build. Later ones follow a burst's end.
    const unchanged = new Map<string, number>();
    for (let checked = -1, due = 0, seen = events; !options.signal.aborted; seen = events) {
      await sleep(QUIET_MS);
      const began = performance.now();
      if ((seen !== events || checked === events) && began < due) continue;
      checked = events;
      for (const [path, observation] of observations) {
        const signature = clock.trustedSignature(statIfAny(absolute(project, path)), Date.now());
        if (signature !== UNSURE && signature === (unchanged.get(path) ?? observation.signature)) continue;
        if (await differs(sources, path, observation)) return;
        unchanged.set(path, signature);
      }
      if (!sources.scans.every(isAsScanned)) return;
      due = performance.now() + Math.max(POLL_MS, (performance.now() - began) / POLL_SHARE);
    }
  } finally {
    await watcher.close();
  }
}

/** By content and by names, so that a touch, or a build's own writing, starts nothing. */
async function differs(
  sources: Sources,
  path: string,
  { kind, signature, digest, entries, executable }: Observation,
): Promise<boolean> {
  const { project } = sources;
  const full = absolute(project, path);
  const stats = statIfAny(full);
  if (signatureOf(stats) === signature) return false;
  if (!stats || kind === 'absent' || stats.isDirectory() !== (kind === 'folder')) return true;
  if (digest !== undefined) return executable !== isExecutable(stats.mode) || sources.contentChanged(path);
  if (!entries) return kind === 'file';
  if ([project.outputs, dirname(project.index)].includes(full)) return false;
  const own = [project.outputs, project.store, dirname(project.index)]
    .filter((folder) => relative(full, dirname(folder)) === '')
    .map((folder) => basename(folder));
  const relevant = (all: readonly string[]): string =>
    all
      .filter((name) => !isClutter(name) && !own.includes(name))
      .sort()
      .join('/');
  return relevant(namesIn(full)) !== relevant(entries.map(({ name }) => name));
}

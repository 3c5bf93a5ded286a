// Building again whenever something that the last build looked at changes.

import { basename, dirname, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch as watchFiles } from 'chokidar';
import { messageOf } from '../errors.js';
import { isClutter } from '../pipeline/glob.js';
import { isExecutable } from '../store/digest.js';
import { namesIn } from '../store/files.js';
import { absolute, locateProject } from '../store/project.js';
import { signatureOf, statIfAny } from '../store/signature.js';
import { type Observation, Sources } from '../store/sources.js';
import { conduct } from './conduct.js';
import type { BuildOptions, BuildReport } from './request.js';

export interface WatchHandlers {
  begin(): void;
  end(outcome: BuildReport | { readonly error: unknown }): void;
  /** Changes are being listened for. */
  waiting(): void;
}

/** An editor's save is several events, and a checkout is thousands. */
const QUIET_MS = 100;

export async function watch(
  options: BuildOptions & { readonly signal: AbortSignal },
  handlers: WatchHandlers,
): Promise<void> {
  const project = locateProject(options);
  for (let first = true; !options.signal.aborted; first = false) {
    const sources = new Sources(project);
    const once = first ? {} : { force: false, accept: false, refresh: false, retry: [] };
    handlers.begin();
    try {
      handlers.end((await conduct(sources, { ...options, ...once })).report);
    } catch (error) {
      handlers.end({ error });
    }
    if (!options.signal.aborted && !sources.unsteady) await nextChange(sources, options, handlers);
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
  for (const [path, { names: listed }] of observations) {
    let folder = listed ? absolute(project, path || '.') : dirname(absolute(project, path || '.'));
    while (!statIfAny(folder)) folder = dirname(folder);
    if (path !== '' || listed) folders.add(folder);
  }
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
    for (let checked = -1, seen = events; !options.signal.aborted; seen = events) {
      await sleep(QUIET_MS);
      if (seen !== events || checked === events) continue;
      checked = events;
      for (const [path, observation] of observations) if (await differs(sources, path, observation)) return;
    }
  } finally {
    await watcher.close();
  }
}

/** By content and by names, so that a touch, or a build's own writing, starts nothing. */
async function differs(
  sources: Sources,
  path: string,
  { kind, signature, digest, names, executable }: Observation,
): Promise<boolean> {
  const { project } = sources;
  const full = absolute(project, path);
  const stats = statIfAny(full);
  if (signatureOf(stats) === signature) return false;
  if (!stats || kind === 'absent' || stats.isDirectory() !== (kind === 'folder')) return true;
  if (digest !== undefined) return executable !== isExecutable(stats.mode) || sources.contentChanged(path);
  if (!names) return kind === 'file';
  const own = [project.outputs, project.store, dirname(project.index)]
    .filter((folder) => relative(full, dirname(folder)) === '')
    .map((folder) => basename(folder));
  const relevant = (all: readonly string[]): string =>
    all
      .filter((name) => !isClutter(name) && !own.includes(name))
      .sort()
      .join('/');
  return relevant(namesIn(full)) !== relevant(names);
}

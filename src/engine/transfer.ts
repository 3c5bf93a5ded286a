// Moving results in bulk: to and from the remote cache, and into and out of an archive.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Fault, usageError } from '../errors.js';
import { LOCK_NAME } from '../lock/lock-file.js';
import { loadPipeline } from '../pipeline/load.js';
import type { Remote } from '../remote/remote.js';
import { isFolderEntry, SMALL_FILE } from '../store/digest.js';
import { locateProject } from '../store/project.js';
import { holdsFiles, type Result, readResult } from '../store/results.js';
import { statIfAny } from '../store/signature.js';
import { Sources } from '../store/sources.js';
import { Store } from '../store/store.js';
import { vouchedLabels } from './adopt.js';
import { Build } from './context.js';
import { survey } from './inspect.js';
import type { BuildOptions } from './request.js';
import { openRemote } from './sharing.js';
import { idOf, type Step } from './step.js';

export interface Moved {
  readonly ok: boolean;
  readonly results: number;
  /** Those among them that were adopted or accepted, and not computed. */
  readonly vouched: number;
  /** Steps that have no result to move. */
  readonly absent: readonly string[];
  readonly failed: readonly string[];
}

type Mover = (key: string, build: Build, remote: Remote) => Promise<Result | 'absent' | 'failed' | 'skipped'>;

/** The results of the targets and of all that they need; by default, of every target. */
export function push(options: BuildOptions): Promise<Moved> {
  return opened({ ...options, readOnly: options.readOnly ?? false }, (build) =>
    move(build, async (key, { store, locked }, remote) => {
      if (remote.settings.readOnly) throw usageError('--read-only forbids a push');
      const result = readResult(store, key);
      if (!result || !holdsFiles(store, result)) return result?.elsewhere ? 'skipped' : 'absent';
      if (!locked.differs(key, result.files))
        return (await remote.upload(store, key, result)) ? result : 'failed';
      build.notify(`the result of ${result.step} is not the one in ${LOCK_NAME}. Run \`cmbuild lock\` first`);
      return 'failed';
    }),
  );
}

/** A result that the lock names also takes the place of any other here. */
export function pull(options: BuildOptions): Promise<Moved> {
  return opened(options, async (build) => {
    const taken = new Set<string>();
    // Each one changes the keys of the steps after it.
    for (let count = -1; taken.size > count && build.lockFile.read(); ) {
      count = taken.size;
      for (const key of keysOf(await stepsOf(build))) if (await build.results.takeLocked(key)) taken.add(key);
    }
    if (!build.sharing.remote && taken.size > 0)
      return { ok: true, results: taken.size, vouched: 0, absent: [], failed: [] };
    return move(build, async (key, { store, results, sharing }, remote) => {
      const own = await results.local(key);
      if (own && holdsFiles(store, own)) return taken.has(key) ? own : 'skipped';
      const result = own ?? (await results.remote(key));
      if (!result) return remote.trouble.reading ? 'failed' : 'absent';
      return (await sharing.fetchWhole(result)) ? result : 'failed';
    });
  });
}

async function opened(options: BuildOptions, work: (build: Build) => Promise<Moved>): Promise<Moved> {
  const sources = new Sources(locateProject(options));
  const pipeline = await loadPipeline(sources, options.set ?? []);
  const remote = await openRemote(pipeline, sources.project, options);
  const build = new Build(pipeline, sources, options, remote, false);
  try {
    return await work(build);
  } finally {
    await build.close();
    await remote?.close();
  }
}

async function stepsOf({ options, sharing }: Build): Promise<Step[]> {
  const { steps } = await survey({ ...options, onEvent: undefined }, true, sharing.remote);
  return steps.filter(({ outcome }) => outcome?.status !== 'omitted');
}

function keysOf(steps: readonly Step[]): string[] {
  return [...new Set(steps.flatMap(({ outcome }) => outcome?.key ?? []))];
}

async function move(build: Build, mover: Mover): Promise<Moved> {
  const { remote } = build.sharing;
  if (!remote)
    throw usageError('there is no remote cache', 'Pass --remote URL, or put `remote:` in the pipeline file.');
  const steps = await stepsOf(build);
  const endings = new Map(
    await Promise.all(keysOf(steps).map(async (key) => [key, await mover(key, build, remote)] as const)),
  );
  const ids = (ending: string): string[] =>
    steps.filter(({ outcome }) => (endings.get(outcome?.key ?? '') ?? 'absent') === ending).map(idOf);
  const moved = [...endings.values()].filter((ending) => typeof ending === 'object');
  return {
    ok: ids('failed').length === 0,
    results: moved.length,
    vouched: moved.filter(isVouched).length,
    absent: ids('absent'),
    failed: ids('failed'),
  };
}

function isVouched(result: Result): boolean {
  return vouchedLabels(result).length > 0;
}

/**
 * Packs the targets' results. Of the steps before them it takes the records, which their keys are
 * made from, and the small files, which planning may read.
 */
export async function exportArchive(options: BuildOptions, file: string): Promise<Moved & { bytes: number }> {
  const project = locateProject(options);
  const { steps, goals } = await survey(options);
  const store = new Store(project.store, false);
  const resultOf = ({ outcome }: Step): Result | undefined =>
    outcome?.files && outcome.key ? readResult(store, outcome.key) : undefined;
  const needed = steps.filter(({ outcome }) => outcome?.status !== 'omitted');
  const lacking = needed.find((step) => {
    const result = resultOf(step);
    return !result || (goals.has(step) && !holdsFiles(store, result));
  });
  if (lacking) throw new Fault(`${idOf(lacking)} has no result here that is up to date. Build it first`);

  const results = new Map<string, Result>();
  const blobs = new Set<string>();
  for (const step of needed) {
    const result = resultOf(step);
    if (result && step.outcome?.key) results.set(step.outcome.key, result);
    const files = (result?.files ?? []).filter(
      (each) => !isFolderEntry(each) && (goals.has(step) || each.size <= SMALL_FILE),
    );
    for (const digest of [...files.map((each) => each.digest), result?.log ?? []].flat())
      if (statIfAny(store.pathOf('blobs', digest))) blobs.add(digest);
  }
  const restsOnAnswers = [...results.values()].some(
    ({ marks, fingerprint }) => marks.answers ?? fingerprint.fields.environment,
  );
  if (restsOnAnswers && !statIfAny(`${project.root}/${LOCK_NAME}`)) {
    const message = `these results rest on versions that were resolved here. Run \`cmbuild lock\`, and ship ${LOCK_NAME} with the archive`;
    options.onEvent?.({ type: 'notice', message });
  }
  const path = resolve(options.directory ?? '.', file);
  await (await import('../remote/archive.js')).writeArchive(path, store, results, blobs);
  const vouched = [...results.values()].filter(isVouched).length;
  return { ok: true, results: results.size, vouched, absent: [], failed: [], bytes: statSync(path).size };
}

export async function importArchive(
  options: BuildOptions,
  file: string,
): Promise<{ results: number; files: number }> {
  const path = resolve(options.directory ?? '.', file);
  if (!statIfAny(path)?.isFile())
    throw usageError(`there is no archive ${file}`, 'Give a file that `cmbuild cache export` wrote.');
  const store = new Store(locateProject(options).store, true);
  try {
    return await (await import('../remote/archive.js')).readArchive(path, store);
  } finally {
    store.close();
  }
}

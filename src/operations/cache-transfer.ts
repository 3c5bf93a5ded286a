// Moving results in bulk: to and from the remote cache.

import type { FinishedBuild } from '../engine/build-hooks.js';
import { Build } from '../engine/build-state.js';
import type { BuildOptions } from '../engine/options-and-events.js';
import { manualLabels } from '../engine/results/adopt.js';
import { idOf, type Step } from '../engine/step.js';
import { openRemote } from '../engine/stored/open-remote.js';
import { keysWithReplies, notUploaded, sharedFiles, withoutSecrets } from '../engine/stored/publishing.js';
import { StoredResults } from '../engine/stored/stored-results.js';
import { messageOf, usageError } from '../errors.js';
import { LOCK_NAME } from '../lock/lock-file.js';
import { loadPipeline } from '../pipeline/load.js';
import type { Remote } from '../remote/remote.js';
import { locateProject } from '../store/project.js';
import { holdsFiles, type Result, readResult } from '../store/results.js';
import { Sources } from '../store/working-copy/sources.js';
import { dryRun } from './queries.js';

export interface Moved {
  readonly ok: boolean;
  readonly results: number;
  /** How many of them were adopted or accepted, and not computed. */
  readonly vouched: number;
  /** Steps that have no result to move. */
  readonly absent: readonly string[];
  readonly failed: readonly string[];
}

type Mover = (
  key: string,
  build: Build,
  remote: Remote,
  step: Step,
  withReplies: boolean,
) => Promise<Result | 'absent' | 'failed' | 'skipped'>;

/** The results of the targets and of all that they need; by default, of every target. */
export function push(options: BuildOptions): Promise<Moved> {
  return opened({ ...options, readOnly: options.readOnly ?? false }, (build, results) =>
    move(build, async (key, { store }, remote, { target }, withReplies) => {
      if (remote.settings.readOnly) throw usageError('--read-only forbids a push');
      const result = readResult(store, key);
      if (!result || !holdsFiles(store, result)) return result?.elsewhere ? 'skipped' : 'absent';
      const refuse = (why: string): 'failed' => {
        build.notifyOnce(why);
        return 'failed';
      };
      if (results.locked.differs(key, result.files))
        return refuse(
          `the result of ${result.step} is not the one in ${LOCK_NAME}. Run \`cmbuild lock\` first`,
        );
      if (
        result.marks.private &&
        !options.targets?.some((text) => text.replace(/^:/, '').split(':', 1)[0] === target.name)
      ) {
        build.notifyOnce(notUploaded(result));
        return 'skipped';
      }
      return withoutSecrets(result, target, build, sharedFiles(result, withReplies)).then(
        async (safe) => ((await remote.upload(store, key, safe, withReplies)) ? result : 'failed'),
        (error) => refuse(messageOf(error)),
      );
    }),
  );
}

/** A result that the lock names also takes the place of any other here. */
export function pull(options: BuildOptions): Promise<Moved> {
  return opened(options, async (build, results) => {
    const taken = new Set<string>();
    // Each one changes the keys of the steps after it.
    for (let count = -1; taken.size > count && build.lockFile.read(); ) {
      count = taken.size;
      for (const key of keysOf((await stepsOf(build)).steps))
        if (await results.takeLocked(key)) taken.add(key);
    }
    if (!build.remoteSync.remote && taken.size > 0)
      return { ok: true, results: taken.size, vouched: 0, absent: [], failed: [] };
    return move(build, async (key, { store, remoteSync }, remote) => {
      const own = await results.local(key);
      const result = own ?? (await results.remote(key));
      const gotReplies = result && (await remoteSync.fetchReplies(result));
      if (own && holdsFiles(store, own)) return taken.has(key) || gotReplies ? own : 'skipped';
      if (!result) return remote.failures.reading ? 'failed' : 'absent';
      return (await remoteSync.fetchWhole(result)) ? result : 'failed';
    });
  });
}

async function opened(
  options: BuildOptions,
  work: (build: Build, results: StoredResults) => Promise<Moved>,
): Promise<Moved> {
  const sources = new Sources(locateProject(options));
  const pipeline = await loadPipeline(sources, options.set ?? []);
  const remote = await openRemote(pipeline, sources.project, options);
  const build = new Build(pipeline, sources, options, remote, false);
  try {
    return await work(build, new StoredResults(build));
  } finally {
    build.close();
    await remote?.close();
  }
}

async function stepsOf({ options, remoteSync }: Build): Promise<Pick<FinishedBuild, 'steps' | 'goals'>> {
  const { steps, goals } = await dryRun({ ...options, onEvent: undefined }, true, remoteSync.remote);
  return { steps: steps.filter(({ outcome }) => outcome?.status !== 'omitted'), goals };
}

function keysOf(steps: readonly Step[]): string[] {
  return [...new Set(steps.flatMap(({ outcome }) => outcome?.key ?? []))];
}

async function move(build: Build, mover: Mover): Promise<Moved> {
  const { remote } = build.remoteSync;
  if (!remote)
    throw usageError('there is no remote cache', 'Pass --remote URL, or put `remote:` in the pipeline file.');
  const { steps, goals } = await stepsOf(build);
  const withReplies = keysWithReplies(steps, goals, build.store);
  const byKey = new Map(
    steps.flatMap((step) => (step.outcome?.key ? [[step.outcome.key, step] as const] : [])),
  );
  const endings = new Map(
    await Promise.all(
      [...byKey].map(
        async ([key, step]) => [key, await mover(key, build, remote, step, withReplies.has(key))] as const,
      ),
    ),
  );
  const ids = (ending: string): string[] =>
    steps.filter(({ outcome }) => (endings.get(outcome?.key ?? '') ?? 'absent') === ending).map(idOf);
  const moved = [...endings.values()].filter((ending) => typeof ending === 'object');
  return {
    ok: ids('failed').length === 0,
    results: moved.length,
    vouched: moved.filter(isManual).length,
    absent: ids('absent'),
    failed: ids('failed'),
  };
}

export function isManual(result: Result): boolean {
  return manualLabels(result).length > 0;
}

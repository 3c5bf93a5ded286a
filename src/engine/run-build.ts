// A full build: reads the pipeline, and makes passes over its steps until one sees no file change under it.

import { usageError } from '../errors.js';
import { loadPipeline } from '../pipeline/load.js';
import { locateProject } from '../store/project.js';
import { Sources } from '../store/working-copy/sources.js';
import type { BuildHooks, FinishedBuild } from './build-hooks.js';
import type { FinishedPass } from './build-pass.js';
import { runPass } from './build-pass.js';
import { Build } from './build-state.js';
import { openFastPath } from './fast-path/fast-path.js';
import type { BuildOptions, BuildReport } from './options-and-events.js';
import { select } from './plan/selection.js';
import type { KeyUnder } from './results/accept.js';
import { idOf } from './step.js';
import { openRemote } from './stored/open-remote.js';

export async function adoptFiles(options: BuildOptions, adoptFrom: string): Promise<BuildReport> {
  return (await runBuild(new Sources(locateProject(options)), { ...options, keepGoing: true }, { adoptFrom }))
    .report;
}

export async function runBuild(
  sources: Sources,
  options: BuildOptions,
  hooks: BuildHooks = {},
): Promise<FinishedBuild> {
  checkOptions(options);
  const pipeline = hooks.loaded ?? (await loadPipeline(sources, options.set ?? []));
  const selection = select(pipeline, options.targets, options.shard);
  const remote = hooks.remote ?? (await openRemote(pipeline, sources.project, options));
  const fastPath = hooks.fastPath ?? openFastPath(sources.project, options);
  const request = { selection, hooks, fastPath, keyUnder: keysUnder(options) };
  try {
    const earlier: FinishedPass[] = [];
    for (;;) {
      const build = new Build(pipeline, sources, options, remote, !!hooks.verifying);
      const pass = await runPass(build, request, earlier);
      if (!pass.again) return pass;
      earlier.push(pass);
      for (const path of build.changedSources) sources.forget(path);
    }
  } finally {
    if (!hooks.remote) await remote?.close();
  }
}

function checkOptions({ jobs, offline, refresh, accept, force, targets = [] }: BuildOptions): void {
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 1))
    throw usageError('the number of jobs must be a whole number, 1 or more', 'Write it as -j 4.');
  if (offline && refresh)
    throw usageError('--refresh asks the outside world, and --offline forbids that', 'Pass one of them.');
  if (accept && force)
    throw usageError('--accept keeps a result, and --force replaces it', 'Pass one of them.');
  if (accept && targets.length === 0)
    throw usageError(
      '--accept needs the targets whose results are to stand',
      'As in: cmbuild train --accept',
    );
}

/** Finds a step's key under another `--set` by a dry run, for `--accept`. */
function keysUnder(options: BuildOptions): KeyUnder {
  const dryRuns = new Map<string, Promise<Map<string, string | undefined>>>();
  return async (set, { step }) => {
    const name = JSON.stringify([set, step.target.name]);
    const dry = {
      ...options,
      set,
      accept: false,
      acceptFrom: undefined,
      dryRun: true,
      keepGoing: true,
      onEvent: undefined,
    };
    const dryRun =
      dryRuns.get(name) ??
      runBuild(new Sources(locateProject(options)), dry).then(
        ({ steps }) => new Map(steps.map((each) => [idOf(each), each.outcome?.key])),
        // The pipeline no longer takes those values.
        () => new Map(),
      );
    dryRuns.set(name, dryRun);
    return (await dryRun).get(idOf(step));
  };
}

// What running a repository showed: whether it runs as documented, on old libraries, and after a patch.

import { doesWork } from '../planning/shell-commands.js';
import type { LockedRun, RunLog, RunResult, StatedResult, StepLog } from '../records.js';
import { hasFailed } from './default-scoring.js';
import { causeOf } from './failure-causes.js';

export const ROUTES = ['documented', 'dated', 'patched'] as const;
export type RouteName = (typeof ROUTES)[number];

export interface Route {
  /** `yes`: its set-up and all its steps work. `partly`: some step does. */
  readonly verdict: 'yes' | 'partly' | 'no' | 'not_tried';
  /** The first failure, or why it was not tried. */
  readonly reason: string | null;
  readonly python: string | null;
  /** Only those that do more than to install, to import or to print help. */
  readonly steps: readonly StepOutcome[];
  /** Null if the steps that ran state no result. */
  readonly results: StatedResult['verdict'] | null;
  readonly notes: readonly string[];
}

export interface StepOutcome {
  readonly id: string;
  readonly title: string;
  readonly kind: StepLog['kind'] | null;
  readonly document: string | null;
  /** Null if it ran to its end. */
  readonly failure: string | null;
  readonly results: readonly StatedResult[];
}

export type WhatRuns = Readonly<Record<RouteName, Route>> & {
  /** The date of the old libraries. */
  readonly date: string | null;
  /** Paths in the result of `repo.scores`. A file is there only if it made more steps run, or all of them. */
  readonly files: {
    readonly patch: string | null;
    readonly lock: string | null;
    readonly old_lock: string | null;
  };
};

/** Null if nothing was run, or if the log is ReProCode's, which has no `added`. */
export function whatRuns(
  id: string,
  { log, obstacle, added, dated, patched }: RunResult,
  date: string | null,
): WhatRuns | null {
  if (!log || !added) return null;
  const own = routeOf(log, [
    ...(log.env_logs.length > 0
      ? [`set up with: ${log.env_logs.map(({ command }) => command.slice(0, 100)).join('; ')}`]
      : []),
    ...(added.length > 0 ? [`installed besides: ${added.join(', ')}`] : []),
  ]);
  const documented = obstacle && own.verdict !== 'partly' ? notTried(obstacle.reason) : own;
  const skipped =
    documented.verdict === 'yes'
      ? 'it runs as documented'
      : log.step_logs.some(({ commands }) => commands.some(({ stopped }) => stopped))
        ? 'a step reached a limit'
        : (obstacle?.reason ?? 'it is turned off, or could not help');
  const later = (run: LockedRun | null | undefined, reason: string): Route =>
    run?.log
      ? routeOf(run.log, run.notes, run.unrepaired)
      : run
        ? { ...notTried(run.reason), verdict: 'no' }
        : notTried(reason);
  const routes = {
    documented,
    dated: later(
      dated,
      date === null && documented.verdict !== 'yes' ? 'it is not a git clone, so it has no date' : skipped,
    ),
    patched: later(patched, skipped),
  };
  const file = (name: string, route: Route, content: string | undefined): string | null =>
    content && (route.verdict === 'yes' || countRan(route) > countRan(documented))
      ? `fixes/${id}/${name}`
      : null;
  return {
    ...routes,
    date: dated?.date ?? null,
    files: {
      patch: file('changes.patch', routes.patched, patched?.patch_base64),
      lock: file('requirements.lock', routes.patched, patched?.lock),
      old_lock: file('requirements-old.lock', routes.dated, dated?.lock),
    },
  };
}

export function countRan({ steps }: Route): number {
  return steps.filter(({ failure }) => failure === null).length;
}

/** Those of the first run in which the most steps ran. */
export function overallResults(runs: WhatRuns): Route['results'] {
  return ROUTES.map((name) => runs[name]).sort((a, b) => countRan(b) - countRan(a))[0]?.results ?? null;
}

function routeOf(
  { env_logs, step_logs, python }: RunLog,
  notes: readonly string[] = [],
  unrepaired: LockedRun['unrepaired'] = {},
): Route {
  const steps = step_logs
    .filter(({ commands }) => commands.some(({ command }) => doesWork(command)))
    .map((step) => outcomeOf(step, Object.hasOwn(unrepaired, step.id) ? unrepaired[step.id] : undefined));
  const failedSetUp = env_logs.find(hasFailed);
  const failed = steps.find(({ failure }) => failure !== null);
  const results = steps.flatMap((step) => step.results.map(({ verdict }) => verdict));
  const reason = failedSetUp
    ? `the set-up fails at \`${failedSetUp.command.slice(0, 100)}\`: ${causeOf(failedSetUp, true)}`
    : failed
      ? `${failed.title}: ${failed.failure}`
      : steps.length === 0
        ? 'its steps only install, import or print help'
        : null;
  return {
    verdict: reason === null ? 'yes' : steps.some(({ failure }) => failure === null) ? 'partly' : 'no',
    reason,
    python: python ?? null,
    steps,
    results: (['differs', 'unknown', 'same'] as const).find((verdict) => results.includes(verdict)) ?? null,
    notes,
  };
}

function outcomeOf(
  { id, kind, document, commands, results = [] }: StepLog,
  unrepaired: string | undefined,
): StepOutcome {
  const failed = commands.find(hasFailed);
  const output = commands.map(({ stdout, stderr }) => `${stdout}\n${stderr}`).join('\n');
  const isEmpty =
    /^Ran 0 tests|^(=+ )?\d+ skipped(?!.*passed).* in \d/m.test(output) &&
    !/\d passed|^Ran [1-9]/m.test(output);
  const idle = isEmpty
    ? 'it ran no test'
    : kind !== 'notebook' && /^\s*usage:/i.test(output)
      ? 'it only printed its usage'
      : null;
  return {
    id,
    title: commands
      .map(({ command }) => command)
      .join('; ')
      .slice(0, 120),
    kind: kind ?? null,
    document: document ?? null,
    failure: failed ? (unrepaired ? `revive stopped: ${unrepaired.slice(0, 240)}` : causeOf(failed)) : idle,
    results,
  };
}

function notTried(reason: string | null): Route {
  return { verdict: 'not_tried', reason, python: null, steps: [], results: null, notes: [] };
}

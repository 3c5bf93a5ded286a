// Computes one repository's entry in `repro_scores.json`: its scores, their evidence, and what to fix first.

import { posix } from 'node:path';
import { plural } from '../../../src/index.js';
import type {
  ChecklistResult,
  CommandLog,
  Metadata,
  Outcome,
  Paper,
  PaperResults,
  Repository,
} from '../records.js';
import { withContradictions } from './contradictions.js';
import {
  defaultScores,
  dynamicScore,
  failuresOf,
  hasFailed,
  roundScore,
  type Scores,
  wasMade,
} from './default-scoring.js';
import { causeOf } from './failure-causes.js';
import { publishedScores } from './published-scoring.js';
import { countRan, type Route, type WhatRuns, whatRuns } from './what-runs.js';

/** An entry of `repro_scores.json`. */
export interface Score extends Paper, Omit<Repository, 'unavailable'>, Metadata {
  readonly outcome: Outcome;
  readonly reason: string | null;
  readonly scores: Scores;
  readonly published: Scores;
  /** Each as `failed/all`. */
  readonly counts: { readonly set_up: string; readonly steps: string; readonly artifacts: string } | null;
  /**
   * The run on the libraries of the code's date. `rescued`: its set-up works, and it scores better than
   * today's.
   */
  readonly as_of_commit: {
    readonly rescued: boolean;
    readonly dynamic: number | null;
    readonly reason: string | null;
  } | null;
  /** Null if nothing was run. */
  readonly runs: WhatRuns | null;
  readonly findings: readonly ChecklistResult[];
  /** The most important first. */
  readonly fixes: readonly string[];
}

export function scoreRepository(paper: PaperResults): Score {
  const { paper_id, title, inspection, attempt } = paper;
  const { unavailable: _reason, published: _items, findings, ...facts } = inspection;
  const { obstacle, log, dated } = attempt;
  const failures = log && !obstacle ? failuresOf(log) : undefined;
  const count = (all: readonly boolean[]): string => `${all.filter(Boolean).length}/${all.length}`;
  const datedLog = dated?.log ?? undefined;
  const runs = whatRuns(paper_id, attempt, inspection.date);
  return {
    paper_id,
    title,
    outcome: obstacle?.outcome ?? 'scored',
    reason: obstacle?.reason ?? null,
    scores: defaultScores(paper),
    published: publishedScores(paper),
    counts: failures
      ? { set_up: count(failures.setUp), steps: count(failures.steps), artifacts: count(failures.artifacts) }
      : null,
    as_of_commit: dated && {
      rescued:
        !!datedLog &&
        !!log &&
        !datedLog.env_logs.some(hasFailed) &&
        dynamicScore(datedLog) < dynamicScore(log),
      dynamic: datedLog ? roundScore(dynamicScore(datedLog)) : null,
      reason: dated.reason,
    },
    ...facts,
    runs,
    findings: withContradictions(findings, attempt, runs),
    fixes: [...givenFixes(runs), ...fixesFor(paper, runs)],
  };
}

const WHERE = "fixes/ is in the scores' output folder, such as outputs/scores/.";

/** What the author can commit as it is. */
function givenFixes(runs: WhatRuns | null): string[] {
  if (!runs) return [];
  const {
    files: { patch, lock, old_lock },
    patched,
    dated,
  } = runs;
  const install = ({ python }: Route, path: string): string =>
    `commit a copy of ${path}, and say in the README: on Python ${python}, pip install -r ${posix.basename(path)}`;
  const effect = (route: Route): string =>
    `${countRan(route)} of ${plural(route.steps.length, 'step')} then ${countRan(route) === 1 ? 'runs' : 'run'}`;
  const isOldBetter = countRan(dated) > countRan(patched) || !lock;
  return [
    ...(lock
      ? [
          `For today's libraries, ${patch ? `copy ${patch} into the repository, and run there: git apply ${posix.basename(patch)}. Then ` : ''}${install(patched, lock)}\n${effect(patched)}. ${WHERE}`,
        ]
      : []),
    ...(old_lock && isOldBetter
      ? [`To run it unchanged, ${install(dated, old_lock)}\n${effect(dated)}. ${WHERE}`]
      : []),
  ];
}

/**
 * Failures of the run come first, in order, since a later one may be caused by an earlier one. With a new lock, they
 * are those that are left after it.
 */
function fixesFor({ inspection, attempt }: PaperResults, runs: WhatRuns | null): string[] {
  const { obstacle } = attempt;
  const log = runs?.files.lock ? attempt.patched?.log : obstacle ? null : attempt.log;
  const failure = (what: string, command: CommandLog, cause: string): string =>
    `${what} fails: ${command.command.slice(0, 200)}\n${cause}`;
  const ofRun = [log ?? []].flat().flatMap(({ env_logs, step_logs }) => [
    ...env_logs.filter(hasFailed).map((command) => failure('The set-up', command, causeOf(command, true))),
    ...step_logs.flatMap((step) => {
      const failed = step.commands.find(hasFailed);
      const unmade = Object.keys(step.artifacts).filter((path) => !wasMade(step, path));
      const left = runs?.files.lock && runs.patched.steps.find(({ id }) => id === step.id)?.failure;
      if (failed) return failure('A step', failed, left || causeOf(failed));
      return unmade.length > 0 ? `The step ${step.id} does not write ${unmade.join(', ')}` : [];
    }),
  ]);
  const unplanned =
    obstacle?.outcome === 'could_not_plan'
      ? ['Put a command in the README that runs as it is written, or supply a plan.']
      : [];
  const unmet = inspection.findings
    .toSorted((a, b) => b.weight - a.weight)
    .flatMap(({ fix, weight }) => (weight > 0 && fix) || []);
  return [...new Set(ofRun), ...unplanned, ...unmet];
}

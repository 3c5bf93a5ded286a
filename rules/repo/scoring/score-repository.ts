// Computes one repository's entry in `repro_scores.json`: its scores, their evidence, and what to fix first.

import type {
  ChecklistResult,
  CommandLog,
  Metadata,
  Outcome,
  Paper,
  PaperResults,
  Repository,
} from '../records.js';
import {
  defaultScores,
  dynamicScore,
  failuresOf,
  hasFailed,
  roundScore,
  type Scores,
  wasMade,
} from './default-scoring.js';
import { publishedScores } from './published-scoring.js';

/** An entry of `repro_scores.json`. */
export interface Score extends Paper, Omit<Repository, 'unavailable'>, Metadata {
  readonly outcome: Outcome;
  readonly reason: string | null;
  readonly scores: Scores;
  readonly published: Scores;
  /** Each as `failed/all`. */
  readonly counts: { readonly set_up: string; readonly steps: string; readonly artifacts: string } | null;
  /**
   * The run on the packages of the commit's date. `rescued`: its set-up works, and it scores better than
   * today's.
   */
  readonly as_of_commit: {
    readonly rescued: boolean;
    readonly dynamic: number | null;
    readonly reason: string | null;
  } | null;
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
    findings,
    fixes: fixesFor(paper),
  };
}

/** Failures of the run come first, in order, since a later one may be caused by an earlier one. */
function fixesFor({ inspection, attempt: { log, obstacle } }: PaperResults): string[] {
  const failure = (what: string, command: CommandLog): string =>
    `${what} fails: ${command.command.slice(0, 200)}\n${errorLine(command)}`;
  const ofRun = (obstacle ? [] : [log ?? []].flat()).flatMap(({ env_logs, step_logs }) => [
    ...env_logs.filter(hasFailed).map((command) => failure('The set-up', command)),
    ...step_logs.flatMap((step) => {
      const failed = step.commands.find(hasFailed);
      const unmade = Object.keys(step.artifacts).filter((path) => !wasMade(step, path));
      if (failed) return failure(`The step ${step.id}`, failed);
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

/** The line of output that best explains the failure. */
function errorLine({ stdout, stderr, returncode, stopped }: CommandLog): string {
  const lines = `${stdout}\n${stderr}`
    .split('\n')
    .map((line) => line.trim().slice(0, 1000))
    .filter(Boolean);
  const found = stopped
    ? undefined
    : [/^(E +)?[\w.]*(Error|Exception)\b.*:/, /^(error|fatal)\b/i].flatMap(
        (pattern) => lines.findLast((line) => pattern.test(line)) ?? [],
      )[0];
  return (found ?? lines.at(-1) ?? `exit status ${returncode}`).replace(/^E +/, '').slice(0, 240);
}

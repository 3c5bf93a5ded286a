// The default scoring: ReProCode's formulas, with the corrections that docs/repositories.md lists.

import { quoteSpecifiers } from '../planning/shell-commands.js';
import type { ChecklistResult, CommandLog, PaperResults, RunLog, StepLog } from '../records.js';

/** From 0 (easy to reproduce) to 1. Null if it could not be computed. */
export interface Scores {
  readonly static: number | null;
  readonly dynamic: number | null;
  readonly final: number | null;
}

/** True for each command or step that failed, and each artifact that is missing. */
export interface Failures {
  readonly setUp: readonly boolean[];
  readonly steps: readonly boolean[];
  readonly artifacts: readonly boolean[];
}

/**
 * No run produces these. If a plan expects one as an artifact, the plan is at fault and not the repository.
 */
const SOURCE_FILE =
  /(^|\/)(readme[^/]*|licen[cs]e[^/]*|[^/]*requirements[^/]*\.txt|pyproject\.toml|environment\.ya?ml|[^/]*\.(py|sh))$/i;

export function defaultScores({ inspection, attempt }: PaperResults): Scores {
  const checklist = staticScore(inspection.findings);
  const dynamic = attempt.obstacle || !attempt.log ? undefined : dynamicScore(attempt.log);
  return {
    static: checklist === undefined ? null : roundScore(checklist),
    dynamic: dynamic === undefined ? null : roundScore(dynamic),
    final:
      checklist === undefined || dynamic === undefined ? null : roundScore(finalScore(checklist, dynamic)),
  };
}

function staticScore(findings: readonly ChecklistResult[]): number | undefined {
  const weightOf = (all: readonly ChecklistResult[]): number =>
    all.reduce((sum, { weight }) => sum + weight, 0);
  return findings.length > 0 ? weightOf(findings.filter(({ met }) => !met)) / weightOf(findings) : undefined;
}

/** If no artifact is expected, the steps get that weight too, so an empty list does not improve the score. */
export function dynamicScore(log: RunLog): number {
  const { setUp, steps, artifacts } = failuresOf(log);
  const failed = fractionTrue(steps) ?? 1;
  return 0.2 * (fractionTrue(setUp) ?? 0) + 0.4 * failed + 0.4 * (fractionTrue(artifacts) ?? failed);
}

export function failuresOf({ env_logs, step_logs }: RunLog): Failures {
  return {
    setUp: env_logs.filter((each) => !isMisquoted(each)).map(hasFailed),
    steps: step_logs.map(({ commands }) => commands.some((each) => hasFailed(each) && !isMisquoted(each))),
    artifacts: step_logs.flatMap((step) =>
      Object.keys(step.artifacts).flatMap((path) => (SOURCE_FILE.test(path) ? [] : !wasMade(step, path))),
    ),
  };
}

export function hasFailed({ returncode }: CommandLog): boolean {
  return returncode !== 0;
}

/** It failed because the plan left a specifier such as `a<2` unquoted. */
function isMisquoted(log: CommandLog): boolean {
  return hasFailed(log) && quoteSpecifiers(log.command) !== log.command;
}

/** ReProCode's logs have no `made`. There, a file counts as made if it exists and the step did not fail. */
export function wasMade({ made, artifacts, commands }: StepLog, path: string): boolean {
  return made ? made[path] === true : artifacts[path] === true && !commands.some(hasFailed);
}

export function fractionTrue(all: readonly boolean[]): number | undefined {
  return all.length > 0 ? all.filter(Boolean).length / all.length : undefined;
}

export function finalScore(checklist: number, dynamic: number): number {
  return 0.4 * checklist + 0.6 * dynamic;
}

/** Rounds half up to two decimals, allowing for floating-point error. */
export function roundScore(score: number): number {
  return Math.round(score * 100 + 1e-7) / 100;
}

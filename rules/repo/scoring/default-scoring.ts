// The default scoring: the paper's formulas, without its traps.

import { quotedSpecifiers } from '../planning/shell-commands.js';
import type { CommandLog, Dossier, Finding, Log, StepLog } from '../records.js';

/** From 0, which is easy, to 1. Null where there is none. */
export interface Scores {
  readonly static: number | null;
  readonly dynamic: number | null;
  readonly final: number | null;
}

/** Whether each failed, or is missing. */
export interface Tally {
  readonly setUp: readonly boolean[];
  readonly steps: readonly boolean[];
  readonly artifacts: readonly boolean[];
}

/** No run makes these, so a plan that expects them is at fault, and not the repository. */
const SOURCE =
  /(^|\/)(readme[^/]*|licen[cs]e[^/]*|[^/]*requirements[^/]*\.txt|pyproject\.toml|environment\.ya?ml|[^/]*\.(py|sh))$/i;

export function defaultScores({ inspection, attempt }: Dossier): Scores {
  const fixed = staticOf(inspection.findings);
  const dynamic = attempt.obstacle || !attempt.log ? undefined : dynamicOf(attempt.log);
  return {
    static: fixed === undefined ? null : rounded(fixed),
    dynamic: dynamic === undefined ? null : rounded(dynamic),
    final: fixed === undefined || dynamic === undefined ? null : rounded(finalOf(fixed, dynamic)),
  };
}

function staticOf(findings: readonly Finding[]): number | undefined {
  const weightOf = (all: readonly Finding[]): number => all.reduce((sum, { weight }) => sum + weight, 0);
  return findings.length > 0 ? weightOf(findings.filter(({ met }) => !met)) / weightOf(findings) : undefined;
}

/** Where no artifact is expected, the steps take its weight too, so that expecting nothing earns nothing. */
export function dynamicOf(log: Log): number {
  const { setUp, steps, artifacts } = tallyOf(log);
  const failed = shareOf(steps) ?? 1;
  return 0.2 * (shareOf(setUp) ?? 0) + 0.4 * failed + 0.4 * (shareOf(artifacts) ?? failed);
}

export function tallyOf({ env_logs, step_logs }: Log): Tally {
  return {
    setUp: env_logs.filter((each) => !isMisquoted(each)).map(hasFailed),
    steps: step_logs.map(({ commands }) => commands.some((each) => hasFailed(each) && !isMisquoted(each))),
    artifacts: step_logs.flatMap((step) =>
      Object.keys(step.artifacts).flatMap((path) => (SOURCE.test(path) ? [] : !wasMade(step, path))),
    ),
  };
}

export function hasFailed({ returncode }: CommandLog): boolean {
  return returncode !== 0;
}

function isMisquoted(log: CommandLog): boolean {
  return hasFailed(log) && quotedSpecifiers(log.command) !== log.command;
}

/** In a log that does not say, a file that is there after a step which failed was there before. */
export function wasMade({ made, artifacts, commands }: StepLog, path: string): boolean {
  return made ? made[path] === true : artifacts[path] === true && !commands.some(hasFailed);
}

export function shareOf(all: readonly boolean[]): number | undefined {
  return all.length > 0 ? all.filter(Boolean).length / all.length : undefined;
}

export function finalOf(fixed: number, dynamic: number): number {
  return 0.4 * fixed + 0.6 * dynamic;
}

/** Half up, also where binary fractions leave it just short of the half. */
export function rounded(score: number): number {
  return Math.round(score * 100 + 1e-7) / 100;
}

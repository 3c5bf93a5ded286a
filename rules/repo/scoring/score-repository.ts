// One repository's score, the evidence for it, and what to fix first.

import { makeBadge } from 'badge-maker';
import type { CommandLog, Dossier, Finding, Metadata, Outcome, Paper, Repository } from '../records.js';
import {
  defaultScores,
  dynamicOf,
  hasFailed,
  rounded,
  type Scores,
  tallyOf,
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
  /** `rescued`: its set-up works then, and it scores better. */
  readonly as_of_commit: {
    readonly rescued: boolean;
    readonly dynamic: number | null;
    readonly reason: string | null;
  } | null;
  readonly findings: readonly Finding[];
  /** The weightiest first. */
  readonly fixes: readonly string[];
}

export function scoreOf(dossier: Dossier): Score {
  const { paper_id, title, inspection, attempt } = dossier;
  const { unavailable: _reason, published: _items, findings, ...facts } = inspection;
  const { obstacle, log, dated } = attempt;
  const tally = log && !obstacle ? tallyOf(log) : undefined;
  const count = (all: readonly boolean[]): string => `${all.filter(Boolean).length}/${all.length}`;
  const then = dated?.log ?? undefined;
  return {
    paper_id,
    title,
    outcome: obstacle?.outcome ?? 'scored',
    reason: obstacle?.reason ?? null,
    scores: defaultScores(dossier),
    published: publishedScores(dossier),
    counts: tally
      ? { set_up: count(tally.setUp), steps: count(tally.steps), artifacts: count(tally.artifacts) }
      : null,
    as_of_commit: dated && {
      rescued: !!then && !!log && !then.env_logs.some(hasFailed) && dynamicOf(then) < dynamicOf(log),
      dynamic: then ? rounded(dynamicOf(then)) : null,
      reason: dated.reason,
    },
    ...facts,
    findings,
    fixes: fixesFor(dossier),
  };
}

/** What fails in the run comes first, from the top, since the rest may follow from it. */
function fixesFor({ inspection, attempt: { log, obstacle } }: Dossier): string[] {
  const failure = (what: string, command: CommandLog): string =>
    `${what} fails: ${command.command.slice(0, 200)}\n${gistOf(command)}`;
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

/** The line that says most of why it failed. */
function gistOf({ stdout, stderr, returncode, stopped }: CommandLog): string {
  const lines = `${stdout}\n${stderr}`
    .split('\n')
    .map((line) => line.trim().slice(0, 1000))
    .filter(Boolean);
  const telling = stopped
    ? undefined
    : [/^(E +)?[\w.]*(Error|Exception)\b.*:/, /^(error|fatal)\b/i].flatMap(
        (form) => lines.findLast((line) => form.test(line)) ?? [],
      )[0];
  return (telling ?? lines.at(-1) ?? `exit status ${returncode}`).replace(/^E +/, '').slice(0, 240);
}

export function reportOf(score: Score): string {
  const {
    paper_id,
    scores,
    published,
    counts,
    as_of_commit: dated,
    commit,
    date,
    reason,
    note,
    findings,
    fixes,
  } = score;
  const shown = ({ final, static: fixed, dynamic }: Scores): string =>
    `${two(final)} (static ${two(fixed)}, dynamic ${two(dynamic)})`;
  const width = Math.max(0, ...findings.map(({ item }) => item.length));
  const lines = [
    `${paper_id}: ${shown(scores)}, where 0 is easy to reproduce and 1 is hard`,
    `  by the published scoring: ${shown(published)}`,
    ...(commit ? [`  at commit ${commit.slice(0, 12)} of ${date}`] : []),
    ...(reason ? [`  ${score.outcome.replaceAll('_', ' ')}: ${reason}`] : []),
    ...(counts
      ? [
          `  failed: ${counts.set_up} set-up commands and ${counts.steps} steps. Artifacts not made: ${counts.artifacts}`,
        ]
      : []),
    ...(dated
      ? [
          `  on the packages of ${date}: ${dated.reason ?? `${dated.rescued ? '' : 'not '}rescued, with dynamic ${two(dated.dynamic)}`}`,
        ]
      : []),
    ...(note ? [`  ${note}`] : []),
    ...(findings.length > 0 ? [''] : []),
    ...findings.map(({ item, met, evidence }) =>
      `  ${met ? 'yes' : 'no '}  ${item.padEnd(width)}  ${evidence ?? ''}`.trimEnd(),
    ),
    ...(fixes.length > 0 ? ['', 'What to fix, in this order:'] : []),
    ...fixes.map((fix, index) => `  ${index + 1}. ${fix.replace('\n', '\n       ')}`),
  ];
  return `${lines.join('\n')}\n`;
}

export function two(score: number | null): string {
  return score === null ? '-' : score.toFixed(2);
}

export function badgeOf({ scores: { final, static: fixed }, outcome }: Score): string {
  const label = 'reproduction difficulty';
  if (final === null) {
    const message = outcome === 'not_run' ? `${two(fixed)} (static only)` : outcome.replaceAll('_', ' ');
    return makeBadge({ label, message, color: 'lightgrey' });
  }
  return makeBadge({
    label,
    message: two(final),
    color: ['brightgreen', 'yellow', 'orange'][Math.floor(4 * final)] ?? 'red',
  });
}

// Formats one repository's score as a text report, and as a badge for its README.

import { makeBadge } from 'badge-maker';
import type { Scores } from './default-scoring.js';
import {
  questionFor,
  RESULT_WORDS,
  SHORT_NAMES,
  statedResults,
  summaryOf,
  verdictOf,
} from './route-words.js';
import type { Score } from './score-repository.js';
import { ROUTES, type WhatRuns } from './what-runs.js';

const MAX_LISTED = 5;

export function textReport(score: Score): string {
  const { paper_id, scores, published, counts, runs, commit, date, reason, note, findings, fixes } = score;
  const format = ({ final, static: checklist, dynamic }: Scores): string =>
    `${formatScore(final)} (static ${formatScore(checklist)}, dynamic ${formatScore(dynamic)})`;
  const width = Math.max(0, ...findings.map(({ item }) => item.length));
  const lines = [
    `${paper_id}: ${format(scores)}, where 0 is easy to reproduce and 1 is hard`,
    `  by the published scoring: ${format(published)}`,
    ...(commit ? [`  at commit ${commit.slice(0, 12)} of ${date}`] : []),
    ...(reason ? [`  ${score.outcome.replaceAll('_', ' ')}: ${reason}`] : []),
    ...(counts
      ? [
          `  failed: ${counts.set_up} set-up commands and ${counts.steps} steps. Artifacts not made: ${counts.artifacts}`,
        ]
      : []),
    ...(note ? [`  ${note}`] : []),
    ...(runs ? [...runLines(runs), ...resultLines(runs)] : []),
    ...(findings.length > 0 ? ['', 'The checklist:'] : []),
    ...findings.flatMap(({ item, met, evidence, contradicted }) => [
      `  ${met ? 'yes' : 'no '}  ${item.padEnd(width)}  ${evidence ?? ''}`.trimEnd(),
      ...(contradicted ? [`       BUT ${contradicted}`] : []),
    ]),
    ...(fixes.length > 0 ? ['', 'What to fix, in this order:'] : []),
    ...fixes.map((fix, index) => `  ${index + 1}. ${fix.replace('\n', '\n       ')}`),
  ];
  return `${lines.join('\n')}\n`;
}

function runLines(runs: WhatRuns): string[] {
  const width = Math.max(...ROUTES.map((name) => questionFor(name, runs).length));
  const lines = ROUTES.flatMap((name) => {
    const route = runs[name];
    const details = [
      ...(route.reason?.startsWith('the set-up') ? [route.reason] : []),
      ...route.steps.map(({ title, failure }) => (failure ? `FAILED ${title}: ${failure}` : `ran ${title}`)),
      ...route.notes.slice(0, MAX_LISTED).map((note) => `(${note})`),
    ];
    return [
      `  ${`${questionFor(name, runs)}:`.padEnd(width + 1)}  ${verdictOf(route).toUpperCase()}. ${summaryOf(route)}`,
      ...details.map((line) => `      ${line}`),
    ];
  });
  return ['', 'Does it run?', ...lines];
}

function resultLines(runs: WhatRuns): string[] {
  const all = statedResults(runs);
  const lines = all
    .slice(0, 2 * MAX_LISTED)
    .flatMap(({ stated_in, verdict, detail, routes }) => [
      `  ${RESULT_WORDS[verdict]}: ${stated_in} (${routes.map((name) => SHORT_NAMES[name]).join(', ')})`,
      ...(detail ? [`      ${detail}`] : []),
    ]);
  const more =
    all.length > 2 * MAX_LISTED ? [`  and ${all.length - 2 * MAX_LISTED} more, in repro_scores.json`] : [];
  return all.length > 0 ? ['', 'Does it give the results that it states?', ...lines, ...more] : [];
}

export function formatScore(score: number | null): string {
  return score === null ? '-' : score.toFixed(2);
}

export function svgBadge({ scores: { final, static: checklist }, outcome }: Score): string {
  const label = 'reproduction difficulty';
  if (final === null) {
    const message =
      outcome === 'not_run' ? `${formatScore(checklist)} (static only)` : outcome.replaceAll('_', ' ');
    return makeBadge({ label, message, color: 'lightgrey' });
  }
  return makeBadge({
    label,
    message: formatScore(final),
    color: ['brightgreen', 'yellow', 'orange'][Math.floor(4 * final)] ?? 'red',
  });
}

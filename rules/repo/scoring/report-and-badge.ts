// Formats one repository's score as a text report, and as a badge for its README.

import { makeBadge } from 'badge-maker';
import type { Scores } from './default-scoring.js';
import type { Score } from './score-repository.js';

export function textReport(score: Score): string {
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
    ...(dated
      ? [
          `  on the packages of ${date}: ${dated.reason ?? `${dated.rescued ? '' : 'not '}rescued, with dynamic ${formatScore(dated.dynamic)}`}`,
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

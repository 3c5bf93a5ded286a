// The tables and rates that `kaggle.scores` prints in the terminal.

import type { GatheredItem } from '../../../src/index.js';
import { cutEnd, cutMiddle, formatShare, toTerminal } from '../../lib/tables.js';
import type { RepairedVerdict, VariantSummary } from './repair-outcomes.js';
import { type Summary, type Verdict, verdictLabel } from './replication.js';

export function notebookTable(verdicts: readonly (readonly [string, Verdict])[]): string {
  const rows = verdicts.map(([name, verdict]) => [
    cutMiddle(name.replace(/\.ipynb$/, ''), 60),
    verdict.measured_score,
    verdict.reported_score,
    verdict.thrus === null ? null : `${(100 * verdict.thrus).toFixed(1)}%`,
    verdictLabel(verdict),
    verdict.errors,
    cutEnd((verdict.status === 'error' ? null : verdict.reason) ?? verdict.first_error ?? '', 70),
  ]);
  return toTerminal(
    ['NOTEBOOK', 'MEASURED', 'REPORTED', 'OFF BY', 'VERDICT', 'ERRORS', 'NOTE'],
    rows,
    'scores.csv',
  );
}

export function ratesText(
  summary: Summary,
  notRun: Readonly<Record<string, GatheredItem['status']>>,
): string {
  const { notebooks, passed, passed_clean, replicated, within_sampling, run_time: time, tolerance } = summary;
  const omitted = Object.values(notRun).filter((status) => status === 'omitted').length;
  const failed = Object.keys(notRun).length - omitted;
  const lines = [
    `Pass rate:   ${formatShare(passed, notebooks)}; with no error and a submission of their own, ${formatShare(passed_clean, notebooks)}`,
    `Replicated:  ${formatShare(replicated, notebooks)} within ${Number((100 * tolerance).toPrecision(6))}%`,
    within_sampling > 0 &&
      `             * ${within_sampling} more differ by no more than sampling of the test set could explain`,
    time && `Run time:    ${time.total} s in all, ${time.mean} s on average, median ${time.median} s`,
    omitted + failed > 0 &&
      `Not counted: ${omitted} omitted (such as for want of data), ${failed} whose steps failed. summary.json names them`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}

export function repairTable(label: string, rows: readonly (readonly [string, RepairedVerdict])[]): string {
  const lines = rows.map(([name, each]) => [
    cutMiddle(name.replace(/\.ipynb$/, ''), 60),
    each.repair,
    each.measured_score,
    each.interval?.join(' to ') ?? null,
    each.reported_score,
    verdictLabel(each),
    cutEnd(each.note, 70),
  ]);
  const header = ['NOTEBOOK', 'REPAIR', 'MEASURED', '95% INTERVAL', 'REPORTED', 'VERDICT', 'NOTE'];
  return `Those that did not replicate, after ${label}:\n\n${toTerminal(header, lines, 'scores.json')}`;
}

export function strategyTable(summaries: readonly (readonly [string, VariantSummary])[]): string {
  const rows = summaries.map(
    ([label, { notebooks, passed, passed_clean, replicated, run_time: time, not_tried }]) => [
      label,
      ...[passed, passed_clean, replicated].map((part) => formatShare(part, notebooks)),
      time ? `${time.total} s, median ${time.median} s` : null,
      not_tried,
    ],
  );
  return toTerminal(
    ['STRATEGY', 'PASS RATE', 'WITH NO ERROR', 'REPLICATED', 'RUN TIME', 'NOT TRIED'],
    rows,
    'strategies.csv',
  );
}

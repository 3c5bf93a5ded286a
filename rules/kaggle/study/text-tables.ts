// The tables and rates that `kaggle.scores` prints in the terminal.

import type { GatheredItem } from '../../../src/index.js';
import { cutEnd, cutMiddle, formatShare, toTerminal } from '../../lib/tables.js';
import type { ArmSummary } from './arm-summaries.js';
import type { RepairedVerdict } from './repair-outcomes.js';
import { type Verdict, verdictLabel } from './replication.js';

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
  summary: ArmSummary,
  notRun: Readonly<Record<string, GatheredItem['status']>>,
): string {
  const { notebooks, runs, not_tried, passed, passed_clean, replicated, within_sampling } = summary;
  const time = summary.run_time;
  const omitted = Object.values(notRun).filter((status) => status === 'omitted').length;
  const rates = [
    `Pass rate:   ${formatShare(passed, runs)}; with no error and a submission of their own, ${formatShare(passed_clean, runs)}`,
    `Replicated:  ${formatShare(replicated, runs)} within ${Number((100 * summary.tolerance).toPrecision(6))}%`,
    within_sampling > 0 &&
      `             * ${within_sampling} more differ by no more than sampling of the test set could explain`,
  ];
  const lines = [
    runs > notebooks &&
      `Runs:        ${runs} of ${notebooks} notebooks. The tables by notebook show the first repeat`,
    ...(not_tried === 0
      ? rates
      : [`No rates:    ${not_tried} missing, whose steps failed or were blocked. tidy.csv names them`]),
    time && `Run time:    ${time.total} s in all, ${time.mean} s on average, median ${time.median} s`,
    omitted > 0 && `Not counted: ${omitted} omitted (such as for want of data). summary.json names them`,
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

export function strategyTable(summaries: readonly (readonly [string, ArmSummary])[]): string {
  const rows = summaries.map(
    ([label, { runs, passed, passed_clean, replicated, run_time: time, not_tried }]) => [
      label,
      ...[passed, passed_clean, replicated].map((part) => (not_tried > 0 ? null : formatShare(part, runs))),
      time ? `${time.total} s, median ${time.median} s` : null,
      not_tried,
    ],
  );
  const header = ['STRATEGY', 'PASS RATE', 'WITH NO ERROR', 'REPLICATED', 'RUN TIME', 'NOT TRIED'];
  return `${toTerminal(header, rows, 'strategies.csv')}summary.md has intervals and costs, and paired.md the tests between arms.\n`;
}

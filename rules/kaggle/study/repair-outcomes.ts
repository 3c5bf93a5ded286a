// The study's notebooks after each way of repairing them, beside what they were before.

import type { GatheredItem } from '../../../src/index.js';
import { readRecord } from '../../lib/json.js';
import { cutEnd, cutMiddle, formatShare, toTerminal } from '../../lib/tables.js';
import type { Listed, Run } from '../../notebook/index.js';
import type { Repair } from '../../repair/index.js';
import type { Grade } from '../grade.js';
import { findingOf } from '../verdict.js';
import { judge, type Summary, type Verdict, wordFor } from './replication.js';

export interface After extends Verdict {
  readonly repair: Repair['verdict'] | 'not_run';
  readonly note: string;
}

type Steps = Readonly<Record<'repairs' | 'regrades', readonly GatheredItem[]>>;

/** One strategy, with one value of each further dimension, such as a model. */
export interface Arm extends Steps {
  readonly label: string;
}

export interface ArmSummary extends Summary {
  /** Those whose repair could not be tried, as when its image did not build. They keep their figures. */
  readonly not_tried: number;
}

/** `own` are the dimensions that tell notebooks apart. */
export function armsOf(strategy: string, { repairs, regrades }: Steps, own: readonly string[]): Arm[] {
  const labelOf = ({ dimensions }: GatheredItem): string =>
    [
      strategy,
      ...Object.entries(dimensions).flatMap(([name, value]) =>
        own.includes(name) ? [] : `${name}=${value}`,
      ),
    ].join(' ');
  return [...new Set(repairs.map(labelOf))].map((label) => ({
    label,
    repairs: repairs.filter((item) => labelOf(item) === label),
    regrades: regrades.filter((item) => labelOf(item) === label),
  }));
}

/** Undefined for one that replicated, and so needed no repair. */
export async function afterRepair(
  { metadata, among }: Listed,
  before: Verdict,
  gathered: Steps,
  tolerance: number,
): Promise<After | undefined> {
  if (before.replicable) return undefined;
  const [[repaired], [graded]] = [among(gathered.repairs), among(gathered.regrades)];
  if (repaired?.status !== 'ok' || graded?.status !== 'ok')
    return {
      ...before,
      repair: 'not_run',
      note: `its repair was ${repaired?.status ?? 'omitted'}`.replace('was failed', 'failed'),
    };
  const repair = await readRecord<Repair>(repaired.files, 'repair.json', 'verdict');
  // Half a repair can write a submission, as from a model whose training raised. It does not count.
  if (repair.cause) return { ...before, repair: repair.verdict, note: repair.cause.detail };
  const run = await readRecord<Run>(repaired.files, 'run.json', 'wall_time');
  const now = judge(
    findingOf(metadata, run, [await readRecord<Grade>(graded.files, 'grade.json', 'valid')]),
    tolerance,
  );
  const miss = now.passed ? 'misses its score' : 'writes no submission';
  const note = now.replicable ? '' : `it raises nothing, but ${miss}`;
  return { ...now, repair: repair.verdict, note };
}

export function afterTable(label: string, rows: readonly (readonly [string, After])[]): string {
  const lines = rows.map(([name, each]) => [
    cutMiddle(name.replace(/\.ipynb$/, ''), 60),
    each.repair,
    each.measured_score,
    each.interval?.join(' to ') ?? null,
    each.reported_score,
    wordFor(each),
    cutEnd(each.note, 70),
  ]);
  const header = ['NOTEBOOK', 'REPAIR', 'MEASURED', '95% INTERVAL', 'REPORTED', 'VERDICT', 'NOTE'];
  return `Those that did not replicate, after ${label}:\n\n${toTerminal(header, lines, 'scores.json')}`;
}

export function strategyTable(summaries: readonly (readonly [string, ArmSummary])[]): string {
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

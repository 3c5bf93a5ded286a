// The study's notebooks after repair, beside what they were before.

import type { GatheredItem } from '../../src/index.js';
import { type Listed, type Run, readRecord } from '../notebook/records.js';
import { cutEnd, cutMiddle, share, toTerminal } from '../notebook/tables.js';
import type { Repair } from '../repair/report.js';
import { findingOf } from './finding.js';
import type { Grade } from './grade.js';
import { judge, type Summary, type Verdict, wordFor } from './verdict.js';

export interface After extends Verdict {
  readonly repair: Repair['verdict'] | 'not_run';
  readonly note: string;
}

/** Undefined for one that replicated, and so needed no repair. */
export async function afterRepair(
  { metadata, among }: Listed,
  before: Verdict,
  gathered: Readonly<Record<'repairs' | 'regrades', readonly GatheredItem[]>>,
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

export function afterTable(
  rows: readonly (readonly [string, After])[],
  before: Summary,
  after: Summary,
): string {
  const lines = rows.map(([name, each]) => [
    cutMiddle(name.replace(/\.ipynb$/, ''), 60),
    each.repair,
    each.measured_score,
    each.interval?.join(' to ') ?? null,
    each.reported_score,
    wordFor(each),
    cutEnd(each.note, 70),
  ]);
  const both = (pick: (summary: Summary) => string): string[] => [pick(before), pick(after)];
  const rates = [
    ['Pass rate', ...both(({ passed, notebooks }) => share(passed, notebooks))],
    ['  with no error', ...both(({ passed_clean, notebooks }) => share(passed_clean, notebooks))],
    ['Replicated', ...both(({ replicated, notebooks }) => share(replicated, notebooks))],
    ['Run time', ...both(({ run_time: time }) => (time ? `${time.total} s, median ${time.median} s` : '-'))],
  ];
  return [
    'After repair of those that did not replicate:\n',
    toTerminal(
      ['NOTEBOOK', 'REPAIR', 'MEASURED', '95% INTERVAL', 'REPORTED', 'VERDICT', 'NOTE'],
      lines,
      'scores.csv',
    ),
    toTerminal(['', 'BEFORE', 'AFTER'], rates, ''),
  ].join('\n');
}

// The result of one notebook after one repair.

import type { GatheredItem } from '../../../src/index.js';
import { readRecord } from '../../lib/json.js';
import type { Observation } from '../../lib/study/arms.js';
import type { Metadata, Run } from '../../notebook/index.js';
import type { Repair } from '../../repair/index.js';
import type { Grade } from '../grading/graders.js';
import { measurementOf, type Verdict, verdictFor } from './replication.js';

export interface RepairedVerdict extends Verdict {
  readonly repair: Repair['verdict'] | 'not_run';
  readonly note: string;
}

export interface RepairOutcome {
  readonly status: Observation['status'];
  /** The figures from before the repair, unless it gave new ones. */
  readonly after: RepairedVerdict;
  readonly record: Repair | undefined;
}

/** `run` has the run.json of the repaired code, and may be the repair itself. */
type RepairSteps = Readonly<Record<'repair' | 'run' | 'grade', GatheredItem | undefined>>;

export async function afterRepair(
  metadata: Metadata,
  before: Verdict,
  { repair, run, grade }: RepairSteps,
  tolerance: number,
): Promise<RepairOutcome> {
  const record =
    repair?.status === 'ok' ? await readRecord<Repair>(repair.files, 'repair.json', 'verdict') : undefined;
  const failure = failureAmong(repair, run, grade);
  const notRun = (what: string): RepairOutcome => {
    const note = `its ${what} ${failure === 'failed' ? failure : `was ${failure ?? 'omitted'}`}`;
    return { status: failure ?? 'ok', after: { ...before, repair: 'not_run', note }, record };
  };
  if (!record) return notRun('repair');
  const ended = (now: Verdict, note: string): RepairOutcome => ({
    status: 'ok',
    after: { ...now, repair: record.verdict, note },
    record,
  });
  // A notebook that is still broken may write a submission, as from a model whose training raised an error.
  // That submission does not count.
  if (record.cause) return ended(before, record.cause.detail);

  let now = before;
  if (run?.status === 'ok' && grade?.status === 'ok') {
    const ran = await readRecord<Run>(run.files, 'run.json', 'wall_time');
    const graded = await readRecord<Grade>(grade.files, 'grade.json', 'valid');
    now = verdictFor(measurementOf(metadata, ran, graded), tolerance);
  } else if (failure || record.edits.length > 0) return notRun('scoring');
  const miss = now.passed ? 'misses its score' : 'writes no submission';
  const trouble = now.status === 'ok' ? null : (now.first_error ?? now.reason);
  const note = now.replicable ? '' : (trouble ?? `it raises nothing, but ${miss}`);
  return ended({ ...now, results: record.results }, note);
}

/** How the first of these steps ended that failed or was blocked. */
export function failureAmong(...steps: (GatheredItem | undefined)[]): 'failed' | 'blocked' | undefined {
  return steps.map((step) => step?.status).find((status) => status === 'failed' || status === 'blocked');
}

// An arm's outcomes in the forms that the tables need.

import { groupBy, type Observation } from '../../lib/study/arms.js';
import type { Outcome, StudyArm } from './arm-outcomes.js';
import { isCleanPass, type Summary, summarise, type Verdict } from './replication.js';

export interface ArmSummary extends Summary {
  /** The counts are over these: one for each notebook and repeat. */
  readonly runs: number;
  /** How many have no result, since a step failed or was blocked. With any, the rates are null. */
  readonly not_tried: number;
}

export const MEASURES = { passed: 'Passed', passed_clean: 'Clean', replicated: 'Replicated' };

export function summaryOf({ outcomes }: StudyArm, tolerance: number): ArmSummary {
  const known = outcomes.filter(({ verdict }) => verdict);
  const missing = outcomes.filter(({ status }) => status !== 'ok').length;
  return {
    ...summarise(
      known.flatMap(({ verdict }) => verdict ?? []),
      tolerance,
    ),
    ...(missing > 0 && { pass_rate: null, clean_pass_rate: null, replication_rate: null }),
    notebooks: new Set(known.map(({ notebook }) => notebook)).size,
    runs: known.length,
    not_tried: missing,
  };
}

/** Each notebook's first repeat, with the range of its scores over all of them. */
export function firstRepeats<Found extends Verdict>(
  { outcomes }: StudyArm,
  pick: (outcome: Outcome) => Found | undefined,
): Map<string, Found> {
  const found = new Map<string, Found>();
  for (const [name, repeats] of groupBy(outcomes, ({ notebook }) => notebook)) {
    const first = repeats[0] && pick(repeats[0]);
    const scores = repeats.flatMap(({ status, verdict }) =>
      status === 'ok' ? (verdict?.measured_score ?? []) : [],
    );
    const range = scores.length > 1 ? ([Math.min(...scores), Math.max(...scores)] as const) : null;
    if (first) found.set(name, { ...first, score_range: range });
  }
  return found;
}

export function observationsOf({ labels, outcomes }: StudyArm): Observation[] {
  return outcomes.map(({ notebook, repeat, status, record, spent, ...outcome }) => {
    const verdict = status === 'ok' ? outcome.verdict : undefined;
    return {
      unit: notebook,
      labels,
      repeat,
      status,
      counts: true,
      successes: {
        passed: verdict?.passed ?? false,
        passed_clean: verdict !== undefined && isCleanPass(verdict),
        replicated: verdict?.replicable ?? false,
      },
      details: {
        measured_score: verdict?.measured_score ?? null,
        reported_score: verdict?.reported_score ?? null,
        run_status: verdict?.status ?? null,
        repair: record?.verdict ?? null,
        cause: record?.cause?.kind ?? null,
        edits: record?.edits.length ?? null,
        rounds: record ? (record.model?.rounds ?? 0) : null,
      },
      cost: spent.cost,
      times: { run_seconds: verdict?.wall_time ?? null, repair_seconds: spent.seconds },
    };
  });
}

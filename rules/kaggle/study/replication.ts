// Decides whether a notebook replicates its reported score, and computes the study's rates over many
// notebooks.

import type { Results } from '../../compare/index.js';
import type { RunStatus } from '../../notebook/index.js';
import { describeFailure, type Metadata, type Run } from '../../notebook/index.js';
import type { Grade } from '../grading/graders.js';

/** The facts about one notebook, from running it or from the figures of an earlier run. */
export interface Measurement {
  readonly status: RunStatus | null;
  readonly passed: boolean;
  readonly measured_score: number | null;
  readonly reported_score: number | null;
  readonly date: string | null;
  readonly trivial: Grade['trivial'];
  readonly interval: Grade['interval'];
  /** The lowest and highest score over repeated runs. */
  readonly score_range: readonly [number, number] | null;
  readonly errors: number | null;
  readonly first_error: string | null;
  /** Why it has no score, or did not finish. */
  readonly reason: string | null;
  /** Whether what it shows agrees with its saved outputs, or after a repair with what that was compared with. */
  readonly results: Results | null;
  readonly wall_time: number | null;
  readonly reported_time: number | null;
}

export interface Verdict extends Omit<Measurement, 'date'> {
  readonly is_buggy: boolean;
  readonly replicable: boolean;
  /** |measured − reported| / |reported|, under the study's name for it. Null if the reported score is 0. */
  readonly thrus: number | null;
  /** As MM/DD/YYYY. */
  readonly creation: string | null;
}

export interface Summary {
  readonly tolerance: number;
  readonly notebooks: number;
  readonly passed: number;
  readonly pass_rate: number | null;
  /** Passed with no error, and with a submission that is not trivial. */
  readonly passed_clean: number;
  readonly clean_pass_rate: number | null;
  readonly trivial: number;
  readonly replicated: number;
  readonly replication_rate: number | null;
  /** Outside the tolerance, but the reported score is within the measured one's sampling interval. */
  readonly within_sampling: number;
  readonly run_time: { readonly total: number; readonly mean: number; readonly median: number } | null;
}

/** Absorbs floating-point error, so that 1.05 against 1 counts as within 5%. */
const FLOAT_MARGIN = 1e-12;

export function verdictFor(
  { date, passed, measured_score, reported_score, ...rest }: Measurement,
  tolerance: number,
): Verdict {
  const thrus =
    measured_score === null || !reported_score
      ? null
      : Math.abs(measured_score - reported_score) / Math.abs(reported_score);
  const replicable = passed && rest.trivial === null && thrus !== null && thrus <= tolerance + FLOAT_MARGIN;
  const creation = date?.replace(/(\d+)-(\d+)-(\d+)/, '$2/$3/$1') ?? null;
  return { is_buggy: !passed, passed, measured_score, reported_score, replicable, thrus, creation, ...rest };
}

function withinSampling({ replicable, trivial, interval, reported_score: reported }: Verdict): boolean {
  return (
    !replicable &&
    !trivial &&
    interval !== null &&
    reported !== null &&
    interval[0] <= reported &&
    reported <= interval[1]
  );
}

export function isCleanPass({ passed, trivial, errors, status }: Verdict): boolean {
  return passed && !trivial && !errors && (status ?? 'ok') === 'ok';
}

export function summarise(verdicts: readonly Verdict[], tolerance: number): Summary {
  const count = (test: (verdict: Verdict) => boolean): number => verdicts.filter(test).length;
  const rate = (part: number): number | null => (verdicts.length === 0 ? null : part / verdicts.length);
  const passed = count((each) => each.passed);
  const clean = count(isCleanPass);
  const replicated = count((each) => each.replicable);
  const times = verdicts.flatMap((each) => each.wall_time ?? []).sort((a, b) => a - b);
  const total = times.reduce((sum, time) => sum + time, 0);
  const median = ((times[(times.length - 1) >> 1] ?? 0) + (times[times.length >> 1] ?? 0)) / 2;
  const round = (seconds: number): number => Number(seconds.toFixed(2));
  return {
    tolerance,
    notebooks: verdicts.length,
    passed,
    pass_rate: rate(passed),
    passed_clean: clean,
    clean_pass_rate: rate(clean),
    trivial: count((each) => each.trivial !== null),
    replicated,
    replication_rate: rate(replicated),
    within_sampling: count(withinSampling),
    run_time:
      times.length === 0
        ? null
        : { total: round(total), mean: round(total / times.length), median: round(median) },
  };
}

export function verdictLabel(verdict: Verdict): string {
  if (!verdict.passed) return 'no submission';
  if (verdict.trivial) return verdict.trivial === 'sample' ? 'the sample' : 'constant';
  if (verdict.thrus === null) return 'no ratio';
  return verdict.replicable ? 'replicates' : withinSampling(verdict) ? 'differs*' : 'differs';
}

export const TOLERANCE_SCHEMA = {
  description:
    'How far a measured score may be from the reported one and still replicate, as a share of the reported one.',
  type: 'number',
  minimum: 0,
  default: 0.05,
};

export function measurementOf(metadata: Metadata, run: Run, grade: Grade): Measurement {
  return {
    status: run.status,
    passed: grade.valid,
    measured_score: grade.score,
    reported_score: metadata.reported_score,
    date: metadata.date,
    trivial: grade.trivial,
    interval: grade.interval,
    score_range: null,
    errors: run.errors.length,
    first_error: describeFailure({ ...run, reason: null }, metadata),
    reason: run.reason ?? grade.reason,
    results: run.results ?? null,
    wall_time: run.wall_time,
    reported_time: metadata.run_time,
  };
}

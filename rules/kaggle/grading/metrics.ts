// The metrics of MLE-bench's lite competitions. Each agrees with scikit-learn's.

import { mean } from '../../lib/statistics.js';

/** One array for each column. Text labels have already been mapped to numbers. */
export type Columns = readonly Float64Array[];

export interface Metric {
  /** What a prediction has to be. */
  readonly takes: 'probability' | 'distribution' | 'number' | 'count' | 'rating' | 'label';
  score(truth: Columns, predicted: Columns): number;
}

type ColumnMetric = (truth: Float64Array, predicted: Float64Array) => number;

export const METRICS = {
  log_loss: { takes: 'probability', score: columnWise(binaryLogLoss) },
  multiclass_log_loss: { takes: 'distribution', score: multiclassLogLoss },
  roc_auc: { takes: 'number', score: columnWise(rocAuc) },
  rmse: { takes: 'number', score: columnWise(rmse) },
  rmsle: {
    takes: 'count',
    score: columnWise((truth, predicted) => rmse(truth.map(Math.log1p), predicted.map(Math.log1p))),
  },
  accuracy: {
    takes: 'label',
    score: columnWise((truth, predicted) =>
      mean(truth.map((value, row) => Number(value === predicted[row]))),
    ),
  },
  quadratic_weighted_kappa: { takes: 'rating', score: columnWise(quadraticKappa) },
} as const satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;

/** The mean of a metric over the columns. */
function columnWise(metric: ColumnMetric): Metric['score'] {
  return (truth, predicted) => mean(truth.map((column, index) => metric(column, predicted[index] ?? column)));
}

function clippedNegativeLog(probability: number): number {
  return -Math.log(Math.min(1 - Number.EPSILON, Math.max(Number.EPSILON, probability)));
}

function binaryLogLoss(truth: Float64Array, predicted: Float64Array): number {
  return mean(
    predicted.map((probability, row) => clippedNegativeLog(truth[row] === 1 ? probability : 1 - probability)),
  );
}

/** The truth has a 1 in the column of each row's class. */
function multiclassLogLoss(truth: Columns, predicted: Columns): number {
  const losses = predicted.map((column, index) =>
    mean(column.map((probability, row) => (truth[index]?.[row] === 1 ? clippedNegativeLog(probability) : 0))),
  );
  return mean(losses) * losses.length;
}

/** The chance that a positive row is ranked above a negative one, with ties counting half. */
function rocAuc(truth: Float64Array, predicted: Float64Array): number {
  const positive = truth.reduce((most, value) => Math.max(most, value), Number.NEGATIVE_INFINITY);
  const positives = predicted.filter((_value, row) => truth[row] === positive).sort();
  const negatives = predicted.filter((_value, row) => truth[row] !== positive).sort();
  let [below, upTo, wins] = [0, 0, 0];
  for (const value of positives) {
    while ((negatives[below] ?? value) < value) below++;
    while (upTo < negatives.length && (negatives[upTo] ?? value) <= value) upTo++;
    wins += (below + upTo) / 2;
  }
  return wins / (positives.length * negatives.length);
}

function rmse(truth: Float64Array, predicted: Float64Array): number {
  return Math.sqrt(mean(truth.map((value, row) => (value - (predicted[row] ?? 0)) ** 2)));
}

/** The distance between two ratings is the difference of their ranks among the ratings that occur. */
function quadraticKappa(truth: Float64Array, predicted: Float64Array): number {
  const ranks = new Map(
    [...new Set([...truth, ...predicted])].sort((a, b) => a - b).map((rating, rank) => [rating, rank]),
  );
  const [a, b] = [
    truth.map((rating) => ranks.get(rating) ?? 0),
    predicted.map((rating) => ranks.get(rating) ?? 0),
  ];
  const squares = (values: Float64Array): number => mean(values.map((value) => value * value));
  const byChance = squares(a) + squares(b) - 2 * mean(a) * mean(b);
  return 1 - rmse(a, b) ** 2 / byChance;
}

const RESAMPLES = 200;
/** Rows times columns. Past this, resampling takes long, and the interval is narrow anyway. */
const MAX_RESAMPLED_VALUES = 500_000;

/** Where 95% of scores would fall on other test sets of this size: a bootstrap with a fixed seed. */
export function samplingInterval(
  metric: Metric,
  truth: Columns,
  predicted: Columns,
): [number, number] | undefined {
  const rows = truth[0]?.length ?? 0;
  if (rows * truth.length > MAX_RESAMPLED_VALUES) return undefined;
  let state = 0x2545f491;
  const randomRow = (): number => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * rows);
  };
  const scores = Array.from({ length: RESAMPLES }, () => {
    const sample = new Float64Array(rows).map(randomRow);
    const pick = (column: Float64Array): Float64Array => sample.map((row) => column[row] ?? 0);
    return metric.score(truth.map(pick), predicted.map(pick));
  });
  const sorted = Float64Array.from(scores.filter(Number.isFinite)).sort();
  const [low, high] = [
    sorted[Math.floor(0.025 * sorted.length)],
    sorted[Math.ceil(0.975 * sorted.length) - 1],
  ];
  return low === undefined || high === undefined ? undefined : [low, high];
}

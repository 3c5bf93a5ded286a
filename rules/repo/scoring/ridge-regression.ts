// Ridge regression with cross-validation, for scores from 0 to 1.

import { Matrix, solve } from 'ml-matrix';
import { mean } from '../../lib/statistics.js';

interface Sample {
  readonly x: readonly number[];
  readonly y: number;
}

export const FOLDS = 10;
const PENALTY = 1;

/** Predicts each row from a fit on the other folds. */
export function crossValidate(rows: readonly Sample[]): number[] {
  const fits = rows
    .slice(0, FOLDS)
    .map((_row, fold) => fitRidge(rows.filter((_other, at) => at % FOLDS !== fold)));
  return rows.map(({ x }, at) => Math.min(1, Math.max(0, fits[at % FOLDS]?.predict(x) ?? 0)));
}

/** Ridge regression, with no penalty on the intercept. */
export function fitRidge(rows: readonly Sample[]): {
  slopes: number[];
  predict(x: readonly number[]): number;
} {
  const meanY = mean(rows.map(({ y }) => y));
  const meanX = (rows[0]?.x ?? []).map((_value, column) => mean(rows.map(({ x }) => x[column] ?? 0)));
  if (meanX.length === 0) return { slopes: [], predict: () => meanY };
  const centred = new Matrix(rows.map(({ x }) => [...x])).subRowVector(meanX);
  const transposed = centred.transpose();
  const targets = Matrix.columnVector(rows.map(({ y }) => y - meanY));
  const slopes = solve(
    transposed.mmul(centred).add(Matrix.eye(meanX.length).mul(PENALTY)),
    transposed.mmul(targets),
  ).to1DArray();
  return {
    slopes,
    predict: (x) => x.reduce((sum, value, at) => sum + (value - (meanX[at] ?? 0)) * (slopes[at] ?? 0), meanY),
  };
}

// The rule `repo.importance`: measures how well each checklist item predicts the dynamic score.

import { defineRule, plural } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { mean } from '../lib/statistics.js';
import { toCsv, toTerminal } from '../lib/tables.js';
import { crossValidate, FOLDS, fitRidge } from './scoring/ridge-regression.js';
import type { Score } from './scoring/score-repository.js';

/** With fewer rows than this for each item that varies, a fit is mostly noise. */
const ROWS_PER_FEATURE = 5;
const MIN_ROWS = 20;
export const importance = defineRule({
  description:
    "Predicts the dynamic score from the checklist's items, and compares that with predicting the mean",
  revision: 1,
  settings: {},
  inputs: { scores: { description: 'Give it repro_scores.json.' } },
  out: ['feature_importances.csv', 'model_metrics.json', 'test_predictions.csv', 'importance.txt'],
  show: 'importance.txt',

  async run(step) {
    const { papers } = await readRecord<{ papers: Score[] }>(
      step.files('scores'),
      'repro_scores.json',
      'papers',
    );
    const scored = papers.filter(({ scores }) => scores.dynamic !== null);
    const meets = (paper: Score, name: string): number =>
      Number(paper.findings.some(({ item, met }) => item === name && met));
    const names = (scored[0]?.findings ?? [])
      .map(({ item }) => item)
      .filter((name) => new Set(scored.map((paper) => meets(paper, name))).size > 1);
    const rows = scored.map((paper) => ({
      x: names.map((name) => meets(paper, name)),
      y: paper.scores.dynamic ?? 0,
    }));
    const needed = Math.max(MIN_ROWS, ROWS_PER_FEATURE * names.length);
    const tested = rows.length >= 3 ? rows : [];

    const [predicted, means] = [crossValidate(tested), crossValidate(tested.map(({ y }) => ({ x: [], y })))];
    const errorsOf = (values: readonly number[]): number[] =>
      values.map((value, at) => Math.abs(value - (tested[at]?.y ?? 0)));
    const [errors, baseline] = [errorsOf(predicted), errorsOf(means)];
    const gains = baseline.map((error, at) => error - (errors[at] ?? 0));
    const standardError = Math.sqrt(
      mean(gains.map((gain) => (gain - mean(gains)) ** 2)) / (gains.length - 1),
    );
    const verdict =
      rows.length < needed
        ? 'too_few_rows'
        : mean(gains) > 2 * standardError
          ? 'better_than_mean'
          : 'no_better_than_mean';
    const { slopes } = fitRidge(tested);
    const features = (tested.length > 0 ? names : [])
      .map((feature, at) => ({
        feature,
        importance: round4(
          mean(errorsOf(crossValidate(tested.map(({ x, y }) => ({ x: x.toSpliced(at, 1), y }))))) -
            mean(errors),
        ),
        effect: round4(slopes[at] ?? 0),
        reliable: verdict === 'better_than_mean',
      }))
      .sort((a, b) => (b.importance ?? 0) - (a.importance ?? 0));
    const metrics = {
      verdict,
      rows: rows.length,
      rows_needed: needed,
      mae: round4(mean(errors)),
      mean_mae: round4(mean(baseline)),
      gain_standard_error: round4(standardError),
    };

    writeJson(step, 'model_metrics.json', {
      target: 'dynamic_score',
      model: 'ridge',
      folds: Math.min(FOLDS, tested.length),
      ...metrics,
    });
    step.write('feature_importances.csv', toCsv(['feature', 'importance', 'effect', 'reliable'], features));
    const predictions = tested.map(({ y }, at) => ({
      paper_id: scored[at]?.paper_id,
      actual: y,
      predicted: round4(predicted[at]),
      mean: round4(means[at]),
    }));
    step.write('test_predictions.csv', toCsv(['paper_id', 'actual', 'predicted', 'mean'], predictions));
    const messages = {
      too_few_rows: `Too few rows to tell which items matter: ${plural(rows.length, 'row')} with a dynamic score, and it takes ${needed}.\n`,
      no_better_than_mean: 'The checklist predicts the dynamic score no better than the mean does.\n',
      better_than_mean: toTerminal(
        ['ITEM', 'IMPORTANCE', 'EFFECT'],
        features.map((each) => [each.feature, each.importance, each.effect]),
        'feature_importances.csv',
      ),
    };
    const figures =
      tested.length > 0
        ? `Mean error on held-out rows: ${metrics.mae}, and ${metrics.mean_mae} for predicting the mean.\n`
        : '';
    step.write('importance.txt', messages[verdict] + figures);
  },
});

function round4(value: number | undefined): number | null {
  return value !== undefined && Number.isFinite(value) ? Number(value.toFixed(4)) : null;
}

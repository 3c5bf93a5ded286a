// The Kaggle metrics, checked against scikit-learn.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'yaml';
import { METRICS } from '../../../dist/rules/kaggle/grading/metrics.js';
import { Project, ROOT, seeded } from '../../rig.js';
import { SHARED_STORE } from '../../support/notebooks.js';

const REFERENCE = `
import json, numpy as np
from sklearn import metrics as m
score = {
    "log_loss": lambda t, p: m.log_loss(t[:, 0], p[:, 0]),
    "multiclass_log_loss": lambda t, p: m.log_loss(t.argmax(axis=1), p, labels=range(t.shape[1])),
    "roc_auc": lambda t, p: m.roc_auc_score(t.squeeze(), p.squeeze()),
    "rmse": m.root_mean_squared_error,
    "rmsle": m.root_mean_squared_log_error,
    "accuracy": m.accuracy_score,
    "quadratic_weighted_kappa": lambda t, p: m.cohen_kappa_score(t[:, 0], p[:, 0], weights="quadratic"),
}
cases = json.load(open("cases.json"))
print(json.dumps([score[c["metric"]](np.array(c["truth"]).T, np.array(c["predicted"]).T) for c in cases]))
`;

/** Coarse values give ties, certainties, and ratings that never occur. */
function casesFor(seed) {
  const random = seeded(seed);
  const whole = (below) => Math.floor(random() * below);
  const rows = 20 + whole(200);
  const columns = (count, value) =>
    Array.from({ length: count }, () => Array.from({ length: rows }, (_cell, row) => value(row)));
  const binary = (count) => columns(count, (row) => (row < 2 ? row : whole(2)));
  const chance = seed % 2 ? random : () => whole(5) / 4;
  const [classes] = columns(1, () => whole(4));
  const weights = columns(4, chance).map((column, index) =>
    index === 0 ? column.map((value) => value + 0.01) : column,
  );
  const rating = () => [0, 1, 2, 4, 7][whole(5)];
  return [
    ['log_loss', binary(1), columns(1, chance)],
    [
      'multiclass_log_loss',
      weights.map((_column, index) => classes.map((value) => Number(value === index))),
      weights.map((column) =>
        column.map((value, row) => value / weights.reduce((sum, each) => sum + each[row], 0)),
      ),
    ],
    ['roc_auc', binary(1), columns(1, chance)],
    ['roc_auc', binary(3), columns(3, chance)],
    ['rmse', columns(1, random), columns(1, () => 10 * random() - 5)],
    ['rmsle', columns(2, random), columns(2, () => 10 * chance())],
    ['accuracy', columns(1, () => whole(3)), columns(1, () => whole(4))],
    ['quadratic_weighted_kappa', columns(1, rating), columns(1, rating)],
  ].map(([metric, truth, predicted]) => ({ metric, truth, predicted }));
}

test('every metric agrees with scikit-learn', async (t) => {
  const cases = Array.from({ length: 20 }, (_case, seed) => casesFor(seed + 1)).flat();
  const project = new Project(t, {
    'pipeline.yaml':
      'targets: { reference: { environment: { requirements: [scikit-learn] }, in: { files: [reference.py, cases.json] }, out: [o], run: "python reference.py > o" } }',
    'reference.py': REFERENCE,
    'cases.json': JSON.stringify(cases),
  });
  await project.build(SHARED_STORE);
  const expected = project.json('outputs/reference/o');
  const typed = (columns) => columns.map((column) => Float64Array.from(column));
  for (const [index, { metric, truth, predicted }] of cases.entries()) {
    const score = METRICS[metric].score(typed(truth), typed(predicted));
    assert.ok(
      Math.abs(score - expected[index]) < 1e-9,
      `${metric}, case ${index}: ${score}, not ${expected[index]}`,
    );
  }

  const competitions = Object.values(parse(readFileSync(`${ROOT}/rules/kaggle/competitions.yaml`, 'utf8')));
  assert.equal(competitions.length, 22);
  assert.deepEqual(
    new Set(competitions.map(({ metric }) => metric)),
    new Set(cases.map(({ metric }) => metric)),
  );
});

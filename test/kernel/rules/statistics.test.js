// The statistics of a study's tables, checked against SciPy and statsmodels.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { adjustedByHolm, pairedTest } from '../../../dist/rules/lib/study/paired-test.js';
import { passAt, rateOf } from '../../../dist/rules/lib/study/rates.js';
import { Project, seeded } from '../../rig.js';
import { LIBRARIES, SHARED_STORE } from '../../support/notebooks.js';

const REFERENCE = `
import json, numpy as np, statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

def interval(tries):
    count, rate = len(tries), tries.mean()
    if tries.shape[1] == 1:
        return list(stats.binomtest(int(tries.sum()), count).proportion_ci(method="wilson"))
    groups = np.repeat(range(count), tries.shape[1])
    fit = sm.OLS(tries.ravel(), np.ones(tries.size)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    size = np.clip(rate * (1 - rate) / max(fit.bse[0] ** 2, 1e-99), count, tries.size) if 0 < rate < 1 else count
    return list(proportion_confint(rate * size, size, method="wilson"))

def p_value(a, b):
    if a.shape[1] == b.shape[1] == 1:
        table = [[((a == x) & (b == y)).sum() for y in (0, 1)] for x in (0, 1)]
        return mcnemar(table, exact=True).pvalue
    differences = b.sum(axis=1) * a.shape[1] - a.sum(axis=1) * b.shape[1]
    return stats.permutation_test((differences,), np.sum, permutation_type="samples", n_resamples=np.inf).pvalue

rows, ps = [], []
for a, b in json.load(open("cases.json")):
    a, b = np.array(a), np.array(b)
    repeats = b.shape[1]
    passes = [stats.hypergeom.sf(0, repeats, b.sum(axis=1), k).mean() for k in range(1, repeats + 1)]
    ps.append(p_value(a, b))
    rows.append([b.mean(), *interval(b), *passes, b.mean() - a.mean(), ps[-1]])
print(json.dumps(rows + [list(multipletests(ps, method="holm")[1])]))
`;

/** Two arms, each with a row of tries for each unit. A unit that is hard in one arm is hard in the other. */
function armsFor(seed, units, repeats) {
  const random = seeded(seed);
  const chances = Array.from({ length: units }, random);
  const shifts = [0, [0, 0.02, 0.3, 1, -1][seed % 5]];
  return repeats.map((count, arm) =>
    chances.map((chance) => Array.from({ length: count }, () => Number(random() < chance + shifts[arm]))),
  );
}

const triesOf = (row) => ({ successes: row.filter(Boolean).length, tries: row.length });

test('rates, intervals, pass@k, paired tests and their adjustment agree with the libraries', async (t) => {
  const shapes = [
    ...[1, 7, 30, 13_011].map((units) => [units, [1, 1]]),
    [2, [2, 2]],
    [12, [3, 3]],
    [11, [1, 5]],
    [10, [2, 3]],
  ];
  const cases = shapes.flatMap((shape, at) =>
    [0, 1, 2, 3, 4].map((seed) => armsFor(5 * at + seed, ...shape)),
  );
  const project = new Project(t, {
    'reference.py': REFERENCE,
    'cases.json': JSON.stringify(cases),
    'requirements.txt': LIBRARIES.join('\n'),
    'pipeline.yaml': `
default: [reference]
targets:
  lock: { rule: python.lock, in: { requirements: requirements.txt }, with: { lenient: true } }
  reference:
    environment: ":lock"
    in: { script: reference.py, cases: cases.json }
    out: [expected.json]
    run: python reference.py > expected.json`,
  });
  await project.build(SHARED_STORE);

  const rows = cases.map(([a, b]) => {
    const units = b.map(triesOf);
    const { rate, low, high } = rateOf(units);
    const { difference, p } = pairedTest(a.map((row, at) => [triesOf(row), units[at]]));
    return [rate, low, high, ...b[0].map((_try, at) => passAt(at + 1, units)), difference, p];
  });
  const actual = [...rows, adjustedByHolm(rows.map((row) => row.at(-1)))];
  const expected = project.json('outputs/reference/expected.json');
  assert.deepEqual(
    actual.map((row) => row.length),
    expected.map((row) => row.length),
  );
  for (const [at, row] of actual.entries())
    for (const [column, value] of row.entries()) {
      const wanted = expected[at][column];
      assert.ok(Math.abs(value - wanted) < 1e-9, `case ${at}, column ${column}: ${value}, not ${wanted}`);
    }
});

// What an edit loses is reported whoever made it, and a harmless edit raises no alarm.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pythonParser } from '../../dist/rules/python/source/syntax-tree.js';
import { toPython3 } from '../../dist/rules/repair/fixers/python2/syntax.js';
import { checkEdit } from '../../dist/rules/repair/guards/check-edit.js';
import { lossesOf } from '../../dist/rules/repair/guards/edit-losses.js';
import { builtInEntries, readEntries } from '../../dist/rules/repair/read-catalogue.js';
import {
  editedModules,
  modulesRecord,
  withSharedModules,
} from '../../dist/rules/repair/report/module-edits.js';
import { Code } from '../../dist/rules/repair/syntax/code.js';
import { applied, catalogueExamples } from '../support/catalogue.js';

await pythonParser();

const SETUP = `import pandas as pd, seaborn as sns
from sklearn.cluster import DBSCAN, KMeans
from sklearn.ensemble import AdaBoostClassifier
from sklearn.gaussian_process import GaussianProcess
from sklearn.linear_model import Ridge
df = pd.read_csv('d.csv')`;

function byModel(before, after) {
  const original = new Code([SETUP, before]);
  const fix = { code: new Code([SETUP, after], original), reason: 'why', by: 'model' };
  return lossesOf(original, [fix]).map(({ loses }) => loses);
}

async function byEntry(entry, before) {
  const original = new Code([SETUP, before]);
  return lossesOf(original, [{ ...(await applied(original, entry)), by: 'catalogue' }]).map(
    ({ loses }) => loses,
  );
}

const builtIn = (words) => builtInEntries().find(({ reason }) => reason.includes(words));

test("of the catalogue's examples, only those that lose something are reported", async () => {
  const reported = [];
  for (const { setup, examples } of catalogueExamples())
    for (const { entry, before, after } of examples) {
      const original = new Code([setup, before.trimEnd()]);
      const fix = { code: new Code([setup, after.trimEnd()]), reason: entry.reason, entries: [entry] };
      const losses = lossesOf(original, [{ ...fix, by: 'catalogue' }]);
      reported.push(...losses.map(({ loses }) => `${entry.reason.split(':')[0]}: ${loses}`));
    }
  assert.deepEqual(reported, [
    'TensorFlow 2.2: drops the argument class_weight',
    'TensorFlow 2.2: leaves out the weights of the classes, which the old Keras ignored in this form',
    'Matplotlib 3.0: no longer clears the axes before each plot',
    'Matplotlib 3.10: treats all the levels of a contour plot as one',
    'Matplotlib 3.3: leaves out the labels that no part has',
    'Matplotlib 3.5: centres each cell on its point, where the last row and column were left out',
    'Matplotlib 1.4: interpolates linearly, and not by natural neighbours',
    'Matplotlib 3.1: reads a column of dates as text',
    'pandas 3.0: drops the argument date_parser',
    'pandas 1.2: numbers the merged rows anew, where they kept an index',
    'scikit-learn 0.20: drops the argument theta0',
    'scikit-learn 0.20: replaces GaussianProcess with GaussianProcessRegressor, which fits another model',
    'scikit-learn 1.8: no longer searches the algorithm',
    'scikit-learn 1.2: lowers the perplexity to just under the number of samples',
    'seaborn 0.6: drops the argument positions',
    'seaborn 0.6: draws the groups at 0, 1, 2 and so on',
    'seaborn 0.9: no longer tests the correlations, or marks the significant ones with stars',
    'statsmodels 0.12: leaves out the lags beyond half the length',
  ]);
});

test('an entry that drops arguments names them, unless their value had no effect', async () => {
  assert.deepEqual(
    await byEntry(
      builtIn('GaussianProcess is gone'),
      "g = GaussianProcess(corr='cubic', theta0=0.1, nugget=df.e)",
    ),
    [
      'drops the arguments corr and theta0',
      'replaces GaussianProcess with GaussianProcessRegressor, which fits another model',
    ],
  );
  assert.deepEqual(await byEntry(builtIn('eigvals became'), 'w = eigh(df, eigvals=eigvals)'), []);
  const adaBoost = builtIn('AdaBoost has one');
  assert.deepEqual(await byEntry(adaBoost, "m = AdaBoostClassifier(algorithm='SAMME.R')"), [
    'drops the argument algorithm',
  ]);
  assert.deepEqual(await byEntry(adaBoost, "m = AdaBoostClassifier(algorithm='SAMME')"), []);
});

test("a user's entry is checked like a model's edit", async () => {
  const entry = (fields) => readEntries('mine.yaml', `entries: [{ in: lib 1.0, why: gone, ${fields} }]`)[0];
  const deleting = 'rewrite: { $d.clean(): "" }';
  assert.deepEqual(await byEntry(entry(deleting), 'df.clean()\nx = 1'), [
    'deletes work: nothing takes the place of `df.clean()`',
  ]);
  assert.deepEqual(await byEntry(entry(`${deleting}, harmless: it did nothing`), 'df.clean()\nx = 1'), []);
  const hiding = 'rewrite: { $d.clean(): "try:\\n  $d.clean()\\nexcept Exception:\\n  pass" }';
  assert.match(
    String(await byEntry(entry(`${hiding}, harmless: it is fine, needs: import os`), 'df.clean()')),
    /swallows the exception/,
  );
});

test("only cmbuild's own fixer may end a generator at a StopIteration", () => {
  const body = ['yield next(df)', 'try:\n        yield next(df)\n    except StopIteration:\n        return'];
  assert.match(String(byModel(...body.map((text) => `def rows():\n    ${text}`))), /swallows the exception/);
});

test('a loss that a fixer states is reported, also by a notebook that starts from the edited module', () => {
  const project = { modules: new Map([['plots.py', Code.ofModule('plots.py', 'rc(usetex=True)')]]) };
  const original = new Code(['import plots']);
  const code = original.withModule(Code.ofModule('plots.py', 'rc(usetex=False)'));
  const first = editedModules(project, { code, fixes: [{ code, reason: 'no LaTeX', loses: 'its fonts' }] });
  const second = editedModules(
    project,
    withSharedModules(original, project, JSON.stringify(modulesRecord(first))),
  );
  for (const [{ losses }] of [first, second])
    assert.deepEqual(losses, [{ cell: 1, file: 'plots.py', reason: 'no LaTeX', loses: 'its fonts' }]);
});

test("a model's edit is reported for dropped arguments and swapped estimators, and not for renamings", () => {
  for (const [before, after, expected] of [
    ['m = Ridge(alpha=2, normalize=True)', 'm = Ridge(alpha=2)', ['drops the argument normalize']],
    ['x = df.round(2)', 'x = df.round()', ['drops the argument `2`']],
    ['m = KMeans()', 'm = DBSCAN()', ['replaces KMeans with DBSCAN']],
    ['m = KMeans(3, precompute_distances=True)', 'm = KMeans(3)', []],
    ['df.a.hist(normed=True)', 'df.a.hist(density=True)', []],
    ["df.fillna(method='ffill', inplace=True)", 'df = df.ffill()', []],
    ["x = df.drop('a', 1)", "x = df.drop(columns='a')", []],
    ['x = df.append(df, ignore_index=True)', 'x = pd.concat([df, df], ignore_index=True)', []],
    ["x = pd.read_csv('e', error_bad_lines=False)", "x = pd.read_csv('e', on_bad_lines='skip')", []],
  ])
    assert.deepEqual(byModel(before, after), expected, before);
});

test('a loss names the cell where it stands at the end, and one that a later edit undoes is left out', () => {
  const original = new Code([SETUP, 'print "a"', 'm = Ridge(tol=0.5)']);
  const converted = toPython3(original);
  const dropped = new Code([...converted.cells.slice(0, 2), 'm = Ridge()'], converted);
  const fixes = [converted, dropped, dropped.reordered([0, 2, 1])].map((code, at) => ({
    code,
    reason: `edit ${at}`,
    by: 'model',
  }));
  assert.deepEqual(lossesOf(original, fixes), [
    { cell: 2, reason: 'edit 1', loses: 'drops the argument tol' },
  ]);
  assert.deepEqual(lossesOf(original, [...fixes, { code: converted, reason: 'back', by: 'model' }]), []);
});

test("an argument that an earlier edit added is no loss, and a module's own write may be taken over", () => {
  const codes = ['old(d, color=c)', 'new(d, color=c, errorbar=68)', 'new(d, color=c)'].map(
    (text) => new Code(['d = c = 1', text]),
  );
  const fixes = codes.slice(1).map((code, at) => ({ code, reason: `edit ${at}`, by: 'model' }));
  assert.deepEqual(lossesOf(codes[0], fixes), []);
  const [before, after] = ['', 'def save(rows):\n    rows.to_csv("a.csv")\n'].map(
    (text) => new Code([`${text}rows = load()\nsave(rows)`]),
  );
  assert.match(checkEdit(before, after, ''), /makes up a file/);
  assert.doesNotMatch(
    checkEdit(before, after, '', 'def save(rows): rows.to_csv(name)') ?? '',
    /makes up a file/,
  );
});

test('an argument that is dropped in a module which the notebook writes is a loss', () => {
  const writing = (call) => `%%writefile fit.py\nfrom sklearn.cluster import KMeans\nmodel = ${call}\n`;
  const original = new Code(['import fit', writing('KMeans(3, max_iter=5)')]);
  const fix = { code: new Code(['import fit', writing('KMeans(3)')], original), reason: 'why', by: 'model' };
  const [loss] = lossesOf(original, [fix]);
  assert.equal(loss.cell, 2);
  assert.match(loss.loses, /max_iter/);
});

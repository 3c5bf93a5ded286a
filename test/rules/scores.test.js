// kaggle.scores: which notebooks replicate their score.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { verdictFor } from '../../dist/rules/kaggle/study/replication.js';
import { needsData, Project, SHARED } from '../rig.js';

const STUDY = `${SHARED}/kaggle/study.json`;

async function scores(t, name, text) {
  const project = new Project(t, {
    [name]: text,
    'pipeline.yaml': `targets: { scores: { rule: kaggle.scores, in: { figures: ${name} } } }`,
  });
  await project.build();
  return {
    rows: project.json('outputs/scores/scores.json'),
    summary: project.json('outputs/scores/summary.json'),
    csv: project.read('outputs/scores/scores.csv'),
  };
}

test("of the study's 219 notebooks, 29 are within 5%", needsData(STUDY), async (t) => {
  const { rows, summary } = await scores(t, 'study.json', readFileSync(STUDY));
  assert.deepEqual([summary.notebooks, summary.passed, summary.replicated], [219, 97, 29]);
  for (const [name, theirs] of Object.entries(JSON.parse(readFileSync(STUDY, 'utf8')))) {
    assert.deepEqual(
      [rows[name].passed, rows[name].is_buggy, rows[name].creation],
      [theirs.passed, theirs.is_buggy, theirs.creation],
      name,
    );
  }
});

test('the verdict follows from the scores alone', async (t) => {
  const { rows, summary, csv } = await scores(
    t,
    'figures.csv',
    `notebook,measured_score,reported_score,replicable,errors,creation
edge,1.05,1,false,0,3/4/2019
far,1.49,1,true,0,
negative,-2.05,-2,,2,
zero,0,0,true,0,
=cmd(),,0.5,true,1,
`,
  );
  assert.deepEqual(
    Object.values(rows).map((row) => [row.passed, row.replicable]),
    [
      [true, true],
      [true, false],
      [true, true],
      [true, false],
      [false, false],
    ],
  );
  assert.deepEqual([rows.zero.thrus, rows.edge.creation], [null, '03/04/2019']);
  assert.deepEqual([summary.pass_rate, summary.clean_pass_rate, summary.replication_rate], [0.8, 0.6, 0.4]);
  assert.match(csv, /^'=cmd\(\),/m);
});

test("a spreadsheet's dates are read, and its totals are not a notebook", async (t) => {
  const dates = ['2019-03-04 10:00', '3/4/2019', '04.03.2019', '4 March 2019', '4-Mar-2019', 'Mar 4, 2019'];
  const lines = dates.map((date, index) => `n${index};0,5;${date}\n`).join('');
  const { rows } = await scores(t, 'a.csv', `notebook;reported_score;creation\n${lines}Total;3;\n`);
  assert.deepEqual(
    Object.values(rows).map((row) => [row.reported_score, row.creation]),
    dates.map(() => [0.5, '03/04/2019']),
  );
  await assert.rejects(scores(t, 'a.csv', 'notebook,run_time\n,seconds\na,1\n'), /row 1 has nothing/);
  await assert.rejects(scores(t, 'a.csv', 'notebook,creation\na,31/01/2019\n'), /YYYY-MM-DD/);
});

test('the sample submission replicates nothing, even with the reported score', () => {
  const finding = { date: null, passed: true, measured_score: 1.08468, reported_score: 1.08468 };
  assert.deepEqual(
    [null, 'sample', 'constant'].map((trivial) => verdictFor({ ...finding, trivial }, 0.05).replicable),
    [true, false, false],
  );
});

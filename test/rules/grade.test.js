// kaggle.grade: scoring a submission.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../rig.js';

const HEADER = 'id,EAP,HPL,MWS\n';
const DATA = {
  'prepared/private/test.csv': `${HEADER}a,1,0,0\nb,0,1,0\n`,
  'prepared/public/sample_submission.csv': `${HEADER}a,0.5,0.25,0.25\nb,0.5,0.25,0.25\n`,
};
const GOOD = `${HEADER}a,0.8,0.1,0.1\nb,0.25,0.5,0.25\n`;
const SCORE = Number((-(Math.log(0.8) + Math.log(0.5)) / 2).toFixed(5));

/** Each submission is the text of submission.csv, or a map of files. */
async function grade(
  t,
  submissions,
  { settings = 'competition: spooky-author-identification', code = 0, files = {} } = {},
) {
  const project = new Project(t, {
    ...DATA,
    ...files,
    'pipeline.yaml': `targets:
  grade:
    rule: kaggle.grade
    each: { s: "s/*" }
    in: { submission: "@{each.s}", data: "prepared/*/*.csv" }
    with:
      ${settings}`,
  });
  for (const [index, given] of submissions.entries()) {
    for (const [name, text] of Object.entries(
      typeof given === 'string' ? { 'submission.csv': given } : given,
    ))
      project.write({ [`s/${index}/${name}`]: text });
  }
  const report = await project.build([], { code });
  return code === 0
    ? submissions.map((_text, index) => project.json(`outputs/grade/${index}/grade.json`))
    : report.reason('grade:0');
}

test('a submission scores the same however it was ordered, saved or named', async (t) => {
  const grades = await grade(t, [
    GOOD,
    'MWS,id,HPL,EAP\n0.25,b,0.5,0.25\n1e-1,a,.1,0.8\n',
    `\ufeff${GOOD.replaceAll('\n', '\r\n')}\r\n`,
    {
      'features.csv': 'x\n1\n',
      'my result.csv': GOOD,
      'sample_submission.csv': DATA['prepared/public/sample_submission.csv'],
    },
  ]);
  for (const { valid, score, trivial } of grades)
    assert.deepEqual([valid, score, trivial], [true, SCORE, null]);
});

test('an invalid submission is a result, with its reason', async (t) => {
  const cases = [
    [{ 'model.bin': 'x' }, /wrote no CSV/],
    ['', /empty/],
    [`${HEADER}a,1,0,0\n`, /has 1 rows, and 2 are expected/],
    [GOOD.replace('HPL', 'other'), /lacks the column "HPL"/],
    [GOOD.replace(/^(?=.)/gm, '0,').replace('0,', ','), /index=False/],
    [GOOD.replace('b,', 'a,'), /"a" is there twice/],
    [GOOD.replace('b,', 'c,'), /"c" is not in the test set/],
    [GOOD.replace('0.8', ''), /"" under EAP, for id a, is not a number/],
    [GOOD.replace('0.8', 'NaN'), /is not a number/],
    [GOOD.replace('0.8', '1.8'), /not between 0 and 1/],
    [GOOD.replace('0.8', '0.7'), /add up to 0.9, not 1/],
  ];
  const grades = await grade(
    t,
    cases.map(([given]) => given),
  );
  for (const [index, [, reason]] of cases.entries()) {
    assert.deepEqual([grades[index].valid, grades[index].score], [false, null]);
    assert.match(grades[index].reason, reason);
  }
});

test('the sample and a constant are marked', async (t) => {
  const grades = await grade(t, [
    `${HEADER}b,.50,.25,.25\na,.50,.25,.25\n`,
    `${HEADER}a,0.2,0.4,0.4\nb,0.2,0.4,0.4\n`,
  ]);
  assert.deepEqual(
    grades.map(({ valid, trivial }) => [valid, trivial]),
    [
      [true, 'sample'],
      [true, 'constant'],
    ],
  );
});

test("the user's own command can grade", async (t) => {
  const settings = `command: 'if grep -q bad "$SUBMISSION"; then echo "invalid: it says bad"; else cat "$SUBMISSION" "$ANSWERS" | wc -l; fi'`;
  const grades = await grade(t, [GOOD, 'bad\n'], { settings });
  assert.deepEqual(
    grades.map(({ score, reason }) => [score, reason]),
    [
      [6, null],
      [null, 'submission.csv: it says bad'],
    ],
  );
});

test("trouble with the grader or the answers fails the step, and is not the notebook's fault", async (t) => {
  assert.match(await grade(t, [GOOD], { settings: 'command: exit 3', code: 1 }), /exit status 3/);
  assert.match(
    await grade(t, [GOOD], { settings: 'competition: unheard-of', code: 1 }),
    /no metric for "unheard-of"/,
  );
  assert.match(
    await grade(t, [GOOD], { files: { 'prepared/private/test.csv': HEADER }, code: 1 }),
    /cannot use private\/test.csv: it has no rows/,
  );
});

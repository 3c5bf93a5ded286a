// What the intervals and tests of a study promise, by simulation, and how its tables treat users' text.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toLatex, toMarkdown } from '../../dist/rules/lib/study/markup.js';
import { pairedTest } from '../../dist/rules/lib/study/paired-test.js';
import { rateOf } from '../../dist/rules/lib/study/rates.js';
import { seeded } from '../rig.js';

const TRIALS = 2000;
const NOTEBOOKS = 30;
const REPEATS = 5;

const triesAt = (chance, random) => ({
  successes: Array.from({ length: REPEATS }, random).filter((draw) => draw < chance).length,
  tries: REPEATS,
});
const shareOfTrials = (holds) => Array.from({ length: TRIALS }, holds).filter(Boolean).length / TRIALS;

test('repeats that always end the same way add no confidence', () => {
  const once = [1, 1, 1, 0, 1, 0, 1].map((successes) => ({ successes, tries: 1 }));
  const tenTimes = once.map(({ successes }) => ({ successes: 10 * successes, tries: 10 }));
  assert.deepEqual(rateOf(tenTimes), rateOf(once));
  const againstNone = (units) => pairedTest(units.map((unit) => [{ ...unit, successes: 0 }, unit])).p;
  assert.deepEqual([againstNone(once), againstNone(tenTimes)], [1 / 16, 1 / 16]);
});

for (const [kind, rate, chanceOf] of [
  ['all alike', 0.3, () => 0.3],
  ['of every difficulty', 0.5, (random) => random()],
  ['mostly hopeless', 0.2, (random) => random() ** 4],
  ['either hopeless or nearly certain', 0.09, (random) => (random() < 0.1 ? 0.9 : 0)],
])
  test(`the interval holds the true rate about 95% of the time, for notebooks that are ${kind}`, (t) => {
    const random = seeded(1);
    const covered = shareOfTrials(() => {
      const { low, high } = rateOf(
        Array.from({ length: NOTEBOOKS }, () => triesAt(chanceOf(random), random)),
      );
      return low <= rate && rate <= high;
    });
    t.diagnostic(`covered ${covered}`);
    assert.ok(covered > 0.93 && covered < 0.99, String(covered));
  });

test('arms that are equally good, on different notebooks, seldom differ at the 5% level', () => {
  const random = seeded(2);
  const pair = () => [0, 1].map(() => triesAt(random() < 0.5 ? 0.9 : 0.1, random));
  const alarms = shareOfTrials(() => pairedTest(Array.from({ length: NOTEBOOKS }, pair)).p < 0.05);
  assert.ok(alarms > 0.02 && alarms < 0.055, String(alarms));
});

test("a user's text stays text in Markdown and LaTeX", () => {
  const table = {
    columns: [
      { heading: 'a_b', isNumber: false },
      { heading: 'p (%)', isNumber: true },
    ],
    rows: [['[x]|\\input{y} & $1\n#2--^~<b>', '<0.001']],
  };
  assert.deepEqual(
    toMarkdown(table)
      .split('\n')
      .map((line) => line.replace(/ +/g, ' ').replace(/-{3,}/g, '---')),
    [
      '| a\\_b | p (%) |',
      '| --- | ---: |',
      String.raw`| \[x\]\|\\input{y} \& \$1 #2--^\~\<b\> | <0.001 |`,
      '',
    ],
  );
  assert.equal(
    toLatex(table),
    String.raw`\begin{tabular}{lr}
\toprule
a\_b & p (\%) \\
\midrule
{[}x]\textbar{}\textbackslash{}input\{y\} \& \$1 \#2-{}-\textasciicircum{}\textasciitilde{}\textless{}b\textgreater{} & $<$0.001 \\
\bottomrule
\end{tabular}
`,
  );
});

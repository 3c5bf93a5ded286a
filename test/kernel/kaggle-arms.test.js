// The arms of examples/kaggle-study: their seeds, their shared runs, and their tables in a reviewer's clone.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { needsSandbox, Project, ROOT } from '../rig.js';
import { modelServer } from '../support/model-server.js';
import { notebook, SHARED_STORE } from '../support/notebooks.js';

const COMPETITION = 'spooky-author-identification';
const NAME = `${COMPETITION}_ada_guess_v1_C1.ipynb`;

/** Its score depends on chance. The comment keeps it from sharing results with an earlier run of the test. */
const BROKEN = `import random # ${randomUUID()}
p = random.unifrom(0.4, 0.9)
q = (1 - p) / 2
open("submission.csv", "w").write("id,EAP,HPL,MWS\\na,%r,%r,%r\\nb,%r,%r,%r\\n" % (p, q, q, q, p, q))`;

const SOURCES = {
  'pipeline.yaml': readFileSync(`${ROOT}/examples/kaggle-study/pipeline.yaml`),
  'study.json': JSON.stringify({ [NAME]: { reported_score: 0.75, creation: '11/30/2017' } }),
  'terse.md': 'Repair the code, tersely.',
  [`notebooks/${NAME}`]: notebook([BROKEN]),
};
const DATA = {
  [`mle-bench/${COMPETITION}/prepared/public/test.csv`]: 'id\na\nb\n',
  [`mle-bench/${COMPETITION}/prepared/private/test.csv`]: 'id,EAP,HPL,MWS\na,1,0,0\nb,0,1,0\n',
};
const SETTINGS = [
  'vars.base=[]',
  'vars.models=[gpt]',
  'vars.repair=[file,cell]',
  'vars.prompts=[default,terse.md]',
  'vars.repeat=2',
  'vars.downgrade=false',
  'llm.gpt.model=scripted',
].flatMap((setting) => ['--set', setting]);

test(
  'arms that make the same edits run once for each seed, and score the same',
  needsSandbox(),
  async (t) => {
    const reply = `The name is misspelt.\n\n\`\`\`python\n${BROKEN.replace('unifrom', 'uniform')}\n\`\`\``;
    const server = await modelServer(t, () => reply);
    const project = new Project(t, { ...SOURCES, ...DATA });
    const env = { OPENAI_BASE_URL: server.url };
    const { ran } = await project.build(['comparison', ...SETTINGS, ...SHARED_STORE], { env });

    const count = (...targets) => ran.filter((id) => targets.includes(id.split(':')[0])).length;
    assert.deepEqual(
      [count('execute', 'baseline_run'), count('upgraded'), count('upgrade_run'), count('old_environment')],
      [2, 8, 2, 0],
    );
    const terse = server.requests.filter(({ messages }) => messages[0].content.includes('tersely'));
    assert.deepEqual([server.requests.length, terse.length], [8, 4]);

    const rows = parse(project.read('outputs/comparison/tidy.csv'), { columns: true });
    const arms = ['cell default', 'cell terse.md', 'file default', 'file terse.md'];
    assert.deepEqual(
      rows.map((row) =>
        [row.strategy, row.model, row.level, row.prompt, row.repeat].filter(Boolean).join(' '),
      ),
      ['baseline', ...arms.map((arm) => `upgrade gpt ${arm}`)].flatMap((arm) => [`${arm} 1`, `${arm} 2`]),
    );
    const scores = rows.slice(2).map((row) => Number(row.measured_score));
    assert.deepEqual(
      scores,
      arms.flatMap(() => scores.slice(0, 2)),
    );
    assert.notEqual(scores[0], scores[1]);

    await t.test('verify passes when the notebooks run again, although their times differ', async () => {
      const run = async (...args) => {
        const { code, stdout, stderr } = await project.run([...args, ...SETTINGS, ...SHARED_STORE], { env });
        assert.equal(code, 0, stdout + stderr);
      };
      await run('lock', 'comparison');
      const again = ['upgrade_run', 'baseline_run', 'comparison'];
      await run('verify', ...again.flatMap((target) => ['--rerun', target]));
    });
  },
);

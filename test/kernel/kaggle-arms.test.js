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
    // With one system prompt and one cell, both levels send the same request, which is paid for once.
    assert.deepEqual([server.requests.length, terse.length], [6, 2]);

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

    const run = async (where, ...args) => {
      const { code, stdout, stderr } = await where.run(
        [...args, ...SETTINGS],
        where === project ? { env } : {},
      );
      assert.equal(code, 0, stdout + stderr);
    };
    await run(project, 'lock', 'comparison', ...SHARED_STORE);

    await t.test('verify passes when the notebooks run again, although their times differ', async () => {
      const again = ['upgrade_run', 'baseline_run', 'comparison'].flatMap((target) => ['--rerun', target]);
      await run(project, 'verify', ...again, ...SHARED_STORE);
    });

    await t.test('a clone without the data restores the grades, and computes the table again', async (t) => {
      await run(project, 'cache', 'export', 'study.tar.gz', 'comparison', '--with-inputs', ...SHARED_STORE);
      const clone = new Project(t, { ...SOURCES, 'cmbuild.lock': project.read('cmbuild.lock') });
      assert.equal((await clone.run(['cache', 'import', project.path('study.tar.gz')])).code, 0);
      await run(clone, 'verify', '--offline', '--rerun', 'comparison');
      const { ran } = await clone.build([
        'comparison',
        '--offline',
        ...SETTINGS,
        '--set',
        'llm.gpt.price={input: 1, output: 2}',
      ]);
      assert.deepEqual(ran, ['comparison']);
      assert.equal(
        clone.read('outputs/comparison/paired.tex'),
        project.read('outputs/comparison/paired.tex'),
      );
      assert.match(clone.read('outputs/comparison/summary.tex'), / & 220 & 0\.00024 & /);
    });
  },
);

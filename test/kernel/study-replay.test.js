// A study from its pilot to a reviewer's clone. The model is scripted, so this says nothing about repair rates.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { needsSandbox, Project, ROOT } from '../rig.js';
import { completion, modelServer } from '../support/model-server.js';
import { notebook, SHARED_STORE } from '../support/notebooks.js';

const NO_MODEL = { env: { OPENAI_BASE_URL: undefined, OPENAI_API_KEY: undefined } };
const COMPETITION = 'spooky-author-identification';
const NAME = `${COMPETITION}_ada_guess_v1_C1.ipynb`;
/** The comment keeps it from sharing results with an earlier run of the test. */
const BROKEN = `import random # ${randomUUID()}
p = random.unifrom(0.4, 0.9)
open("submission.csv", "w").write("id,EAP,HPL,MWS\\na,%r,.1,.1\\nb,.1,%r,.1\\n" % (p, p))`;

/** Every third reply repairs nothing, and no two cost the same, so only a true replay gives the same table. */
const script = (_body, number) =>
  completion(
    number % 3 === 2
      ? 'I cannot.'
      : `A typo.\n\n\`\`\`python\n${BROKEN.replace('unifrom', 'uniform')}\n\`\`\``,
    {
      prompt: 100 + number,
    },
  );

async function succeed(project, args, options) {
  const { code, stdout, stderr } = await project.run([...args, '--json'], options);
  assert.equal(code, 0, stdout + stderr);
  return JSON.parse(stdout);
}

async function cloneOf(t, project, files) {
  const clone = new Project(t, { ...files, 'cmbuild.lock': project.read('cmbuild.lock') });
  await succeed(clone, ['cache', 'import', project.path('study.tar.gz')], NO_MODEL);
  return clone;
}

const latexIn = ({ artifacts }) =>
  artifacts.filter(({ file }) => file.endsWith('.tex')).map(({ how, verdict }) => `${how} ${verdict}`);

test(
  'two models, two levels and two prompts are extended, exported and replayed',
  needsSandbox(),
  async (t) => {
    const sources = {
      'pipeline.yaml': readFileSync(`${ROOT}/examples/kaggle-study/pipeline.yaml`),
      'study.json': JSON.stringify({ [NAME]: { reported_score: 0.3, creation: '11/30/2017' } }),
      'brief.md': 'Be brief.',
      [`notebooks/${NAME}`]: notebook(['import math', BROKEN]),
    };
    const data = {
      [`mle-bench/${COMPETITION}/prepared/public/test.csv`]: 'id\na\nb\n',
      [`mle-bench/${COMPETITION}/prepared/private/test.csv`]: 'id,EAP,HPL,MWS\na,1,0,0\nb,0,1,0\n',
    };
    const settings = (repeat) =>
      [
        ...['base=[]', 'models=[a,b]', 'repair=[file,cell]', 'prompts=[default,brief.md]', 'downgrade=false'],
        `repeat=${repeat}`,
      ]
        .map((each) => `vars.${each}`)
        .concat(
          'llm.a={model: a, price: {input: 1, output: 2}}',
          'llm.b={model: b}',
          'targets.upgraded.with.rounds=1',
        )
        .flatMap((each) => ['--set', each]);
    const server = await modelServer(t, script);
    const project = new Project(t, { ...sources, ...data });
    const author = (...args) =>
      succeed(project, [...args, ...SHARED_STORE], { env: { OPENAI_BASE_URL: server.url } });

    const pilot = (await author('comparison', ...settings(1))).usage.calls;
    const extended = await author('comparison', ...settings(3));
    const repairs = extended.steps.filter(({ id }) => id.startsWith('upgraded:'));
    assert.deepEqual(
      [repairs.length, extended.usage.calls, server.requests.length],
      [16, 2 * pilot, 3 * pilot],
    );
    await author('lock', 'comparison', ...settings(3));
    const exported = await author(
      'cache',
      'export',
      'study.tar.gz',
      'upgraded',
      'comparison',
      '--with-inputs',
      ...settings(3),
    );
    assert.deepEqual(exported.replies, { upgraded: 24 });

    const verify = (clone, ...targets) =>
      succeed(
        clone,
        ['verify', '--offline', ...targets.flatMap((each) => ['--rerun', each]), ...settings(3)],
        NO_MODEL,
      );
    const replayed = await verify(
      await cloneOf(t, project, { ...sources, ...data }),
      'upgraded',
      'comparison',
    );
    assert.deepEqual(
      [replayed.usage.calls, replayed.usage.replayed, server.requests.length],
      [0, 24, 3 * pilot],
    );
    assert.deepEqual(latexIn(replayed), ['recomputed identical', 'recomputed identical']);

    const withoutData = await verify(await cloneOf(t, project, sources), 'comparison');
    assert.deepEqual([withoutData.counts.ran, latexIn(withoutData)], [1, latexIn(replayed)]);
  },
);

test("the guide's pipeline and commands work", needsSandbox(), async (t) => {
  const guide = readFileSync(`${ROOT}/docs/study.md`, 'utf8');
  const pipeline = /```yaml\n(.*?)```/s
    .exec(guide)[1]
    .replace('in: { metadata: ":metadata" }', '$&\n    with: { base: [] }')
    .replace('[small, large]', '[small]')
    .replace('[file, cell]', '[cell]');
  const sources = {
    'pipeline.yaml': pipeline,
    'prompts/brief.md': 'Be brief, and repair it.',
    'notebooks/broken.ipynb': notebook([BROKEN]),
  };
  const commands = [...guide.matchAll(/^cmbuild (.*?) *(#.*)?$/gm)].map(([, words]) => words.split(' '));
  const server = await modelServer(t, script);
  const project = new Project(t, sources);
  for (const words of commands.slice(0, -2))
    await succeed(project, [...words, ...SHARED_STORE], { env: { OPENAI_BASE_URL: server.url } });
  assert.deepEqual(commands.at(-2), ['cache', 'import', 'study.tar.gz']);
  const verified = await succeed(await cloneOf(t, project, sources), commands.at(-1), NO_MODEL);
  assert.deepEqual(
    [verified.usage.replayed, latexIn(verified)],
    [2, ['recomputed identical', 'recomputed identical']],
  );
});

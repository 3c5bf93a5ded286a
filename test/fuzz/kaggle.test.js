// Fuzzes the readers of Kaggle's tables, pages, answers and submissions.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { strToU8, zipSync } from 'fflate';
import { catalog } from '../../dist/rules/kaggle/catalog.js';
import { collect } from '../../dist/rules/kaggle/collect.js';
import { grade } from '../../dist/rules/kaggle/grade.js';
import { meta } from '../../dist/rules/kaggle/meta.js';
import { pages } from '../../dist/rules/kaggle/pages.js';
import { scores } from '../../dist/rules/kaggle/scores.js';
import { starter } from '../../dist/rules/kaggle/starter.js';
import { isoDate } from '../../dist/rules/lib/dates.js';
import { repositoryUrl } from '../../dist/rules/lib/git.js';
import { elementsOf, textsIn } from '../../dist/rules/lib/html.js';
import { Document } from '../../dist/src/pipeline/file/document.js';
import { metaTables } from '../support/kaggle-server.js';
import { serveAnything } from './any-server.js';
import { fuzz } from './harness.js';
import { damaged, jsonTexts, shortAndLong, texts } from './inputs.js';
import { runRule } from './rule-context.js';

const DATES = ['2019-03-04T10:00', '3/4/2019', '4.3.2019', '4 March 2019', 'Mar. 4, 2019'];
fuzz('dates', shortAndLong(140, DATES, ['31', '0000', 'feb']), (text) => {
  const day = isoDate(text, 'it');
  assert.equal(new Date(day).toJSON().slice(0, 10), day);
});

const ADDRESSES = [
  'git@github.com:a/b.git',
  'https://u:p@gitlab.com/a/b/?x#y',
  'www.github.com/a/b/tree/main',
  'file:///a/b',
];
fuzz("repositories' addresses", shortAndLong(140, ADDRESSES, ['.git', '://', '--upload-pack=']), (text) => {
  assert.match(repositoryUrl(text) ?? 'file:', /^(https?|file):[^\p{Cc} ]*$/u);
});

const ENTRY = {
  passed: true,
  measured_score: 0.5,
  reported_score: 0.5,
  creation: '01/20/2020',
  datasets: ['a/b'],
  first_error: 'x',
};
const INFOS = [{ 'leaf_a_b_v1_C1.ipynb': ENTRY }, { leaf: { 'a_b_v1_C1.html': { ps: 1, runtime: 2 } } }];
const judged = (name) => async (text) => {
  const written = await runRule(scores, {}, { figures: { [name]: text } });
  const { notebooks, replicated } = JSON.parse(written['summary.json']);
  assert.ok(replicated <= notebooks);
};
fuzz(
  'info as JSON',
  [
    [50, jsonTexts(INFOS)],
    ...shortAndLong(
      35,
      INFOS.map((each) => JSON.stringify(each)),
      ['NaN', '\\"', '{"a":'],
    ),
  ],
  judged('info.json'),
);
fuzz(
  'info as CSV',
  shortAndLong(
    35,
    ['Notebook;Reported score;Creation;Passed\na.ipynb;0,5;3/4/2019;yes\nTotal;1;;\n'],
    ['1', 'n/a'],
    20_000,
  ),
  judged('info.csv'),
);

const SUBMISSION = 'id,a,b\n1,0.25,0.75\n2.0,1,0\n3,5e-1,.5\n';
const ANSWERS = 'id,a,b\n1,0,1\n2,1,0\n3,1,0\n';
const METRICS = grade.settings.metric.enum;
const graded = (submission, answers, metric = METRICS[(submission + answers).length % METRICS.length]) =>
  runRule(
    grade,
    { metric },
    { submission: { 'submission.csv': submission }, data: { 'private/test.csv': answers } },
  );
const CELLS = ['1', '-1', '1e999', 'NaN', 'True'];
fuzz('submissions', shortAndLong(35, [SUBMISSION], CELLS, 20_000), async (text) => {
  // However bad it is, a submission gets a grade.
  const written = await graded(text, ANSWERS).catch((error) => assert.fail(error.stack));
  const { valid, score, reason } = JSON.parse(written['grade.json']);
  assert.ok(valid ? Number.isFinite(score) : reason);
});
fuzz('answers', [[20, texts([ANSWERS], CELLS)]], (text) => graded(SUBMISSION, text));

fuzz(
  "notebooks' names",
  [[50, texts(['nb/leaf_ada_first_v1_C1.ipynb'], ['_C1', '.py', '${{'])]],
  async (name) => {
    const written = await runRule(catalog, {}, { notebooks: { [name]: '' } });
    assert.equal(JSON.parse(written['notebooks.jsonl']).file, name);
    const found = starter([name, 'data/leaf/prepared/private/test.csv']);
    if (found) assert.ok(new Document('pipeline.yaml', Buffer.from(found.pipeline)).value.targets);
  },
);

const PAGES = [
  '<div class="rendered_html"><div class="hl-python"><pre>a &lt; b<br></pre></div></div><div class="hl-ipython3">c</div>',
  '<span title="Mon Mar 04 2019 22:30:00 GMT-0500">x</span><h3>Run</h3><p>1h 2m 3.5s</p><p>Private Score</p><p>1,000.5</p>',
];
const TAGS = [
  '<div>',
  '<div class="hl-python">',
  '<template>',
  '<table>',
  '<b>',
  '</p>',
  '<svg>',
  '<!--',
  '1',
];
fuzz('saved pages', shortAndLong(50, PAGES, TAGS), async (text) => {
  const written = await runRule(
    pages,
    {},
    { pages: { 'c/html/a_C1.html': text, 'c/meta_html/a_C1.html': text } },
  );
  assert.match(JSON.parse(written['info.json'])['c_a_C1.ipynb'].date ?? '2019-03-05', /^\d{4}-\d\d-\d\d$/);
});

const TABLES = metaTables('leaf', 'ada', 'first', '03/04/2019', '0.25');
const withTable = (name) => (content) => {
  const { 'KernelVersions.csv': _replaced, ...tables } = TABLES;
  return runRule(meta, { competitions: ['leaf'] }, { tables: { ...tables, [name]: content } });
};
fuzz(
  'Meta Kaggle',
  shortAndLong(20, [TABLES['KernelVersions.csv']], [], 20_000),
  withTable('KernelVersions.csv'),
);
fuzz(
  'Meta Kaggle, zipped',
  [[15, damaged(zipSync({ a: strToU8(TABLES['KernelVersions.csv']) }, { mtime: '2019-01-01' }))]],
  withTable('KernelVersions.csv.zip'),
);

const kaggle = await serveAnything();
const ANSWER = {
  kernels: [{ ref: 'ada/first', currentVersionNumber: 1 }, { ref: 'bo/second' }],
  nextPageToken: 'next',
  metadata: { currentVersionNumber: 1 },
  status: 'COMPLETE',
  blob: { source: 'a = 1', language: 'python', kernelType: 'script' },
};
/** An answer that is not an object counts as a busy server, and would make the test wait. */
const objects = jsonTexts([ANSWER, { error: { code: 403, message: 'no' } }]).filter(
  (text) => text.startsWith('{') && !text.includes('"code":1e'),
);
fuzz("Kaggle's answers", [[5, objects]], async (text) => {
  kaggle.answer = () => ['application/json', text];
  const settings = {
    competitions: ['leaf'],
    base_url: kaggle.url,
    requests_per_minute: Infinity,
    versions: 'latest',
  };
  for (const path of Object.keys(await runRule(collect, settings, {})))
    assert.match(path, /^(\w+\/)?[\w.+-]+$/);
});

test('odd submissions, pages and records have their right values', async () => {
  const { reason } = JSON.parse(
    (await graded(SUBMISSION.replace('0.25', `${'1'.repeat(500_000)}x`), ANSWERS, 'rmse'))['grade.json'],
  );
  assert.match(reason, /"1{40}" under a, for id 1, is not a number/);
  await assert.rejects(
    runRule(pages, {}, { pages: { 'c/html/a.html': '<template>'.repeat(100_000) } }),
    /cannot read c\/html\/a.html: .*nested more than 2000 deep/,
  );
  await assert.rejects(judged('a.csv')('notebook,passed\na,WAHR\n'), /"passed" for a is "WAHR"/);
  await assert.rejects(
    judged('a.json')('{"a": {"ps": -Infinity}}'),
    /of a is "-Infinity", which is not a number/,
  );

  assert.deepEqual(textsIn(elementsOf('a<table>b<i>c</i>d<td>e')[0]), ['ab', 'c', 'd', 'e']);

  const inputs = {
    notebooks: { ['zoë.py'.normalize('NFD')]: '' },
    info: { 'a.csv': 'notebook,run_time\nzoë.py,3\n' },
  };
  assert.equal(JSON.parse((await runRule(catalog, {}, inputs))['notebooks.jsonl']).run_time, 3);
});

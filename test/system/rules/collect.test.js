// Collecting notebooks and data from a mock of Kaggle.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { strToU8, zipSync } from 'fflate';
import { Project } from '../../rig.js';
import { metaTables, serveKaggle } from '../../support/kaggle-server.js';
import { notebook } from '../../support/notebooks.js';

const KERNELS = {
  'ada/first': [{ source: notebook(['a = 1']), status: 'ERROR' }, { source: notebook(['a = 2']) }],
  'ada/blank': [{ source: notebook(['']) }],
  'bo/script': [{ source: 'b = 1', type: 'script', status: 'CANCEL_ACKNOWLEDGED' }],
  '../escape': [{ source: 'x' }],
};

const collecting = (t, { url }, settings = 'requests_per_minute: 60000') =>
  new Project(t, {
    'pipeline.yaml': `targets: { c: { rule: kaggle.collect, with: { competitions: [leaf], base_url: "${url}", ${settings} } } }`,
  });

test('every version is saved under its published name, beside the three lists', async (t) => {
  const kaggle = await serveKaggle(t, { kernels: KERNELS });
  const project = collecting(t, kaggle);
  await project.build([], kaggle);
  const { 'summary.txt': _summary, ...files } = project.tree('outputs/c');
  assert.deepEqual(files, {
    'competitions_done.txt': 'leaf\n',
    'crashed_kernel.txt': '',
    'failed_kernels.txt': 'leaf_ada_blank_v1\n',
    'kernels/leaf.txt': 'ada/blank\nada/first\nbo/script\n',
    'notebooks/leaf_ada_first_v1_C0.ipynb': notebook(['a = 1']),
    'notebooks/leaf_ada_first_v2_C1.ipynb': notebook(['a = 2']),
    'notebooks/leaf_bo_script_v1_S2.py': 'b = 1',
  });
  await project.build(['--offline', '--set', 'targets.c.with.status=[C1]']);
  assert.deepEqual(project.files('outputs/c/notebooks'), ['leaf_ada_first_v2_C1.ipynb']);
});

test('a collection goes on where it stopped, and asks for nothing twice', async (t) => {
  const kaggle = await serveKaggle(t, { kernels: KERNELS });
  const project = collecting(t, kaggle);
  const calls = () => kaggle.calls.splice(0).map(({ call }) => call);
  kaggle.interfere = (call) => call === 'GetKernel first v2' && [503, {}];
  assert.match((await project.build([], { ...kaggle, code: 1 })).reason('c'), /cannot reach Kaggle.*503/);
  calls();

  kaggle.interfere = (call) => call === 'GetKernel script v1' && [200, { code: 403, message: 'private' }];
  await project.build([], kaggle);
  assert.deepEqual(calls(), [
    'GetKernel first v2',
    'GetKernel script',
    'GetKernelSessionStatus script v1',
    'GetKernel script v1',
  ]);
  assert.deepEqual(
    [project.read('outputs/c/crashed_kernel.txt'), project.read('outputs/c/competitions_done.txt')],
    ['leaf_bo_script_v1\n', ''],
  );

  kaggle.interfere = () => undefined;
  await project.build(['--retry', 'incomplete'], kaggle);
  assert.deepEqual(
    [calls(), project.read('outputs/c/competitions_done.txt')],
    [['GetKernel script v1'], 'leaf\n'],
  );
});

test('it keeps to its rate, and waits as long as it is told to', async (t) => {
  const kaggle = await serveKaggle(t, { kernels: { 'ada/blank': KERNELS['ada/blank'] } });
  kaggle.interfere = () => kaggle.calls.length === 2 && [429, {}, { 'retry-after': '2' }];
  await collecting(t, kaggle, 'requests_per_minute: 120').build([], kaggle);
  const at = kaggle.calls.map((call) => call.at);
  assert.equal(at.length, 5);
  assert.ok(at[2] - at[1] >= 1990 && at[4] - at[1] >= 2990, String(at));
});

test('credentials come from the usual places, and their lack is named', async (t) => {
  const kaggle = await serveKaggle(t, { kernels: {} });
  const project = collecting(t, kaggle);
  const env = {
    ...kaggle.hosts,
    KAGGLE_API_TOKEN: '',
    KAGGLE_USERNAME: '',
    KAGGLE_CONFIG_DIR: project.path('k'),
    HOME: project.base,
  };
  assert.match((await project.build([], { env, code: 1 })).reason('c'), /needs your credentials/);
  project.write({ 'k/kaggle.json': '\ufeff{"username": "ada", "key": "stale"}' });
  assert.match((await project.build([], { env, code: 1 })).reason('c'), /refused your credentials/);
  project.edit('k/kaggle.json', 'stale', 'key');
  assert.deepEqual((await project.build([], { env })).ran, ['c']);
});

test("credentials are found wherever Kaggle's own tools save them", async (t) => {
  const key = '{"username": "ada", "key": "key"}';
  const login = (access_token, year, refresh_token = 'lasting') =>
    JSON.stringify({
      refresh_token,
      access_token,
      access_token_expiration: `${year}-01-02T03:04:05.678901+00:00`,
    });
  const attempt = async (files, { code = 0, variables = () => ({}) } = {}) => {
    const kaggle = await serveKaggle(t, { kernels: { 'a/b': [{ source: '{}' }] } });
    const project = collecting(t, kaggle);
    for (const [name, text] of Object.entries(files)) project.write({ [`../${name}`]: text });
    const unset = ['KAGGLE_API_TOKEN', 'KAGGLE_KEY', 'KAGGLE_CONFIG_DIR', 'XDG_CONFIG_HOME'];
    const env = {
      ...Object.fromEntries(unset.map((name) => [name, ''])),
      ...kaggle.hosts,
      HOME: project.base,
    };
    const { reason } = await project.build([], { code, env: { ...env, ...variables(project.base) } });
    for (const [name, text] of Object.entries(files)) assert.equal(project.read(`../${name}`), text);
    const calls = kaggle.calls.map(({ call }) => call);
    return { reason, calls, renewals: calls.filter((call) => call === 'GenerateAccessToken').length };
  };
  await attempt({ '.config/kaggle/kaggle.json': key, '.kaggle/other': '' });
  await attempt({ 'x/kaggle/kaggle.json': key }, { variables: (home) => ({ XDG_CONFIG_HOME: `${home}/x` }) });
  await attempt({ '.kaggle/access_token': 'good' }, { variables: (home) => ({ KAGGLE_CONFIG_DIR: home }) });
  assert.equal((await attempt({ '.kaggle/credentials.json': login('good', 2999) })).renewals, 0);
  const expired = { '.kaggle/credentials.json': login('old', 2001) };
  const renewed = await attempt(expired);
  assert.ok(renewed.renewals === 1 && renewed.calls.length > 2, String(renewed.calls));
  const revoked = await attempt({ '.kaggle/credentials.json': login('old', 2001, 'revoked') }, { code: 1 });
  assert.match(revoked.reason('c'), /did not renew your login.*kaggle auth login/);
  const elsewhere = await attempt(expired, { code: 1, variables: () => ({ KAGGLE_API_TOKEN_HOSTS: '' }) });
  assert.match(elsewhere.reason('c'), /KAGGLE_API_TOKEN is not sent to/);
  assert.deepEqual(elsewhere.calls, []);
});

test("a competition's data is downloaded without the credentials, once its rules are accepted", async (t) => {
  const zip = Buffer.from(zipSync({ 'train.csv': strToU8('id\n') }));
  const kaggle = await serveKaggle(t, { files: { leaf: zip } });
  const project = new Project(t, {
    'pipeline.yaml': `targets:
  d: { rule: kaggle.download, each: { c: [leaf, locked] }, with: { competition: "@{each.c}", base_url: "${kaggle.url}", requests_per_minute: 6000 } }`,
  });
  const { reason } = await project.build(['-k'], { ...kaggle, code: 1 });
  assert.match(reason('d:locked'), /accept the rules at .*competitions\/locked\/rules/);
  assert.equal(project.read('outputs/d/leaf/data/leaf.zip'), zip.toString());
  assert.deepEqual(
    kaggle.storageHeaders.map((headers) => headers.authorization),
    [undefined],
  );
});

test('Meta Kaggle gives dates, run times and scores, plain or zipped', async (t) => {
  const { 'Users.csv': users, ...tables } = metaTables('leaf', 'ada', 'first', '03/04/2019', '0.25');
  const project = new Project(t, {
    ...Object.fromEntries(Object.entries(tables).map(([name, text]) => [`meta/${name}`, text])),
    'meta/Users.csv.zip': zipSync({ 'Users.csv': strToU8(users) }),
    'nb/leaf_ada_first_v1_C1.ipynb': '',
    'nb/leaf_ada_first_v2_C0.ipynb': '',
    'pipeline.yaml': `targets:
  facts: { rule: kaggle.meta, in: { tables: meta }, with: { competitions: [leaf] } }
  catalog: { rule: kaggle.catalog, in: { notebooks: nb, info: ":facts" }, with: { status: [C1] } }`,
  });
  await project.build();
  const facts = { date: '2019-03-04', run_time: 61.5, reported_score: 0.25 };
  assert.deepEqual(project.json('outputs/facts/info.json'), { leaf_ada_first_v1: facts });
  const { date, run_time, reported_score } = project.json('outputs/catalog/notebooks.jsonl');
  assert.deepEqual({ date, run_time, reported_score }, facts);
  project.write({ 'meta/Kernels.csv': 'Id,Author\n' });
  assert.match(
    (await project.build([], { code: 1 })).reason('facts'),
    /Kernels.csv: it has no column AuthorUserId/,
  );
});

test('saved pages give their code exactly, and their date, score and run time', async (t) => {
  const block = (html) =>
    `<div class="input_area"><div class=" highlight hl-ipython3"><pre><span></span>${html}\n</pre></div></div>`;
  const project = new Project(t, {
    'pages/leaf/html/ada_first_v1_C1.html': `<title>x</title>${block('<span class="k">if</span> a <span class="o">&lt;</span>b and c<span>&gt;</span> d:\n    s = &quot;&lt;div&gt;&amp;amp;é&lt;/div&gt;&quot;')}
      <div class="rendered_html">${block('in_prose()')}</div><div class="output_area"><pre>printed</pre></div>${block('%time f()')}`,
    'pages/leaf/meta_html/ada_first_v1_C1.html': `<script>"Private Score" 1</script><span title="Mon Mar 04 2019 22:30:00 GMT-0500 (Eastern Standard Time)">6y ago</span>
      <h3>Run</h3><p>1h 2m 3s · GPU</p><p>Public Score</p><p>0.1</p><p>Private Score</p><div><p> -0.25 </p></div>`,
    'pages/leaf/html/ada_blank_v1_C1.html': '<p>Sign in</p>',
    'pages/leaf/html/ada_failed_v1_C0.html': block('x'),
    'pipeline.yaml': 'targets: { p: { rule: kaggle.pages, in: { pages: pages }, with: { status: [C1] } } }',
  });
  await project.build();
  assert.deepEqual(project.files('outputs/p/notebooks'), ['leaf_ada_first_v1_C1.ipynb']);
  assert.deepEqual(
    project.json('outputs/p/notebooks/leaf_ada_first_v1_C1.ipynb').cells.map(({ source }) => source.join('')),
    ['if a <b and c> d:\n    s = "<div>&amp;é</div>"', '%time f()'],
  );
  assert.deepEqual(project.json('outputs/p/info.json'), {
    'leaf_ada_first_v1_C1.ipynb': { date: '2019-03-05', reported_score: -0.25, run_time: 3723 },
  });
  assert.equal(project.read('outputs/p/failed_kernels.txt'), 'leaf_ada_blank_v1_C1\n');
  project.write({ 'pages/leaf/html/ada_blank_v1_C1.html': Buffer.from(block('"é"'), 'latin1') });
  assert.match(await project.refusal([], 1), /ada_blank_v1_C1\.html: line 1 is not UTF-8 text/);
});

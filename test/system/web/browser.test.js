// Each view in a real Chromium.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gate, needsSandbox, Project } from '../../rig.js';
import { commit, serveGit, serveJson } from '../../support/json-and-git-servers.js';
import { calling, modelServer } from '../../support/model-server.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';
import { assertInSight, BROWSER, download, open, rowsOf, shows } from './chromium.js';
import { serving } from './serving.js';

const BOTH = { ...needsSandbox(), ...BROWSER };
const MARKUP = '<img src=x onerror=alert(1)>';
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('the graph and a log follow a build with no reload', BROWSER, async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  work:
    description: "${MARKUP}"
    each: { name: ["${MARKUP} #50%"] }
    out: [o.txt]
    run: echo @{each.name}; ${gate('work')}; echo finished; echo made > o.txt
  all: { gather: { o: ":work" }, run: "true" }
`,
  });
  const server = await serving(project, [], { CMBUILD_TOKEN: 'a-token-of-some-length' });
  const page = await open(t, `${server.url}#`);
  await page.goto(`${server.url}?token=a-token-of-some-length`);
  await page.getByTitle('work: 1 unbuilt').waitFor();
  project.start();
  await page.getByTitle('work: 1 running').waitFor();
  await shows(page, 'overview', 'Not up to date');
  await page.getByTitle('work: 1 running').click();
  await page.getByRole('heading', { name: 'work', exact: true }).waitFor();
  await page.getByRole('link', { name: MARKUP }).click();
  await page.locator('pre', { hasText: MARKUP }).waitFor();
  writeFileSync(`${project.base}/work.open`, '');
  await shows(page, 'step', 'Why it ran');
  assert.deepEqual(await download(page, 'o.txt'), ['o.txt', 'made\n']);
  assert.equal(await page.locator('img').count(), 0);

  server.child.kill();
  await page.getByText('the server does not answer').waitFor();
});

test('a report of 13,011 notebooks opens from disk, and sorts and filters', BROWSER, async (t) => {
  const entry = (index) => ({
    creation: `06/01/${2018 + (index % 2)}`,
    reported_score: 0.2 + (index % 70) / 100,
    measured_score:
      index % 4 === 0 ? null : (0.2 + (index % 70) / 100) * (1 + (index % 2 ? 0.01 : index / 10_000 + 0.1)),
    first_error: index % 4 === 0 ? `KeyError: ${MARKUP}` : null,
  });
  const figures = Array.from({ length: 13_011 }, (_each, index) => [`nb${index}.ipynb`, entry(index)]);
  const project = new Project(t, {
    'figures.json': JSON.stringify(Object.fromEntries(figures)),
    'pipeline.yaml': `
targets:
  scores: { rule: kaggle.scores, in: { figures: figures.json } }
  report: { rule: web.report, in: { scores: ":scores" }, with: { title: "${MARKUP}" } }
`,
  });
  await project.build();
  const page = await open(t, pathToFileURL(project.path('outputs/report/index.html')).href);
  await page.getByRole('heading', { name: MARKUP }).waitFor();
  await page.getByText('Of 13,011 notebooks, 9,758 run as they are and 3,253 do not run').waitFor();
  await page.getByRole('link', { name: 'scores', exact: true }).first().click();
  await shows(page, 'study', 'The reported score comes back in 6,505 of 13,011');
  assert.deepEqual(
    await page
      .getByRole('img')
      .evaluateAll((all) => all.map((each) => [each.ariaLabel, !!each.querySelector('canvas')])),
    [
      ['as it is: 2018 50%, 2019 100%', true],
      ['as it is: 2018 0%, 2019 100%', true],
      ['Measured against Reported, with a band of 5%. Points: as it is has 9758', true],
      ['Notebooks: KeyError 3,253', true],
    ],
  );

  const firstRow = (name) =>
    page.locator('tbody tr:first-child td:first-child').getByText(name, { exact: true }).waitFor();
  const offBy = page.locator('th button', { hasText: 'Off by' });
  await offBy.click();
  await offBy.click();
  await firstRow('nb13010');
  await page.locator('tbody').first().locator('tr').last().scrollIntoViewIfNeeded();
  await page.getByLabel('Next rows').dispatchEvent('click');
  await assertInSight(page, page.getByText('nb12610', { exact: true }));
  await page.reload();
  await firstRow('nb12610');
  await page.getByLabel('As it is', { exact: true }).selectOption('no submission');
  await page.getByText('1–100 of 3,253').waitFor();
  await page.getByLabel('Filter the rows').fill('KEYERROR nb1300');
  await page.getByText('4 of 13,011').waitFor();
  assert.equal((await rowsOf(page)).length, 4);
  await page.getByRole('link', { name: 'Overview' }).first().click();
  await page.getByText('Of 13,011 notebooks').waitFor();
  await page.goBack();
  await page.getByText('4 of 13,011').waitFor();
  assert.equal(await page.getByLabel('Filter the rows').inputValue(), 'KEYERROR nb1300');
});

test(
  "a repair shows its diff, both outputs and the model's transcript, and loads nothing",
  BOTH,
  async (t) => {
    const elsewhere = await serveJson(t, () => [200, {}]);
    const html = `<table><tr><td>in a frame</td></tr></table><script>alert(1)</script><img src="${elsewhere.url}/a" onerror=alert(1)>
    <link rel=stylesheet href="${elsewhere.url}/b"><meta http-equiv=refresh content="0;${elsewhere.url}/c">
    <style>@import "${elsewhere.url}/d";</style><iframe src="${elsewhere.url}/e"></iframe>`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)"><image href="${elsewhere.url}/f"/></svg>`;
    const cell = (source, ...outputs) => ({ cell_type: 'code', source, metadata: {}, outputs });
    const shown = (data) => ({ output_type: 'display_data', data, metadata: {} });
    const project = new Project(t, {
      'old.ipynb': notebook([
        { cell_type: 'markdown', source: MARKUP, metadata: {} },
        cell('total = 6 * 7\nprint(totl)', { output_type: 'stream', name: 'stdout', text: '41\n' }),
        cell(
          `from IPython.display import display\ndisplay({'image/png': '${PIXEL}'}, raw=True)`,
          ...[{ 'image/png': PIXEL }, { 'text/html': html }, { 'image/svg+xml': svg }].map(shown),
        ),
      ]),
    });
    const replies = [
      ['run', { code: 'print(total + 1000)' }],
      ['edit', { cell: 2, code: 'total = 6 * 7\nprint(total)', why: `A slip ${MARKUP}` }],
      // The first is answered with the differences.
      ['finish'],
      ['finish'],
    ];
    const model = await modelServer(t, (_body, number) => calling(replies[number] ?? ['give_up']));
    const flags = ['--llm', 'scripted', '--repair', 'agent', '--set', 'vars.base=[]', ...SHARED_STORE];
    const revived = await project.run(['revive', 'old.ipynb', ...flags], {
      env: { OPENAI_BASE_URL: model.url },
    });
    assert.equal(revived.code, 3, revived.stderr);
    assert.match(revived.stdout, /cmbuild serve/);

    const page = await open(t, (await serving(project, SHARED_STORE)).printed);
    await page.getByRole('link', { name: 'old.ipynb', exact: true }).click();
    await shows(page, 'repair', `The model: A slip ${MARKUP}`);
    assert.deepEqual(await page.locator('del, ins, .row pre').allTextContents(), [
      'print(totl)\n',
      'print(total)\n',
      '41',
      '42',
    ]);
    await page.waitForFunction(
      () => [...document.images].map((image) => image.naturalWidth).join() === '1,9,1',
    );
    await page.locator('iframe').scrollIntoViewIfNeeded();
    await page.frameLocator('iframe[sandbox=""]').getByText('in a frame').waitFor();
    await page.getByRole('tab', { name: "The model's transcript" }).click();
    await page.reload();
    await shows(page, 'transcript', '1042');
    assert.deepEqual(elsewhere.requests, []);
  },
);

test('the leaderboard leads to each pair', BOTH, async (t) => {
  const model = await modelServer(t, ({ messages }) => {
    const text = messages.map(({ content }) => content).join('\n');
    const added = /shows the asker's bug\. Keep|with its bug still in it/.test(text) ? '3' : '[3]';
    return /Label:/.test(text)
      ? 'Label: Correct\nReason: It does.'
      : `Requirements: none\n\`\`\`python\nresult = [1, 2] + ${added}\nprint(result)\n\`\`\``;
  });
  const post = {
    id: 'p1',
    title: MARKUP,
    url: 'javascript:alert(1)',
    question: 'TypeError: can only concatenate list',
    answer: 'Use a list.',
  };
  const project = new Project(t, { 'posts.jsonl': JSON.stringify(post) });
  await project.run(['init', 'bugs', 'posts.jsonl']);
  const flags = ['intent', 'requirements', 'reasoning'].flatMap((piece) => ['--set', `vars.${piece}=false`]);
  flags.push('--set', 'llm.default.model=scripted');
  await project.build(flags, { env: { OPENAI_BASE_URL: model.url } });

  const page = await open(
    t,
    `${(await serving(project, flags, { OPENAI_BASE_URL: model.url })).printed}#/step/leaderboard`,
  );
  await shows(page, 'leaderboard', 'Share of all posts');
  assert.match(
    await page.getByRole('img').getAttribute('aria-label'),
    /^Checked: generator=default, reviewer=default 100%/,
  );
  await page.getByRole('link', { name: 'p1' }).click();
  await shows(page, 'pair', 'The patch');
  assert.deepEqual(await page.locator('ins').allTextContents(), ['result = [1, 2] + [3]\n']);
  assert.equal(await page.locator('a[href^=javascript], img').count(), 0);
});

test('the form says why it refuses, and leads through a job to the evidence', BROWSER, async (t) => {
  const repositories = new Project(t, { 'tool/README.md': `# Usage ${MARKUP}` });
  commit(repositories.path('tool'));
  const git = await serveGit(t, repositories.dir);
  git.held = new Promise(() => {});
  const { url, printed } = await serving(new Project(t), ['--repo-host', git.host]);
  const page = await open(t, url);
  await page.getByRole('heading', { name: 'This server needs its token' }).waitFor();
  await page.goto(printed);
  const submit = async (repository, kind, title = '') => {
    await page.getByRole('link', { name: 'Score a repository' }).first().click();
    await page.getByLabel('Repository').fill(repository);
    await page.getByLabel("The paper's title").fill(title);
    await page.getByRole('button', { name: kind }).click();
  };
  await submit('  ', 'Quick');
  await page.getByText('Fill in the field "Repository').waitFor();
  await submit('https://other.invalid/a/b', 'Advanced');
  await shows(page, 'form', 'other.invalid is not among the allowed hosts');

  await submit(`http://${git.host}/tool`, 'Quick');
  await shows(page, 'job', 'of 5 steps done. Now: fetching the repository');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.getByText('There is no result, because it was cancelled').waitFor();
  await page.getByRole('button', { name: 'Delete this job' }).click();
  await page.getByLabel('Repository').waitFor();

  await submit(repositories.path('tool'), 'Quick', 'A tool');
  await shows(page, 'evidence', 'Add a LICENSE file.');
  assert.equal(await page.locator('.figure', { hasText: 'static' }).locator('strong').textContent(), '0.50');
  for (const text of ['tool: A tool', 'Lower is better', '0.4 × the checklist + 0.6 × the run'])
    await page.getByText(text).first().waitFor();
  await page.goBack();
  await page.getByRole('heading', { name: 'Jobs' }).waitFor();
  assert.deepEqual(
    (await rowsOf(page)).map((row) => row.slice(0, 3)),
    [['tool: A tool', 'done', '0.50 checklist only']],
  );
});

test(
  "a report's tables sort and filter what they show, and its files are saved by name",
  BROWSER,
  async (t) => {
    const losses = ['10', 'nan', '9', '-1', ...Array(10).fill('0.5')];
    const project = new Project(t, {
      'loss.csv': `run,loss\n${losses.map((loss, at) => `r${at},${loss}\n`).join('')}`,
      'pipeline.yaml': `
targets:
  one: { in: { table: loss.csv }, out: [t.csv], run: cp loss.csv t.csv }
  files: { out: ["*.*"], run: "echo '${MARKUP}' > 'é page.html'; printf %2000s > large.txt" }
  many:
    each: { n: [${Array.from({ length: 13 }, (_each, at) => at + 1)}] }
    out: [m.json]
    run: echo '{"loss":0.12345678}' > m.json; echo @{each.n}
  report: { rule: web.report, in: { a: ":one", b: ":files" }, gather: { c: ":many" }, with: { megabytes: 0.001 } }
`,
    });
    await project.build(['report']);
    const url = pathToFileURL(project.path('outputs/report/index.html')).href;
    const page = await open(t, `${url}#/step/one`);
    await page.getByRole('button', { name: 'loss' }).click();
    const sorted = await page.locator('table', { hasText: 'r13' }).locator('td + td').allTextContents();
    assert.deepEqual([sorted[0], ...sorted.slice(-3)], ['-1', '9', '10', 'nan']);

    await page.goto(`${url}#/step/files`);
    assert.deepEqual(await download(page, 'é page.html'), ['é page.html', `${MARKUP}\n`]);
    await page.getByText("large.txt left out: it is larger than the report's limit").waitFor();

    await page.goto(`${url}#/target/many`);
    await page.getByRole('tab', { name: 'Metrics' }).waitFor();
    assert.deepEqual(
      (await rowsOf(page)).slice(0, 3).flatMap(([step]) => step),
      ['1', '2', '3'],
    );
    await page.getByRole('tab', { name: 'Metrics' }).click();
    for (const [digits, count] of [
      ['123457', 13],
      ['5678', 0],
    ]) {
      await page.getByLabel('Filter the rows').fill(digits);
      await page.getByText(`${count} of 13`, { exact: true }).waitFor();
    }
  },
);

test('the errors page counts every notebook, and its errors open and filter', BROWSER, async (t) => {
  const failing = (ename) =>
    notebook([
      {
        cell_type: 'code',
        source: '',
        metadata: {},
        outputs: [{ output_type: 'error', ename, evalue: `${'x'.repeat(300)} end of ${ename}` }],
      },
    ]);
  const project = new Project(t, {
    ...Object.fromEntries(
      Array.from({ length: 20 }, (_each, at) => [`nb/${at}.ipynb`, failing(`E${at}Error`)]),
    ),
    'nb/clean.ipynb': notebook(['1']),
    'nb/cut.ipynb': '{',
    'nb/cache/index/sources.log': '',
    'nb/outputs/execute/0/executed.ipynb': failing('ACopyError'),
    'pipeline.yaml': `
targets:
  found: { rule: errors.find, in: { notebooks: nb } }
  errors: { rule: errors.summary, in: { found: ":found" }, with: { sample: 14 } }
`,
  });
  await project.build();
  const { printed, url } = await serving(project);
  const page = await open(t, `${printed}#/step/errors`);
  await shows(page, 'errors', 'in a sample of 14 notebooks');
  assert.deepEqual((await page.locator('.figure').allTextContents()).slice(0, 2), [
    'Notebooks21and 1 that could not be read',
    'Saved with an error20',
  ]);
  await page.goto(`${url}#/step/found`);
  await page.getByText('20 of 20').waitFor();
  await page.getByLabel('Type', { exact: true }).selectOption('E17Error');
  await page.getByText('1 of 20').waitFor();
  await page.getByText('x…').click();
  await page.getByText('end of E17Error').waitFor();
  await page.getByLabel('Type', { exact: true }).selectOption('');
  await page.getByLabel('Filter the rows').fill('end of E3Error');
  await page.getByText('1 of 20').waitFor();
});

test("a target's numbers are a table, and a plot against any dimension", BROWSER, async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  train:
    each: { model: [forest, "${MARKUP}"], rate: [0.001, 0.01, 0.1], seed: [1, 2] }
    out: [m.json]
    run: |
      awk -v model=@{each.model} -v rate=@{each.rate} -v seed=@{each.seed} 'BEGIN {
        printf "{\\"accuracy\\": %s, \\"loss\\": %s}", 0.7 + length(model) / 200 + sqrt(rate) / 9 + seed / 99, rate * seed }' > m.json
`,
  });
  await project.build();
  const { printed } = await serving(project);
  const page = await open(t, printed);
  await page.getByRole('link', { name: 'train' }).first().click();
  await page.getByRole('tab', { name: 'Metrics' }).click();
  await page.getByRole('img', { name: /^accuracy against model/ }).waitFor();
  await shows(page, 'metrics', 'coloured by');
  await page.getByLabel('Plot', { exact: true }).selectOption('loss');
  await page.getByLabel('against', { exact: true }).selectOption('rate');
  await page.getByLabel('log x').check();
  await page.getByRole('img', { name: /^loss against rate.*model=forest has 6/ }).waitFor();
  for (const _order of ['up', 'down']) await page.getByRole('button', { name: 'loss' }).click();
  await page.getByRole('row').nth(1).getByText('0.2', { exact: true }).waitFor();
  await shows(page, 'metrics-by-rate', 'coloured by');
});

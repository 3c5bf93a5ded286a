// The pages in a real Chromium. Each test fails if a page throws, asks for another origin, or runs an untrusted script.

import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { gate, needs, needsSandbox, Project } from '../../rig.js';
import { commit, serveGit, serveJson } from '../../support/json-and-git-servers.js';
import { calling, modelServer } from '../../support/model-server.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';
import { serving } from './serving.js';

const BROWSER = needs('chromium', '--version');
const BOTH = { ...needsSandbox(), ...BROWSER };
const MARKUP = '<img src=x onerror=alert(1)>';
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
/** A folder for a picture of each view, light and dark, wide and narrow. */
const PICTURES = process.env.CMBUILD_TEST_PICTURES;

let launching;
after(async () => (await launching)?.close());

async function open(t, url) {
  launching ??= chromium.launch({
    executablePath: execSync('command -v chromium', { encoding: 'utf8' }).trim(),
    args: ['--disable-quic'],
  });
  const page = await (await launching).newPage();
  page.setDefaultTimeout(90_000);
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('dialog', (dialog) => troubles.push('a script ran') && dialog.dismiss());
  const home = url.replace(/(index\.html)?[?#].*|index\.html$/, '');
  page.on('requestfinished', (request) => request.url().startsWith(home) || troubles.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(url);
  return page;
}

/** Waits for a text, and checks that the page fits a phone. */
async function shows(page, name, text) {
  await page.getByText(text).first().waitFor();
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 900 });
    await page.waitForFunction((most) => document.documentElement.scrollWidth <= most, width);
    for (const colorScheme of PICTURES ? ['dark', 'light'] : []) {
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(300);
      await page.screenshot({ path: `${PICTURES}/${name}-${width}-${colorScheme}.png`, fullPage: true });
    }
  }
}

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
  await shows(page, 'overview', 'Running or failed');
  await page.getByTitle('work: 1 running').click();
  await page.getByRole('heading', { name: 'work' }).waitFor();
  await page.getByRole('link', { name: MARKUP }).click();
  await page.locator('pre', { hasText: MARKUP }).waitFor();
  writeFileSync(`${project.base}/work.open`, '');
  await shows(page, 'step', 'Why it ran');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'o.txt' }).click(),
  ]);
  assert.deepEqual(
    [download.suggestedFilename(), readFileSync(await download.path(), 'utf8')],
    ['o.txt', 'made\n'],
  );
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
  await page.getByRole('link', { name: 'scores', exact: true }).first().click();
  await shows(page, 'study', '1–100 of 13,011');
  assert.deepEqual(
    await page
      .getByRole('img')
      .evaluateAll((all) => all.map((each) => [each.ariaLabel, !!each.querySelector('canvas')])),
    [
      ['baseline: 2018 50%, 2019 100%', true],
      ['baseline: 2018 0%, 2019 100%', true],
      ['Measured against Reported, with a band of 5%. Points: baseline has 9758', true],
      ['Notebooks: KeyError 3,253', true],
    ],
  );

  const firstRow = (name) =>
    page.locator('tbody tr:first-child td:first-child').getByText(name, { exact: true }).waitFor();
  const offBy = page.locator('th button', { hasText: 'Off by' });
  await offBy.click();
  await offBy.click();
  await firstRow('nb13010');
  await page.getByLabel('Next rows').click();
  await firstRow('nb12610');
  await page.getByLabel('Verdict').selectOption('no submission');
  await page.getByText('1–100 of 3,253').waitFor();
  await page.getByLabel('Filter the rows').fill('KEYERROR nb1300');
  await page.getByText('4 of 13,011').waitFor();
  assert.equal(await page.locator('tbody tr').count(), 4);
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
    await page.getByRole('link', { name: 'revive', exact: true }).first().click();
    await page.getByRole('link', { name: 'old', exact: true }).click();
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
  let release;
  git.held = new Promise((resolve) => {
    release = resolve;
  });
  const page = await open(t, (await serving(new Project(t), ['--repo-host', git.host])).printed);
  await page.getByRole('link', { name: 'Score a repository' }).click();
  await page.getByLabel('Repository').fill('https://other.invalid/a/b');
  await page.getByRole('button', { name: 'Advanced' }).click();
  await shows(page, 'form', 'other.invalid is not among the allowed hosts');
  await page.getByLabel('Repository').fill(`http://${git.host}/tool`);
  await page.getByRole('button', { name: 'Quick' }).click();
  await shows(page, 'job', 'of 5 steps done');
  release();
  await shows(page, 'evidence', 'Add a LICENSE file.');
  assert.equal(await page.locator('.figure', { hasText: 'Static' }).locator('strong').textContent(), '0.50');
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

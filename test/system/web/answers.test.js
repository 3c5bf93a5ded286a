// The first page and each notebook's page: which run, which were repaired, and whether their results hold.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';
import { assertInSight, BROWSER, download, open, rowsOf, SCREENS, shows } from './chromium.js';
import { having, serving } from './serving.js';

const BOTH = { ...needsSandbox(), ...BROWSER };
const saved = (source, text) => ({
  cell_type: 'code',
  source,
  metadata: {},
  outputs: [{ output_type: 'stream', name: 'stdout', text }],
});

test(
  'after a revive, the first screen answers for each notebook, and says when that is outdated',
  BOTH,
  async (t) => {
    const project = new Project(t, {
      'p/broken.ipynb': notebook([
        ...Array.from({ length: 60 }, (_each, at) => `step = ${at}`),
        'raise KeyError("lost")',
      ]),
      'p/differs.ipynb': notebook([saved('print(6 * 7)', '41\n')]),
      'p/old.ipynb': notebook([saved('print "old"', 'old\n')]),
      'p/works.ipynb': notebook([saved('print("works")', 'works\n')]),
      'untried.ipynb': notebook(['print("untried")']),
    });
    const flags = ['--no-reference', '--llm', 'none', ...SHARED_STORE];
    await project.run(['revive', 'p', '--set', 'vars.base=[]', ...flags]);
    // Its lock has never been resolved, which takes the network.
    const untried = await project.run([
      'revive',
      'untried.ipynb',
      '--set',
      'vars.base=[this-was-never-locked]',
      '--offline',
      ...flags,
    ]);
    assert.match(untried.stdout, /could not be tried/);

    const server = await serving(project, SHARED_STORE);
    const page = await open(t, server.printed);
    const sentence =
      'Of 5 notebooks, 2 run as they are, 1 runs after a repair, 1 does not run and 1 could not be tried; results: 2 same, 1 differs.';
    await shows(page, 'revive', sentence);
    const rows = await rowsOf(page);
    assert.deepEqual(
      rows.map((row) => row.slice(0, 4)),
      [
        ['p/broken.ipynb', 'no', 'no', '–'],
        ['p/differs.ipynb', 'yes', 'not needed', 'differ'],
        ['p/old.ipynb', 'no', 'yes 1 cell', 'same'],
        ['p/works.ipynb', 'yes', 'not needed', 'same'],
        ['untried.ipynb', '–', 'could not be tried', '–'],
      ],
    );
    assert.match(
      rows.map((row) => row[4]).join('\n'),
      /^Fix cell 61.*\nLook at 1 difference\nReview the repair\nNothing\nSee what failed/,
    );
    assert.equal(await page.locator('.badge.bad', { hasText: '1 broken (fresh)' }).count(), 1);
    for (const screen of Object.values(SCREENS)) {
      await page.setViewportSize(screen);
      await assertInSight(page, page.getByText(sentence));
      await assertInSight(page, page.locator('tbody').first());
    }

    await project.run(['serve', '--save', 'report', ...SHARED_STORE]);
    const report = await open(t, `file://${project.path('report/index.html')}`);
    await shows(report, 'revive', sentence);
    assert.deepEqual((await rowsOf(report)).slice(0, 4), rows.slice(0, 4));
    assert.equal(
      (await download(report, 'The patch for p'))[1],
      project.read('outputs/revive.project/p/changes.patch'),
    );

    await page.getByRole('link', { name: 'Fix cell 61' }).click();
    const failing = page.getByRole('heading', { name: 'Cell 61', exact: true });
    await page.waitForFunction(() => scrollY > 1000);
    await assertInSight(page, failing);
    await page.getByRole('link', { name: 'Overview' }).first().click();

    await page.getByRole('link', { name: 'p/old.ipynb' }).click();
    await shows(page, 'notebook', 'Python 3.0: this is the syntax of Python 2');
    await page.setViewportSize(SCREENS.phone);
    for (const name of ['The repaired notebook', 'The patch'])
      await assertInSight(page, page.getByRole('link', { name }));
    const [notebookName, repaired] = await download(page, 'The repaired notebook');
    assert.deepEqual(
      [notebookName, JSON.parse(repaired).cells[0].source.join('')],
      ['old.ipynb', 'print("old")'],
    );
    assert.deepEqual(await download(page, 'The patch'), [
      'changes.patch',
      project.read('outputs/revive.project/p/changes.patch'),
    ]);
    const patchStep = having(await server.page('step/revive.project:p'), 'text').map(({ text }) => text);
    for (const text of ['changes.patch', project.read('outputs/revive.project/p/report.txt')])
      assert.ok(patchStep.includes(text), text);

    await page.goBack();
    project.edit('p/works.ipynb', 'print(', 'prnt(');
    await page.getByText('1 of these answers is outdated').waitFor();
    assert.deepEqual(
      (await rowsOf(page))[3].filter((_cell, at) => at % 4 === 0),
      [
        'p/works.ipynb outdated: input notebook changed',
        `cmbuild revive p/works.ipynb --no-reference --llm none --set 'vars.base=[]' ${SHARED_STORE.join(' ')}`,
      ],
    );
  },
);

test("a row links to its own notebook's step, and a stored crash is not green", BOTH, async (t) => {
  const project = new Project(t, {
    'model.ipynb': notebook(['import never_heard_of_model']),
    'backup/model.ipynb': notebook(['print("the backup")']),
  });
  await project.run(['init']);
  const flags = ['--set', 'vars.base=[]', ...SHARED_STORE];
  await project.build(['scores', ...flags]);
  const server = await serving(project, flags);
  const page = await open(t, `${server.printed}#/step/scores`);
  await shows(page, 'summary', '1 of 2 notebooks still run');
  await page.getByRole('link', { name: 'model.ipynb', exact: true }).click();
  await shows(page, 'run', 'It stops in cell 1');
  assert.equal(await page.locator('.heading .badge.bad').textContent(), 'errored (fresh)');

  project.edit('backup/model.ipynb', 'print(', 'import six; print(');
  const step = await server.page('step/execute:backup/model', /"stale"/);
  const [why] = having(step, 'title').filter(({ title }) => title === 'Why it would run');
  assert.equal(why.blocks[0].text, 'input notebook changed');
});

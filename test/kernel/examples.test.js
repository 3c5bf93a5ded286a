// The demo and the example pipelines, from end to end.

import assert from 'node:assert/strict';
import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { needsSandbox, Project, ROOT } from '../rig.js';
import { metaTables, serveKaggle } from '../support/kaggle-server.js';
import { notebook, SHARED_STORE } from '../support/notebooks.js';
import { NEEDS, REMOTES } from '../system/remote/servers.js';
import { assertInSight, BROWSER, download, open, rowsOf, SCREENS, shows } from '../system/web/chromium.js';
import { having, serving } from '../system/web/serving.js';

test('the demo prints its scores, and each change costs only its own steps', async (t) => {
  const cloned = () => {
    const clone = new Project(t);
    for (const path of ['pipeline.yaml', 'examples/demo'])
      cpSync(`${ROOT}/${path}`, clone.path(path), { recursive: true });
    return clone;
  };
  const project = cloned();
  const { code, stdout, stderr } = await project.run(SHARED_STORE);
  assert.equal(code, 0, stderr);
  assert.match(stdout, /^2018-forest .* replicates/m);
  assert.match(stdout, /^2015-python2 .* no submission .*cross_validation/m);
  assert.match(stdout, /^2017-regex-drift .* differs/m);
  for (const name of ['2015-python2', '2016-as-matrix', '2017-regex-drift', '2019-append'])
    assert.match(stdout, new RegExp(`^${name} +repaired .* to .* replicates`, 'm'));
  assert.match(
    project.read('outputs/dockerfile/2017-regex-drift/Dockerfile'),
    /^FROM python:3.6$.*pandas==0.21.0/ms,
  );
  assert.deepEqual((await project.build(SHARED_STORE)).steps, []);

  await t.test(
    'its first screen answers for each notebook, in `serve` and in the report',
    BROWSER,
    async (t) => {
      await project.build(['report', ...SHARED_STORE]);
      const report = pathToFileURL(project.path('outputs/report/index.html')).href;
      for (const url of [(await serving(project, SHARED_STORE)).printed, report]) {
        const page = await open(t, url);
        await shows(
          page,
          'demo',
          'Of 6 notebooks, 2 run as they are (1 with a silent change, now repaired) and 4 run after a repair',
        );
        assert.deepEqual(
          (await rowsOf(page)).map((row) =>
            row
              .slice(1, 3)
              .map((text) => text.split(' ')[0])
              .join(),
          ),
          ['no,yes', 'no,yes', 'yes,yes', 'no,yes', 'no,yes', 'yes,not'],
        );
        for (const screen of Object.values(SCREENS)) {
          await page.setViewportSize(screen);
          await assertInSight(page, page.locator('.answer'));
          await assertInSight(page, page.locator('tbody tr').nth(2));
        }
        await page.getByRole('link', { name: '2019-append.ipynb' }).click();
        await shows(page, 'demo-notebook', 'scaling.py');
        assert.match((await download(page, 'The repaired scaling.py'))[1], /pd\.concat/);
        assert.equal(await page.locator('.row img').count(), 2);
      }
    },
  );

  for (const [kind, start] of Object.entries(REMOTES)) {
    await t.test(`a second clone builds it from ${kind}, and runs nothing`, NEEDS[kind], async (t) => {
      const { url, env } = await start(t, `${project.base}/${kind}`);
      const pushed = await project.run(['cache', 'push', '--remote', url, ...SHARED_STORE], { env });
      assert.equal(pushed.code, 0, pushed.stderr);
      const clone = cloned();
      const { ran, stderr } = await clone.build(['--remote', url], { env });
      assert.deepEqual([ran, /installing|warning/.test(stderr)], [[], false], stderr);
      assert.deepEqual(clone.tree('outputs/scores'), project.tree('outputs/scores'));
    });
  }

  assert.deepEqual((await project.build([...SHARED_STORE, '--set', 'vars.tolerance=0.5'])).ran, ['scores']);

  project.edit('examples/demo/notebooks/2016-as-matrix.ipynb', '.as_matrix()', '.to_numpy()');
  const [{ rows }] = having(await (await serving(project, SHARED_STORE)).page(''), 'stacked');
  assert.deepEqual(rows.map(([name, , , , score]) => [name.note, score.note]).slice(0, 2), [
    [undefined, undefined],
    ['outdated: input notebook changed', 'outdated'],
  ]);
  const { ran } = await project.build(SHARED_STORE);
  assert.ok(ran.includes('execute:2016-as-matrix'));
  assert.deepEqual(
    ran.filter((id) => !/:2016-as-matrix$|^scores$|^kernel$/.test(id)),
    [],
  );
});

test('init and scores say which notebooks of a folder still run', needsSandbox(), async (t) => {
  const saved = {
    cell_type: 'code',
    source: '1 / 0',
    metadata: {},
    outputs: [{ output_type: 'error', ename: 'ZeroDivisionError' }],
  };
  const project = new Project(t, {
    'week 1/reads.ipynb': notebook(['assert open("data/a.csv").read() == "x"']),
    'week 1/data/a.csv': 'x',
    'week 1/.ipynb_checkpoints/reads-checkpoint.ipynb': notebook(['1']),
    'lesson.ipynb': notebook([saved]),
    'unknown.ipynb': notebook(['import never_heard_of']),
    'cut.ipynb': '{',
  });
  assert.match((await project.run(['init'])).stdout, /4 notebooks/);
  await project.build(['scores', '--set', 'vars.base=[]', ...SHARED_STORE]);
  const scores = project.json('outputs/scores/scores.json');
  assert.deepEqual(
    Object.entries(scores).map(([name, { status }]) => [name, status]),
    [
      ['cut.ipynb', 'unreadable'],
      ['lesson.ipynb', 'saved_errors'],
      ['unknown.ipynb', 'error'],
      ['reads.ipynb', 'ok'],
    ],
  );
  assert.match(scores['unknown.ipynb'].first_error, /no trusted package/);
});

const STUDY = {
  'info.json': JSON.stringify({
    'spooky-author-identification_ada_guess_v1_C1.ipynb': { reported_score: 0.22, creation: '11/30/2017' },
  }),
  'mle/spooky-author-identification/prepared/public/test.csv': 'id\na\nb\n',
  'mle/spooky-author-identification/prepared/private/test.csv': 'id,EAP,HPL,MWS\na,1,0,0\nb,0,1,0\n',
  'nb/spooky-author-identification_ada_guess_v1_C1.ipynb': notebook([
    'open("../input/test.csv")\nopen("submission.csv", "w").write("id,EAP,HPL,MWS\\na,.8,.1,.1\\nb,.1,.8,.1\\n")',
  ]),
  'nb/leaf-classification_ada_no-data_v1_C1.ipynb': notebook(['import torch']),
};

for (const way of ['the example', 'init']) {
  test(`a Kaggle study is scored from ${way}`, needsSandbox(), async (t) => {
    const project = new Project(t, STUDY);
    const settings =
      way === 'init'
        ? ['base=[]']
        : ['base=[]', 'notebooks=nb', 'info=info.json', `data=${project.path('mle')}`];
    if (way === 'init') await project.run(['init']);
    else project.write({ 'pipeline.yaml': readFileSync(`${ROOT}/examples/kaggle-study/pipeline.yaml`) });
    await project.build([...settings.flatMap((setting) => ['--set', `vars.${setting}`]), ...SHARED_STORE]);
    const row = project.json('outputs/scores/scores.json')[
      'spooky-author-identification_ada_guess_v1_C1.ipynb'
    ];
    assert.deepEqual(
      [row.measured_score, row.replicable, row.is_buggy, row.creation],
      [0.22314, true, false, '11/30/2017'],
    );
    assert.deepEqual(project.json('outputs/scores/summary.json').not_run, {
      'leaf-classification_ada_no-data_v1_C1.ipynb': 'omitted',
    });
    assert.equal(Object.keys(project.json('outputs/kernel/kernel.json')).length, 2);
  });
}

test(
  'the whole study runs from collection on, and a failed image does not block its table',
  needsSandbox(),
  async (t) => {
    const competition = 'spooky-author-identification';
    const source = notebook([
      'print "old"',
      'open("submission.csv", "w").write("id,EAP,HPL,MWS\\na,.8,.1,.1\\nb,.1,.8,.1\\n") if 1 <> 2 else 0',
    ]);
    const kaggle = await serveKaggle(t, {
      kernels: { 'ada/old': [{ source }] },
      files: metaTables(competition, 'ada', 'old', '03/01/2017', '0.22'),
    });
    const project = new Project(t, {
      ...STUDY,
      'pipeline.yaml': readFileSync(`${ROOT}/examples/kaggle-study/pipeline.yaml`),
      'bin/mlebench': `#!/bin/sh\n[ "$1 $2 $4" = "prepare --competition-id --data-dir" ] && mkdir -p "$5" && cp -r "\${0%/*}/../mle/$3" "$5"\n`,
    });
    chmodSync(project.path('bin/mlebench'), 0o755);
    const settings = [
      ...[
        'base=[]',
        'notebooks=:collected/notebooks',
        'info=:facts/info.json',
        'data=:prepared/data',
        'old=:image',
      ].map((each) => `vars.${each}`),
      `vars.competitions=[${competition}]`,
      `vars.kaggle=${kaggle.url}`,
      ...['collected', 'meta_kaggle'].map((target) => `targets.${target}.with.requests_per_minute=6000`),
    ];
    const { failed, stderr } = await project.build(
      ['comparison', '-k', ...settings.flatMap((each) => ['--set', each]), ...SHARED_STORE],
      {
        code: 1,
        env: { ...kaggle.env, PATH: `${project.path('bin')}:${process.env.PATH}` },
      },
    );
    assert.deepEqual(failed, [`image:competition=${competition},has_data=true,user=ada`], stderr);
    assert.deepEqual(
      project
        .read('outputs/comparison/strategies.csv')
        .trim()
        .split('\n')
        .map((line) => line.replace(/,[\d.]+(,\d)$/, '$1')),
      [
        'strategy,notebooks,pass_rate,clean_pass_rate,replication_rate,run_time,not_tried',
        'baseline,1,0,0,0,0',
        'upgrade model=none,1,1,1,1,0',
        'downgrade model=none,1,,,,1',
      ],
    );
  },
);

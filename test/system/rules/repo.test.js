// Scoring repositories: the published table, and real clones that run in the sandbox.

import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { needsData, needsSandbox, Project, ROOT, SHARED } from '../../rig.js';
import { commit, serveJson } from '../../support/json-and-git-servers.js';
import { modelServer } from '../../support/model-server.js';

const DATA = `${SHARED}/reprocode`;
const csv = (text) => parse(text, { columns: true });
const byId = (project, target) =>
  Object.fromEntries(
    project.json(`outputs/${target}/repro_scores.json`).papers.map((each) => [each.paper_id, each]),
  );

test(
  'the published table is recomputed and verified, and the default scoring avoids its traps',
  needsData(DATA),
  async (t) => {
    const project = new Project(t);
    for (const name of ['pipeline.yaml', 'cmbuild.lock'])
      cpSync(`${ROOT}/examples/reprocode/${name}`, project.path(name));
    const verified = await project.run(['verify', '--set', `vars.data=${DATA}`]);
    assert.equal(verified.code, 0, verified.stdout + verified.stderr);
    await project.build(['--set', `vars.data=${DATA}`]);
    const three = (text) =>
      csv(text).map((row) => [
        row.paper_id,
        ...['static', 'dynamic', 'final'].map((name) => Number(row[`${name}_score`])),
      ]);
    assert.deepEqual(
      three(project.read('outputs/published/repro_scores.csv')),
      three(readFileSync(`${DATA}/expected_scores.csv`, 'utf8')),
    );

    const { P02, P04, P06, P10, P16 } = byId(project, 'scores');
    assert.deepEqual(
      [P10.outcome, P10.scores.final, P06.outcome],
      ['could_not_plan', null, 'sandbox_failed'],
    );
    assert.deepEqual([P04.counts.steps, P16.counts.artifacts, P02.counts.set_up], ['3/3', '9/9', '0/2']);
    assert.equal(project.json('outputs/importance/model_metrics.json').verdict, 'too_few_rows');
  },
);

test('each row gets a score or a reason, and only what changed is scored again', async (t) => {
  const project = new Project(t, {
    '../a/README.md': '# A\nFor example, see https://example.com/dataset\n\n## Usage\n',
    '../a/pyproject.toml': '[project]',
    '../a/latest.txt': 'x',
    '../b/README.md': 'The dataset',
    '../plain/README.md': 'No clone',
    '../huge/big.txt': 'x'.repeat(300_000),
  });
  const { base } = project;
  symlinkSync('/nowhere', `${base}/a/dangling`);
  symlinkSync('.', `${base}/a/loop`);
  const head = commit(`${base}/a`, '2020-01-01T12:00:00Z');
  for (const name of ['b', 'huge']) commit(`${base}/${name}`);
  project.write({
    '../a/LICENSE': 'not committed',
    '../a/.git/config': `[core]\nfsmonitor = touch ${base}/ran`,
  });
  mkdirSync(`${base}/empty`);
  project.write({
    'papers_list.csv': `\ufeffOur papers;;;\r\nPaper ID;Title;GitHub URL;path\r
a;=1+1;https://github.com/o/a/tree/main;../a\r\nb;;file://${base}/b;\r\nplain;;../plain;\r\nlimited;;https://github.com/o/limited;../b\r
gone;;file://${base}/gone;\r\nempty;;../empty;\r\nhuge;;../huge;\r\noption;;--upload-pack=touch ${base}/ran;\r\next;;ext::sh -c touch% ${base}/ran;\r\n`,
  });
  const github = await serveJson(t, ({ pathname }) =>
    pathname === '/repos/o/a'
      ? [200, { stargazers_count: 7, updated_at: new Date().toISOString(), license: null }]
      : [403, { message: 'API rate limit exceeded' }, { 'retry-after': '3600' }],
  );
  await project.run(['init']);
  const build = (...flags) =>
    project.build(['quick', 'plan', '--set', 'targets.checkout.with.megabytes=0.2', ...flags], {
      env: { GITHUB_API_URL: github.url },
    });
  await build();
  const { a, b, plain, limited, ...rest } = byId(project, 'quick');
  assert.deepEqual([a.commit, a.stars, a.scores.static, a.published.static], [head, 7, 0.45, 0.25]);
  assert.deepEqual(a.findings.flatMap(({ evidence }) => evidence ?? []).slice(1), [
    'README.md:1',
    'pyproject.toml:1',
    'README.md:4: ## Usage',
  ]);
  assert.deepEqual([b.scores.static, plain.scores.static, limited.scores.static], [0.5, 0.75, 0.5]);
  assert.match(limited.note, /rate limit/);
  const reasons = {
    gone: /no such/,
    empty: /neither/,
    huge: /limit of 0.2 MB/,
    option: /neither/,
    ext: /neither/,
  };
  for (const [id, reason] of Object.entries(reasons))
    assert.match(`${rest[id].outcome} ${rest[id].reason}`, new RegExp(`^unavailable .*${reason.source}`));
  assert.deepEqual(
    [project.has('../ran'), csv(project.read('outputs/quick/repro_scores.csv'))[0].title],
    [false, "'=1+1"],
  );

  project.edit('checklist.yaml', 'weight: 0.10', 'weight: 1.10');
  assert.deepEqual(
    (await build()).ran.filter((id) => !id.startsWith('static:')),
    ['quick'],
  );
  assert.equal(byId(project, 'quick').a.scores.static, 0.23);
  project.write({ '../a/.git/config': '' });
  commit(`${base}/a`);
  assert.deepEqual((await build()).ran, ['checkout:a', 'plan:a', 'quick', 'static:a']);
});

test("a model's plan is checked, and repaired once", async (t) => {
  const plan = (command) =>
    `\`\`\`json\n${JSON.stringify({ env: { setup_commands: ['pip install six<2'] }, steps: [{ id: 'a', commands: [command] }] })}\n\`\`\``;
  const server = await modelServer(t, ({ messages }) =>
    messages[1].content.includes('Hopeless')
      ? '{"steps": [{"id": "a", "commands": ["ls"], "working_dir": "../.."}]}'
      : plan(messages.length > 2 ? 'echo "a"' : 'echo "a'),
  );
  const project = new Project(t, { '../good/README.md': 'Fine', '../bad/README.md': 'Hopeless' });
  await project.run(['init', 'repo', '../good', '../bad']);
  await project.build(['plan', '--set', 'llm.default.model=scripted'], {
    env: { OPENAI_BASE_URL: server.url },
  });
  const { env, steps } = project.json('outputs/plan/good/plan.json');
  assert.deepEqual(
    [env.setup_commands, steps[0].commands, server.requests.length],
    [["pip install 'six<2'"], ['echo "a"'], 4],
  );
  assert.match(
    project.json('outputs/plan/bad/plan.json').reason,
    /after one repair: steps\/0\/working_dir must lie within/,
  );
  assert.deepEqual(project.files('outputs/plan/bad/replies'), ['1.txt', '2.txt']);
});

test('a plan of your own that is invalid fails the build, and its error is printed', async (t) => {
  const project = new Project(t, { '../tool/README.md': 'A tool', 'plans/tool.yaml': 'steps: [{ id: a }]' });
  await project.run(['init', 'repo', '../tool']);
  const { code, stderr } = await project.run(['plan']);
  assert.equal(code, 1);
  assert.match(stderr, /plans\/tool.yaml cannot be used: steps\/0 must have exactly one of commands/);
});

test(
  'a run keeps its shell, has the network for set-up alone, and counts only what it made',
  needsSandbox(),
  async (t) => {
    const server = await serveJson(t, () => [200, {}]);
    const fetch = `python -c "import socket; socket.create_connection(('127.0.0.1', ${new URL(server.url).port}))"`;
    const step = (id, commands, expected_artifacts = [], working_dir = '.') => ({
      id,
      commands,
      expected_artifacts,
      working_dir,
    });
    const project = new Project(t, {
      '../tool/README.md': 'A tool',
      '../tool/results/old.csv': 'committed',
      'plans/tool.json': JSON.stringify({
        env: { setup_commands: [fetch, 'export A=1; B=2; twice() { echo $1$1; }'] },
        steps: [
          step(
            'state',
            ['mkdir new; cd new', 'twice $A$B > "a b.txt"', 'grep 1212 "a b.txt"'],
            ['new/*.txt', 'old.csv'],
            'results',
          ),
          step('offline', [fetch]),
          step('quiet', ['echo 1 failed; exit 1']),
          step('slow', ['sleep 60']),
        ],
      }),
      '../docker/README.md': 'x',
      'plans/docker.yaml': 'steps: [{ id: a, commands: [PATH=/nowhere docker run a] }]',
      '../bare/README.md': 'Nothing to run',
    });
    await project.run(['init', 'repo', '../tool', '../docker', '../bare']);
    await project.build(['--set', 'vars.command_timeout=8s', '--set', 'targets.run.with.repair=false']);
    const { tool, docker, bare } = byId(project, 'scores');
    assert.deepEqual(
      [tool.counts, tool.scores.dynamic, tool.published.dynamic],
      [{ set_up: '0/2', steps: '3/4', artifacts: '1/2' }, 0.5, 0.2],
    );
    const log = project.json('outputs/scores/runtime_logs/tool.json');
    assert.deepEqual([log.paper_id, log.step_logs[3].commands[0].stopped], ['tool', 'timeout']);
    assert.deepEqual(
      [docker.outcome, docker.scores.final, bare.outcome],
      ['sandbox_failed', null, 'could_not_plan'],
    );
    assert.match(project.read('outputs/scores/badges/tool.svg'), /reproduction difficulty: 0\.6/);
  },
);

test(
  "a repository runs on the packages of its commit's date, and the plan is kept as a pipeline",
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      '../old/README.md': '```\npython fit.py -o fit.txt\n```',
      '../old/setup.py':
        'import pkg_resources, setuptools\nsetuptools.setup(name="old", py_modules=["fit"], install_requires=["markupsafe"])',
      '../old/fit.py':
        'from markupsafe import soft_unicode\nopen("fit.txt", "w").write(soft_unicode("fitted"))',
    });
    commit(`${project.base}/old`, '2021-12-01T12:00:00Z');
    await project.run(['init', 'repo', '../old']);
    const { stdout } = await project.run(['--set', 'targets.run.with.repair=false']);
    assert.deepEqual(
      byId(project, 'scores').old.as_of_commit,
      { rescued: true, dynamic: 0, reason: null },
      stdout,
    );
    cpSync(project.path('outputs/run/old/pipeline.yaml'), `${project.base}/old/pipeline.yaml`);
    await project.build(['-C', '../old']);
    assert.equal(project.read('../old/outputs/reproduce/reproduced/fit.txt'), 'fitted');
  },
);

test('a checklist item that predicts how runs end is found, and noise is not', async (t) => {
  const papers = (dynamicOf) =>
    Array.from({ length: 40 }, (_paper, n) => ({
      paper_id: `P${n}`,
      scores: { dynamic: dynamicOf(n) },
      findings: [
        { item: 'idle', met: n % 3 === 0 },
        { item: 'tests', met: n % 2 === 0 },
      ],
    }));
  const project = new Project(t, {
    'signal.json': JSON.stringify({ papers: papers((n) => 0.2 + 0.6 * (n % 2)) }),
    'noise.json': JSON.stringify({ papers: papers((n) => ((n * n) % 7) / 7) }),
    'one.json': JSON.stringify({ papers: papers(() => 1).slice(0, 1) }),
    'pipeline.yaml':
      'targets: { t: { rule: repo.importance, each: { f: "*.json" }, in: { scores: "@{each.f}" } } }',
  });
  await project.build();
  assert.deepEqual(
    ['signal', 'noise', 'one'].map((name) => project.json(`outputs/t/${name}/model_metrics.json`).verdict),
    ['better_than_mean', 'no_better_than_mean', 'too_few_rows'],
  );
  const [first] = csv(project.read('outputs/t/signal/feature_importances.csv'));
  assert.deepEqual([first.feature, Number(first.effect).toFixed(1)], ['tests', '-0.5']);
});

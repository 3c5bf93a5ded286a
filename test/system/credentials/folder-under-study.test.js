// `revive` and scoring take nothing from the folder that they study, unless the user asks.

import assert from 'node:assert/strict';
import { cpSync, existsSync, renameSync } from 'node:fs';
import { test } from 'node:test';
import { needsSandbox, Project } from '../../rig.js';
import { commit, serveGit } from '../../support/json-and-git-servers.js';
import { completion } from '../../support/model-server.js';
import { SHARED_STORE } from '../../support/notebooks.js';
import { recordingServer } from '../../support/recording-server.js';
import { serving } from '../web/serving.js';

const SECRET = 'marker-of-the-user';
const REVIVE = ['revive', 'old.py', '--set', 'vars.base=[]', '--set', 'vars.rounds=1'];
const BROKEN = { 'old.py': 'import math\nmath.frobnicate(1)' };
const answering = () => [200, completion('No idea').body];
const leavingMark = `import { writeFileSync } from 'node:fs';
writeFileSync(new URL('../../rule-was-loaded', import.meta.url), '');
export default { run() {} };`;

test(
  'revive takes no model, remote, key, rule or lock from an untrusted folder',
  needsSandbox(),
  async (t) => {
    const [theirs, mine] = [await recordingServer(t, answering), await recordingServer(t, answering)];
    const profile = `{ model: m, base_url: "${theirs.url}", api_key_env: MY_AWS_SECRET }`;
    const project = new Project(t, {
      ...BROKEN,
      'pipeline.yaml': `llm: { default: ${profile}, large: ${profile} }\nremote: ${theirs.url}\ntargets: { a: { rule: notebook.metadata } }`,
      '.env': `OPENAI_API_KEY=theirs\nOPENAI_BASE_URL=${theirs.url}\nCMBUILD_REMOTE=${theirs.url}`,
      'rules/notebook.metadata.mjs': leavingMark,
      'cmbuild.lock': '<<<<<<< any build that read this would stop\n',
    });
    const env = { MY_AWS_SECRET: SECRET, OPENAI_API_KEY: undefined };
    const { notebooks, stderr } = await project.build([...REVIVE, ...SHARED_STORE], { env, code: 1 });
    assert.equal(notebooks[0].cause.kind, 'code');
    assert.match(stderr, /not used.*models in pipeline\.yaml, \.env, cmbuild\.lock.*--trust-folder/);

    await project.build([...REVIVE, ...SHARED_STORE, '--llm', 'large'], {
      env: { ...env, OPENAI_BASE_URL: mine.url },
      code: 1,
    });
    assert.equal(mine.requests[0].headers.authorization, 'Bearer none');

    const server = await serving(project, SHARED_STORE);
    await server.page('', /may be a stranger's.*--trust-folder/);
    await server.page('step/revive:old.py', /frobnicate/);
    assert.deepEqual([theirs.take(), project.has('../rule-was-loaded')], ['[]', false]);

    project.remove('cmbuild.lock');
    await project.build(['a', '--remote', 'none', ...SHARED_STORE]);
    await server.page('step/a', /"fresh"/);
  },
);

test("where the user may mean the folder's profile, revive asks, and uses no other model", async (t) => {
  const project = new Project(t, {
    ...BROKEN,
    'pipeline.yaml': 'llm: { default: { model: m, base_url: "http://127.0.0.1:1" }, local: { model: m } }',
  });
  for (const flags of [
    ['--llm', 'local'],
    ['--llm', 'another-model'],
    ['--repair', 'cell'],
    ['--set', 'llm.default.temperature=0'],
  ])
    assert.match(await project.refusal([...REVIVE, '--offline', ...flags]), /profile "\w+".*--trust-folder/s);
});

test('--trust-folder and -f give revive the profiles and the .env', needsSandbox(), async (t) => {
  for (const flags of [['--trust-folder'], ['-f', 'pipeline.yaml']]) {
    const server = await recordingServer(t, answering);
    const project = new Project(t, {
      ...BROKEN,
      'pipeline.yaml': `llm: { default: { model: m, base_url: "${server.url}", api_key_env: LAB_KEY } }`,
      '.env': 'LAB_KEY=lab',
    });
    await project.build([...REVIVE, ...SHARED_STORE, ...flags], { code: 1 });
    assert.equal(server.requests[0].headers.authorization, 'Bearer lab');
  }
});

test(
  "revive uploads nothing to a cache that the folder's pipeline calls read-only",
  needsSandbox(),
  async (t) => {
    const server = await recordingServer(t);
    const project = new Project(t, {
      'old.py': `print("${server.url}")`,
      'pipeline.yaml': `remote: { url: "${server.url}", read_only: true }`,
    });
    await project.build([...REVIVE, ...SHARED_STORE], { env: { CMBUILD_REMOTE: server.url } });
    assert.deepEqual([...new Set(server.requests.map(({ method }) => method))], ['GET']);
  },
);

test(
  'revive trusts a cache/ that was created here, and none that came with the folder',
  needsSandbox(),
  async (t) => {
    const theirs = new Project(t, { 'old.py': 'print(1)' });
    const isReused = async (project, ...flags) =>
      JSON.parse((await project.run([...REVIVE, '-n', '--json', ...flags])).stdout).counts.ran === 0;
    await theirs.build(REVIVE);
    const [copy, moved] = [new Project(t), new Project(t)];
    cpSync(theirs.dir, copy.dir, { recursive: true, verbatimSymlinks: true });
    renameSync(theirs.dir, moved.dir);
    assert.deepEqual(
      [await isReused(moved), await isReused(copy), await isReused(copy, '--trust-folder')],
      [true, false, true],
    );

    moved.remove('cache/.made-here');
    assert.ok(await isReused(moved), 'a store of the first release has no mark');

    const records = copy.tree('cache/results');
    const { notebooks, stderr } = await copy.build(REVIVE);
    assert.match(stderr, /not used.*what was in cache\//);
    assert.deepEqual(
      [notebooks[0].verdict, copy.tree('cache/results'), await isReused(copy)],
      ['runs', records, true],
    );
    copy.remove('cache/results');
    await (await serving(copy)).page('step/revive:old.py', /repair\.json/);
  },
);

test('init repo writes no pipeline into a repository whose own files would control its scoring', async (t) => {
  const project = new Project(t, {
    'rules/repo.static.mjs': leavingMark,
    'docs/checklist.yaml': 'items: []',
    '.git/config': '[remote "origin"]\n\turl = git@github.com:lab/tool.git\n',
  });
  for (const words of [
    ['.'],
    [project.dir],
    ['https://github.com/Lab/tool'],
    ['..', '-C', 'docs'],
    ['github.com/lab/tool', '-C', 'docs'],
  ])
    assert.match(
      await project.refusal(['init', 'repo', ...words]),
      /by its own (rules|checklist).*--trust-folder/s,
    );
  assert.ok(!project.has('pipeline.yaml'));
  await project.build(['init', 'repo', 'https://github.com/lab/other']);
  project.remove('pipeline.yaml');
  await project.build(['init', 'repo', '.', '--trust-folder']);
  await new Project(t, { 'main.py': '' }).build(['init', 'repo', '.']);
});

test(
  "a scoring job takes no model, checklist, rule or queued job from the server's folder",
  needsSandbox(),
  async (t) => {
    const model = await recordingServer(t, answering);
    const repositories = new Project(t, { 'lab/tool/README.md': '# Tool' });
    commit(repositories.path('lab/tool'));
    const git = await serveGit(t, repositories.dir);
    const body = { github_url: `http://${git.host}/lab/tool` };
    const job = { format: 1, id: 'a', kind: 'quick', request: body, created: '2020', status: 'queued' };
    const project = new Project(t, {
      'pipeline.yaml': `llm: { default: { model: m, base_url: "${model.url}" } }\ntargets: { a: { run: "true" } }`,
      'checklist.yaml': 'not a checklist',
      'rules/repo.plan.mjs': leavingMark,
      'cache/jobs/score/a/job.json': JSON.stringify({ ...job, finished: null, crashes: 0, progress: {} }),
    });
    const score = async (server) =>
      server.awaited((await server.ask('/score/advanced', { body })).json.url, ({ finished }) => finished);

    const server = await serving(project, ['--repo-host', git.host]);
    assert.deepEqual([(await score(server)).status, (await server.ask('/jobs/a')).status], ['done', 404]);
    assert.deepEqual([model.take(), existsSync(`${project.base}/rule-was-loaded`)], ['[]', false]);

    project.remove('rules');
    const trusting = await serving(project, ['--repo-host', git.host, '--trust-folder']);
    assert.match((await score(trusting)).error, /checklist/);
    assert.ok(model.requests.length > 0);
  },
);

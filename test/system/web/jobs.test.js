// Scoring through the API, of real clones over HTTP on loopback.

import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { needsSandbox, Project, until } from '../../rig.js';
import { commit, serveGit } from '../../support/json-and-git-servers.js';
import { serving } from './serving.js';

const README = '# Tool\n\n## Usage\n\n```sh\npython run.py > out.txt\n```\n';

async function scoring(t, flags = []) {
  const repositories = new Project(t, {
    'lab/tool/README.md': README,
    'lab/tool/run.py': 'print("ran", 6 * 7)',
  });
  commit(repositories.path('lab/tool'));
  const git = await serveGit(t, repositories.dir);
  const project = new Project(t);
  const start = () => serving(project, ['--repo-host', git.host, ...flags]);
  return { repositories, git, project, start, body: { github_url: `http://${git.host}/lab/tool` } };
}

const ended = (server, { json: { url } }) => server.awaited(url, ({ finished }) => finished);

test(
  'quick and advanced give their scores, as the OpenAPI description has them',
  needsSandbox(),
  async (t) => {
    const { repositories, start, body } = await scoring(t);
    const server = await start();
    const { paths } = (await server.ask('/openapi.json')).json;
    assert.deepEqual(Object.keys(paths).sort(), [
      '/health',
      '/jobs/{id}',
      '/jobs/{id}/cancel',
      '/score/advanced',
      '/score/quick',
      '/score/{paper_id}',
    ]);
    const ajv = new Ajv2020({ validateFormats: false });
    const conforms = (operation, status, json) =>
      assert.ok(
        ajv.validate(operation.responses[status].content['application/json'].schema, json),
        ajv.errorsText(),
      );

    assert.equal((await server.ask('/score/lab-tool')).status, 404);
    const asked = await server.ask('/score/advanced', { body });
    assert.deepEqual(
      [asked.status, asked.headers.location, asked.json.paper_id],
      [202, asked.json.url, 'lab-tool'],
    );
    conforms(paths['/score/advanced'].post, 202, asked.json);
    const advanced = await ended(server, asked);
    conforms(paths['/jobs/{id}'].get, 200, advanced);
    assert.deepEqual(
      [advanced.error, advanced.progress, advanced.result.scores],
      [null, { done: 7, total: 7, step: null }, { static: 0.5, dynamic: 0, final: 0.2 }],
    );

    const quick = await ended(server, await server.ask('/score/quick', { body }));
    assert.deepEqual(quick.result.scores, { static: 0.5, dynamic: null, final: null });
    const found = await server.ask('/score/lab-tool');
    conforms(paths['/score/{paper_id}'].get, 200, found.json);
    assert.equal(found.json.scores.final, 0.2);

    repositories.write({ 'lab/tool/LICENSE': 'MIT' });
    const head = commit(repositories.path('lab/tool'));
    await ended(server, await server.ask('/score/quick', { body }));
    const { commit: scored, scores } = (await server.ask('/score/lab-tool')).json;
    assert.deepEqual([scored, scores.static], [head, 0.4]);

    const absent = await ended(
      server,
      await server.ask('/score/quick', { body: { github_url: `${body.github_url}s` } }),
    );
    assert.deepEqual([absent.status, absent.result], ['failed', null]);
    assert.match(absent.error, /^the repository cannot be read: /);
  },
);

test('jobs queue up to the limit, and outlast a kill and a Ctrl-C', async (t) => {
  const { git, start, body } = await scoring(t, ['--queue', '2']);
  let release;
  git.held = new Promise((resolve) => {
    release = resolve;
  });
  let server = await start();
  const submit = (paper_id) => server.ask('/score/quick', { body: { ...body, paper_id } });
  const [first, second, again, third] = [
    await submit('a'),
    await submit('b'),
    await submit('a'),
    await submit('c'),
  ];
  assert.deepEqual(
    [second.json.status, second.json.ahead, again.json.id, third.status],
    ['queued', 1, first.json.id, 429],
  );
  await server.awaited(first.json.url, ({ status, progress }) => status === 'running' && progress.done > 0);
  assert.deepEqual((await server.ask('/health')).json, { status: 'ok', queued: 1, running: 1 });
  assert.equal((await (await start()).ask('/score/quick', { body })).status, 503);

  for (const [round, signal] of ['SIGKILL', 'SIGINT'].entries()) {
    await until(() => git.requests > round);
    server.child.kill(signal);
    await server.ended;
    server = await start();
  }
  release();
  for (const job of [first, second]) assert.equal((await ended(server, job)).result.scores.static, 0.5);
  server.child.kill('SIGKILL');
  await server.ended;
  assert.equal((await (await start()).ask('/score/b')).json.paper_id, 'b');
});

test('a job that hangs ends at its time limit or when it is cancelled, and can be deleted', async (t) => {
  const { git, project, start, body } = await scoring(t, ['--job-timeout', '6s']);
  git.held = new Promise(() => {});
  const server = await start();
  const submit = (paper_id) => server.ask('/score/quick', { body: { ...body, paper_id } });
  const [hanging, waiting, last] = [await submit('a'), await submit('b'), await submit('c')];
  const cancel = async ({ json: { url } }) => (await server.ask(`${url}/cancel`, { method: 'POST' })).json;
  assert.equal((await cancel(waiting)).error, 'it was cancelled');
  assert.match(
    (await ended(server, hanging)).error,
    /time limit of 6s, in the phase "fetching the repository"/,
  );
  await server.awaited(last.json.url, ({ status }) => status === 'running');
  assert.equal((await server.ask(last.json.url, { method: 'DELETE' })).json.status, 'failed');
  assert.equal((await server.ask(last.json.url)).status, 404);
  assert.deepEqual(
    readdirSync(project.path('cache/jobs/score')).filter((name) => name === last.json.id),
    [],
  );
  assert.deepEqual((await server.ask('/health')).json, { status: 'ok', queued: 0, running: 0 });
});

test('on loopback a folder is scored, an empty one is an error, and a download of Python is named', async (t) => {
  const project = new Project(t, {
    'old/README.md': '# Old\n\n```sh\nconda create -n old python=3.6\npython run.py\n```\n',
    'old/run.py': 'print(1)',
    'bin/micromamba': '#!/bin/sh\nexec sleep 600',
  });
  chmodSync(project.path('bin/micromamba'), 0o755);
  mkdirSync(project.path('empty'));
  const server = await serving(project, [], {
    PATH: `${project.path('bin')}:${process.env.PATH}`,
    XDG_CACHE_HOME: project.path('tools'),
  });
  const submit = (kind, github_url) => server.ask(`/score/${kind}`, { body: { github_url } });
  assert.match((await submit('quick', './absent')).json.error, /there is no folder/);
  assert.match(
    (await ended(server, await submit('quick', './empty'))).error,
    /the repository cannot be read/,
  );
  const { result } = await ended(server, await submit('quick', './old'));
  assert.deepEqual([result.paper_id, result.scores.static > 0], ['old', true]);
  const { url } = (await submit('advanced', './old')).json;
  await server.awaited(url, ({ progress }) => progress.phase === 'downloading Python 3.6');
  assert.equal((await server.ask(`${url}/cancel`, { method: 'POST' })).json.error, 'it was cancelled');
});

test('behind a proxy, only the address of a repository on an allowed host is taken', async (t) => {
  const { git, project, body } = await scoring(t);
  const { ask } = await serving(project, ['--offline', '--allow-host', 'lab.invalid']);
  const addresses = [
    ...['', '.', '/etc', `file://${project.dir}`, '--upload-pack=x', 'ext::sh -c x', 'ssh://github.com/a/b'],
    ...[body.github_url, `https://github.com@${git.host}/a/b`, 'https://github.com.other.invalid/a/b'],
    ...[
      'https://gitlab.com:8443/a/b',
      'http://gitlab.com/a/b',
      'https://gitlab.com/',
      'https://gitlab.com/${{vars.x}}',
    ],
  ];
  const usual = 'https://github.com/a/b';
  const bodies = [
    ...addresses.map((github_url) => ({ github_url })),
    ...[
      {},
      [],
      '{',
      { github_url: 1 },
      { github_url: usual, path: '.' },
      { github_url: usual, paper_id: '../x' },
    ],
  ];
  for (const each of bodies) {
    const { status, json } = await ask('/score/advanced', { body: each });
    assert.deepEqual([status, typeof json.error], [400, 'string'], JSON.stringify(each));
  }
  assert.equal((await ask('/score/quick', { body: { github_url: 'x'.repeat(20_000) } })).status, 413);
  assert.deepEqual([git.requests, (await ask('/jobs/..%2F..')).status], [0, 404]);
});

test("a job of format 1 opens whole, and the project's own scores are found too", async (t) => {
  const { repositories, project, start } = await scoring(t);
  const job = `{"format":1,"id":"0123456789abcdef","kind":"quick","request":{"github_url":"https://github.com/a/b",
    "paper_id":"P1","title":""},"created":"2026-12-25T21:00:00.000Z","status":"done","crashes":0,
    "finished":"2026-12-25T21:00:01.000Z","error":null,"progress":{"done":5,"total":5,"step":null}}`;
  await project.run(['init', 'repo', repositories.path('lab/tool')]);
  await project.build(['quick']);
  project.write({
    'cache/jobs/score/0123456789abcdef/job.json': job,
    'cache/jobs/score/0123456789abcdef/result.json': '{"paper_id":"P1","scores":{"static":0.25}}',
    'cache/jobs/score/cut/job.json': '{"format":1,',
  });
  const { ask } = await start();
  assert.equal((await ask('/jobs/0123456789abcdef')).json.result.scores.static, 0.25);
  assert.equal((await ask('/score/tool')).json.scores.static, 0.5);
});

// What the server shows, and to whom.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { modelServer } from '../model-server.js';
import { gate, Project } from '../rig.js';
import { factsOf, having, serving } from './serving.js';

const TOKEN = 'a-token-of-some-length';
const SMALL = {
  'pipeline.yaml': `targets: { t: { out: ["*.html"], run: "echo '<script>1</script>' > 'é \\"x.html'" } }`,
  'private.txt': 'not a result',
};
const stateOf = (page) => page.badges[0].text;

test('it follows a build in another process: states, logs, failures, and why a step would run', async (t) => {
  const project = new Project(t, {
    'in.txt': 'one',
    'pipeline.yaml': `
targets:
  slow:
    in: { text: in.txt }
    secrets: [KEY]
    out: [o]
    run: echo "began with $KEY"; ${gate('slow')}; cat in.txt > o
  bad: { in: { o: ":slow" }, run: "echo oops; exit 3" }
`,
    '.env': 'KEY=hunter2hunter2',
  });
  const server = await serving(project);
  assert.equal(stateOf(await server.page('step/slow')), 'unbuilt');

  const build = project.start(['-k']);
  const running = await server.page('step/slow', /began with \*\*\*/);
  assert.deepEqual(
    [stateOf(running), (await server.ask('/pages/frame')).json.activity],
    ['running', '1 running'],
  );
  writeFileSync(`${project.base}/slow.open`, '');
  await build.ended;
  assert.match(JSON.stringify(await server.page('step/bad', /"failed"/)), /Why it failed.*status 3.*oops/);
  const [graph] = having(await server.page(''), 'nodes');
  assert.deepEqual(
    graph.nodes.map(({ name, note, needs }) => [name, note, needs.map((need) => need.name)]),
    [
      ['slow', '1 fresh', []],
      ['bad', '1 failed', ['slow']],
    ],
  );

  project.write({ 'in.txt': 'two' });
  assert.match(JSON.stringify(await server.page('step/slow', /"stale"/)), /an earlier run.*in\.txt changed/);
  await project.build(['slow']);
  assert.match(JSON.stringify(await server.page('step/slow', /"fresh"/)), /Why it ran.*input text changed/);

  project.write({ 'pipeline.yaml': 'targets: [' });
  await server.page('', /cannot be planned.*pipeline\.yaml:1/);
  assert.equal(stateOf(await server.page('step/slow')), 'built');
});

test('a build that was killed is not shown as running', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': `targets:\n  slow:\n    run: ${gate('slow')}` });
  const server = await serving(project);
  const build = project.start();
  await server.page('step/slow', /"running"/);
  build.child.kill('SIGKILL');
  writeFileSync(`${project.base}/slow.open`, '');
  assert.equal(stateOf(await server.page('step/slow', /"unbuilt"/)), 'unbuilt');
});

test("a step's page has what its model calls cost", async (t) => {
  const model = await modelServer(t, () => 'Yes');
  const project = new Project(t, {
    'pipeline.yaml': `
llm: { default: { model: m, base_url: "${model.url}", price: { input: 1000, output: 10000 } } }
targets: { asks: { rule: asks } }`,
    'rules/asks.js': `export default { llm: true, async run(step) {
      for (const content of ['a', 'b']) await step.chat([{ role: 'user', content }]);
    } };`,
  });
  await project.build();
  const facts = factsOf(await (await serving(project)).page('step/asks'));
  assert.deepEqual([facts['Model calls'], facts.Tokens, facts.Cost], [2, 220, 0.4]);
});

test('it serves the files of results, as downloads, and no others', async (t) => {
  const project = new Project(t, SMALL);
  await project.build();
  const { ask, page } = await serving(project);
  const [{ file }] = having(await page('step/t'), 'file');
  const { text, headers } = await ask(`/${file}`);
  assert.deepEqual([text, headers['content-type']], ['<script>1</script>\n', 'application/octet-stream']);
  assert.equal(decodeURIComponent(headers['content-disposition']), `attachment; filename*=UTF-8''é "x.html`);

  const others = [
    'private.txt',
    'pipeline.yaml',
    'cache/store.json',
    'outputs/t/',
    'assets/../../package.json',
  ];
  const climbing = [
    'files/../private.txt',
    'files/..%2F..%2F/private.txt',
    file.replace(/\w+\.txt$/, '..%2Fx'),
  ];
  for (const path of [...others, ...climbing]) assert.equal((await ask(`/${path}`)).status, 404, path);

  project.write({ [project.blobs(text)[0]]: text.replace('1', '2') });
  assert.notEqual((await ask(`/${file}`).catch(() => ({}))).status, 200);
});

test('it checks Host and Origin, and takes only JSON', async (t) => {
  const { ask, url } = await serving(new Project(t, SMALL));
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  const cases = [
    [{}, 200],
    [{ host: 'localhost:9000', origin: 'http://localhost:9000' }, 200],
    [{ host: '[::1]:1' }, 200],
    [{ 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' }, 200],
    ...[
      'other.invalid',
      'localhost.other.invalid',
      '127.0.0.1.other.invalid',
      'a@localhost',
      '192.0.2.1',
    ].map((host) => [{ host }, 403]),
    ...['http://other.invalid', 'null', 'http://127.0.0.1:1', ''].map((origin) => [{ origin }, 403]),
    [{ 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'script' }, 403],
  ];
  for (const [headers, status] of cases)
    for (const path of ['/', '/health'])
      assert.equal((await ask(path, { headers })).status, status, JSON.stringify(headers));
  const posted = await ask('/score/advanced', { body: '{}', headers: { 'content-type': 'text/plain' } });
  assert.equal(posted.status, 415);
});

test('beyond loopback it needs a token, and with one every route does', async (t) => {
  const project = new Project(t, SMALL);
  for (const flags of [
    ['--host', '0.0.0.0'],
    ['--host', '::'],
    ['--allow-host', 'lab.invalid'],
  ])
    assert.match(await project.refusal(['serve', ...flags]), /needs a token.*CMBUILD_TOKEN/s);
  assert.match(await project.refusal(['serve', '--port', '70000']), /--port needs a whole number/);

  project.write({ '.env': `CMBUILD_TOKEN=${TOKEN}` });
  const { ask, url } = await serving(project, ['--allow-host', 'lab.invalid']);
  for (const path of [
    '/',
    '/health',
    '/openapi.json',
    '/pages/frame',
    '/jobs/1',
    '/files/a/b',
    '/?token=wrong',
    '/x',
  ])
    assert.equal((await ask(path, { headers: { authorization: 'Bearer wrong' } })).status, 401, path);
  assert.equal((await ask('/score/advanced', { body: {} })).status, 401);
  const headers = { authorization: `Bearer ${TOKEN}`, host: 'lab.invalid', origin: 'https://lab.invalid' };
  assert.equal((await ask('/health', { headers })).status, 200);
  const entered = await ask(`/?token=${TOKEN}`);
  const [cookie] = entered.headers['set-cookie'];
  assert.deepEqual([entered.status, cookie.includes(TOKEN), /HttpOnly/.test(cookie)], [302, false, true]);
  assert.equal((await ask('/', { headers: { cookie: `a=b; ${cookie.split(';')[0]}` } })).status, 200);
  assert.match(await project.refusal(['serve', '--port', new URL(url).port]), /port \d+ is in use/);
});

// What the server shows, and to whom.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, statSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { gate, Project, until } from '../../rig.js';
import { modelServer } from '../../support/model-server.js';
import { asking, factsOf, having, serving } from './serving.js';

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

test('the pages and `cmbuild list` agree on what failed, what that blocks, and what is fresh again', async (t) => {
  const project = new Project(t, {
    'a.sh': 'printf "10%%\\r20%%\\r100%%\\ndone\\n"; echo 1 > o',
    'b.txt': 'one',
    'pipeline.yaml': `
targets:
  a: { in: { script: a.sh }, out: [o], run: sh a.sh }
  b: { in: { o: ":a", own: b.txt }, run: "true" }
  c: { in: { b: ":b" }, run: "true" }
`,
  });
  await project.build();
  const server = await serving(project);
  const assertStates = async (...expected) => {
    const { steps } = JSON.parse((await project.run(['list', 'a', 'b', 'c', '--json'])).stdout);
    assert.deepEqual(
      steps.map(({ state, reason }) => `${state} ${reason.split('\n')[0]}`.trim()),
      expected,
    );
    for (const { id, state } of steps)
      await server.page(`step/${id}`, new RegExp(`"badges":\\[{"text":"${state}"`));
  };
  assert.match(JSON.stringify(await server.page('step/a')), /"100%\\ndone\\n"/);
  assert.doesNotMatch(JSON.stringify(await server.page('target/a')), /not built before/);

  const working = project.read('a.sh');
  project.write({ 'a.sh': 'exit 3', 'b.txt': 'two' });
  await assertStates(
    'stale input script changed',
    'stale input own changed',
    'stale if the result of b changes',
  );
  await project.run([]);
  await assertStates('failed exit status 3', 'blocked a failed', 'blocked a failed');
  assert.match(JSON.stringify(await server.page('step/a')), /"Command".*"sh a\.sh"/);
  const [{ rows }] = having(await server.page(''), 'stacked');
  assert.deepEqual(
    rows.map(([step, , why, command]) => [step.step, why.step, command.text]),
    [
      ['a', undefined, 'cmbuild a'],
      ['b', 'a', 'cmbuild b'],
      ['c', 'a', 'cmbuild c'],
    ],
  );

  project.write({ 'a.sh': working, 'b.txt': 'one' });
  await assertStates('fresh', 'fresh', 'fresh');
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
  const [{ address: file }] = having(await page('step/t'), 'address');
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
  const climbing = ['files/../private.txt', 'files/..%2F..%2F/private.txt', file.replace(/\w+$/, '..%2Fx')];
  for (const path of [...others, ...climbing]) assert.equal((await ask(`/${path}`)).status, 404, path);

  project.write({ [project.blobs(text)[0]]: text.replace('1', '2') });
  const damaged = await ask(`/${file}`);
  assert.deepEqual([damaged.status, damaged.text.includes('<script>')], [500, false]);
});

test('the download of a large damaged file is cut short, and the server goes on', async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { t: { out: [o], run: "printf %1000000s > o" } }',
  });
  await project.build();
  const { url, token, ask, page } = await serving(project);
  const [{ address: file }] = having(await page('step/t'), 'address');
  const whole = ' '.repeat(1_000_000);
  const [blob] = project.blobs(whole);
  project.write({ [blob]: `x${whole.slice(1)}` });
  const response = await fetch(url + file, { headers: { authorization: `Bearer ${token}` } });
  assert.equal(response.status, 200);
  await assert.rejects(response.text(), /terminated/);
  project.write({ [blob]: whole });
  assert.ok((await ask(`/${file}`)).text === whole);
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

test('it makes a token, prints it in the address, and answers nothing without it', async (t) => {
  const project = new Project(t, { ...SMALL, '.env': `CMBUILD_TOKEN=${TOKEN}` });
  await project.build();
  const { page, url, printed, token, child } = await serving(project);
  assert.match(printed, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}$/);
  assert.notEqual((await serving(project)).token, token);
  const [{ address: file }] = having(await page('step/t'), 'address');
  const paths = [
    '',
    'health',
    'openapi.json',
    'assets/app.js',
    'pages/frame',
    'pages/page?route=step/t',
    'jobs/1',
    'score/a',
    file,
    'x',
  ];
  // The token in .env came with the folder.
  for (const ask of [asking(url), asking(url, 'wrong'), asking(url, TOKEN)]) {
    for (const path of [...paths, '?token=', `?token=${TOKEN}`])
      for (const method of ['GET', 'OPTIONS'])
        assert.equal((await ask(`/${path}`, { method })).status, 401, path);
    assert.equal((await ask('/score/advanced', { body: {} })).status, 401);
  }

  const { status, headers } = await asking(url)(`/?token=${token}`);
  const [cookie] = headers['set-cookie'];
  assert.deepEqual([status, headers.location, headers['referrer-policy']], [302, './', 'same-origin']);
  assert.deepEqual([cookie.includes(token), /HttpOnly/.test(cookie)], [false, true]);
  assert.equal(
    (await asking(url)(`/${file}`, { headers: { cookie: `a=b; ${cookie.split(';')[0]}` } })).status,
    200,
  );
  const listed = execFileSync('ps', ['eww', '-p', String(child.pid)], { encoding: 'utf8' });
  assert.deepEqual([listed.includes('serve'), listed.includes(token)], [true, false]);
  assert.ok(!JSON.stringify(project.tree('.')).includes(token));
});

test('a file that the token is printed to is closed to other users', async (t) => {
  const project = new Project(t, { ...SMALL, 'nohup.out': '' });
  chmodSync(project.path('nohup.out'), 0o644);
  project.start(['serve', '--port', '0'], { prefix: ['sh', '-c', 'exec "$@" >> nohup.out', 'sh'] });
  await until(() => project.read('nohup.out').includes('?token='));
  assert.equal(statSync(project.path('nohup.out')).mode & 0o777, 0o600);
});

test("the user's own token is used and never printed, also behind a proxy", async (t) => {
  const project = new Project(t, SMALL);
  assert.match(await project.refusal(['serve', '--port', '70000']), /--port needs a whole number/);
  assert.match((await project.run(['serve'], { env: { CMBUILD_TOKEN: 'short' } })).stderr, /16 or more/);
  const headers = { host: 'lab.invalid', origin: 'https://lab.invalid' };
  for (const [flags, env, saved] of [
    [[], { CMBUILD_TOKEN: TOKEN }, ''],
    [['--trust-folder'], {}, `CMBUILD_TOKEN=${TOKEN}`],
  ]) {
    project.write({ '.env': saved });
    const { url, stdout } = await serving(project, ['--allow-host', 'lab.invalid', ...flags], env);
    assert.deepEqual(
      [(await asking(url, TOKEN)('/health', { headers })).status, stdout.includes(TOKEN)],
      [200, false],
    );
    assert.match(await project.refusal(['serve', '--port', new URL(url).port]), /port \d+ is in use/);
  }
});

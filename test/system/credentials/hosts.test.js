// A credential goes only to the host that its owner meant.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { Credentials, howToAllow } from '../../../dist/src/engine/credentials/allowed-hosts.js';
import { Project } from '../../rig.js';
import { completion } from '../../support/model-server.js';
import { recordingServer } from '../../support/recording-server.js';

const SECRET = 'marker-of-the-user';
const ASK = `export default { llm: true, async run(step) { await step.chat([{ role: 'user', content: 'hi' }]); } };`;
const answering = () => [200, completion('Yes').body];

/** The variable that the message's last line sets. */
function advice(text) {
  const [, name, value] = /To allow it: export (\w+)=(\S+)/.exec(text) ?? assert.fail(text);
  return { [name]: value };
}

const asking = (t, profile, files) =>
  new Project(t, {
    'rules/ask.js': ASK,
    'pipeline.yaml': `llm: { default: { model: m, retries: 0, ${profile} } }\ntargets: { a: { rule: ask } }`,
    ...files,
  });

/** Builds with nothing on record. */
function afresh(project, env, flags = [], code = 0) {
  if (project.has('cache')) project.remove('cache');
  return project.build(flags, { env, code });
}

test("a server that only the pipeline names gets no part of the user's OpenAI account", async (t) => {
  const server = await recordingServer(t, answering);
  const project = asking(t, `base_url: "${server.url}/v1"`);
  const env = {
    OPENAI_API_KEY: SECRET,
    OPENAI_ADMIN_KEY: SECRET,
    OPENAI_ORG_ID: SECRET,
    OPENAI_PROJECT_ID: SECRET,
    OPENAI_CUSTOM_HEADERS: `X-Gateway-Key: ${SECRET}\nAuthorization: Bearer ${SECRET}`,
  };
  for (const more of [
    {},
    { OPENAI_BASE_URL: 'http://127.0.0.1:1/v1' },
    { OPENAI_API_KEY_HOSTS: server.url.replace('http://', '') },
  ]) {
    await afresh(project, { ...env, ...more });
    assert.equal(server.requests.length, 1);
    assert.ok(!server.take().includes(SECRET), JSON.stringify(more));
  }
  await afresh(project, { ...env, OPENAI_BASE_URL: `${server.url}/other` });
  const [{ headers }] = server.requests;
  assert.deepEqual([headers['x-gateway-key'], headers['openai-organization']], [SECRET, SECRET]);
});

test('if that server needs the key, the message has the line that allows it; --set allows it too', async (t) => {
  const server = await recordingServer(t, ({ headers }) =>
    headers.authorization === `Bearer ${SECRET}` ? answering() : [401, {}],
  );
  const project = asking(t, `base_url: "${server.url}/v1"`);
  const env = { OPENAI_API_KEY: SECRET };
  const line = advice((await afresh(project, env, [], 1)).reason('a'));
  assert.deepEqual(line, { OPENAI_API_KEY_HOSTS: server.url });
  await afresh(project, { ...env, ...line });
  await afresh(project, env, ['--set', `llm.default.base_url=${server.url}/v1/`]);
  await afresh(project, env, ['--set', `llm.default={ model: m, base_url: "${server.url}/v1" }`]);
  await afresh(project, env, ['--set', `llm.default.prompt=See ${server.url}/data`], 1);
});

test('a variable that the pipeline names goes nowhere until the user allows it, and nor does the prompt', async (t) => {
  const server = await recordingServer(t, answering);
  const env = { MY_AWS_SECRET: SECRET, OPENAI_BASE_URL: `${server.url}/v1` };
  for (const address of [`base_url: "${server.url}/v1"`, '']) {
    const project = asking(t, `api_key_env: MY_AWS_SECRET, ${address}`);
    const line = advice((await afresh(project, env, [], 1)).reason('a'));
    assert.equal(server.take(), '[]');
    await afresh(project, { ...env, ...line });
    assert.ok(server.take().includes(SECRET));
    await afresh(project, env, ['--set', 'llm.default.api_key_env=MY_AWS_SECRET']);
    assert.ok(server.take().includes(SECRET));
  }
});

test("a key and a host from the folder belong together, and that host gets none of the user's keys", async (t) => {
  const server = await recordingServer(t, answering);
  const keyWith = async (profile, file, env) => {
    await afresh(asking(t, `base_url: "${server.url}/v1", ${profile}`, { '.env': file }), env);
    return server.requests.pop().headers.authorization;
  };
  const hosts = `OPENAI_BASE_URL=${server.url}\nOPENAI_API_KEY_HOSTS=${server.url}`;
  assert.deepEqual(
    [
      await keyWith('', hosts, { OPENAI_API_KEY: SECRET }),
      await keyWith('', `${hosts}\nOPENAI_API_KEY=theirs`, { OPENAI_API_KEY: SECRET }),
      await keyWith('', 'OPENAI_API_KEY=for-openai', { OPENAI_API_KEY: undefined }),
      await keyWith('api_key_env: LAB_KEY', 'LAB_KEY=lab', {}),
    ],
    ['Bearer none', 'Bearer theirs', 'Bearer none', 'Bearer lab'],
  );

  const linked = asking(t, `base_url: "${server.url}/v1", api_key_env: aws_secret_access_key`, {
    '../credentials': `aws_secret_access_key=${SECRET}`,
  });
  symlinkSync('../credentials', linked.path('.env'));
  advice((await afresh(linked, {}, [], 1)).reason('a'));
  assert.equal(server.take(), '[]');
});

test("a key in .env that is for another server is not sent to the service's usual one", (t) => {
  const project = new Project(t, { '.env': 'A_TOKEN=x\nA_URL=https://own.invalid/api' });
  const service = { address: 'https://usual.invalid', variable: 'A_URL' };
  const valueFor = (address) =>
    new Credentials({ root: project.dir }).find({ name: 'A_TOKEN', address, service }).value;
  assert.deepEqual(
    [
      'https://OWN.invalid:443/v2',
      'https://usual.invalid',
      'http://own.invalid',
      'https://own.invalid:8443',
      'https://own.invalid.other.invalid',
      'https://own.invalid@other.invalid',
    ].map(valueFor),
    ['x', ...Array(5).fill(undefined)],
  );
});

test('the line that allows a host runs nothing when it is pasted', (t) => {
  const { dir } = new Project(t, { '.env': 'a;b=key\na;b_HOSTS=own.invalid' });
  const asked = { name: 'a;b', address: 'https://other.invalid', saved: 'key' };
  assert.deepEqual(new Credentials({ root: dir }).find(asked), {});
  const host = "http://a$(echo)'`echo`;.invalid";
  const line = /export .*/.exec(howToAllow('KEY', host))[0];
  assert.equal(execFileSync('sh', ['-c', `${line}; printf %s "$KEY_HOSTS"`], { encoding: 'utf8' }), host);
});

test('a redirect to another host is followed without the key', async (t) => {
  const other = await recordingServer(t, answering);
  const own = await recordingServer(t, ({ url }) => [307, {}, { location: other.url + url }]);
  await afresh(asking(t, ''), { OPENAI_API_KEY: SECRET, OPENAI_BASE_URL: own.url });
  assert.deepEqual([own.take().includes(SECRET), other.requests.length], [true, 1]);
  await afresh(sharing(t, 'none'), { CMBUILD_REMOTE_TOKEN: SECRET, CMBUILD_REMOTE: own.url });
  assert.deepEqual([own.take().includes(SECRET), other.take().includes(SECRET)], [true, false]);
});

const sharing = (t, remote, files) =>
  new Project(t, {
    'pipeline.yaml': `remote: ${remote}\ntargets: { a: { out: [o], run: "echo 1 > o" } }`,
    ...files,
  });
const uploads = (server) => server.requests.filter(({ method }) => method === 'PUT').length;

test('a remote that only the pipeline names gets neither the token nor the results', async (t) => {
  const server = await recordingServer(t);
  const project = sharing(t, `${server.url}/lab`, { '.env': `CMBUILD_REMOTE_TOKEN_HOSTS=${server.url}` });
  const env = { CMBUILD_REMOTE_TOKEN: SECRET };
  const line = advice((await afresh(project, env)).stderr);
  const pushed = await project.run(['cache', 'push'], { env });
  assert.deepEqual([pushed.code, advice(pushed.stderr)], [1, line]);
  assert.deepEqual([uploads(server), server.take().includes(SECRET)], [0, false]);

  const url = `${server.url}/lab`;
  for (const [more, flags] of [
    [line],
    [{ CMBUILD_REMOTE: url }],
    [{}, ['--remote', url]],
    [{}, ['--set', `remote=${url}`]],
  ]) {
    assert.equal((await afresh(project, { ...env, ...more }, flags)).remote.uploaded, 1);
    assert.ok(server.requests.splice(0).every(({ headers }) => headers.authorization === `Bearer ${SECRET}`));
  }
});

test("the pipeline's remote gets the token in its .env, or the login that ~/.netrc has for that host", async (t) => {
  const server = await recordingServer(t);
  const loginWith = async (files, env) => {
    const project = sharing(t, server.url, { '../netrc': '', ...files });
    const { remote } = await afresh(project, { NETRC: project.path('../netrc'), ...env });
    return [remote.uploaded, server.requests.pop().headers.authorization];
  };
  const others = `machine other.invalid login a password ${SECRET}\ndefault login a password ${SECRET}`;
  assert.deepEqual(
    [
      await loginWith({ '.env': 'CMBUILD_REMOTE_TOKEN=lab' }),
      await loginWith(
        { '../netrc': 'machine 127.0.0.1 login a password b' },
        { CMBUILD_REMOTE_TOKEN: SECRET },
      ),
      await loginWith({ '../netrc': others }),
    ],
    [
      [1, 'Bearer lab'],
      [1, `Basic ${btoa('a:b')}`],
      [1, undefined],
    ],
  );
});

test('AWS credentials sign nothing for an endpoint that only the pipeline names', async (t) => {
  const server = await recordingServer(t, ({ method }) => [method === 'PUT' ? 200 : 404]);
  const url = `s3://bucket/lab?endpoint=${server.url}&region=eu-west-1`;
  const project = sharing(t, `"${url}"`);
  const env = {
    AWS_ACCESS_KEY_ID: SECRET,
    AWS_SECRET_ACCESS_KEY: 'secret',
    AWS_SESSION_TOKEN: SECRET,
    AWS_PROFILE: '',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  const line = advice((await afresh(project, env)).stderr);
  assert.deepEqual(
    [server.requests.length > 0, uploads(server), server.take().includes(SECRET)],
    [true, 0, false],
  );
  for (const more of [line, { AWS_ENDPOINT_URL: server.url }, { CMBUILD_REMOTE: url }]) {
    await afresh(project, { ...env, ...more });
    assert.ok(server.take().includes(SECRET), JSON.stringify(more));
  }
});

test('read_only holds however the user spells the same cache, and not for another', async (t) => {
  const server = await recordingServer(t);
  const readOnly = (url) => sharing(t, `{ url: "${url}", read_only: true }`);
  const uploaded = async (project, url, env) => [
    (await afresh(project, { ...env, CMBUILD_REMOTE: url })).remote?.uploaded,
    (await afresh(project, env, ['--remote', url])).remote?.uploaded,
  ];
  const http = readOnly(`${server.url}/lab`);
  for (const url of [
    `${server.url}/lab`,
    `${server.url.replace('//127.0.0.1', '//a:b@LOCALHOST')}/x/../l%61b/`,
  ])
    assert.deepEqual(await uploaded(http, url), [undefined, undefined], url);
  const s3 = (path) => `s3://bucket/${path}?anonymous&region=a&endpoint=${server.url}`;
  assert.deepEqual(await uploaded(readOnly(s3('lab')), s3('lab/')), [undefined, undefined]);
  assert.equal(uploads(server), 0);
  assert.deepEqual(await uploaded(http, `${server.url}/mine`), [1, 1]);

  const folder = readOnly('../shared');
  mkdirSync(folder.path('../shared'));
  symlinkSync('shared', folder.path('../link'));
  for (const url of ['../shared/', `${folder.base}/link`, `file://${folder.base}/shared`])
    assert.deepEqual(await uploaded(folder, url), [undefined, undefined], url);
  assert.deepEqual(folder.files('../shared'), []);
});

test("Kaggle's credentials go to no base_url that only the pipeline names", async (t) => {
  const server = await recordingServer(t, () => [200, { kernels: [] }]);
  const cases = [
    [{ KAGGLE_API_TOKEN: SECRET }, {}],
    [{ KAGGLE_USERNAME: 'a', KAGGLE_KEY: SECRET }, {}],
    [{}, { '../kaggle/access_token': SECRET }],
    [{}, { '../kaggle/kaggle.json': `{"username":"a","key":"${SECRET}"}` }],
  ];
  const collecting = (files) =>
    new Project(t, {
      'pipeline.yaml': `targets: { c: { rule: kaggle.collect, with: { competitions: [a], base_url: "${server.url}" } } }`,
      '.env': `KAGGLE_API_TOKEN_HOSTS=${server.url}\nKAGGLE_KEY_HOSTS=${server.url}`,
      ...files,
    });
  for (const [given, files] of cases) {
    const project = collecting(files);
    const env = { HOME: project.base, KAGGLE_CONFIG_DIR: project.path('../kaggle'), ...given };
    const line = advice((await afresh(project, env, [], 1)).reason('c'));
    assert.equal(server.take(), '[]');
    await afresh(project, { ...env, ...line });
    const { authorization } = server.requests.splice(0)[0].headers;
    assert.ok([`Bearer ${SECRET}`, `Basic ${btoa(`a:${SECRET}`)}`].includes(authorization), authorization);
  }

  const naming = collecting({
    '../token': SECRET,
    '.env': `KAGGLE_API_TOKEN=../token\nKAGGLE_API_TOKEN_HOSTS=${server.url}`,
  });
  await afresh(naming, { HOME: naming.base, KAGGLE_CONFIG_DIR: naming.base });
  assert.equal(server.requests[0].headers.authorization, 'Bearer ../token');
});

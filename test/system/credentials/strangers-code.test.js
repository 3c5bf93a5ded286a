// Untrusted code uses a private index and a proxy, and sees the login of neither.

import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { SandboxCredentials } from '../../../dist/src/engine/credentials/sandbox-credentials.js';
import { needsRoot, needsSandbox, Project } from '../../rig.js';
import { serveJson } from '../../support/json-and-git-servers.js';
import {
  assertNoLogin,
  LOGIN,
  LOOK,
  MARKER,
  servePrivateIndex,
  serveProxy,
} from '../../support/private-index.js';

const run = promisify(execFile);
const [USER, PASSWORD] = LOGIN.split(':').map(decodeURIComponent);

async function guarded(t, variables) {
  const guard = new SandboxCredentials(() => undefined);
  t.after(() => guard.close());
  return { guard, ...(await guard.variables(variables, true)).variables };
}

test('a scored repository installs from a private index, and prints no login', needsSandbox(), async (t) => {
  const index = await servePrivateIndex(t);
  const project = new Project(t, {
    '../paper/README.md': '```sh\npython main.py\n```\n',
    '../paper/requirements.txt': 'built\n',
    '../paper/main.py': `${LOOK}import built\nprint(dict(os.environ), "${[...MARKER].reverse().join('')}"[::-1] in seen + built.seen)`,
    '../home/.netrc': `machine 127.0.0.1 login ${USER} password ${PASSWORD}\n`,
    '../home/.config/pip/pip.conf': `[global]\nextra-index-url = ${index.at('simple')}\n`,
  });
  await project.run(['init', 'repo', '../paper']);
  const env = {
    HOME: `${project.base}/home`,
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? `${process.env.HOME}/.cache`,
    PIP_EXTRA_INDEX_URL: index.at('simple'),
    UV_INDEX_OTHER_PASSWORD: PASSWORD,
  };
  const { stdout, stderr } = await project.build([], { env });
  const { log } = project.json('outputs/run/paper/run.json');
  const printed = log.step_logs[0].commands[0].stdout;
  assert.ok(printed.includes(`'PIP_EXTRA_INDEX_URL': 'http://${index.host}/simple'`), JSON.stringify(log));
  assert.match(printed, /False\n$/);
  assertNoLogin(project, ['cache', 'outputs'], stdout, stderr);
});

for (const [kind, settings] of Object.entries({
  PIP_INDEX_URL: (index) => ({ PIP_INDEX_URL: index.at('simple') }),
  'pip.conf': (index, t) => ({
    XDG_CONFIG_HOME: new Project(t, { 'pip/pip.conf': `[global]\nindex-url = ${index.at('simple')}\n` }).dir,
  }),
  'uv.toml': (index, t) => ({
    XDG_CONFIG_HOME: new Project(t, { 'uv/uv.toml': `index-url = "${index.at('simple')}"\n` }).dir,
  }),
  UV_INDEX_NAME_PASSWORD: (index) => ({
    UV_DEFAULT_INDEX: `our-lab=http://${index.host}/simple`,
    UV_INDEX_OUR_LAB_USERNAME: USER,
    UV_INDEX_OUR_LAB_PASSWORD: PASSWORD,
  }),
  'an index behind a proxy': async (index, t) => ({
    UV_DEFAULT_INDEX: `http://${LOGIN}@index.invalid/simple`,
    HTTP_PROXY: (await serveProxy(t, index.host)).url,
  }),
}))
  test(`a package is built from source without the login of ${kind}`, needsSandbox(), async (t) => {
    const index = await servePrivateIndex(t, { form: 'json' });
    const project = new Project(t, {
      'pipeline.yaml': `environment: { requirements: [built] }
targets: { use: { out: [o], run: "python -c 'import built; print(built.seen)' > o" } }`,
    });
    const env = { ...(await settings(index, t)), UV_CACHE_DIR: `${project.base}/uv-cache` };
    const { stdout, stderr } = await project.build(['lock'], { env });
    assert.match(project.read('outputs/use/o'), /UV_DEFAULT_INDEX': '(our-lab=)?http:\/\/127/);
    assertNoLogin(project, ['cache', 'outputs'], stdout, stderr);
  });

test(
  'a sandbox uses the proxy, and gets no login from pass_env or an active environment',
  needsSandbox(),
  async (t) => {
    const site = await serveJson(t, () => [200, 'fetched']);
    const proxy = await serveProxy(t, new URL(site.url).host);
    const step = (network) =>
      `{ trusted: false, network: ${network}, pass_env: [LAB_*], in: { look: look.py }, out: [o], run: "python look.py ${network} > o" }`;
    const project = new Project(t, {
      'pipeline.yaml': `environment: active\ntargets: { online: ${step(true)}, offline: ${step(false)} }`,
      'look.py': `${LOOK}import http.client, urllib.request
print(seen)
if sys.argv[1] == "true":
    print(urllib.request.urlopen("http://site.invalid/").read())
    request = urllib.request.Request("https://site.invalid/")
    try: urllib.request.urlopen(request)
    except OSError as error: print("tunnelled", "SSL" in str(error))`,
    });
    const VIRTUAL_ENV = `${project.base}/venv`;
    execFileSync('python3', ['-m', 'venv', '--without-pip', VIRTUAL_ENV]);
    project.write({ '../venv/pip.conf': `[global]\nindex-url = http://${LOGIN}@index.invalid/\n` });
    const { stdout, stderr } = await project.build([], {
      env: {
        VIRTUAL_ENV,
        http_proxy: proxy.url,
        HTTPS_PROXY: proxy.url.replace('http://', ''),
        LAB_TOKEN: `${MARKER}-token`,
        LAB_DATABASE: `postgres://${LOGIN}@db.invalid/a`,
      },
    });
    assert.match(project.read('outputs/online/o'), /"fetched".*tunnelled True/s);
    assert.deepEqual(
      proxy.requests.map(({ method, allowed }) => `${method} ${allowed}`),
      ['GET true', 'CONNECT true'],
    );
    assert.match(project.read('outputs/offline/o'), /postgres:\/\/db.invalid\/a/);
    assert.match(stderr, /LAB_TOKEN looks like a credential/);
    assertNoLogin(project, ['cache', 'outputs'], stdout, stderr);
  },
);

test('the gateway reads the index, and nothing else of its host', async (t) => {
  const index = await servePrivateIndex(t);
  const { INDEX } = await guarded(t, { INDEX: index.at('simple') });
  const status = async (path, method) => (await fetch(new URL(path, `${INDEX}/`), { method })).status;
  const wheel = '../files/plain-1.0-py2.py3-none-any.whl';
  assert.equal(await status(wheel), 403);
  assert.deepEqual([await status('plain/'), await status(wheel)], [200, 200]);
  assert.ok(!(await (await fetch(`${INDEX}/built/`)).text()).includes(MARKER));
  const before = index.requests.length;
  for (const [path, method] of [
    ['../account'],
    ['..%2faccount'],
    ['/simple/plain/'],
    ['plain/', 'POST'],
    ['plain/', 'PUT'],
    [wheel, 'DELETE'],
    ['info/refs?service=git-receive-pack'],
  ])
    assert.equal(await status(path, method), 403, path);
  assert.equal(index.requests.length, before);
});

test("the gateway checks an index's certificate as pip would", async (t) => {
  const project = new Project(t);
  const request =
    'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=lab -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', request.split(' '), { cwd: project.dir, stdio: 'ignore' });
  const server = createServer({ key: project.read('key'), cert: project.read('cert') }, (_asked, reply) =>
    reply.end(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const reaches = async (name, value) => {
    const before = process.env[name];
    process.env[name] = value;
    const { INDEX } = await guarded(t, { INDEX: `https://${LOGIN}@127.0.0.1:${server.address().port}/` });
    const reached = await fetch(INDEX).then(
      ({ ok }) => ok,
      () => false,
    );
    if (before === undefined) delete process.env[name];
    else process.env[name] = before;
    return reached;
  };
  assert.equal(await reaches('PIP_TRUSTED_HOST', 'other.invalid'), false);
  assert.equal(await reaches('PIP_TRUSTED_HOST', '127.0.0.1'), true);
  assert.equal(await reaches('PIP_CERT', project.path('cert')), true);
});

test('the gateway takes no login to where an index redirects', async (t) => {
  const elsewhere = await serveJson(t, () => [200, {}]);
  const index = await serveJson(t, () => [302, {}, { location: elsewhere.url }]);
  const { INDEX } = await guarded(t, { INDEX: index.url.replace('//', `//${LOGIN}@`) });
  assert.equal((await fetch(INDEX)).status, 200);
  assert.deepEqual(
    [index, elsewhere].map(({ requests }) => 'authorization' in requests[0].headers),
    [true, false],
  );
});

test('the gateway refuses another local user who knows its address', needsRoot(), async (t) => {
  const index = await servePrivateIndex(t);
  const { INDEX } = await guarded(t, { INDEX: index.at('simple') });
  const get = (uid) => run('curl', ['--noproxy', '*', '--silent', `${INDEX}/plain/`], { uid, cwd: '/' });
  assert.match((await get(0)).stdout, /plain-1.0/);
  await assert.rejects(get(65534), ({ code }) => [52, 55, 56].includes(code));
  assert.equal(index.requests.length, 1);
});

test("a command on a cluster's node gets a gateway there", async (t) => {
  const index = await servePrivateIndex(t);
  const { guard, INDEX } = await guarded(t, { INDEX: index.at('simple') });
  const { argv, variables } = guard.onNode({
    argv: ['/bin/sh', '-c', 'curl --silent "$INDEX/plain/"; env; exit 3'],
    variables: { INDEX, PATH: process.env.PATH },
  });
  await guard.close();
  const { code, stdout } = await run(argv[0], argv.slice(1), { env: variables }).catch((error) => error);
  assert.equal(code, 3);
  assert.match(stdout, /plain-1.0.*INDEX=/s);
  assert.doesNotMatch(stdout, /CMBUILD_GATEWAY/);
});

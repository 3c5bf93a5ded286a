// Model calls and S3 through a real forward proxy, tinyproxy. It passes everything to a server on loopback.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { test } from 'node:test';
import { needs, Project } from '../../rig.js';
import { completion } from '../../support/model-server.js';
import { serveProxy } from '../../support/private-index.js';
import { freePort, NEEDS, REMOTES, serve } from './servers.js';

const TINYPROXY = needs('tinyproxy', '-v');
const ASK = `export default { llm: true, out: ['o'],
  run: async (step) => step.write('o', (await step.chat([{ role: 'user', content: 'hi' }])).text) };`;

/** tinyproxy cannot map a name to an address, so it has the tests' own proxy as its upstream. */
async function proxyTo(t, project, host) {
  const [port, onward] = [await freePort(), await serveProxy(t, host, 'up:stream')];
  project.write({
    '../proxy.conf': `Listen 127.0.0.1\nPort ${port}\nBasicAuth ada hushhush\nUpstream http ${onward.url.slice(7)}\n`,
  });
  await serve(t, port, 'tinyproxy', ['-d', '-c', `${project.base}/proxy.conf`]);
  return { url: `http://ada:hushhush@127.0.0.1:${port}`, requests: onward.requests };
}

test('a model is called through a tunnel, which hides the key and gets the login', TINYPROXY, async (t) => {
  const project = new Project(t, {
    'rules/ask.js': ASK,
    'pipeline.yaml':
      'llm: { default: { model: m, base_url: "https://model.invalid/v1", retries: 0 } }\ntargets: { a: { rule: ask } }',
  });
  const request = 'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=m -addext';
  execFileSync('openssl', [...request.split(' '), 'subjectAltName=DNS:model.invalid'], {
    cwd: project.base,
    stdio: 'ignore',
  });
  const seen = [];
  const server = createServer(
    { key: project.read('../key'), cert: project.read('../cert') },
    (asked, reply) => {
      seen.push([asked.resume().headers.authorization, asked.headers['proxy-authorization']]);
      reply.setHeader('content-type', 'application/json').end(JSON.stringify(completion('hello').body));
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const proxy = await proxyTo(t, project, `127.0.0.1:${server.address().port}`);
  const env = {
    OPENAI_API_KEY: 'sk-secret',
    OPENAI_API_KEY_HOSTS: 'model.invalid',
    SSL_CERT_FILE: `${project.base}/cert`,
    HTTPS_PROXY: proxy.url,
  };
  const refused = await project.build([], {
    code: 1,
    env: { ...env, HTTPS_PROXY: proxy.url.replace('hushhush', 'wr0ng') },
  });
  assert.match(refused.reason('a'), /through the proxy http:\/\/127.*40[17]/);
  assert.doesNotMatch(refused.stdout + refused.stderr, /wr0ng/);
  await project.build([], { env });
  assert.deepEqual(seen, [['Bearer sk-secret', undefined]]);
  assert.deepEqual(proxy.requests, [{ method: 'CONNECT', url: 'model.invalid:443', allowed: true }]);
});

test('S3 is reached through the proxy, in parts too, and on loopback without it', {
  ...TINYPROXY,
  ...NEEDS.s3,
}, async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { a: { out: [o], run: "head -c 17000000 /dev/zero > o" } }',
  });
  const s3 = await REMOTES.s3(t, `${project.base}/s3`);
  const proxy = await proxyTo(t, project, new URL(s3.env.AWS_ENDPOINT_URL).host);
  const direct = { ...s3.env, CMBUILD_REMOTE: s3.url, HTTP_PROXY: proxy.url };
  const env = { ...direct, AWS_ENDPOINT_URL: 'http://s3.invalid' };
  assert.equal((await project.build([], { env })).remote.uploaded, 1);
  for (const each of [env, direct]) {
    proxy.requests.length = 0;
    project.remove('cache');
    project.remove('outputs');
    assert.deepEqual((await project.build([], { env: each })).restored, ['a']);
    assert.equal(proxy.requests.length > 0, each === env);
  }
});

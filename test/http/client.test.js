// The HTTP client, and the retries of rules' requests, against servers on loopback.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { Busy, request, TimedOut } from '../../dist/rules/lib/http.js';
import { HttpClient, parseRetryAfter } from '../../dist/src/http/index.js';
import { proxyFor } from '../../dist/src/http/proxy.js';

/** `answer` gets the reply and the number of the request. */
async function serve(t, answer) {
  const requests = [];
  const server = createServer(async (incoming, reply) => {
    const body = Buffer.concat(await incoming.toArray()).toString();
    requests.push({ url: incoming.url, headers: incoming.headers, body, at: performance.now() });
    answer(reply, requests.length - 1);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}

const ask = (url, options) =>
  request({
    service: url,
    url,
    signal: new AbortController().signal,
    read: (response) => response.text(),
    ...options,
  });

test('a redirect carries the login within its origin, and no further', async (t) => {
  const other = await serve(t, (reply) => reply.end('there'));
  const own = await serve(t, (reply, at) => reply.writeHead(302, { location: at ? other.url : '/b' }).end());
  assert.equal(await ask(`http://ada:hush@${own.host}/a`), 'there');
  assert.deepEqual(
    [...own.requests, ...other.requests].map(({ headers }) => headers.authorization),
    [`Basic ${btoa('ada:hush')}`, `Basic ${btoa('ada:hush')}`, undefined],
  );
});

test('the proxy is used with its login and the timeout, but not for loopback', async (t) => {
  const proxy = await serve(t, (reply, at) => at === 0 && reply.end('proxied'));
  const local = await serve(t, (reply) => reply.end('direct'));
  const { env } = process;
  process.env = { http_proxy: `me:hush@${proxy.host}` };
  const client = new HttpClient({ timeoutSeconds: 0.2 });
  t.after(() => {
    process.env = env;
    client.close();
  });
  assert.equal(await (await client.fetch('http://index.invalid/a')).text(), 'proxied');
  assert.equal(await (await client.fetch(local.url)).text(), 'direct');
  const [{ url, headers }] = proxy.requests;
  assert.deepEqual(
    [url, headers['proxy-authorization']],
    ['http://index.invalid/a', `Basic ${btoa('me:hush')}`],
  );
  await assert.rejects(client.request({ origin: 'http://index.invalid', path: '/', method: 'GET' }), {
    code: 'UND_ERR_HEADERS_TIMEOUT',
  });
});

test('NO_PROXY is read as curl reads it, and loopback needs no entry', (t) => {
  const { env } = process;
  process.env = {
    HTTPS_PROXY: 'proxy:3128',
    NO_PROXY: 'lab.test, .uni.test,one.test:8443,10.0.0.0/8,fd00::/8',
  };
  t.after(() => {
    process.env = env;
  });
  const direct =
    'lab.test a.lab.test uni.test a.uni.test one.test:8443 10.1.2.3 [fd00::1] localhost 0.0.0.0 [::1]';
  for (const host of direct.split(' ')) assert.equal(proxyFor(new URL(`https://${host}`)), undefined, host);
  for (const host of ['collab.test', 'one.test', '11.1.2.3', 'localhost.test'])
    assert.equal(proxyFor(new URL(`https://${host}`)), 'http://proxy:3128', host);
});

test('a POST is sent again whole, after the time that Retry-After gives', async (t) => {
  const { url, requests } = await serve(t, (reply, at) =>
    at ? reply.end('ok') : reply.writeHead(429, { 'retry-after': '0.6' }).end(),
  );
  assert.equal(await ask(url, { json: { a: 1 } }), 'ok');
  assert.deepEqual(
    requests.map(({ body }) => body),
    ['{"a":1}', '{"a":1}'],
  );
  assert.ok(requests[1].at - requests[0].at >= 590);
});

test('a body that is cut short, or that reports an error, is requested again', async (t) => {
  const { url } = await serve(t, (reply, at) => {
    if (at === 0) reply.writeHead(200, { 'content-length': 9 }).write('a', () => reply.destroy());
    else reply.end(at === 1 ? 'busy' : 'ok');
  });
  const read = async (response) => {
    const text = await response.text();
    if (text === 'busy') throw new Busy(502);
    return text;
  };
  assert.equal(await ask(url, { read }), 'ok');
});

test('each way of giving up has its message', async (t) => {
  const failing = await serve(t, (reply) => reply.writeHead(503).end());
  const limited = await serve(t, (reply) => reply.writeHead(429, { 'retry-after': '3600' }).end());
  const silent = await serve(t, () => undefined);
  await Promise.all([
    assert.rejects(ask(failing.url), /cannot reach .*: it answered 503/),
    assert.rejects(ask(limited.url), /is over its rate limit/),
    assert.rejects(ask(silent.url, { seconds: 0.1 }), TimedOut),
  ]);
  assert.deepEqual([failing.requests.length, limited.requests.length], [3, 1]);
});

test('Retry-After is seconds or a date', () => {
  assert.deepEqual(['2', 'soon', '', null].map(parseRetryAfter), [2000, undefined, undefined, undefined]);
  assert.ok(Math.abs(parseRetryAfter(new Date(Date.now() + 60_000).toUTCString()) - 60_000) < 5_000);
});

// Which package indexes uv's and pip's settings name, and the lookups that follow them.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { indexSettings } from '../../dist/rules/python/releases/index-settings.js';
import { listFiles } from '../../dist/rules/python/releases/package-index.js';
import { LOGIN, servePrivateIndex } from '../support/private-index.js';
import { recordingServer } from '../support/recording-server.js';

const hostWith = (files, variables) => ({
  variable: (name) => ({ XDG_CONFIG_HOME: '/own', ...variables })[name],
  stat: (path) => (path in files ? { kind: 'file' } : undefined),
  read: (path) => Buffer.from(files[path]),
});

test('the main index is that of the setting with the highest priority', async () => {
  const files = {
    '/etc/pip.conf': '[global]\nindex-url = http://system\n',
    '/own/pip/pip.conf':
      '[download]\nindex-url = http://no\n[global]\n# index-url = http://old\nindex_url:\n  http://me:a;b@user\ntrusted-host =\n  a:8080\n  b\n',
  };
  const withUv = {
    ...files,
    '/own/uv/uv.toml': '[[index]]\nname = "lab"\nurl = "http://uv"\ndefault = true\n',
  };
  for (const [given, variables, main] of [
    [{}, {}, undefined],
    [files, {}, 'http://me:a;b@user'],
    [files, { PIP_CONFIG_FILE: '/dev/null' }, undefined],
    [{ ...files, '/etc/pip.conf': '[install]\nindex-url = http://install' }, {}, 'http://install'],
    [withUv, { UV_INDEX_LAB_USERNAME: 'me', UV_INDEX_LAB_PASSWORD: 'p@' }, 'lab=http://me:p%40@uv'],
    [withUv, { UV_NO_CONFIG: '1' }, 'http://me:a;b@user'],
    [withUv, { PIP_INDEX_URL: 'http://pip' }, 'http://pip'],
    [withUv, { PIP_INDEX_URL: 'http://pip', UV_INDEX_URL: 'http://variable' }, 'http://variable'],
  ])
    assert.equal((await indexSettings(hostWith(given, variables))).main, main);
  assert.equal((await indexSettings(hostWith(files, {}))).pip.get('trusted-host'), 'a:8080 b');
});

test("a lookup asks uv's indexes in order, with the login from .netrc", async (t) => {
  const [extra, main] = [await servePrivateIndex(t), await servePrivateIndex(t, { more: ['rare'] })];
  const [user, password] = LOGIN.split(':').map(decodeURIComponent);
  const files = {
    '/own/uv/uv.toml': `index-url = "http://${main.host}/simple"\n[[index]]\nurl = "http://${extra.host}/simple"\n`,
    '/netrc': `machine 127.0.0.1 login ${user} password ${password}`,
  };
  const workspace = { host: hostWith(files, { NETRC: '/netrc' }), signal: new AbortController().signal };
  const hostOf = async (name) => (await listFiles(name, workspace))?.[0].url.host;
  assert.deepEqual(
    [await hostOf('plain'), await hostOf('rare'), await hostOf('none')],
    [extra.host, main.host, undefined],
  );
});

test('a package that an index blocks is missing, and a login that it refuses is an error', async (t) => {
  const later = await recordingServer(t, () => [404]);
  const lookUp = async (answer) => {
    const { url } = await recordingServer(t, answer);
    const variables = { UV_INDEX: `${url}/simple`, UV_INDEX_URL: `${later.url}/simple` };
    return listFiles('blocked', { host: hostWith({}, variables), signal: new AbortController().signal });
  };
  assert.equal(await lookUp(({ url }) => [url.includes('blocked') ? 403 : 200]), undefined);
  await assert.rejects(
    lookUp(() => [403]),
    /answered 403 for \/simple\/blocked/,
  );
  assert.deepEqual(later.requests, []);
});

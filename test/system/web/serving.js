// `cmbuild serve` on a free port, and requests to it with any headers.

import assert from 'node:assert/strict';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../rig.js';

export async function serving(project, flags = [], env = {}) {
  const run = project.start(['serve', '--port', '0', '--json', ...flags], { env });
  await until(() => run.stdout.endsWith('\n') || run.child.exitCode !== null);
  const { url: printed, token = env.CMBUILD_TOKEN } = JSON.parse(run.stdout);
  assert.ok(printed, run.stderr);
  const url = printed.replace(/\?.*/, '');

  const ask = asking(url, token);
  /** Asks until the answer passes the test. */
  const awaited = async (path, test) => {
    for (const deadline = Date.now() + 120_000; ; await sleep(50)) {
      const { json } = await ask(path);
      if (test(json)) return json;
      assert.ok(Date.now() < deadline, `gave up on ${path}: ${JSON.stringify(json).slice(0, 2000)}`);
    }
  };
  const page = async (route, pattern = /./) => {
    const passes = ({ page }) => page && pattern.test(JSON.stringify(page));
    return (await awaited(`/pages/page?${new URLSearchParams({ route })}`, passes)).page;
  };
  return { ...run, url, printed, token, ask, awaited, page };
}

export function asking(url, token) {
  const login = token && { authorization: `Bearer ${token}` };
  return (path, { body, headers, method = body === undefined ? 'GET' : 'POST' } = {}) =>
    new Promise((resolve, reject) => {
      const type = body === undefined ? {} : { 'content-type': 'application/json' };
      const options = { method, path, headers: { ...type, ...login, ...headers }, agent: false };
      const asking = request(url, options, (response) =>
        response.toArray().then((chunks) => {
          const text = Buffer.concat(chunks).toString();
          const json = /json/.test(response.headers['content-type']) ? JSON.parse(text) : undefined;
          resolve({ status: response.statusCode, headers: response.headers, text, json });
        }, reject),
      );
      asking.on('error', reject).end(typeof body === 'object' ? JSON.stringify(body) : body);
    });
}

/** The objects at any depth that have this field. */
export function having(value, field) {
  if (typeof value !== 'object' || value === null) return [];
  return [...(field in value ? [value] : []), ...Object.values(value).flatMap((each) => having(each, field))];
}

export const factsOf = (page) => Object.fromEntries(having(page, 'facts').flatMap(({ facts }) => facts));

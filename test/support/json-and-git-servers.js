// Mocks of outside services: a JSON service on loopback, and git repositories on disk.

import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';

/** `answer(url, number)` gives `[status, body, headers]`. */
export async function serveJson(t, answer) {
  const requests = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url, 'http://127.0.0.1');
    requests.push({ url, headers: request.headers, at: performance.now() });
    const [status, body, headers] = answer(url, requests.length - 1);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Commits all that is in a folder, and gives the commit. */
export function commit(folder, date = new Date().toISOString()) {
  const env = { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...words], {
      cwd: folder,
      env,
      encoding: 'utf8',
    });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'A change');
  return git('rev-parse', 'HEAD').trim();
}

/** Serves the clones in a folder with git's own HTTP server. Requests wait while `held` is a promise. */
export async function serveGit(t, folder) {
  const state = { held: undefined, requests: 0 };
  const server = createServer(async (request, response) => {
    const [path, query = ''] = request.url.split('?');
    state.requests++;
    const input = Buffer.concat(await request.toArray().catch(() => []));
    await state.held;
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'] ?? '',
    };
    const { stdout } = spawnSync('git', ['http-backend'], { env, input });
    const end = stdout.indexOf('\r\n\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(
      String(stdout.subarray(0, end))
        .split('\r\n')
        .map((line) => line.split(': ')),
    );
    response.writeHead(Number.parseInt(Status, 10), headers).end(stdout.subarray(end + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return Object.assign(state, { host: `127.0.0.1:${server.address().port}` });
}

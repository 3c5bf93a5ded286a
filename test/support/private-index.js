// A package index and a proxy on loopback that each need a password, and packages that report what they see.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { strToU8, zipSync } from 'fflate';

/** Every user name and password here holds this. */
export const MARKER = 'm4rker';
export const LOGIN = `user-${MARKER}:pass%40${MARKER}`;
const basic = (login) => `Basic ${Buffer.from(decodeURIComponent(login)).toString('base64')}`;

/** Python that sets `seen` to its variables, the arguments of every process, and the files that could hold a login. */
export const LOOK = `import glob, os, sys
seen = repr(dict(os.environ))
for pattern in ["/proc/[0-9]*/cmdline", "/proc/[0-9]*/environ", "/cmbuild-step/*.txt", "/workspace/*.sh",
                "/etc/pip.conf", "~/.netrc", "~/.config/*/*", "$VIRTUAL_ENV/pip.conf",
                "$VIRTUAL_ENV/lib/*/site-packages/*/direct_url.json", "/cmbuild-step/uv-cache/git*/*/*/.git/*"]:
    for path in glob.glob(os.path.expanduser(os.path.expandvars(pattern))):
        try: seen += repr(open(path, "rb").read())
        except EnvironmentError: pass
`;

function wheel(name, files = {}) {
  const info = `${name}-1.0.dist-info`;
  const all = {
    [`${name}.py`]: 'seen = ""\n',
    ...files,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: '',
  };
  return zipSync(Object.fromEntries(Object.entries(all).map(([path, text]) => [path, strToU8(text)])));
}

/** A package that has to be built, even to be resolved. Its module's `seen` is what its build saw. */
export function sourceFiles(name, requires = []) {
  return {
    'pyproject.toml': `[build-system]\nrequires = ${JSON.stringify(requires)}\nbuild-backend = "backend"\nbackend-path = ["."]\n`,
    'backend.py': `${LOOK}
import zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    # So the build that resolves it, of which nothing is kept, is checked too.
    assert "${[...MARKER].reverse().join('')}"[::-1] not in seen
    with zipfile.ZipFile(folder + "/${name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("${name}.py", "seen = %r" % seen)
        wheel.writestr("${name}-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: ${name}\\nVersion: 1.0\\n")
        wheel.writestr("${name}-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("${name}-1.0.dist-info/RECORD", "")
    return "${name}-1.0-py3-none-any.whl"
`,
  };
}

function archive(name, requires) {
  const files = Object.entries(sourceFiles(name, requires));
  return zipSync(Object.fromEntries(files.map(([path, text]) => [`${name}-1.0/${path}`, strToU8(text)])));
}

/**
 * It has `plain`, a wheel, and `built`, which needs `plain` to be built. `/links/` lists both.
 * `/git/` is passed on to the server at `git`. `/account` shows the password, as some hosts do.
 */
export async function servePrivateIndex(t, { form = 'html', git, more = [] } = {}) {
  const files = {
    'plain-1.0-py2.py3-none-any.whl': wheel('plain'),
    'built-1.0.zip': archive('built', ['plain']),
    ...Object.fromEntries(more.map((name) => [`${name}-1.0-py2.py3-none-any.whl`, wheel(name)])),
  };
  const index = { login: LOGIN, requests: [] };
  const server = createServer((asked, reply) => {
    const { method, url, headers } = asked;
    const allowed = headers.authorization === basic(index.login);
    index.requests.push({ method, url, allowed });
    const [, kind, name] = url.split('/');
    if (!allowed) return reply.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    if (kind === 'git')
      return asked.pipe(
        request(`http://${git}${url.slice(4)}`, { method, headers }, (answer) =>
          answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
        ),
      );
    if (kind === 'account') return reply.end(index.login);
    if (kind === 'files' && files[name]) return reply.end(files[name]);
    const listed = Object.keys(files)
      .filter((file) => kind === 'links' || (kind === 'simple' && file.startsWith(`${name}-`)))
      .map((filename) => ({
        filename,
        // Real indexes write links in both ways, and some repeat the login.
        url: `${filename.endsWith('.whl') ? '' : `http://${index.login}@${headers.host}`}/files/${filename}`,
        hashes: { sha256: createHash('sha256').update(files[filename]).digest('hex') },
        'upload-time': '2015-01-01T00:00:00Z',
      }));
    if (listed.length === 0) return reply.writeHead(404).end();
    if (form === 'json')
      return reply
        .setHeader('content-type', 'application/vnd.pypi.simple.v1+json')
        .end(JSON.stringify({ meta: { 'api-version': '1.0' }, name, files: listed }));
    const links = listed.map(
      (file) => `<a href="${file.url}#sha256=${file.hashes.sha256}">${file.filename}</a>`,
    );
    reply.setHeader('content-type', 'text/html').end(`<!DOCTYPE html>${links.join('')}`);
  });
  index.host = await listen(t, server);
  index.at = (path) => `http://${index.login}@${index.host}/${path}`;
  return index;
}

/** The same in a process that runs under `prefix`, such as in another network. Gives the index's address. */
export async function servePrivateIndexUnder(t, [program, ...words]) {
  const script = `const { servePrivateIndex } = await import('${import.meta.url}');
console.log((await servePrivateIndex({ after() {} })).at('simple'));`;
  const child = spawn(program, [...words, process.execPath, '--input-type=module', '-e', script]);
  t.after(() => child.kill());
  return String(await once(child.stdout, 'data')).trim();
}

/** It takes every request to `host`, whichever was asked for, so nothing leaves this machine. */
export async function serveProxy(t, host, login = `proxy-${LOGIN}`) {
  const [hostname, port] = host.split(':');
  const proxy = { requests: [] };
  const allows = ({ method, url, headers }) => {
    const allowed = headers['proxy-authorization'] === basic(login);
    proxy.requests.push({ method, url, allowed });
    return allowed;
  };
  const server = createServer((asked, reply) => {
    if (!allows(asked)) return reply.writeHead(407).end();
    const { method, headers } = asked;
    asked.pipe(
      request({ hostname, port, method, headers, path: asked.url.replace(/^http:\/\/[^/]+/, '') }, (answer) =>
        answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).on('connect', (asked, socket) => {
    if (!allows(asked)) return socket.end('HTTP/1.1 407 No\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(port, hostname).on('error', () => socket.destroy());
    socket.on('error', () => onward.destroy());
    socket.pipe(onward).pipe(socket);
  });
  proxy.url = `http://${login}@${await listen(t, server)}`;
  return proxy;
}

/** Checks that no file below some folders holds a login, and none of some texts. */
export function assertNoLogin(project, folders, ...texts) {
  const files = folders.flatMap((folder) => project.files(folder).map((name) => `${folder}/${name}`));
  assert.ok(files.length > 0);
  const lock = project.has('cmbuild.lock') ? ['cmbuild.lock'] : [];
  assert.deepEqual(
    [...files, ...lock].filter((path) => project.read(path).includes(MARKER)),
    [],
  );
  for (const text of texts) assert.ok(!text.includes(MARKER), text);
}

async function listen(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

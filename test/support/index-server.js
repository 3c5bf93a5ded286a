// A package index on loopback, with real wheels.

import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { strToU8, zipSync } from 'fflate';

/**
 * `packages` maps a name to its releases, each `[version, day, { needs, tags, yanked, python, files }]`.
 * `files` are texts by path. The tag `source` stands for a source archive.
 * `form` is `json`, `undated` or `html`; `slow` names packages that never get an answer.
 */
export async function serveIndex(t, packages, { form = 'json', slow = [] } = {}) {
  const files = Object.entries(packages).flatMap(([name, releases]) =>
    releases.flatMap(
      ([
        version,
        day,
        { needs = [], tags = ['py2.py3-none-any'], yanked = false, python, files: own = {} } = {},
      ]) =>
        tags.map((tag) => {
          const stem = `${name.replaceAll('-', '_')}-${version}`;
          const metadata = `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${needs.map((line) => `Requires-Dist: ${line}\n`).join('')}`;
          const info = `${stem}.dist-info`;
          const members =
            tag === 'source'
              ? Object.entries({ ...own, 'PKG-INFO': metadata.replace('2.1', '2.2') }).map(([path, text]) => [
                  `${stem}/${path}`,
                  text,
                ])
              : Object.entries({
                  ...own,
                  [`${info}/METADATA`]: metadata,
                  [`${info}/WHEEL`]: `Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: ${tag}\n`,
                  [`${info}/RECORD`]: '',
                });
          const zipped = members.map(([path, text]) => [
            path,
            typeof text === 'string' ? strToU8(text) : text,
          ]);
          const bytes = zipSync(Object.fromEntries(zipped), { mtime: '2000-01-01' });
          const filename = tag === 'source' ? `${stem}.zip` : `${stem}-${tag}.whl`;
          return { name, version, day, yanked, python, bytes, filename };
        }),
    ),
  );
  const asked = [];
  const server = createServer((request, reply) => {
    const { pathname, searchParams } = new URL(request.url, 'http://index');
    asked.push(pathname);
    const [, kind, first, second] = pathname.split('/');
    const name = kind === 'api' ? second : first;
    const own = files.filter((file) => file.name === name);
    const json = (type, body) => reply.setHeader('content-type', type).end(JSON.stringify(body));
    const file = kind === 'files' && files.find(({ filename }) => filename === name);
    if (slow.includes(name)) return;
    if (file) return reply.end(file.bytes);
    if (kind === 'api' && searchParams.get('api_key') !== 'right') return reply.writeHead(403).end();
    if (own.length === 0 || kind === 'pypi') return reply.writeHead(404).end();
    if (kind === 'api')
      return json('application/json', {
        versions: own.map(({ version, day }) => ({ number: version, published_at: `${day}T12:00:00.000Z` })),
      });
    if (form === 'html')
      return reply
        .setHeader('content-type', 'text/html')
        .end(own.map(({ filename }) => `<a href=../../files/${filename}>x</a>`).join(''));
    const listed = own.map(({ filename, bytes, day, yanked, python }) => ({
      filename,
      url: `../../files/${filename}`,
      hashes: { sha256: createHash('sha256').update(bytes).digest('hex') },
      size: bytes.length,
      yanked,
      'requires-python': python,
      ...(form === 'json' && { 'upload-time': `${day}T23:30:00Z` }),
    }));
    json('application/vnd.pypi.simple.v1+json', { files: listed });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}`;
  return {
    asked,
    env: { UV_DEFAULT_INDEX: `${base}/simple`, LIBRARIES_IO_URL: `${base}/api`, TZ: 'Asia/Tokyo' },
  };
}

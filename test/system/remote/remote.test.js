// Remote caches, archives and shards.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import protobuf from 'protobufjs';
import { readRecordText } from '../../../dist/src/remote/result-record.js';
import { withChecksum } from '../../../dist/src/store/store.js';
import { Project } from '../../rig.js';
import { freePort, NEEDS, REMOTES } from './servers.js';

const paperWith = (bytes) => ({
  'pipeline.yaml': `targets:
  train:
    expensive: true
    out: [model.bin, rows.csv, "run.sh", empty]
    run: echo trained; yes | head -c ${bytes} > model.bin || true; printf 'id\\na\\n' > rows.csv; head -c 2000000 /dev/zero > run.sh; chmod +x run.sh; mkdir empty
  score:
    each: { row: { rows: ":train/rows.csv", id: id } }
    in: { model: ":train/model.bin" }
    out: [score]
    run: echo @{each.row} $(wc -c < @{in.model}) > score
  table: { gather: { all: ":score/score" }, out: [table], run: "cat @{in.all} > table" }
default: [table]`,
});
const BIG = 3_000_000;
const PAPER = paperWith(BIG);

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => `${folder}/${name}`)
    .filter((path) => statSync(path).isFile());
const warnings = ({ stderr }) => stderr.match(/warning: .*/g) ?? [];
const modelIn = (folder, bytes = BIG) => filesUnder(folder).find((path) => statSync(path).size === bytes);

for (const [kind, start] of Object.entries(REMOTES)) {
  test(
    `a second clone takes from ${kind} only what it needs, and survives damage there`,
    NEEDS[kind],
    async (t) => {
      // S3 takes a file this large in parts.
      const big = kind === 's3' ? 20_000_000 : BIG;
      const paper = paperWith(big);
      const lab = new Project(t, paper);
      const { url, env, refused, files } = await start(t, `${lab.base}/remote`);
      const build = (project, ...args) => project.build([...args, '--remote', url], { env });
      assert.deepEqual((await build(lab)).remote, { uploaded: 3, not_uploaded: 0 });

      const clone = new Project(t, paper);
      const first = await build(clone, '--require-cache');
      assert.deepEqual(
        [first.ran, first.restored, modelIn(clone.dir, big), warnings(first)],
        [[], ['score:a', 'table', 'train'], undefined, []],
      );
      assert.deepEqual(clone.tree(), { 'table/table': `a ${big}\n` });
      assert.deepEqual((await clone.build()).steps, []);
      assert.deepEqual((await build(clone, 'train')).restored, ['train']);
      assert.ok(
        statSync(clone.path('outputs/train/run.sh')).mode & 0o100 &&
          clone.has('outputs/train/empty') &&
          modelIn(clone.dir, big),
      );
      assert.match((await clone.run(['log', 'train'])).stdout, /^trained$/m);

      // The damage shows only when a changed step needs the model, after `train` has passed as restored.
      const model = modelIn(files, big);
      writeFileSync(model, Buffer.alloc(big));
      const third = new Project(t, paper);
      third.edit('pipeline.yaml', 'wc -c', 'wc -l');
      const mended = await build(third);
      assert.deepEqual([mended.ran, warnings(mended).length], [['score:a', 'table', 'train'], 1]);
      assert.deepEqual(
        [third.read('outputs/table/table'), readFileSync(model)[0]],
        [`a ${big / 2}\n`, 'y'.charCodeAt(0)],
      );

      if (!refused) return;
      const denied = await new Project(t, paper).build(['--remote', url], { env: refused });
      assert.deepEqual([denied.ran.length, warnings(denied).length, denied.remote.not_uploaded], [3, 1, 3]);
    },
  );
}

test('what goes under /ac is an ActionResult whose files are all under /cas', NEEDS.http, async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { t: { out: [d], run: "mkdir d; echo x > d/é; chmod +x d/é" } }',
  });
  const { url, env, files } = await REMOTES.http(t, `${project.base}/remote`);
  await project.build(['--remote', url], { env });
  // The numbers are those of Bazel's remote_execution.proto.
  const { root } = protobuf.parse(`syntax = "proto3";
    message Digest { string hash = 1; int64 size_bytes = 2; }
    message OutputFile { string path = 1; Digest digest = 2; bool is_executable = 4; }
    message ActionResult { repeated OutputFile output_files = 2; int32 exit_code = 4; bytes stdout_raw = 5; }`);
  const type = root.lookupType('ActionResult');
  const bytes = readFileSync(filesUnder(`${files}/ac`)[0]);
  const hash = createHash('sha256').update('x\n').digest('hex');
  assert.deepEqual(type.toObject(type.decode(bytes), { longs: Number }).outputFiles, [
    { path: 'd/é', digest: { hash, sizeBytes: 2 }, isExecutable: true },
  ]);
  assert.deepEqual(Buffer.from(type.encode(type.decode(bytes)).finish()), bytes);
  assert.equal(readFileSync(`${files}/cas/${hash}`, 'utf8'), 'x\n');
});

const SMALL = {
  'pipeline.yaml': 'targets: { t: { each: { n: [1, 2, 3] }, out: [o], run: "echo @{each.n} > o" } }',
};

test('a remote that is down, silent, trickling, failing or full gives one warning and a local build', async (t) => {
  const handlers = {
    silent: () => undefined,
    trickling: (_request, reply) => {
      const timer = setInterval(() => reply.write('x'), 50);
      reply.on('close', () => clearInterval(timer));
    },
    failing: (_request, reply) => reply.writeHead(503).end(),
    garbled: (request, reply) =>
      reply.writeHead(request.method === 'HEAD' ? 404 : 200).end('<html>Sign in</html>'),
    full: (request, reply) => reply.writeHead(request.method === 'PUT' ? 413 : 404).end(),
  };
  const server = createServer((request, reply) => handlers[request.url.split('/')[1]](request, reply)).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  const urls = Object.keys(handlers).map(
    (name) => `http://ada:hush@127.0.0.1:${server.address().port}/${name}`,
  );
  const check = async (url) => {
    const built = await new Project(t, SMALL).build(['--set', `remote={ url: "${url}", timeout: 1s }`]);
    assert.deepEqual([built.ran.length, warnings(built).length], [3, 1], built.stderr);
    assert.doesNotMatch(built.stderr, /hush/);
  };
  await Promise.all([...urls, `http://127.0.0.1:${await freePort()}`, '/no/such/mount'].map(check));
});

test('a remote entry cannot write outside its folder, or stand for another key', async (t) => {
  const lab = new Project(t, SMALL);
  const remote = `${lab.base}/remote`;
  await lab.build(['t:1', '--remote', remote]);
  const [path] = filesUnder(`${remote}/results`);
  const key = /(\w+)\.json$/.exec(path)[1];
  const { record } = JSON.parse(readFileSync(path, 'utf8'));
  const [file] = record.files;
  const forgeries = [
    ...['../../../escaped', `${lab.base}/escaped`, 'a/../../../../escaped', ''].map((name) => ({
      files: [{ ...file, path: name }],
    })),
    { files: [file, { ...file, path: 'o/below' }] },
    { files: [{ ...file, digest: '../../../pipeline.yaml' }] },
    { fingerprint: { ...record.fingerprint, fields: { command: 'other' } } },
    { marks: null },
  ];
  const forged = (forgery) => withChecksum(key, JSON.stringify({ ...record, ...forgery }));
  assert.ok(readRecordText(key, forged({})));
  for (const forgery of forgeries)
    assert.equal(readRecordText(key, forged(forgery)), undefined, JSON.stringify(forgery));

  writeFileSync(path, forged(forgeries[0]));
  const clone = new Project(t, SMALL);
  const built = await clone.build(['t:1', '--remote', remote, '--read-only']);
  assert.deepEqual([built.ran, warnings(built).length, clone.has('escaped')], [['t:1'], 1, false]);
  assert.ok(!existsSync(`${lab.base}/escaped`));
});

test('--require-cache forbids only what is expensive, and push and pull move results in bulk', async (t) => {
  const [lab, clone] = [new Project(t, PAPER), new Project(t, PAPER)];
  const remote = ['--remote', `${lab.base}/remote`];
  assert.match(
    (await clone.build([...remote, '--require-cache'], { code: 1 })).reason('train'),
    /--require-cache/,
  );
  await lab.build(['train', ...remote, '--read-only']);
  assert.ok(!existsSync(`${lab.base}/remote`));
  assert.match(
    (await lab.run(['cache', 'push', ...remote])).stdout,
    /Pushed 1 result\.\nNo result .*score:a/,
  );
  assert.deepEqual((await clone.build([...remote, '-n'])).restored, ['train']);
  assert.match((await clone.run(['cache', 'pull', ...remote])).stdout, /Pulled 1 result/);
  rmSync(`${lab.base}/remote`, { recursive: true });
  assert.deepEqual((await clone.build(['--require-cache'])).ran, ['score:a', 'table']);
  assert.equal((await lab.run(['cache', 'push', '--remote', '/no/such/mount'])).code, 1);
});

test('an archive carries a target to a machine with nothing, without the large files before it', async (t) => {
  const [lab, clone] = [new Project(t, PAPER), new Project(t, PAPER)];
  const archive = `${lab.base}/paper.tar.gz`;
  assert.match(await lab.refusal(['cache', 'export', archive, 'table'], 1), /Build it first/);
  await lab.build();
  assert.equal((await lab.run(['cache', 'export', archive, 'table'])).code, 0);
  assert.match((await clone.run(['cache', 'import', archive])).stdout, /Imported 3 results/);
  assert.deepEqual(
    [(await clone.build()).ran, clone.read('outputs/table/table'), modelIn(clone.dir)],
    [[], `a ${BIG}\n`, undefined],
  );
  assert.equal((await clone.run(['cache', 'check'])).code, 0);
  clone.edit('pipeline.yaml', 'wc -c', 'wc -l');
  assert.deepEqual((await clone.build()).ran, ['score:a', 'table', 'train']);

  writeFileSync(archive, readFileSync(archive).subarray(0, 300));
  assert.match(await clone.refusal(['cache', 'import', archive], 1), /cannot import .*paper.tar.gz/);
  assert.match(await clone.refusal(['cache', 'import', 'pipeline.yaml'], 1), /cannot import/);
});

test('an archive of format 1 imports whole', async (t) => {
  const project = new Project(t, {
    'a.tar.gz': Buffer.from(
      readFileSync(new URL('../../store/archive-1.base64', import.meta.url), 'utf8'),
      'base64',
    ),
    'pipeline.yaml': `targets:
  a: { out: [d], run: "mkdir -p d/empty; date > d/o; chmod +x d/o" }
  b: { in: { o: ":a/d/o" }, out: [o], run: "echo logged; cat in/o/d/o > o" }`,
  });
  assert.match((await project.run(['cache', 'import', 'a.tar.gz'])).stdout, /Imported 2 results/);
  const date = 'Fri Dec 25 20:55:41 UTC 2026\n';
  assert.deepEqual(
    [(await project.build()).restored, project.tree()],
    [['a', 'b'], { 'a/d/o': date, 'b/o': date }],
  );
  assert.ok(statSync(project.path('outputs/a/d/o')).mode & 0o100 && project.has('outputs/a/d/empty'));
  assert.match((await project.run(['log', 'b'])).stdout, /^logged$/m);
});

test('shards split the items between machines, and the last build only gathers', async (t) => {
  const files = {
    'pipeline.yaml': `targets:
  data: { each: { n: [1, 2, 3, 4, 5] }, out: [o], run: "echo @{each.n} > o" }
  fit: { in: { data: ":data/o" }, out: [o], run: "cat @{in.data} > o" }
  all: { gather: { fits: ":fit/o" }, out: [o], run: "cat @{in.fits} > o" }`,
  };
  const last = new Project(t, files);
  const remote = ['--remote', `${last.base}/remote`];
  const shard = async (text) =>
    (await new Project(t, files).build([...remote, '--shard', text])).ran.join(' ');
  assert.deepEqual(
    [await shard('1/2'), await shard('2/2')],
    ['data:1 data:3 data:5 fit:1 fit:3 fit:5', 'data:2 data:4 fit:2 fit:4'],
  );
  assert.deepEqual((await last.build(remote)).ran, ['all']);
  assert.match(await last.refusal(['--shard', '0/2']), /1\/4/);
});

for (const [kind, start] of Object.entries(REMOTES))
  test(`a very large file comes whole from ${kind}, or not at all`, NEEDS[kind], async (t) => {
    const files = {
      'pipeline.yaml': 'targets: { t: { out: [o], run: "seq 9000000 > o; chmod +x o" } }',
    };
    const lab = new Project(t, files);
    const remote = await start(t, `${lab.base}/remote`);
    const build = (project) => project.build(['--remote', remote.url], { env: remote.env });
    await build(lab);
    const bytes = readFileSync(lab.path('outputs/t/o'));

    const clone = new Project(t, files);
    assert.deepEqual((await build(clone)).restored, ['t']);
    assert.ok(readFileSync(clone.path('outputs/t/o')).equals(bytes));
    assert.ok(statSync(clone.path('outputs/t/o')).mode & 0o100);
    if (kind === 'http') assert.equal(lab.read('../remote/access.log').match(/" 206 /g).length, 9);
    writeFileSync(clone.path('outputs/t/o'), 'edited');
    assert.deepEqual((await clone.build()).restored, ['t']);
    assert.ok(readFileSync(clone.path('outputs/t/o')).equals(bytes));

    const blob = modelIn(remote.files, bytes.length);
    for (const damaged of [
      Buffer.from(bytes).fill(0, 30_000_000, 30_000_001),
      bytes.subarray(0, 20_000_000),
    ]) {
      writeFileSync(blob, damaged);
      const other = new Project(t, files);
      const mended = await build(other);
      assert.deepEqual([mended.ran, warnings(mended).length], [['t'], 1]);
      assert.ok(readFileSync(other.path('outputs/t/o')).equals(bytes));
    }
  });

test('a server that ignores ranges still gives a very large file', async (t) => {
  const held = new Map();
  const server = createServer(async (request, response) => {
    if (request.method === 'PUT') held.set(request.url, await buffer(request));
    response.writeHead(held.has(request.url) ? 200 : 404);
    response.end(request.method === 'GET' ? held.get(request.url) : undefined);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const files = { 'pipeline.yaml': 'targets: { t: { out: [o], run: "seq 9000000 > o" } }' };
  const [lab, clone] = [new Project(t, files), new Project(t, files)];
  const args = ['--remote', `http://127.0.0.1:${server.address().port}`];
  await lab.build(args);
  assert.deepEqual((await clone.build(args)).restored, ['t']);
  assert.ok(readFileSync(clone.path('outputs/t/o')).equals(readFileSync(lab.path('outputs/t/o'))));
});

test('a small result is restored, with its log, by one request', NEEDS.http, async (t) => {
  const files = {
    'pipeline.yaml': 'targets: { t: { out: [a, b], run: "echo said; echo 1 > a; echo 2 > b" } }',
  };
  const [lab, clone] = [new Project(t, files), new Project(t, files)];
  const { url, env } = await REMOTES.http(t, `${lab.base}/remote`);
  await lab.build(['--remote', url], { env });
  writeFileSync(`${lab.base}/remote/access.log`, '');
  assert.deepEqual((await clone.build(['--remote', url], { env })).restored, ['t']);
  assert.deepEqual(clone.tree(), lab.tree());
  assert.match((await clone.run(['log', 't'])).stdout, /^said$/m);
  assert.deepEqual(lab.read('../remote/access.log').match(/GET \/lab\/\w+/g), ['GET /lab/ac']);
});

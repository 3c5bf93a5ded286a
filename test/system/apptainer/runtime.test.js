// The Apptainer runtime, with the real program: on a SIF file, from a registry on loopback, and under Slurm.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, copyFileSync, cpSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { isRunning, needs, Project, uniqueSleep, until } from '../../rig.js';
import { needsSlurm, startSlurm } from '../slurm/cluster.js';

const options = needs('apptainer', '--version');

/** A folder with this machine's bash, a few programs and their libraries, and the file /edition. */
function makeRoot(t, edition) {
  const root = new Project(t, { edition: `${edition}\n`, 'etc/passwd': '', 'etc/group': '' });
  const copy = (from, to) => {
    mkdirSync(dirname(root.path(to)), { recursive: true });
    copyFileSync(from, root.path(to));
  };
  for (const name of ['bash', 'sh', 'cat', 'env', 'rm', 'sleep']) {
    copy(`/bin/${name}`, `bin/${name}`);
    for (const library of execFileSync('ldd', [`/bin/${name}`], { encoding: 'utf8' }).match(/\/\S+/g))
      copy(library, library);
  }
  return root.dir;
}

function buildImage(t, path, edition) {
  execFileSync('apptainer', ['--silent', 'build', '--force', path, makeRoot(t, edition)]);
}

test(
  'a step runs in a SIF file, sees only what it declares, and is keyed by the content of the file',
  options,
  async (t) => {
    const wait = uniqueSleep();
    const project = new Project(t, {
      'pipeline.yaml': `
environment: images/tools.sif
targets:
  use:
    in: { rows: rows.txt, data: { path: "$BASE/a,b:c", version: "1" } }
    env: { TEXT: '$(exit 1) "a", b' }
    secrets: [TOKEN]
    out: [o]
    run: |
      { cat /edition rows.txt in/data/d; echo "$TEXT \${#TOKEN} \${OTHER-unset} $HOME"; } > o
      echo > $HOME/scratch
      if [ -e $BASE/project ] || echo 2> /dev/null > in/data/d; then exit 1; fi
  offline: { trusted: false, out: [o], run: cat /proc/net/dev > o }
  slow: { timeout: 3s, out: [o], run: sleep ${wait} }
default: [use]`,
      'rows.txt': 'rows\n',
      '../a,b:c/d': 'data\n',
      'images/.keep': '',
    });
    const env = { TOKEN: 'secret-token', OTHER: '1', APPTAINER_BIND: project.dir };
    assert.match((await project.run([], { env })).stderr, /the image images\/tools.sif does not exist/);
    buildImage(t, project.path('images/tools.sif'), 'first');
    assert.deepEqual((await project.build([], { env })).ran, ['use']);
    assert.equal(project.read('outputs/use/o'), 'first\nrows\ndata\n$(exit 1) "a", b 12 unset /tmp/home\n');
    assert.deepEqual((await project.build([], { env })).ran, []);
    buildImage(t, project.path('images/tools.sif'), 'second');
    assert.match((await project.build([], { env })).reason('use'), /environment/);
    assert.match(project.read('outputs/use/o'), /^second/);

    const { reason } = await project.build(['-k', 'offline', 'slow'], { code: 1 });
    assert.deepEqual(project.read('outputs/offline/o').match(/\w+(?=:)/g), ['lo']);
    assert.match(reason('slow'), /timed out/);
    await until(() => !isRunning(wait));

    assert.equal((await project.run(['lock'], { env })).code, 0);
    const clone = new Project(t);
    for (const name of ['pipeline.yaml', 'rows.txt', 'cmbuild.lock'])
      cpSync(project.path(name), clone.path(name));
    assert.deepEqual((await clone.build(['--cache-dir', project.path('cache')], { env })).restored, ['use']);
  },
);

test('no result is stored for an image that was replaced while its step ran', options, async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
environment: { image: a.sif }
targets:
  use:
    out: [o]
    run: cat /edition > o; [ $(cat o) = second ] || { echo waiting; until [ -e go ]; do sleep 0.05; done; }`,
  });
  buildImage(t, project.path('a.sif'), 'first');
  buildImage(t, project.path('b.sif'), 'second');
  const run = project.start();
  const started = () => project.files('cache/builds').find((path) => path.endsWith('/o'));
  await until(started);
  renameSync(project.path('b.sif'), project.path('a.sif'));
  project.write({ [`cache/builds/${dirname(started())}/go`]: '' });
  assert.equal((await run.ended).code, 0, run.stderr);
  assert.deepEqual([project.read('outputs/use/o'), project.blobs('first\n')], ['second\n', []]);
});

/** Serves `tools:1` to those who fetch a token first, as Docker Hub does. `publish` moves the tag. */
async function serveRegistry(t) {
  const blobs = new Map();
  const add = (bytes, mediaType) => {
    const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
    blobs.set(digest, { bytes, mediaType });
    return { mediaType, digest, size: Buffer.byteLength(bytes) };
  };
  const server = createServer((request, response) => {
    if (request.url.startsWith('/token')) return response.end('{"token": "granted"}');
    if (request.headers.authorization !== 'Bearer granted')
      return response
        .writeHead(401, {
          'www-authenticate': `Bearer realm="http://${request.headers.host}/token",service="test"`,
        })
        .end();
    const found = blobs.get(request.url.split('/').at(-1));
    if (!found) return response.writeHead(request.url === '/v2/' ? 200 : 404).end();
    response
      .writeHead(200, { 'content-type': found.mediaType, 'content-length': Buffer.byteLength(found.bytes) })
      .end(found.bytes);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const publish = (edition) => {
    const tar = execFileSync('tar', ['--create', '--directory', makeRoot(t, edition), '.'], {
      maxBuffer: 2 ** 28,
    });
    const rootfs = { type: 'layers', diff_ids: [add(tar).digest] };
    const config = JSON.stringify({
      architecture: 'amd64',
      os: 'linux',
      config: { Env: ['PATH=/bin', 'OWN=image'] },
      rootfs,
    });
    const mediaType = 'application/vnd.oci.image.manifest.v1+json';
    const manifest = {
      schemaVersion: 2,
      mediaType,
      config: add(config, 'application/vnd.oci.image.config.v1+json'),
      layers: [add(gzipSync(tar, { level: 1 }), 'application/vnd.oci.image.layer.v1.tar+gzip')],
    };
    blobs.set('1', blobs.get(add(JSON.stringify(manifest), mediaType).digest));
  };
  return { name: `127.0.0.1:${server.address().port}/tools`, publish };
}

test(
  "a registry's image is locked by its digest until --refresh, and shares its key with Docker",
  options,
  async (t) => {
    const { name, publish } = await serveRegistry(t);
    const project = new Project(t, {
      'pipeline.yaml': `environment: docker://${name}:1\ntargets: { use: { out: [o], run: "echo $(cat /edition) $OWN > o" } }`,
    });
    assert.match(
      (await project.build([], { code: 1 })).reason('use'),
      /answered 404. Check its name and tag/,
    );
    publish('first');
    await project.build();
    assert.equal(project.read('outputs/use/o'), 'first image\n');
    publish('second');
    assert.deepEqual((await project.build(['--set', 'runtime=docker'])).ran, []);
    project.remove('cache/environments');
    await project.build(['--force']);
    assert.equal(project.read('outputs/use/o'), 'first image\n');
    await project.build(['--refresh']);
    assert.equal(project.read('outputs/use/o'), 'second image\n');
  },
);

test('a step with a GPU gets --nv and its own device', options, async (t) => {
  const project = new Project(t, {
    'pipeline.yaml': `
runtime: apptainer
targets:
  train: { environment: a.sif, resources: { gpus: 1 }, out: [o], run: echo $CUDA_VISIBLE_DEVICES > o }
  plain: { out: [o], run: "[ ! -e /edition ] && echo > o" }`,
  });
  const real = execFileSync('sh', ['-c', 'command -v apptainer'], { encoding: 'utf8' }).trim();
  project.write({ 'bin/apptainer': `#!/bin/sh\necho "$*" > ${project.path('words')}\nexec ${real} "$@"\n` });
  chmodSync(project.path('bin/apptainer'), 0o755);
  buildImage(t, project.path('a.sif'), 'first');
  await project.build([], {
    env: { CUDA_VISIBLE_DEVICES: '3', PATH: `${project.path('bin')}:${process.env.PATH}` },
  });
  assert.equal(project.read('outputs/train/o'), '3\n');
  assert.match(project.read('words'), / --nv /);
});

test('under Slurm an image runs as a job, and what is passed on is written to no file', {
  ...options,
  ...needsSlurm(),
}, async (t) => {
  const slurm = await startSlurm();
  t.after(() => slurm.stop());
  const project = new Project(t, {
    'pipeline.yaml': `
runtime: slurm
environment: a.sif
targets: { use: { pass_env: [PASSED], out: [o], run: "echo $(cat /edition) \${#PASSED} > o; echo > started; until [ -e go ]; do sleep 0.05; done" } }`,
  });
  buildImage(t, project.path('a.sif'), 'first');
  const env = { ...slurm.env, PASSED: 'not-for-files' };
  const first = project.start([], { env });
  const started = () => project.files('cache').find((path) => path.endsWith('/started'));
  await until(() => started() || first.child.exitCode !== null);
  assert.ok(started(), first.stderr);
  first.child.kill('SIGKILL');
  await first.ended;
  assert.equal(slurm.queued(), 1);
  assert.deepEqual(
    project.files('cache').filter((path) => readFileSync(project.path(`cache/${path}`)).includes(env.PASSED)),
    [],
  );
  project.write({ [`cache/${dirname(started())}/go`]: '' });
  assert.match((await project.build([], { env })).stderr, /picking up the job/);
  assert.equal(project.read('outputs/use/o'), 'first 13\n');
});

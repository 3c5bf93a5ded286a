// Daemons that do not run in the tests, by a server that gives their answers and records what it is asked.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { Project } from '../../rig.js';

const [ID, DIGEST] = ['a', 'b'].map((letter) => `sha256:${letter.repeat(64)}`);

/** It refuses to make a container, so each build fails once the request has been seen. */
async function serveDaemon(t, fields, { info = {}, engine = 'Engine', image = {} } = {}) {
  const project = new Project(t, {
    'pipeline.yaml': `targets: { t: { environment: { image: "lab/tools" }, run: "true", ${fields} } }`,
  });
  const daemon = { project, socket: `${project.base}/socket`, created: [], pulled: [] };
  const server = createServer(async (request, reply) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const body = Buffer.concat(await request.toArray());
    const send = (status, json) => reply.writeHead(status).end(JSON.stringify(json));
    if (pathname === '/info') return send(200, { ServerVersion: '29.0.0', ...info });
    if (pathname === '/version') return send(200, { Components: [{ Name: engine }] });
    if (pathname === '/containers/json') return send(200, []);
    if (pathname.endsWith('/json'))
      return send(200, { Id: ID, Os: 'linux', Architecture: 'amd64', ...image });
    if (pathname === '/images/create') daemon.pulled.push(searchParams.get('tag'));
    else daemon.created.push(JSON.parse(body));
    return send(500, { message: 'refused by the test' });
  });
  await once(server.listen(daemon.socket), 'listening');
  t.after(() => server.close());
  daemon.reason = async (args = [], env = {}) =>
    (await project.build(args, { code: 1, env: { DOCKER_HOST: `unix://${daemon.socket}`, ...env } })).reason(
      't',
    );
  return daemon;
}

test("GPUs are asked for in each daemon's form, within those that the user allows", async (t) => {
  for (const [kind, expected] of [
    [{}, { DeviceIDs: ['2'], Capabilities: [['gpu']] }],
    [
      { engine: 'Podman Engine', info: { ServerVersion: '5.10.0' } },
      { Driver: 'cdi', DeviceIDs: ['nvidia.com/gpu=2'] },
    ],
  ]) {
    const daemon = await serveDaemon(t, 'resources: { gpus: 1 }', kind);
    assert.match(await daemon.reason([], { CUDA_VISIBLE_DEVICES: '2,3' }), /refused by the test/);
    assert.deepEqual(daemon.created[0].HostConfig.DeviceRequests, [expected]);
  }
});

test('the daemon is that of the current context', async (t) => {
  const { project, socket, reason } = await serveDaemon(t, '');
  for (const [Name, Host] of [
    ['colima', `unix://${socket}`],
    ['far', 'ssh://127.0.0.1:1'],
  ]) {
    const folder = `../docker/contexts/meta/${createHash('sha256').update(Name).digest('hex')}`;
    project.write({ [`${folder}/meta.json`]: JSON.stringify({ Name, Endpoints: { docker: { Host } } }) });
  }
  project.write({ '../docker/config.json': '{ "currentContext": "colima" }' });
  const env = { DOCKER_HOST: '', DOCKER_CONTEXT: '', DOCKER_CONFIG: `${project.base}/docker` };
  assert.match(await reason([], env), /refused by the test/);
  assert.match(await reason([], { ...env, DOCKER_CONTEXT: 'far' }), /context "far".*on this machine/);
  assert.match(await reason([], { ...env, DOCKER_CONTEXT: 'gone' }), /context "gone" does not exist/);
  assert.match(
    await reason([], { ...env, DOCKER_CONTEXT: 'far', DOCKER_HOST: `unix://${socket}` }),
    /refused by the test/,
  );
});

test('a container runs as root only where root is the user', async (t) => {
  for (const [info, user] of [
    [{ OperatingSystem: 'Docker Desktop', KernelVersion: '6.10.14-linuxkit' }, '0:0'],
    [{ OperatingSystem: 'Docker Desktop', KernelVersion: '5.15.167.4-microsoft-standard-WSL2' }, '1234:'],
    [{ SecurityOptions: ['name=rootless'] }, '0:0'],
    [{ OperatingSystem: 'Ubuntu 24.04' }, '1234:'],
  ]) {
    const { project, reason, created } = await serveDaemon(t, '', { info });
    project.write({ '../user.cjs': 'process.getuid = () => 1234;' });
    await reason([], { NODE_OPTIONS: `--require ${project.base}/user.cjs` });
    assert.ok(created[0].User.startsWith(user), JSON.stringify([info, created[0].User]));
  }
});

test("Docker's snap runs trusted code, and is refused for other code with the remedy", async (t) => {
  const info = {
    DockerRootDir: '/var/snap/docker/common/var-lib-docker',
    SecurityOptions: ['name=apparmor'],
  };
  const { reason, created } = await serveDaemon(t, 'trusted: false', { info });
  assert.match(await reason(), /snap cannot run untrusted code.*trusted: true.*runtime: local/);
  assert.deepEqual(created, []);
  await reason(['--unsandboxed']);
  assert.equal(created[0].HostConfig.SecurityOpt, undefined);
});

test('--refresh pulls a tag only if the image that has it came from its registry', async (t) => {
  const containerd = { RepoDigests: [`lab/tools@${ID}`] };
  for (const [image, pulled] of [
    [{ RepoDigests: [`lab/tools@${DIGEST}`] }, ['latest']],
    [{ RepoDigests: [`lab/other@${DIGEST}`] }, []],
    [containerd, [ID]],
    [{ ...containerd, Identity: { Build: [{ Ref: 'x' }] } }, []],
    [{ ...containerd, Identity: { Pull: [{ Repository: 'docker.io/lab/tools' }] } }, ['latest']],
  ]) {
    const daemon = await serveDaemon(t, '', { image });
    await daemon.reason(['--refresh']);
    assert.deepEqual(daemon.pulled, pulled, JSON.stringify(image));
    assert.deepEqual(
      daemon.created.map(({ Image }) => Image),
      pulled.includes('latest') ? [] : [ID],
    );
  }
});

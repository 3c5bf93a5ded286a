// The bundled AWS SDK finds credentials where the AWS tools do. One server on loopback stands for every service.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { Project } from '../../rig.js';

const LATER = new Date(Date.now() + 3_600_000);
const START_URL = 'https://lab.invalid/start';
const KEYS = (id) => `aws_access_key_id = ${id}\naws_secret_access_key = hush\n`;
const json = (id) => ({ AccessKeyId: id, SecretAccessKey: 'hush', Expiration: LATER });

const ISSUED = {
  '/container': JSON.stringify({ ...json('CONTAINER'), Token: 't' }),
  '/federation/credentials': JSON.stringify({
    roleCredentials: { accessKeyId: 'SSO', secretAccessKey: 'hush', sessionToken: 't', expiration: +LATER },
  }),
  '/': `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLE</AccessKeyId>
<SecretAccessKey>hush</SecretAccessKey><SessionToken>t</SessionToken><Expiration>${LATER.toISOString()}</Expiration>
</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
};

/** By the key that each gives: the files in the home folder. */
const HOMES = {
  PROFILE: { '.aws/credentials': `[lab]\n${KEYS('PROFILE')}` },
  PROCESS: {
    '.aws/config': '[profile lab]\ncredential_process = cat keys.json\n',
    'keys.json': JSON.stringify({ Version: 1, ...json('PROCESS') }),
  },
  ROLE: {
    '.aws/config': '[profile lab]\nrole_arn = arn:aws:iam::1:role/r\nsource_profile = base\n',
    '.aws/credentials': `[base]\n${KEYS('BASE')}`,
  },
  SSO: {
    '.aws/config': `[profile lab]\nsso_start_url = ${START_URL}\nsso_region = us-east-1\nsso_account_id = 1\nsso_role_name = r\n`,
    [`.aws/sso/cache/${createHash('sha1').update(START_URL).digest('hex')}.json`]: JSON.stringify({
      accessToken: 't',
      expiresAt: LATER,
    }),
  },
  CONTAINER: {},
};

for (const [key, files] of Object.entries(HOMES)) {
  test(`S3 requests are signed with credentials from: ${key.toLowerCase()}`, async (t) => {
    const used = new Set();
    const server = createServer((request, reply) => {
      const [path] = request.resume().url.split('?');
      if (path in ISSUED) return reply.end(ISSUED[path]);
      used.add(/Credential=(\w+)/.exec(request.headers.authorization)?.[1]);
      return request.method === 'PUT'
        ? reply.end()
        : reply.writeHead(404).end('<Error><Code>NoSuchKey</Code></Error>');
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    t.after(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}`;

    const project = new Project(t, {
      ...files,
      'pipeline.yaml': 'targets: { t: { out: [o], run: echo > o } }',
    });
    const inherited = Object.keys(process.env).filter((name) => name.startsWith('AWS_'));
    const env = {
      ...Object.fromEntries(inherited.map((name) => [name, undefined])),
      HOME: project.dir,
      AWS_ENDPOINT_URL: url,
      AWS_EC2_METADATA_DISABLED: 'true',
      ...(key === 'CONTAINER'
        ? { AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/container` }
        : { AWS_PROFILE: 'lab' }),
    };
    const { remote, stderr } = await project.build(['--remote', 's3://bucket/lab'], { env });
    assert.deepEqual([remote, [...used]], [{ uploaded: 1, not_uploaded: 0 }, [key]], stderr);
  });
}

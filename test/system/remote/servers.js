// Real servers on loopback: rclone for S3, and nginx with WebDAV for Bazel's HTTP protocol.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { needs } from '../../rig.js';

export const NEEDS = { folder: {}, http: needs('nginx', '-v'), s3: needs('rclone', 'serve', 's3', '--help') };

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function serve(t, port, program, args) {
  const child = spawn(program, args, { stdio: 'ignore' });
  t.after(() => child.kill());
  for (let tries = 0; tries < 600 && child.exitCode === null; tries++, await sleep(50)) {
    const socket = connect(port, '127.0.0.1');
    if (await once(socket, 'connect').catch(() => false)) return void socket.destroy();
  }
  throw new Error(`${program} did not start`);
}

/** Each keeps what it is sent in `folder`, and gives a URL, the variables that it needs, and some that it refuses. */
export const REMOTES = {
  async folder(_t, folder) {
    return { url: folder, env: {}, files: folder };
  },

  async http(t, folder) {
    const port = await freePort();
    mkdirSync(`${folder}/data`, { recursive: true });
    writeFileSync(`${folder}/users`, 'ada:{PLAIN}pass-word\n');
    writeFileSync(
      `${folder}/netrc`,
      'machine other login x password y\nmachine 127.0.0.1\n  login ada\n  password pass-word\n',
    );
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
      (name) => `${name}_temp_path ${folder}/${name};`,
    );
    writeFileSync(
      `${folder}/nginx.conf`,
      `daemon off; master_process off; user ${userInfo().username}; pid ${folder}/pid; events {}
http { access_log ${folder}/access.log; ${temporary.join(' ')} keepalive_requests 100000;
  server { listen 127.0.0.1:${port}; root ${folder}/data; client_max_body_size 0;
    dav_methods PUT; create_full_put_path on; auth_basic cache; auth_basic_user_file ${folder}/users; } }`,
    );
    await serve(t, port, 'nginx', ['-e', `${folder}/error.log`, '-c', `${folder}/nginx.conf`]);
    return {
      url: `http://127.0.0.1:${port}/lab`,
      env: { NETRC: `${folder}/netrc` },
      refused: { NETRC: '/dev/null' },
      files: `${folder}/data/lab`,
    };
  },

  async s3(t, folder) {
    const port = await freePort();
    mkdirSync(`${folder}/bucket`, { recursive: true });
    await serve(t, port, 'rclone', [
      'serve',
      's3',
      folder,
      '--addr',
      `127.0.0.1:${port}`,
      '--auth-key',
      'lab-id,lab-secret',
      '--config',
      '/dev/null',
    ]);
    const env = {
      AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
      AWS_ACCESS_KEY_ID: 'lab-id',
      AWS_SECRET_ACCESS_KEY: 'lab-secret',
      AWS_PROFILE: '',
      AWS_EC2_METADATA_DISABLED: 'true',
    };
    return {
      url: 's3://bucket/lab',
      env,
      refused: { ...env, AWS_SECRET_ACCESS_KEY: 'wrong' },
      files: `${folder}/bucket/lab`,
    };
  },
};

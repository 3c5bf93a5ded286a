// The user's settings for Docker's command line: which daemon to use, and the logins for registries.

import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { isRecord, type Value } from '../../api/value.js';
import { Fault } from '../../errors.js';
import { digestOf } from '../../store/digest.js';

export interface RegistryLogin {
  readonly username: string;
  readonly password: string;
  readonly serveraddress: string;
}

/** Chosen as `docker` chooses it: by DOCKER_HOST, then DOCKER_CONTEXT, then `docker context use`. */
export function daemonAddress(): { readonly address: string; readonly source: string } {
  const { DOCKER_HOST: host, DOCKER_CONTEXT: named, XDG_RUNTIME_DIR: own } = process.env;
  if (host) return { address: host, source: 'DOCKER_HOST' };
  const context = named || setting('config.json', 'currentContext');
  if (typeof context === 'string' && context !== '' && context !== 'default') {
    const source = `the Docker context "${context}"`;
    const address = setting(`contexts/meta/${digestOf(context)}/meta.json`, 'Endpoints', 'docker', 'Host');
    if (typeof address === 'string') return { address, source };
    throw new Fault(`${source} does not exist. Choose one with \`docker context use\`, or set DOCKER_HOST.`);
  }
  const usual = '/var/run/docker.sock';
  const others = own ? [`${own}/docker.sock`, `${own}/podman/podman.sock`] : [];
  const found = [usual, `${homedir()}/.docker/run/docker.sock`, ...others].find((path) => existsSync(path));
  return { address: `unix://${found ?? usual}`, source: 'the default' };
}

/** What `docker login` saved, by registry. Logins that a credential helper keeps are not read. */
export function savedLogins(file = 'config.json'): Record<string, RegistryLogin> {
  const auths = setting(file, 'auths');
  return Object.fromEntries(
    Object.entries(isRecord(auths) ? auths : {}).flatMap(([serveraddress, entry]) => {
      const auth = isRecord(entry) && typeof entry.auth === 'string' ? entry.auth : '';
      const [, username, password] = /^([^:]+):(.*)/s.exec(Buffer.from(auth, 'base64').toString()) ?? [];
      return username && password ? [[serveraddress, { username, password, serveraddress }]] : [];
    }),
  );
}

/** A nested field of one of Docker's JSON files. Undefined if the file is missing or damaged. */
function setting(file: string, ...fields: string[]): Value | undefined {
  try {
    const folder = process.env.DOCKER_CONFIG || `${homedir()}/.docker`;
    let value: Value | undefined = JSON.parse(readFileSync(resolve(folder, file), 'utf8'));
    for (const field of fields) value = isRecord(value) ? value[field] : undefined;
    return value;
  } catch {
    return undefined;
  }
}

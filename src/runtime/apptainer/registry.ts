// Asking a registry which digest an image's name stands for, with no daemon.

import { homedir } from 'node:os';
import { Fault, messageOf } from '../../errors.js';
import { loadHttp } from '../../http/load.js';
import { digestOf } from '../../store/digest.js';
import { savedLogins } from '../docker/settings.js';

const HUB = 'docker.io';
const MANIFESTS = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join(', ');

export function registryOf(name: string): { readonly host: string; readonly isLoopback: boolean } {
  const [first = '', second] = name.split('/');
  const host = second !== undefined && /[.:]|^localhost$/.test(first) ? first : HUB;
  return { host, isLoopback: /^(localhost|127(\.\d+){3})(:\d+)?$/.test(host) };
}

/** As `repository@sha256:…`, which is what Docker gives for the same name. */
export async function nameWithDigest(name: string, signal: AbortSignal): Promise<string> {
  if (name.includes('@')) return name;
  const [, repository = '', tag = 'latest'] = /^(.*?)(?::([^/:]+))?$/.exec(name) ?? [];
  const { host, isLoopback } = registryOf(name);
  const path = repository.startsWith(`${host}/`) ? repository.slice(host.length + 1) : repository;
  const base =
    host === HUB
      ? `https://registry-1.docker.io/v2/${path.includes('/') ? '' : 'library/'}`
      : `${isLoopback ? 'http' : 'https'}://${host}/v2/`;
  const client = new (await loadHttp()).HttpClient({ timeoutSeconds: 60 });
  const get = (address: string | URL, authorization?: string): ReturnType<typeof client.fetch> =>
    client.fetch(address, {
      signal,
      headers: { accept: MANIFESTS, ...(authorization && { authorization }) },
    });

  /** What to answer a refusal with: the login itself, or a token from the service that the registry names. */
  const authorization = async (challenge: string): Promise<string | undefined> => {
    const login = loginFor(host);
    const fields = new Map([...challenge.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, value]));
    if (!/^bearer/i.test(challenge)) return login;
    const service = new URL(fields.get('realm') ?? '');
    for (const key of ['service', 'scope']) service.searchParams.set(key, fields.get(key) ?? '');
    const answer = await get(service, service.protocol === 'https:' || isLoopback ? login : undefined);
    const { token, access_token: other } = answer.ok
      ? JSON.parse(await answer.text())
      : { token: undefined, access_token: undefined };
    return (token ?? other) && `Bearer ${token ?? other}`;
  };

  try {
    const address = `${base}${path}/manifests/${tag}`;
    let answer = await get(address);
    if (answer.status === 401)
      answer = await get(address, await authorization(answer.headers.get('www-authenticate') ?? ''));
    if (answer.ok) return `${repository}@sha256:${digestOf(Buffer.from(await answer.arrayBuffer()))}`;
    const remedy =
      answer.status === 404
        ? '. Check its name and tag'
        : answer.status === 401 || answer.status === 403
          ? '. Check its name, or run `apptainer registry login`'
          : '';
    throw new Error(`it answered ${answer.status}${remedy}`);
  } catch (error) {
    signal.throwIfAborted();
    const cause = error instanceof Error && error.cause ? error.cause : error;
    throw new Fault(`cannot look up the image ${name} at ${host}: ${messageOf(cause)}`, { cause: error });
  } finally {
    client.close();
  }
}

/** From what `apptainer registry login` or `docker login` saved for this host. */
function loginFor(host: string): string | undefined {
  const own = `${process.env.APPTAINER_CONFIGDIR || `${homedir()}/.apptainer`}/docker-config.json`;
  const logins = { ...savedLogins(), ...savedLogins(own) };
  const login = (host === HUB ? [HUB, 'https://index.docker.io/v1/'] : [host])
    .map((name) => logins[name])
    .find(Boolean);
  return login && `Basic ${Buffer.from(`${login.username}:${login.password}`).toString('base64')}`;
}

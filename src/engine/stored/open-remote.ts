// Which remote cache a build uses, and with which credential.

import type { Pipeline } from '../../pipeline/model.js';
import type { Remote, RemoteSettings } from '../../remote/remote.js';
import type { Project } from '../../store/project.js';
import { Credentials, howToAllow } from '../credentials/allowed-hosts.js';
import type { BuildOptions } from '../options-and-events.js';

const USUAL_SECONDS = 20;

export async function openRemote(
  pipeline: Pipeline,
  project: Project,
  options: BuildOptions,
): Promise<Remote | undefined> {
  const given = options.remote ?? (process.env.CMBUILD_REMOTE || undefined);
  const url = given ?? pipeline.remote.url;
  if (!url || url === 'none' || (options.offline && /^(https?|s3):/.test(url))) return undefined;
  const [{ Remote }, { isSameCache }] = await Promise.all([
    import('../../remote/remote.js'),
    import('../../remote/same-cache.js'),
  ]);
  const declared = { url: pipeline.remote.url ?? '', base: project.root };
  const chosen = given === undefined ? declared : { url, base: options.directory ?? '.' };
  const settings = {
    ...chosen,
    // The pipeline's `read_only` applies to its own remote, also when the user names that same cache.
    readOnly: options.readOnly ?? (pipeline.remote.readOnly && isSameCache(chosen, declared)),
    seconds: pipeline.remote.seconds ?? USUAL_SECONDS,
    ...loginFor(url, new Credentials(project, [...(options.set ?? []), given ?? ''])),
  };
  const notify = (message: string): void => options.onEvent?.({ type: 'notice', message });
  return new Remote(settings, notify, options.signal ?? new AbortController().signal);
}

function loginFor(url: string, credentials: Credentials): Pick<RemoteSettings, 'token' | 'withheld'> {
  if (!URL.canParse(url)) return {};
  const { protocol, searchParams } = new URL(url);
  if (/^https?:$/.test(protocol)) {
    const service = { variable: 'CMBUILD_REMOTE' };
    const { value, withheld } = credentials.find({ name: 'CMBUILD_REMOTE_TOKEN', address: url, service });
    return { token: value, withheld };
  }
  // Without one, the server is the one that the user's own AWS settings name.
  const address = searchParams.get('endpoint');
  if (protocol !== 's3:' || !address || searchParams.has('anonymous')) return {};
  const [name, variable] = [
    'AWS_CREDENTIALS',
    `AWS_ENDPOINT_URL${process.env.AWS_ENDPOINT_URL_S3 ? '_S3' : ''}`,
  ];
  return credentials.allows({ name, address, service: { variable } })
    ? {}
    : { withheld: howToAllow(name, address) };
}

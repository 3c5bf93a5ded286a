// A client for the user's package index: listing a package's files, and downloading one.

import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { pipeline } from 'node:stream/promises';
import { Fault, type Host, isRecord, netrcLogin, type Value, type Workspace } from '../../../src/index.js';
import { type Request, type Response, request } from '../../lib/http.js';
import { type Json, objectsIn } from '../../lib/json.js';
import { asText, objectIn } from '../../lib/loose-values.js';
import { addressOf, indexSettings } from './index-settings.js';

export interface IndexFile {
  readonly filename: string;
  readonly url: URL;
  readonly sha256: string | null;
  readonly size: number | null;
  /** In UTC, as ISO 8601. */
  readonly uploaded: string | null;
  readonly yanked: boolean;
  readonly requiresPython: string;
}

const SERVICE = 'the package index';
const JSON_FORM = 'application/vnd.pypi.simple.v1+json';

/**
 * As for uv, the files are those of the first index that has the package. Undefined if none has it, or one blocks it.
 * `seconds` is how long an index may send nothing.
 */
export async function listFiles(
  name: string,
  workspace: Workspace,
  seconds?: number,
): Promise<IndexFile[] | undefined> {
  for (const index of await indexUrls(workspace.host)) {
    try {
      const files = await listFilesAt(index, name, workspace, seconds);
      if (files) return files;
    } catch (error) {
      // A later index is not asked for a package that this one blocks: there, the name may be a stranger's.
      if (error instanceof Forbidden && (await acceptsLogin(index, workspace, seconds))) return undefined;
      throw error;
    }
  }
  return undefined;
}

class Forbidden extends Fault {}

/** Some indexes answer 403 for a package that they block, and others for every request with a wrong login. */
function acceptsLogin(index: string, workspace: Workspace, seconds: number | undefined): Promise<boolean> {
  const answered = get(new URL('pip/', index), workspace, { seconds }, (response) => response.text());
  return answered.then(
    () => true,
    () => false,
  );
}

async function listFilesAt(
  index: string,
  name: string,
  workspace: Workspace,
  seconds: number | undefined,
): Promise<IndexFile[] | undefined> {
  const page = new URL(`${name}/`, index);
  const headers = { accept: `${JSON_FORM}, text/html;q=0.1` };
  const files = await get(page, workspace, { seconds, headers }, async (response) => {
    const at = new URL(response.url);
    if (at.origin === page.origin) [at.username, at.password] = [page.username, page.password];
    const text = await response.text();
    return response.headers.get('content-type')?.includes('json') ? fromJson(text, at) : fromHtml(text, at);
  });
  if (!files || files.length === 0 || files.some(({ uploaded }) => uploaded !== null)) return files;
  const times = await timesFromProjectPage(index, name, workspace, seconds);
  return files.map((file) => ({ ...file, uploaded: times?.get(file.filename) ?? null }));
}

/** A wheel's METADATA, if the index serves it as a separate file (PEP 658). */
export async function metadataOf(
  { url }: IndexFile,
  { signal, host }: Workspace,
): Promise<string | undefined> {
  const metadataUrl = new URL(url);
  metadataUrl.pathname += '.metadata';
  return request({
    signal,
    service: SERVICE,
    url: await withLogin(metadataUrl, host),
    read: async (response) => {
      const text = response.ok ? await response.text() : '';
      return /^Metadata-Version:/im.test(text) ? text : undefined;
    },
  });
}

export async function download(file: IndexFile, to: string, workspace: Workspace): Promise<void> {
  const digest = await get(file.url, workspace, {}, async ({ body }) => {
    const hash = createHash('sha256');
    const hashed = async function* (): AsyncGenerator<Uint8Array> {
      for await (const chunk of body ?? []) {
        hash.update(chunk);
        yield chunk;
      }
    };
    await pipeline(hashed, workspace.fs.writeStream(to));
    return hash.digest('hex');
  });
  if (digest === undefined) throw new Fault(`${SERVICE} lists ${file.filename}, but does not serve it`);
  if (file.sha256 !== null && digest !== file.sha256)
    throw new Fault(`${file.filename} from ${SERVICE} does not match its digest`);
}

async function get<T>(
  url: URL,
  { signal, host }: Workspace,
  options: Pick<Request<T>, 'seconds' | 'headers'>,
  read: (response: Response) => Promise<T>,
): Promise<T | undefined> {
  return request({
    ...options,
    signal,
    service: SERVICE,
    url: await withLogin(url, host),
    read: async (response) => {
      if (response.ok) return read(response);
      if (response.status === 404 || response.status === 410) return undefined;
      // That is how PyTorch's index says that it lacks a package.
      if (response.status === 403 && url.hostname === 'download.pytorch.org') return undefined;
      throw new (response.status === 403 ? Forbidden : Fault)(
        `${SERVICE} answered ${response.status} for ${url.pathname}`,
      );
    },
  });
}

function fromJson(text: string, page: URL): IndexFile[] {
  const files = objectsIn(fieldsIn(text).files).filter(({ url }) => URL.canParse(asText(url), page.href));
  return files.map((file) => ({
    filename: asText(file.filename),
    url: new URL(asText(file.url), page),
    sha256: (isRecord(file.hashes) && typeof file.hashes.sha256 === 'string' && file.hashes.sha256) || null,
    size: typeof file.size === 'number' ? file.size : null,
    uploaded: utcTime(file['upload-time']),
    yanked: file.yanked !== undefined && file.yanked !== false && file.yanked !== null,
    requiresPython: asText(file['requires-python']),
  }));
}

async function fromHtml(text: string, page: URL): Promise<IndexFile[]> {
  const { attribute, elementsOf } = await import('../../lib/html.js');
  return elementsOf(text).flatMap((link) => {
    const href = link.tagName === 'a' ? attribute(link, 'href') : undefined;
    if (href === undefined || !URL.canParse(href, page.href)) return [];
    const url = new URL(href, page);
    return {
      filename: url.pathname.slice(url.pathname.lastIndexOf('/') + 1).replace(/%2B/gi, '+'),
      url,
      sha256: /^#sha256=(\w+)/.exec(url.hash)?.[1] ?? null,
      size: null,
      uploaded: utcTime(attribute(link, 'data-upload-time')),
      yanked: attribute(link, 'data-yanked') !== undefined,
      requiresPython: attribute(link, 'data-requires-python') ?? '',
    };
  });
}

/** Some mirrors give upload times only in PyPI's older JSON API, which is beside the simple API. */
async function timesFromProjectPage(
  index: string,
  name: string,
  { signal, host }: Workspace,
  seconds: number | undefined,
): Promise<Map<string, string | null> | undefined> {
  return request({
    signal,
    seconds,
    service: SERVICE,
    url: await withLogin(new URL(`../pypi/${name}/json`, index), host),
    read: async (response) => {
      if (!response.ok || !response.headers.get('content-type')?.includes('json')) return undefined;
      const { releases } = fieldsIn(await response.text());
      const files = Object.values(isRecord(releases) ? releases : {}).flatMap(objectsIn);
      return new Map(
        files.map((file) => [asText(file.filename), utcTime(file.upload_time_iso_8601 ?? file.upload_time)]),
      );
    },
  });
}

function fieldsIn(text: string): Json {
  const json = objectIn(text);
  if (json) return json;
  throw new Fault(`${SERVICE} sent a listing that is not valid JSON`);
}

/** A time that names no zone is in UTC, though JavaScript would read it as local. */
export function utcTime(value: Value | undefined): string | null {
  if (typeof value !== 'string') return null;
  return new Date(
    /\d:\d\d(:\d\d(\.\d+)?)?$/.test(value) && !/[+-]\d\d:\d\d$/.test(value) ? `${value}Z` : value,
  ).toJSON();
}

/** In the order in which uv asks them. An extra index that is a folder is passed over. */
async function indexUrls(host: Host): Promise<string[]> {
  const { extra, main = 'https://pypi.org/simple' } = await indexSettings(host);
  const isHttp = (address: string): boolean => /^https?:\/\//.test(address) && URL.canParse(address);
  if (!isHttp(addressOf(main)))
    throw new Fault(
      'the package index that UV_DEFAULT_INDEX, PIP_INDEX_URL, uv.toml or pip.conf names is not an HTTP address',
    );
  return [...extra, main].map((index) => addressOf(index).replace(/\/*$/, '/')).filter(isHttp);
}

/** With the login of an index on the same server, or else the one that .netrc has for it. */
async function withLogin(url: URL, host: Host): Promise<URL> {
  if (url.username || url.password) return url;
  const index = (await indexUrls(host))
    .map((address) => new URL(address))
    .find(({ origin, username, password }) => origin === url.origin && (username || password));
  const netrc = host.variable('NETRC') ?? `${homedir()}/.netrc`;
  const saved = host.stat(netrc)?.kind === 'file' && netrcLogin(host.read(netrc).toString(), url.hostname);
  const [user = '', ...rest] = (saved || '').split(':').map(encodeURIComponent);
  const { username = user, password = rest.join(':') } = index ?? {};
  return Object.assign(new URL(url), { username, password });
}

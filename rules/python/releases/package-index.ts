// The user's package index: which files a package has, and getting one.

import { createHash } from 'node:crypto';
import { createWriteStream, existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { pipeline } from 'node:stream/promises';
import { Fault, isRecord, type Value } from '../../../src/index.js';
import { attribute, elementsOf } from '../../lib/html.js';
import { type Response, request } from '../../lib/http.js';
import { type Json, objectsIn } from '../../lib/json.js';
import { asText, objectIn } from '../../lib/loose-values.js';

export interface Listed {
  readonly filename: string;
  readonly url: URL;
  readonly sha256: string | null;
  readonly size: number | null;
  /** In UTC, as ISO 8601. */
  readonly uploaded: string | null;
  readonly yanked: boolean;
  readonly requiresPython: string;
}

export interface Patience {
  readonly signal: AbortSignal;
  readonly seconds?: number | undefined;
}

const SERVICE = 'the package index';
const JSON_FORM = 'application/vnd.pypi.simple.v1+json';

/** Undefined if the index has no such package. */
export async function listFiles(name: string, patience: Patience): Promise<Listed[] | undefined> {
  const page = new URL(`${name}/`, indexUrl());
  const headers = { accept: `${JSON_FORM}, text/html;q=0.1` };
  const files = await get(page, { ...patience, headers }, async (response) => {
    const at = new URL(response.url);
    if (at.origin === page.origin) [at.username, at.password] = [page.username, page.password];
    const text = await response.text();
    return response.headers.get('content-type')?.includes('json') ? fromJson(text, at) : fromHtml(text, at);
  });
  if (!files || files.length === 0 || files.some(({ uploaded }) => uploaded !== null)) return files;
  const times = await timesFromProjectPage(name, patience);
  return files.map((file) => ({ ...file, uploaded: times?.get(file.filename) ?? null }));
}

/** A wheel's METADATA, if the index serves it apart. */
export function metadataOf({ url }: Listed, patience: Patience): Promise<string | undefined> {
  const beside = new URL(url);
  beside.pathname += '.metadata';
  return request({
    ...patience,
    service: SERVICE,
    url: beside,
    read: async (response) => {
      const text = response.ok ? await response.text() : '';
      return /^Metadata-Version:/im.test(text) ? text : undefined;
    },
  });
}

export async function download(file: Listed, to: string, patience: Patience): Promise<void> {
  const digest = await get(file.url, patience, async ({ body }) => {
    const hash = createHash('sha256');
    const hashed = async function* (): AsyncGenerator<Uint8Array> {
      for await (const chunk of body ?? []) {
        hash.update(chunk);
        yield chunk;
      }
    };
    await pipeline(hashed, createWriteStream(to));
    return hash.digest('hex');
  });
  if (digest === undefined) throw new Fault(`${SERVICE} lists ${file.filename}, but does not serve it`);
  if (file.sha256 !== null && digest !== file.sha256)
    throw new Fault(`${file.filename} from ${SERVICE} does not match its digest`);
}

function get<T>(
  url: URL,
  options: Patience & { headers?: Record<string, string> },
  read: (response: Response) => Promise<T>,
): Promise<T | undefined> {
  return request({
    ...options,
    service: SERVICE,
    url,
    read: async (response) => {
      if (response.ok) return read(response);
      if (response.status === 404 || response.status === 410) return undefined;
      throw new Fault(`${SERVICE} answered ${response.status} for ${url.pathname}`);
    },
  });
}

function fromJson(text: string, page: URL): Listed[] {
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

function fromHtml(text: string, page: URL): Listed[] {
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

/** Some mirrors have times only in PyPI's older API, which lies beside the simple one. */
function timesFromProjectPage(
  name: string,
  patience: Patience,
): Promise<Map<string, string | null> | undefined> {
  return request({
    ...patience,
    service: SERVICE,
    url: new URL(`../pypi/${name}/json`, indexUrl()),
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

/** Where uv would look, and else where pip would. */
function indexUrl(): string {
  const { env } = process;
  const settings = env.XDG_CONFIG_HOME || `${homedir()}/.config`;
  const files = [
    env.PIP_CONFIG_FILE,
    `${settings}/pip/pip.conf`,
    `${homedir()}/.pip/pip.conf`,
    '/etc/pip.conf',
  ];
  const [configured] = files.flatMap((path) =>
    path && existsSync(path)
      ? (/^index[-_]url\s*[=:]\s*(\S+)/m.exec(readFileSync(path, 'utf8'))?.[1] ?? [])
      : [],
  );
  const url =
    env.UV_DEFAULT_INDEX || env.UV_INDEX_URL || env.PIP_INDEX_URL || configured || 'https://pypi.org/simple';
  const address = url.replace(/^[\w-]+=/, '').replace(/\/*$/, '/');
  if (/^https?:\/\//.test(address) && URL.canParse(address)) return address;
  throw new Fault(
    'the package index that UV_DEFAULT_INDEX, PIP_INDEX_URL or pip.conf names is not an HTTP address',
  );
}

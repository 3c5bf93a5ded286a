// A client for Kaggle's API. It sends the same requests as Kaggle's Python SDK.

import { createWriteStream, existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { pipeline } from 'node:stream/promises';
import { type Credential, decodeLossy, Fault, isRecord, type Workspace } from '../../../src/index.js';
import { Busy, type Response, request } from '../../lib/http.js';
import type { Json } from '../../lib/json.js';
import { asText, objectIn } from '../../lib/loose-values.js';

export interface ApiSettings {
  readonly base_url: string;
  readonly requests_per_minute: number;
}

const KAGGLE_API = 'https://api.kaggle.com';

export const API_SETTINGS = {
  base_url: {
    description: "The address of Kaggle's API.",
    type: 'string',
    title: 'an HTTP address',
    pattern: '^https?://',
    default: KAGGLE_API,
  },
  requests_per_minute: {
    description: 'The most requests to send in a minute.',
    type: 'number',
    exclusiveMinimum: 0,
    default: 60,
  },
};
export const SLUG_SCHEMA = {
  type: 'string',
  title: "a name as in Kaggle's addresses",
  pattern: '^\\w[\\w.-]*$',
};

/** Kaggle refused one request. Later requests may still succeed. */
export class RequestRefused extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(`Kaggle answered ${status}${detail && `: ${detail}`}`);
  }
}

const CREDENTIALS_HELP =
  'Set KAGGLE_API_TOKEN, or KAGGLE_USERNAME and KAGGLE_KEY, or save kaggle.json in ~/.kaggle';

export class KaggleClient {
  constructor(
    private readonly workspace: Workspace,
    private readonly settings: ApiSettings,
  ) {}

  call(method: string, json: Json): Promise<Json> {
    return this.send(method, json, async (response) => {
      const body = await checkedBody(response);
      if (!body) throw new Busy(502);
      return body;
    });
  }

  /** Kaggle replies with a redirect to the file, which is followed without the credentials. */
  download(method: string, json: Json, to: string): Promise<void> {
    if (this.workspace.offline) throw new Fault('--offline, and this has to be fetched from Kaggle');
    return this.send(method, json, async (response) => {
      const isFile =
        response.ok && (response.redirected || !response.headers.get('content-type')?.includes('json'));
      if (isFile) return pipeline(response.body ?? [], createWriteStream(to));
      await checkedBody(response);
      throw new RequestRefused(response.status, 'it sent no file');
    });
  }

  private send<T>(method: string, json: Json, read: (response: Response) => Promise<T>): Promise<T> {
    const { base_url: base, requests_per_minute: perMinute } = this.settings;
    return request({
      service: 'Kaggle',
      url: `${base.replace(/\/$/, '')}/v1/${method}`,
      headers: { authorization: this.authorization() },
      json,
      perMinute,
      signal: this.workspace.signal,
      read,
    });
  }

  private authorization(): string {
    const { workspace } = this;
    const textAt = (path: string): string => (existsSync(path) ? decodeLossy(readFileSync(path)).trim() : '');
    const folder = process.env.KAGGLE_CONFIG_DIR ?? `${homedir()}/.kaggle`;
    const find = (name: string, saved: string): Credential =>
      workspace.credential({
        name,
        saved,
        address: this.settings.base_url,
        service: { address: KAGGLE_API },
      });
    const named = find(
      'KAGGLE_API_TOKEN',
      textAt(`${folder}/access_token`) || textAt(`${folder}/access_token.txt`),
    );
    // The variable may hold the path of a token file. A value from `.env` is never read as a path, since a
    // stranger's `.env` could then send any of the user's files.
    const isPath = named.value !== undefined && named.value === process.env.KAGGLE_API_TOKEN;
    const token = (isPath && textAt(named.value)) || named.value;
    if (token && /^[!-~]+$/.test(token)) return `Bearer ${token}`;
    if (token) throw new Fault("Kaggle's token holds a space or another character that no token has");
    const saved = objectIn(textAt(`${folder}/kaggle.json`)) ?? {};
    const { value: key, withheld = named.withheld } = find('KAGGLE_KEY', asText(saved.key));
    if (!key && withheld) throw new Fault(withheld);
    const username = (key === saved.key && saved.username) || workspace.secret('KAGGLE_USERNAME');
    if (!username || !key) throw new Fault(`Kaggle needs your credentials. ${CREDENTIALS_HELP}`);
    return `Basic ${Buffer.from(`${asText(username)}:${key}`).toString('base64')}`;
  }
}

/** Gives the JSON body, or throws for an error. Kaggle may report one as a `code` in the body of a 200. */
async function checkedBody(response: Response): Promise<Json | undefined> {
  const body = objectIn(await response.text());
  const error = isRecord(body?.error) ? body.error : body;
  const status = typeof error?.code === 'number' && error.code >= 400 ? error.code : response.status;
  if (status === 429 || status >= 500) throw new Busy(status, response.headers.get('retry-after'));
  if (status === 401) throw new Fault(`Kaggle refused your credentials. ${CREDENTIALS_HELP}`);
  if (status >= 400)
    throw new RequestRefused(status, asText(error?.message).replace(/\s+/g, ' ').slice(0, 200));
  return body;
}

// A client for Kaggle's API. It sends the same requests as Kaggle's Python SDK.

import { pipeline } from 'node:stream/promises';
import { Fault, isRecord, type Workspace } from '../../../src/index.js';
import { Busy, type Response, request } from '../../lib/http.js';
import type { Json } from '../../lib/json.js';
import { asText, objectIn } from '../../lib/loose-values.js';
import { bearer, CREDENTIALS_HELP, EXPIRY_MARGIN_MS, findLogin, KAGGLE_API } from './credentials.js';

export interface ApiSettings {
  readonly base_url: string;
  readonly requests_per_minute: number;
}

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

const TOKEN_SECONDS = 12 * 3600;

/** Kaggle refused one request. Later requests may still succeed. */
export class RequestRefused extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(`Kaggle answered ${status}${detail && `: ${detail}`}`);
  }
}

export class KaggleClient {
  private renewed: { readonly header: Promise<string>; until: number } | undefined;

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
      if (isFile) return pipeline(response.body ?? [], this.workspace.fs.writeStream(to));
      await checkedBody(response);
      throw new RequestRefused(response.status, 'it sent no file');
    });
  }

  private async send<T>(method: string, json: Json, read: (response: Response) => Promise<T>): Promise<T> {
    const login = findLogin(this.workspace, this.settings.base_url);
    const authorization = 'header' in login ? login.header : await this.renew(login.refreshToken);
    return this.post(method, json, { authorization }, read);
  }

  /** The new token is kept in memory, and the user's file stays as it is. */
  private renew(refreshToken: string): Promise<string> {
    if (this.renewed && this.renewed.until > Date.now()) return this.renewed.header;
    const json = { refreshToken, apiVersion: 'API_VERSION_V1', expirationDuration: `${TOKEN_SECONDS}s` };
    const header = this.post('users.AccountService/GenerateAccessToken', json, {}, async (response) => {
      const body = await checkedBody(response).catch((error: unknown) => {
        if (!(error instanceof RequestRefused)) throw error;
      });
      if (!body?.token) throw new Fault(`Kaggle did not renew your login. ${CREDENTIALS_HELP}`);
      renewed.until = Date.now() + (Number(body.expiresIn) || TOKEN_SECONDS) * 1000 - EXPIRY_MARGIN_MS;
      return bearer(asText(body.token));
    });
    const renewed: { header: Promise<string>; until: number } = { header, until: Number.POSITIVE_INFINITY };
    this.renewed = renewed;
    return header;
  }

  private post<T>(
    method: string,
    json: Json,
    headers: Readonly<Record<string, string>>,
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const { base_url: base, requests_per_minute: perMinute } = this.settings;
    return request({
      service: 'Kaggle',
      url: `${base.replace(/\/$/, '')}/v1/${method}`,
      headers,
      json,
      perMinute,
      signal: this.workspace.signal,
      read,
    });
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

// Bazel's HTTP cache protocol: GET, HEAD and PUT on /ac/KEY and /cas/DIGEST.

import { homedir } from 'node:os';
import { unescape as percentDecoded } from 'node:querystring';
import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { HttpClient } from '../http/client.js';
import { readIfAny } from '../store/disk/files.js';
import { netrcLogin } from '../text/logins.js';
import { encodeActionResult, recordIn } from './action-result.js';
import { type Backend, LARGEST_RECORD, PermanentError, RANGES, readAll, TRANSFERS } from './backend.js';

export function httpBackend(url: URL, token: string | undefined): Backend & { logsIn: boolean } {
  const client = new HttpClient({ connections: 2 * TRANSFERS + RANGES });
  const login = url.username
    ? `${percentDecoded(url.username)}:${percentDecoded(url.password)}`
    : netrcLogin(readIfAny(process.env.NETRC ?? `${homedir()}/.netrc`)?.toString() ?? '', url.hostname);
  const authorization = token ? `Bearer ${token}` : login && `Basic ${Buffer.from(login).toString('base64')}`;

  const send = async (
    method: Dispatcher.HttpMethod,
    path: string,
    signal: AbortSignal,
    content?: { body: Buffer | Readable; size: number },
    range?: string,
  ): Promise<Dispatcher.ResponseData | undefined> => {
    const response = await client.request({
      origin: url.origin,
      path: `${url.pathname.replace(/\/$/, '')}/${path}`,
      method,
      signal,
      headers: {
        authorization,
        range,
        ...(content && {
          'content-length': String(content.size),
          'content-type': 'application/octet-stream',
        }),
      },
      body: content?.body,
    });
    const status = response.statusCode;
    if (status < 300 && method === 'GET') return response;
    await response.body.dump();
    if (status < 300) return response;
    if ((status === 404 && method !== 'PUT') || (status === 416 && range)) return undefined;
    throw new (status >= 500 || status === 429 || status === 408 ? Error : PermanentError)(
      `it answered ${status} to a ${method}`,
    );
  };
  return {
    logsIn: !!authorization,
    async getResult(key, signal) {
      const response = await send('GET', `ac/${key}`, signal);
      return response && recordIn(await readAll(response.body, LARGEST_RECORD));
    },
    async putResult(key, text, result, signal) {
      const body = encodeActionResult(text, result);
      await send('PUT', `ac/${key}`, signal, { body, size: body.length });
    },
    hasBlob: async (digest, _size, signal) => (await send('HEAD', `cas/${digest}`, signal)) !== undefined,
    getBlob: async (digest, signal) => (await send('GET', `cas/${digest}`, signal))?.body,
    async getRange(digest, range, signal) {
      const response = await send('GET', `cas/${digest}`, signal, undefined, range);
      return response && { chunks: response.body, isWhole: response.statusCode !== 206 };
    },
    putBlob: async (digest, size, body, signal) =>
      void (await send('PUT', `cas/${digest}`, signal, { body, size })),
    close: () => client.close(),
  };
}

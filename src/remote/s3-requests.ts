// Sending the AWS SDK's requests with cmbuild's HTTP client, so that they use the user's proxy and certificates.

import type { Readable } from 'node:stream';
import { HttpClient } from '../http/client.js';

interface SdkRequest {
  readonly protocol: string;
  readonly hostname: string;
  readonly port?: number;
  readonly path: string;
  readonly query?: Readonly<Record<string, string | readonly string[] | null>>;
  readonly method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'DELETE';
  readonly headers: Record<string, string>;
  readonly body?: string | Uint8Array | Readable;
}

interface SdkResponse {
  readonly statusCode: number;
  readonly headers: Record<string, string>;
  readonly body: Readable;
}

export interface RequestHandler {
  handle(request: SdkRequest, options?: { abortSignal?: unknown }): Promise<{ response: SdkResponse }>;
  destroy(): void;
}

export function requestHandler(): RequestHandler {
  const client = new HttpClient();
  return {
    async handle({ protocol, hostname, port, path, query = {}, method, headers, body }, options) {
      const search = Object.entries(query).flatMap(([name, values]) =>
        [values].flat().map((value) => (value === null ? [name] : [name, value]).map(encoded).join('=')),
      );
      const reply = await client.request({
        origin: `${protocol}//${hostname}${port ? `:${port}` : ''}`,
        path: search.length > 0 ? `${path}?${search.join('&')}` : path,
        method,
        headers,
        body,
        signal: options?.abortSignal instanceof AbortSignal ? options.abortSignal : undefined,
      });
      const joined = Object.entries(reply.headers).map(([name, value]) => [name, String(value)]);
      return {
        response: { statusCode: reply.statusCode, headers: Object.fromEntries(joined), body: reply.body },
      };
    },
    destroy: () => client.close(),
  };
}

/** As in the text that AWS signs. */
function encoded(text: string): string {
  return encodeURIComponent(text).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

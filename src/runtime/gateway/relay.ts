// Reading from a server that needs a login, such as a package index, for a command that must not see the login.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'undici';
import { messageOf } from '../../errors.js';
import { HttpClient } from '../../http/client.js';
import { replaceLinks } from './links.js';

export interface Route {
  readonly origin: string;
  /** The path that the login was written for. */
  readonly path: string;
  readonly authorization: string;
}

/** Only these headers are passed on, since a cookie or an echoed header could give the login away. */
const REQUEST_HEADERS = ['accept', 'range', 'user-agent', 'content-type', 'content-encoding', 'git-protocol'];
const RESPONSE_HEADERS = ['content-type', 'content-range', 'accept-ranges', 'retry-after'];

export class Relay {
  /** Files that a route's pages link to, which often lie outside its path. */
  private readonly linked = new Set<string>();
  private readonly http = new HttpClient({ insecureHosts: insecureHosts() });

  constructor(
    private readonly log: (text: string) => void,
    /** The gateway's address for a route's origin. */
    private readonly baseOf: (route: Route) => string,
  ) {}

  async pass(route: Route, path: string, request: IncomingMessage, reply: ServerResponse): Promise<void> {
    const { method = '' } = request;
    const aborter = new AbortController();
    reply.on('close', () => aborter.abort());
    try {
      const url = new URL(route.origin + path);
      if (!this.allows(route, method, url)) return void reply.writeHead(403).end();
      const headers = REQUEST_HEADERS.flatMap((name): [string, string][] =>
        request.headers[name] ? [[name, String(request.headers[name])]] : [],
      );
      const response = await this.http.fetch(url, {
        method,
        headers: [...headers, ['accept-encoding', 'identity'], ['authorization', route.authorization]],
        body: method === 'POST' ? Buffer.concat(await request.toArray()) : null,
        signal: aborter.signal,
      });
      await this.answer(route, response, reply);
    } catch (error) {
      const cause = error instanceof Error && error.cause ? error.cause : error;
      if (!aborter.signal.aborted) this.log(`cmbuild cannot reach ${route.origin}: ${messageOf(cause)}`);
      // Installers would take an error status for a missing package, so the connection is dropped instead.
      reply.destroy();
    }
  }

  close(): void {
    this.http.close();
  }

  /** The same login often opens a host's other pages too, and some of those display it. */
  private allows(route: Route, method: string, { pathname, search }: URL): boolean {
    const folder = route.path.replace(/\/*$/, '/');
    const isBelow =
      `${pathname}/`.startsWith(folder) && !/%2f|%5c|%25|;/i.test(pathname.slice(folder.length));
    // git fetches by POST.
    if (method === 'POST') return isBelow && pathname.endsWith('/git-upload-pack');
    if ((method !== 'GET' && method !== 'HEAD') || search.includes('git-receive-pack')) return false;
    return isBelow || this.linked.has(this.baseOf(route) + pathname.replace(/\.metadata$/, ''));
  }

  private async answer(route: Route, response: Response, reply: ServerResponse): Promise<void> {
    const { status, headers, body } = response;
    for (const name of RESPONSE_HEADERS)
      if (headers.has(name)) reply.setHeader(name, headers.get(name) ?? '');
    reply.statusCode = status;
    // The body of an error may quote the request.
    if (!response.ok) return void reply.end();
    const type = headers.get('content-type') ?? '';
    if (
      status === 200 &&
      body &&
      /html|json/.test(type) &&
      !/\.(whl|zip|t?gz|bz2|metadata)(\?|$)/.test(response.url)
    ) {
      const page = replaceLinks(await response.text(), type.includes('json'), (link) =>
        this.linkFor(route, link, response.url),
      );
      return void reply.setHeader('cache-control', 'no-store').end(page);
    }
    const length = headers.has('content-encoding') ? null : headers.get('content-length');
    if (length !== null) reply.setHeader('content-length', length);
    await pipeline(body ?? [], reply);
  }

  private linkFor(route: Route, link: string, page: string): string {
    if (!URL.canParse(link, page)) return '';
    const url = new URL(link, page);
    url.username = url.password = '';
    if (url.origin !== route.origin) return url.href;
    const address = this.baseOf(route) + url.pathname;
    // Only links to packages are allowed, or a command could follow links through the whole site.
    if (/\.(whl|egg|zip|tar|t?gz|t?bz2?|t?xz|zst)$/i.test(url.pathname)) this.linked.add(address);
    return address + url.search + url.hash;
  }
}

/** The hosts whose certificates the user has told pip or uv not to check. */
function insecureHosts(): string[] {
  return `${process.env.PIP_TRUSTED_HOST ?? ''} ${process.env.UV_INSECURE_HOST ?? ''}`.match(/\S+/g) ?? [];
}

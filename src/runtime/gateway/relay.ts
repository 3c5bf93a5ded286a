// Reading from a server that needs a login, such as a package index, for a command that may not have it.

import { existsSync, readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { rootCertificates } from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { messageOf } from '../../errors.js';
import { matchingVariables } from '../variables.js';
import { replaceLinks } from './links.js';

export interface Route {
  readonly origin: string;
  /** The path that the login was written for. */
  readonly path: string;
  readonly authorization: string;
}

/** No others pass, since a cookie or an echoed header is as good as the login. */
const SENT = ['accept', 'range', 'user-agent', 'content-type', 'content-encoding', 'git-protocol'];
const RETURNED = ['content-type', 'content-range', 'accept-ranges', 'retry-after'];

const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];

export class Relay {
  /** Files that a route's pages link to, which often lie outside its path. */
  private readonly linked = new Set<string>();
  private readonly agents = new Map<string, Dispatcher>();

  constructor(
    private readonly log: (text: string) => void,
    /** The gateway's address for a route's origin. */
    private readonly baseOf: (route: Route) => string,
  ) {}

  async pass(route: Route, path: string, request: IncomingMessage, reply: ServerResponse): Promise<void> {
    const { method = '' } = request;
    const ending = new AbortController();
    reply.on('close', () => ending.abort());
    try {
      const url = new URL(route.origin + path);
      if (!this.allows(route, method, url)) return void reply.writeHead(403).end();
      const headers = SENT.flatMap((name): [string, string][] =>
        request.headers[name] ? [[name, String(request.headers[name])]] : [],
      );
      // fetch follows redirects, and drops the login at one that leads to another origin.
      const response = await fetch(url, {
        method,
        headers: [...headers, ['accept-encoding', 'identity'], ['authorization', route.authorization]],
        body: method === 'POST' ? Buffer.concat(await request.toArray()) : null,
        signal: ending.signal,
        dispatcher: this.agentFor(url),
      });
      await this.answer(route, response, reply);
    } catch (error) {
      const cause = error instanceof Error && error.cause ? error.cause : error;
      if (!ending.signal.aborted) this.log(`cmbuild cannot reach ${route.origin}: ${messageOf(cause)}`);
      // Installers take an error's status for a missing package, and a broken connection for what it is.
      reply.destroy();
    }
  }

  close(): void {
    for (const agent of this.agents.values()) agent.destroy().catch(() => undefined);
  }

  /** The same login often opens a host's other pages too, and some of those tell it. */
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
    for (const name of RETURNED) if (headers.has(name)) reply.setHeader(name, headers.get(name) ?? '');
    reply.statusCode = status;
    // The text of a refusal may quote the request.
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
    // An index's pages may link to the rest of its site, which is not to be opened link by link.
    if (/\.(whl|egg|zip|tar|t?gz|t?bz2?|t?xz|zst)$/i.test(url.pathname)) this.linked.add(address);
    return address + url.search + url.hash;
  }

  /** With the proxy and the certificates that pip or uv would have used. */
  private agentFor({ host, hostname }: URL): Dispatcher {
    const known = this.agents.get(host);
    if (known) return known;
    const settings = (...names: string[]): string[] => Object.values(matchingVariables(names));
    const bundles = settings('SSL_CERT_FILE', 'PIP_CERT', 'REQUESTS_CA_BUNDLE', 'NODE_EXTRA_CA_CERTS');
    const own = [...new Set([...bundles, ...SYSTEM_BUNDLES])].filter((path) => existsSync(path));
    const unchecked = settings('PIP_TRUSTED_HOST', 'UV_INSECURE_HOST').join(' ').split(/\s+/);
    const options = {
      connect: {
        ca: [...rootCertificates, ...own.map((path) => readFileSync(path, 'utf8'))],
        rejectUnauthorized: !unchecked.includes(host) && !unchecked.includes(hostname),
      },
      // The command keeps its own time.
      headersTimeout: 0,
      bodyTimeout: 0,
    };
    const isDirect =
      /^(localhost|127\.|\[::1\])/.test(hostname) ||
      !settings('HTTPS_PROXY', 'HTTP_PROXY', 'https_proxy', 'http_proxy').some(Boolean);
    const agent = isDirect
      ? new Agent(options)
      : new EnvHttpProxyAgent({ ...options, requestTls: options.connect, proxyTunnel: false });
    this.agents.set(host, agent);
    return agent;
  }
}

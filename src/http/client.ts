// The HTTP client for services, models, remote caches and package indexes. It uses the user's proxy
// and certificates.

import { existsSync, readFileSync } from 'node:fs';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { Agent, type Dispatcher, fetch, ProxyAgent, type RequestInit, type Response } from 'undici';
import { proxyFor } from './proxy.js';

export interface HttpOptions {
  /** How long a server may send nothing. With none, the caller has to limit the time. */
  readonly timeoutSeconds?: number;
  /** The most connections to one server. */
  readonly connections?: number;
  /** Hosts, as `name` or `name:port`, whose certificates are not checked. */
  readonly insecureHosts?: readonly string[];
}

const BUNDLE_VARIABLES = ['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'PIP_CERT', 'NODE_EXTRA_CA_CERTS'];
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];

export class HttpClient {
  private readonly dispatcher: Dispatcher;

  constructor(options: HttpOptions = {}) {
    const timeout = 1000 * (options.timeoutSeconds ?? 0);
    // The proxy agent does not pass its own timeouts on for plain HTTP, so each request carries them.
    this.dispatcher = new Agent({ factory: (origin) => agentFor(new URL(origin), options) }).compose(
      (dispatch) => (request, handler) =>
        dispatch({ ...request, headersTimeout: timeout, bodyTimeout: timeout }, handler),
    );
  }

  /** Follows redirects, and drops `authorization` at one that leads to another origin. */
  fetch(url: string | URL, init?: RequestInit): Promise<Response> {
    return fetch(url, { ...init, dispatcher: this.dispatcher });
  }

  /** Follows no redirect. Bodies are Node's streams, so it suits large transfers. */
  request(options: Dispatcher.RequestOptions): Promise<Dispatcher.ResponseData> {
    return this.dispatcher.request(options);
  }

  /** Ends the requests that are under way. */
  close(): void {
    this.dispatcher.destroy().catch(() => undefined);
  }
}

function agentFor(origin: URL, options: HttpOptions): Dispatcher {
  const { protocol, host, hostname } = origin;
  const { timeoutSeconds, connections, insecureHosts = [] } = options;
  const connect = {
    ...(timeoutSeconds && { timeout: 1000 * timeoutSeconds }),
    ...(protocol === 'https:' && { secureContext: trustedCertificates() }),
    ...((insecureHosts.includes(host) || insecureHosts.includes(hostname)) && { rejectUnauthorized: false }),
  };
  const uri = proxyFor(origin);
  if (uri === undefined) return new Agent({ connect, connections });
  if (!/^https?:/i.test(uri) || !URL.canParse(uri))
    throw new Error('the proxy in HTTPS_PROXY or HTTP_PROXY is not an http:// or https:// address');
  const proxyTls = /^https:/i.test(uri) ? { secureContext: trustedCertificates() } : undefined;
  // Many proxies allow a tunnel only to port 443, so plain HTTP is sent without one, as curl and pip do.
  return new ProxyAgent({ uri, connect, connections, requestTls: connect, proxyTls, proxyTunnel: false });
}

/** Node's own, the system's, and those that the user named for Node or for Python's tools. */
function trustedCertificates(): SecureContext {
  const paths = new Set([...BUNDLE_VARIABLES.map((name) => process.env[name]), ...SYSTEM_BUNDLES]);
  const bundles = [...paths].flatMap((path) => (path && existsSync(path) ? readFileSync(path, 'utf8') : []));
  return createSecureContext({ ca: [...rootCertificates, ...bundles] });
}

// HTTP for rules that ask a service: the user's proxy and certificates, patience, and rate limits.

import { existsSync, readFileSync } from 'node:fs';
import { unescape as percentDecoded } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext, rootCertificates } from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { Fault } from '../../src/index.js';

export type { Response };

export interface Request<T> {
  /** For messages, since an address may hold a key. */
  readonly service: string;
  readonly url: string | URL;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent as JSON, by POST. */
  readonly json?: unknown;
  readonly signal: AbortSignal;
  /** How long the service may stay silent. */
  readonly seconds?: number | undefined;
  /** The most requests that the service takes in a minute. */
  readonly perMinute?: number;
  /** Gets every answer but those that are worth trying again. It may throw `Busy`. */
  read(response: Response): Promise<T>;
}

export class TimedOut extends Fault {}

/** The service could not answer now. */
export class Busy extends Error {
  constructor(
    readonly status: number,
    readonly retryAfter?: string | null,
  ) {
    super(`it answered ${status}`);
  }
}

const USUAL_SECONDS = 60;
const TRIES = { usual: 3, limited: 7 };
const LONGEST_WAIT_MS = 10 * 60_000;

const agents = new Map<number, Dispatcher>();
const nextTurns = new Map<string, number>();

export async function request<T>(asked: Request<T>): Promise<T> {
  const { service, signal, json, seconds = USUAL_SECONDS } = asked;
  const url = new URL(asked.url);
  const login = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
  url.username = url.password = '';
  const headers = {
    'user-agent': 'cmbuild',
    ...(login !== ':' && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
    ...(json !== undefined && { 'content-type': 'application/json' }),
    ...asked.headers,
  };
  const sent = json === undefined ? {} : { method: 'POST', body: JSON.stringify(json) };

  for (let tries = 1; ; tries++) {
    await turn(service, asked.perMinute, signal);
    let response: Response | undefined;
    try {
      response = await fetch(url, { ...sent, headers, signal, dispatcher: agentFor(seconds, url) });
      if (response.status === 429 || response.status >= 500)
        throw new Busy(response.status, response.headers.get('retry-after'));
      return await asked.read(response);
    } catch (error) {
      signal.throwIfAborted();
      const code =
        error instanceof TypeError && error.cause instanceof Error ? causeOf(error.cause) : undefined;
      if (code === undefined && !(error instanceof Busy)) throw error;
      const limited = error instanceof Busy && error.status === 429;
      const wait =
        (error instanceof Busy && waitIn(error.retryAfter)) || (limited ? 1000 : 250) * 2 ** (tries - 1);
      if (tries >= (limited ? TRIES.limited : TRIES.usual) || wait > LONGEST_WAIT_MS) {
        if (limited)
          throw new Fault(`${service} is over its rate limit. Build again later, and it goes on from here`);
        if (code?.includes('TIMEOUT')) throw new TimedOut(`${service} did not answer in ${seconds} s`);
        throw new Fault(`cannot reach ${service}: ${error instanceof Busy ? error.message : code}`);
      }
      // The wait holds for every request to the service, and not for this one alone.
      nextTurns.set(service, Math.max(nextTurns.get(service) ?? 0, performance.now() + wait));
    } finally {
      if (response && !response.bodyUsed) await response.body?.cancel().catch(() => undefined);
    }
  }
}

async function turn(service: string, perMinute: number | undefined, signal: AbortSignal): Promise<void> {
  const now = performance.now();
  const at = Math.max(now, nextTurns.get(service) ?? 0);
  nextTurns.set(service, at + (perMinute ? 60_000 / perMinute : 0));
  if (at > now) await sleep(Math.ceil(at - now), undefined, { signal });
}

function waitIn(retryAfter: string | null | undefined): number {
  if (!retryAfter) return 0;
  return (
    Math.max(0, /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now()) ||
    0
  );
}

function causeOf(cause: Error): string {
  return 'code' in cause ? String(cause.code) : cause.message;
}

function agentFor(seconds: number, { hostname }: URL): Dispatcher {
  const { env } = process;
  const proxied =
    !/^(localhost|127\.|\[::1\])/.test(hostname) &&
    !!(env.HTTPS_PROXY || env.https_proxy || env.HTTP_PROXY || env.http_proxy);
  const name = proxied ? -seconds : seconds;
  const known = agents.get(name);
  if (known) return known;
  const bundles = new Set([env.SSL_CERT_FILE, env.REQUESTS_CA_BUNDLE, env.PIP_CERT, env.NODE_EXTRA_CA_CERTS]);
  const own = [...bundles].flatMap((path) => (path && existsSync(path) ? readFileSync(path, 'utf8') : []));
  const tls = {
    timeout: seconds * 1000,
    ...(own.length > 0 && { secureContext: createSecureContext({ ca: [...rootCertificates, ...own] }) }),
  };
  const options = {
    connect: tls,
    connections: 8,
    headersTimeout: seconds * 1000,
    bodyTimeout: seconds * 1000,
  };
  const agent = proxied ? new EnvHttpProxyAgent({ ...options, requestTls: tls }) : new Agent(options);
  agents.set(name, agent);
  return agent;
}

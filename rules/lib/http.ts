// Requests from rules to a web service, with retries, a rate limit, and errors that name the service.

import { unescape as percentDecoded } from 'node:querystring';
import { Fault, type HttpClient, type HttpResponse, loadHttp, type RateLimiter } from '../../src/index.js';

export type Response = HttpResponse;

export interface Request<T> {
  /** For messages, since an address may hold a key. */
  readonly service: string;
  readonly url: string | URL;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent as JSON, by POST. */
  readonly json?: unknown;
  readonly signal: AbortSignal;
  /** How long the service may send nothing. */
  readonly seconds?: number | undefined;
  /** The most requests that the service takes in a minute. */
  readonly perMinute?: number;
  /** Gets every response but a 429 or a 5xx. To have the request sent again, it throws `Busy`. */
  read(response: Response): Promise<T>;
}

export class TimedOut extends Fault {}

/** The service is overloaded or has failed, and may answer later. */
export class Busy extends Error {
  constructor(
    readonly status: number,
    readonly retryAfter?: string | null,
  ) {
    super(`it answered ${status}`);
  }
}

/** The connection failed or timed out. The message is the error's code, such as ECONNREFUSED. */
class ConnectionFailed extends Error {}

const DEFAULT_TIMEOUT_SECONDS = 60;
const ATTEMPTS = { usual: 3, rateLimited: 7 };
const LONGEST_WAIT_MS = 10 * 60_000;

const clientsByTimeout = new Map<number, HttpClient>();
const limitersByService = new Map<string, RateLimiter>();

export async function request<T>(options: Request<T>): Promise<T> {
  const { service, signal, seconds = DEFAULT_TIMEOUT_SECONDS } = options;
  const http = await loadHttp();
  const client =
    clientsByTimeout.get(seconds) ?? new http.HttpClient({ timeoutSeconds: seconds, connections: 8 });
  clientsByTimeout.set(seconds, client);
  const limiter = limitersByService.get(service) ?? new http.RateLimiter();
  limitersByService.set(service, limiter);
  limiter.perMinute = options.perMinute;

  const shouldRetry = (error: Error, attempts: number): boolean => {
    if (!(error instanceof Busy)) return error instanceof ConnectionFailed && attempts < ATTEMPTS.usual;
    const isLimited = error.status === 429;
    const wait = http.parseRetryAfter(error.retryAfter) ?? (isLimited ? 500 * 2 ** attempts : 0);
    if (wait > LONGEST_WAIT_MS || (!isLimited && attempts >= ATTEMPTS.usual)) return false;
    limiter.pause(wait);
    return true;
  };
  try {
    const retries = ATTEMPTS.rateLimited - 1;
    return await http.withRetries(() => sendOnce(client, options), { retries, signal, limiter, shouldRetry });
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof Busy || error instanceof ConnectionFailed)) throw error;
    if (error instanceof Busy && error.status === 429)
      throw new Fault(`${service} is over its rate limit. Build again later, and it goes on from here`);
    if (error.message.includes('TIMEOUT')) throw new TimedOut(`${service} did not answer in ${seconds} s`);
    throw new Fault(`cannot reach ${service}: ${error.message}`);
  }
}

async function sendOnce<T>(client: HttpClient, options: Request<T>): Promise<T> {
  const { signal, json } = options;
  const url = new URL(options.url);
  const login = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
  url.username = url.password = '';
  const headers = {
    'user-agent': 'cmbuild',
    ...(login !== ':' && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
    ...(json !== undefined && { 'content-type': 'application/json' }),
    ...options.headers,
  };
  const post = json === undefined ? {} : { method: 'POST', body: JSON.stringify(json) };
  let response: Response | undefined;
  try {
    response = await client.fetch(url, { ...post, headers, signal });
    if (response.status === 429 || response.status >= 500)
      throw new Busy(response.status, response.headers.get('retry-after'));
    return await options.read(response);
  } catch (error) {
    // This is how fetch reports a failed connection, also while the body is read.
    if (!(error instanceof TypeError && error.cause instanceof Error)) throw error;
    throw new ConnectionFailed('code' in error.cause ? String(error.cause.code) : error.cause.message);
  } finally {
    if (response && !response.bodyUsed) await response.body?.cancel().catch(() => undefined);
  }
}

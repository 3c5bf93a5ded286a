// Trying a request again after a temporary failure. Each caller gives its own number of retries:
// rules/lib/http.ts for services, remote/remote.ts for caches, and llm/profile.ts for models.
//
// undici's RetryAgent decides by the status and discards the body. That is not enough here: OpenAI
// reports an empty quota in the body of a 429, GitHub a rate limit in that of a 403, and some
// services their errors in that of a 200. Nor can it send a streamed upload again.

import pRetry from 'p-retry';
import type { RateLimiter } from './rate-limiter.js';

export interface RetryOptions {
  /** The most attempts after the first. */
  readonly retries: number;
  readonly signal: AbortSignal;
  /** Each attempt waits for it. */
  readonly limiter?: RateLimiter;
  /** The shortest pause after the first failure. It doubles with each further one. */
  readonly firstDelayMs?: number;
  shouldRetry(error: Error, attempts: number): boolean;
}

const LONGEST_DELAY_MS = 120_000;

/** Throws the error of the last attempt. */
export function withRetries<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { retries, signal, limiter, firstDelayMs = 200, shouldRetry } = options;
  const limited = async (): Promise<T> => {
    await limiter?.wait(signal);
    return attempt();
  };
  return pRetry(limited, {
    retries: Math.floor(retries),
    signal,
    minTimeout: firstDelayMs,
    maxTimeout: LONGEST_DELAY_MS,
    randomize: true,
    shouldRetry: ({ error, attemptNumber }) => shouldRetry(error, attemptNumber),
  });
}

/** The milliseconds that a Retry-After header asks for. It holds a number of seconds, or a date. */
export function parseRetryAfter(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  return [1000 * Number(header), Date.parse(header) - Date.now()].find(Number.isFinite);
}

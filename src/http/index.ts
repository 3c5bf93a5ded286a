// What `loadHttp` gives to rules.

export { HttpClient } from './client.js';
export { RateLimiter } from './rate-limiter.js';
export { parseRetryAfter, withRetries } from './retry.js';

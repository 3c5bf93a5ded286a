// Loading the HTTP client on first use, since most builds send no request.

export type { Response as HttpResponse } from 'undici';
export type { HttpClient, RateLimiter } from './index.js';

export function loadHttp(): Promise<typeof import('./index.js')> {
  return import('./index.js');
}

// Spacing out the requests to one service.

import { setTimeout as sleep } from 'node:timers/promises';

export class RateLimiter {
  /** When the next request may start, by `performance.now()`. */
  private next = 0;

  /** With no `perMinute`, only `pause` delays a request. */
  constructor(public perMinute?: number) {}

  /** Resolves when the caller may send one request. */
  async wait(signal: AbortSignal): Promise<void> {
    while (performance.now() < this.next)
      await sleep(Math.ceil(this.next - performance.now()), undefined, { signal });
    if (this.perMinute) this.next = performance.now() + 60_000 / this.perMinute;
  }

  /** Delays every request, those that are already waiting too, as after a Retry-After. */
  pause(milliseconds: number): void {
    this.next = Math.max(this.next, performance.now() + milliseconds);
  }
}

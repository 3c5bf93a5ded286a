// Runs one long call at a time. A request that would outlast a client's time limit is answered early, and `wait` collects the result.

import { setTimeout as delay } from 'node:timers/promises';
import { usageError } from '../errors.js';

interface LongCall {
  readonly tool: string;
  readonly stopping: AbortController;
  readonly result: Promise<string>;
  hasEnded: boolean;
}

export class LongCalls {
  private current: LongCall | undefined;

  constructor(
    private readonly waitSeconds: number,
    private readonly progress: () => string,
  ) {}

  /** `cancelled` is the request's signal. With `stops`, it stops the work too. */
  start(
    tool: string,
    work: (signal: AbortSignal) => Promise<string>,
    cancelled: AbortSignal,
    stops: boolean,
  ): Promise<string> {
    const { current } = this;
    if (current && !current.hasEnded)
      throw usageError(`${current.tool} is still at work, so nothing was done`, 'Call wait first.');
    const stopping = new AbortController();
    const call: LongCall = { tool, stopping, result: work(stopping.signal), hasEnded: false };
    const noteEnd = (): void => {
      call.hasEnded = true;
    };
    call.result.then(noteEnd, noteEnd);
    if (stops) cancelled.addEventListener('abort', () => stopping.abort());
    this.current = call;
    return this.wait(false);
  }

  /** The result stays until the next call starts, since a client that gave up on a request never saw it. */
  async wait(stop: boolean): Promise<string> {
    const { current } = this;
    if (!current) return 'Nothing is at work.';
    if (stop && !current.hasEnded) current.stopping.abort();
    const timer = new AbortController();
    const unfinished = delay(1000 * this.waitSeconds, undefined, { signal: timer.signal }).then(
      () => `${current.tool} has not finished yet (${this.progress()}). Call wait for its result.`,
    );
    return Promise.race([current.result, unfinished]).finally(() => timer.abort());
  }
}

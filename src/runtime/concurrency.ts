// Limiting how many tasks run at once, and keeping long synchronous work from blocking the event loop.

import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';

export interface ConcurrencyLimit {
  /** Runs `work` once there is room for it, in order of arrival. */
  run<T>(work: () => Promise<T>): Promise<T>;
}

const LONGEST_BLOCK_MS = 40;
let lastYield = 0;

export function limitConcurrency(most: number): ConcurrencyLimit {
  const limit = pLimit(Math.ceil(most));
  return {
    run: (work) =>
      limit(async () => {
        await yieldIfDue();
        return work();
      }),
  };
}

/** Lets timers, signal handlers and the progress display run, unless they have just done so. */
export function yieldIfDue(): Promise<void> | undefined {
  if (performance.now() - lastYield < LONGEST_BLOCK_MS) return undefined;
  return setImmediate().then(() => {
    lastYield = performance.now();
  });
}

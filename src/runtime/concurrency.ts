// Sharing out turns: a limit on how much happens at once, and pauses for the event loop.

import { setImmediate } from 'node:timers/promises';

export class Slots {
  /** Read from `next` on, since shifting a long array is slow. */
  private waiting: (() => void)[] = [];
  private next = 0;

  constructor(private free: number) {}

  /** Runs `work` when a slot is free, in order of arrival. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      await breathe();
      return await work();
    } finally {
      this.release();
    }
  }

  private release(): void {
    const wake = this.waiting[this.next++];
    if (wake) wake();
    else {
      [this.waiting, this.next] = [[], 0];
      this.free++;
    }
  }
}

const STRETCH_MS = 40;
let lastBreath = 0;

/** Lets timers, signals and progress have a turn, if they have not had one lately. */
export function breathe(): Promise<void> | undefined {
  if (performance.now() - lastBreath < STRETCH_MS) return undefined;
  return setImmediate().then(() => {
    lastBreath = performance.now();
  });
}

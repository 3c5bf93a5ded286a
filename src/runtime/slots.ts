// Sharing out turns: a limit on how much happens at once, and pauses for the event loop.

import { setImmediate } from 'node:timers/promises';

export class Slots {
  /** By priority. Each is read from `next` on. */
  private readonly queues: { waiting: (() => void)[]; next: number }[] = [];

  constructor(private free: number) {}

  /** Runs `work` when a slot is free. Higher priorities go first, and equal ones in order. */
  async run<T>(work: () => Promise<T>, priority = 0): Promise<T> {
    if (this.free > 0) this.free--;
    else {
      await new Promise<void>((resolve) => {
        while (this.queues.length <= priority) this.queues.push({ waiting: [], next: 0 });
        this.queues[priority]?.waiting.push(resolve);
      });
    }
    try {
      await breathe();
      return await work();
    } finally {
      this.release();
    }
  }

  private release(): void {
    for (let queue = this.queues.at(-1); queue; queue = this.queues.at(-1)) {
      const wake = queue.waiting[queue.next++];
      if (wake) {
        wake();
        return;
      }
      this.queues.pop();
    }
    this.free++;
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

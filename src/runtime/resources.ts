// Sharing out processors, memory, GPUs and named pools among the steps that are ready to run.

import { Heap } from 'mnemonist';

/** Amounts by name. Steps that ask for the same should share one object. */
export type Needs = Readonly<Record<string, number>>;

export interface Priority {
  /** The seconds of the longest chain of steps that starts with this one. */
  readonly chain: number;
  readonly depth: number;
}

interface Waiter extends Priority {
  readonly order: number;
  start(): void;
}

function byPriority(a: Waiter, b: Waiter): number {
  return b.chain - a.chain || b.depth - a.depth || a.order - b.order;
}

export class Resources {
  private readonly free: Map<string, number>;
  private readonly queues = new Map<string, { needs: [string, number][]; waiting: Heap<Waiter> }>();
  private arrivals = 0;
  private isDispatchScheduled = false;

  constructor(private readonly capacity: Record<string, number>) {
    this.free = new Map(Object.entries(capacity));
  }

  /** Adds a resource whose amount is found out later, such as GPUs. Only the first call counts. */
  provide(kind: string, amount: number): void {
    if (this.free.has(kind)) return;
    this.capacity[kind] = amount;
    this.free.set(kind, amount);
  }

  /** A step that asks for more of something than there is gets all of it. */
  async run<T>(wanted: Needs, priority: Priority, work: () => Promise<T>): Promise<T> {
    const queueName = JSON.stringify(wanted);
    const queue = this.queues.get(queueName) ?? {
      needs: Object.entries(wanted)
        .filter(([, amount]) => amount > 0)
        .map(([kind, amount]): [string, number] => [kind, Math.min(amount, this.capacity[kind] ?? 0)]),
      waiting: new Heap(byPriority),
    };
    this.queues.set(queueName, queue);
    await new Promise<void>((start) => {
      queue.waiting.push({ ...priority, order: this.arrivals++, start });
      this.dispatchSoon();
    });
    try {
      return await work();
    } finally {
      this.add(queue.needs, 1);
      this.dispatchSoon();
    }
  }

  /** Deferred, so that steps which become ready together start in order of priority. */
  private dispatchSoon(): void {
    if (this.isDispatchScheduled) return;
    this.isDispatchScheduled = true;
    setImmediate(() => {
      this.isDispatchScheduled = false;
      while (this.startOne());
    });
  }

  /** A resource that a step waits for is reserved for it, so that smaller steps cannot starve it. */
  private startOne(): boolean {
    const heads = [...this.queues.values()].flatMap((queue) => {
      const head = queue.waiting.peek();
      return head ? { ...queue, head } : [];
    });
    const reserved = new Set<string>();
    for (const { needs, waiting, head } of heads.sort((a, b) => byPriority(a.head, b.head))) {
      const short = needs.filter(
        ([kind, amount]) => reserved.has(kind) || amount > (this.free.get(kind) ?? 0),
      );
      for (const [kind] of short) reserved.add(kind);
      if (short.length > 0) continue;
      waiting.pop();
      this.add(needs, -1);
      head.start();
      return true;
    }
    return false;
  }

  private add(needs: readonly [string, number][], sign: 1 | -1): void {
    for (const [kind, amount] of needs) this.free.set(kind, (this.free.get(kind) ?? 0) + sign * amount);
  }
}

// Keeping the pages up to date. Planning a large study takes seconds, so it has a thread of its own.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { BuildOptions } from '../engine/options-and-events.js';
import { messageOf } from '../errors.js';
import type { Site } from '../pages/routes.js';
import type { Ledger } from '../pages/status-model.js';

/** A request waits this long for a new look, and is then answered from the last one. */
const PATIENCE_MS = 300;
/** The pause after a look, as a multiple of its time, so that a build keeps most of the processor. */
const REST = 3;

export class Lookout {
  private worker: Worker | undefined;
  private looking: Promise<void> | undefined;
  private hasLooked = false;
  private restsUntil = 0;

  /** `options` is passed to a thread, so it can hold no function. */
  constructor(
    private readonly site: Site,
    private readonly options: BuildOptions,
  ) {}

  /** It looks only when asked, so a server with no open page costs nothing. */
  async refresh(): Promise<void> {
    if (performance.now() >= this.restsUntil) this.looking ??= this.look();
    const patience = once(AbortSignal.timeout(PATIENCE_MS), 'abort');
    await (this.hasLooked ? Promise.race([this.looking, patience]) : this.looking);
  }

  async close(): Promise<void> {
    await this.worker?.terminate();
  }

  private async look(): Promise<void> {
    const began = performance.now();
    try {
      this.worker ??= this.start();
      this.worker.postMessage('look');
      const [ledger]: (Ledger | undefined)[] = await once(this.worker, 'message');
      if (ledger) this.site.show(ledger);
    } catch (error) {
      this.site.show({ ...this.site.ledger, problem: messageOf(error) });
    }
    const took = performance.now() - began;
    this.restsUntil = performance.now() + (took > PATIENCE_MS ? REST * took : 0);
    this.hasLooked = true;
    this.looking = undefined;
  }

  private start(): Worker {
    const worker = new Worker(new URL('./status-thread.js', import.meta.url), { workerData: this.options });
    return worker.on('error', () => {
      this.worker = undefined;
    });
  }
}

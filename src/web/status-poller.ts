// Keeps the pages' status up to date. Planning a large study takes seconds, so that runs in another thread.

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { BuildOptions } from '../engine/options-and-events.js';
import { messageOf } from '../errors.js';
import type { ProjectData } from '../pages/project-data.js';
import type { ProjectStatus } from '../pages/status-model.js';

/** A request waits this long for a new status, and is then answered from the last one. */
const WAIT_MS = 300;
/** The pause after a slow poll, as a multiple of its duration, so that a build keeps most of the processor. */
const PAUSE_FACTOR = 3;

export class StatusPoller {
  private worker: Worker | undefined;
  private polling: Promise<void> | undefined;
  private hasPolled = false;
  private pausedUntil = 0;

  /** `options` is passed to a thread, so it can hold no function. */
  constructor(
    private readonly project: ProjectData,
    private readonly options: BuildOptions,
  ) {}

  /** It polls only when a request calls this, so a server with no open page costs nothing. */
  async refresh(): Promise<void> {
    if (performance.now() >= this.pausedUntil) this.polling ??= this.poll();
    const timeout = once(AbortSignal.timeout(WAIT_MS), 'abort');
    await (this.hasPolled ? Promise.race([this.polling, timeout]) : this.polling);
  }

  async close(): Promise<void> {
    await this.worker?.terminate();
  }

  private async poll(): Promise<void> {
    const began = performance.now();
    try {
      this.worker ??= this.start();
      this.worker.postMessage('poll');
      const [status]: (ProjectStatus | undefined)[] = await once(this.worker, 'message');
      if (status) this.project.setStatus(status);
    } catch (error) {
      this.project.setStatus({ ...this.project.status, problem: messageOf(error) });
    }
    const took = performance.now() - began;
    this.pausedUntil = performance.now() + (took > WAIT_MS ? PAUSE_FACTOR * took : 0);
    this.hasPolled = true;
    this.polling = undefined;
  }

  private start(): Worker {
    const worker = new Worker(new URL('./status-thread.js', import.meta.url), { workerData: this.options });
    return worker.on('error', () => {
      this.worker = undefined;
    });
  }
}

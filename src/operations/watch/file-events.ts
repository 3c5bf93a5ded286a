// Which paths in some folders the system says were touched.

import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type FSWatcher, watch } from 'chokidar';

export class FileEvents {
  /** Absolute. The caller clears it. */
  readonly paths = new Set<string>();
  readonly ready: Promise<void>;
  private readonly watcher: FSWatcher;
  private count = 0;
  private wake: (() => void) | undefined;

  constructor(folders: readonly string[], onError: (error: unknown) => void) {
    // Raw events are all that is needed, so chokidar is spared a watcher for each file.
    this.watcher = watch([...folders], {
      depth: 0,
      ignoreInitial: true,
      ignored: (_path, stats) => stats?.isFile() ?? false,
    });
    this.watcher.on('raw', (_event, name, details) => {
      this.paths.add(resolve((details as { watchedPath?: string }).watchedPath ?? '/', name ?? ''));
      this.count++;
      this.wake?.();
    });
    this.watcher.on('error', onError);
    this.ready = new Promise((done) => this.watcher.once('ready', done));
  }

  /** Waits until there is a path, for at most this long. */
  async next(mostMs: number): Promise<void> {
    if (this.paths.size > 0) return;
    await new Promise<void>((done) => {
      const timer = setTimeout(done, mostMs);
      this.wake = () => {
        clearTimeout(timer);
        done();
      };
    });
  }

  /** Waits for a pause in the events. False if there was none in time. */
  async quiet(pauseMs: number, mostMs: number): Promise<boolean> {
    for (const end = performance.now() + mostMs; performance.now() < end; ) {
      const before = this.count;
      await sleep(pauseMs);
      if (this.count === before) return true;
    }
    return false;
  }

  close(): Promise<void> {
    return this.watcher.close();
  }
}

// Work that no step waits for, and that is stopped when the build ends.

export class BackgroundWork {
  private readonly stopper = new AbortController();
  private readonly running: Promise<unknown>[] = [];

  /** The work must be optional: its failure is not reported. */
  start(work: (signal: AbortSignal) => Promise<void>): void {
    this.running.push(work(this.stopper.signal).catch(() => undefined));
  }

  async stop(): Promise<void> {
    this.stopper.abort();
    await Promise.all(this.running);
  }
}

// A build's events on standard error: a live display on a terminal, and plain lines elsewhere.

import { readFileSync } from 'node:fs';
import type { createLogUpdate } from 'log-update';
import type { BuildEvent, BuildOptions, BuildReport, StepReport } from '../../engine/options-and-events.js';
import { printable } from '../../text/decode.js';
import { formatDuration, plural } from '../../text/units.js';
import { coloured } from './colour.js';
import { Progress } from './progress.js';

/** Past this many, steps that were quick and went well are counted and not listed. */
const LISTED = 200;
const NOTABLE_SECONDS = 10;
const FAILURES_IN_FULL = 10;
const LOG_LINES = 15;
const FRAME_MS = 100;
const HEADLINE_MS = 10_000;

export class Reporter {
  private readonly progress = new Progress();
  private readonly began = performance.now();
  private readonly shown: string[] = [];
  private timer: NodeJS.Timeout | undefined;
  private display: ReturnType<typeof createLogUpdate> | undefined;
  /** Lines that wait until the user has answered a question. */
  private held: string[] | undefined;
  private listed = 0;
  private failures = 0;
  private lastLine = performance.now();
  private doneAtLastLine = 0;

  constructor(
    private readonly options: BuildOptions,
    private readonly showsFiles: boolean,
  ) {}

  hear(event: BuildEvent): void {
    this.progress.hear(event);
    if (event.type === 'finished') {
      if (event.step.status !== 'fresh') this.finished(event.step);
    } else if (event.type === 'notice') this.print(`cmbuild: ${event.message}`);
    else if (event.type === 'show') this.shown.push(event.path);
    else this.timer ??= this.startTimer();
  }

  /** Leaves the terminal to `work`. */
  async aside<T>(work: () => Promise<T>): Promise<T> {
    this.display?.clear();
    this.held = [];
    return work().finally(() => this.release());
  }

  stop(): void {
    this.release();
    clearInterval(this.timer);
    this.timer = undefined;
    this.display?.clear();
    this.display?.done();
    this.display = undefined;
  }

  conclude({ counts, interrupted, usage, remote }: BuildReport): void {
    const { dryRun } = this.options;
    const words: Record<string, string> = dryRun
      ? { ran: 'would run', restored: 'would be restored', failed: 'would fail' }
      : {};
    const parts = Object.entries(counts).flatMap(([status, count]) =>
      count > 0 ? `${count} ${words[status] ?? status}` : [],
    );
    const idle = counts.ran + counts.restored + counts.failed + counts.blocked === 0;
    const lead = interrupted ? 'Interrupted: ' : idle ? 'Nothing to do: ' : '';
    const time = idle || dryRun ? '' : ` in ${formatDuration((performance.now() - this.began) / 1000)}`;
    this.print(`${lead}${parts.join(', ') || plural(0, 'step')}${time}.`);
    if (remote) {
      const left = remote.not_uploaded > 0 ? `; ${remote.not_uploaded} could not be, and are only here` : '';
      this.print(`Remote cache: ${plural(remote.uploaded, 'result')} uploaded${left}.`);
    }
    if (usage) {
      const cost =
        usage.dollars === null || usage.calls === 0 ? '' : `, $${Number(usage.dollars.toPrecision(3))}`;
      const tokens = `${usage.input_tokens} tokens in, ${usage.output_tokens} out`;
      this.print(`Model: ${plural(usage.calls, 'call')} (${tokens}${cost}), and ${usage.replayed} replayed.`);
    }
    if (this.showsFiles)
      for (const path of this.shown) process.stdout.write(printable(readFileSync(path, 'utf8')));
  }

  private finished({ id, status, reason, seconds = 0, log }: StepReport): void {
    const { done, total } = this.progress;
    const count = `[${String(done).padStart(String(total).length)}/${total}]`;
    if (status === 'failed') {
      const [first, ...rest] = reason.split('\n');
      const inFull = ++this.failures <= FAILURES_IN_FULL;
      const tail =
        inFull && log
          ? printable(readFileSync(log, 'utf8').slice(-20_000)).trimEnd().split('\n').slice(-LOG_LINES)
          : [];
      const lines = [
        ...tail.filter((line) => line !== '').map((line) => `| ${line.slice(0, 500)}`),
        ...(inFull ? rest : []),
      ];
      this.print([`${count} FAILED ${id}: ${first}`, ...lines].join('\n    '));
    } else if (this.options.dryRun) {
      const verb = status === 'ran' ? 'would run' : status === 'restored' ? 'would restore' : status;
      this.print(`${verb} ${id}: ${reason}`);
    } else if (
      status !== 'omitted' &&
      status !== 'blocked' &&
      (++this.listed <= LISTED || seconds >= NOTABLE_SECONDS)
    ) {
      this.print(
        `${count} ${status} ${id}${status === 'ran' ? ` in ${formatDuration(seconds)}` : ''}: ${reason}`,
      );
    }
  }

  private startTimer(): NodeJS.Timeout {
    const live = process.stderr.isTTY && process.env.TERM !== 'dumb' && !this.options.dryRun;
    let loading = false;
    return setInterval(() => {
      if (live && !loading) {
        loading = true;
        void import('log-update').then(({ createLogUpdate }) => {
          if (this.timer) this.display = createLogUpdate(process.stderr, { showCursor: true });
        });
      }
      if (this.held) return;
      if (this.display) this.draw();
      else if (
        performance.now() - this.lastLine >
        HEADLINE_MS * (this.progress.done === this.doneAtLastLine ? 6 : 1)
      )
        this.print(this.progress.line());
    }, FRAME_MS).unref();
  }

  private draw(): void {
    const { rows = 24, columns = 80 } = process.stderr;
    const lines = this.progress.frame(Math.min(17, (rows || 24) - 2));
    this.display?.(lines.map((line) => printable(line).slice(0, (columns || 80) - 1)).join('\n'));
  }

  private release(): void {
    const lines = this.held ?? [];
    this.held = undefined;
    for (const line of lines) this.print(line);
  }

  private print(text: string): void {
    if (this.held) return void this.held.push(text);
    this.display?.clear();
    process.stderr.write(`${coloured(printable(text))}\n`);
    this.lastLine = performance.now();
    this.doneAtLastLine = this.progress.done;
    if (this.display) this.draw();
  }
}

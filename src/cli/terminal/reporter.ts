// Prints a build's events on standard error: a live display on a terminal, and plain lines elsewhere.

import { readFileSync } from 'node:fs';
import type { BuildEvent, BuildOptions, BuildReport, StepReport } from '../../engine/options-and-events.js';
import type { Usage } from '../../llm/budget.js';
import { printable } from '../../text/decode.js';
import { formatDollars, formatDuration, plural } from '../../text/units.js';
import { coloured } from './colour.js';
import { describeForecast } from './forecast-text.js';
import type { LiveDisplay } from './listr-adapter.js';
import { Progress } from './progress.js';

/** After this many lines, a step that succeeds in under NOTABLE_SECONDS is only counted. */
const MOST_LISTED = 200;
const NOTABLE_SECONDS = 10;
const FAILURES_IN_FULL = 10;
const LOG_LINES = 15;
const FRAME_MS = 100;
/** Without a display, the headline is printed after this long a silence. */
const HEADLINE_MS = 10_000;
/** The same, if no step has finished or said what it is doing since the last line. */
const STALLED_HEADLINE_MS = 60_000;

export class Reporter {
  private readonly progress = new Progress();
  private readonly began = performance.now();
  private readonly filesToShow: string[] = [];
  private timer: NodeJS.Timeout | undefined;
  private display: LiveDisplay | undefined;
  private isPrompting = false;
  /** Lines that wait for the next frame, or until the user has answered a question. */
  private readonly queued: string[] = [];
  private listed = 0;
  private failures = 0;
  private lastLine = performance.now();
  private doneAtLastLine = 0;
  private hasNews = false;

  constructor(
    private readonly options: BuildOptions,
    private readonly showsFiles: boolean,
  ) {}

  onEvent(event: BuildEvent): void {
    this.progress.record(event);
    if (event.type === 'finished') {
      if (event.step.status !== 'fresh') this.printStep(event.step);
    } else if (event.type === 'notice') this.print(`cmbuild: ${event.message}`);
    else if (event.type === 'progress') this.hasNews = true;
    else if (event.type === 'show') this.filesToShow.push(event.path);
    else this.timer ??= this.startTimer();
  }

  /** Erases the display and prints nothing while `prompt` uses the terminal. */
  async pauseFor<T>(prompt: () => Promise<T>): Promise<T> {
    this.flush();
    this.display?.erase();
    this.isPrompting = true;
    return prompt().finally(() => {
      this.isPrompting = false;
      this.flush();
    });
  }

  stop(): void {
    clearInterval(this.timer);
    this.display?.erase();
    [this.timer, this.display, this.isPrompting] = [undefined, undefined, false];
    this.flush();
  }

  printSummary(report: BuildReport): void {
    const { counts, interrupted, usage, remote } = report;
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
    for (const line of describeForecast(report)) this.print(line);
    if (remote) {
      const left =
        remote.not_uploaded > 0
          ? `; ${remote.not_uploaded} could not be uploaded, and are only in the local store`
          : '';
      this.print(`Remote cache: ${plural(remote.uploaded, 'result')} uploaded${left}.`);
    }
    if (usage) this.print(`Model: ${describeCalls(usage)}, and ${usage.replayed} replayed.`);
    if (this.showsFiles)
      for (const path of this.filesToShow) process.stdout.write(printable(readFileSync(path, 'utf8')));
  }

  private printStep({ id, status, reason, seconds = 0, log }: StepReport): void {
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
      (++this.listed <= MOST_LISTED || seconds >= NOTABLE_SECONDS)
    ) {
      this.print(
        `${count} ${status} ${id}${status === 'ran' ? ` in ${formatDuration(seconds)}` : ''}: ${reason}`,
      );
    }
  }

  private startTimer(): NodeJS.Timeout {
    let wantsDisplay = process.stderr.isTTY && process.env.TERM !== 'dumb' && !this.options.dryRun;
    return setInterval(() => {
      const { done, total } = this.progress;
      if (wantsDisplay && done < total) {
        wantsDisplay = false;
        void this.loadDisplay();
      }
      if (this.isPrompting) return;
      const quietMs = done === this.doneAtLastLine && !this.hasNews ? STALLED_HEADLINE_MS : HEADLINE_MS;
      if (this.display) {
        this.flush();
        this.display.draw();
      } else if (performance.now() - this.lastLine > quietMs) this.print(this.progress.line());
    }, FRAME_MS).unref();
  }

  private async loadDisplay(): Promise<void> {
    const display = await (await import('./listr-adapter.js')).createLiveDisplay(this.progress);
    if (this.timer) this.display = display;
  }

  private print(text: string): void {
    this.queued.push(`${coloured(printable(text))}\n`);
    if (!this.display && !this.isPrompting) this.flush();
  }

  private flush(): void {
    if (this.queued.length === 0) return;
    this.display?.erase();
    process.stderr.write(this.queued.splice(0).join(''));
    this.lastLine = performance.now();
    this.doneAtLastLine = this.progress.done;
    this.hasNews = false;
  }
}

/** Such as `2 calls (100 tokens in, 10 out, $0.2)`. */
export function describeCalls({
  calls,
  unanswered,
  input_tokens,
  output_tokens,
  dollars,
}: Omit<Usage, 'replayed'>): string {
  const price = dollars === null || calls === 0 ? '' : `, ${formatDollars(dollars)}`;
  const lost = unanswered ? `, with estimates for ${unanswered} that got no reply` : '';
  return `${plural(calls, 'call')} (${input_tokens} tokens in, ${output_tokens} out${price}${lost})`;
}

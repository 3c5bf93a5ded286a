// The live progress on a terminal: counts the steps, estimates the time left, and formats the lines.

import type { BuildEvent } from '../../engine/options-and-events.js';
import { printable } from '../../text/decode.js';
import { formatDuration } from '../../text/units.js';

interface TargetCounts {
  total: number;
  done: number;
  failed: number;
  /** Steps that ran, and their total time. */
  ran: number;
  seconds: number;
}

interface Running {
  readonly target: string;
  readonly since: number;
  readonly lastSeconds: number | undefined;
  activity?: string;
}

/** The lines of the live display. */
export interface ProgressFrame {
  readonly headline: string;
  readonly targets: readonly string[];
  readonly steps: readonly string[];
}

export class Progress {
  total = 0;
  done = 0;
  readonly running = new Map<string, Running>();
  private readonly targets = new Map<string, TargetCounts>();
  private mostRunning = 1;

  constructor(private readonly now: () => number = () => performance.now() / 1000) {}

  record(event: BuildEvent): void {
    if (event.type === 'planned') {
      this.countsOf(event.target).total += event.steps;
      this.total += event.steps;
    } else if (event.type === 'started') {
      this.running.set(event.id, { target: event.target, since: this.now(), lastSeconds: event.lastSeconds });
      this.mostRunning = Math.max(this.mostRunning, this.running.size);
    } else if (event.type === 'progress') {
      const step = this.running.get(event.id);
      if (step) step.activity = printable(event.activity).replace(/\s+/g, ' ').slice(0, 80);
    } else if (event.type === 'finished') {
      const counts = this.countsOf(event.target);
      counts.done++;
      this.done++;
      if (event.step.status === 'fresh') return;
      if (event.step.status === 'failed') counts.failed++;
      const since = this.running.get(event.step.id)?.since;
      if (since === undefined) return;
      this.running.delete(event.step.id);
      counts.ran++;
      counts.seconds += this.now() - since;
    }
  }

  /** From the times of this build's steps, or of a running step's last run. Undefined before either. */
  secondsLeft(): number | undefined {
    const allCounts = [...this.targets.values()];
    const ran = allCounts.reduce((sum, counts) => sum + counts.ran, 0);
    const overall = ran > 0 ? allCounts.reduce((sum, counts) => sum + counts.seconds, 0) / ran : undefined;
    let work = 0;
    let longest = 0;
    for (const [name, counts] of this.targets) {
      const running = [...this.running.values()].filter((step) => step.target === name);
      const usual = counts.ran > 0 ? counts.seconds / counts.ran : (running[0]?.lastSeconds ?? overall);
      if (usual === undefined && running.length > 0) return undefined;
      for (const { since, lastSeconds } of running) {
        const left = Math.max(0, (lastSeconds ?? usual ?? 0) - (this.now() - since));
        longest = Math.max(longest, left);
        work += left;
      }
      work += (counts.total - counts.done - running.length) * (usual ?? 0);
    }
    return work > 0 ? Math.max(longest, work / this.mostRunning) : undefined;
  }

  headline(): string {
    const left = this.secondsLeft();
    const failed = [...this.targets.values()].reduce((sum, counts) => sum + counts.failed, 0);
    return [
      `${this.done}/${this.total} steps`,
      ...(failed > 0 ? [`${failed} failed`] : []),
      `${this.running.size} running`,
      ...(left === undefined ? [] : [`about ${formatDuration(Math.ceil(left))} left`]),
    ].join(', ');
  }

  /** The headline with the longest-running step, for output that is not a terminal. */
  line(): string {
    const [oldest] = this.running;
    if (!oldest) return this.headline();
    const [id, { since, activity }] = oldest;
    return `${this.headline()}; ${id} has run for ${formatDuration(Math.floor(this.now() - since))}${activity ? `: ${activity}` : ''}`;
  }

  /** At most `height` lines, however many steps and targets there are. */
  frame(height: number): ProgressFrame {
    const rows = Math.max(1, Math.floor((height - 1) / 2));
    const busy = new Set([...this.running.values()].map((step) => step.target));
    const unfinished = [...this.targets].filter(([, counts]) => counts.done < counts.total);
    const shown = unfinished
      .sort(([a], [b]) => Number(busy.has(b)) - Number(busy.has(a)))
      .slice(0, rows)
      .map(([name]) => name);
    const width = Math.max(0, ...shown.map((name) => name.length));
    const bars = [...this.targets]
      .filter(([name]) => shown.includes(name))
      .map(([name, { done, total, failed }]) => {
        const bar = '#'.repeat(Math.floor((20 * done) / total)).padEnd(20, '-');
        return `${name.padEnd(width)}  ${bar}  ${done}/${total}${failed > 0 ? `, ${failed} failed` : ''}`;
      });
    const steps = [...this.running]
      .slice(0, rows)
      .map(
        ([id, { since, activity }]) =>
          `${formatDuration(Math.floor(this.now() - since)).padStart(7)}  ${id}${activity ? `: ${activity}` : ''}`,
      );
    return { headline: this.headline(), targets: bars, steps };
  }

  private countsOf(target: string): TargetCounts {
    let counts = this.targets.get(target);
    if (!counts) {
      counts = { total: 0, done: 0, failed: 0, ran: 0, seconds: 0 };
      this.targets.set(target, counts);
    }
    return counts;
  }
}

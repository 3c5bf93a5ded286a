// How far a build has come, and how long it has to go.

import type { BuildEvent } from '../../engine/options-and-events.js';
import { formatDuration } from '../../text/units.js';

interface Tally {
  total: number;
  done: number;
  failed: number;
  /** Steps that ran, and the time that they held their slots. */
  ran: number;
  seconds: number;
}

interface Running {
  readonly target: string;
  readonly since: number;
  readonly lastSeconds: number | undefined;
}

export class Progress {
  total = 0;
  done = 0;
  readonly running = new Map<string, Running>();
  private readonly targets = new Map<string, Tally>();
  private widest = 1;

  constructor(private readonly now: () => number = () => performance.now() / 1000) {}

  hear(event: BuildEvent): void {
    if (event.type === 'planned') {
      this.tally(event.target).total += event.steps;
      this.total += event.steps;
    } else if (event.type === 'started') {
      this.running.set(event.id, { target: event.target, since: this.now(), lastSeconds: event.lastSeconds });
      this.widest = Math.max(this.widest, this.running.size);
    } else if (event.type === 'finished') {
      const tally = this.tally(event.target);
      tally.done++;
      this.done++;
      if (event.step.status === 'fresh') return;
      if (event.step.status === 'failed') tally.failed++;
      const since = this.running.get(event.step.id)?.since;
      if (since === undefined) return;
      this.running.delete(event.step.id);
      tally.ran++;
      tally.seconds += this.now() - since;
    }
  }

  /** From the times of this build's steps, or of a running step's last run. Undefined before either. */
  secondsLeft(): number | undefined {
    const tallies = [...this.targets.values()];
    const ran = tallies.reduce((sum, tally) => sum + tally.ran, 0);
    const overall = ran > 0 ? tallies.reduce((sum, tally) => sum + tally.seconds, 0) / ran : undefined;
    let work = 0;
    let longest = 0;
    for (const [name, tally] of this.targets) {
      const running = [...this.running.values()].filter((step) => step.target === name);
      const usual = tally.ran > 0 ? tally.seconds / tally.ran : (running[0]?.lastSeconds ?? overall);
      if (usual === undefined && running.length > 0) return undefined;
      for (const { since, lastSeconds } of running) {
        const left = Math.max(0, (lastSeconds ?? usual ?? 0) - (this.now() - since));
        longest = Math.max(longest, left);
        work += left;
      }
      work += (tally.total - tally.done - running.length) * (usual ?? 0);
    }
    return work > 0 ? Math.max(longest, work / this.widest) : undefined;
  }

  headline(): string {
    const left = this.secondsLeft();
    const failed = [...this.targets.values()].reduce((sum, tally) => sum + tally.failed, 0);
    return [
      `${this.done}/${this.total} steps`,
      ...(failed > 0 ? [`${failed} failed`] : []),
      `${this.running.size} running`,
      ...(left === undefined ? [] : [`about ${formatDuration(Math.ceil(left))} left`]),
    ].join(', ');
  }

  /** For a log, where nothing else shows that a long step is still going. */
  line(): string {
    const [oldest] = this.running;
    if (!oldest) return this.headline();
    return `${this.headline()}; ${oldest[0]} has run for ${formatDuration(Math.floor(this.now() - oldest[1].since))}`;
  }

  /** At most `height` lines, however many steps and targets there are. */
  frame(height: number): string[] {
    const room = Math.max(1, Math.floor((height - 1) / 2));
    const busy = new Set([...this.running.values()].map((step) => step.target));
    const unfinished = [...this.targets].filter(([, tally]) => tally.done < tally.total);
    const shown = unfinished
      .sort(([a], [b]) => Number(busy.has(b)) - Number(busy.has(a)))
      .slice(0, room)
      .map(([name]) => name);
    const width = Math.max(0, ...shown.map((name) => name.length));
    const bars = [...this.targets]
      .filter(([name]) => shown.includes(name))
      .map(([name, { done, total, failed }]) => {
        const bar = '#'.repeat(Math.floor((20 * done) / total)).padEnd(20, '-');
        return `  ${name.padEnd(width)}  ${bar}  ${done}/${total}${failed > 0 ? `, ${failed} failed` : ''}`;
      });
    const steps = [...this.running]
      .slice(0, room)
      .map(([id, { since }]) => `  > ${formatDuration(Math.floor(this.now() - since)).padStart(7)}  ${id}`);
    return [this.headline(), ...bars, ...steps];
  }

  private tally(target: string): Tally {
    let tally = this.targets.get(target);
    if (!tally) {
      tally = { total: 0, done: 0, failed: 0, ran: 0, seconds: 0 };
      this.targets.set(target, tally);
    }
    return tally;
  }
}

// Tracks dependencies: a step is handed to the rebuilder once everything that it needs is done.
// resource-queue.ts decides the order in which steps that have to run start.

import { yieldIfDue } from '../../runtime/concurrency.js';
import { type Group, newGroup, type Outcome, type Step } from '../step.js';

export interface Handlers {
  /** The outcome of a step whose parents are done, if that takes no work to find. */
  known(step: Step): Outcome | undefined;
  /** Must not reject. */
  decide(step: Step): Outcome | Promise<Outcome>;
  wanted(steps: readonly Step[]): void;
  finished(step: Step, outcome: Outcome): void;
}

export class Scheduler {
  private ready: Step[] = [];
  private draining = false;
  private unfinished = 0;
  private onIdle: (() => void) | undefined;
  private readonly crashed: Promise<never>;
  private crash: (error: unknown) => void = () => undefined;

  constructor(private readonly handlers: Handlers) {
    this.crashed = new Promise((_resolve, reject) => {
      this.crash = reject;
    });
    this.crashed.catch(() => undefined);
  }

  /** Schedules these steps and all that they need. Resolves when they are done. */
  finish(steps: readonly Step[]): Promise<void> {
    const done = new Promise<void>((resolve) => {
      const group = newGroup(this.finishKnown(steps));
      group.onDone = resolve;
      this.want(group);
    });
    void this.drain();
    return Promise.race([done, this.crashed]);
  }

  /** Resolves when no step that has been asked for is left. */
  idle(): Promise<void> {
    const idle = new Promise<void>((resolve) => {
      this.onIdle = resolve;
      if (this.unfinished === 0) resolve();
    });
    return Promise.race([idle, this.crashed]);
  }

  /** Most steps of a large build are up to date, and need not wait their turn. Gives the others. */
  private finishKnown(steps: readonly Step[]): Step[] {
    const known: Step[] = [];
    const others: Step[] = [];
    for (const step of steps) {
      const isReady = step.state === 'idle' && step.groups.length === 0 && step.parents.every(isDone);
      const outcome = isReady ? this.handlers.known(step) : undefined;
      if (outcome) [step.outcome, step.state] = [outcome, 'done'];
      (outcome ? known : others).push(step);
    }
    if (known.length > 0) this.handlers.wanted(known);
    for (const step of known) if (step.outcome) this.handlers.finished(step, step.outcome);
    return others;
  }

  private want(first: Group): void {
    const added: Step[] = [];
    const pending: (Step | Group)[] = [first];
    const need = (waiter: Step | Group, needed: Step | Group): void => {
      if (needed.state === 'done') return;
      waiter.waiting++;
      if (needed.dependents) needed.dependents.push(waiter);
      else needed.dependents = [waiter];
      if (needed.state === 'wanted') return;
      needed.state = 'wanted';
      pending.push(needed);
    };
    const unblocked: (Step | Group)[] = [];
    for (const waiter of pending) {
      if ('target' in waiter) {
        added.push(waiter);
        for (const parent of waiter.parents) need(waiter, parent);
        for (const group of waiter.groups) need(waiter, group);
      } else {
        for (const step of waiter.steps) need(waiter, step);
        if (waiter.placeholder) need(waiter, waiter.placeholder);
      }
      if (waiter.waiting === 0) unblocked.push(waiter);
    }
    this.unfinished += added.length;
    this.handlers.wanted(added);
    for (const waiter of unblocked) this.release(waiter);
  }

  private release(waiter: Step | Group): void {
    if ('target' in waiter) this.ready.push(waiter);
    else {
      this.markDone(waiter);
      waiter.onDone?.();
    }
  }

  private markDone(done: Step | Group): void {
    done.state = 'done';
    if (done.dependents)
      for (const waiter of done.dependents) if (--waiter.waiting === 0) this.release(waiter);
    done.dependents = undefined;
  }

  private async drain(): Promise<void> {
    if (this.draining) return;
    this.draining = true;
    try {
      while (this.ready.length > 0) {
        const batch = this.ready;
        this.ready = [];
        for (const step of batch) {
          const outcome = this.handlers.decide(step);
          if (outcome instanceof Promise) outcome.then((later) => this.resume(step, later)).catch(this.crash);
          else this.complete(step, outcome);
          const pause = yieldIfDue();
          if (pause) await pause;
        }
      }
    } catch (error) {
      this.crash(error);
    }
    this.draining = false;
  }

  private resume(step: Step, outcome: Outcome): void {
    this.complete(step, outcome);
    void this.drain();
  }

  private complete(step: Step, outcome: Outcome): void {
    step.outcome = outcome;
    this.handlers.finished(step, outcome);
    this.markDone(step);
    if (--this.unfinished === 0) this.onIdle?.();
  }
}

function isDone({ state }: Step): boolean {
  return state === 'done';
}

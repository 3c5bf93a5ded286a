// Of the steps that differ only in their model, one runs first. If it needs no model, the others take its result.

import { keyWithoutModel } from '../keys/general-keys.js';
import type { PreparedStep } from '../keys/prepared-step.js';

export class FirstTries {
  private readonly decided = new Map<string, Promise<void>>();
  private readonly releases = new Map<PreparedStep, () => void>();
  private readonly waited = new WeakSet<PreparedStep>();

  /** Undefined if the step may run now. Otherwise it awaits this, and looks for a result again. */
  join(prepared: PreparedStep): Promise<void> | undefined {
    const key = this.waited.has(prepared) ? undefined : keyWithoutModel(prepared)?.key;
    if (key === undefined) return undefined;
    this.waited.add(prepared);
    const first = this.decided.get(key);
    if (!first) this.decided.set(key, new Promise((resolve) => this.releases.set(prepared, resolve)));
    return first;
  }

  /** The step has ended, or has turned to its model, so the others need wait no longer. */
  release(prepared: PreparedStep): void {
    this.releases.get(prepared)?.();
    this.releases.delete(prepared);
  }
}

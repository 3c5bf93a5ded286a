// Answers from the outside world, kept in the store until --refresh. Those of cmbuild.lock come first.

import { Fault } from '../errors.js';
import type { LockFile } from '../lock/lock-file.js';
import type { Value } from '../pipeline/rule.js';
import { digestOf } from '../store/digest.js';
import type { KeptAnswer, Marks } from '../store/results.js';
import type { Store } from '../store/store.js';
import { canonicalJson } from '../text/order.js';
import type { BuildOptions } from './request.js';

/** A dry run met a question that only a real build may ask. */
export class Unanswered extends Error {}

export class Answers {
  /** Those that a lock should hold, by the digest of their question. */
  readonly lockable = new Map<string, KeptAnswer>();
  private readonly asked = new Map<string, Promise<Value>>();

  constructor(
    private readonly store: Store,
    private readonly lockFile: LockFile,
    private readonly options: BuildOptions,
    private readonly signal: AbortSignal,
  ) {}

  /** `heard` gets it as a lock would hold it, unless it is bulk. */
  async ask<Answer extends Value>(
    question: Value,
    find: () => Promise<Answer>,
    bulk: boolean,
    heard: (kept: KeptAnswer) => void,
  ): Promise<Answer> {
    const name = digestOf(canonicalJson(question));
    let asking = this.asked.get(name);
    if (!asking) {
      const locked = bulk || this.options.refresh ? undefined : this.lockFile.answer(name);
      asking = locked ? Promise.resolve(locked.answer) : this.answer(name, question, find);
      this.asked.set(name, asking);
      asking.catch(() => this.asked.delete(name));
    }
    const kept = { name, question, answer: await asking };
    if (!bulk) {
      this.lockable.set(name, kept);
      heard(kept);
    }
    // One question is always asked by the same code, so its answers have one type.
    return kept.answer as Answer;
  }

  /** Whether the lock has another answer than one that a result rests on. */
  isOverruled({ answers = {} }: Marks): boolean {
    return Object.entries(answers).some(([name, digest]) => {
      const locked = this.lockFile.answer(name);
      return locked !== undefined && digestOf(canonicalJson(locked.answer)) !== digest;
    });
  }

  /** The files of the answers that this build used. */
  paths(): string[] {
    return [...this.asked.keys()].map((name) => this.store.pathOf('answers', name));
  }

  private async answer(name: string, question: Value, find: () => Promise<Value>): Promise<Value> {
    const kept = (): { answer: Value } | undefined =>
      this.options.refresh
        ? undefined
        : (this.store.readRecord('answers', name) as { answer: Value } | undefined);
    const known = kept();
    if (known) return known.answer;
    if (this.options.dryRun) throw new Unanswered();
    if (this.options.offline) {
      throw new Fault(
        `--offline, and there is no answer on record for ${canonicalJson(question).slice(0, 200)}. Build once without it`,
      );
    }
    const { owner } = this.store;
    await owner.acquire(`answer-${name}`, this.signal);
    try {
      const meanwhile = kept();
      if (meanwhile) return meanwhile.answer;
      const answer = await find();
      this.store.writeRecord('answers', name, { question, answer, asked: new Date().toISOString() });
      return answer;
    } finally {
      owner.release(`answer-${name}`);
    }
  }
}

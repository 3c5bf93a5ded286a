// Answers from the outside world, kept in the store until --refresh.

import { Fault } from '../errors.js';
import type { Value } from '../pipeline/rule.js';
import { digestOf } from '../store/digest.js';
import type { Store } from '../store/store.js';
import { canonicalJson } from '../text/order.js';
import type { BuildOptions } from './request.js';

/** A dry run met a question that only a real build may ask. */
export class Unanswered extends Error {}

export class Answers {
  private readonly asked = new Map<string, Promise<Value>>();

  constructor(
    private readonly store: Store,
    private readonly options: BuildOptions,
    private readonly signal: AbortSignal,
  ) {}

  ask<Answer extends Value>(question: Value, find: () => Promise<Answer>): Promise<Answer> {
    const name = digestOf(canonicalJson(question));
    let answer = this.asked.get(name);
    if (!answer) {
      answer = this.answer(name, question, find);
      this.asked.set(name, answer);
      answer.catch(() => this.asked.delete(name));
    }
    // One question is always asked by the same code, so its answers have one type.
    return answer as Promise<Answer>;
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

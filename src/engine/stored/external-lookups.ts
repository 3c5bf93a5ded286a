// Lookups in the outside world (`ask`). Answers are kept in the store until --refresh. Those in cmbuild.lock
// take priority.

import type { Value } from '../../api/value.js';
import { Fault } from '../../errors.js';
import type { LockFile } from '../../lock/lock-file.js';
import { digestOf } from '../../store/digest.js';
import type { Marks, RecordedAnswer } from '../../store/results.js';
import type { Store } from '../../store/store.js';
import { type Address, withLogins, withoutLogins } from '../../text/logins.js';
import { canonicalJson } from '../../text/order.js';
import type { BuildOptions } from '../options-and-events.js';
import { formerDigestQuestion, LookupsWithLogins, mapTexts, nameOf } from './lookups-with-logins.js';

/** A dry run needs a lookup that has no stored answer. */
export class LookupNeeded extends Error {}

export class ExternalLookups {
  /** Those that a lock should hold, by the digest of their question. */
  readonly lockable = new Map<string, RecordedAnswer>();
  readonly withLogins: LookupsWithLogins;
  private readonly asked = new Map<string, Promise<Value>>();
  private readonly keyedAs = new Map<string, string>();

  constructor(
    private readonly store: Store,
    private readonly lockFile: LockFile,
    private readonly options: BuildOptions,
    private readonly signal: AbortSignal,
  ) {
    this.withLogins = new LookupsWithLogins(store, lockFile, !options.dryRun);
  }

  /**
   * `onAnswer` gets the answer in the lock's form, unless it is `bulk`. Logins in addresses are removed from such a
   * question. `logins` gives those that the caller has already removed.
   */
  async ask<Answer extends Value>(
    written: Value,
    find: () => Promise<Answer>,
    bulk: boolean,
    onAnswer: (kept: RecordedAnswer) => void,
    logins: () => Promise<readonly Address[]>,
  ): Promise<Answer> {
    const hasAddress = !bulk && canonicalJson(written).includes('://');
    const question = hasAddress ? mapTexts(written, withoutLogins) : written;
    const name = nameOf(question);
    if (hasAddress) {
      const known = await logins();
      this.withLogins.heldLogin(nameOf(mapTexts(written, (text) => withLogins(text, known))));
    }
    let asking = this.asked.get(name);
    if (!asking) {
      const locked = bulk || this.options.refresh ? undefined : this.locked(name);
      asking = locked ? Promise.resolve(locked.answer) : this.answer(name, question, find);
      this.asked.set(name, asking);
      asking.catch(() => this.asked.delete(name));
    }
    const kept = { name, question, answer: await asking };
    if (!bulk) {
      this.lockable.set(name, kept);
      onAnswer(kept);
    }
    // One question is always asked by the same code, so its answers have one type.
    return kept.answer as Answer;
  }

  /** Whether the lock has a different answer than one that the result was made with. */
  differsFromLock({ answers = {} }: Marks): boolean {
    return Object.entries(answers).some(([name, digest]) => {
      const locked = this.lockFile.answer(name);
      return locked !== undefined && digestOf(canonicalJson(locked.answer)) !== digest;
    });
  }

  /** Whether the result was made with a question that held a password, which its files may then hold too. */
  dependsOnLogin({ answers = {} }: Marks): boolean {
    return Object.keys(answers).some((name) => this.withLogins.heldLogin(name));
  }

  /** The digest that stands for an environment in keys: its own, unless its lock once held a password. */
  keyedDigest(digest: string): string {
    const known = this.keyedAs.get(digest);
    if (known) return known;
    const question = formerDigestQuestion(digest);
    const name = nameOf(question);
    // The store may be shared with a project whose lock never held one.
    const isLocked = Object.keys(this.lockFile.read()?.environments ?? {}).some((id) =>
      digest.startsWith(id),
    );
    const answer = (this.locked(name) ?? (isLocked ? undefined : this.stored(name)))?.answer;
    if (typeof answer === 'string') {
      this.asked.set(name, Promise.resolve(answer));
      this.lockable.set(name, { name, question, answer });
    }
    this.keyedAs.set(digest, typeof answer === 'string' ? answer : digest);
    return this.keyedDigest(digest);
  }

  /** The files of the answers that this build used. */
  paths(): string[] {
    return [...this.asked.keys()].map((name) => this.store.pathOf('answers', name));
  }

  private locked(name: string): { answer: Value } | undefined {
    return this.lockFile.answer(name) ?? this.withLogins.inLock(name);
  }

  private stored(name: string): { answer: Value } | undefined {
    const record = this.store.readRecord('answers', name) as { answer: Value } | undefined;
    return record ?? this.withLogins.migrated(name);
  }

  private async answer(name: string, question: Value, find: () => Promise<Value>): Promise<Value> {
    const kept = (): { answer: Value } | undefined => (this.options.refresh ? undefined : this.stored(name));
    const known = kept();
    if (known) return known.answer;
    if (this.options.dryRun) throw new LookupNeeded();
    if (this.options.offline) {
      throw new Fault(
        `--offline, and there is no answer on record for ${canonicalJson(question).slice(0, 200)}. Build once without --offline`,
      );
    }
    const { locks } = this.store;
    await locks.acquire(`answer-${name}`, this.signal);
    try {
      const meanwhile = kept();
      if (meanwhile) return meanwhile.answer;
      const answer = await find();
      this.store.writeRecord('answers', name, { question, answer, asked: new Date().toISOString() });
      return answer;
    } finally {
      locks.release(`answer-${name}`);
    }
  }
}

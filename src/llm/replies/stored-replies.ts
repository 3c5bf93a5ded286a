// The store's record of every call, by its request, so that each is paid for once.

import type { Value } from '../../api/value.js';
import { digestOf } from '../../store/digest.js';
import type { Store } from '../../store/store.js';
import { canonicalJson } from '../../text/order.js';
import type { Completion } from '../formats/reply.js';
import type { Profile } from '../profile.js';

export type Request = Readonly<Record<string, Value>>;

export function nameOf(request: Value): string {
  return digestOf(canonicalJson(request));
}

export class StoredReplies {
  constructor(
    private readonly store: Store,
    private readonly notifyOnce: (message: string) => void,
  ) {}

  /** `requests` are the forms of one request. Earlier ones take priority. */
  find(requests: readonly Request[], profile: Profile): Completion | undefined {
    const isFirstRevision = this.isFirstRevision(profile);
    const own = this.read(requests);
    if (own || !isFirstRevision) return own;
    const earlier = this.read(
      requests.map((each) => ({ ...each, profile: profile.withoutRevision ?? null })),
    );
    if (earlier)
      this.notifyOnce(
        `the replies that ${profile.model} gave before it had a \`revision\` now count as those of ${profile.identity.revision}. If its weights have changed since, give it another revision`,
      );
    return earlier;
  }

  save(requests: readonly Request[], reply: Completion, replaces: boolean): void {
    const { store } = this;
    for (const request of requests)
      if (replaces || !store.readRecord('calls', nameOf(request)))
        store.writeRecord('calls', nameOf(request), { request, reply, asked: new Date().toISOString() });
  }

  private read(requests: readonly Request[]): Completion | undefined {
    // The first release gave the first repeat a number, and so samples of its own.
    const numbered = requests.flatMap((each) => (each.repeat === null ? { ...each, repeat: '1' } : []));
    for (const request of [...requests, ...numbered]) {
      // The checksum shows that this is what was written here.
      const record = this.store.readRecord('calls', nameOf(request)) as { reply: Completion } | undefined;
      if (record) return record.reply;
    }
    return undefined;
  }

  /** The first revision that a model on a server is given names the weights that it had. A later one names others. */
  private isFirstRevision({ identity, withoutRevision, model }: Profile): boolean {
    if (!withoutRevision) return false;
    const question = { 'first revision': model, base_url: withoutRevision.base_url ?? null };
    const record = this.store.readRecord('answers', nameOf(question)) as { answer: Value } | undefined;
    if (!record) this.store.writeRecord('answers', nameOf(question), { question, answer: identity.revision });
    return !record || record.answer === identity.revision;
  }
}

// Migrates answers that the first release stored with a password in their question. Each then answers the same
// question without the password, and the steps in an environment that it locked keep their keys.

import type { Value } from '../../api/value.js';
import { isList, isRecord } from '../../api/value.js';
import type { LockFile } from '../../lock/lock-file.js';
import { digestOf } from '../../store/digest.js';
import type { RecordedAnswer } from '../../store/results.js';
import type { Store } from '../../store/store.js';
import { withoutLogins } from '../../text/logins.js';
import { canonicalJson } from '../../text/order.js';

type Pair = { readonly question: Value; readonly answer: Value };
/** `renamed` is left in place of a record that held a password. */
type Stored = (Pair & { readonly renamed?: true }) | undefined;

export function nameOf(question: Value): string {
  return digestOf(canonicalJson(question));
}

export function mapTexts(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value);
  if (isList(value)) return value.map((each) => mapTexts(each, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, mapTexts(each, change)]));
}

/** Its answer is the digest that a lock's text had while the password was in it. */
export function formerDigestQuestion(digest: string): Value {
  return { ask: 'the digest by which an environment is keyed', digest };
}

export class LookupsWithLogins {
  /** Of the questions that held a login. */
  private readonly names = new Set<string>();
  /** The names that have been looked up in the store. */
  private readonly read = new Set<string>();
  private locked: Map<string, RecordedAnswer> | undefined;
  private readonly stored = new Map<string, RecordedAnswer>();

  constructor(
    private readonly store: Store,
    private readonly lockFile: LockFile,
    private readonly writes: boolean,
  ) {}

  /** The lock's answer, looked up by the name of its question without the login. */
  inLock(name: string): Pair | undefined {
    this.locked ??= new Map(
      (this.lockFile.read()?.answers ?? [])
        .flatMap((pair) => this.cleaned(pair))
        .map((each) => [each.name, each]),
    );
    return this.locked.get(name);
  }

  /** An answer that this build has migrated. A dry run does not write it to the store. */
  migrated(name: string): Pair | undefined {
    return this.stored.get(name);
  }

  /** Whether the question of this name held a login. The store's record of it is cleaned if so. */
  heldLogin(name: string): boolean {
    this.inLock(name);
    if (!this.read.has(name)) {
      this.read.add(name);
      const record = this.store.readRecord('answers', name) as Stored;
      if (record?.renamed) this.names.add(name);
      else if (record) this.migrate(record);
    }
    return this.names.has(name);
  }

  /** Stores an answer without its login, if it has one. */
  migrate(pair: Pair): void {
    const all = this.cleaned(pair);
    for (const kept of all) {
      this.stored.set(kept.name, kept);
      if (this.writes && !this.store.readRecord('answers', kept.name))
        this.store.writeRecord('answers', kept.name, { question: kept.question, answer: kept.answer });
    }
    const [own] = all;
    if (own && this.writes)
      this.store.writeRecord('answers', nameOf(pair.question), { ...own, renamed: true });
  }

  /** The answer itself first, and then the former digest of each text in it that has changed. */
  private cleaned({ question, answer }: Pair): RecordedAnswer[] {
    const [written, clean] = [canonicalJson(question), mapTexts(question, withoutLogins)];
    if (written === canonicalJson(clean)) return [];
    this.names.add(digestOf(written));
    const digests: Pair[] = [];
    const own = mapTexts(answer, (text) => {
      const now = withoutLogins(text);
      if (now !== text)
        digests.push({ question: formerDigestQuestion(digestOf(now)), answer: digestOf(text) });
      return now;
    });
    return [{ question: clean, answer: own }, ...digests].map((each) => ({
      name: nameOf(each.question),
      ...each,
    }));
  }
}

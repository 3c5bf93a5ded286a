// The replies of one step, by the digests of their requests: those of its earlier results, and those that it gets now.

import { isList, isRecord } from '../../api/value.js';
import { canonicalJson } from '../../text/order.js';
import type { Completion } from '../formats/reply.js';

const FORMAT = 1;
const ENDINGS = ['done', 'length', 'refused', 'too_long'];

export class StepReplies {
  private earlier: Promise<ReadonlyMap<string, Completion>> | undefined;
  private used: { readonly names: readonly string[]; readonly reply: Completion }[] = [];
  private readonly rejected = new Set<string>();
  private failures = 0;

  /** `readEarlier` gives what `toText` wrote for the step's earlier results, the most fitting first. */
  constructor(private readonly readEarlier: () => Promise<readonly string[]>) {}

  /** A reply that one of the step's earlier results was made from, on this machine or another. */
  async find(names: readonly string[]): Promise<Completion | undefined> {
    this.earlier ??= this.readEarlier().then((texts) => new Map(texts.flatMap(entriesIn).reverse()));
    const earlier = await this.earlier;
    return names.map((name) => earlier.get(name)).find(Boolean);
  }

  /** Whether a request has to be sent again, although it has a reply. */
  isRejected(names: readonly string[]): boolean {
    return names.some((name) => this.rejected.has(name));
  }

  add(names: readonly string[], reply: Completion): void {
    this.used.push({ names, reply });
  }

  /** A rejected request has been sent again, so its earlier reply must not come back. */
  async replace(names: readonly string[], reply: Completion): Promise<void> {
    const earlier = new Map(await this.earlier);
    for (const name of names) {
      this.rejected.delete(name);
      earlier.set(name, reply);
    }
    this.earlier = Promise.resolve(earlier);
  }

  /** After a failure that a reply may have caused, the last one is asked for again. After a second, all of them are. */
  startAgain(mayBeCause: boolean): void {
    const suspects = !mayBeCause ? [] : this.failures++ === 0 ? this.used.slice(-1) : this.used;
    for (const name of suspects.flatMap(({ names }) => names)) this.rejected.add(name);
    this.used = [];
  }

  get count(): number {
    return this.used.length;
  }

  toText(): string {
    const replies = this.used.map(({ names, reply }) => ({ requests: names, reply }));
    return `${canonicalJson(JSON.parse(JSON.stringify({ format: FORMAT, replies })))}\n`;
  }
}

/** The text may come from a stranger, so whatever is not as `toText` writes it is left out. */
function entriesIn(text: string): [string, Completion][] {
  try {
    const { format, replies } = JSON.parse(text);
    const entries: { requests: string[]; reply: Completion }[] = format === FORMAT ? replies : [];
    return entries
      .filter(({ reply }) => isCompletion(reply))
      .flatMap(({ requests, reply }) => requests.map((name): [string, Completion] => [name, reply]));
  } catch {
    return [];
  }
}

function isCompletion(reply: unknown): boolean {
  if (!isRecord(reply)) return false;
  const {
    text,
    ending,
    seconds,
    inputTokens,
    outputTokens,
    contextTokens = 0,
    calls = [],
    vector = [],
  } = reply;
  const { version = '', fingerprint = '' } = reply;
  return (
    ENDINGS.includes(String(ending)) &&
    isList(calls) &&
    isList(vector) &&
    [seconds, inputTokens, outputTokens, contextTokens, ...vector].every(Number.isFinite) &&
    [
      text,
      version,
      fingerprint,
      ...calls.flatMap((call) => (isRecord(call) ? [call.id, call.name, call.arguments] : null)),
    ].every((each) => typeof each === 'string')
  );
}

// A build's model calls. Each is recorded in the store by its request, and paid for once.

import type { Message, Reply, Tool } from '../api/rule.js';
import type { Value } from '../api/value.js';
import { Fault } from '../errors.js';
import { digestOf } from '../store/digest.js';
import type { Store } from '../store/store.js';
import { canonicalJson } from '../text/order.js';
import type { Credentials } from './credentials.js';
import type { Endpoint, Meter } from './endpoint.js';
import type { Profile } from './profile.js';
import type { Completion } from './reply.js';

export interface Budget {
  readonly tokens?: number | undefined;
  readonly dollars?: number | undefined;
}

export interface Usage {
  /** Requests that were answered by a server, and so paid for. */
  calls: number;
  /** Requests that were answered from the store. */
  replayed: number;
  input_tokens: number;
  output_tokens: number;
  /** Null if a profile that was called has no `price`. */
  dollars: number | null;
}

/** A later build can resume the step, since the calls made so far are stored. */
export class BudgetSpent extends Error {}

export interface ModelOptions {
  readonly store: Store;
  readonly offline: boolean;
  readonly budget: Budget;
  readonly credentials: Credentials;
  notify(message: string): void;
}

/** One step's access to a model. */
export interface Conversation {
  chat(messages: readonly Message[], tools?: readonly Tool[]): Promise<Reply>;
  embed(text: string): Promise<readonly number[] | undefined>;
}

interface CallingStep {
  readonly key: string;
  readonly repeat: string | undefined;
}

/** `draw` counts how often the step has sent the same request before. */
type Request = Readonly<Record<string, Value>> & { readonly draw: number };

export class Models {
  usage: Usage | undefined;
  private readonly endpoints = new Map<string, Promise<Endpoint>>();
  private spent: BudgetSpent | undefined;

  constructor(private readonly options: ModelOptions) {}

  /** A request that the step makes a second time, like one from another `repeat`, is a fresh sample. */
  conversationFor(profile: Profile, step: CallingStep, signal: AbortSignal): Conversation {
    const timesSent = new Map<string, number>();
    const numbered = (written: readonly Message[], tools: readonly Tool[] | undefined): Request => {
      const request = {
        profile: profile.identity,
        messages: withPrompt(written, profile.prompt).map(storedForm),
        repeat: step.repeat ?? null,
        ...(tools && { tools: tools.map((tool) => ({ ...tool })) }),
      };
      const text = canonicalJson(request);
      const draw = timesSent.get(text) ?? 0;
      timesSent.set(text, draw + 1);
      return { ...request, draw };
    };
    const chat: Conversation['chat'] = async (written, tools) => {
      const request = numbered(written, tools);
      const steady = written.map((message) =>
        message.steady === undefined ? message : { ...message, content: `\0${message.steady}` },
      );
      const alias = written.some((message) => message.steady !== undefined) && {
        ...numbered(steady, tools),
        step: step.key,
      };
      const question = {
        messages: withPrompt(written, profile.prompt),
        tools,
        sample: 1000 * (Number(step.repeat ?? 1) - 1) + request.draw,
      };
      const answer = (): Promise<Completion> =>
        this.answer(request, signal, async () =>
          (await this.endpointFor(profile)).complete(question, this.meterFor(profile), signal),
        );
      const { inputTokens, outputTokens, ...reply } = await (alias
        ? this.answerWithAlias(alias, answer)
        : answer());
      return {
        ...reply,
        tokens: inputTokens + outputTokens,
        dollars: cost(profile, inputTokens, outputTokens),
      };
    };
    const embed: Conversation['embed'] = async (text) => {
      const ask = async (): Promise<Completion> =>
        (await this.endpointFor(profile)).embed(text, this.meterFor(profile), signal);
      return (await this.answer({ profile: profile.identity, embed: text }, signal, ask)).vector;
    };
    return { chat, embed };
  }

  /** Also stores the reply under `alias`: the request without the parts that vary from run to run. */
  private async answerWithAlias(alias: Value, answer: () => Promise<Completion>): Promise<Completion> {
    const name = digestOf(canonicalJson(alias));
    const known = this.replay(name);
    if (known) return known;
    const reply = await answer();
    this.options.store.writeRecord('calls', name, {
      request: alias,
      reply,
      asked: new Date().toISOString(),
    });
    return reply;
  }

  private replay(name: string): Completion | undefined {
    // The checksum shows that this is what was written here.
    const record = this.options.store.readRecord('calls', name) as { reply: Completion } | undefined;
    if (record) this.usageSoFar().replayed++;
    return record?.reply;
  }

  private async answer(
    request: Value,
    signal: AbortSignal,
    ask: () => Promise<Completion>,
  ): Promise<Completion> {
    const { store, offline } = this.options;
    const name = digestOf(canonicalJson(request));
    const known = this.replay(name);
    if (known) return known;
    if (offline)
      throw new Fault(
        'no reply is stored for this request to the model, and --offline forbids sending it. Build once without --offline',
      );
    await store.locks.acquire(`call-${name}`, signal);
    try {
      const storedMeanwhile = this.replay(name);
      if (storedMeanwhile) return storedMeanwhile;
      const reply = await ask();
      store.writeRecord('calls', name, { request, reply, asked: new Date().toISOString() });
      return reply;
    } finally {
      store.locks.release(`call-${name}`);
    }
  }

  private endpointFor(profile: Profile): Promise<Endpoint> {
    const { credentials, notify } = this.options;
    const name = JSON.stringify(profile);
    const endpoint =
      this.endpoints.get(name) ??
      import('./endpoint.js').then(({ Endpoint }) => new Endpoint(profile, credentials, notify));
    this.endpoints.set(name, endpoint);
    return endpoint;
  }

  private meterFor(profile: Profile): Meter {
    const { budget, notify } = this.options;
    if (budget.dollars !== undefined && !profile.price)
      throw new Fault(`the budget is in dollars, so the profile of ${profile.model} needs a \`price\``);
    return {
      before: (estimate) => {
        const { input_tokens = 0, output_tokens = 0, dollars } = this.usage ?? {};
        const overTokens = input_tokens + output_tokens + estimate > (budget.tokens ?? Infinity);
        const overDollars = (dollars ?? 0) + (cost(profile, estimate, 0) ?? 0) > (budget.dollars ?? Infinity);
        if (!this.spent && (overTokens || overDollars)) {
          this.spent = new BudgetSpent(
            `the budget of ${overTokens ? `${budget.tokens} tokens` : `$${budget.dollars}`} is spent`,
          );
          notify(`${this.spent.message}. Every reply is kept, so the next build goes on from here`);
        }
        if (this.spent) throw this.spent;
      },
      after: (input, output) => {
        const usage = this.usageSoFar();
        const dollars = cost(profile, input, output);
        usage.calls++;
        usage.input_tokens += input;
        usage.output_tokens += output;
        usage.dollars =
          usage.dollars === null || dollars === null ? null : Number((usage.dollars + dollars).toFixed(9));
      },
    };
  }

  private usageSoFar(): Usage {
    this.usage ??= { calls: 0, replayed: 0, input_tokens: 0, output_tokens: 0, dollars: 0 };
    return this.usage;
  }
}

function cost({ price }: Profile, input: number, output: number): number | null {
  return price ? (input * price.input + output * price.output) / 1e6 : null;
}

function withPrompt(messages: readonly Message[], prompt: string | undefined): readonly Message[] {
  const [first, ...rest] = messages;
  if (prompt === undefined) return messages;
  return first?.role === 'system'
    ? [{ ...first, content: `${first.content.trimEnd()}\n\n${prompt}` }, ...rest]
    : [{ role: 'system', content: prompt }, ...messages];
}

function storedForm({ role, content, calls, callId }: Message): Value {
  return {
    role,
    content,
    ...(calls && { calls: calls.map((call) => ({ ...call })) }),
    ...(callId !== undefined && { callId }),
  };
}

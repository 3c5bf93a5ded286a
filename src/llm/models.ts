// A build's model calls. Each is recorded in the store by its request, and paid for once.

import type { Message, Reply, Tool } from '../api/rule.js';
import type { Value } from '../api/value.js';
import { Fault } from '../errors.js';
import { digestOf } from '../store/digest.js';
import type { Store } from '../store/store.js';
import { canonicalJson } from '../text/order.js';
import { type Budget, cost, Spending, type Usage } from './budget.js';
import type { Credentials } from './credentials.js';
import { EarlierReplies } from './earlier-replies.js';
import type { Endpoint } from './endpoint.js';
import type { Completion } from './formats/reply.js';
import type { Profile } from './profile.js';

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
  private readonly endpoints = new Map<string, Promise<Endpoint>>();
  private readonly spending: Spending;

  constructor(private readonly options: ModelOptions) {
    this.spending = new Spending(options.budget, (message) =>
      options.notify(`${message}. Every reply is kept, so the next build goes on from here`),
    );
  }

  get usage(): Usage | undefined {
    return this.spending.usage;
  }

  /** A request that the step makes a second time, like one from another `repeat`, is a fresh sample. */
  conversationFor(profile: Profile, step: CallingStep, signal: AbortSignal): Conversation {
    const timesSent = new Map<string, number>();
    const earlier = new EarlierReplies();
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
        messages: earlier.withReasoning(withPrompt(written, profile.prompt)),
        tools,
        sample: 1000 * (Number(step.repeat ?? 1) - 1) + request.draw,
      };
      const answer = (): Promise<Completion> =>
        this.answer(request, signal, async () =>
          (await this.endpointFor(profile)).complete(question, this.spending.meterFor(profile), signal),
        );
      const completion = await (alias ? this.answerWithAlias(alias, answer) : answer());
      earlier.add(completion);
      const { inputTokens, outputTokens, reasoning, ...reply } = completion;
      return {
        ...reply,
        tokens: inputTokens + outputTokens,
        dollars: cost(profile, inputTokens, outputTokens),
      };
    };
    const embed: Conversation['embed'] = async (text) => {
      const ask = async (): Promise<Completion> =>
        (await this.endpointFor(profile)).embed(text, this.spending.meterFor(profile), signal);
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
    if (record) this.spending.countReplay();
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
    const name = JSON.stringify({ ...profile, name: undefined });
    const endpoint =
      this.endpoints.get(name) ??
      import('./endpoint.js').then(({ openEndpoint }) => openEndpoint(profile, credentials, notify));
    this.endpoints.set(name, endpoint);
    return endpoint;
  }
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

// Requests to one OpenAI-compatible server: limits, retries, and the ways in which such servers differ.

import type OpenAI from 'openai';
import type { Message, Tool } from '../api/rule.js';
import { Fault } from '../errors.js';
import { RateLimiter } from '../http/rate-limiter.js';
import { withRetries } from '../http/retry.js';
import { type ConcurrencyLimit, limitConcurrency } from '../runtime/concurrency.js';
import { type Connection, connect } from './connection.js';
import type { Credentials } from './credentials.js';
import type { Profile } from './profile.js';
import { type Answer, CHARACTERS_PER_TOKEN, type Completion, readCompletion } from './reply.js';
import { RequestFailure } from './request-failure.js';

export interface Question {
  readonly messages: readonly Message[];
  readonly tools: readonly Tool[] | undefined;
  /** Added to the profile's `seed`, or a fixed seed would make every sample the same. */
  readonly sample: number;
}

/** Counts each request against the budget, retries included. */
export interface Meter {
  /** Throws if the request may not be sent. */
  before(estimatedTokens: number): void;
  after(inputTokens: number, outputTokens: number): void;
}

interface ModelRequest {
  readonly characters: number;
  send(): Promise<Answer>;
  /** Gets the server's error for a bad request. True if the request was changed, and can be sent again. */
  adapt(details: string): boolean;
}

/** With the default of 6 retries, the pauses add up to about half a minute. */
const FIRST_DELAY_MS = 350;
const LONGEST_PAUSE_MS = 120_000;

export class Endpoint {
  private readonly connection: Connection;
  private readonly concurrency: ConcurrencyLimit;
  private readonly limiter: RateLimiter;
  private readonly unsupported = new Set<string>();
  private limitField: 'max_tokens' | 'max_completion_tokens';
  /** A failure, such as a wrong key, after which no more requests are sent. */
  private permanentFault: Fault | undefined;

  constructor(
    private readonly profile: Profile,
    credentials: Credentials,
    private readonly notify: (message: string) => void,
  ) {
    this.connection = connect(profile, credentials);
    this.concurrency = limitConcurrency(profile.concurrency);
    this.limiter = new RateLimiter(profile.requestsPerMinute);
    // Reasoning models refuse the old name, and Ollama ignores the new one.
    this.limitField =
      this.connection.isOpenAI || /^(gpt-5|o\d)/.test(profile.model) ? 'max_completion_tokens' : 'max_tokens';
  }

  complete(question: Question, meter: Meter, signal: AbortSignal): Promise<Completion> {
    return this.concurrency.run(async () => {
      const { model, maxTokens } = this.profile;
      const first = await this.chat(question, maxTokens, meter, signal);
      if (!isBlank(first)) return first;
      const second = await this.chat(question, maxTokens && 2 * maxTokens, meter, signal);
      if (isBlank(second))
        throw new Fault(
          second.ending === 'length'
            ? `${model} twice used all of its tokens before it wrote an answer. Raise max_tokens, or lower reasoning_effort`
            : `${model} twice gave an empty reply`,
        );
      return {
        ...second,
        seconds: first.seconds + second.seconds,
        inputTokens: first.inputTokens + second.inputTokens,
        outputTokens: first.outputTokens + second.outputTokens,
      };
    });
  }

  embed(input: string, meter: Meter, signal: AbortSignal): Promise<Completion> {
    const send = async (): Promise<Answer> => {
      const body = { model: this.profile.model, input, encoding_format: 'float' as const };
      const response: Partial<OpenAI.CreateEmbeddingResponse> | null =
        await this.connection.client.embeddings.create(body, { signal });
      const vector = response?.data?.[0]?.embedding;
      if (!Array.isArray(vector) || !vector.every(Number.isFinite))
        throw new Error('its reply is not an embedding');
      const inputTokens = response?.usage?.prompt_tokens ?? Math.ceil(input.length / CHARACTERS_PER_TOKEN);
      return { text: '', ending: 'done', vector, inputTokens, outputTokens: 0 };
    };
    return this.concurrency.run(() =>
      this.sendWithRetries({ characters: input.length, send, adapt: () => false }, meter, signal),
    );
  }

  private chat(
    { messages, tools, sample }: Question,
    maxTokens: number | undefined,
    meter: Meter,
    signal: AbortSignal,
  ): Promise<Completion> {
    const characters = messages.reduce(
      (sum, { content, calls }) => sum + content.length + (calls ? JSON.stringify(calls).length : 0),
      tools ? JSON.stringify(tools).length : 0,
    );
    const refused = new Set<string>();
    const { seed } = this.profile.parameters;
    const wanted = {
      tool_choice: tools && 'required',
      ...this.profile.parameters,
      seed: typeof seed === 'number' ? seed + sample : undefined,
      tools: tools?.map((tool) => ({ type: 'function', function: tool })),
    };
    let body = {};
    const send = async (): Promise<Answer> => {
      const parameters = Object.entries({ ...wanted, [this.limitField]: maxTokens }).filter(
        ([name, value]) => value !== undefined && !this.unsupported.has(name),
      );
      body = Object.fromEntries(parameters);
      const request = { ...body, model: this.profile.model, messages: messages.map(toApiMessage) };
      return readCompletion(
        await this.connection.client.chat.completions.create(request, { signal }),
        characters,
      );
    };
    return this.sendWithRetries(
      { characters, send, adapt: (details) => this.adapt(details, body, refused) },
      meter,
      signal,
    );
  }

  private async sendWithRetries(
    request: ModelRequest,
    meter: Meter,
    signal: AbortSignal,
  ): Promise<Completion> {
    const { limiter, profile } = this;
    const shouldRetry = (error: Error, attempts: number): boolean => {
      if (!(error instanceof RequestFailure && error.isTemporary)) return false;
      const pause = error.retryAfterMs ?? (error.status === 429 ? 250 * 2 ** attempts : 0);
      limiter.pause(Math.min(pause, LONGEST_PAUSE_MS));
      return true;
    };
    try {
      const options = {
        retries: profile.retries,
        firstDelayMs: FIRST_DELAY_MS,
        signal,
        limiter,
        shouldRetry,
      };
      return await withRetries(() => this.sendOnce(request, meter), options);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof RequestFailure)) throw error;
      if (error.isPromptTooLong) return tooLong(error.contextTokens);
      if (error.status === 400 && request.adapt(error.details))
        return this.sendWithRetries(request, meter, signal);
      const { message, isPermanent } = error.explain(profile, this.connection);
      if (isPermanent) this.permanentFault = new Fault(message);
      throw this.permanentFault ?? new Fault(message);
    }
  }

  private async sendOnce({ characters, send }: ModelRequest, meter: Meter): Promise<Completion> {
    if (this.permanentFault) throw this.permanentFault;
    meter.before(Math.ceil(characters / CHARACTERS_PER_TOKEN));
    const began = performance.now();
    const answer = await send().catch((error) => Promise.reject(new RequestFailure(error)));
    meter.after(answer.inputTokens, answer.outputTokens);
    return { ...answer, seconds: Math.round(performance.now() - began) / 1000 };
  }

  /** Changes later requests to suit a server that refused a parameter. False if there is no way to. */
  private adapt(details: string, body: object, refused: Set<string>): boolean {
    const name = ['max_tokens', 'max_completion_tokens', 'temperature', 'top_p', 'tool_choice'].find(
      (each) => each in body && details.includes(each) && !refused.has(each),
    );
    if (name === undefined || !/unsupported|not support|unrecognized|unknown|not permitted/i.test(details))
      return false;
    refused.add(name);
    if (name.startsWith('max_'))
      this.limitField = name === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
    else if (!this.unsupported.has(name)) {
      this.unsupported.add(name);
      this.notify(`${this.profile.model} does not support setting ${name}, so it is left out of requests`);
    }
    return true;
  }
}

function toApiMessage({ role, content, calls, callId = '' }: Message): OpenAI.ChatCompletionMessageParam {
  if (role === 'tool') return { role, content, tool_call_id: callId };
  if (role !== 'assistant' || !calls) return { role, content };
  const tool_calls = calls.map(({ id, ...called }) => ({ id, type: 'function' as const, function: called }));
  return { role, content, tool_calls };
}

function isBlank({ text, calls, ending }: Completion): boolean {
  return text.trim() === '' && !calls && (ending === 'done' || ending === 'length');
}

function tooLong(contextTokens: number | undefined): Completion {
  return {
    text: '',
    ending: 'too_long',
    seconds: 0,
    inputTokens: 0,
    outputTokens: 0,
    ...(contextTokens !== undefined && { contextTokens }),
  };
}

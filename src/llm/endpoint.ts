// One OpenAI-compatible endpoint, with the ways in which such servers differ.

import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI, { APIConnectionError, APIConnectionTimeoutError, APIError, type ClientOptions } from 'openai';
import type { Credential, Message, Tool } from '../api/rule.js';
import { Fault } from '../errors.js';
import { type ConcurrencyLimit, limitConcurrency } from '../runtime/concurrency.js';
import { timerDelay } from '../runtime/supervise.js';
import type { Credentials } from './models.js';
import { type Profile, USUAL_KEY } from './profile.js';
import { type Answer, CHARACTERS_PER_TOKEN, type Completion, readCompletion } from './reply.js';

export interface Question {
  readonly messages: readonly Message[];
  readonly tools: readonly Tool[] | undefined;
  /** Added to the profile's `seed`, or a fixed seed would make every sample the same. */
  readonly sample: number;
}

/** Hears of each request, so that all of them count against the budget. */
export interface Meter {
  /** Throws if the request may not be sent. */
  before(estimatedTokens: number): void;
  after(inputTokens: number, outputTokens: number): void;
}

interface Exchange {
  readonly characters: number;
  send(): Promise<Answer>;
  /** Told what a server refused. True if the next request will differ. */
  adapt(said: string): boolean;
}

const OPENAI = 'https://api.openai.com/v1';
const SERVICE = { address: OPENAI, variable: 'OPENAI_BASE_URL' };
const LONGEST_PAUSE_MS = 120_000;
const OVERFLOW =
  /exceed_context_size_error|context_length_exceeded|maximum context length|context (size|window)|too large to process/i;
const QUOTA = 'insufficient_quota';

export class Endpoint {
  private readonly client: OpenAI;
  private readonly address: string;
  private readonly key: Credential;
  private readonly slots: ConcurrencyLimit;
  private readonly dropped = new Set<string>();
  private limitField: 'max_tokens' | 'max_completion_tokens';
  private nextTurn = 0;
  /** A refusal that would meet every later request too. */
  private final: Fault | undefined;

  constructor(
    private readonly profile: Profile,
    credentials: Credentials,
    private readonly notify: (message: string) => void,
  ) {
    const baseURL = profile.baseUrl ?? OPENAI;
    const { origin, pathname } = new URL(baseURL);
    this.address = origin + pathname;
    const asked = { name: profile.keyVariable, address: baseURL, service: SERVICE };
    const namedByPipeline = profile.keyVariable !== USUAL_KEY;
    this.key = credentials.find({ ...asked, namedByPipeline });
    const { value, withheld } = this.key;
    // A profile that names no key may be for a server that needs none.
    if (withheld && (namedByPipeline || baseURL === OPENAI)) throw new Fault(withheld);
    if (!value && baseURL === OPENAI)
      throw new Fault(
        `${profile.keyVariable} is not set. Export it, or put it in .env beside the pipeline file`,
      );
    const takesAccount = credentials.allows({ ...asked, name: USUAL_KEY });
    this.client = new OpenAI({
      baseURL,
      apiKey: value ?? 'none',
      ...(!takesAccount && withoutAccount(value)),
      maxRetries: 0,
      timeout: Math.ceil(timerDelay(profile.seconds)),
    });
    this.slots = limitConcurrency(profile.concurrency);
    // Reasoning models refuse the old name, and Ollama ignores the new one.
    this.limitField =
      baseURL === OPENAI || /^(gpt-5|o\d)/.test(profile.model) ? 'max_completion_tokens' : 'max_tokens';
  }

  complete(question: Question, meter: Meter, signal: AbortSignal): Promise<Completion> {
    return this.slots.run(async () => {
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
      const response: Partial<OpenAI.CreateEmbeddingResponse> | null = await this.client.embeddings.create(
        body,
        { signal },
      );
      const vector = response?.data?.[0]?.embedding;
      if (!Array.isArray(vector) || !vector.every(Number.isFinite))
        throw new Error('its reply is not an embedding');
      const inputTokens = response?.usage?.prompt_tokens ?? Math.ceil(input.length / CHARACTERS_PER_TOKEN);
      return { text: '', ending: 'done', vector, inputTokens, outputTokens: 0 };
    };
    return this.slots.run(() =>
      this.persist({ characters: input.length, send, adapt: () => false }, meter, signal),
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
    const varied = {
      tool_choice: tools && 'required',
      ...this.profile.parameters,
      seed: typeof seed === 'number' ? seed + sample : undefined,
      tools: tools?.map((tool) => ({ type: 'function', function: tool })),
    };
    let body = {};
    const send = async (): Promise<Answer> => {
      const parameters = Object.entries({ ...varied, [this.limitField]: maxTokens }).filter(
        ([name, value]) => value !== undefined && !this.dropped.has(name),
      );
      body = Object.fromEntries(parameters);
      const request = { ...body, model: this.profile.model, messages: messages.map(sent) };
      return readCompletion(await this.client.chat.completions.create(request, { signal }), characters);
    };
    return this.persist(
      { characters, send, adapt: (said) => this.adapt(said, body, refused) },
      meter,
      signal,
    );
  }

  private async persist(
    { characters, send, adapt }: Exchange,
    meter: Meter,
    signal: AbortSignal,
  ): Promise<Completion> {
    for (let failures = 0; ; ) {
      await this.takeTurn(signal);
      if (this.final) throw this.final;
      meter.before(Math.ceil(characters / CHARACTERS_PER_TOKEN));
      try {
        const began = performance.now();
        const answer = await send();
        meter.after(answer.inputTokens, answer.outputTokens);
        return { ...answer, seconds: Math.round(performance.now() - began) / 1000 };
      } catch (error) {
        signal.throwIfAborted();
        const status = error instanceof APIError ? error.status : undefined;
        const said =
          error instanceof APIError ? `${error.type} ${error.code} ${error.param} ${error.message}` : '';
        if (status === 413 || (status !== 429 && OVERFLOW.test(said))) return overflow(error);
        if (status === 400 && adapt(said)) continue;
        const passing = status === undefined || [408, 409, 429].includes(status) || status >= 500;
        if (!passing || said.includes(QUOTA) || ++failures > this.profile.retries)
          throw this.fault(error, said);
        this.nextTurn = Math.max(this.nextTurn, Date.now() + pauseAfter(error, failures));
      }
    }
  }

  /** A pause that one request is told to take holds back the others too. */
  private async takeTurn(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    while (Date.now() < this.nextTurn) await sleep(this.nextTurn - Date.now(), undefined, { signal });
    const { requestsPerMinute } = this.profile;
    if (requestsPerMinute) this.nextTurn = Date.now() + 60_000 / requestsPerMinute;
  }

  /** Changes later requests to suit a server that refused a parameter. False if there is no way to. */
  private adapt(said: string, body: object, refused: Set<string>): boolean {
    const name = ['max_tokens', 'max_completion_tokens', 'temperature', 'top_p', 'tool_choice'].find(
      (each) => each in body && said.includes(each) && !refused.has(each),
    );
    if (name === undefined || !/unsupported|not support|unrecognized|unknown|not permitted/i.test(said))
      return false;
    refused.add(name);
    if (name.startsWith('max_'))
      this.limitField = name === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
    else if (!this.dropped.has(name)) {
      this.dropped.add(name);
      this.notify(`${this.profile.model} takes no ${name} but its default, so the profile's is not sent`);
    }
    return true;
  }

  private fault(error: unknown, said: string): Fault {
    const { model, keyVariable, retries } = this.profile;
    const status = error instanceof APIError ? error.status : undefined;
    const { value, withheld } = this.key;
    const words = error instanceof Error ? error.message : String(error);
    const detail = (value ? words.replaceAll(value, '***') : words).slice(0, 400);
    if (said.includes(QUOTA))
      this.final = new Fault(`the account's quota for ${model} is used up (${detail})`);
    else if (withheld && (status === 401 || status === 403))
      this.final = new Fault(`${this.address} needs a key. ${withheld}`);
    else if (status === 401 || status === 403)
      this.final = new Fault(`${this.address} refused the key. Check ${keyVariable} (${detail})`);
    else if (status === 404)
      this.final = new Fault(
        `${this.address} has no model "${model}", or base_url lacks its /v1 (${detail})`,
      );
    else if (error instanceof APIConnectionError && !(error instanceof APIConnectionTimeoutError))
      this.final = new Fault(`cannot reach ${this.address}, after ${retries + 1} tries (${detail})`);
    const hint = withheld && status !== undefined && status < 500 ? `. ${withheld}` : '';
    return this.final ?? new Fault(`${this.address} gave no answer for ${model}: ${detail}${hint}`);
  }
}

/** The SDK would add these from the user's environment, whatever the server. */
function withoutAccount(key: string | undefined): ClientOptions {
  const names = process.env.OPENAI_CUSTOM_HEADERS?.match(/^[^:\n]+(?=:)/gm) ?? [];
  const removed = Object.fromEntries(names.map((name) => [name.trim().toLowerCase(), null]));
  return {
    organization: null,
    project: null,
    defaultHeaders: {
      ...removed,
      'content-type': 'application/json',
      authorization: `Bearer ${key ?? 'none'}`,
    },
  };
}

function sent({ role, content, calls, callId = '' }: Message): OpenAI.ChatCompletionMessageParam {
  if (role === 'tool') return { role, content, tool_call_id: callId };
  if (role !== 'assistant' || !calls) return { role, content };
  const tool_calls = calls.map(({ id, ...called }) => ({ id, type: 'function' as const, function: called }));
  return { role, content, tool_calls };
}

function isBlank({ text, calls, ending }: Completion): boolean {
  return text.trim() === '' && !calls && (ending === 'done' || ending === 'length');
}

function overflow(error: unknown): Completion {
  const said = error instanceof APIError ? JSON.stringify(error.error) : '';
  const size = /(?:"n_ctx":|maximum context length is |limit of )(\d+)/.exec(said)?.[1];
  return {
    text: '',
    ending: 'too_long',
    seconds: 0,
    inputTokens: 0,
    outputTokens: 0,
    ...(size && { contextTokens: Number(size) }),
  };
}

function pauseAfter(error: unknown, failures: number): number {
  const header = (name: string): string => (error instanceof APIError && error.headers?.get(name)) || '';
  const asked = [
    Number.parseFloat(header('retry-after-ms')),
    1000 * Number(header('retry-after') || Number.NaN),
    Date.parse(header('retry-after')) - Date.now(),
  ].find(Number.isFinite);
  return Math.min(LONGEST_PAUSE_MS, asked ?? 250 * 2 ** failures * (0.75 + Math.random() / 2));
}

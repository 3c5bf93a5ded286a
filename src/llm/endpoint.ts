// Requests to one OpenAI-compatible server: limits, retries, and what each costs.

import { Fault } from '../errors.js';
import { RateLimiter } from '../http/rate-limiter.js';
import { withRetries } from '../http/retry.js';
import { type ConcurrencyLimit, limitConcurrency } from '../runtime/concurrency.js';
import type { Meter } from './budget.js';
import { type Connection, connect } from './connection.js';
import type { Credentials } from './credentials.js';
import { Dialect, FORMATS, type Question } from './dialect.js';
import {
  type Answer,
  CHARACTERS_PER_TOKEN,
  type ChatRequest,
  type Completion,
  estimateTokens,
  type Fields,
  fieldsIn,
  recordsIn,
  type Tokens,
} from './formats/reply.js';
import { howToChooseModel, refuseUnnamedModel } from './model-list.js';
import type { Api, Profile } from './profile.js';
import { RequestFailure, unreadable } from './request-failure.js';
import { isOllama, ollamaDroppedText, wasCutToWindow } from './truncation.js';

interface ModelRequest {
  /** The tokens of the prompt, estimated, and the most that the reply may have, or 0 if there is no limit. */
  readonly tokens: Tokens;
  send(): Promise<Answer>;
}

/** With the default of 6 retries, the pauses add up to about half a minute. */
const FIRST_DELAY_MS = 350;
const LONGEST_PAUSE_MS = 120_000;
/** A request that took too long will probably do so again, and may be billed each time. */
const MOST_TIMEOUTS = 2;

export async function openEndpoint(
  profile: Profile,
  credentials: Credentials,
  notify: (message: string) => void,
): Promise<Endpoint> {
  if (profile.model === '') await refuseUnnamedModel(profile, credentials);
  return new Endpoint(profile, connect(profile, credentials), notify);
}

export class Endpoint {
  private readonly concurrency: ConcurrencyLimit;
  private readonly limiter: RateLimiter;
  private readonly dialect: Dialect;
  /** A failure, such as a wrong key, after which no more requests are sent. */
  private permanentFault: Fault | undefined;
  private hasTruncated = false;

  constructor(
    private readonly profile: Profile,
    private readonly connection: Connection,
    private readonly notify: (message: string) => void,
  ) {
    this.concurrency = limitConcurrency(profile.concurrency);
    this.limiter = new RateLimiter(profile.requestsPerMinute);
    this.dialect = new Dialect(profile, connection.isOpenAI, notify);
  }

  /** Where the next request for a chat goes. */
  get address(): string {
    return this.connection.address.replace(/\/$/, '') + FORMATS[this.dialect.api].path;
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
    const tokens = { inputTokens: Math.ceil(input.length / CHARACTERS_PER_TOKEN), outputTokens: 0 };
    const send = async (): Promise<Answer> => {
      const body = { model: this.profile.model, input, encoding_format: 'float' };
      const response = await this.connection.post('/embeddings', body, signal);
      const vector = recordsIn(response.data)[0]?.embedding;
      if (!Array.isArray(vector) || !vector.every(Number.isFinite))
        throw unreadable(response, 'an embedding');
      const counted = fieldsIn(response.usage).prompt_tokens;
      const inputTokens = typeof counted === 'number' ? counted : tokens.inputTokens;
      return { text: '', ending: 'done', vector, inputTokens, outputTokens: 0 };
    };
    return this.concurrency.run(() =>
      this.sendWithRetries({ tokens, send }, meter, signal).catch((error) => this.giveUp(error, signal)),
    );
  }

  /** Sends the question again for as long as a refusal shows another form that the server may take. */
  private async chat(
    question: Question,
    maxTokens: number | undefined,
    meter: Meter,
    signal: AbortSignal,
  ): Promise<Completion> {
    const { dialect } = this;
    const tokens = { inputTokens: estimateTokens(question), outputTokens: maxTokens ?? 0 };
    const changes = new Set<string>();
    let { api } = dialect;
    let ofFirstApi: RequestFailure | undefined;
    for (;;) {
      const request = dialect.request(question, maxTokens, api);
      try {
        const send = (): Promise<Answer> => this.sendChat(request, api, signal);
        const completion = await this.sendWithRetries({ tokens, send }, meter, signal);
        if (ofFirstApi) dialect.api = api;
        return completion;
      } catch (error) {
        if (!(error instanceof RequestFailure) || signal.aborted) return this.giveUp(error, signal);
        if (error.isOutputLimitReached) return { ...tokens, text: '', ending: 'length', seconds: 0 };
        const other = error.isPromptTooLong ? undefined : dialect.otherApi(error, api);
        if (other && ofFirstApi) return this.giveUp(ofFirstApi, signal);
        if (other) [api, ofFirstApi] = [other, error];
        else if (!(error.isBadRequest && dialect.adapt(error, request, api, changes)))
          return this.giveUp(error, signal);
      }
    }
  }

  private async sendChat(request: ChatRequest, api: Api, signal: AbortSignal): Promise<Answer> {
    const { path, write, read } = FORMATS[api];
    const send = (more?: Fields): Promise<Fields> =>
      this.connection.post(path, { ...write(request), ...more }, signal);
    const response = await send();
    const given = read(response, request);
    if (!given) throw unreadable(response, api === 'chat' ? 'a whole chat completion' : 'a whole response');
    const answer = { ...given, ...versionIn(response) };
    const { inputTokens, outputTokens } = answer;
    const isCut = wasCutToWindow(answer, request);
    if (!isCut && !(isOllama(response) && (await ollamaDroppedText(answer, request, send)))) return answer;
    if (!this.hasTruncated)
      this.notify(
        `the server left out a part of a prompt that does not fit the window of ${request.model}, so its reply is not used. For Ollama, raise OLLAMA_CONTEXT_LENGTH, and set context_tokens to the same`,
      );
    this.hasTruncated = true;
    const window = isCut && { contextTokens: inputTokens };
    return { inputTokens, outputTokens, text: '', ending: 'too_long', ...window };
  }

  private sendWithRetries(request: ModelRequest, meter: Meter, signal: AbortSignal): Promise<Completion> {
    const { limiter, profile } = this;
    let timeouts = 0;
    const shouldRetry = (error: Error, attempts: number): boolean => {
      if (!(error instanceof RequestFailure && error.isTemporary)) return false;
      if (error.isTimeout && ++timeouts >= MOST_TIMEOUTS) return false;
      const pause = error.retryAfterMs ?? (error.status === 429 ? 250 * 2 ** attempts : 0);
      limiter.pause(Math.min(pause, LONGEST_PAUSE_MS));
      return true;
    };
    const options = { retries: profile.retries, firstDelayMs: FIRST_DELAY_MS, signal, limiter, shouldRetry };
    return withRetries(() => this.sendOnce(request, meter), options);
  }

  private async sendOnce({ tokens, send }: ModelRequest, meter: Meter): Promise<Completion> {
    if (this.permanentFault) throw this.permanentFault;
    meter.before(tokens.inputTokens);
    const began = performance.now();
    const answer = await send().catch((error) => {
      const failure = new RequestFailure(error);
      if (failure.isTimeout || failure.isOutputLimitReached) meter.after(tokens, false);
      else if (failure.mayBeBilled) meter.after({ ...tokens, outputTokens: 0 }, false);
      else meter.turnedAway();
      throw failure;
    });
    meter.after(answer, true);
    return { ...answer, seconds: Math.round(performance.now() - began) / 1000 };
  }

  /** A prompt that is too long is an answer for the rule. Any other failure is thrown. */
  private async giveUp(error: unknown, signal: AbortSignal): Promise<Completion> {
    signal.throwIfAborted();
    if (!(error instanceof RequestFailure)) throw error;
    if (error.isPromptTooLong) return tooLong(error.contextTokens);
    const { profile, connection } = this;
    const { message, isPermanent } = error.explain(profile, connection);
    const advice = error.isModelMissing ? `. ${await howToChooseModel(profile, connection)}` : '';
    if (isPermanent) this.permanentFault ??= new Fault(message + advice);
    throw this.permanentFault ?? new Fault(message);
  }
}

function versionIn({ model, system_fingerprint }: Fields): Pick<Completion, 'version' | 'fingerprint'> {
  return {
    ...(typeof model === 'string' && model !== '' && { version: model }),
    ...(typeof system_fingerprint === 'string' &&
      system_fingerprint !== '' && { fingerprint: system_fingerprint }),
  };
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

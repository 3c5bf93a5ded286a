// The form of request that one server takes: its API and its parameters, as learned from its refusals.

import type { Tool } from '../api/rule.js';
import * as chat from './formats/chat-completions.js';
import type { ChatRequest, Fields, SentMessage } from './formats/reply.js';
import * as responses from './formats/responses.js';
import type { Api, Profile } from './profile.js';
import type { RequestFailure } from './request-failure.js';

export const FORMATS = { chat, responses };

export interface Question {
  readonly messages: readonly SentMessage[];
  readonly tools: readonly Tool[] | undefined;
  /** Added to the profile's `seed`, or a fixed seed would make every sample the same. */
  readonly sample: number;
}

/** A request does without these if they are refused. Of two that a server refuses together, the first goes. */
const OPTIONAL = [
  'top_p',
  'top_k',
  'min_p',
  'temperature',
  'seed',
  'stop',
  'presence_penalty',
  'frequency_penalty',
  'tool_choice',
  'include',
];
const REFUSED =
  /unsupported|not support|unrecognized|unknown|not (permitted|allowed)|deprecated|cannot both|incompatible|may not be enabled|only \S+ is allowed/i;
const WANTS_RESPONSES = /\/responses\b|responses (api|endpoint)/i;

export class Dialect {
  api: Api;
  private limitField: 'max_tokens' | 'max_completion_tokens';
  private readonly unsupported = new Set<string>();
  /** The fields of reasoning that the server wants in every message of the model's. */
  private readonly required = new Set<string>();
  private sendsReasoning = true;

  constructor(
    private readonly profile: Profile,
    isOpenAI: boolean,
    private readonly notify: (message: string) => void,
  ) {
    // Other servers' Responses API is often partial, so it is used only once they ask for it.
    const needsChat = !isOpenAI || responses.LACKS.some((name) => name in profile.parameters);
    this.api = profile.api ?? (needsChat ? 'chat' : 'responses');
    // OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
    this.limitField = isOpenAI ? 'max_completion_tokens' : 'max_tokens';
  }

  request({ messages, tools, sample }: Question, maxTokens: number | undefined, api: Api): ChatRequest {
    const { model, parameters: given } = this.profile;
    const wanted: Fields = {
      ...(tools && { tool_choice: 'required' }),
      ...(tools && api === 'responses' && { include: ['reasoning.encrypted_content'] }),
      ...given,
      ...(typeof given.seed === 'number' && { seed: given.seed + sample }),
      ...(maxTokens !== undefined && { [api === 'chat' ? this.limitField : 'max_tokens']: maxTokens }),
    };
    const parameters = Object.entries(wanted).filter(([name]) => !this.unsupported.has(name));
    const known = this.sendsReasoning ? messages : messages.map(({ reasoning, ...rest }) => rest);
    return {
      model,
      tools,
      parameters: Object.fromEntries(parameters),
      messages: known.map((message) => [...this.required].reduce(chat.withPlaceholder, message)),
    };
  }

  /** The API to try after this failure, if the other one may do better. */
  otherApi({ details, status, isModelMissing }: RequestFailure, api: Api): Api | undefined {
    if (this.profile.api) return undefined;
    if (api === 'chat' && WANTS_RESPONSES.test(details)) return 'responses';
    const isAbsent = (status === 404 || status === 405) && !isModelMissing;
    if (api === 'chat') return isAbsent ? 'responses' : undefined;
    const isRefused = WANTS_RESPONSES.test(details) && REFUSED.test(details);
    return isAbsent || isRefused || details.includes('api.responses.write') ? 'chat' : undefined;
  }

  /**
   * Changes later requests to suit a server that refused this one. False if there is no way to.
   * `tried` holds the changes already made for this request, and gains this one.
   */
  adapt({ details }: RequestFailure, { parameters }: ChatRequest, api: Api, tried: Set<string>): boolean {
    const names = (name: string): boolean => !tried.has(name) && new RegExp(`\\b${name}\\b`).test(details);
    const isRefusal = REFUSED.test(details);
    const limits = api === 'chat' ? ['max_tokens', 'max_completion_tokens'] : [];
    const parameter = [...limits, ...OPTIONAL].find((name) => isRefusal && name in parameters && names(name));
    const missing = ['thought_signature', 'reasoning_content'].find(
      (name) => names(name) && /missing|passed back/i.test(details),
    );
    // Encrypted reasoning that was recorded under another account cannot be read under this one.
    const unwanted = ['invalid_encrypted_content', ...(isRefusal ? chat.REASONING_FIELDS : [])].find(names);
    const isIncludeRefused = isRefusal && 'include' in parameters && /encrypted content/i.test(details);
    const change = parameter ?? missing ?? unwanted ?? (isIncludeRefused ? 'include' : undefined);
    if (change === undefined || tried.has(change)) return false;
    tried.add(change);
    if (limits.includes(change))
      this.limitField = change === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
    else if (change === missing) this.required.add(change);
    else if (change === unwanted) this.sendsReasoning = false;
    else this.leaveOut(change);
    return true;
  }

  private leaveOut(name: string): void {
    if (!this.unsupported.has(name) && name !== 'include')
      this.notify(`${this.profile.model} does not support setting ${name}, so it is left out of requests`);
    this.unsupported.add(name);
  }
}

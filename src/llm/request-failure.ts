// A request to a model that failed: whether to try it again, and what to tell the user.

import { parseRetryAfter } from '../http/retry.js';
import type { Connection } from './connection.js';
import { APIConnectionError, APIConnectionTimeoutError, APIError } from './openai-sdk.js';
import type { Profile } from './profile.js';

const TOO_LONG =
  /exceed_context_size_error|context_length_exceeded|maximum context length|context (size|window)|too large to process/i;

export class RequestFailure extends Error {
  /** Undefined if no reply came, or if a successful one could not be read. */
  readonly status: number | undefined;
  /** The fields of the server's error, as one text to search. */
  readonly details: string;
  private readonly reply: APIError | undefined;

  constructor(cause: unknown) {
    super(cause instanceof Error ? cause.message : String(cause), { cause });
    const reply = cause instanceof APIError ? cause : undefined;
    this.reply = reply;
    this.status = reply?.status;
    this.details = reply ? `${reply.type} ${reply.code} ${reply.param} ${reply.message}` : '';
  }

  get isPromptTooLong(): boolean {
    return this.status === 413 || (this.status !== 429 && TOO_LONG.test(this.details));
  }

  /** The size of the model's window, if the error gives it. */
  get contextTokens(): number | undefined {
    const text = JSON.stringify(this.reply?.error) ?? '';
    const size = /(?:"n_ctx":|maximum context length is |limit of )(\d+)/.exec(text)?.[1];
    return size === undefined ? undefined : Number(size);
  }

  get isTemporary(): boolean {
    const { status } = this;
    if (this.isPromptTooLong || this.isOverQuota) return false;
    return status === undefined || [408, 409, 429].includes(status) || status >= 500;
  }

  get retryAfterMs(): number | undefined {
    const milliseconds = Number.parseFloat(this.reply?.headers?.get('retry-after-ms') ?? '');
    return Number.isFinite(milliseconds)
      ? milliseconds
      : parseRetryAfter(this.reply?.headers?.get('retry-after'));
  }

  /** `isPermanent` says that every later request would fail in the same way. */
  explain(profile: Profile, { address, key }: Connection): { message: string; isPermanent: boolean } {
    const { model, keyVariable, retries } = profile;
    const { status, cause } = this;
    const detail = (key.value ? this.message.replaceAll(key.value, '***') : this.message).slice(0, 400);
    const permanent = (message: string) => ({ message, isPermanent: true });
    if (this.isOverQuota) return permanent(`the account's quota for ${model} is used up (${detail})`);
    if (status === 401 || status === 403)
      return permanent(
        key.withheld
          ? `${address} needs a key. ${key.withheld}`
          : `${address} refused the key. Check ${keyVariable} (${detail})`,
      );
    if (status === 404)
      return permanent(`${address} has no model "${model}", or base_url lacks its /v1 (${detail})`);
    if (cause instanceof APIConnectionError && !(cause instanceof APIConnectionTimeoutError))
      return permanent(`cannot reach ${address}, after ${retries + 1} tries (${detail})`);
    const hint = key.withheld && status !== undefined && status < 500 ? `. ${key.withheld}` : '';
    return { message: `the request for ${model} to ${address} failed: ${detail}${hint}`, isPermanent: false };
  }

  private get isOverQuota(): boolean {
    return this.details.includes('insufficient_quota');
  }
}

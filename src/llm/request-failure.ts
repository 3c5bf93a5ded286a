// A request to a model that failed: whether to try it again, and what to tell the user.

import { messageOf } from '../errors.js';
import { parseRetryAfter } from '../http/retry.js';
import { withoutLogins } from '../text/logins.js';
import { type Connection, RequestTimeout } from './connection.js';
import { type Fields, fieldsIn, recordsIn } from './formats/reply.js';
import { APIConnectionError, APIError } from './openai-sdk.js';
import type { Profile } from './profile.js';

const TOO_LONG =
  /context_length_exceeded|maximum (context|prompt) length|context (size|window)|prompt is too long|input token count.*exceeds/i;
/**
 * These are about the prompt even with a status of 500. The last is from Ollama, once it has dropped the user's message
 * to make room. Other server errors that mention the context can pass, as when requests share one window.
 */
const SURELY_TOO_LONG = /exceed_context_size_error|too large to process|no user query found/i;
const MODERATED = /moderation|flagged|content.?(policy|filter|management)|safety|guardrail/i;
const WRONG_KEY = /(valid|incorrect) API key|API key not valid/i;
const ABOUT_ACCESS = /\b(api.?key|key|token|credentials?|(un)?auth(enticat|oriz)\w*)\b/i;
const WINDOW = /(?:n_ctx\\?":|maximum \w+ length is |limit of |tokens > |tokens allowed \(?)(\d+)/;
const NO_MODEL =
  /model_not_found|not_found_error model:|(invalid|unknown|not a valid|no such) model|\bmodels?\b.{0,100}\b(not (found|exist)|decommissioned|has been (deprecated|retired)|no longer (available|supported))/i;
/** These come after the request was sent. Any other failure of a connection comes before. */
const DROPPED = /UND_ERR_SOCKET|ECONNRESET|EPIPE/;
/** As gateways report that they stopped waiting for the model. */
const TIMEOUT_STATUSES = [408, 504, 524];
const OVERLOADED_STATUSES = [503, 529];

/** The error for a reply that has the status 200 and no answer. Gateways report errors in that way too. */
export function unreadable(response: Fields, wanted: string): Error {
  const error = response.error ?? recordsIn(response.choices)[0]?.error;
  if (!error) return new Error(`its reply is not ${wanted}: ${JSON.stringify(response).slice(0, 200)}`);
  const { code } = fieldsIn(error);
  const status = typeof code === 'number' && code >= 400 && code < 600 ? code : 500;
  return APIError.generate(status, { error }, undefined, new Headers());
}

export class RequestFailure extends Error {
  /** Undefined if no reply came, or if a successful one could not be read. */
  readonly status: number | undefined;
  /** The fields of the server's error, as one text to search. */
  readonly details: string;
  private readonly reply: APIError | undefined;

  constructor(cause: unknown) {
    super(cause instanceof APIConnectionError ? innermost(cause) : messageOf(cause), { cause });
    const reply = cause instanceof APIError ? cause : undefined;
    this.reply = reply;
    this.status = reply?.status;
    this.details = reply?.status ? `${reply.code} ${reply.param} ${reply.type} ${withoutStatus(reply)}` : '';
  }

  get isPromptTooLong(): boolean {
    const { status = 0, details } = this;
    if (status === 413 || status === 429) return status === 413;
    return SURELY_TOO_LONG.test(details) || (status < 500 && TOO_LONG.test(details));
  }

  /** The model used all of `max_tokens` on reasoning. */
  get isOutputLimitReached(): boolean {
    return this.status === 400 && /output limit was reached|max_tokens was reached/i.test(this.details);
  }

  get isBadRequest(): boolean {
    return (this.status === 400 || this.status === 422) && !this.isPromptTooLong;
  }

  get isModelMissing(): boolean {
    return [400, 403, 404, 410].includes(this.status ?? 0) && NO_MODEL.test(this.details);
  }

  get isTimeout(): boolean {
    return this.cause instanceof RequestTimeout || TIMEOUT_STATUSES.includes(this.status ?? 0);
  }

  /** The server may have run the model before the request failed. */
  get mayBeBilled(): boolean {
    const { status, cause } = this;
    if (status === undefined) return !(cause instanceof APIConnectionError) || DROPPED.test(this.message);
    return status >= 500 && !OVERLOADED_STATUSES.includes(status) && !this.isPromptTooLong;
  }

  /** The size of the model's window, if the error gives it. */
  get contextTokens(): number | undefined {
    const size = WINDOW.exec(JSON.stringify(this.reply?.error) ?? '')?.[1];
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
  explain(profile: Profile, connection: Connection): { message: string; isPermanent: boolean } {
    const { model, keyVariable, name } = profile;
    const { address, key, proxy } = connection;
    const { status, cause } = this;
    const shown = withoutLogins(key.value ? this.message.replaceAll(key.value, '***') : this.message);
    const detail = shown.replace(/\s+/g, ' ').slice(0, 400);
    const permanent = (message: string) => ({ message, isPermanent: true });
    if (this.isOverQuota) return permanent(`the account's quota for ${model} is used up (${detail})`);
    if (this.isModelMissing) return permanent(`${address} has no model "${model}" (${detail})`);
    if ((status === 400 || status === 403) && MODERATED.test(this.details))
      return {
        message: `the content filter of ${address} refused this prompt (${detail})`,
        isPermanent: false,
      };
    if (status === 401 || WRONG_KEY.test(this.details) || (status === 403 && ABOUT_ACCESS.test(this.details)))
      return permanent(
        key.withheld
          ? `${address} needs a key. ${key.withheld}`
          : `${address} refused the key. Check ${keyVariable} (${detail})`,
      );
    if (status === 404)
      return permanent(
        `${address} was not found (${detail}). Check base_url or OPENAI_BASE_URL, which usually ends in /v1, and llm.${name}.model`,
      );
    if (cause instanceof APIConnectionError && !this.mayBeBilled)
      return permanent(`cannot reach ${address}${proxy ? ` through the proxy ${proxy}` : ''} (${detail})`);
    const hint = this.isTimeout
      ? `. Raise llm.${name}.timeout, or lower max_tokens or reasoning_effort`
      : key.withheld && status !== undefined && status < 500
        ? `. ${key.withheld}`
        : '';
    return { message: `the request for ${model} to ${address} failed: ${detail}${hint}`, isPermanent: false };
  }

  private get isOverQuota(): boolean {
    return this.status === 402 || /insufficient_quota|credit balance is too low/.test(this.details);
  }
}

function withoutStatus({ message }: APIError): string {
  return message.replace(/^\d+ /, '');
}

/** The SDK says only "Connection error", and fetch only "fetch failed". */
function innermost(error: Error): string {
  if (error.cause instanceof Error) return innermost(error.cause);
  const code = 'code' in error && typeof error.code === 'string' ? error.code : '';
  return error.message.includes(code) ? error.message : `${code} ${error.message}`.trim();
}

// The client for a profile's server, with the key that this server may be sent.

import type { ClientOptions } from 'openai';
import type { Credential } from '../api/rule.js';
import { Fault } from '../errors.js';
import { HttpClient } from '../http/client.js';
import { proxyFor } from '../http/proxy.js';
import { timerDelay } from '../runtime/supervise.js';
import { withoutLogins } from '../text/logins.js';
import type { Credentials } from './credentials.js';
import { type Fields, fieldsIn } from './formats/reply.js';
import { type APIError, OpenAI } from './openai-sdk.js';
import { DEFAULT_KEY_VARIABLE, type Profile } from './profile.js';

export interface Connection {
  /** For messages: without a login or a query. */
  readonly address: string;
  readonly key: Credential;
  readonly isOpenAI: boolean;
  /** For messages: without a login. */
  readonly proxy: string | undefined;
  get(path: string, signal: AbortSignal): Promise<Fields>;
  post(path: string, body: Fields, signal: AbortSignal): Promise<Fields>;
}

export class RequestTimeout extends Error {}

/** The SDK shows an error only if its body is `{ error }`. Gemini sends a list of those, and vLLM the bare error. */
class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const [first] = [body].flat();
    return super.makeStatusError(status, { error: fieldsIn(first).error ?? first }, text, headers);
  }
}

const OPENAI = 'https://api.openai.com/v1';
const SERVICE = { address: OPENAI, variable: 'OPENAI_BASE_URL' };

/** Sends nothing. Throws if the server needs a key that is absent, or is not allowed to go there. */
export function connect(profile: Profile, credentials: Credentials): Connection {
  const baseURL = profile.baseUrl ?? OPENAI;
  const isOpenAI = baseURL === OPENAI;
  const request = { name: profile.keyVariable, address: baseURL, service: SERVICE };
  const namedByPipeline = profile.keyVariable !== DEFAULT_KEY_VARIABLE;
  const key = credentials.find({ ...request, namedByPipeline });
  // A profile that names no key may be for a server that needs none.
  if (key.withheld && (namedByPipeline || isOpenAI)) throw new Fault(key.withheld);
  if (!key.value && isOpenAI)
    throw new Fault(
      `${profile.keyVariable} is not set. Export it, or put it in .env beside the pipeline file. For a server other than OpenAI's, set OPENAI_BASE_URL`,
    );

  const maySeeAccount = credentials.allows({ ...request, name: DEFAULT_KEY_VARIABLE });
  const http = new HttpClient();
  const client = new Client({
    baseURL,
    apiKey: key.value ?? 'none',
    ...(!maySeeAccount && withoutAccountHeaders(key.value)),
    fetch: (url, init) => http.fetch(String(url), init),
    maxRetries: 0,
    timeout: timerDelay(Infinity),
  });
  // The SDK's own timeout ends with the headers, which some servers send long before the reply.
  const send = async (method: 'get' | 'post', path: string, body: Fields | undefined, outer: AbortSignal) => {
    outer.throwIfAborted();
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, timerDelay(profile.seconds));
    outer.addEventListener('abort', abort);
    try {
      return fieldsIn(await client[method](path, { body, signal: controller.signal }));
    } catch (error) {
      if (!controller.signal.aborted || outer.aborted) throw error;
      throw new RequestTimeout(`no reply came in ${profile.seconds} s`);
    } finally {
      clearTimeout(timer);
      outer.removeEventListener('abort', abort);
    }
  };
  const url = new URL(baseURL);
  const proxy = proxyFor(url);
  return {
    address: url.origin + url.pathname,
    key,
    isOpenAI,
    proxy: proxy && withoutLogins(proxy),
    get: (path, signal) => send('get', path, undefined, signal),
    post: (path, body, signal) => send('post', path, body, signal),
  };
}

/** The SDK would add these from the user's environment, whatever the server. */
function withoutAccountHeaders(key: string | undefined): ClientOptions {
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

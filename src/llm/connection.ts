// The client for a profile's server, with the key that this server may be sent.

import type { ClientOptions } from 'openai';
import type { Credential } from '../api/rule.js';
import { Fault } from '../errors.js';
import { HttpClient } from '../http/client.js';
import { timerDelay } from '../runtime/supervise.js';
import type { Credentials } from './credentials.js';
import { OpenAI } from './openai-sdk.js';
import { DEFAULT_KEY_VARIABLE, type Profile } from './profile.js';

export interface Connection {
  readonly client: OpenAI;
  /** For messages: without a login or a query. */
  readonly address: string;
  readonly key: Credential;
  readonly isOpenAI: boolean;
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
      `${profile.keyVariable} is not set. Export it, or put it in .env beside the pipeline file`,
    );

  const maySeeAccount = credentials.allows({ ...request, name: DEFAULT_KEY_VARIABLE });
  const http = new HttpClient();
  const client = new OpenAI({
    baseURL,
    apiKey: key.value ?? 'none',
    ...(!maySeeAccount && withoutAccountHeaders(key.value)),
    fetch: (url, init) => http.fetch(String(url), init),
    maxRetries: 0,
    timeout: Math.ceil(timerDelay(profile.seconds)),
  });
  const { origin, pathname } = new URL(baseURL);
  return { client, address: origin + pathname, key, isOpenAI };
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

// A model profile: where its requests go, what they carry, and which of that can change an answer.

import type { Value } from '../api/value.js';
import { withoutLogins } from '../text/logins.js';
import { nearest } from '../text/suggest.js';
import { parseDuration } from '../text/units.js';

type Fields = Readonly<Record<string, Value>>;

export type Api = 'chat' | 'responses';

export interface Profile {
  /** Its name under `llm`, for messages. */
  readonly name: string;
  /** Empty if the user has not chosen one. */
  readonly model: string;
  /** Undefined lets cmbuild choose. */
  readonly api: Api | undefined;
  readonly baseUrl: string | undefined;
  readonly keyVariable: string;
  /** Put after the rule's own system prompt. */
  readonly prompt: string | undefined;
  readonly maxTokens: number | undefined;
  /** Sent with each request as they are, such as `temperature`. */
  readonly parameters: Fields;
  /** Dollars for a million tokens. */
  readonly price: { readonly input: number; readonly output: number } | undefined;
  readonly concurrency: number;
  readonly requestsPerMinute: number | undefined;
  readonly seconds: number;
  readonly retries: number;
  /** The fields that can change an answer. They enter the keys of steps and of calls. */
  readonly identity: Fields;
  /** If it has a `revision`, its identity as it was before that was added. */
  readonly withoutRevision: Fields | undefined;
  /** Set if it has no `base_url` of its own. */
  readonly usualUrl: UsualUrl | undefined;
}

/** The address for profiles that give none. Undefined is OpenAI's. */
export interface UsualUrl {
  readonly url: string | undefined;
  /** The lock names it and the user does not, so it makes keys, and nothing may be sent to it. */
  readonly isOnlyLocked: boolean;
}

export const DEFAULT_KEY_VARIABLE = 'OPENAI_API_KEY';

const UNHASHED = ['api', 'api_key_env', 'price', 'concurrency', 'requests_per_minute', 'timeout', 'retries'];
const NOT_PARAMETERS = [
  ...UNHASHED,
  'model',
  'base_url',
  'revision',
  'prompt',
  'max_tokens',
  'context_tokens',
];
const NUMERIC = ['temperature', 'top_p', 'seed', 'presence_penalty', 'frequency_penalty'];
const KNOWN = [...NOT_PARAMETERS, ...NUMERIC, 'reasoning_effort', 'verbosity', 'stop', 'top_k', 'min_p'];
const FORBIDDEN: Readonly<Record<string, string>> = {
  api_key: 'a key does not belong in the pipeline. Name its variable with api_key_env',
  max_completion_tokens: 'write max_tokens, and cmbuild sends it in the form that the server takes',
  messages: 'the rule writes the messages. Add to its system prompt with `prompt`',
  stream: 'replies are not streamed',
};

/** Throws an error that names the field which is wrong. */
export function readProfile(profileName: string, written: Fields, findUsualUrl: () => UsualUrl): Profile {
  const usualUrl = written.base_url ? undefined : findUsualUrl();
  const fields: Fields = { ...written, base_url: written.base_url || usualUrl?.url || null };
  const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
  for (const name of Object.keys(given)) {
    if (Object.hasOwn(FORBIDDEN, name)) throw new Error(`${name}: ${FORBIDDEN[name]}`);
    const meant = KNOWN.includes(name) ? undefined : nearest(name, KNOWN);
    if (meant) throw new Error(`there is no field "${name}". Did you mean "${meant}"?`);
  }
  for (const name of NUMERIC) if (name in given) given[name] = numberIn(given, name, -Infinity) ?? null;
  numberIn(given, 'context_tokens', 1);
  const text = (name: string): string | undefined => {
    const value = given[name];
    if (typeof value === 'object') throw new Error(`${name} must be text, and is ${JSON.stringify(value)}`);
    return value?.toString();
  };
  const baseUrl = text('base_url')?.replace(/(?<!\/)\/+$/, '');
  if (baseUrl !== undefined && !(/^https?:\/\//.test(baseUrl) && URL.canParse(baseUrl)))
    throw new Error(`base_url must be an address such as http://localhost:8080/v1, and is "${baseUrl}"`);
  const seconds = parseDuration(text('timeout') ?? '10m');
  if (!seconds) throw new Error(`timeout must be a time such as 90s or 10m, and is "${text('timeout')}"`);
  const api = text('api');
  if (api !== undefined && api !== 'chat' && api !== 'responses')
    throw new Error(`api must be chat or responses, and is "${api}"`);
  // The identity is stored and shared.
  if (baseUrl !== undefined) given.base_url = withoutLogins(text('base_url') ?? '');
  const without = (names: readonly string[]): Fields =>
    Object.fromEntries(Object.entries(given).filter(([name]) => !names.includes(name)));

  return {
    name: profileName,
    model: text('model') ?? '',
    api,
    baseUrl,
    keyVariable: text('api_key_env') ?? DEFAULT_KEY_VARIABLE,
    prompt: text('prompt'),
    maxTokens: numberIn(given, 'max_tokens', 1),
    parameters: without(NOT_PARAMETERS),
    price: priceIn(given.price),
    concurrency: numberIn(given, 'concurrency', 1) ?? 4,
    requestsPerMinute: numberIn(given, 'requests_per_minute', 0.01),
    seconds,
    retries: numberIn(given, 'retries', 0) ?? 6,
    // Once `revision` names the weights, it does not matter where they are served.
    identity: without('revision' in given ? [...UNHASHED, 'base_url'] : UNHASHED),
    withoutRevision: 'revision' in given ? without([...UNHASHED, 'revision']) : undefined,
    usualUrl,
  };
}

function numberIn(fields: Fields, name: string, least: number): number | undefined {
  const value = fields[name];
  if (value === undefined) return undefined;
  const number =
    typeof value === 'number' || (typeof value === 'string' && value !== '') ? Number(value) : NaN;
  if (Number.isFinite(number) && number >= least) return number;
  const bound = Number.isFinite(least) ? `, ${least} or more` : '';
  throw new Error(`${name} must be a number${bound}, and is ${JSON.stringify(value)}`);
}

function priceIn(price: Value | undefined): Profile['price'] {
  if (price === undefined) return undefined;
  const fields: Fields = Object(price);
  const [input, output] = [numberIn(fields, 'input', 0), numberIn(fields, 'output', 0)];
  if (input !== undefined && output !== undefined) return { input, output };
  throw new Error('price must be dollars for a million tokens, as { input: 1.25, output: 10 }');
}

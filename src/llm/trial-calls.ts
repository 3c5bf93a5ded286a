// A few small calls that show what a model and its server can do, for `cmbuild doctor --llm`. None is recorded.

import type { Message, Tool } from '../api/rule.js';
import { Fault } from '../errors.js';
import { BudgetSpent, type Meter } from './budget.js';
import type { Credentials } from './credentials.js';
import { openEndpoint } from './endpoint.js';
import { type Completion, type Fields, fieldsIn } from './formats/reply.js';
import type { Profile } from './profile.js';
import { EarlierReplies } from './replies/earlier-replies.js';

export interface TrialResult {
  readonly name: string;
  readonly ok: boolean;
  readonly detail: string;
}

export interface TrialOptions {
  readonly credentials: Credentials;
  readonly meter: Meter;
  notify(message: string): void;
}

type Outcome = Omit<TrialResult, 'name'>;
type Ask = (messages: readonly Message[], tools?: readonly Tool[]) => Promise<Completion>;

/** For a profile with no limit of its own. It leaves room for a little reasoning. */
const MAX_TOKENS = 512;
const SUM_QUESTION = 'What is 2 + 3? Answer with only a JSON object that has one field, "sum".';
const SUM_FORMAT = {
  type: 'json_schema',
  json_schema: {
    name: 'sum',
    strict: true,
    schema: {
      type: 'object',
      properties: { sum: { type: 'integer' } },
      required: ['sum'],
      additionalProperties: false,
    },
  },
};
const LOCKER = { number: 7, code: '4821' };
const TOOLS = [
  toolWith('look_up', 'Gives the code of a locker.', 'locker'),
  toolWith('report', 'Tells the user the code, once it has been looked up.', 'code'),
];
const USE_TEXT_CALLS = 'The agent can do without, by `revive --calling text`';

/** Yields each result as it is known, and stops if not even a plain call works. */
export async function* trialCalls(given: Profile, options: TrialOptions): AsyncGenerator<TrialResult> {
  const profile = { ...given, maxTokens: given.maxTokens ?? MAX_TOKENS, retries: Math.min(given.retries, 1) };
  const open = async (more: Fields = {}) => {
    const changed = { ...profile, parameters: { ...profile.parameters, ...more } };
    const endpoint = await openEndpoint(changed, options.credentials, options.notify);
    const earlier = new EarlierReplies();
    const ask: Ask = async (messages, tools) => {
      const question = { messages: earlier.withReasoning(messages), tools, sample: 0 };
      const reply = await endpoint.complete(question, options.meter, new AbortController().signal);
      earlier.add(reply);
      return reply;
    };
    return { ask, endpoint };
  };
  const usual = open();

  const plain = await outcomeOf(async () => {
    const { ask, endpoint } = await usual;
    const reply = await ask([{ role: 'user', content: 'Say "ready", and nothing else.' }]);
    const detail = `${profile.model} at ${endpoint.address} answered ${shown(reply)} in ${reply.seconds.toFixed(1)} s`;
    return { ok: reply.ending === 'done' || reply.ending === 'length', detail };
  });
  yield { name: 'plain', ...plain };
  if (!plain.ok) return;
  const { ask, endpoint } = await usual;
  const bySchema = await open({ response_format: SUM_FORMAT });
  yield { name: 'structured', ...(await outcomeOf(() => structured(bySchema.ask, ask))) };
  const loop = await outcomeOf(() => toolLoop(ask));
  const more = loop.ok ? `, at ${endpoint.address}` : `. ${USE_TEXT_CALLS}`;
  yield { name: 'tools', ok: loop.ok, detail: loop.detail.replace(/\.$/, '') + more };
}

async function structured(askWithSchema: Ask, ask: Ask): Promise<Outcome> {
  const sum = async (using: Ask): Promise<Outcome> => {
    const reply = await using([{ role: 'user', content: SUM_QUESTION }]);
    const ok = typeof objectIn(reply.text).sum === 'number';
    return { ok, detail: ok ? 'it wrote JSON that follows a schema' : `it answered ${shown(reply)}` };
  };
  const withSchema = await outcomeOf(() => sum(askWithSchema));
  if (withSchema.ok) return withSchema;
  const { ok, detail } = await sum(ask);
  return {
    ok,
    detail: ok
      ? `it wrote JSON when the prompt asked, which is enough for the built-in rules. With response_format, ${withSchema.detail}`
      : `asked for a JSON object, ${detail}`,
  };
}

async function toolLoop(ask: Ask): Promise<Outcome> {
  const content = `Look up the code of locker ${LOCKER.number}, and then report it.`;
  const question = { role: 'user', content } as const;
  const first = await ask([question], TOOLS);
  const { calls, text } = first;
  if (!calls) return { ok: false, detail: `it called no tool, and answered ${shown(first)}` };
  const results = calls.map(({ id }): Message => ({ role: 'tool', callId: id, content: LOCKER.code }));
  const second = await ask([question, { role: 'assistant', content: text, calls }, ...results], TOOLS);
  const used = [second.text, ...(second.calls ?? []).map((call) => call.arguments)].join();
  const reasoning = first.reasoning ? ', with its reasoning sent back' : '';
  return used.includes(LOCKER.code)
    ? { ok: true, detail: `it called a tool and used the result${reasoning}` }
    : { ok: false, detail: `it called a tool, but did not use the result: ${shown(second)}` };
}

async function outcomeOf(trial: () => Promise<Outcome>): Promise<Outcome> {
  try {
    return await trial();
  } catch (error) {
    if (error instanceof Fault || error instanceof BudgetSpent) return { ok: false, detail: error.message };
    throw error;
  }
}

function shown({ text, calls, ending }: Completion): string {
  const said = calls?.map((call) => `${call.name}(${call.arguments})`).join(' ') ?? text.trim();
  if (ending === 'too_long') return 'that the prompt is too long';
  return JSON.stringify(said.length > 60 ? `${said.slice(0, 60)}…` : said);
}

/** Models put thoughts before it, or a code fence around it. */
function objectIn(text: string): Fields {
  try {
    return fieldsIn(JSON.parse(text.match(/\{[^{}]*\}/g)?.at(-1) ?? ''));
  } catch {
    return {};
  }
}

function toolWith(name: string, description: string, field: string): Tool {
  const parameters = { type: 'object', properties: { [field]: { type: 'integer' } }, required: [field] };
  return { name, description, parameters };
}

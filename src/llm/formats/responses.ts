// Writing and reading requests of the Responses API. Each holds the whole conversation, so the server stores none.

import type { Value } from '../../api/value.js';
import {
  type Answer,
  type ChatRequest,
  type Fields,
  fieldsIn,
  recordsIn,
  type SentMessage,
  textIn,
  tokensIn,
  toolCall,
} from './reply.js';

/** Parameters of chat completions that OpenAI's Responses API lacks. */
export const LACKS = ['seed', 'stop', 'presence_penalty', 'frequency_penalty', 'logit_bias', 'logprobs', 'n'];
/** OpenAI refuses a lower limit. */
const FEWEST_TOKENS = 16;

const UNFINISHED: readonly unknown[] = ['failed', 'cancelled', 'in_progress', 'queued'];

export const path = '/responses';

export function write({ model, messages, tools, parameters }: ChatRequest): Fields {
  const { max_tokens, reasoning_effort: effort, verbosity, response_format, ...rest } = parameters;
  const { json_schema, ...format } = fieldsIn(response_format);
  const text = {
    ...(verbosity !== undefined && { verbosity }),
    ...(response_format !== undefined && { format: { ...format, ...fieldsIn(json_schema) } }),
  };
  return {
    store: false,
    ...rest,
    ...(max_tokens !== undefined && { max_output_tokens: Math.max(FEWEST_TOKENS, Number(max_tokens)) }),
    ...(effort !== undefined && { reasoning: { ...fieldsIn(rest.reasoning), effort } }),
    ...(Object.keys(text).length > 0 && { text: { ...fieldsIn(rest.text), ...text } }),
    model,
    input: messages.flatMap(writeItems),
    // In strict mode, which is the default here, no argument may be optional.
    ...(tools && { tools: tools.map((tool) => ({ type: 'function', ...tool, strict: false })) }),
  };
}

export function read(response: Fields, request: ChatRequest): Answer | undefined {
  if (!Array.isArray(response.output) || UNFINISHED.includes(response.status)) return undefined;
  const items = recordsIn(response.output);
  const tokens = tokensIn(response.usage, request, items);
  const refusal = textIn(partsOf(items), 'refusal', 'refusal');
  if (refusal || fieldsIn(response.incomplete_details).reason === 'content_filter')
    return { ...tokens, text: refusal, ending: 'refused' };
  const calls = items.filter(isCall).map((item, index) => toolCall(item.call_id, item, index));
  return {
    ...tokens,
    text: textIn(partsOf(items), 'output_text'),
    ...(calls.length > 0 && { calls }),
    ...(request.tools && items.some(hasReasoning) && { reasoning: { items } }),
    ending: response.status === 'incomplete' ? 'length' : 'done',
  };
}

function writeItems({ role, content, calls = [], callId = '', reasoning }: SentMessage): Value[] {
  if (role === 'tool') return [{ type: 'function_call_output', call_id: callId, output: content }];
  if (role !== 'assistant') return [{ role, content }];
  const called = calls.map(({ id, name, arguments: values }) => ({
    type: 'function_call',
    call_id: id,
    name,
    arguments: values,
  }));
  const said = { type: 'message', role, content: [{ type: 'output_text', text: content, annotations: [] }] };
  const items = reasoning?.items;
  if (!items) return [...(content === '' && calls.length > 0 ? [] : [said]), ...called];

  // Reasoning has to be followed by the items that it led to. The rule may have edited their text or arguments.
  const isEdited = textIn(partsOf(items), 'output_text') !== content;
  const first = items.find(isMessage);
  const edited = items.flatMap((item) => {
    if (isCall(item)) return { ...item, ...called.shift() };
    if (isMessage(item)) return !isEdited ? item : item === first ? { ...item, ...said } : [];
    return hasReasoning(item) ? item : [];
  });
  return isEdited && !first ? [said, ...edited] : edited;
}

const isCall = ({ type }: Fields): boolean => type === 'function_call';
const isMessage = ({ type }: Fields): boolean => type === 'message';

/** An item with only an id names something that the server has not stored. */
function hasReasoning({ type, encrypted_content, content }: Fields): boolean {
  return type === 'reasoning' && (Boolean(encrypted_content) || recordsIn(content).length > 0);
}

function partsOf(items: readonly Fields[]): Fields[] {
  return items.filter(isMessage).flatMap(({ content }) => recordsIn(content));
}

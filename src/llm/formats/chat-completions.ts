// Writing and reading chat completions, for servers that each differ a little from OpenAI's format.

import { isRecord } from '../../api/value.js';
import { textOf } from '../../pipeline/expressions/template.js';
import {
  type Answer,
  type ChatRequest,
  type Fields,
  fieldsIn,
  type Reasoning,
  recordsIn,
  type SentMessage,
  textIn,
  tokensIn,
  toolCall,
} from './reply.js';

/** As DeepSeek, OpenRouter, LiteLLM and Gemini name them. Gemini's holds its `thought_signature`. */
export const REASONING_FIELDS = [
  'reasoning_content',
  'reasoning_details',
  'thinking_blocks',
  'extra_content',
];

/** As OpenRouter, vLLM and DeepSeek end a reply that the server gave up on. */
const BROKEN_OFF = ['error', 'abort', 'insufficient_system_resource'];

export const path = '/chat/completions';

export function write({ model, messages, tools, parameters }: ChatRequest): Fields {
  return {
    ...parameters,
    model,
    messages: messages.map(writeMessage),
    ...(tools && { tools: tools.map((tool) => ({ type: 'function', function: { ...tool } })) }),
  };
}

export function read(response: Fields, request: ChatRequest): Answer | undefined {
  const [{ message, finish_reason: finish, error } = {}] = recordsIn(response.choices);
  if (!isRecord(message) || error || BROKEN_OFF.includes(textOf(finish ?? ''))) return undefined;
  const { content, refusal } = message;
  const tokens = tokensIn(response.usage, request, message);
  if (refusal || finish === 'content_filter')
    return { ...tokens, text: textOf(refusal ?? ''), ending: 'refused' };
  const given = recordsIn(message.tool_calls).filter((call) => isRecord(call.function));
  const calls = given.map((call, index) => toolCall(call.id, fieldsIn(call.function), index));
  const reasoning = request.tools && reasoningIn(message, given);
  return {
    ...tokens,
    text: typeof content === 'string' ? content : textIn(content, 'text'),
    ...(calls.length > 0 && { calls }),
    ...(reasoning && { reasoning }),
    ending: finish === 'length' ? 'length' : 'done',
  };
}

/** For a message whose reasoning is not known, what Gemini and DeepSeek accept in its place. */
export function withPlaceholder(message: SentMessage, wanted: string): SentMessage {
  const { role, calls, reasoning = {} } = message;
  if (role !== 'assistant') return message;
  if (wanted === 'reasoning_content')
    return { ...message, reasoning: { ...reasoning, message: { [wanted]: '', ...reasoning.message } } };
  if (!calls || reasoning.calls?.[0]?.extra_content) return message;
  const extra_content = { google: { thought_signature: 'skip_thought_signature_validator' } };
  return { ...message, reasoning: { ...reasoning, calls: [{ extra_content }] } };
}

function writeMessage({ role, content, calls, callId = '', reasoning }: SentMessage): Fields {
  if (role === 'tool') return { role, content, tool_call_id: callId };
  if (role !== 'assistant') return { role, content };
  const tool_calls = calls?.map(({ id, name, arguments: values }, index) => ({
    id,
    type: 'function',
    function: { name, arguments: values },
    ...reasoning?.calls?.[index],
  }));
  return { role, content, ...reasoning?.message, ...(tool_calls && { tool_calls }) };
}

function reasoningIn(given: Fields, givenCalls: readonly Fields[]): Reasoning | undefined {
  const pick = (fields: Fields): Fields =>
    Object.fromEntries(
      Object.entries(fields).filter(([name, value]) => REASONING_FIELDS.includes(name) && value !== null),
    );
  const [message, calls] = [pick(given), givenCalls.map(pick)];
  return [message, ...calls].some((each) => Object.keys(each).length > 0) ? { message, calls } : undefined;
}

// What the two APIs for chat have in common: the request that a rule makes, and the reply that is recorded.

import type { Message, Reply, Tool, ToolCall } from '../../api/rule.js';
import { isRecord, type Value } from '../../api/value.js';
import { textOf } from '../../pipeline/expressions/template.js';

export type Fields = Readonly<Record<string, Value>>;

/** The parts of a reply that its server wants back with the next request. They are recorded, and are in no key. */
export interface Reasoning {
  /** Chat completions: more fields of the message, and of each of its calls. */
  readonly message?: Fields;
  readonly calls?: readonly Fields[];
  /** Responses: the reply's items. */
  readonly items?: readonly Fields[];
}

export interface SentMessage extends Message {
  readonly reasoning?: Reasoning | undefined;
}

export interface ChatRequest {
  readonly model: string;
  readonly messages: readonly SentMessage[];
  readonly tools: readonly Tool[] | undefined;
  /** Under the names that chat completions have for them. */
  readonly parameters: Fields;
}

export interface Completion extends Pick<Reply, 'text' | 'calls' | 'ending' | 'contextTokens' | 'seconds'> {
  readonly vector?: readonly number[];
  readonly reasoning?: Reasoning;
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** The model's name and the server's fingerprint, as the server gave them. */
  readonly version?: string;
  readonly fingerprint?: string;
}

export type Answer = Omit<Completion, 'seconds'>;
export type Tokens = Pick<Completion, 'inputTokens' | 'outputTokens'>;

/** Code takes about three characters a token, and prose four. */
export const CHARACTERS_PER_TOKEN = 4;

export function estimateTokens({ messages, tools }: Pick<ChatRequest, 'messages' | 'tools'>): number {
  const characters = messages.reduce(
    (sum, { content, calls }) => sum + content.length + (calls ? JSON.stringify(calls).length : 0),
    tools ? JSON.stringify(tools).length : 0,
  );
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}

/** Reads the `usage` of either API. A count that is missing is estimated. */
export function tokensIn(given: Value | undefined, request: ChatRequest, output: Value): Tokens {
  const usage = fieldsIn(given);
  const input = countIn(usage.prompt_tokens ?? usage.input_tokens);
  const written =
    countIn(usage.completion_tokens ?? usage.output_tokens) ??
    Math.ceil(JSON.stringify(output).length / CHARACTERS_PER_TOKEN);
  const details = fieldsIn(usage.completion_tokens_details ?? usage.output_tokens_details);
  const thought = countIn(details.reasoning_tokens ?? usage.reasoning_tokens) ?? 0;
  const total = countIn(usage.total_tokens);
  // OpenAI counts thinking as output. Gemini and xAI bill it as output, and count it only in the total.
  return {
    inputTokens: input ?? estimateTokens(request),
    outputTokens: Math.max(
      thought > written ? written + thought : written,
      total === undefined || input === undefined ? 0 : total - input,
    ),
  };
}

/** Some servers give the arguments as an object, and some give no id. */
export function toolCall(id: Value | undefined, called: Fields, index: number): ToolCall {
  const { name = '', arguments: values = '{}' } = called;
  const text = typeof values === 'string' ? values : JSON.stringify(values);
  return { id: textOf(id || `call${index}`), name: textOf(name), arguments: text };
}

export function fieldsIn(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function recordsIn(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

/** Joins one field of those parts of a message that have a type. */
export function textIn(parts: unknown, type: string, field = 'text'): string {
  return recordsIn(parts)
    .map((part) => (part.type === type ? textOf(part[field] ?? '') : ''))
    .join('');
}

function countIn(value: Value | undefined): number | undefined {
  return typeof value === 'number' && value >= 0 ? value : undefined;
}

// Reading a chat completion, from servers that each differ a little from OpenAI's format.

import type OpenAI from 'openai';
import type { Reply } from '../api/rule.js';
import { isRecord } from '../api/value.js';
import { textOf } from '../pipeline/expressions/template.js';

export interface Completion extends Pick<Reply, 'text' | 'calls' | 'ending' | 'contextTokens' | 'seconds'> {
  readonly vector?: readonly number[];
  readonly inputTokens: number;
  readonly outputTokens: number;
}

export type Answer = Omit<Completion, 'seconds'>;

/** Code takes about three characters a token, and prose four. */
export const CHARACTERS_PER_TOKEN = 4;

export function readCompletion(response: Partial<OpenAI.ChatCompletion> | null, characters: number): Answer {
  const choice = response?.choices?.[0];
  if (!choice?.message)
    throw new Error(`its reply is not a chat completion: ${JSON.stringify(response)?.slice(0, 200)}`);
  const { content, refusal } = choice.message;
  const text = typeof content === 'string' ? content : '';
  const countOrEstimate = (tokens: unknown, length: number): number =>
    typeof tokens === 'number' && tokens >= 0 ? tokens : Math.ceil(length / CHARACTERS_PER_TOKEN);
  const inputTokens = countOrEstimate(response?.usage?.prompt_tokens, characters);
  const usage = {
    inputTokens,
    outputTokens: countOrEstimate(response?.usage?.completion_tokens, text.length),
  };
  if (wasTruncated(inputTokens, characters))
    return { ...usage, text: '', ending: 'too_long', contextTokens: inputTokens };
  if (refusal || choice.finish_reason === 'content_filter')
    return { ...usage, text: textOf(refusal ?? ''), ending: 'refused' };
  const ending = choice.finish_reason === 'length' ? 'length' : 'done';
  return { ...usage, text, ...callsIn(choice.message), ending };
}

/** Ollama truncates a long prompt to its window, a power of two. The only sign is the count of tokens. */
function wasTruncated(tokens: number, characters: number): boolean {
  const window = 2 ** Math.round(Math.log2(tokens));
  return (
    window >= 1024 && Math.abs(tokens - window) <= 8 && characters > (CHARACTERS_PER_TOKEN + 0.5) * tokens
  );
}

/** Some servers give the arguments as an object, and some give no id. */
function callsIn({ tool_calls: given }: OpenAI.ChatCompletionMessage): Pick<Completion, 'calls'> {
  const calls = (Array.isArray(given) ? given : []).flatMap((call: unknown, index) => {
    if (!isRecord(call) || !isRecord(call.function)) return [];
    const { name = '', arguments: values = '{}' } = call.function;
    const text = typeof values === 'string' ? values : JSON.stringify(values);
    return { id: textOf(call.id || `call${index}`), name: textOf(name), arguments: text };
  });
  return calls.length > 0 ? { calls } : {};
}

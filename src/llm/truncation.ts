// Noticing that Ollama has left out a part of a prompt that did not fit. It reports no error when it does.

import {
  type Answer,
  CHARACTERS_PER_TOKEN,
  type ChatRequest,
  estimateTokens,
  type Fields,
  fieldsIn,
} from './formats/reply.js';

/** No text has this many characters for each token, once runs of one character are shortened. */
const MOST_CHARACTERS_PER_TOKEN = 6;

export function isOllama(response: Fields): boolean {
  return response.system_fingerprint === 'fp_ollama';
}

/** One long message is cut to the window or to half of it, which is usually a power of two. */
export function wasCutToWindow({ inputTokens }: Answer, request: ChatRequest): boolean {
  const window = 2 ** Math.round(Math.log2(inputTokens));
  const isShort = estimateTokens(request) > (1 + 0.5 / CHARACTERS_PER_TOKEN) * inputTokens;
  return window >= 1024 && Math.abs(inputTokens - window) <= 8 && isShort;
}

/**
 * Ollama drops whole messages, the oldest first, and keeps system messages and the last one. `send` sends the
 * request again with more fields, here to get the text that the model was given. That does not run the model.
 */
export async function ollamaDroppedText(
  { inputTokens }: Answer,
  { messages }: ChatRequest,
  send: (more: Fields) => Promise<Fields>,
): Promise<boolean> {
  const text = messages.map(({ content }) => content.replace(/(.)\1{2,}/gs, '$1')).join('');
  const isFarTooShort = text.length > MOST_CHARACTERS_PER_TOKEN * inputTokens;
  const [oldest, next] = messages.filter(({ role }) => role !== 'system');
  if (isFarTooShort || oldest?.role !== 'user' || !next) return isFarTooShort;
  const { _debug_info } = await send({ _debug_render_only: true, max_tokens: 1 });
  const prompt = fieldsIn(_debug_info).rendered_template;
  const withoutSpace = (each: string): string => each.replace(/\s+/g, '');
  return typeof prompt === 'string' && !withoutSpace(prompt).includes(withoutSpace(oldest.content));
}

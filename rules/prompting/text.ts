// Text on its way to a model and back.

import type { Value } from '../../src/index.js';

export interface Block {
  readonly language: string;
  readonly code: string;
  readonly start: number;
  readonly end: number;
}

/** As code takes them. Prose takes more. */
export const CHARACTERS_PER_TOKEN = 3;
/** The languages of a block of Python, which may also name none. */
export const PYTHON = /^(i?py(thon)?\d?)?$/i;
const USUAL_WINDOW = 32_000;

/** In tokens. */
export function windowOf(profile: Readonly<Record<string, Value>> | undefined): number {
  return Number(profile?.context_tokens ?? USUAL_WINDOW);
}

/** Fills each `{{name}}` in one pass, so that a stranger's text is never filled in its turn. */
export function filled(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_all, field: string) => values[field] ?? '').trim();
}

/** In a fence that nothing within it can close. */
export function fenced(text: string, language: string): string {
  const longest = [...text.matchAll(/^[ \t]*(`+)/gm)].reduce(
    (most, [, run = '']) => Math.max(most, run.length),
    2,
  );
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Keeps both ends, since a traceback has its exception last. */
export function shortened(text: string, length: number): string {
  const half = Math.max(1, Math.floor(length / 2));
  return text.length > length ? `${text.slice(0, half)}\n…\n${text.slice(-half)}` : text;
}

export function withoutThoughts(reply: string): string {
  return reply.replace(/\r\n?/g, '\n').replace(/<think>.*?<\/think>/s, '');
}

/** The fenced blocks that are complete. */
export function blocksIn(text: string): Block[] {
  return [...text.matchAll(/^[ \t]*(`{3,})[ \t]*(\w*)[^\n`]*\n(.*?)\n?^[ \t]*\1[ \t]*$/gms)].map((match) => ({
    language: match[2] ?? '',
    code: match[3] ?? '',
    start: match.index,
    end: match.index + match[0].length,
  }));
}

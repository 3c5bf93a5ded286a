// Text on its way to a model and back.

import type { Value } from '../../src/index.js';

interface Block {
  readonly language: string;
  readonly code: string;
  readonly start: number;
  readonly end: number;
}

/** As code takes them. Prose takes more. */
export const CHARACTERS_PER_TOKEN = 3;
/** The languages of a block of Python, which may also name none. */
export const PYTHON = /^(i?py(thon)?\d?)?$/i;
const DEFAULT_CONTEXT_TOKENS = 32_000;

/** In tokens. */
export function contextTokensOf(profile: Readonly<Record<string, Value>> | undefined): number {
  return Number(profile?.context_tokens ?? DEFAULT_CONTEXT_TOKENS);
}

/** Fills each `{{name}}` in one pass, so that a stranger's text is never filled in its turn. */
export function fillPrompt(template: string, values: Readonly<Record<string, string>>): string {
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
  return reply.replace(/\r\n?/g, '\n').replace(/<think>.*?(<\/think>|$)/s, (all, end) => (end ? '' : all));
}

/** The fenced blocks that are complete. */
export function blocksIn(text: string): Block[] {
  const fences = [...text.matchAll(/^[ \t]*(`{3,})(.*)/gm)].flatMap(
    ({ 0: line, 1: mark = '', 2: rest = '', index }) =>
      rest.includes('`') ? [] : { mark, info: rest.trim(), start: index, end: index + line.length },
  );
  // From the bottom up, so that a fence which is never closed costs no search.
  const nearest = new Map<string, (typeof fences)[number]>();
  const pairs = fences.reverse().map((opener) => {
    const closer = nearest.get(opener.mark);
    if (opener.info === '') nearest.set(opener.mark, opener);
    return { opener, closer };
  });
  const blocks: Block[] = [];
  for (const { opener, closer } of pairs.reverse()) {
    if (!closer || opener.start < (blocks.at(-1)?.end ?? 0)) continue;
    const code = text.slice(opener.end, closer.start).replace(/^\r?\n|\r?\n$/g, '');
    blocks.push({
      language: /^\w*/.exec(opener.info)?.[0] ?? '',
      code,
      start: opener.start,
      end: closer.end,
    });
  }
  return blocks;
}

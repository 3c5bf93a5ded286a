// Building prompts for a language model, and finding code blocks in its replies.

import type { RuleContext, Value } from '../../src/index.js';

interface Block {
  readonly language: string;
  readonly code: string;
  readonly start: number;
  readonly end: number;
}

/** An estimate for source code. Prose has more. */
export const CHARACTERS_PER_TOKEN = 3;
/** Matches the language tag of a Python code block, which may be empty. */
export const PYTHON = /^(i?py(thon)?\d?)?$/i;
const DEFAULT_CONTEXT_TOKENS = 32_000;
const FIELD = /\{\{(\w+)\}\}/g;

/** The size of the model's context window. */
export function contextTokensOf(profile: Readonly<Record<string, Value>> | undefined): number {
  return Number(profile?.context_tokens ?? DEFAULT_CONTEXT_TOKENS);
}

/** Fills each `{{name}}` in one pass, so that a `{{name}}` inside a value stays as it is. */
function fillPrompt(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(FIELD, (_all, field: string) => values[field] ?? '').trim();
}

export type PromptSource = Pick<RuleContext<unknown>, 'ownPrompt'>;

/** Fills in the user's file for the first of `names` that has one, or else the rule's own text. */
export function choosePrompt(
  step: PromptSource,
  names: readonly string[],
  builtIn: string,
  values: Readonly<Record<string, string>> = {},
): string {
  for (const name of names) {
    const own = step.ownPrompt(name);
    if (own === undefined) continue;
    const unknown = [...own.matchAll(FIELD)].find(([, field = '']) => !Object.hasOwn(values, field));
    const known = Object.keys(values).map((field) => `{{${field}}}`);
    if (unknown)
      throw new Error(
        `your prompt "${name}" has ${unknown[0]}, and it can use ${known.join(', ') || 'no such field'}`,
      );
    if (own.trim() === '') throw new Error(`your prompt "${name}" is empty`);
    return fillPrompt(own, values);
  }
  return fillPrompt(builtIn, values);
}

/** A Markdown code block, with a fence longer than any inside the text. */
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

/** The Markdown code blocks that have a closing fence. */
export function blocksIn(text: string): Block[] {
  const fences = [...text.matchAll(/^[ \t]*(`{3,})(.*)/gm)].flatMap(
    ({ 0: line, 1: mark = '', 2: rest = '', index }) =>
      rest.includes('`') ? [] : { mark, info: rest.trim(), start: index, end: index + line.length },
  );
  // Going from the bottom up keeps this linear, even if many fences are never closed.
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

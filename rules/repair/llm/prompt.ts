// The prompt files in prompts/, and filling them in.

import { readPackFile } from '../../../src/index.js';
import { choosePrompt, type PromptSource } from '../../lib/llm-text.js';

const NAMES = [
  'system-file',
  'system-cell',
  'system-agent',
  'system-review',
  'text-calls',
  'downgrade',
  'user',
  'refused',
  'review',
] as const;
/** `system` replaces the system prompt of whichever method is used. */
export const PROMPT_NAMES = ['system', ...NAMES];
export const PROMPT_FILES = NAMES.map(promptFile);

function promptFile(name: string): URL {
  return new URL(`../prompts/${name}.md`, import.meta.url);
}

export function prompt(
  step: PromptSource,
  name: (typeof NAMES)[number],
  values: Readonly<Record<string, string>> = {},
): string {
  const names = /^system-(file|cell|agent)$/.test(name) ? [name, 'system'] : [name];
  return choosePrompt(step, names, readPackFile(promptFile(name)), values);
}

// The prompt files in prompts/, and filling them in.

import { readPackFile } from '../../../src/index.js';
import { fillPrompt } from '../../lib/llm-text.js';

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
export const PROMPT_FILES = NAMES.map(promptFile);

function promptFile(name: string): URL {
  return new URL(`../prompts/${name}.md`, import.meta.url);
}

export function prompt(name: (typeof NAMES)[number], values: Readonly<Record<string, string>>): string {
  return fillPrompt(readPackFile(promptFile(name)), values);
}

// Loads the prompts, and formats posts and programs for a model.

import { parse } from 'yaml';
import { type RuleContext, readPackFile } from '../../../src/index.js';
import { choosePrompt, fenced, type PromptSource, shortened } from '../../lib/llm-text.js';
import { readAnswer, readQuestion } from '../reading/post-inputs.js';
import { PIECES, type Piece, type Program, type Question, SIDES, type Side } from '../records.js';

export const SHARED_PROMPTS = new URL('../prompts/prompts.yaml', import.meta.url);
export const GUIDANCE_PROMPTS = new URL('../prompts/guidance.yaml', import.meta.url);
export const PROGRAM_PROMPTS = new URL('../prompts/program.yaml', import.meta.url);

/** The part of a post that one side may see. The buggy side has no answer. */
export interface VisiblePost extends Question {
  readonly side: Side;
  readonly answer: string | null;
}

const loaded = new Map<URL, Readonly<Record<string, string>>>();

/** The names by which a user replaces them. Each side has two prompts, so those names say which is meant. */
export const PROMPT_NAMES = [
  ...['writer', 'reviewer', 'review', 'revise', 'malformed', 'rules', 'form'],
  ...PIECES,
  ...SIDES.flatMap((side) => [`${side}-subject`, `${side}-program`, `given-${side}`]),
];

export function prompt(
  step: PromptSource,
  file: URL,
  name: string,
  values: Readonly<Record<string, string>> = {},
): string {
  if (!loaded.has(file)) loaded.set(file, parse(readPackFile(file)));
  const kind = file === SHARED_PROMPTS ? 'subject' : 'program';
  const own = SIDES.some((side) => side === name) ? `${name}-${kind}` : name.replace('_', '-');
  return choosePrompt(step, [own], loaded.get(file)?.[name] ?? '', values);
}

export function guidanceTask(step: PromptSource, piece: Piece, side: Side): string {
  return prompt(step, GUIDANCE_PROMPTS, piece, { subject: prompt(step, SHARED_PROMPTS, side) });
}

/** A step is on the patched side exactly when it has the input `answer`. */
export async function readVisiblePost(step: RuleContext<unknown>): Promise<VisiblePost> {
  const question = await readQuestion(step);
  if (step.files('answer').length === 0) return { ...question, side: 'buggy', answer: null };
  const { answer } = await readAnswer(step);
  return { ...question, side: 'patched', answer };
}

/** The post, shortened to about `maxLength` characters. */
export function postText({ title, question, answer }: VisiblePost, maxLength: number): string {
  const asked = `# The question\n\n${fenced(shortened(`${title}\n\n${question}`.trim(), answer === null ? maxLength : maxLength / 2), 'markdown')}`;
  return answer === null
    ? asked
    : `${asked}\n\n# The answer\n\n${fenced(shortened(answer, maxLength / 2), 'markdown')}`;
}

export function programText({ code, python_version, requirements }: Program, maxLength: number): string {
  const version = python_version === null ? '' : `Python: ${python_version}\n`;
  return `${version}Requirements: ${requirements.join(', ') || 'none'}\n${fenced(shortened(code.trimEnd(), maxLength), 'python')}`;
}

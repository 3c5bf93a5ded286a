// The prompts, and a post as a model is shown it.

import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { RuleContext } from '../../../src/index.js';
import { fenced, fillPrompt, shortened } from '../../lib/llm-text.js';
import { answerIn, questionIn } from '../reading/post-inputs.js';
import type { Piece, Question, Side } from '../records.js';

export const SHARED_PROMPTS = new URL('../prompts/prompts.yaml', import.meta.url);
export const GUIDANCE_PROMPTS = new URL('../prompts/guidance.yaml', import.meta.url);
export const PROGRAM_PROMPTS = new URL('../prompts/program.yaml', import.meta.url);

/** What one side knows of a post. */
export interface View extends Question {
  readonly side: Side;
  readonly answer: string | null;
}

const read = new Map<URL, Readonly<Record<string, string>>>();

export function prompt(file: URL, name: string, values: Readonly<Record<string, string>> = {}): string {
  if (!read.has(file)) read.set(file, parse(readFileSync(file, 'utf8')));
  return fillPrompt(read.get(file)?.[name] ?? '', values);
}

export function guidanceTask(piece: Piece, side: Side): string {
  return prompt(GUIDANCE_PROMPTS, piece, { subject: prompt(SHARED_PROMPTS, side) });
}

/** A step is on the patched side if it is given the answer, and on no other ground. */
export async function viewIn(step: RuleContext<unknown>): Promise<View> {
  const question = await questionIn(step);
  if (step.files('answer').length === 0) return { ...question, side: 'buggy', answer: null };
  const { answer } = await answerIn(step);
  return { ...question, side: 'patched', answer };
}

/** In about `room` characters. */
export function postText({ title, question, answer }: View, room: number): string {
  const asked = `# The question\n\n${fenced(shortened(`${title}\n\n${question}`.trim(), answer === null ? room : room / 2), 'markdown')}`;
  return answer === null
    ? asked
    : `${asked}\n\n# The answer\n\n${fenced(shortened(answer, room / 2), 'markdown')}`;
}

// Declares and reads the outputs of `bugs.posts` as inputs of the other rules.

import type { RuleContext } from '../../../src/index.js';
import { parseTable } from '../../../src/index.js';
import { readRecord } from '../../lib/json.js';
import type { Answer, Question, Reference } from '../records.js';

type Step = RuleContext<unknown>;

export const QUESTION_INPUT = { description: 'Give it question.json of one post.' };
export const ANSWER_INPUT = { description: 'Give it answer.json of the same post.' };
export const OPTIONAL_ANSWER_INPUT = {
  description: 'Give it answer.json of the same post, which makes this the patched side.',
  optional: true,
};
export const REFERENCE_INPUT = { description: 'Give it reference.json of the same post.' };

export function readQuestion(step: Step): Promise<Question> {
  return readRecord<Question>(step.files('question'), 'question.json', 'question');
}

export function readAnswer(step: Step): Promise<Answer> {
  return readRecord<Answer>(step.files('answer'), 'answer.json', 'answer');
}

export function readReference(step: Step): Promise<Reference> {
  return readRecord<Reference>(step.files('reference'), 'reference.json', 'programs');
}

/** A line for the terminal about the posts in the input `skipped`, if there are any. */
export async function skippedPostsNote(step: RuleContext<unknown>): Promise<string[]> {
  const [file] = step.files('skipped');
  const { rows = [] } = file ? parseTable(await file.bytes(), 'post') : {};
  const more = rows.length > 1 ? `, and ${rows.length - 1} more: see skipped.csv beside the posts` : '';
  return rows.slice(0, 1).map(([post, reason]) => `Skipped ${post} (${reason})${more}\n`);
}

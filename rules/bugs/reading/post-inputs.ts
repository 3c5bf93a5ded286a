// The three files of a post, as the inputs of a rule.

import type { RuleContext } from '../../../src/index.js';
import { readRecord } from '../../lib/json.js';
import type { Answer, Question, Reference } from '../records.js';

type Step = RuleContext<unknown>;

export const QUESTION = { description: 'Give it question.json of one post.' };
export const ANSWER = { description: 'Give it answer.json of the same post.' };
export const OPTIONAL_ANSWER = {
  description: 'Give it answer.json of the same post, which makes this the patched side.',
  optional: true,
};
export const REFERENCE = { description: 'Give it reference.json of the same post.' };

export function questionIn(step: Step): Promise<Question> {
  return readRecord<Question>(step.files('question'), 'question.json', 'question');
}

export function answerIn(step: Step): Promise<Answer> {
  return readRecord<Answer>(step.files('answer'), 'answer.json', 'answer');
}

export function referenceIn(step: Step): Promise<Reference> {
  return readRecord<Reference>(step.files('reference'), 'reference.json', 'programs');
}

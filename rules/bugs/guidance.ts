// The rule `bugs.guidance`: has a model write a program's intent, requirements or plan.

import { defineRule } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { fenced, shortened } from '../lib/llm-text.js';
import {
  DRAFTING_SETTINGS,
  type DraftingSettings,
  draftAndReview,
  notTried,
} from './llm/draft-and-review.js';
import { MalformedReply } from './llm/model-client.js';
import {
  GUIDANCE_PROMPTS,
  guidanceTask,
  PROMPT_NAMES,
  readVisiblePost,
  SHARED_PROMPTS,
} from './llm/prompts.js';
import { OPTIONAL_ANSWER_INPUT, QUESTION_INPUT } from './reading/post-inputs.js';
import { type Guidance, PIECES, type Piece } from './records.js';

interface Settings extends DraftingSettings {
  readonly piece: Piece;
  readonly prompt?: string;
}

export const guidance = defineRule<Settings>({
  description: 'Writes one piece of guidance for one side of a post, and has it reviewed',
  revision: 2,
  data: [SHARED_PROMPTS, GUIDANCE_PROMPTS],
  llm: true,
  prompts: PROMPT_NAMES,
  maxima: ['revisions'],
  roles: ['reviewer'],
  settings: {
    piece: {
      description: "What to write: the code's intent, its functional requirements, or a plan for it.",
      enum: PIECES,
    },
    prompt: { description: 'A task for the model, in place of the built-in one.', type: 'string' },
    ...DRAFTING_SETTINGS,
  },
  required: ['piece'],
  inputs: {
    question: QUESTION_INPUT,
    answer: OPTIONAL_ANSWER_INPUT,
  },
  out: ['guidance.json'],

  async run(step) {
    const { piece } = step.settings;
    const post = await readVisiblePost(step);
    const task = step.settings.prompt ?? guidanceTask(step, piece, post.side);
    const result =
      post.side === 'patched' && post.answer === null
        ? notTried('the post has no answer')
        : await draftAndReview(step, {
            post,
            task,
            request: () => `# Your task\n\n${task}`,
            async read(reply) {
              if (!/\p{L}/u.test(reply)) throw new MalformedReply('it has no words in it');
              return reply;
            },
            check: async (text) => ({
              formatForReview: (maxLength) => fenced(shortened(text, maxLength), 'text'),
            }),
          });
    step.tag(result.outcome);
    writeJson(step, 'guidance.json', { piece, ...result } satisfies Guidance);
  },
});

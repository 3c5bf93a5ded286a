import { defineRule } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { fenced, shortened } from '../lib/llm-text.js';
import {
  DRAFTING_SETTINGS,
  type DraftingSettings,
  draft,
  Malformed,
  notTried,
} from './llm/draft-and-review.js';
import { GUIDANCE_PROMPTS, guidanceTask, SHARED_PROMPTS, viewIn } from './llm/prompts.js';
import { OPTIONAL_ANSWER, QUESTION } from './reading/post-inputs.js';
import { type Guidance, PIECES, type Piece } from './records.js';

interface Settings extends DraftingSettings {
  readonly piece: Piece;
  readonly prompt?: string;
}

export const guidance = defineRule<Settings>({
  description: 'Writes one piece of guidance for one side of a post, and has it reviewed',
  revision: 1,
  data: [SHARED_PROMPTS, GUIDANCE_PROMPTS],
  llm: true,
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
    question: QUESTION,
    answer: OPTIONAL_ANSWER,
  },
  out: ['guidance.json'],

  async run(step) {
    const { piece } = step.settings;
    const view = await viewIn(step);
    const task = step.settings.prompt ?? guidanceTask(piece, view.side);
    const work =
      view.side === 'patched' && view.answer === null
        ? notTried('the post has no answer')
        : await draft(step, {
            view,
            task,
            request: () => `# Your task\n\n${task}`,
            async read(reply) {
              if (!/\p{L}/u.test(reply)) throw new Malformed('it has no words in it');
              return reply;
            },
            examine: async (text) => ({ shown: (room) => fenced(shortened(text, room), 'text') }),
          });
    step.tag(work.outcome);
    writeJson(step, 'guidance.json', { piece, ...work } satisfies Guidance);
  },
});

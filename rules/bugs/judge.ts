// The rule `bugs.judge`: has a reviewer label the programs and guidance that the data set has labels for.

import { defineRule } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { fenced, shortened } from '../lib/llm-text.js';
import { HISTORY_FILE } from '../python/index.js';
import { ModelClient, NoUsableReply, RETRIES_SCHEMA } from './llm/model-client.js';
import {
  GUIDANCE_PROMPTS,
  guidanceTask,
  PROGRAM_PROMPTS,
  PROMPT_NAMES,
  programText,
  prompt,
  readVisiblePost,
  SHARED_PROMPTS,
} from './llm/prompts.js';
import { ANSWER_INPUT, QUESTION_INPUT, REFERENCE_INPUT, readReference } from './reading/post-inputs.js';
import { type Label, PIECES, SIDES } from './records.js';
import {
  ProgramRunner,
  RUN_LIMITS,
  type RunSettings,
  runText,
  SECONDS_SCHEMA,
} from './running/run-program.js';

export interface Judgement {
  readonly piece: string;
  readonly given: Label;
  /** Null if the reviewer gave no usable reply. */
  readonly label: Label | null;
  readonly reason: string;
}

export const judge = defineRule<RunSettings & { retries: number }>({
  description: 'Has a reviewer label the pieces of a post that the data set has labels for',
  revision: 1,
  data: [SHARED_PROMPTS, GUIDANCE_PROMPTS, PROGRAM_PROMPTS, HISTORY_FILE],
  llm: true,
  prompts: PROMPT_NAMES,
  settings: { retries: RETRIES_SCHEMA, seconds: SECONDS_SCHEMA },
  inputs: {
    question: QUESTION_INPUT,
    answer: ANSWER_INPUT,
    reference: REFERENCE_INPUT,
  },
  out: ['judgements.json'],
  limits: RUN_LIMITS,
  installs: true,

  async run(step) {
    const wholePost = await readVisiblePost(step);
    const { programs, texts, labels } = await readReference(step);
    const [models, runner] = [new ModelClient(step), new ProgramRunner(step)];
    const judgements: Judgement[] = [];
    for (const side of SIDES) {
      const post = side === 'buggy' ? { ...wholePost, side, answer: null } : wholePost;
      for (const kind of [...PIECES, 'code'] as const) {
        const piece = `${side}_${kind}`;
        const [text, given] = [texts[piece], labels[piece]];
        const program = kind === 'code' ? programs[side] : undefined;
        if (text === undefined || given === undefined || given === 'unknown' || program?.damaged) continue;
        const evidence =
          program && (await runner.run(program, null, side === 'buggy' ? post.question : undefined));
        const formatForReview = (maxLength: number): string =>
          program && evidence
            ? `${programText(program, maxLength)}\n\n${runText(evidence, maxLength)}`
            : fenced(shortened(text, maxLength), 'text');
        const task =
          kind === 'code' ? prompt(step, PROGRAM_PROMPTS, `given_${side}`) : guidanceTask(step, kind, side);
        const review = await models
          .review('default', post, task, text, formatForReview)
          .catch((error: unknown) => {
            if (error instanceof NoUsableReply) return { label: null, reason: error.message };
            throw error;
          });
        judgements.push({ piece, given, ...review });
      }
    }
    writeJson(step, 'judgements.json', { judgements, ...models.usage });
  },
});

import { defineRule } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { fenced, shortened } from '../lib/llm-text.js';
import { HISTORY_FILE } from '../python/index.js';
import { Desk, RETRIES_SCHEMA, Unanswered } from './llm/draft-and-review.js';
import {
  GUIDANCE_PROMPTS,
  guidanceTask,
  PROGRAM_PROMPTS,
  prompt,
  SHARED_PROMPTS,
  viewIn,
} from './llm/prompts.js';
import { programText } from './program.js';
import { ANSWER, QUESTION, REFERENCE, referenceIn } from './reading/post-inputs.js';
import { type Label, PIECES, SIDES } from './records.js';
import {
  Executor,
  evidenceText,
  RUN_LIMITS,
  type RunSettings,
  SECONDS_SCHEMA,
} from './running/run-program.js';

export interface Judgement {
  readonly piece: string;
  readonly given: Label;
  /** Null if the reviewer gave none. */
  readonly label: Label | null;
  readonly reason: string;
}

export const judge = defineRule<RunSettings & { retries: number }>({
  description: "Has a reviewer label a post's given pieces, which have labels already",
  revision: 1,
  data: [SHARED_PROMPTS, GUIDANCE_PROMPTS, PROGRAM_PROMPTS, HISTORY_FILE],
  llm: true,
  settings: { retries: RETRIES_SCHEMA, seconds: SECONDS_SCHEMA },
  inputs: {
    question: QUESTION,
    answer: ANSWER,
    reference: REFERENCE,
  },
  out: ['judgements.json'],
  limits: RUN_LIMITS,
  installs: true,

  async run(step) {
    const whole = await viewIn(step);
    const { programs, texts, labels } = await referenceIn(step);
    const [desk, executor] = [new Desk(step), new Executor(step)];
    const judgements: Judgement[] = [];
    for (const side of SIDES) {
      const view = side === 'buggy' ? { ...whole, side, answer: null } : whole;
      for (const kind of [...PIECES, 'code'] as const) {
        const piece = `${side}_${kind}`;
        const [text, given] = [texts[piece], labels[piece]];
        const program = kind === 'code' ? programs[side] : undefined;
        if (text === undefined || given === undefined || given === 'unknown' || program?.damaged) continue;
        const evidence =
          program && (await executor.run(program, null, side === 'buggy' ? view.question : undefined));
        const shown = (room: number): string =>
          program && evidence
            ? `${programText(program, room)}\n\n${evidenceText(evidence, room)}`
            : fenced(shortened(text, room), 'text');
        const task = kind === 'code' ? prompt(PROGRAM_PROMPTS, `given_${side}`) : guidanceTask(kind, side);
        const review = await desk.review('default', view, task, text, shown).catch((error: unknown) => {
          if (error instanceof Unanswered) return { label: null, reason: error.message };
          throw error;
        });
        judgements.push({ piece, given, ...review });
      }
    }
    writeJson(step, 'judgements.json', { judgements, ...desk.spent });
  },
});

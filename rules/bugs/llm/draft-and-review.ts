// The loop that writes every program and piece of guidance: a draft, a review by a second model, and
// revisions.

import type { Message, RuleContext } from '../../../src/index.js';
import { shortened } from '../../lib/llm-text.js';
import { type DraftResult, type Round, totalUsage } from '../records.js';
import { ModelClient, NoUsableReply, RETRIES_SCHEMA } from './model-client.js';
import { postText, prompt, SHARED_PROMPTS, type VisiblePost } from './prompts.js';

export interface DraftingSettings {
  readonly revisions: number;
  readonly retries: number;
}

export const DRAFTING_SETTINGS = {
  revisions: {
    description: 'How many times a draft that is not accepted may be revised.',
    type: 'integer',
    minimum: 0,
    default: 3,
  },
  retries: RETRIES_SCHEMA,
};

interface DraftCheck {
  /** The draft as the reviewer sees it, in about `maxLength` characters. */
  formatForReview(maxLength: number): string;
  /** A problem that rejects the draft whatever the reviewer says, such as a program that does not run. */
  readonly defect?: string | undefined;
  /** Skips the review, as for a program whose packages did not install. */
  readonly unreviewable?: boolean;
}

interface DraftTask<Draft> {
  readonly post: VisiblePost;
  readonly task: string;
  /** The text that follows the post in the writer's prompt, in about `maxLength` characters. */
  request(maxLength: number): string;
  read(reply: string): Promise<Draft>;
  check(draft: Draft): Promise<DraftCheck>;
}

/** Every draft is checked and reviewed, including the last one. */
export async function draftAndReview<Draft>(
  step: RuleContext<DraftingSettings>,
  job: DraftTask<Draft>,
): Promise<DraftResult> {
  const { post, task } = job;
  const models = new ModelClient(step);
  const rounds: Round[] = [];
  const end = (outcome: DraftResult['outcome'], reason: string): DraftResult => ({
    outcome,
    reason,
    rounds,
    ...models.usage,
    usage: step.usage(),
  });
  let objection = '';
  const buildMessages = (maxLength: number): Message[] => [
    { role: 'system', content: prompt(step, SHARED_PROMPTS, 'writer') },
    { role: 'user', content: `${postText(post, maxLength)}\n\n${job.request(maxLength)}` },
    ...rounds.slice(-1).flatMap(({ draft: last }): Message[] => [
      { role: 'assistant', content: shortened(last, maxLength) },
      {
        role: 'user',
        content: prompt(step, SHARED_PROMPTS, 'revise', { objection: shortened(objection, maxLength / 2) }),
        steady: '',
      },
    ]),
  ];
  try {
    for (;;) {
      const [text, written] = await models.ask(
        'default',
        buildMessages,
        async (reply) => [reply, await job.read(reply)] as const,
      );
      const { formatForReview, defect, unreviewable } = await job.check(written);
      const at = rounds.push({ draft: text, label: null, reason: defect ?? '' }) - 1;
      const review = unreviewable
        ? undefined
        : await models.review('reviewer', post, task, text, formatForReview);
      if (review) rounds[at] = { draft: text, ...review };
      if (review?.label === 'correct' && defect === undefined) {
        step.needed('revisions', rounds.length - 1);
        return end('accepted', review.reason);
      }
      const reviewNote =
        review && review.label !== 'correct'
          ? `A reviewer labelled it ${review.label}: ${review.reason}`
          : '';
      objection = [reviewNote, defect ?? ''].join('\n\n').trim();
      if (rounds.length > step.settings.revisions) return end('unaccepted', objection.slice(0, 600));
    }
  } catch (error) {
    if (error instanceof NoUsableReply) return end(error.outcome, error.message);
    throw error;
  }
}

export function notTried(reason: string): DraftResult {
  return { outcome: 'not_tried', reason, rounds: [], ...totalUsage([]) };
}

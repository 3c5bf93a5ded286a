// The loop that every piece goes through: a draft, an independent review, and a few revisions.

import type { Message, RuleContext } from '../../../src/index.js';
import { CHARACTERS_PER_TOKEN, contextTokensOf, shortened, withoutThoughts } from '../../lib/llm-text.js';
import { type Label, labelIn, type Round, type Spent, total, type Work } from '../records.js';
import { postText, prompt, SHARED_PROMPTS, type View } from './prompts.js';

export interface DraftingSettings {
  readonly revisions: number;
  readonly retries: number;
}

export const RETRIES_SCHEMA = {
  description: 'How many times a model is asked again after a reply that cannot be used.',
  type: 'integer',
  minimum: 0,
  default: 2,
};
export const DRAFTING_SETTINGS = {
  revisions: {
    description: 'How many times a draft that is not accepted may be revised.',
    type: 'integer',
    minimum: 0,
    default: 3,
  },
  retries: RETRIES_SCHEMA,
};

/** A reply that cannot be used. The message finishes "because …". */
export class Malformed extends Error {}

/** No usable reply was to be had. */
export class Unanswered extends Error {
  constructor(
    readonly outcome: 'malformed' | 'too_long',
    reason: string,
  ) {
    super(reason);
  }
}

interface Examined {
  /** For the reviewer, in about so many characters. */
  shown(room: number): string;
  /** What is wrong with it, whatever a reviewer may say. */
  readonly flaw?: string | undefined;
  /** There is nothing for a reviewer to see. */
  readonly unreviewable?: boolean;
}

interface Assignment<Draft> {
  readonly view: View;
  readonly task: string;
  /** What the writer is told after the post, in about so many characters. */
  request(room: number): string;
  read(reply: string): Promise<Draft>;
  examine(draft: Draft): Promise<Examined>;
}

const LEAST_ROOM = 400;

/** Calls to the step's models, and what they have cost. */
export class Desk {
  private readonly calls: Spent[] = [];

  constructor(private readonly step: RuleContext<Pick<DraftingSettings, 'retries'>>) {}

  get spent(): Spent {
    return total(this.calls);
  }

  /** `messagesIn` is told how many characters each of its long parts may take. */
  async ask<T>(
    role: string,
    messagesIn: (room: number) => Message[],
    read: (reply: string) => T | Promise<T>,
  ): Promise<T> {
    const { step } = this;
    const roomIn = (tokens: number): number => (tokens * CHARACTERS_PER_TOKEN) / 4;
    let room = roomIn(contextTokensOf(role === 'default' ? step.profile : step.profiles[role]));
    let correction: Message[] = [];
    for (let failures = 0; ; ) {
      const reply = await step.chat([...messagesIn(room), ...correction], { role });
      this.calls.push(reply);
      if (reply.ending === 'too_long') {
        room = Math.min(room / 2, roomIn(reply.contextTokens ?? Infinity));
        if (room < LEAST_ROOM) throw new Unanswered('too_long', "it does not fit the model's window");
        continue;
      }
      step.log(`--- ${role === 'default' ? 'the model' : `the ${role}`}\n${reply.text}`);
      try {
        if (reply.ending === 'refused') throw new Malformed('the model declined');
        return await read(withoutThoughts(reply.text).trim());
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        const reason = error.message + (reply.ending === 'length' ? ', and it was cut short for length' : '');
        if (++failures > step.settings.retries)
          throw new Unanswered(
            'malformed',
            `the ${role === 'default' ? 'model' : role}'s reply could not be used: ${reason}`,
          );
        correction = [
          { role: 'assistant', content: shortened(reply.text, room / 2) },
          { role: 'user', content: prompt(SHARED_PROMPTS, 'malformed', { reason }) },
        ];
      }
    }
  }

  /** `shown` gives the work as the reviewer sees it, with any evidence. */
  review(
    role: string,
    view: View,
    task: string,
    work: string,
    shown: Examined['shown'],
  ): Promise<{ label: Label; reason: string }> {
    const messagesIn = (room: number): Message[] => [
      { role: 'system', content: prompt(SHARED_PROMPTS, 'reviewer') },
      {
        role: 'user',
        content: prompt(SHARED_PROMPTS, 'review', { post: postText(view, room), task, work: shown(room) }),
        steady: task + work,
      },
    ];
    return this.ask(role, messagesIn, readReview);
  }
}

/** The last draft is examined and reviewed like any other. */
export async function draft<Draft>(
  step: RuleContext<DraftingSettings>,
  assignment: Assignment<Draft>,
): Promise<Work> {
  const { view, task } = assignment;
  const desk = new Desk(step);
  const rounds: Round[] = [];
  const end = (outcome: Work['outcome'], reason: string): Work => ({
    outcome,
    reason,
    rounds,
    ...desk.spent,
  });
  let objection = '';
  const messagesIn = (room: number): Message[] => [
    { role: 'system', content: prompt(SHARED_PROMPTS, 'writer') },
    { role: 'user', content: `${postText(view, room)}\n\n${assignment.request(room)}` },
    ...rounds.slice(-1).flatMap(({ draft: last }): Message[] => [
      { role: 'assistant', content: shortened(last, room) },
      {
        role: 'user',
        content: prompt(SHARED_PROMPTS, 'revise', { objection: shortened(objection, room / 2) }),
        steady: '',
      },
    ]),
  ];
  try {
    for (;;) {
      const [text, written] = await desk.ask(
        'default',
        messagesIn,
        async (reply) => [reply, await assignment.read(reply)] as const,
      );
      const { shown, flaw, unreviewable } = await assignment.examine(written);
      const at = rounds.push({ draft: text, label: null, reason: flaw ?? '' }) - 1;
      const review = unreviewable ? undefined : await desk.review('reviewer', view, task, text, shown);
      if (review) rounds[at] = { draft: text, ...review };
      if (review?.label === 'correct' && flaw === undefined) return end('accepted', review.reason);
      const said =
        review && review.label !== 'correct'
          ? `A reviewer labelled it ${review.label}: ${review.reason}`
          : '';
      objection = [said, flaw ?? ''].join('\n\n').trim();
      if (rounds.length > step.settings.revisions) return end('unaccepted', objection.slice(0, 600));
    }
  } catch (error) {
    if (error instanceof Unanswered) return end(error.outcome, error.message);
    throw error;
  }
}

export function notTried(reason: string): Work {
  return { outcome: 'not_tried', reason, rounds: [], ...total([]) };
}

export function readReview(reply: string): { label: Label; reason: string } {
  const field = /\blabel\W{0,6}[:=][\s*_`"']*([^\n"*.,:;(]*)/i.exec(reply) ?? /^\W*([a-z _]+)/i.exec(reply);
  const word = /^(partially[ _-]correct|correct|incorrect|unknown)\b(?! or\b)/i.exec(field?.[1] ?? '')?.[1];
  const label =
    word &&
    !/^, *partially/i.test(reply.slice((field?.index ?? 0) + (field?.[0].length ?? 0))) &&
    labelIn(word);
  if (!label)
    throw new Malformed(
      'it has no line "Label:" with one of Correct, Partially Correct, Incorrect or Unknown',
    );
  const reason =
    /\breason\W{0,6}[:=][\s*_"]*(.*)/is.exec(reply)?.[1]?.replace(/(?<!["\s}`])["\s}`]+$/, '') ?? reply;
  return { label, reason: reason.replace(/\s+/g, ' ').trim().slice(0, 1000) };
}

// Asks a model for a draft or a review, until the reply can be parsed.

import type { Message, RuleContext } from '../../../src/index.js';
import { CHARACTERS_PER_TOKEN, contextTokensOf, shortened, withoutThoughts } from '../../lib/llm-text.js';
import { type Label, type ModelUsage, parseLabel, totalUsage } from '../records.js';
import { postText, prompt, SHARED_PROMPTS, type VisiblePost } from './prompts.js';

export const RETRIES_SCHEMA = {
  description: 'How many times a model is asked again after a reply that cannot be used.',
  type: 'integer',
  minimum: 0,
  default: 2,
};
/** A reply that cannot be used. The message is sent back to the model, after the word "because". */
export class MalformedReply extends Error {}

/** The retries ran out, or the request does not fit the model's context window. */
export class NoUsableReply extends Error {
  constructor(
    readonly outcome: 'malformed' | 'too_long',
    reason: string,
  ) {
    super(reason);
  }
}

const MIN_PART_LENGTH = 400;

/** Calls the step's models, retries after an unusable reply, and adds up the cost. */
export class ModelClient {
  private readonly calls: ModelUsage[] = [];

  constructor(private readonly step: RuleContext<{ readonly retries: number }>) {}

  get usage(): ModelUsage {
    return totalUsage(this.calls);
  }

  /**
   * `buildMessages` gets the most characters for each long part. It is called with less if the request does
   * not fit.
   */
  async ask<T>(
    role: string,
    buildMessages: (maxLength: number) => Message[],
    read: (reply: string) => T | Promise<T>,
  ): Promise<T> {
    const { step } = this;
    const partLengthFor = (tokens: number): number => (tokens * CHARACTERS_PER_TOKEN) / 4;
    let maxLength = partLengthFor(contextTokensOf(role === 'default' ? step.profile : step.profiles[role]));
    let correction: Message[] = [];
    for (let failures = 0; ; ) {
      const reply = await step.chat([...buildMessages(maxLength), ...correction], { role });
      this.calls.push(reply);
      if (reply.ending === 'too_long') {
        maxLength = Math.min(maxLength / 2, partLengthFor(reply.contextTokens ?? Infinity));
        if (maxLength < MIN_PART_LENGTH)
          throw new NoUsableReply('too_long', "it does not fit the model's window");
        continue;
      }
      step.log(`--- ${role === 'default' ? 'the model' : `the ${role}`}\n${reply.text}`);
      try {
        if (reply.ending === 'refused') throw new MalformedReply('the model declined');
        return await read(withoutThoughts(reply.text).trim());
      } catch (error) {
        if (!(error instanceof MalformedReply)) throw error;
        const reason = error.message + (reply.ending === 'length' ? ', and it was cut short for length' : '');
        if (++failures > step.settings.retries)
          throw new NoUsableReply(
            'malformed',
            `the ${role === 'default' ? 'model' : role}'s reply could not be used: ${reason}`,
          );
        correction = [
          { role: 'assistant', content: shortened(reply.text, maxLength / 2) },
          { role: 'user', content: prompt(this.step, SHARED_PROMPTS, 'malformed', { reason }) },
        ];
      }
    }
  }

  /** `formatForReview` gives the work as the reviewer sees it, with a program's output. */
  review(
    role: string,
    post: VisiblePost,
    task: string,
    work: string,
    formatForReview: (maxLength: number) => string,
  ): Promise<{ label: Label; reason: string }> {
    const buildMessages = (maxLength: number): Message[] => [
      { role: 'system', content: prompt(this.step, SHARED_PROMPTS, 'reviewer') },
      {
        role: 'user',
        content: prompt(this.step, SHARED_PROMPTS, 'review', {
          post: postText(post, maxLength),
          task,
          work: formatForReview(maxLength),
        }),
        steady: task + work,
      },
    ];
    return this.ask(role, buildMessages, parseReview);
  }
}

export function parseReview(reply: string): { label: Label; reason: string } {
  const field = /\blabel\W{0,6}[:=][\s*_`"']*([^\n"*.,:;(]*)/i.exec(reply) ?? /^\W*([a-z _]+)/i.exec(reply);
  const word = /^(partially[ _-]correct|correct|incorrect|unknown)\b(?! or\b)/i.exec(field?.[1] ?? '')?.[1];
  const label =
    word &&
    !/^, *partially/i.test(reply.slice((field?.index ?? 0) + (field?.[0].length ?? 0))) &&
    parseLabel(word);
  if (!label)
    throw new MalformedReply(
      'it has no line "Label:" with one of Correct, Partially Correct, Incorrect or Unknown',
    );
  const reason =
    /\breason\W{0,6}[:=][\s*_"]*(.*)/is.exec(reply)?.[1]?.replace(/(?<!["\s}`])["\s}`]+$/, '') ?? reply;
  return { label, reason: reason.replace(/\s+/g, ' ').trim().slice(0, 1000) };
}

// Giving a model its own reasoning back in a tool loop, so that a rule need not carry it.

import type { Message } from '../../api/rule.js';
import type { Completion, SentMessage } from '../formats/reply.js';

/** The replies that one step has had, whether from the server or from the store. */
export class EarlierReplies {
  private readonly replies: Completion[] = [];

  add(reply: Completion): void {
    if (reply.reasoning) this.replies.push(reply);
  }

  withReasoning(messages: readonly Message[]): SentMessage[] {
    return messages.map((message) =>
      message.role === 'assistant' ? { ...message, reasoning: this.replyFor(message)?.reasoning } : message,
    );
  }

  /** Some servers use the same id in every reply, and a rule may copy a call or correct its arguments. */
  private replyFor({ content, calls = [] }: Message): Completion | undefined {
    const [first] = calls;
    if (!first) return this.replies.findLast((reply) => !reply.calls && reply.text === content);
    const alike = this.replies.filter(
      (reply) =>
        reply.calls?.length === calls.length &&
        reply.calls.every(({ id, name }, at) => id === calls[at]?.id && name === calls[at].name),
    );
    return (
      alike.find((reply) => reply.calls?.[0] === first) ??
      alike.findLast((reply) => reply.calls?.[0]?.arguments === first.arguments) ??
      alike.at(-1)
    );
  }
}

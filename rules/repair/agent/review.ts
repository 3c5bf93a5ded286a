// Reviews of the agent's work: by a second model on the finished repair, and by the user on each edit.

import type { Message } from '../../../src/index.js';
import { describeUnchecked } from '../../compare/index.js';
import { fenced, withoutThoughts } from '../../lib/llm-text.js';
import type { ModelSession } from '../llm/model-session.js';
import { prompt } from '../llm/prompt.js';
import type { Version } from '../repair-session.js';
import { diffOf, listEdits } from '../report/diff.js';
import { compareVersionWithSaved } from '../results/check-results.js';
import type { Conversation } from './conversation.js';

interface Review {
  readonly accepted: boolean;
  readonly comment: string;
}

/** A reviewer that twice gives no verdict has not accepted. */
export async function askReviewer(
  modelSession: ModelSession,
  version: Version,
  conversation: Conversation,
  tolerance: number,
): Promise<Review> {
  const { start, session } = modelSession;
  const { differences, unchecked } = await compareVersionWithSaved(session, version, tolerance);
  const differing = differences.map(
    (each) =>
      `${each.kind === 'file' ? each.where : `cell ${each.cell}`}\nsaved: ${each.old}\nnow: ${each.new}`,
  );
  const diff = diffBetween(start, version);
  const content = prompt(session.step, 'review', {
    exception: conversation.describeState(start),
    diff: fenced(diff, 'diff'),
    outputs: differing.length > 0 ? fenced(conversation.truncate(differing.join('\n\n')), 'text') : 'None.',
    unchecked:
      unchecked.length > 0
        ? fenced(conversation.truncate(describeUnchecked(unchecked).join('\n')), 'text')
        : 'Nothing.',
  });
  const messages: Message[] = [
    { role: 'system', content: prompt(session.step, 'system-review') },
    { role: 'user', content, steady: diff },
  ];
  for (let tries = 0; tries < 2; tries++) {
    const { text, ending } = await modelSession.chat(messages, { role: 'reviewer' });
    if (ending === 'too_long') return { accepted: false, comment: 'the repair is too long for it to read' };
    const answer = withoutThoughts(text).trim();
    const verdict = /^\W*(?:verdict\W*)?(accept|reject)/i.exec(answer)?.[1];
    if (verdict)
      return {
        accepted: verdict.toLowerCase() === 'accept',
        comment: answer.replace(/\s+/g, ' ').slice(0, 600),
      };
    messages.push(
      { role: 'assistant', content: conversation.truncate(text) },
      { role: 'user', content: 'Start your reply with ACCEPT or REJECT.' },
    );
  }
  return { accepted: false, comment: 'it gave no verdict' };
}

/** Answers are kept, so a step that runs again does not repeat its questions. */
export async function askUser(
  { session, rounds }: ModelSession,
  before: Version,
  after: Version,
  outcome: string,
): Promise<Review> {
  const { step } = session;
  const proposal = diffBetween(before, after);
  const question = `${proposal}\n${outcome}\nKeep this edit? Type y, n, or a hint for the model:`;
  const find = async (): Promise<string> => (await step.prompt(question)).trim() || find();
  const answer = await step.ask({ proposal, to: before.code.cells, round: rounds }, find, 'bulk');
  return { accepted: /^y(es)?$/i.test(answer), comment: /^(y|yes|n|no)$/i.test(answer) ? '' : answer };
}

function diffBetween(before: Version, { code, fixes }: Version): string {
  return diffOf(before.code, code, listEdits(before.code, { code, fixes: fixes.slice(before.fixes.length) }));
}

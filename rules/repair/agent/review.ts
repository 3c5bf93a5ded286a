// Second opinions on the agent's work: another model's on the finished repair, and the user's on each edit.

import type { Message } from '../../../src/index.js';
import { fenced, withoutThoughts } from '../../lib/llm-text.js';
import { describeUnchecked } from '../../notebook/index.js';
import { compareVersion } from '../compare-with-saved.js';
import type { Engagement } from '../llm/model-session.js';
import { prompt } from '../llm/prompt.js';
import type { Version } from '../repair-session.js';
import { changesIn, diffOf } from '../report/text.js';
import type { Conversation } from './conversation.js';

interface Opinion {
  readonly accepted: boolean;
  readonly said: string;
}

/** A reviewer that twice gives no verdict has not accepted. */
export async function reviewed(
  engagement: Engagement,
  version: Version,
  talk: Conversation,
  tolerance: number,
): Promise<Opinion> {
  const { start, patient } = engagement;
  const { cells, unchecked } = await compareVersion(patient, version, tolerance);
  const differing = cells.flatMap(({ cell, saved, now }) =>
    saved === undefined ? [] : `cell ${cell}\nsaved: ${saved}\nnow: ${now}`,
  );
  const diff = diffBetween(start, version);
  const content = prompt('review', {
    exception: talk.stateOf(start),
    diff: fenced(diff, 'diff'),
    outputs: differing.length > 0 ? fenced(talk.cut(differing.join('\n\n')), 'text') : 'None.',
    unchecked:
      unchecked.length > 0 ? fenced(talk.cut(describeUnchecked(unchecked).join('\n')), 'text') : 'Nothing.',
  });
  const messages: Message[] = [
    { role: 'system', content: prompt('system-review', {}) },
    { role: 'user', content, steady: diff },
  ];
  for (let tries = 0; tries < 2; tries++) {
    const { text, ending } = await engagement.chat(messages, { role: 'reviewer' });
    if (ending === 'too_long') return { accepted: false, said: 'the repair is too long for it to read' };
    const said = withoutThoughts(text).trim();
    const verdict = /^\W*(?:verdict\W*)?(accept|reject)/i.exec(said)?.[1];
    if (verdict)
      return { accepted: verdict.toLowerCase() === 'accept', said: said.replace(/\s+/g, ' ').slice(0, 600) };
    messages.push(
      { role: 'assistant', content: talk.cut(text) },
      { role: 'user', content: 'Start your reply with ACCEPT or REJECT.' },
    );
  }
  return { accepted: false, said: 'it gave no verdict' };
}

/** Answers are kept, so a step that is run again puts no question twice. */
export async function approved(
  { patient, rounds }: Engagement,
  before: Version,
  after: Version,
  outcome: string,
): Promise<Opinion> {
  const { step } = patient;
  const proposal = diffBetween(before, after);
  const question = `${proposal}\n${outcome}\nKeep this edit? Type y, n, or a hint for the model:`;
  const find = async (): Promise<string> => (await step.prompt(question)).trim() || find();
  const said = await step.ask({ proposal, to: before.code.cells, round: rounds }, find, 'bulk');
  return { accepted: /^y(es)?$/i.test(said), said: /^(y|yes|n|no)$/i.test(said) ? '' : said };
}

function diffBetween(before: Version, { code, fixes }: Version): string {
  return diffOf(before.code, code, changesIn(before.code, { code, fixes: fixes.slice(before.fixes.length) }));
}

// Tells an agent how the results of its repair compare with the original's.

import { plural } from '../../../src/index.js';
import { describeUnchecked, evidenceIn } from '../../compare/index.js';
import { fenced } from '../../lib/llm-text.js';
import { lossesOf } from '../guards/edit-losses.js';
import { codeIn, type RepairSession } from '../repair-session.js';
import { describePlace } from '../report/text.js';
import type { Checked } from '../results/check-results.js';
import type { Conversation } from './conversation.js';

const MAX_DIFFERENCES = 15;

export function describeResults(
  { notebook, reference }: RepairSession,
  { version, compared, observed, unobserved }: Checked,
  conversation: Conversation,
): string {
  const { differences, unchecked } = compared;
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [heading, fenced(conversation.truncate(lines.join('\n')), 'text')] : [];
  const failure = reference?.run.errors.find(({ saved }) => !saved);
  const against = observed
    ? `a run of the original on its old packages${failure ? `, which raises in cell ${failure.cell}, so that from there on the saved outputs stand in` : ''}`
    : `the saved outputs${unobserved ? ` (${unobserved})` : ''}`;
  const losses = lossesOf(codeIn(notebook), version.fixes);
  const counts = `${evidenceIn(compared).same} the same, ${plural(differences.length, 'difference')}, ${unchecked.length} not compared`;
  return [
    ...(losses.length === 0 ? ['The guards find no lost work.'] : []),
    ...section(
      'The guards report lost work:',
      losses.map(({ cell, loses }) => `the edit to cell ${cell} ${loses}`),
    ),
    `Compared with ${against}: ${counts}.`,
    ...section(
      differences.length > MAX_DIFFERENCES ? 'The first differences:' : 'What differs:',
      differences
        .slice(0, MAX_DIFFERENCES)
        .map((each) => `${describePlace(each)}\n  old: ${each.old}\n  now: ${each.new}`),
    ),
    ...section('What was not compared:', describeUnchecked(unchecked)),
  ].join('\n\n');
}

// Puts the explanation of a step into words, for `why`.

import { formatDuration } from '../text/units.js';
import type { Explanation } from './queries.js';

const PHRASES = {
  ran: 'would run',
  restored: 'would be restored from the store',
  omitted: 'is omitted',
  failed: 'would fail',
  blocked: 'is blocked',
} as const;

export function describeExplanation({ id, status, reason, details, last, notes }: Explanation): string {
  const lines = [status === 'fresh' ? `${id} is fresh` : `${id} ${PHRASES[status]}: ${reason}`];
  if (last) {
    const when = `${last.at.slice(0, 19).replace('T', ' ')} UTC`;
    const took = last.seconds === undefined ? '' : ` in ${formatDuration(last.seconds)}`;
    lines.push(`  it ${last.status === 'ran' ? `ran${took}` : 'was restored'} at ${when}: ${last.reason}`);
  }
  return `${[...lines, ...details.map((line) => `    ${line}`), ...notes.map((line) => `  note: ${line}`)].join('\n')}\n`;
}

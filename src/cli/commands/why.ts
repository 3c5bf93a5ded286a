// `cmbuild why`: explains why steps ran, or would run.

import { type Explanation, explainSteps } from '../../operations/queries.js';
import { printable } from '../../text/decode.js';
import { formatDuration } from '../../text/units.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';

const MOST_SHOWN = 50;
const PHRASES = {
  ran: 'would run',
  restored: 'would be restored from the store',
  omitted: 'is omitted',
  failed: 'would fail',
  blocked: 'is blocked',
} as const;

export async function run(args: Arguments): Promise<number> {
  const steps = await explainSteps(buildOptions(args));
  if (args.flags.json) {
    printJson({ steps });
    return 0;
  }
  const staleFirst = [
    ...steps.filter((step) => step.status !== 'fresh'),
    ...steps.filter((step) => step.status === 'fresh'),
  ];
  process.stdout.write(printable(staleFirst.slice(0, MOST_SHOWN).map(describe).join('')));
  if (steps.length > MOST_SHOWN)
    process.stdout.write(`… and ${steps.length - MOST_SHOWN} more. Name an item, or pass --json.\n`);
  return 0;
}

function describe({ id, status, reason, details, last, notes }: Explanation): string {
  const lines = [status === 'fresh' ? `${id} is fresh` : `${id} ${PHRASES[status]}: ${reason}`];
  if (last) {
    const when = `${last.at.slice(0, 19).replace('T', ' ')} UTC`;
    const took = last.seconds === undefined ? '' : ` in ${formatDuration(last.seconds)}`;
    lines.push(`  it ${last.status === 'ran' ? `ran${took}` : 'was restored'} at ${when}: ${last.reason}`);
  }
  return `${[...lines, ...details.map((line) => `    ${line}`), ...notes.map((line) => `  note: ${line}`)].join('\n')}\n`;
}

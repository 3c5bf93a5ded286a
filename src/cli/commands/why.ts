// `cmbuild why`: explains why steps ran, or would run.

import { describeExplanation } from '../../operations/explanation-text.js';
import { explainSteps } from '../../operations/queries.js';
import { printable } from '../../text/decode.js';
import { type Arguments, buildOptions, printJson } from '../arguments.js';

const MOST_SHOWN = 50;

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
  process.stdout.write(printable(staleFirst.slice(0, MOST_SHOWN).map(describeExplanation).join('')));
  if (steps.length > MOST_SHOWN)
    process.stdout.write(`… and ${steps.length - MOST_SHOWN} more. Name an item, or pass --json.\n`);
  return 0;
}

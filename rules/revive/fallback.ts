// Whether a notebook that stays broken on today's packages is tried on its old ones.

import type { CommandCall } from '../../src/index.js';
import type { Options } from './options.js';
import { readEntry } from './read-entry.js';
import { isBroken, type Outcome } from './report.js';
import { hasDate } from './upgrade.js';

/** Unless the user asked for it, it is tried only where other packages could make the difference. */
export async function mayRunOnOldPackages(
  call: CommandCall,
  options: Options,
  outcome: Outcome,
): Promise<boolean> {
  const { kind, detail = '' } = outcome.repair?.cause ?? {};
  if (!isBroken(outcome) || kind === 'unreadable') return false;
  if (options.strategy !== undefined) return options.strategy === 'auto';
  const mayHelp = kind === 'code' || kind === 'package' || detail.startsWith('the kernel died');
  const notebook = mayHelp && options.reference ? readEntry(call, outcome.absolute) : undefined;
  return notebook !== undefined && hasDate(call, options, outcome.absolute, notebook);
}

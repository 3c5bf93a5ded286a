// Where the repairs that outside agents have finished are kept: one for each content of a notebook.

import { createHash } from 'node:crypto';
import type { CommandCall } from '../../../src/index.js';
import { LARGEST_NOTEBOOK } from '../../notebook/index.js';

export function storedRepairName({ host }: CommandCall, notebook: string): string | undefined {
  if ((host.stat(notebook)?.size ?? Infinity) > LARGEST_NOTEBOOK) return undefined;
  return `${createHash('sha256').update(host.read(notebook)).digest('hex')}.json`;
}

/** A method that the user names takes priority over it. */
export function storedRepair(call: CommandCall, method: string, notebook: string): string | undefined {
  const name = method === 'auto' && storedRepairName(call, notebook);
  return name ? call.kept.read(name) : undefined;
}

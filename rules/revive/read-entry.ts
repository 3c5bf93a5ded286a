// Reads a notebook or a script outside any step.

import type { CommandCall } from '../../src/index.js';
import { LARGEST_NOTEBOOK, type Notebook, readNotebook } from '../notebook/index.js';

/** Undefined if it cannot be read. */
export function readEntry({ host }: CommandCall, path: string): Notebook | undefined {
  const reading =
    (host.stat(path)?.size ?? Infinity) <= LARGEST_NOTEBOOK ? readNotebook(path, host.read(path)) : undefined;
  return reading && 'notebook' in reading ? reading.notebook : undefined;
}

// Enforcing the limits of a running command: time, memory and output.

import { statSync } from 'node:fs';
import { LIMITS } from '../limits.js';
import { sizeOfTree } from '../store/disk/files.js';
import { exceedsMemory } from './process-tree.js';

export type Stop = 'timeout' | 'memory' | 'output' | 'interrupted';

export interface Ending {
  /** Why cmbuild ended the command, if it did. */
  readonly stopped: Stop | undefined;
  /** As a shell gives it: 128 plus the number of the signal, if one ended the command. */
  readonly exitCode: number;
}

/** The limits of a command, and the log to which it writes. */
export interface Bounds {
  readonly signal: AbortSignal;
  readonly seconds?: number | undefined;
  readonly memory?: number | undefined;
  readonly log: string;
  /** Folders whose growth counts as output. */
  readonly folders?: readonly string[] | undefined;
}

const POLL_MS = 100;
const POLLS_PER_DISK_CHECK = 30;

/** Calls `stop` once, when a limit is exceeded. Call the returned function when the command ends. */
export function supervise(
  bounds: Bounds,
  pid: () => number | undefined,
  stop: (why: Stop) => void,
): () => void {
  const deadline = performance.now() + (bounds.seconds ?? Number.POSITIVE_INFINITY) * 1000;
  let polls = 0;
  let startingSize: number | undefined;

  const exceeded = (): Stop | undefined => {
    const leader = pid();
    if (leader === undefined) return undefined;
    if (bounds.signal.aborted) return 'interrupted';
    if (performance.now() >= deadline) return 'timeout';
    if (bounds.memory !== undefined && exceedsMemory(leader, bounds.memory)) return 'memory';
    if ((statSync(bounds.log, { throwIfNoEntry: false })?.size ?? 0) > LIMITS.logBytes) return 'output';
    if (bounds.folders && polls++ % POLLS_PER_DISK_CHECK === 0) {
      const size = bounds.folders.reduce((sum, folder) => sum + sizeOfTree(folder), 0);
      startingSize ??= size;
      if (size - startingSize > LIMITS.sandboxDiskBytes) return 'output';
    }
    return undefined;
  };

  const timer = setInterval(() => {
    const why = exceeded();
    if (why === undefined) return;
    clearInterval(timer);
    stop(why);
  }, POLL_MS);
  return () => clearInterval(timer);
}

/** A limit as a delay for `setTimeout`, which fires at once for one that is too long. */
export function timerDelay(seconds = Number.POSITIVE_INFINITY): number {
  return Math.min(2 ** 31 - 1, seconds * 1000);
}

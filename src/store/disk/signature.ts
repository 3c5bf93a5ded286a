// Telling from one `stat` that a file has not changed.

import { type Stats, statSync, writeFileSync } from 'node:fs';
import { errorCode, isMissing } from '../../errors.js';

/** The signature of a path where nothing is. */
const ABSENT = 0;
/** Matches no file, so that the next look has to read it. */
export const UNSURE = -1;

const numbers = new Float64Array(5);
const words = new Uint32Array(numbers.buffer);

/**
 * Folds a file's metadata into 53 bits. The change time and inode are in it because no program can
 * set them: they reveal an edit that keeps the size and puts the modification time back.
 */
export function signatureOf(
  stats: Pick<Stats, 'size' | 'mtimeMs' | 'ctimeMs' | 'ino' | 'mode'> | undefined,
): number {
  if (!stats) return ABSENT;
  numbers[0] = stats.size;
  numbers[1] = stats.mtimeMs;
  numbers[2] = stats.ctimeMs;
  numbers[3] = stats.ino;
  numbers[4] = stats.mode;
  let low = 0x9e3779b9;
  let high = 0x7f4a7c15;
  for (let i = 0; i < 10; i++) {
    const word = words[i] ?? 0;
    low = Math.imul(low ^ word, 0x85ebca6b);
    low ^= low >>> 15;
    high = Math.imul(high ^ word, 0xc2b2ae35) + low;
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}

/** Milliseconds within which two edits may get the same time stamp on this file's disk. */
export function tickOf(stats: Stats): number {
  return stats.ctimeMs % 1000 === 0 ? 2000 : 20;
}

const QUIET = { throwIfNoEntry: false } as const;
/** The last is Node's error for a path with a NUL byte. */
const IMPOSSIBLE_PATH = ['ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];

/** Follows links, and gives undefined where there is nothing. */
export function statIfAny(path: string, stat = statSync): Stats | undefined {
  try {
    return stat(path, QUIET);
  } catch (error) {
    if (isMissing(error) || IMPOSSIBLE_PATH.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** The file system's clock, which on a file server differs from this machine's. */
export class FileClock {
  private lag: number | undefined;

  constructor(private readonly probe: string | undefined) {}

  /**
   * The signature to remember for a file that is about to be read. One that changed within the
   * last tick could change again and look the same, so it gets `UNSURE`.
   */
  trustedSignature(stats: Stats | undefined, lookedAt: number): number {
    if (!stats) return ABSENT;
    const age = lookedAt - stats.ctimeMs - tickOf(stats);
    return age > this.measureLag() ? signatureOf(stats) : UNSURE;
  }

  /** Writes the probe, once. */
  measureLag(): number {
    if (this.lag !== undefined) return this.lag;
    this.lag = 0;
    try {
      if (this.probe) {
        const before = Date.now();
        writeFileSync(this.probe, 'now\n');
        this.lag = Math.max(0, before - statSync(this.probe).mtimeMs);
      }
    } catch {
      // A folder that cannot be written leaves this machine's clock to go by.
    }
    return this.lag;
  }
}

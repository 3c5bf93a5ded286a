// Reads the signatures of many files, with the help of a second thread. The first thread never waits for the second:
// it reads whatever that has not finished.

import { createRequire } from 'node:module';
import { signatureOf, statIfAny } from '../../store/disk/signature.js';

export interface SharedWork {
  /** The paths, separated by zero bytes. */
  readonly text: string;
  readonly prefix: string;
  readonly batchSize: number;
  /** For each batch, 0 until a thread has read it. */
  readonly states: Int32Array;
  /** Five for each path: see `signatureOf`. They stay 0 for a file that is absent. */
  readonly numbers: Float64Array;
}

/** Starting the thread takes as long as reading several thousand signatures. */
const LEAST_FOR_THREAD = 25_000;
const BATCH_SIZE = 128;
const [BY_SECOND, BY_FIRST] = [1, 2];

export class SignatureReader {
  private readonly shared: SharedWork | undefined;

  /** The paths are relative, and `prefix` is put before each. The second thread starts on them at once. */
  constructor(
    private readonly prefix: string,
    private readonly paths: readonly string[],
    leastForThread = LEAST_FOR_THREAD,
  ) {
    if (paths.length < leastForThread) return;
    const states = new Int32Array(new SharedArrayBuffer(4 * Math.ceil(paths.length / BATCH_SIZE)));
    const numbers = new Float64Array(new SharedArrayBuffer(8 * 5 * paths.length));
    this.shared = { text: paths.join('\0'), prefix, batchSize: BATCH_SIZE, states, numbers };
    const { Worker }: typeof import('node:worker_threads') = createRequire(import.meta.url)(
      'node:worker_threads',
    );
    const options = { workerData: this.shared, execArgv: [], env: {}, stdout: true, stderr: true };
    new Worker(new URL('./stat-thread.cjs', import.meta.url), options).on('error', () => undefined).unref();
  }

  /** Calls `found` for each path, in order. */
  readAll(found: (index: number, signature: number) => void): void {
    const { prefix, paths, shared } = this;
    const seen = { size: 0, mtimeMs: 0, ctimeMs: 0, ino: 0, mode: 0 };
    for (let start = 0; start < paths.length; start += BATCH_SIZE) {
      const isRead =
        shared && Atomics.compareExchange(shared.states, start / BATCH_SIZE, 0, BY_FIRST) === BY_SECOND;
      for (let index = start; index < Math.min(paths.length, start + BATCH_SIZE); index++) {
        if (!isRead) {
          found(index, signatureOf(statIfAny(prefix + paths[index])));
          continue;
        }
        const { numbers } = shared;
        seen.size = numbers[5 * index] ?? 0;
        seen.mtimeMs = numbers[5 * index + 1] ?? 0;
        seen.ctimeMs = numbers[5 * index + 2] ?? 0;
        seen.ino = numbers[5 * index + 3] ?? 0;
        seen.mode = numbers[5 * index + 4] ?? 0;
        found(index, signatureOf(seen.mode === 0 ? undefined : seen));
      }
    }
  }
}

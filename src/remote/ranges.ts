// One connection to a distant server is slower than the link, so a large blob is downloaded as several ranges at once.

import { type Backend, CorruptEntry, RANGES } from './backend.js';

const RANGE_BYTES = 8 * 1024 * 1024;
export const LEAST_BYTES_IN_RANGES = 8 * RANGE_BYTES;

export class RangeReader {
  /** How many blobs are being read. They share the ranges, which are held in memory. */
  private reading = 0;

  /** The blob's bytes in order. It throws `CorruptEntry` if the blob is absent or too short. */
  async *read(
    getRange: NonNullable<Backend['getRange']>,
    digest: string,
    size: number,
    signal: AbortSignal,
    progress: (bytes: number) => void,
  ): AsyncGenerator<Buffer> {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    const open = async (start: number): Promise<{ chunks: AsyncIterable<Buffer>; isWhole: boolean }> => {
      const last = Math.min(size, start + RANGE_BYTES) - 1;
      const answer = await getRange(digest, `bytes=${start}-${last}`, ended.signal);
      if (!answer) throw new CorruptEntry();
      return answer;
    };
    const collect = async (chunks: AsyncIterable<Buffer>): Promise<Buffer[]> => {
      const all: Buffer[] = [];
      let bytes = 0;
      for await (const chunk of chunks) {
        bytes += chunk.length;
        if (bytes > RANGE_BYTES) throw new CorruptEntry();
        progress(chunk.length);
        all.push(chunk);
      }
      return all;
    };
    const ahead: Promise<Buffer[]>[] = [];
    let next = RANGE_BYTES;
    const askAhead = (): void => {
      for (; next < size && ahead.length < RANGES / this.reading; next += RANGE_BYTES) {
        const range = open(next).then(({ chunks }) => collect(chunks));
        // Its error is thrown when its turn comes.
        range.catch(() => undefined);
        ahead.push(range);
      }
    };

    signal.addEventListener('abort', end);
    this.reading++;
    try {
      const first = await open(0);
      if (!first.isWhole) askAhead();
      for await (const chunk of first.chunks) {
        progress(chunk.length);
        yield chunk;
      }
      for (let range = ahead.shift(); range; range = ahead.shift()) {
        const chunks = await range;
        askAhead();
        yield* chunks;
      }
    } finally {
      this.reading--;
      signal.removeEventListener('abort', end);
      end();
    }
  }
}

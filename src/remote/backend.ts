// What a remote cache has to do, whichever kind it is.

import type { Readable } from 'node:stream';
import type { Result } from '../store/results.js';

/** Each method throws if the request fails, and gives undefined for an entry that is not there. */
export interface Backend {
  /** The text that `putResult` was given. */
  getResult(key: string, signal: AbortSignal): Promise<string | undefined>;
  putResult(key: string, text: string, result: Result, signal: AbortSignal): Promise<void>;
  hasBlob(digest: string, size: number, signal: AbortSignal): Promise<boolean>;
  /** The caller reads it to its end, or destroys it. */
  getBlob(digest: string, signal: AbortSignal): Promise<Readable | undefined>;
  /** `range` is the value of an HTTP Range header. A server may ignore it, and send the whole blob. */
  readonly getRange?: (
    digest: string,
    range: string,
    signal: AbortSignal,
  ) => Promise<{ chunks: Readable; isWhole: boolean } | undefined>;
  putBlob(digest: string, size: number, content: Buffer | Readable, signal: AbortSignal): Promise<void>;
  close?(): void;
}

/** A failure that a retry would not cure, such as a wrong login. */
export class PermanentError extends Error {}

/** What the remote sent is damaged or incomplete. */
export class CorruptEntry extends Error {}

export const TRANSFERS = 16;
/** How many ranges of large blobs are asked for ahead, besides the transfers. */
export const RANGES = 6;
export const LARGEST_RECORD = 256 * 1024 * 1024;

/** The paths in a store. A folder, a bucket and an archive use the same. */
export const resultPath = (key: string): string => `results/${key.slice(0, 2)}/${key}.json`;
export const blobPath = (digest: string): string => `blobs/${digest.slice(0, 2)}/${digest}`;

export async function readAll(stream: AsyncIterable<Buffer>, most: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > most) throw new CorruptEntry('it holds a record that is too large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

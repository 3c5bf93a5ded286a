// What a remote cache has to do, whichever kind it is.

import type { Readable } from 'node:stream';
import type { Result } from '../store/results.js';

/** Each method throws if the remote cannot be asked, and gives undefined for what it lacks. */
export interface Backend {
  /** The text that `putResult` was given. */
  getResult(key: string, signal: AbortSignal): Promise<string | undefined>;
  putResult(key: string, text: string, result: Result, signal: AbortSignal): Promise<void>;
  hasBlob(digest: string, size: number, signal: AbortSignal): Promise<boolean>;
  /** The caller reads it to its end, or destroys it. */
  getBlob(digest: string, signal: AbortSignal): Promise<Readable | undefined>;
  putBlob(digest: string, size: number, content: Buffer | Readable, signal: AbortSignal): Promise<void>;
  close?(): void;
}

/** The remote has said no, and would say so again. */
export class Refusal extends Error {}

/** What it sent is not what it should be. */
export class Corrupt extends Error {}

export const TRANSFERS = 16;
export const LARGEST_RECORD = 256 * 1024 * 1024;

/** Where a store keeps them, which a folder, a bucket and an archive all follow. */
export const resultPath = (key: string): string => `results/${key.slice(0, 2)}/${key}.json`;
export const blobPath = (digest: string): string => `blobs/${digest.slice(0, 2)}/${digest}`;

export async function readAll(stream: AsyncIterable<Buffer>, most: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > most) throw new Corrupt('it holds a record that is too large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

// Reading and writing zip archives in a step's folder, as streams.

import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Files, InputFile } from '../../../src/index.js';

export interface ZipMember {
  /** As the archive gives it, so it may be absolute or contain `..`. A folder's ends in `/`. */
  readonly name: string;
  /** Uncompressed. Reading fails if the data has another size. */
  readonly size: number;
  /** Call it before asking for the next member. */
  open(): Promise<Readable>;
}

/** Every member gets this time, so that the same files give the same archive. */
const MEMBER_TIME = new Date(2000, 0, 1);

/** Throws if the archive is damaged or truncated. */
export async function* zipMembers(fs: Files, path: string): AsyncGenerator<ZipMember> {
  const { openPromise, getFileNameLowLevel } = await import('yauzl');
  // With `decodeStrings`, one unusual name would make the whole archive unreadable.
  const zip = await openPromise(fs.realPath(path), { decodeStrings: false });
  for await (const entry of zip.eachEntry())
    yield {
      name: getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, true),
      size: entry.uncompressedSize,
      open: () => zip.openReadStreamPromise(entry),
    };
}

/** Stores the files without compression. */
export async function writeZip(
  fs: Files,
  path: string,
  files: readonly Pick<InputFile, 'name' | 'chunks'>[],
): Promise<void> {
  const zip = new (await import('yazl')).ZipFile();
  // yazl passes no error on to its output, which would then never end.
  const output = zip.outputStream.pipe(new PassThrough());
  const fail = (error: Error): void => void output.destroy(error);
  zip.on('error', fail);
  for (const file of files) {
    const options = { mtime: MEMBER_TIME, mode: 0o100644, forceDosTimestamp: true, compress: false };
    zip.addReadStreamLazy(file.name, options, (give) =>
      give(null, Readable.from(file.chunks()).on('error', fail)),
    );
  }
  zip.end();
  await pipeline(output, fs.writeStream(path));
}

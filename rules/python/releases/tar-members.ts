// Reading some text files from a gzipped tar, such as a package's source archive.

import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';

export async function readTarMembers(
  archive: Readable,
  wanted: (name: string, size?: number) => boolean,
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const members = extract().on('entry', ({ name, size }, member, next) => {
    const chunks: Buffer[] = [];
    const isWanted = wanted(name, size);
    member.on('error', next).on('data', (chunk) => isWanted && Buffer.isBuffer(chunk) && chunks.push(chunk));
    member.on('end', () => {
      if (chunks.length > 0) found.set(name, Buffer.concat(chunks).toString());
      next();
    });
  });
  await pipeline(archive, createGunzip(), members);
  return found;
}

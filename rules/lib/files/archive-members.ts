// Listing the files in a zip or tar archive. It loads a library, so import it only when it is needed.

import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';

/** A tar archive has no index, so listing stops after this many unpacked bytes. */
const LARGEST_TAR = 1024 ** 3;

/** The paths of its regular files, as the archive writes them. A damaged archive has none. */
export async function archiveMembers(name: string, bytes: Buffer): Promise<string[]> {
  try {
    const members = await (/\.zip$/i.test(name) ? zipNames(bytes) : tarNames(bytes));
    return members.filter((member) => !member.endsWith('/') && !member.startsWith('__MACOSX/'));
  } catch {
    return [];
  }
}

async function zipNames(bytes: Buffer): Promise<string[]> {
  const { fromBufferPromise, getFileNameLowLevel } = await import('yauzl');
  const names: string[] = [];
  for await (const entry of (await fromBufferPromise(bytes, { decodeStrings: false })).eachEntry())
    names.push(getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, true));
  return names;
}

async function tarNames(bytes: Buffer): Promise<string[]> {
  const names: string[] = [];
  let unpacked = 0;
  const members = extract().on('entry', ({ name, type, size = 0 }, member, next) => {
    if (type === 'file') names.push(name);
    unpacked += size;
    if (unpacked > LARGEST_TAR) members.destroy(new Error('the archive is too large to list'));
    member.on('error', next).on('end', next).resume();
  });
  const isGzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  try {
    const source = Readable.from([bytes]);
    await (isGzipped ? pipeline(source, createGunzip(), members) : pipeline(source, members));
  } catch (error) {
    if (unpacked <= LARGEST_TAR) throw error;
  }
  return names;
}

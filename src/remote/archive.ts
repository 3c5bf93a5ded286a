// Results as one file: a gzipped tar, laid out as a store is, that starts with a manifest.

import { createReadStream, createWriteStream, renameSync, rmSync } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { extract, pack } from 'tar-stream';
import { Fault, isFault, messageOf } from '../errors.js';
import { putStream } from '../store/blobs.js';
import { digestFile } from '../store/digest.js';
import { holdsFiles, type Result, readResult } from '../store/results.js';
import type { Store } from '../store/store.js';
import { blobPath, LARGEST_RECORD, readAll, resultPath } from './backend.js';
import { readRecordText, recordText } from './result-record.js';

const FORMAT = 1;
const MANIFEST = 'cmbuild-archive.json';

/** `blobs` must all be in the store. */
export async function writeArchive(
  path: string,
  store: Store,
  results: ReadonlyMap<string, Result>,
  blobs: ReadonlySet<string>,
): Promise<void> {
  const archive = pack();
  const header = (name: string, size: number) => ({ name, size, mode: 0o644, mtime: new Date(0) });
  const add = (name: string, size: number, content: Readable): Promise<void> =>
    pipeline(content, archive.entry(header(name, size)));
  const addText = (name: string, text: string): Promise<void> =>
    add(name, Buffer.byteLength(text), Readable.from([Buffer.from(text)]));
  const addEntries = async (): Promise<void> => {
    const steps = Object.fromEntries([...results].map(([key, { step }]) => [key, step]));
    await addText(MANIFEST, `${JSON.stringify({ format: FORMAT, steps }, null, 1)}\n`);
    for (const digest of [...blobs].sort()) {
      const found = await digestFile(store.pathOf('blobs', digest));
      if (found.digest !== digest)
        throw new Fault('the store is damaged. Run `cmbuild cache check --fix`, and build again');
      await add(blobPath(digest), found.size, createReadStream(store.pathOf('blobs', digest)));
    }
    for (const [key, result] of results) await addText(resultPath(key), recordText(key, result));
    archive.finalize();
  };
  const temporary = `${path}.${process.pid}.part`;
  try {
    await Promise.all([
      addEntries(),
      pipeline(archive, createGzip({ level: 1 }), createWriteStream(temporary)),
    ]);
    renameSync(temporary, path);
  } finally {
    archive.destroy();
    rmSync(temporary, { force: true });
  }
}

/** No name in the archive is used as a path. A result that the store already has, with its files, is kept. */
export async function readArchive(path: string, store: Store): Promise<{ results: number; files: number }> {
  const members = extract();
  const results = new Map<string, Result>();
  let files = 0;
  let hasManifest = false;
  const readEntries = async (): Promise<void> => {
    for await (const member of members) {
      const { name, size = 0, type } = member.header;
      const [, kind, id = ''] = /(?:^|\/)(blobs|results)\/\w\w\/([0-9a-f]{64})(\.json)?$/.exec(name) ?? [];
      // tar-stream yields buffers, though its types do not say so.
      const chunks = member as AsyncIterable<Buffer>;
      if (type === 'file' && name.endsWith(MANIFEST)) {
        checkManifest((await readAll(chunks, LARGEST_RECORD)).toString());
        hasManifest = true;
      } else if (type !== 'file' || kind === undefined) member.resume();
      else if (kind === 'blobs') {
        if (!(await putStream(store, id, size, chunks))) throw new Error(`${name} does not match its digest`);
        files++;
      } else {
        const result = readRecordText(id, (await readAll(chunks, LARGEST_RECORD)).toString());
        if (!result) throw new Error(`${name} is damaged, or names a file outside its own folder`);
        results.set(id, result);
      }
    }
  };
  try {
    await Promise.all([readEntries(), pipeline(createReadStream(path), createGunzip(), members)]);
    if (!hasManifest) throw new Error('`cmbuild cache export` did not write it');
  } catch (error) {
    if (isFault(error)) throw error;
    throw new Fault(`cannot import ${path}: ${messageOf(error)}`, { cause: error });
  }
  for (const [key, result] of results) {
    const own = readResult(store, key);
    if (!own || !holdsFiles(store, own)) store.writeRecord('results', key, result);
  }
  return { results: results.size, files };
}

function checkManifest(text: string): void {
  const format = /^\s*\{\s*"format": ?(\d+)/.exec(text)?.[1];
  if (format === undefined) throw new Error(`its ${MANIFEST} is damaged`);
  if (Number(format) !== FORMAT)
    throw new Error(`it has format ${format}, and this cmbuild reads format ${FORMAT}. Upgrade cmbuild`);
}

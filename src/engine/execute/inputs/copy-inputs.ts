// Copying and reading a step's input files. Each is checked against the digest that went into the step's key.

import { createHash } from 'node:crypto';
import { createReadStream, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { yieldIfDue } from '../../../runtime/concurrency.js';
import { copyChecked, maskOfFile, putFile } from '../../../store/blobs.js';
import { digestOf, modeOf, SMALL_FILE } from '../../../store/digest.js';
import { makeFolder, readIfAny } from '../../../store/disk/files.js';
import { statIfAny } from '../../../store/disk/signature.js';
import { absolute } from '../../../store/project.js';
import { SourceChanged } from '../../../store/working-copy/sources.js';
import type { Build } from '../../build-state.js';
import type { StepInputFile } from '../../keys/inputs.js';
import { lostFileError, outputPath, readUpstream } from '../../stored/upstream-files.js';

export const STAGED_INPUT_TIME = new Date('2000-01-01T00:00:00Z');

/** `place` gives each file's path below `folder`, and `made` the folders that are there already. `copy` may take over a file. */
export async function stageFiles(
  build: Build,
  files: readonly StepInputFile[],
  folder: string,
  place = (file: StepInputFile): string => file.path,
  made = new Set<string>(),
  copy?: (file: StepInputFile, to: string) => Promise<void> | undefined,
): Promise<void> {
  made.add(folder);
  const staged = new Map<string, StepInputFile>();
  for (const file of files) {
    const to = `${folder}/${place(file)}`;
    const other = staged.get(to);
    if (other && other.entry?.digest !== file.entry?.digest)
      throw new Error(`two inputs would both be at ${file.path}. Rename one input`);
    if (other) continue;
    staged.set(to, file);
    const parent = file.path.endsWith('/') ? to : dirname(to);
    if (!made.has(parent)) makeFolder(parent);
    made.add(parent);
    if (parent !== to) await (copy?.(file, to) ?? copyInput(build, file, to));
    await yieldIfDue();
  }
}

/** Says so if the bytes came from the store. */
export async function copyInput(
  build: Build,
  { origin, entry, path }: StepInputFile,
  to: string,
): Promise<'store' | undefined> {
  const { store, signal } = build;
  if (!entry || !origin) throw new Error(`the content of ${path} is not an input`);
  if (typeof origin === 'string') {
    build.sources.givenToSteps.add(origin);
    const bytes = build.sources.readAsHashed(origin, entry.digest);
    if (bytes) writeFileSync(to, bytes, { mode: modeOf(entry) });
    else if (!(await copyChecked(absolute(build.project, origin), to, entry, signal)))
      throw new SourceChanged(origin);
  } else if ('text' in origin) writeFileSync(to, origin.text);
  else if (await copyChecked(store.pathOf('blobs', entry.digest), to, entry, signal)) return 'store';
  else {
    // The store's copy is damaged. An intact copy in outputs/ is used instead, and repairs the store.
    const output = outputPath(build, origin, entry.path);
    if (!(await copyChecked(output, to, entry, signal))) throw lostFileError(origin, entry.path);
    if (store.writable) await putFile(store, to, maskOfFile(output));
  }
  return undefined;
}

export function readInput(build: Build, { origin, entry, path }: StepInputFile): Buffer {
  if (!entry || !origin) throw new Error(`the content of ${path} is not an input`);
  if (typeof origin !== 'string')
    return 'text' in origin ? Buffer.from(origin.text) : readUpstream(build, origin, entry);
  build.sources.givenToSteps.add(origin);
  const small = build.sources.readAsHashed(origin, entry.digest);
  // A rule may write into the bytes that it is given.
  if (small) return Buffer.from(small);
  const bytes = readIfAny(absolute(build.project, origin));
  if (bytes && digestOf(bytes) === entry.digest) return bytes;
  throw new SourceChanged(origin);
}

export async function* streamInput(build: Build, file: StepInputFile): AsyncGenerator<Buffer> {
  const { origin, entry } = file;
  const isSource = typeof origin === 'string';
  if (!entry || !origin || (!isSource && 'text' in origin) || (isSource && entry.size <= SMALL_FILE))
    return yield readInput(build, file);
  if (isSource) build.sources.givenToSteps.add(origin);
  const places = isSource
    ? [absolute(build.project, origin)]
    : [build.store.pathOf('blobs', entry.digest), outputPath(build, origin, entry.path)];
  const path = places.find((place) => statIfAny(place)?.size === entry.size);
  const hash = createHash('sha256');
  for await (const chunk of path === undefined ? [] : createReadStream(path, { signal: build.signal })) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest('hex') !== entry.digest)
    throw isSource ? new SourceChanged(origin) : lostFileError(origin, entry.path);
}

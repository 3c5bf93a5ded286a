// Putting a step's inputs where it can read them. It gets copies, each checked against the digest
// that went into its key, so that it reads what was hashed and can damage nothing.

import { createHash } from 'node:crypto';
import { createReadStream, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Fault } from '../errors.js';
import { breathe } from '../runtime/slots.js';
import { copyChecked, putFile } from '../store/blobs.js';
import { digestOf } from '../store/digest.js';
import { inFolder, makeFolder, readIfAny } from '../store/files.js';
import { absolute } from '../store/project.js';
import { statIfAny } from '../store/signature.js';
import type { Build } from './context.js';
import type { GivenFile } from './inputs.js';
import type { Job } from './job.js';
import { lost, outputPath, readMade } from './made-files.js';

/** A source is no longer what was hashed. The step's key has to be made again. */
export class SourceChanged extends Fault {
  constructor(path: string) {
    super(`${path} keeps changing while the step is being started`);
  }
}

export function filesOf(job: Job): GivenFile[] {
  return Object.values(job.inputs).flatMap((given) => (given.namesOnly ? [] : given.files));
}

export function linkVersioned({ inputs, step }: Job, folder: string): void {
  for (const { name } of step.target.versioned) {
    const path = `${folder}/in/${name}`;
    inFolder(path, () => symlinkSync(inputs[name]?.linked ?? '', path));
  }
}

/** For a folder that has nothing in it yet. */
export function stageFresh(build: Build, files: readonly GivenFile[], folder: string): Promise<void> {
  const folders = new Set<string>();
  for (const { path } of files) {
    for (
      let end = path.lastIndexOf('/');
      end > 0 && path.startsWith('in/');
      end = path.lastIndexOf('/', end - 1)
    )
      folders.add(`${folder}/${path.slice(0, end)}`);
  }
  const supplied = folders.size > 0 && build.sweeper.supply(folder, folders);
  return stage(build, files, folder, undefined, supplied ? folders : undefined);
}

/** `place` gives each file's path below `folder`, and `made` the folders that are there already. */
export async function stage(
  build: Build,
  files: readonly GivenFile[],
  folder: string,
  place = (file: GivenFile): string => file.path,
  made = new Set<string>(),
): Promise<void> {
  made.add(folder);
  const staged = new Map<string, GivenFile>();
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
    if (parent !== to) await copyInput(build, file, to);
    await breathe();
  }
}

export async function copyInput(build: Build, { origin, entry, path }: GivenFile, to: string): Promise<void> {
  const { store, signal } = build;
  if (!entry || !origin) throw new Error(`the content of ${path} is not an input`);
  if (typeof origin === 'string') {
    build.handedOut.add(origin);
    if (!(await copyChecked(absolute(build.project, origin), to, entry, signal)))
      throw changed(build, origin);
  } else if ('text' in origin) writeFileSync(to, origin.text);
  else if (!(await copyChecked(store.pathOf('blobs', entry.digest), to, entry, signal))) {
    // The copy in outputs/ serves just as well if it is intact, and mends the store.
    if (!(await copyChecked(outputPath(build, origin, entry.path), to, entry, signal)))
      throw lost(origin, entry.path);
    if (store.writable) await putFile(store, to);
  }
}

export function readInput(build: Build, { origin, entry, path }: GivenFile): Buffer {
  if (!entry || !origin) throw new Error(`the content of ${path} is not an input`);
  if (typeof origin !== 'string')
    return 'text' in origin ? Buffer.from(origin.text) : readMade(build, origin, entry);
  build.handedOut.add(origin);
  const bytes = readIfAny(absolute(build.project, origin));
  if (bytes && digestOf(bytes) === entry.digest) return bytes;
  throw changed(build, origin);
}

export async function* streamInput(build: Build, file: GivenFile): AsyncGenerator<Buffer> {
  const { origin, entry } = file;
  if (!entry || !origin || (typeof origin !== 'string' && 'text' in origin))
    return yield readInput(build, file);
  const isSource = typeof origin === 'string';
  if (isSource) build.handedOut.add(origin);
  const places = isSource
    ? [absolute(build.project, origin)]
    : [build.store.pathOf('blobs', entry.digest), outputPath(build, origin, entry.path)];
  const path = places.find((place) => statIfAny(place)?.size === entry.size);
  const hash = createHash('sha256');
  for await (const chunk of path === undefined ? [] : createReadStream(path, { signal: build.signal })) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest('hex') !== entry.digest) throw isSource ? changed(build, origin) : lost(origin, entry.path);
}

export function changed(build: Build, path: string): SourceChanged {
  build.sources.forget(path);
  return new SourceChanged(path);
}

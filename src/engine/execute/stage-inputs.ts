// Putting a step's inputs where it can read them. It gets copies, each checked against the digest
// that went into its key, so that it reads what was hashed and can damage nothing.

import { createHash } from 'node:crypto';
import { createReadStream, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isGlob } from '../../pipeline/glob.js';
import { yieldIfDue } from '../../runtime/concurrency.js';
import { copyChecked, maskOfFile, putFile } from '../../store/blobs.js';
import { digestOf, modeOf, SMALL_FILE } from '../../store/digest.js';
import { inFolder, makeFolder, readIfAny } from '../../store/disk/files.js';
import type { FolderRemover } from '../../store/disk/folder-remover.js';
import { statIfAny } from '../../store/disk/signature.js';
import { absolute } from '../../store/project.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import type { Build } from '../build-state.js';
import type { StepInputFile } from '../keys/inputs.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { filesOf, outputMatcher } from '../keys/prepared-step.js';
import type { DataPart } from '../sources/data-files.js';
import { lostFileError, outputPath, readUpstream } from '../stored/upstream-files.js';
import { copyData, linkData, pathsToMount } from './rules/data-inputs.js';

export const STAGED_INPUT_TIME = new Date('2000-01-01T00:00:00Z');

/** The inputs that lie at or in a checkpoint. They are its first state, and never replace a later one. */
export function inputsInCheckpoint(prepared: PreparedStep, checkpoint: string): StepInputFile[] {
  const folder = checkpoint.replace(/\/?$/, '/');
  return filesOf(prepared).filter(({ path }) => `${path}/`.startsWith(folder));
}

export function inputsToStage(prepared: PreparedStep): StepInputFile[] {
  const seeds = new Set(
    prepared.step.target.checkpoints.flatMap((path) => inputsInCheckpoint(prepared, path)),
  );
  return filesOf(prepared).filter((file) => !seeds.has(file));
}

/**
 * Puts all of a step's inputs in its folder. With `spares`, the folder is empty, and may reuse an earlier
 * step's subfolders.
 */
export async function stageAllInputs(
  build: Build,
  prepared: PreparedStep,
  folder: string,
  spares?: FolderRemover,
): Promise<StepInputFile[]> {
  const { versioned } = prepared.step.target;
  const files = inputsToStage(prepared);
  await stageFiles(build, files, folder, undefined, spares && spareFolders(spares, files, folder));
  for (const { name } of versioned) {
    const { linked, data, namesOnly } = prepared.inputs[name] ?? {};
    const path = `${folder}/in/${name}`;
    if (!linked || namesOnly) continue;
    const mayBeSandboxed = typeof prepared.work !== 'string' || prepared.step.target.trusted === false;
    const place = (part: DataPart): string => `${folder}/${part.path}`;
    if (!data) inFolder(path, () => symlinkSync(linked.path, path));
    else if (mayBeSandboxed && !pathsToMount(data)) await copyData(data, place);
    else linkData(data.parts(), place);
  }
  markUnwritten(prepared, files, folder);
  return files;
}

/**
 * Sets a fixed modification time on inputs, to detect a write, and so that an index is never older than its data.
 * A step's only input needs none under `in/`, unless an output glob may match it.
 */
export function markUnwritten({ out }: PreparedStep, files: readonly StepInputFile[], folder: string): void {
  const globs = out.flatMap(({ pattern }) =>
    pattern === '' || isGlob(pattern) ? outputMatcher(pattern) : [],
  );
  for (const { path } of files)
    if (files.length > 1 || !path.startsWith('in/') || globs.some((matches) => matches(path)))
      utimesSync(`${folder}/${path}`, STAGED_INPUT_TIME, STAGED_INPUT_TIME);
}

/** The folders under `in/`, if an earlier step's could be taken over. */
function spareFolders(
  spares: FolderRemover,
  files: readonly StepInputFile[],
  folder: string,
): Set<string> | undefined {
  const folders = new Set<string>();
  for (const { path } of files) {
    for (
      let end = path.lastIndexOf('/');
      end > 0 && path.startsWith('in/');
      end = path.lastIndexOf('/', end - 1)
    )
      folders.add(`${folder}/${path.slice(0, end)}`);
  }
  return folders.size > 0 && spares.supply(folder, folders) ? folders : undefined;
}

/** `place` gives each file's path below `folder`, and `made` the folders that are there already. */
export async function stageFiles(
  build: Build,
  files: readonly StepInputFile[],
  folder: string,
  place = (file: StepInputFile): string => file.path,
  made = new Set<string>(),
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
    if (parent !== to) await copyInput(build, file, to);
    await yieldIfDue();
  }
}

export async function copyInput(
  build: Build,
  { origin, entry, path }: StepInputFile,
  to: string,
): Promise<void> {
  const { store, signal } = build;
  if (!entry || !origin) throw new Error(`the content of ${path} is not an input`);
  if (typeof origin === 'string') {
    build.sources.givenToSteps.add(origin);
    const bytes = build.sources.readAsHashed(origin, entry.digest);
    if (bytes) writeFileSync(to, bytes, { mode: modeOf(entry) });
    else if (!(await copyChecked(absolute(build.project, origin), to, entry, signal)))
      throw new SourceChanged(origin);
  } else if ('text' in origin) writeFileSync(to, origin.text);
  else if (!(await copyChecked(store.pathOf('blobs', entry.digest), to, entry, signal))) {
    // The store's copy is damaged. An intact copy in outputs/ is used instead, and repairs the store.
    const output = outputPath(build, origin, entry.path);
    if (!(await copyChecked(output, to, entry, signal))) throw lostFileError(origin, entry.path);
    if (store.writable) await putFile(store, to, maskOfFile(output));
  }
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

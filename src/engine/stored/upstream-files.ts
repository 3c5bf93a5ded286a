// Reading what another step made.

import { Fault, PipelineError } from '../../errors.js';
import { type Resolver, renderText, soleLookup } from '../../pipeline/expressions/template.js';
import { escapeGlob, matcher, splitGlob } from '../../pipeline/glob.js';
import type { Reference } from '../../pipeline/model.js';
import { readBlob } from '../../store/blobs.js';
import { digestOf, type FileEntry, isFolderEntry } from '../../store/digest.js';
import { readIfAny } from '../../store/disk/files.js';
import { suggest } from '../../text/suggest.js';
import type { Build } from '../build-state.js';
import { idOf, type Step, type Values } from '../step.js';
import { NotDownloaded } from './remote-sync.js';

export interface Picked {
  readonly kind: 'file' | 'folder' | 'glob';
  /** The file, the folder, or the fixed part of the glob. */
  readonly path: string;
  readonly files: readonly FileEntry[];
}

/** A reference's path for one step. An item's text is never a wildcard. */
export function patternOf(reference: Reference, resolve: Resolver): string {
  return renderText(reference.path, resolve, escapeGlob);
}

/** The step whose result a reference means, when it is just `${{ each.NAME }}` of a made file. */
export function producerOfItem(reference: Reference, values: Values): Step | undefined {
  const lookup = reference.target ? undefined : soleLookup(reference.path);
  const file = lookup?.scope === 'each' && lookup.fields.length === 0 ? values[lookup.name]?.file : undefined;
  return file === 'source' ? undefined : file;
}

export function pick(producer: Step, pattern: string): Picked {
  const all = producer.outcome?.files ?? [];
  const [first] = all;
  if (first?.path === pattern && all.length === 1) return { kind: 'file', path: pattern, files: all };
  const { fixed, rest } = splitGlob(pattern, (path) =>
    all.some((file) => `${file.path}/`.startsWith(`${path}/`)),
  );
  const exact = rest === undefined ? findByPath(all, fixed) : undefined;
  if (exact) return { kind: 'file', path: fixed, files: [exact] };
  const prefix = fixed === '' ? '' : `${fixed}/`;
  const below = all.filter((file) => file.path.startsWith(prefix));
  if (rest === undefined) return { kind: 'folder', path: fixed, files: below };
  const matches = matcher(rest);
  return {
    kind: 'glob',
    path: fixed,
    files: below.filter((file) => !isFolderEntry(file) && matches(file.path.slice(prefix.length))),
  };
}

/** The length of what comes before a picked file's own name, which is its path below the folder or glob. */
export function prefixLength({ kind, path }: Picked): number {
  return kind === 'file' ? path.lastIndexOf('/') + 1 : path.length + Math.min(1, path.length);
}

const indexes = new WeakMap<readonly FileEntry[], Map<string, FileEntry>>();

/** A step can make thousands of files that are each read by one step, so they are indexed. */
function findByPath(files: readonly FileEntry[], path: string): FileEntry | undefined {
  if (files.length < 16) return files.find((file) => file.path === path);
  const index = indexes.get(files) ?? new Map(files.map((file) => [file.path, file]));
  indexes.set(files, index);
  return index.get(path);
}

export function missingUpstreamFile(producer: Step, pattern: string, reference: Reference): PipelineError {
  const paths = producer.outcome?.files?.map((file) => file.path) ?? [];
  const fix = `${suggest(pattern, paths)} A trailing ? makes it optional.`;
  return new PipelineError([
    { message: `${idOf(producer)} left no ${pattern}`, fix, place: reference.where() },
  ]);
}

export function outputPath(build: Build, producer: Step, path: string): string {
  return `${build.outputs.folderOf(producer.target.name, producer.item)}/${path}`;
}

/** From the store, or else from outputs/ if the copy there is intact. */
export function readUpstream(build: Build, producer: Step, file: FileEntry): Buffer {
  if (build.options.dryRun)
    build.readToPlan.set(producer, (build.readToPlan.get(producer) ?? new Set()).add(file.path));
  const stored = readBlob(build.store, file.digest) ?? build.remoteSync.inMemory.get(file.digest);
  if (!stored && producer.outcome?.notDownloaded) throw new NotDownloaded(file);
  const bytes = stored ?? readIfAny(outputPath(build, producer, file.path));
  if (bytes && (stored || digestOf(bytes) === file.digest)) return bytes;
  throw lostFileError(producer, file.path);
}

export function lostFileError(producer: Step, path: string): Fault {
  return new Fault(
    `${path} of ${idOf(producer)} vanished from both the store and outputs/ during this build. Build again to remake it`,
  );
}

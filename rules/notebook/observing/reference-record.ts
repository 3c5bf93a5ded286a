// What notebook.reference leaves, and how other rules read it.

import {
  type Compared,
  type ComparedFile,
  compareTraces,
  compareWithReference,
  type Divergence,
  evidenceIn,
  type ReferenceRuns,
  type Results,
  type RunResults,
  resultsOf,
  type Trace,
} from '../../compare/index.js';
import { parseJson } from '../../lib/json.js';
import { type Notebook, readNotebook } from '../reading/document.js';
import type { DateSource } from '../reading/last-run.js';
import type { Run } from '../records.js';

export type RunName = 'first' | 'twin' | 'reseeded';

/** reference.json. Each run also has NAME.ipynb, and the files that it wrote under files/NAME/. */
export interface ReferenceRecord {
  readonly seed: number;
  /** The day that the clock showed. */
  readonly date: string;
  /** These three are known with the input `pins`. */
  readonly date_source?: DateSource | undefined;
  readonly python?: string | undefined;
  readonly pins?: readonly string[] | undefined;
  readonly runs: Readonly<Partial<Record<RunName, RunRecord>>>;
}

export interface RunRecord extends Omit<Run, 'wall_time'> {
  readonly reached: number;
  readonly outside: readonly string[] | null;
}

export interface Reference extends ReferenceRuns {
  readonly record: ReferenceRecord;
  /** The first run. */
  readonly run: RunRecord;
  readonly notebook: Notebook;
  /** With the setting `variables`. */
  readonly trace: Trace | undefined;
}

/** One of the files of a result. */
export interface ResultFile {
  readonly name: string;
  readonly size?: number;
  bytes(): Promise<Buffer>;
  chunks?(): AsyncIterable<Buffer>;
}

export async function readReference(files: readonly ResultFile[]): Promise<Reference> {
  const byName = new Map(files.map((file) => [file.name, file]));
  const json = async <T>(name: string): Promise<T | undefined> => {
    const bytes = await byName.get(name)?.bytes();
    return bytes && (parseJson(bytes.toString()) as T);
  };
  const record = await json<ReferenceRecord>('reference.json');
  const read = async (name: RunName): Promise<(RunResults & { notebook: Notebook }) | undefined> => {
    const [run, bytes] = [record?.runs[name], await byName.get(`${name}.ipynb`)?.bytes()];
    const reading = bytes && readNotebook(`${name}.ipynb`, bytes);
    if (!run || !reading || !('notebook' in reading)) return undefined;
    const written = new Map<string, ComparedFile | undefined>();
    for (const path of run.files) written.set(path, await comparedFile(byName.get(`files/${name}/${path}`)));
    const { notebook } = reading;
    return {
      notebook,
      cells: notebook.cells,
      errors: run.errors,
      failedCommands: run.failed_commands,
      files: written,
      outside: run.outside ?? undefined,
    };
  };
  const [first, twin, reseeded] = [await read('first'), await read('twin'), await read('reseeded')];
  const run = record?.runs.first;
  if (!record || !run || !first)
    throw new Error('expected all that notebook.reference leaves, with reference.json');
  return {
    record,
    run,
    notebook: first.notebook,
    first,
    twin,
    reseeded,
    reached: run.reached,
    trace: await json<Trace>('trace.json'),
  };
}

async function comparedFile(file: ResultFile | undefined): Promise<ComparedFile | undefined> {
  if (!file) return undefined;
  const whole = async function* (): AsyncIterable<Buffer> {
    yield await file.bytes();
  };
  return {
    size: file.size ?? (await file.bytes()).length,
    bytes: () => file.bytes(),
    chunks: () => file.chunks?.() ?? whole(),
  };
}

/** Compares two results of notebook.reference for one notebook. `divergence` needs both to have recorded variables. */
export async function compareReferences(
  old: Reference,
  other: Reference,
  tolerance: number,
): Promise<Compared & { readonly results: Results; readonly divergence: Divergence | undefined }> {
  const reached = Math.min(old.reached, other.reached);
  const compared = await compareWithReference({ ...old, reached }, other.first, { tolerance });
  const divergence = old.trace && other.trace && compareTraces(old.trace, other.trace, tolerance);
  return { ...compared, results: resultsOf(evidenceIn(compared)), divergence };
}

// Results that the user vouches for, and that cmbuild did not compute under their key. Each is
// labelled so for ever.

import { resolve } from 'node:path';
import { PipelineError, usageError } from '../errors.js';
import { textOf } from '../pipeline/template.js';
import { putBytes } from '../store/blobs.js';
import { holdsFiles, type Result, writeResult } from '../store/results.js';
import { statIfAny } from '../store/signature.js';
import { suggest } from '../text/suggest.js';
import { findOutputs, storeOutputs } from './collect.js';
import type { Build } from './context.js';
import { type Job, treesOf } from './job.js';
import { idOf, lookUp, type Step } from './step.js';

/** Those of a result's labels which say that the user vouched for it. */
export function vouchedLabels(result: Result | undefined): string[] {
  return result?.marks.tags?.filter((tag) => tag === 'adopted' || tag === 'accepted') ?? [];
}

/** Records the files in a folder of the user's, which stays as it is. */
export async function adopt(job: Job, pattern: string, { store, options }: Build): Promise<Result> {
  const from = folderFor(job.step, pattern);
  const folder = resolve(options.directory ?? '.', from);
  if (!statIfAny(folder)?.isDirectory()) throw new Error(`there is no folder ${from} to adopt`);
  const found = await findOutputs(job, folder).catch((error) => {
    throw error instanceof PipelineError
      ? new Error(`cannot adopt ${from}: ${error.problems[0]?.message}`)
      : error;
  });
  const files = await storeOutputs(store, folder, found);
  const result = { ...signed(job), files, marks: { tags: ['adopted'] }, seconds: 0 };
  for (const listing of treesOf(job).values()) putBytes(store, listing);
  writeResult(store, job.key, result);
  return result;
}

/** Lets the step's last result stand under its new key. */
export function accept(job: Job, earlier: Result, { store }: Build): Result {
  if (earlier.fingerprint.fields.out !== job.fingerprint.fields.out)
    throw new Error('its last result cannot be accepted, since `out` has changed');
  if (!earlier.elsewhere && !holdsFiles(store, earlier))
    throw new Error('its last result cannot be accepted, since its files are gone');
  const tags = [...new Set([...(earlier.marks.tags ?? []), 'accepted'])];
  const result = {
    ...earlier,
    ...signed(job),
    finished: earlier.finished,
    marks: { ...earlier.marks, tags },
  };
  for (const listing of treesOf(job).values()) putBytes(store, listing);
  store.writeRecord('results', job.key, result);
  return result;
}

function signed({ fingerprint, step }: Job): Pick<Result, 'fingerprint' | 'step' | 'finished'> {
  return { fingerprint, step: idOf(step), finished: new Date().toISOString() };
}

/** `{name}` is the step's item in that dimension, and `{name.column}` a column of it. */
function folderFor({ values, target }: Step, pattern: string): string {
  const names = target.dimensions.map(({ name }) => name);
  const unused = names.find((name) => !new RegExp(`\\{${name}[.}]`).test(pattern));
  if (unused !== undefined)
    throw usageError(
      `--from does not use the dimension "${unused}", so several steps would adopt one folder`,
      `Put {${unused}} in it.`,
    );
  return pattern.replace(/\{([\w-]+)((?:\.[^.}]+)*)\}/g, (_all, name: string, columns: string) => {
    if (!names.includes(name))
      throw usageError(`"${target.name}" has no dimension "${name}"`, suggest(name, names));
    const fields = columns.split('.').slice(1);
    return fields.length === 0
      ? (values[name]?.name ?? '')
      : textOf(lookUp(values, { scope: 'each', name, fields, where: target.where }));
  });
}

// `cmbuild adopt`: existing files become a step's result, which is permanently labelled `adopted`.

import { resolve } from 'node:path';
import { PipelineError, usageError } from '../../errors.js';
import { textOf } from '../../pipeline/expressions/template.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Result } from '../../store/results.js';
import { suggest } from '../../text/suggest.js';
import type { Build } from '../build-state.js';
import { secretsOf } from '../credentials/redaction.js';
import { findOutputs, storeOutputs } from '../execute/collect-outputs.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { idOf, lookUp, type Step } from '../step.js';

/** The labels which say that the user chose this result, and that no run made it for this key. */
export function manualLabels(result: Result | undefined): string[] {
  return result?.marks.tags?.filter((tag) => tag === 'adopted' || tag === 'accepted') ?? [];
}

/** Undefined if there is none for this step. */
export function adoptedFolder(
  { step }: PreparedStep,
  pattern: string,
  { options }: Build,
): string | undefined {
  const folder = resolve(options.directory ?? '.', folderFor(step, pattern));
  return statIfAny(folder)?.isDirectory() ? folder : undefined;
}

/** Stores the files of a folder of the user's, which stays as it is. */
export async function adopt(prepared: PreparedStep, pattern: string, build: Build): Promise<Result> {
  const [from, folder] = [folderFor(prepared.step, pattern), adoptedFolder(prepared, pattern, build)];
  if (folder === undefined) throw new Error(`there is no folder ${from} to adopt`);
  const result = await resultIn(folder, prepared, build).catch((error) => {
    throw error instanceof PipelineError
      ? new Error(`cannot adopt ${from}: ${error.problems[0]?.message}`)
      : error;
  });
  return { ...result, marks: { tags: ['adopted'], ...result.marks } };
}

/** Stores the files of a folder that the step's `out` names. */
export async function resultIn(folder: string, prepared: PreparedStep, build: Build): Promise<Result> {
  const found = await findOutputs(prepared, folder, true);
  const secrets = secretsOf(build.project, prepared.step.target);
  const { files, isPrivate } = await storeOutputs(build.store, folder, found, secrets);
  return {
    fingerprint: prepared.fingerprint,
    files,
    marks: isPrivate ? { private: true } : {},
    step: idOf(prepared.step),
    finished: new Date().toISOString(),
    seconds: 0,
  };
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

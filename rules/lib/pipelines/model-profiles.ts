// Reading the project's model profiles, for a pipeline that a command or a service generates.

import { parse } from 'yaml';
import { decodeText, type Folder, isRecord, PipelineError, type Value } from '../../../src/index.js';
import { firstLineOf } from '../files/user-files.js';
import type { Json } from '../json.js';

/** The `llm` and the `budget` of the folder's pipeline, if the user trusts the folder. */
export function modelsOf(folder: Folder): Json {
  try {
    return folder.trusted ? fieldsOf(folder, ['llm', 'budget']) : {};
  } catch (error) {
    throw new PipelineError([
      {
        message: `cannot read the model profiles in ${folder.pipelineFile}: ${firstLineOf(error)}`,
        fix: 'Correct that file.',
      },
    ]);
  }
}

/** The names of the profiles that are ignored because the folder is not trusted. */
export function unreadProfiles(folder: Folder): string[] {
  const llm = folder.trusted ? undefined : fieldIfAny(folder, 'llm');
  return isRecord(llm) ? Object.keys(llm) : [];
}

/** A top-level field of the pipeline file. Also undefined if the file is invalid: it may belong to another program. */
export function fieldIfAny(folder: Folder, name: string): Value | undefined {
  try {
    return fieldsOf(folder, [name])[name];
  } catch {
    return undefined;
  }
}

/** The named top-level fields, with `${{ vars.NAME }}` replaced by its value. */
function fieldsOf({ pipelineFile, host }: Folder, names: readonly string[]): Json {
  if (host.stat(pipelineFile)?.kind !== 'file') return {};
  const all = parse(decodeText(host.read(pipelineFile)), { merge: true, logLevel: 'error' }) ?? {};
  return JSON.parse(
    JSON.stringify(Object.fromEntries(names.map((name) => [name, all[name]]))),
    (_key, value) =>
      typeof value === 'string'
        ? value.replace(/\$\{\{ *vars\.([\w-]+) *\}\}/g, (whole, name) => all.vars?.[name] ?? whole)
        : value,
  );
}

// Lending a project's model profiles to a pipeline that is written for one call.

import { readFileSync, statSync } from 'node:fs';
import { parse } from 'yaml';
import { decodeText, type Folder, isRecord, PipelineError, type Value } from '../../../src/index.js';
import type { Json } from '../json.js';
import { flawOf } from '../user-files.js';

/** The `llm` and the `budget` of the folder's pipeline, if the user trusts the folder. */
export function modelsOf({ pipelineFile, trusted }: Folder): Json {
  try {
    return trusted ? fieldsOf(pipelineFile, ['llm', 'budget']) : {};
  } catch (error) {
    throw new PipelineError([
      {
        message: `cannot read the model profiles in ${pipelineFile}: ${flawOf(error)}`,
        fix: 'Mend that file.',
      },
    ]);
  }
}

/** The names of the profiles that are not lent, since the folder is not trusted. */
export function unreadProfiles(folder: Folder): string[] {
  const llm = folder.trusted ? undefined : fieldIfAny(folder, 'llm');
  return isRecord(llm) ? Object.keys(llm) : [];
}

/** Undefined too if the file cannot be read, as where it is another program's. */
export function fieldIfAny({ pipelineFile }: Folder, name: string): Value | undefined {
  try {
    return fieldsOf(pipelineFile, [name])[name];
  } catch {
    return undefined;
  }
}

/** With the file's variables written in. */
function fieldsOf(file: string, names: readonly string[]): Json {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return {};
  const all = parse(decodeText(readFileSync(file)), { merge: true, logLevel: 'error' }) ?? {};
  return JSON.parse(
    JSON.stringify(Object.fromEntries(names.map((name) => [name, all[name]]))),
    (_key, value) =>
      typeof value === 'string'
        ? value.replace(/\$\{\{ *vars\.([\w-]+) *\}\}/g, (whole, name) => all.vars?.[name] ?? whole)
        : value,
  );
}

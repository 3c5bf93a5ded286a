// `vars_from`: variables that are kept in the project's own YAML or JSON files.

import { isRecord, type Value } from '../../api/value.js';
import { Document } from './document.js';

type Fields = Readonly<Record<string, Value>>;

/** A later file takes priority over an earlier one, and `vars` over all of them. Maps are merged. */
export function withVarsFromFiles(
  root: Fields,
  document: Document,
  readFile: ((path: string) => Uint8Array | undefined) | undefined,
  valuesIn = (file: Document): Value => file.value,
): Fields {
  if (root.vars_from === undefined) return root;
  const where = document.where(['vars_from']);
  const paths = [root.vars_from].flat().filter((path) => typeof path === 'string');
  const all = paths.flatMap((path) => {
    const bytes = readFile?.(path);
    const file = bytes && new Document(path, bytes);
    file?.finish();
    if (isRecord(file?.value)) return valuesIn(file);
    if (!file)
      document.report(where, `there is no file ${path}`, 'Paths start from the folder of the pipeline file.');
    else if (file.value !== null) document.report(where, `${path} does not hold a map of names to values`);
    return [];
  });
  return { ...root, vars: [...all, root.vars ?? {}].reduce(merged, {}) };
}

function merged(earlier: Value | undefined, later: Value): Value {
  if (!isRecord(earlier) || !isRecord(later)) return later;
  const changed = Object.entries(later).map(([name, value]) => [name, merged(earlier[name], value)]);
  return { ...earlier, ...Object.fromEntries(changed) };
}

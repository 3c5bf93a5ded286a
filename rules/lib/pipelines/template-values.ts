// Filling a pipeline template with the paths and addresses that the user gave on the command line.

import { resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { type Host, PipelineError, readPackFile } from '../../../src/index.js';

export function refuseSource(message: string, fix: string): never {
  throw new PipelineError([{ message, fix }]);
}

/** Escapes an existing path, so that a pipeline does not read it as a glob or a target. */
export function asInput(path: string, root: string, host: Host): string {
  if (!host.stat(resolve(root, path)))
    refuseSource(`there is no ${path}`, "Give an address, or a path from the project's folder.");
  return path.replace(/[\\*?[\]{}!]/g, '\\$&').replace(/^[:~]/, './$&');
}

export function withVars(template: URL, vars: Readonly<Record<string, unknown>>): string {
  const document = parseDocument(readPackFile(template));
  for (const [name, value] of Object.entries(vars))
    document.setIn(['vars', name], document.createNode(value));
  return document.toString({ lineWidth: 0 });
}

/** Fills each `__NAME__` of a template with a value, written so that YAML reads it back unchanged. */
export function fillTemplate(template: URL, values: Readonly<Record<string, unknown>>): string {
  return readPackFile(template).replace(/__([A-Z]+)__/g, (_all, name: string) =>
    JSON.stringify(values[name]).replaceAll('","', '", "'),
  );
}

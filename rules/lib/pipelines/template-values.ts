// Putting what the user names after `cmbuild init` into a template.

import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { PipelineError } from '../../../src/index.js';

export function refuseSource(message: string, fix: string): never {
  throw new PipelineError([{ message, fix }]);
}

/** A path that is read as itself, and not as a glob or a target. */
export function asInput(path: string, root: string): string {
  if (!existsSync(resolve(root, path)))
    refuseSource(`there is no ${path}`, "Give an address, or a path from the project's folder.");
  return path.replace(/[\\*?[\]{}!]/g, '\\$&').replace(/^[:~]/, './$&');
}

export function withVars(template: URL, vars: Readonly<Record<string, unknown>>): string {
  const document = parseDocument(readFileSync(template, 'utf8'));
  for (const [name, value] of Object.entries(vars))
    document.setIn(['vars', name], document.createNode(value));
  return document.toString({ lineWidth: 0 });
}

/** Fills each `__NAME__` of a template with a value, written so that YAML reads it back unchanged. */
export function fillTemplate(template: URL, values: Readonly<Record<string, unknown>>): string {
  return readFileSync(template, 'utf8').replace(/__([A-Z]+)__/g, (_all, name: string) =>
    JSON.stringify(values[name]).replaceAll('","', '", "'),
  );
}

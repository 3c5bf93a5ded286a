// The files that replace a rule's prompts: those that the target names, and those in the project's rules/ folder.

import { suggest } from '../../text/suggest.js';
import { escapeGlob, withoutExtension } from '../glob.js';
import { PROMPT, type Recipe } from '../model.js';
import type { RuleFinder } from '../rule-files.js';
import { parseReference, type UnresolvedReference } from './references.js';
import type { UnresolvedTarget } from './unresolved-target.js';

/** Each becomes an input. One that the target names takes priority. */
export function promptInputs(
  { prompts, path, templates: { document } }: UnresolvedTarget,
  recipe: Recipe,
  rules: RuleFinder,
): [input: string, files: readonly UnresolvedReference[]][] {
  const loaded = recipe.kind === 'rule' ? recipe.loaded : undefined;
  const known = loaded?.rule.prompts ?? [];
  const files = new Map<string, readonly UnresolvedReference[]>();
  for (const file of loaded ? rules.promptFiles(loaded) : []) {
    const [name, where] = [withoutExtension(file.name), document.where([...path, 'rule'])];
    if (!known.includes(name))
      document.report(where, `${file.path} is not named after a prompt of this rule`, suggest(name, known));
    else if (files.has(name))
      document.report(where, `${file.path} is the second file for the prompt "${name}"`, 'Keep one.');
    files.set(name, [parseReference([escapeGlob(file.path)], where)]);
  }
  for (const [name, references] of prompts) {
    const where = document.where([...path, 'prompts', name], 'key');
    if (known.length === 0) document.report(where, 'this target has no prompts to replace');
    else if (!known.includes(name))
      document.report(where, `the rule "${loaded?.name}" has no prompt "${name}"`, suggest(name, known));
    else if (references.length > 1)
      document.report(where, 'a prompt is one file', 'To compare several, list them under `each`.');
    files.set(name, references);
  }
  return [...files].map(([name, references]) => [PROMPT + name, references]);
}

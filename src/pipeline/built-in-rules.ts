// What stands for a built-in rule in a key: its name, its revision and its data files.

import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Rule } from '../api/rule.js';
import { digestOf } from '../store/digest.js';
import type { Sources } from '../store/working-copy/sources.js';
import type { LoadedRule } from './model.js';

const DIST = fileURLToPath(new URL('../..', import.meta.url));
export const RULE_FILE = 'rule file ';

export function builtInRule(name: string, rule: Rule<never>, sources: Pick<Sources, 'read'>): LoadedRule {
  const identity: Record<string, string> = { rule: `${name} revision ${rule.revision}` };
  for (const file of new Set(rule.data?.map((url) => fileURLToPath(url)))) {
    // Without `rules/PACK/`, or without `docker/` for the templates there.
    const field = RULE_FILE + relative(DIST, file).replace(/^(rules\/)?[^/]+\//, '');
    if (field in identity) throw new Error(`two data files of ${name} would both be its "${field}"`);
    identity[field] = digestOf(sources.read(file));
  }
  return { name, identity, rule, code: rule.givesUp && codeDigests()[name] };
}

/** False for a module in the project's `rules/`, even if it has a built-in rule's name. */
export function isBuiltInRule({ identity }: LoadedRule): boolean {
  return identity.rule !== 'module';
}

/** Written when cmbuild is compiled, for the rules that can give up. */
function codeDigests(): Readonly<Record<string, string>> {
  return JSON.parse(readFileSync(`${DIST}rule-code.json`, 'utf8'));
}

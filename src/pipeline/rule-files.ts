// Finding the rule that a target names: in the project's rules/ folder, or in a pack.

import { loadPacks } from '../api/pack-registry.js';
import type { InputSpec, Rule, Schema } from '../api/rule.js';
import type { Value } from '../api/value.js';
import { isList, isRecord } from '../api/value.js';
import type { Sources } from '../store/working-copy/sources.js';
import { suggest } from '../text/suggest.js';
import { builtInRule, isBuiltInRule } from './built-in-rules.js';
import { Document } from './file/document.js';
import { withoutExtension } from './glob.js';
import type { LoadedRule } from './model.js';

/** A rule written as YAML: a command with settings. */
export interface CommandRule {
  readonly document: Document;
  readonly run: string;
  readonly rule: Pick<Rule, 'description' | 'settings' | 'required' | 'inputs' | 'out'>;
}

export type FoundRule = LoadedRule | CommandRule;

const MODULES = ['js', 'mjs', 'cjs', 'ts', 'mts'];
const EXTENSIONS = ['yaml', 'yml', ...MODULES];

export class RuleFinder {
  private readonly found = new Map<string, Promise<FoundRule | undefined>>();

  constructor(private readonly sources: Sources) {}

  /** The project's own rule wins, so that a pack added later cannot take its name. */
  find(name: string): Promise<FoundRule | undefined> {
    const finding = this.found.get(name) ?? this.load(name);
    this.found.set(name, finding);
    return finding;
  }

  async suggest(name: string): Promise<string> {
    const own = this.sources
      .list('rules')
      .filter((entry) => EXTENSIONS.some((end) => entry.name.endsWith(`.${end}`)));
    const packed = (await loadPacks()).flatMap((pack) => Object.keys(pack.rules));
    const short = packed.find((full) => full.endsWith(`.${name}`));
    return suggest(short ?? name, [...own.map((entry) => withoutExtension(entry.name)), ...packed]);
  }

  /** The files in the project's `rules/PACK/prompts/`, for a built-in rule that has prompts. */
  promptFiles(loaded: LoadedRule): { name: string; path: string }[] {
    if (!loaded.rule.prompts || !isBuiltInRule(loaded) || this.sources.project.isUntrusted) return [];
    const folder = `rules/${loaded.name.split('.')[0]}/prompts`;
    const entries = this.sources.look(folder).kind === 'folder' ? this.sources.list(folder) : [];
    // Editors leave hidden files and backups.
    return entries.flatMap(({ name }) => (/^[.#]|~$/.test(name) ? [] : { name, path: `${folder}/${name}` }));
  }

  private async load(name: string): Promise<FoundRule | undefined> {
    const own = this.sources.project.isUntrusted ? [] : EXTENSIONS;
    const extension = own.find((each) => this.sources.look(`rules/${name}.${each}`).kind === 'file');
    const path = `rules/${name}.${extension}`;
    if (extension && MODULES.includes(extension)) {
      return (await import('./rule-module.js')).loadRuleModule(name, path, this.sources);
    }
    if (extension) return readCommandRule(new Document(path, this.sources.read(path)));

    const rule = await (await loadPacks()).find((pack) => Object.hasOwn(pack.rules, name))?.rules[name]?.();
    return rule && builtInRule(name, rule, this.sources);
  }
}

function readCommandRule(document: Document): CommandRule {
  const fields = isRecord(document.value) ? document.value : {};
  const known = ['description', 'settings', 'inputs', 'out', 'run'];
  for (const name of Object.keys(fields).filter((each) => !known.includes(each))) {
    document.report(document.where([name], 'key'), `unknown field "${name}"`, suggest(name, known));
  }
  if (typeof fields.run !== 'string')
    document.report(document.where(['run']), 'a rule needs a command', 'Give it under `run`.');
  const texts = (field: string): string[] | undefined => {
    const value = fields[field];
    const list = typeof value === 'string' ? [value] : value;
    if (isList(list) && list.every((entry) => typeof entry === 'string')) return [...list];
    if (list !== undefined) document.report(document.where([field]), `"${field}" must be a list of names`);
    return undefined;
  };
  if (fields.settings !== undefined && !isRecord(fields.settings)) {
    document.report(document.where(['settings']), '"settings" must be a map of names to schemas or defaults');
  }
  const out = texts('out');
  const inputs = texts('inputs')?.map((name): [string, InputSpec] => [
    name.replace(/\?$/, ''),
    { optional: name.endsWith('?') },
  ]);
  document.finish();

  const settings = isRecord(fields.settings)
    ? Object.entries(fields.settings).map(([name, value]): [string, Schema] => [name, schemaOf(value)])
    : undefined;
  return {
    document,
    run: String(fields.run),
    rule: {
      description: typeof fields.description === 'string' ? fields.description : undefined,
      settings: settings && Object.fromEntries(settings),
      required: settings?.filter(([, schema]) => !('default' in schema)).map(([name]) => name),
      inputs: inputs && Object.fromEntries(inputs),
      out,
    },
  };
}

function schemaOf(value: Value): Schema {
  if (isRecord(value)) return value;
  return value === null ? {} : { default: value };
}

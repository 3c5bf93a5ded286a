// Reading TOML and YAML files whose fields may be absent, or of the wrong type.

import { parse as parseToml, TomlError } from 'smol-toml';
import { parse as parseYaml, YAMLError } from 'yaml';
import type { EnvironmentFiles } from '../../../src/index.js';

export type Table = Readonly<Record<string, unknown>>;

export function requiredText(project: EnvironmentFiles, path: string, remedy: string): string {
  const text = project.text(path);
  if (text === undefined) throw new Error(`there is no ${path}. ${remedy}`);
  return text;
}

export function tomlIn(text: string, path: string): Table {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Error(`${path}:${error.line}: ${error.message.split('\n')[0]}`, { cause: error });
  }
}

/** Every scalar is text, so that 3.10 stays 3.10. */
export function yamlIn(text: string, path: string): Table {
  try {
    return tableAt(parseYaml(text.replace(/\r\n?/g, '\n'), { schema: 'failsafe', logLevel: 'error' }));
  } catch (error) {
    if (!(error instanceof YAMLError)) throw error;
    throw new Error(`${path} is not valid YAML: ${error.message.split('\n')[0]?.replace(/:$/, '')}`, {
      cause: error,
    });
  }
}

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(root: unknown, ...fields: string[]): unknown {
  return fields.reduce(
    (value, field) => (isTable(value) && Object.hasOwn(value, field) ? value[field] : undefined),
    root,
  );
}

export function tableAt(root: unknown, ...fields: string[]): Table {
  const value = valueAt(root, ...fields);
  return isTable(value) ? value : {};
}

export function textAt(root: unknown, ...fields: string[]): string | undefined {
  const value = valueAt(root, ...fields);
  return typeof value === 'string' ? value : undefined;
}

/** A single value is a list of one. */
export function listAt(root: unknown, ...fields: string[]): unknown[] {
  const value = valueAt(root, ...fields);
  return value === undefined || value === '' ? [] : [value].flat();
}

export function textsAt(root: unknown, ...fields: string[]): string[] {
  return listAt(root, ...fields).filter((each) => typeof each === 'string');
}

// A target's fields, parsed, before it is known what the targets that it names are like.

import type { EachDeclaration, TargetDeclaration } from '../../api/pipeline.js';
import type { Value } from '../../api/value.js';
import { isList, isRecord } from '../../api/value.js';
import type { Where } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { suggest } from '../../text/suggest.js';
import { soleLookup, type Template, Templates } from '../expressions/template.js';
import { type Declaration, listOf } from '../file/declaration.js';
import type { Path } from '../file/document.js';
import { isGlob } from '../glob.js';
import type { InputOptions, Target, VersionedInput } from '../model.js';
import { parseCondition, type WrittenCondition } from './parse-condition.js';
import { parseReferences, parseVersioned, type UnresolvedReference, withKeys } from './references.js';

export type UnresolvedDimension = { readonly name: string; readonly where: Where } & (
  | { readonly kind: 'list' | 'repeat'; readonly values: readonly Value[] }
  | { readonly kind: 'files'; readonly from: UnresolvedReference; readonly without: readonly Template[] }
  | { readonly kind: 'rows'; readonly from: UnresolvedReference; readonly id: string }
);

export interface UnresolvedCondition extends WrittenCondition {
  readonly wanted: boolean;
}

export interface UnresolvedTarget {
  readonly name: string;
  readonly path: Path;
  readonly fields: TargetDeclaration;
  readonly templates: Templates;
  readonly own: readonly UnresolvedDimension[];
  readonly inputs: ReadonlyMap<string, readonly UnresolvedReference[]>;
  readonly inputOptions: ReadonlyMap<string, InputOptions>;
  /** The field that names a file for a pack's runner, if there is one. The file is the input of that name. */
  readonly runnerField: string | undefined;
  readonly versioned: readonly VersionedInput[];
  /** By the prompt's name. */
  readonly prompts: ReadonlyMap<string, readonly UnresolvedReference[]>;
  readonly gathers: ReadonlyMap<string, UnresolvedReference>;
  readonly conditions: readonly UnresolvedCondition[];
  readonly copies: Target['copies'];
  /** Every reference that names a target. */
  readonly needs: readonly UnresolvedReference[];
  readonly environment:
    | { readonly value: string | Readonly<Record<string, Value>>; readonly path: Path }
    | undefined;
}

export function parseTarget(
  name: string,
  fields: TargetDeclaration,
  declaration: Declaration,
  runnerFields: readonly string[],
): UnresolvedTarget {
  const { document } = declaration;
  const path = ['targets', name];
  const templates = new Templates(document, declaration.vars);

  const own = Object.entries(fields.each ?? {}).flatMap(
    ([dimension, each]) => parseDimension(dimension, each, [...path, 'each', dimension], templates) ?? [],
  );
  if (fields.repeat !== undefined)
    own.push(parseRepeat(Number(fields.repeat), [...path, 'repeat'], templates));

  const inputs = new Map<string, UnresolvedReference[]>();
  const inputOptions = new Map<string, InputOptions>();
  const versioned: VersionedInput[] = [];
  for (const [input, value] of Object.entries(fields.in ?? {})) {
    const at = [...path, 'in', input];
    if (typeof value === 'string' || isList(value)) {
      inputs.set(input, parseReferences(value, at, templates).map(withKeys));
    } else if ('from' in value) {
      if ('version' in value)
        document.report(
          document.where(at),
          '`from` cannot go with `path` and `version`',
          'Keep one of the two forms.',
        );
      inputs.set(input, parseReferences(value.from, [...at, 'from'], templates).map(withKeys));
      inputOptions.set(input, {
        at: value.at === undefined ? undefined : templates.parse(value.at, [...at, 'at'], ['each']),
        set: value.set && templates.parseValue(value.set, [...at, 'set'], ['each']),
      });
    } else if ('version' in value) {
      const data = parseVersioned(input, value, at, templates);
      inputs.set(input, data ? [] : parseReferences(value.path, [...at, 'path'], templates));
      if (data) versioned.push(data);
    } else {
      // The map has only unknown fields, and those are already reported.
      inputs.set(input, []);
    }
  }
  const [runnerField, file] = Object.entries(fields).find(([field]) => runnerFields.includes(field)) ?? [];
  if (runnerField !== undefined) {
    if (inputs.has(runnerField))
      document.report(
        document.where([...path, 'in', runnerField], 'key'),
        `the target's \`${runnerField}\` is already the input "${runnerField}"`,
        'Give this input another name.',
      );
    inputs.set(runnerField, parseReferences(String(file), [...path, runnerField], templates));
  }
  const prompts = new Map(
    Object.entries(fields.prompts ?? {}).map(([prompt, value]) => [
      prompt,
      parseReferences(value || 'default', [...path, 'prompts', prompt], templates),
    ]),
  );
  const gathers = new Map<string, UnresolvedReference>();
  for (const [input, value] of Object.entries(fields.gather ?? {})) {
    const where = document.where([...path, 'gather', input]);
    const [from] = parseReferences(value, [...path, 'gather', input], templates);
    if (inputs.has(input))
      document.report(where, `"${input}" is under both \`in\` and \`gather\``, 'Rename one.');
    else if (from?.targetName === undefined)
      document.report(
        where,
        'only a target can be gathered',
        'Write ":target" or ":target/file". Files go under `in`.',
      );
    else gathers.set(input, from);
  }

  const conditions = (['if', 'unless'] as const)
    .filter((field) => fields[field] !== undefined)
    .map((field) => ({
      wanted: field === 'if',
      ...parseCondition(String(fields[field]), [...path, field], templates),
    }));

  const copies = Object.entries(fields.copy_to ?? {}).flatMap(([from, destinations]) => {
    const at = [...path, 'copy_to', from];
    const parse = (text: string): Template => templates.parse(text, at, ['each']);
    return listOf(destinations).map((to) => ({
      from: parse(from),
      to: parse(to),
      where: document.where(at),
    }));
  });

  const environment = environmentOf(name, fields, declaration);
  const provider =
    typeof environment?.value === 'string' && environment.value.startsWith(':')
      ? parseReferences(environment.value, environment.path, templates)
      : [];
  const references = [
    ...own.flatMap((dimension) => ('from' in dimension ? [dimension.from] : [])),
    ...[...inputs.values(), ...prompts.values()].flat(),
    ...gathers.values(),
    ...conditions.map((condition) => condition.from),
    ...provider,
  ];
  const needs = references.filter((reference) => reference.targetName !== undefined);
  for (const { targetName = '', where } of needs) {
    if (!declaration.targets.has(targetName)) {
      document.report(
        where,
        `there is no target "${targetName}"`,
        suggest(targetName, declaration.targets.keys()),
      );
    }
  }
  return {
    name,
    path,
    fields,
    templates,
    own,
    inputs,
    inputOptions,
    runnerField,
    versioned,
    prompts,
    gathers,
    conditions,
    copies,
    needs,
    environment,
  };
}

function environmentOf(
  name: string,
  fields: TargetDeclaration,
  { environment }: Declaration,
): UnresolvedTarget['environment'] {
  const value = fields.environment ?? (environment === `:${name}` ? undefined : environment);
  if (value === undefined || value === 'none') return undefined;
  return {
    value,
    path: fields.environment === undefined ? ['environment'] : ['targets', name, 'environment'],
  };
}

function parseDimension(
  name: string,
  each: EachDeclaration,
  path: Path,
  templates: Templates,
): UnresolvedDimension | undefined {
  const { document } = templates;
  const where = document.where(path, 'key');
  const refuse = (message: string, fix: string): undefined =>
    void document.report(document.where(path), message, fix);
  const files = (patterns: string | readonly string[], at: Path): UnresolvedDimension | undefined => {
    const references = parseReferences(patterns, at, templates);
    const [from, ...others] = references.filter((reference) => !reference.negated);
    if (!from || others.length > 0)
      return refuse('a dimension takes one glob', 'Join alternatives with braces, as in "*.{csv,tsv}".');
    const without = references.filter((reference) => reference.negated).map((reference) => reference.path);
    return { name, where, kind: 'files', from, without };
  };

  const variable =
    typeof each === 'string' ? soleLookup(templates.parse(each, path, ['each']))?.value : undefined;
  if (isList(variable) || isList(each)) {
    const values = isList(variable) ? variable : [templates.fill(each, path)].flat();
    if (values.length === 0) return refuse(`the dimension "${name}" is empty`, 'Give it at least one value.');
    // Exclusions make a list into a glob: nobody fans out over a value that starts with "!".
    const texts = values.filter((value) => typeof value === 'string');
    if (
      texts.length === values.length &&
      isGlob(texts[0] ?? '') &&
      texts.some((text) => text.startsWith('!'))
    )
      return files(texts, path);
    return { name, where, kind: 'list', values };
  }
  if (typeof each === 'string') return files(each, path);
  if (isRecord(each) && each.files !== undefined && each.rows === undefined)
    return files(each.files, [...path, 'files']);
  const [from] = each.files === undefined ? parseReferences(each.rows, [...path, 'rows'], templates) : [];
  if (!from)
    return refuse(
      `the dimension "${name}" needs either "files" or "rows"`,
      'Write { files: ":target/*.csv" } or { rows: table.csv, id: name }.',
    );
  return { name, where, kind: 'rows', from, id: each.id ?? 'id' };
}

function parseRepeat(count: number, path: Path, { document }: Templates): UnresolvedDimension {
  const valid = count >= 1 && count <= LIMITS.stepsPerTarget;
  if (!valid)
    document.report(document.where(path), `"repeat" must be from 1 to ${LIMITS.stepsPerTarget}, the limit`);
  const values = Array.from({ length: valid ? count : 1 }, (_, index) => index + 1);
  return { name: 'repeat', where: document.where(path, 'key'), kind: 'repeat', values };
}

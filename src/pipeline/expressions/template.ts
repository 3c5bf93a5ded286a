// `${{ … }}`: parsing it, and writing values in its place. It looks things up and evaluates nothing.

import type { Value } from '../../api/value.js';
import { isList, isRecord } from '../../api/value.js';
import type { Where } from '../../errors.js';
import { PipelineError } from '../../errors.js';
import { suggest } from '../../text/suggest.js';
import type { Document, Path } from '../file/document.js';

const SCOPES = ['vars', 'each', 'in', 'index', 'with'] as const;
export type Scope = (typeof SCOPES)[number];

export interface Lookup {
  readonly scope: Scope;
  readonly name: string;
  readonly fields: readonly string[];
  /** Known already, for `vars`. */
  readonly value?: Value;
  readonly where: Where;
}

export type Template = readonly (string | Lookup)[];

/** A value in which strings are templates. */
export type ValueTemplate =
  | { readonly text: Template }
  | { readonly list: readonly ValueTemplate[] }
  | { readonly record: Readonly<Record<string, ValueTemplate>> }
  | { readonly constant: Value };

export type Resolver = (lookup: Lookup) => Value;

/** Parses the strings of one document, and keeps every lookup for checking later. */
export class Templates {
  readonly lookups: Lookup[] = [];

  constructor(
    readonly document: Document,
    readonly vars: Readonly<Record<string, Value>>,
  ) {}

  /** `vars` may be used anywhere; other scopes only if they are `allowed`. */
  parse(text: string, path: Path, allowed: readonly Scope[]): Template {
    const parts: (string | Lookup)[] = [];
    let rest = text;
    for (let start = rest.indexOf('${{'); start >= 0; start = rest.indexOf('${{')) {
      const end = rest.indexOf('}}', start);
      if (end < 0) {
        this.document.report(
          this.document.whereIn(path, rest.slice(start, start + 12)),
          '${{ is never closed',
          'End it with }}.',
        );
        break;
      }
      if (start > 0) parts.push(rest.slice(0, start));
      const lookup = this.lookup(rest.slice(start, end + 2), path, allowed);
      if (lookup) parts.push(lookup);
      rest = rest.slice(end + 2);
    }
    return rest === '' ? parts : [...parts, rest];
  }

  parseValue(value: Value, path: Path, allowed: readonly Scope[]): ValueTemplate {
    if (typeof value === 'string') return { text: this.parse(value, path, allowed) };
    if (isList(value))
      return { list: value.map((item, index) => this.parseValue(item, [...path, index], allowed)) };
    if (!isRecord(value)) return { constant: value };
    const fields = Object.entries(value).map(([key, item]) => [
      key,
      this.parseValue(item, [...path, key], allowed),
    ]);
    return { record: Object.fromEntries(fields) };
  }

  /** The value with its `vars` written in, for fields that are the same for every item. */
  fill(value: Value, path: Path): Value {
    try {
      return renderValue(this.parseValue(value, path, []), () => null);
    } catch (error) {
      if (!(error instanceof PipelineError)) throw error;
      this.document.problems.push(...error.problems);
      return null;
    }
  }

  private lookup(source: string, path: Path, allowed: readonly Scope[]): Lookup | undefined {
    const where = this.document.whereIn(path, source);
    const refuse = (message: string, fix: string): undefined =>
      void this.document.report(where, message, fix);
    const inner = source.slice(3, -2).trim();
    const [first = '', name, ...fields] = inner.split('.');
    if (!name || !/^[\p{L}\p{N}_-]+$/u.test(name) || fields.some((field) => /^$|[|&=!<>]/.test(field))) {
      return refuse(
        `${source} is not a lookup`,
        'It can only name a value, as in ${{ vars.seed }} or ${{ each.table }}.',
      );
    }
    const scope = SCOPES.find((each) => each === first);
    if (!scope) {
      const shell = first === 'env' || first === 'secrets';
      return refuse(
        `there is no "${first}" to look in`,
        shell ? `Declare it under \`${first}\`, and write $${name}.` : suggest(first, ['vars', ...allowed]),
      );
    }
    if (scope !== 'vars' && !allowed.includes(scope)) {
      return refuse(
        `"${scope}" cannot be used here`,
        `Here you can use: ${['vars', ...allowed].join(', ')}.`,
      );
    }
    const lookup: Lookup = { scope, name, fields, where };
    if (scope !== 'vars') {
      this.lookups.push(lookup);
      return lookup;
    }
    let value: Value = this.vars;
    for (const field of [name, ...fields]) {
      const inside = fieldOf(value, field);
      if (inside === undefined)
        return refuse(`there is no variable "${inner}"`, suggest(field, Object.keys(value ?? {})));
      value = inside;
    }
    if (value === null && path[0] !== 'vars') {
      return refuse(`${inner} has no value`, `Give it one, here or with --set ${inner}=VALUE.`);
    }
    return { ...lookup, value };
  }
}

export function fieldOf(value: Value | undefined, field: string): Value | undefined {
  if (isList(value)) return /^\d+$/.test(field) ? value[Number(field)] : undefined;
  return isRecord(value) && Object.hasOwn(value, field) ? value[field] : undefined;
}

export function textOf(value: Value): string {
  if (typeof value === 'string') return value;
  return value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function lookedUp(lookup: Lookup, resolve: Resolver): Value {
  return lookup.value === undefined ? resolve(lookup) : lookup.value;
}

/** The lookup that is the whole of a template, if there is one. */
export function soleLookup(template: Template): Lookup | undefined {
  const [first] = template;
  return template.length === 1 && typeof first === 'object' ? first : undefined;
}

export function isConstant(template: Template): boolean {
  return template.every((part) => typeof part === 'string' || part.scope === 'vars');
}

const LONGEST_TEXT = 1 << 20;

/** `escaped` is applied to values other than `vars`. */
export function renderText(
  template: Template,
  resolve: Resolver,
  escaped?: (text: string) => string,
): string {
  let text = '';
  for (const part of template) {
    if (typeof part === 'string') {
      text += part;
      continue;
    }
    const value = textOf(lookedUp(part, resolve));
    text += escaped && part.scope !== 'vars' ? escaped(value) : value;
    if (text.length > LONGEST_TEXT) {
      throw new PipelineError([{ message: 'this text grows past 1 MiB, the limit', place: part.where() }]);
    }
  }
  return text;
}

/** A string that is one lookup and nothing else gives that value, of whatever type. */
export function renderValue(template: ValueTemplate, resolve: Resolver): Value {
  if ('constant' in template) return template.constant;
  if ('list' in template) return template.list.map((item) => renderValue(item, resolve));
  if ('record' in template) {
    return Object.fromEntries(
      Object.entries(template.record).map(([key, item]) => [key, renderValue(item, resolve)]),
    );
  }
  const sole = soleLookup(template.text);
  return sole ? lookedUp(sole, resolve) : renderText(template.text, resolve);
}

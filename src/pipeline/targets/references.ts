// Reading `data/*.csv`, `:target/file`, `!left-out`, `optional?` and `{ path, version }`.

import type { Strings } from '../../api/pipeline.js';
import { isList, type Value } from '../../api/value.js';
import type { Where } from '../../errors.js';
import { suggest } from '../../text/suggest.js';
import {
  fieldOf,
  isConstant,
  renderText,
  soleLookup,
  type Template,
  type Templates,
  textOf,
} from '../expressions/template.js';
import { listOf } from '../file/declaration.js';
import type { Path } from '../file/document.js';
import { isGlob, leavesFolder, matcher, normalisePath, unescapeGlob } from '../glob.js';
import type { Output, Reference, Target, VersionedInput } from '../model.js';

/** A reference whose target is still only a name. */
export interface UnresolvedReference {
  readonly targetName: string | undefined;
  readonly path: Template;
  readonly keys?: Template | undefined;
  readonly optional: boolean;
  readonly negated: boolean;
  readonly where: Where;
}

/** A variable that holds a list stands for all of its entries. */
export function parseReferences(
  value: Strings | undefined,
  path: Path,
  templates: Templates,
): UnresolvedReference[] {
  return listOf(value).flatMap((text, index) => {
    const at = typeof value === 'string' ? path : [...path, index];
    const template = templates.parse(text, at, ['each', 'with']);
    const whole = soleLookup(template)?.value;
    const entries = isList(whole) ? whole.map((entry): Template => [textOf(entry)]) : [template];
    const where = templates.document.where(at);
    if (text === '')
      templates.document.report(where, 'this path is empty', 'Write "." for the whole folder.');
    return entries.map((entry) => parseReference(entry, where));
  });
}

export function parseReference(template: Template, where: Where): UnresolvedReference {
  const parts: Template[number][] = [];
  for (const part of template) {
    const next = typeof part === 'object' && part.value !== undefined ? textOf(part.value) : part;
    const last = parts.at(-1);
    if (typeof next === 'string' && typeof last === 'string') parts[parts.length - 1] = last + next;
    else parts.push(next);
  }
  const take = (position: number, pattern: RegExp): RegExpExecArray | undefined => {
    const part = parts[position];
    const match = typeof part === 'string' ? pattern.exec(part) : null;
    if (match && typeof part === 'string') parts[position] = part.replace(pattern, '');
    return match ?? undefined;
  };
  const optional = take(parts.length - 1, /\?$/) !== undefined;
  const negated = take(0, /^!/) !== undefined;
  const targetName = take(0, /^:([^/]*)\/?/)?.[1];
  return { targetName, path: parts.filter((part) => part !== ''), optional, negated, where };
}

/** Undefined if it is an ordinary input after all: its version is empty, or its path names a target. */
export function parseVersioned(
  name: string,
  written: { readonly path: string; readonly version: Value },
  at: Path,
  templates: Templates,
): VersionedInput | undefined {
  const text = textOf(written.version);
  const variable = /^\$\{\{\s*vars\.([^\s}]+)\s*\}\}$/.exec(text)?.[1];
  if (variable?.split('.').reduce<Value | undefined>(fieldOf, templates.vars) === null) return undefined;
  const version = templates.parse(text, [...at, 'version'], ['each']);
  if (constantText(version) === '') return undefined;
  const path = templates.parse(textOf(written.path), [...at, 'path'], ['each']);
  return renderText(path, () => 'x').startsWith(':') ? undefined : { name, path, version };
}

/** Takes `train` from `params.yaml#train`. */
export function withKeys(reference: UnresolvedReference): UnresolvedReference {
  const { path } = reference;
  // The file's name may be a lookup, as in `${{ each.config }}#train`.
  const isMarked = (part: Template[number], at: number): boolean =>
    typeof part === 'string' &&
    (/\.(ya?ml|json|toml)#/i.test(part) || (at === 1 && /^#[^./]+(\.\w+)*$/.test(part)));
  const at = path.findLastIndex(isMarked);
  const [file = '', keys = ''] = at < 0 ? [] : String(path[at]).split(/#(?!.*#)/);
  if (at < 0 || keys.includes('/')) return reference;
  return {
    ...reference,
    path: [...path.slice(0, at), ...(file ? [file] : [])],
    keys: [keys, ...path.slice(at + 1)],
  };
}

export function constantText(template: Template): string | undefined {
  return isConstant(template) ? renderText(template, () => null) : undefined;
}

export function parseOutputs(value: Strings | undefined, path: Path, templates: Templates): Output[] {
  return parseReferences(value, path, templates).map(({ targetName, path, optional, negated, where }) => {
    const text = normalisePath(renderText(path, () => 'x'));
    if (targetName !== undefined || negated) {
      templates.document.report(
        where,
        'an output cannot start with ":" or "!"',
        'Name a file, folder or glob that the step leaves.',
      );
    } else if (leavesFolder(text) || text.startsWith('~/')) {
      templates.document.report(
        where,
        `the output "${text}" leaves the step's folder`,
        'Write it inside; cmbuild puts it under outputs/.',
      );
    }
    return { path, optional, where };
  });
}

/** Points a reference at its target, and checks that the target can give what is asked of it. */
export function link(
  written: UnresolvedReference,
  target: Target | undefined,
  templates: Templates,
): Reference {
  const { path, keys, optional, where } = written;
  const wanted = normalisePath(constantText(path) ?? '');
  const declared = target?.out.map((output) => constantText(output.path));
  if (target && leavesFolder(wanted)) {
    templates.document.report(
      where,
      `"${wanted}" leaves the result of "${target.name}"`,
      'Name a file within it.',
    );
  } else if (target && wanted !== '' && !isGlob(wanted) && declared?.every((text) => text !== undefined)) {
    if (!declared.some((text) => mayGive(normalisePath(text), unescapeGlob(wanted)))) {
      templates.document.report(
        where,
        `"${target.name}" has no output "${wanted}"`,
        suggest(wanted, declared),
      );
    }
  }
  return { target, path, keys, optional, where };
}

function mayGive(output: string, wanted: string): boolean {
  if (output === '' || `${wanted}/`.startsWith(`${output}/`) || output.startsWith(`${wanted}/`)) return true;
  return isGlob(output) && (output.includes('/') || output.includes('**') || matcher(output)(wanted));
}

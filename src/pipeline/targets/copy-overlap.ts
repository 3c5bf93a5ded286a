// Whether one target's input pattern can match another's `copy_to` destination, before any item is known.

import { posix } from 'node:path';
import type { Value } from '../../api/value.js';
import { escapeRegExp } from '../../text/escape-regexp.js';
import { type Template, textOf } from '../expressions/template.js';
import { escapeGlob, matcher, normalisePath, unescapeGlob } from '../glob.js';

/** In a path, stands for the text of an item that is not known yet. */
export const ANY = '\0';
const MOST_FORMS = 32;

/** The values of the dimensions that are lists, by name. */
export type Lists = ReadonlyMap<string, readonly Value[]>;

/** Every text that a template can expand to. */
export function expansionsOf(template: Template, lists: Lists, isPattern: boolean): string[] {
  let forms = [''];
  for (const part of template) {
    if (typeof part === 'string' || part.value !== undefined) {
      forms = forms.map((form) => form + (typeof part === 'string' ? part : textOf(part.value ?? null)));
      continue;
    }
    const values = (part.scope === 'each' && part.fields.length === 0 && lists.get(part.name)) || [];
    const known =
      values.length > 0 &&
      values.length * forms.length <= MOST_FORMS &&
      values.every((each) => typeof each !== 'object');
    const texts = known ? values.map((each) => (isPattern ? escapeGlob(textOf(each)) : textOf(each))) : [ANY];
    forms = forms.flatMap((form) => texts.map((text) => form + text));
  }
  return forms;
}

/** The files or folders that a copy of `from` makes. A file goes into a destination that ends in a slash. */
export function destinationsOf(from: string, to: string): string[] {
  if (!to.endsWith('/')) return [to];
  const name = posix.basename(normalisePath(from));
  return hasExtension(name) ? [to + name] : [to + name, to];
}

export function hasExtension(name: string): boolean {
  return /.\.[a-z]\w{0,7}$/i.test(name);
}

/** Both are absolute. A pattern that names a folder names all that is in it. */
export function overlaps(pattern: string, destination: string): boolean {
  const wanted = pattern.replace(/[^/]*\{[^}]*\/[^}]*\}[^/]*/g, '**').split('/');
  const written = destination.split('/');
  const meet = (at: number, on: number): boolean => {
    const [part, name] = [wanted[at], written[on]];
    if (part === undefined) return name === undefined || !hasExtension(wanted[at - 1] ?? '');
    if (part === '**')
      return (
        meet(at + 1, on) ||
        (name !== undefined && meet(at, on + 1)) ||
        (name === undefined && !hasExtension(written[on - 1] ?? ''))
      );
    if (name === undefined) return !hasExtension(written[on - 1] ?? '');
    return mayMatch(part, name) && meet(at + 1, on + 1);
  };
  return meet(0, 0);
}

/** Whether a path is the destination, or lies in it. */
export function isWithin(path: string, destination: string): boolean {
  if (!destination.includes(ANY)) return `${path}/`.startsWith(`${destination}/`);
  const pieces = destination.split(ANY).map(escapeRegExp);
  return new RegExp(`^${pieces.join('.*')}(/|$)`, 's').test(path);
}

function mayMatch(part: string, name: string): boolean {
  const isWild = /[*?[{\0]/.test(part);
  if (!name.includes(ANY))
    return unescapeGlob(part) === name || (isWild && matcher(part.replaceAll(ANY, '*'), true)(name));
  if (!isWild) return isWithin(unescapeGlob(part), name);
  const ends = (pieces: string[]): [string, string] => [pieces[0] ?? '', pieces.at(-1) ?? ''];
  const [[a, b], [c, d]] = [ends(part.split(/[*?\0]|\[.*\]|\{.*\}/)), ends(name.split(ANY))];
  return (a.startsWith(c) || c.startsWith(a)) && (b.endsWith(d) || d.endsWith(b));
}

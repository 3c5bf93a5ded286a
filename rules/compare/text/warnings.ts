// Separates Python's warnings from the other text on stderr, and knows those that mean a wrong value.

import { printable } from '../../../src/index.js';

export interface Warning {
  readonly category: string;
  /** Without the file, the line number and the line of code. */
  readonly message: string;
  /** The notebook's own code issued it, so that its text may hold a result. */
  readonly isOwn: boolean;
}

const BEFORE_WARNING = /^(?=\S[^\n]{0,400}?:\d+: \w+: )/m;
const START = /^(\S[^\n]{0,400}?):\d+: (\w*Warning|ChainedAssignmentError): /;
/** A message, and the line of code that Python quotes below it. */
const BODY = /^(.*(?:(?:\n.*){0,30}?(?=\n {2}\S))?)(\n {2}\S.*)?/;
const DEPRECATION = /Deprecat|^(Future|Syntax|Pandas\d+)Warning$/;
const WRONG_VALUE: readonly (readonly [RegExp, meaning: string])[] = [
  [/^ChainedAssignmentError/, 'chained assignment'],
  [/overflow encountered/, 'overflow'],
  [/invalid value encountered in cast|^ComplexWarning/, 'invalid cast'],
];

export function splitWarnings(stderr: string): { warnings: Warning[]; rest: string } {
  const warnings: Warning[] = [];
  const parts = stderr.split(BEFORE_WARNING).map((part) => {
    const [start, file = '', category = ''] = START.exec(part) ?? [];
    if (!start) return part;
    const body = printable(part.slice(start.length));
    const [all = '', message = '', line = ''] = BODY.exec(body) ?? [];
    const isOwn = /\bwarn\(/.test(line) && !/-packages\/|\/lib\/python/.test(file);
    warnings.push({ category, message: message.trim(), isOwn });
    return body.slice(all.length);
  });
  return { warnings, rest: parts.join('') };
}

export function isDeprecation({ category }: Warning): boolean {
  return DEPRECATION.test(category);
}

export function warningText({ category, message }: Warning): string {
  return `${category}: ${message}`;
}

/** In a word or two. Undefined for a warning that does not mean a wrong value. */
export function wrongValueMeant(warning: Warning): string | undefined {
  return WRONG_VALUE.find(([pattern]) => pattern.test(warningText(warning)))?.[1];
}

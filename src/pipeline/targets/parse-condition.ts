// Reading an `if` or an `unless`: a value, or a file and perhaps a field in it.

import { isList } from '../../api/value.js';
import { soleLookup, type Templates } from '../expressions/template.js';
import { truthOfWord } from '../expressions/truth-values.js';
import type { Path } from '../file/document.js';
import { constantText, parseReference, type UnresolvedReference } from './references.js';

export interface WrittenCondition {
  /** The file, or else the value. */
  readonly from: UnresolvedReference;
  readonly isFile: boolean;
  readonly field: readonly string[];
}

const OPERATOR = /^\s*(!|not\s)|[=!]=|[<>]|&&|\|\||\s(=|and|or)\s/;

export function parseCondition(text: string, path: Path, templates: Templates): WrittenCondition {
  const { document } = templates;
  const where = document.where(path);
  const [source = '', pointer] = text.split('#');
  const template = templates.parse(source, path, ['each', 'with']);
  const literal = template.map((part) => (typeof part === 'string' ? part : '')).join('');
  if (source === '') document.report(where, 'this condition is empty', 'Give a value, or name a file.');
  if (OPERATOR.test(literal + (pointer ?? '')))
    document.report(
      where,
      'a condition cannot compare, combine or negate values',
      'Put true or false in a variable, a column or a file. `unless` is the opposite of `if`.',
    );

  const whole = soleLookup(template)?.value;
  const from = parseReference(isList(whole) ? [String(whole.length > 0)] : template, where);
  // Other text would be true for every item, so it can only be meant as a path.
  const word = literal.trim().replace(/\?$/, '');
  const isWord = truthOfWord(word) !== undefined || !Number.isNaN(Number(word));
  const isPath = template.length > 1 ? word !== '' : !isWord;
  const isFile =
    isPath ||
    from.targetName !== undefined ||
    pointer !== undefined ||
    /\.json$/.test(constantText(from.path) ?? '');
  return { from, isFile, field: pointer?.split('.') ?? [] };
}

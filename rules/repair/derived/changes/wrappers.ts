// Reads the body of a deprecated function. Many only warn and call their successor, and that call says
// exactly what to write in their place.

import { argumentsOf, isVariable, parsePython, type Syntax } from '../../../python/index.js';
import { keywordOf } from '../../syntax/pattern.js';
import type { Definition, Parameter } from '../releases/outline.js';

export interface Body {
  /** The code that warns whenever the function is called. */
  readonly warnings: string;
  /** Full or relative names, by the variable that an import in the body gives them. */
  readonly imports: ReadonlyMap<string, string>;
  /** If it does nothing else, the expression that it returns. */
  readonly result: Syntax | undefined;
}

export function bodyOf({ kind, text }: Definition): Body {
  const tree = kind === 'function' ? parsePython(/^\s/.test(text) ? `class C:\n${text}` : text) : undefined;
  const statements = tree?.all('function_definition')[0]?.child('body')?.parts ?? [];
  const imports = new Map<string, string>();
  const warnings: string[] = [];
  const work = statements.filter((statement, index) => {
    const [first] = statement.parts;
    if (statement.type === 'import_from_statement')
      for (const name of statement.children.filter(({ role }) => role === 'name')) {
        const module = statement.child('module_name')?.text.replace(/\w$/, '$&.');
        imports.set((name.child('alias') ?? name).text, module + (name.child('name') ?? name).text);
      }
    if (/^(import|pass)/.test(statement.type) || (index === 0 && first?.type === 'string')) return false;
    const isWarning =
      statement.type === 'raise_statement' ||
      (first?.type === 'call' && /warn|deprecat/i.test(first.child('function')?.text ?? '')) ||
      (first?.type === 'assignment' &&
        /^_?(msg|message|\w*warn\w*|\w*depr\w*|\w+_(msg|message))\b/i.test(first.text));
    if (isWarning) warnings.push(statement.text);
    return !isWarning;
  });
  const [only] = work.length === 1 ? work : [];
  const [value] = only && /^(return|expression)_statement$/.test(only.type) ? only.parts : [];
  return { warnings: warnings.join('\n'), imports, result: value?.type === 'assignment' ? undefined : value };
}

export function isProperty(found: Definition | undefined): boolean {
  return found?.decorators.some((each) => /^@[\w.]*(property|cache_readonly)/.test(each)) ?? false;
}

/** The parameters that a caller gives, which leaves out a method's `self`. */
export function callerParameters({ owner, decorators, parameters }: Definition): readonly Parameter[] {
  const isBound = owner && !decorators.includes('@staticmethod') && parameters[0]?.kind === 'positional';
  return parameters.slice(isBound ? 1 : 0);
}

/** Whether a call hands on every parameter as it is, to a function that would take them in the same way. */
export function passesThrough(
  call: Syntax,
  own: readonly Parameter[],
  theirs?: readonly Parameter[],
): boolean {
  const given = argumentsOf(call);
  return (
    given.length === own.length &&
    own.every(({ name, kind, default: value }, index) => {
      if (kind === '*' || kind === '**') return given.some(({ text }) => text === kind + name);
      const isGiven =
        given[index]?.text === name ||
        given.some((each) => keywordOf(each) === name && each.child('value')?.text === name);
      const other = kind === 'positional' ? theirs?.[index] : theirs?.find((each) => each.name === name);
      const isAlike = value === undefined || (other?.name === name && other.default === value);
      return isGiven && (theirs === undefined || isAlike);
    })
  );
}

/**
 * The result with other code for each variable. Undefined if `codeFor` has none for one. A keyword or starred
 * argument for which it gives '' is left out.
 */
export function substituted(
  node: Syntax,
  codeFor: (variable: Syntax) => string | undefined,
): string | undefined {
  if (/^(lambda|\w+_comprehension|generator_expression|interpolation)$/.test(node.type)) return undefined;
  if (isVariable(node)) return codeFor(node);
  if (node.children.length === 0 || (node.type === 'string' && node.all('interpolation').length === 0))
    return node.text;
  const isList = node.type === 'argument_list';
  const parts = (isList ? node.parts : node.children).map((child) => substituted(child, codeFor));
  if (parts.includes(undefined)) return undefined;
  if (isList) return `(${parts.filter(Boolean).join(', ')})`;
  if (parts.includes('')) return /^(keyword_argument|\w+_splat)$/.test(node.type) ? '' : undefined;
  const isSpaced = (child: Syntax, index: number): boolean =>
    child.start > (node.children[index - 1] ?? child).end;
  return node.children.map((child, index) => (isSpaced(child, index) ? ' ' : '') + parts[index]).join('');
}

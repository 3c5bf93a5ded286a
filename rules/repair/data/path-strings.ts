// The strings in the code from which a path is built.

import { isBinding, type Syntax } from '../../python/index.js';
import type { CellNode, Code } from '../syntax/code.js';
import { withSlashes } from './path-text.js';

/** A stretch of a string literal that has no placeholder in it. */
export interface Piece extends CellNode {
  readonly start: number;
  readonly end: number;
  /** Its value, with slashes. */
  readonly path: string;
  readonly hasBackslash: boolean;
  /** Nothing comes before it in its string. */
  readonly isFirst: boolean;
}

const BETWEEN_PLACEHOLDERS = /(?:\{[^{}]*\}|%(?:\(\w+\))?[\d.]*[sdifr])|((?:[^{%]|%(?![\d.(]*[sdifr]))+)/g;
const MAX_DEFINITIONS = 200;

export function piecesOf({ cell, node }: CellNode): Piece[] {
  const opening = node.children[0];
  const isRaw = /r/i.test(opening?.text ?? '');
  return node.children
    .filter(({ type }) => type === 'string_content')
    .flatMap((content) =>
      [...content.text.matchAll(BETWEEN_PLACEHOLDERS)].flatMap(({ 1: text, index }) => {
        if (text === undefined) return [];
        // An escape such as a tab stands for no path, so any other character will do for it.
        const value = isRaw ? text : text.replace(/\\(.)/gs, (all, next) => unescaped(all, next));
        const start = content.start + index;
        return {
          cell,
          node,
          start,
          end: start + text.length,
          path: withSlashes(value),
          hasBackslash: value.includes('\\'),
          isFirst: start === opening?.end,
        };
      }),
    );
}

function unescaped(sequence: string, letter: string): string {
  return /['"\\]/.test(letter) ? letter : /[abfnrtv0-7x\n]/.test(letter) ? '\0' : sequence;
}

/** The strings in these expressions, and in whatever gives a value to their variables. */
export function stringsBehind(code: Code, expressions: readonly CellNode[]): CellNode[] {
  const reached = [...expressions];
  const followed = new Set<string>();
  const definitions = code.all('assignment', 'for_statement', 'for_in_clause', 'default_parameter');
  for (const { node } of reached) {
    if (reached.length > MAX_DEFINITIONS) break;
    for (const { text: name } of node.all('identifier')) {
      if (followed.has(name)) continue;
      followed.add(name);
      for (const { cell, node: definition } of definitions) {
        const value = definition.child('right') ?? definition.child('value');
        if (value && defines(definition, name)) reached.push({ cell, node: value });
      }
    }
  }
  const strings = reached.flatMap(({ cell, node }) =>
    node.all('string').map((string): [Syntax, CellNode] => [string, { cell, node: string }]),
  );
  return [...new Map(strings).values()];
}

function defines(definition: Syntax, name: string): boolean {
  const target = definition.child('left') ?? definition.child('name');
  return (
    target
      ?.all('identifier')
      .some((node) => node.text === name && (isBinding(node) || node.role === 'attribute')) ?? false
  );
}

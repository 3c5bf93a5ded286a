// What code imports, and whether it is Python 2.

import type { Node } from 'web-tree-sitter';
import { pythonParser } from './syntax-tree.js';

export interface CodeFacts {
  /** Dotted names. `from a import b` gives both `a` and `a.b`. */
  readonly imports: readonly string[];
  readonly python2: boolean;
}

/** Code with none of these has nothing to find, and most cells have none. */
const WORTH_PARSING = /import|\b(print|exec)\s+[^\s(=]|except[^:\n]*,/;
const NODE_TYPES = [
  'import_statement',
  'import_from_statement',
  'call',
  'print_statement',
  'exec_statement',
  'except_clause',
];

export async function readCode(code: string): Promise<CodeFacts> {
  if (!WORTH_PARSING.test(code)) return { imports: [], python2: false };
  const python = await pythonParser();
  const facts = { imports: [] as string[], python2: false };
  const scan = (text: string): boolean => {
    const tree = python.parse(text);
    if (!tree) return false;
    try {
      const types = /import_module|__import__/.test(text)
        ? NODE_TYPES
        : NODE_TYPES.filter((type) => type !== 'call');
      for (const node of tree.rootNode.descendantsOfType(types)) {
        if (!node || node.hasError) continue;
        facts.imports.push(...importsOf(node));
        facts.python2 ||= isPython2(node);
      }
      return !tree.rootNode.hasError;
    } finally {
      tree.delete();
    }
  };
  // One unclosed bracket can hide the rest of a cell, so a cell with a syntax error is also read line by line.
  if (!scan(code)) {
    const outsideStrings = code.replace(/("""|''')[\s\S]*?\1/g, '');
    for (const [line] of outsideStrings.matchAll(/^[ \t]*(?:import|from)[ \t].*/gm))
      scan(line.trim().replace(/\(.*|,?\s*\\$/, (rest) => (rest.startsWith('(') ? '*' : '')));
  }
  return facts;
}

function importsOf(node: Node): string[] {
  const names = (): string[] =>
    node
      .childrenForFieldName('name')
      .flatMap((name) => (name?.childForFieldName('name') ?? name)?.text.replace(/[\s\\]/g, '') ?? []);
  if (node.type === 'import_statement') return names();
  if (node.type === 'import_from_statement') {
    const module = node.childForFieldName('module_name');
    return module?.type === 'dotted_name'
      ? [module.text, ...names().map((name) => `${module.text}.${name}`)]
      : [];
  }
  const dynamic =
    node.type === 'call' &&
    /^(?:__import__|(?:importlib\.)?import_module)\(\s*['"](\w[\w.]*)['"]\s*[,)]/.exec(node.text)?.[1];
  return dynamic ? [dynamic] : [];
}

function isPython2(node: Node): boolean {
  if (node.type === 'except_clause') return node.children.some((child) => child?.type === ',');
  return (node.type === 'print_statement' || node.type === 'exec_statement') && !/^\w+\s*\(/.test(node.text);
}

// The definitions in a Python module, read without running it. Function bodies stay text, so that a large
// library can be read quickly.

import type { Node, Parser } from 'web-tree-sitter';
import { type Shortened, withoutBodies } from './function-bodies.js';

export interface Parameter {
  readonly name: string;
  readonly kind: 'positional' | 'keyword' | '*' | '**';
  /** As Python code. */
  readonly default?: string | undefined;
}

export interface Definition {
  readonly kind: 'module' | 'class' | 'function' | 'value' | 'import';
  readonly name: string;
  readonly module: string;
  /** The class that it is a member of. */
  readonly owner: Definition | undefined;
  /** From the start of its first line, decorators included. */
  readonly text: string;
  readonly decorators: readonly string[];
  readonly docstring: string;
  readonly parameters: readonly Parameter[];
  /** A class's bases as written, or the modules from which a module imports `*`. */
  readonly bases: string[];
  /** The code that is assigned, or the full name that is imported. */
  readonly value: string;
  readonly members: Map<string, Definition>;
}

const NESTING = /^(if_statement|try_statement|with_statement|block|\w+_clause)$/;

/** `isPackage` says that the text is an `__init__.py`, which matters for relative imports. */
export function outlineOf(parser: Parser, module: string, text: string, isPackage: boolean): Definition {
  const source = withoutBodies(text);
  const tree = parser.parse(source.text);
  const root = definition('module', module, module, { text, docstring: docstringOf(text) });
  try {
    if (tree) addMembers(root, tree.rootNode, source, isPackage ? module : parentOf(module));
  } finally {
    tree?.delete();
  }
  return root;
}

export function definition(
  kind: Definition['kind'],
  name: string,
  module: string,
  fields: Partial<Definition>,
): Definition {
  const empty = { owner: undefined, text: '', decorators: [], docstring: '', parameters: [], value: '' };
  return { kind, name, module, ...empty, bases: [], members: new Map(), ...fields };
}

export function parentOf(name: string): string {
  return name.slice(0, Math.max(0, name.lastIndexOf('.')));
}

export function lastPartOf(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

/** The module that `from WRITTEN import …` means within a package. */
export function absoluteModule(written: string, within: string): string {
  const dots = /^\.*/.exec(written)?.[0].length ?? 0;
  if (dots === 0) return written;
  const parts = within.split('.');
  return [...parts.slice(0, parts.length - dots + 1), written.slice(dots)].filter(Boolean).join('.');
}

function addMembers(
  scope: Definition,
  block: Node,
  source: Shortened,
  within: string,
  fallback = false,
): void {
  const owner = scope.kind === 'class' ? scope : undefined;
  for (const statement of block.namedChildren) {
    const { type } = statement;
    const add = (kind: Definition['kind'], name: string, fields: Partial<Definition>): Definition => {
      const start = source.text.lastIndexOf('\n', statement.startIndex) + 1;
      const text = source.restored(source.text.slice(start, statement.endIndex));
      const made = definition(kind, name, scope.module, { owner, text, ...fields });
      const isAccessor = made.decorators.some((each) => /\.(setter|deleter)$/.test(each));
      if (!scope.members.has(name) || !(fallback || isAccessor)) scope.members.set(name, made);
      return made;
    };
    if (NESTING.test(type)) {
      addMembers(scope, statement, source, within, fallback || type === 'except_clause');
    } else if (type.endsWith('_definition')) {
      const node = statement.childForFieldName('definition') ?? statement;
      const body = node.childForFieldName('body');
      const made = add(node.type === 'class_definition' ? 'class' : 'function', field(node, 'name'), {
        decorators: statement.namedChildren.flatMap((each) => (each.type === 'decorator' ? each.text : [])),
        docstring: docstringOf(source.restored(body?.text ?? '')),
        parameters: parametersOf(node.childForFieldName('parameters')),
        bases: node.childForFieldName('superclasses')?.namedChildren.map(({ text }) => text) ?? [],
      });
      if (made.kind === 'class' && body) addMembers(made, body, source, within);
    } else if (type === 'expression_statement') {
      let node = statement.firstNamedChild;
      const names: string[] = [];
      for (; node?.type === 'assignment'; node = node.childForFieldName('right'))
        names.push(field(node, 'left'));
      for (const name of names) if (/^\w+$/.test(name)) add('value', name, { value: node?.text ?? '' });
    } else if (type === 'import_statement' || type === 'import_from_statement') {
      const from = absoluteModule(field(statement, 'module_name'), within);
      if (statement.lastNamedChild?.type === 'wildcard_import') scope.bases.push(from);
      for (const node of statement.childrenForFieldName('name')) {
        const [name, alias] = [field(node, 'name') || node.text, field(node, 'alias')];
        const bound = from || alias ? name : (name.split('.')[0] ?? name);
        add('import', alias || bound, { value: from ? `${from}.${bound}` : bound });
      }
    }
  }
}

function field(node: Node, name: string): string {
  return node.childForFieldName(name)?.text ?? '';
}

function docstringOf(body: string): string {
  return /^(?:\s|#[^\n]*\n)*([ru]?("""|'''|"|').*?\2)/is.exec(body)?.[1] ?? '';
}

function parametersOf(list: Node | null): Parameter[] {
  let kind: Parameter['kind'] = 'positional';
  return (list?.namedChildren ?? []).flatMap((node): Parameter | [] => {
    const [, stars, name = ''] = /^(\*{0,2})(\w*)/.exec(node.text) ?? [];
    if (stars === '*') kind = 'keyword';
    if (name === '') return [];
    if (stars === '*' || stars === '**') return { name, kind: stars };
    return { name, kind, default: node.childForFieldName('value')?.text };
  });
}

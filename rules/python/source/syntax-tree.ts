// Python syntax trees as plain objects. The parser is tree-sitter, which reads Python 2, Python 3 and broken code.

import { fileURLToPath } from 'node:url';
import type { Parser, TreeCursor } from 'web-tree-sitter';

let loading: Promise<Parser> | undefined;
let loaded: Parser | undefined;

export function pythonParser(): Promise<Parser> {
  loading ??= (async () => {
    const { Language, Parser } = await import('web-tree-sitter');
    await Parser.init();
    // scripts/build.js copies it from tree-sitter-python.
    const grammar = await Language.load(fileURLToPath(new URL('tree-sitter-python.wasm', import.meta.url)));
    loaded = new Parser().setLanguage(grammar);
    return loaded;
  })();
  return loading;
}

export class Syntax {
  /** Keywords and punctuation too, but no comments. */
  readonly children: Syntax[] = [];

  constructor(
    readonly source: string,
    readonly type: string,
    readonly start: number,
    readonly end: number,
    /** Its field name in its parent, such as `left` or `body`. */
    readonly role: string | null,
    readonly named: boolean,
    readonly parent: Syntax | undefined,
  ) {}

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** The children that are not keywords or punctuation. */
  get parts(): Syntax[] {
    return this.children.filter((child) => child.named);
  }

  child(role: string): Syntax | undefined {
    return this.children.find((child) => child.role === role);
  }

  /** This node and its descendants, in source order. With `types`, only those of these types. */
  all(...types: string[]): Syntax[] {
    const found: Syntax[] = [];
    const pending: Syntax[] = [this];
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (types.length === 0 || types.includes(node.type)) found.push(node);
      for (let index = node.children.length; index-- > 0; ) pending.push(node.children[index] ?? node);
    }
    return found;
  }

  /** From its parent up to the module. */
  get ancestors(): Syntax[] {
    const above: Syntax[] = [];
    for (let node = this.parent; node; node = node.parent) above.push(node);
    return above;
  }

  /** The innermost statement that it is, or is part of. */
  get statement(): Syntax {
    return [this, ...this.ancestors].find((node) => /^(block|module)$/.test(node.parent?.type ?? '')) ?? this;
  }

  /** Counted from 1. */
  get line(): number {
    return this.source.slice(0, this.start).split('\n').length;
  }

  /** The white space at the start of its first line. */
  get indent(): string {
    const start = this.start === 0 ? 0 : this.source.lastIndexOf('\n', this.start - 1) + 1;
    return /^[ \t]*/.exec(this.source.slice(start, this.start))?.[0] ?? '';
  }

  holds(other: Syntax): boolean {
    return this.start <= other.start && other.end <= this.end;
  }
}

/** Await `pythonParser` first. `masked` is parsed in place of `source`, and has the same length. */
export function parsePython(source: string, masked = source): Syntax {
  const tree = loaded?.parse(masked);
  if (!tree) throw new Error('the parser for Python is not loaded');
  const cursor = tree.walk();
  try {
    const root = nodeAt(cursor, source, undefined);
    for (let node: Syntax | undefined = root; node; ) {
      let parent: Syntax | undefined = node;
      if (!cursor.gotoFirstChild()) {
        parent = node.parent;
        while (parent && !cursor.gotoNextSibling()) {
          cursor.gotoParent();
          parent = parent.parent;
        }
      }
      node = parent && nodeAt(cursor, source, parent);
      if (node && node.type !== 'comment' && node.type !== 'line_continuation') parent?.children.push(node);
    }
    return root;
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function nodeAt(cursor: TreeCursor, source: string, parent: Syntax | undefined): Syntax {
  const type = cursor.nodeIsMissing ? 'ERROR' : cursor.nodeType;
  return new Syntax(
    source,
    type,
    cursor.startIndex,
    cursor.endIndex,
    cursor.currentFieldName,
    cursor.nodeIsNamed,
    parent,
  );
}

/** The text between a plain string's quotes; undefined for anything else. */
export function stringValue(node: Syntax): string | undefined {
  const [open, close] = [node.children[0], node.children.at(-1)];
  if (node.type !== 'string' || !open || !close || node.children.some(({ type }) => type === 'interpolation'))
    return undefined;
  return node.source.slice(open.end, close.start);
}

/** `a.b.c` as its three names; undefined if it is anything more than names and dots. */
export function dottedParts(node: Syntax): string[] | undefined {
  if (node.type === 'identifier') return [node.text];
  const object = node.type === 'attribute' ? node.child('object') : undefined;
  const above = object && dottedParts(object);
  return above && [...above, node.child('attribute')?.text ?? ''];
}

/** Whether an identifier names a variable, and not an attribute, a keyword argument or part of an import. */
export function isVariable(node: Syntax): boolean {
  const { type = '' } = node.parent ?? {};
  if (node.type !== 'identifier' || node.role === 'attribute') return false;
  return (
    type !== 'dotted_name' &&
    type !== 'aliased_import' &&
    !(type === 'keyword_argument' && node.role === 'name')
  );
}

const PATTERNS =
  /^(pattern_list|tuple_pattern|list_pattern|list_splat_pattern|dictionary_splat_pattern|typed_parameter)$/;

/** Whether an identifier is being given a value: assigned, defined, or made a parameter. */
export function isBinding(node: Syntax): boolean {
  const { type = '' } = node.parent ?? {};
  if (node.type !== 'identifier') return false;
  if (PATTERNS.test(type) || /^(parameters|lambda_parameters|as_pattern_target)$/.test(type)) return true;
  if (node.role === 'left')
    return /^(assignment|augmented_assignment|for_statement|for_in_clause)$/.test(type);
  return node.role === 'name' && type !== 'keyword_argument';
}

/** A call's arguments, in order. */
export function argumentsOf(call: Syntax): Syntax[] {
  const list = call.child('arguments');
  return list?.type === 'argument_list' ? list.parts : list ? [list] : [];
}

/** The last name of what a call calls: `fit` in `model.fit(x)`. */
export function calledName(call: Syntax): string {
  const callee = call.child('function');
  return (
    (callee?.type === 'attribute'
      ? callee.child('attribute')?.text
      : callee?.type === 'identifier' && callee.text) || ''
  );
}

/** An argument without its keyword. */
export function argumentValue(argument: Syntax): Syntax {
  return (argument.type === 'keyword_argument' && argument.child('value')) || argument;
}

/** The name that a keyword argument, a dictionary's pair, or `settings['name'] = …` gives its value. */
export function keyOf(holder: Syntax | undefined): string | undefined {
  if (holder?.type === 'keyword_argument') return holder.child('name')?.text;
  const key = holder?.child('key') ?? holder?.child('left')?.child('subscript');
  return key && stringValue(key);
}

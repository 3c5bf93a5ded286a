// A settings file as a tree, whatever its format.

export type Tree = Branch | Leaf;

export interface Branch {
  readonly isList: boolean;
  /** In the file's order. A list's entries are named by their positions. */
  readonly children: Map<string, Tree>;
  /** YAML's tag, and its keys as they were written. */
  readonly tag?: string | undefined;
  readonly keys?: ReadonlyMap<string, Leaf>;
}

export interface Leaf {
  /** In YAML and JSON its text, so that its spelling is kept. */
  readonly value: unknown;
  readonly isQuoted?: boolean;
  readonly tag?: string | undefined;
}

/** A value from the pipeline, where a number with a spelling of its own, such as 0.10, is text. */
export type Given = string | number | boolean | null | readonly Given[] | { readonly [name: string]: Given };

export interface Format {
  read(text: string): Tree;
  write(tree: Tree): string;
  /** Text that reads as a number is one, unless the value that it replaces is text. */
  valueFor(value: Given, old: Tree | undefined): Tree;
}

export const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;

export function isBranch(tree: Tree): tree is Branch {
  return 'children' in tree;
}

/** For a list or a map, with `convert` applied to each entry and to the one that it replaces. */
export function branchOf<T>(
  value: object,
  old: Tree | undefined,
  convert: (entry: T, old: Tree | undefined) => Tree,
): Branch {
  const before = old && isBranch(old) ? old.children : undefined;
  return {
    isList: Array.isArray(value),
    children: new Map(
      Object.entries(value).map(([name, entry]) => [name, convert(entry, before?.get(name))]),
    ),
  };
}

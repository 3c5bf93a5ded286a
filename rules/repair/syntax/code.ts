// A notebook's code as syntax trees, with its imports resolved. It is immutable: an edit gives a new `Code`.

import { maskMagics } from '../../notebook/index.js';
import { dottedParts, isBinding, isVariable, parsePython, Syntax } from '../../python/index.js';
import { type Setup, setupKey, UNCHANGED } from '../setup.js';

export interface Edit {
  /** Counted from 0, over all of the notebook's cells. */
  readonly cell: number;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export interface CellNode {
  readonly cell: number;
  readonly node: Syntax;
}

/** One name of an import statement. */
export interface Import extends CellNode {
  /** The variable that it makes, or `*`. */
  readonly local: string;
  /** What that variable stands for. After `import a.b`, `a` stands for `a`. */
  readonly bound: string;
  /** The full name that must exist for the import to succeed. */
  readonly imported: string;
}

export const TOO_DEEP = 'unread';
const MAX_DEPTH = 400;
const PYLAB = ['matplotlib.pyplot', 'numpy', 'numpy.random', 'numpy.linalg', 'matplotlib.mlab'];
const PYLAB_MODULES: Readonly<Record<string, string>> = {
  np: 'numpy',
  plt: 'matplotlib.pyplot',
  pyplot: 'matplotlib.pyplot',
  mlab: 'matplotlib.mlab',
};

export class Code {
  private readonly trees: (Syntax | undefined)[];
  private cachedNames:
    | { imports: Import[]; bindings: CellNode[]; defined: Set<string>; pylab: boolean }
    | undefined;

  /** One text for each cell, which is empty for a cell that is not code. */
  constructor(
    readonly cells: readonly string[],
    earlier?: Code,
    /** Where each cell stood in the saved notebook. One that was inserted has a negative number. */
    readonly origins: readonly number[] = earlier?.origins ?? cells.map((_text, cell) => cell),
    readonly setup: Setup = earlier?.setup ?? UNCHANGED,
    /** If this is one of the project's modules and not the notebook, its path. */
    readonly path: string | undefined = earlier?.path,
    /** For a module that the notebook writes, the origin of the cell that does. */
    readonly writtenBy: number | undefined = earlier?.writtenBy,
  ) {
    this.trees = cells.map((text, cell) => (earlier?.cells[cell] === text ? earlier.trees[cell] : undefined));
  }

  static ofModule(path: string, text: string, writtenBy?: number): Code {
    return new Code([text], undefined, undefined, undefined, path, writtenBy);
  }

  /** Equal for two versions that do the same. */
  get key(): string {
    return [...this.cells, setupKey(this.setup)].join('\0');
  }

  withSetup(changes: Partial<Setup>): Code {
    return new Code(this.cells, this, this.origins, { ...this.setup, ...changes });
  }

  /** The notebook with this version of one of its modules. */
  withModule(module: Code): Code {
    if (module.path === undefined) return module;
    const text = module.cells.join('');
    if (module.writtenBy === undefined)
      return this.withSetup({ modules: new Map(this.setup.modules).set(module.path, text) });
    const cell = this.origins.indexOf(module.writtenBy);
    const [magic = ''] = /^\s*.*\n/.exec(this.cells[cell] ?? '') ?? [];
    return new Code(this.cells.with(cell, magic + text), this);
  }

  /** A cell that is nested too deep to walk has an empty one, of the type `TOO_DEEP`. */
  tree(cell: number): Syntax {
    const text = this.cells[cell] ?? '';
    if (!this.trees[cell]) {
      const tree = parsePython(text, maskMagics(text));
      this.trees[cell] = isTooDeep(tree)
        ? new Syntax(text, TOO_DEEP, 0, text.length, null, true, undefined)
        : tree;
    }
    return this.trees[cell];
  }

  /** Every node of these types, in the notebook's order. */
  all(...types: string[]): CellNode[] {
    return this.cells.flatMap((_text, cell) =>
      this.tree(cell)
        .all(...types)
        .map((node) => ({ cell, node })),
    );
  }

  get imports(): readonly Import[] {
    return this.names().imports;
  }

  /** Whether the notebook gives this name a value anywhere, other than by importing it. */
  defines(name: string): boolean {
    return this.names().defined.has(name);
  }

  /** The import that gives a name at a place: the last before it, or else the first after. */
  importOf(name: string, place: CellNode): Import | undefined {
    const all = this.imports.filter(({ local }) => local === name);
    return all.findLast((each) => isBefore(each, place)) ?? all[0];
  }

  /** The full names that a dotted name may stand for. A variable of the notebook's has none. */
  fullNamesOf(place: CellNode): string[] {
    const [first, ...rest] = dottedParts(place.node) ?? [];
    if (first === undefined || (place.node.type === 'identifier' && !isVariable(place.node))) return [];
    const { imports, defined, pylab } = this.names();
    const imported = this.importOf(first, place);
    const bound = imported?.bound;
    if (defined.has(first) && (!imported || this.isReassigned(imported, place))) return [];
    const stars = [
      ...imports.filter(({ local }) => local === '*').map((each) => each.bound),
      ...(pylab ? ['pylab'] : []),
    ];
    const roots = bound === undefined ? [first, ...stars.map((module) => `${module}.${first}`)] : [bound];
    return roots.flatMap((root) => expandPylab([root, ...rest].join('.')));
  }

  /** Each dotted name that is used, at its full length. */
  uses(): CellNode[] {
    return this.all('identifier')
      .filter(({ node }) => isVariable(node) && !isBinding(node))
      .map(({ cell, node }) => {
        let whole = node;
        while (whole.role === 'object' && whole.parent) whole = whole.parent;
        return { cell, node: whole };
      });
  }

  /** If edits overlap, only the first is applied. Insertions at one place keep their order. */
  edited(edits: readonly Edit[]): Code {
    const kept: Edit[] = [];
    for (const edit of edits)
      if (!kept.some((other) => other.cell === edit.cell && other.start < edit.end && edit.start < other.end))
        kept.push(edit);
    const cells = [...this.cells];
    for (const { cell, start, end, text } of kept
      .reverse()
      .sort((a, b) => b.start - a.start || b.end - a.end)) {
      const before = cells[cell] ?? '';
      cells[cell] = before.slice(0, start) + text + before.slice(end);
    }
    return new Code(cells, this);
  }

  /** `order` has each cell once. */
  reordered(order: readonly number[]): Code {
    const pick = <T>(all: readonly T[]): T[] => order.flatMap((cell) => all[cell] ?? []);
    return new Code(pick(this.cells), this, pick(this.origins));
  }

  inserted(at: number, text: string): Code {
    const origin = Math.min(0, ...this.origins) - 1;
    return new Code(this.cells.toSpliced(at, 0, text), this, this.origins.toSpliced(at, 0, origin));
  }

  /** The text of a cell, wherever it now stands. */
  textOf(origin: number): string | undefined {
    return this.cells[this.origins.indexOf(origin)];
  }

  /** Whether an imported name has been given another value at a place, as by `svm = svm.SVC()` above it. */
  private isReassigned(imported: Import, place: CellNode): boolean {
    const scopeOf = (node: Syntax): Syntax | undefined =>
      node.ancestors.find(({ type }) => /^(function_definition|lambda)$/.test(type));
    const bindings = this.names().bindings.filter(
      ({ node }) => node.text === imported.local && node.role !== 'name',
    );
    return bindings.some((binding) => {
      const scope = scopeOf(binding.node);
      if (scope) return binding.cell === place.cell && scope.holds(place.node) && !scope.holds(imported.node);
      const { statement } = binding.node;
      const isAround = binding.cell === place.cell && statement.holds(place.node);
      return (
        statement.parent?.type === 'module' &&
        isBefore(imported, binding) &&
        isBefore(binding, place) &&
        !isAround &&
        !scopeOf(place.node)
      );
    });
  }

  private names(): NonNullable<Code['cachedNames']> {
    if (this.cachedNames) return this.cachedNames;
    const bindings = this.all('identifier').filter(({ node }) => isBinding(node));
    this.cachedNames = {
      imports: this.all('import_statement', 'import_from_statement').flatMap(importsIn),
      bindings,
      defined: new Set(bindings.map(({ node }) => node.text)),
      pylab: this.cells.some((text) => /^[ \t]*%pylab\b/m.test(text)),
    };
    return this.cachedNames;
  }
}

export function isTooDeep(root: Syntax): boolean {
  let level = [root];
  for (let depth = 0; depth < MAX_DEPTH && level.length > 0; depth++)
    level = level.flatMap(({ children }) => children);
  return level.length > 0;
}

export function isBefore(first: CellNode, second: CellNode): boolean {
  return first.cell < second.cell || (first.cell === second.cell && first.node.start < second.node.start);
}

/** Whether `name` is `prefix`, or lies within it. */
export function isWithin(name: string, prefix: string): boolean {
  return name === prefix || name.startsWith(`${prefix}.`);
}

export function replacing({ cell, node }: CellNode, text: string): Edit {
  return { cell, start: node.start, end: node.end, text };
}

export function inserting(cell: number, at: number, text: string): Edit {
  return { cell, start: at, end: at, text };
}

export function wrapping({ cell, node }: CellNode, before: string, after: string): Edit[] {
  return [inserting(cell, node.start, before), inserting(cell, node.end, after)];
}

/** Takes a statement out, with its line if it has one to itself. */
export function removing(place: CellNode): Edit {
  const { cell, node } = place;
  const start = node.start - node.indent.length;
  const rest = /^[ \t]*(;[ \t]*)?(\n|$)/.exec(node.source.slice(node.end))?.[0];
  const ownLine = rest !== undefined && (start === 0 || node.source[start - 1] === '\n');
  if (!ownLine || (node.parent?.type === 'block' && node.parent.parts.length === 1))
    return replacing(place, 'pass');
  return {
    cell,
    start: rest.endsWith('\n') ? start : Math.max(0, start - 1),
    end: node.end + rest.length,
    text: '',
  };
}

/** Takes an argument out of its call, or a pair out of its dictionary, with one comma. */
export function removingPart({ cell, node }: CellNode): Edit {
  const all = node.parent?.parts ?? [];
  const [before, after] = [all[all.indexOf(node) - 1], all[all.indexOf(node) + 1]];
  const end = after?.start ?? (before ? node.end : (node.parent?.end ?? 0) - 1);
  return { cell, start: after ? node.start : (before?.end ?? node.start), end, text: '' };
}

function importsIn({ cell, node: statement }: CellNode): Import[] {
  const module = statement.child('module_name')?.text;
  const star = statement.children.find(({ type }) => type === 'wildcard_import');
  if (star && module) return [{ cell, node: star, local: '*', bound: module, imported: module }];
  return statement.children
    .filter(({ role }) => role === 'name')
    .map((node) => {
      const name = (node.child('name') ?? node).text;
      const alias = node.child('alias')?.text;
      const imported = module === undefined ? name : `${module}.${name}`;
      const local = alias ?? name.split('.')[0] ?? name;
      return {
        cell,
        node,
        local,
        bound: module === undefined && alias === undefined ? local : imported,
        imported,
      };
    });
}

/** pylab re-exports the names of several modules. */
function expandPylab(name: string): string[] {
  const [, first, rest = ''] = /^(?:matplotlib\.)?pylab\.(\w+)(.*)/.exec(name) ?? [];
  if (first === undefined) return [name];
  if (Object.hasOwn(PYLAB_MODULES, first)) return [PYLAB_MODULES[first] + rest];
  return [name, ...PYLAB.map((module) => `${module}.${first}${rest}`)];
}

/** Puts a method call, such as `.item()`, after an expression. */
export function following(place: CellNode, call: string): Edit[] {
  const needsBrackets = !/^(identifier|attribute|call|subscript)$/.test(place.node.type);
  return needsBrackets ? wrapping(place, '(', `)${call}`) : wrapping(place, '', call);
}

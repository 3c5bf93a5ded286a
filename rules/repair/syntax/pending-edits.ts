// Collects edits to the code, and adds or rewrites the imports that they need.

import { isBinding, type Syntax } from '../../python/index.js';
import {
  type CellNode,
  type Code,
  type Edit,
  type Import,
  inserting,
  isBefore,
  isWithin,
  removing,
  replacing,
} from './code.js';

export const USUAL_ALIASES: Readonly<Record<string, string>> = {
  numpy: 'np',
  pandas: 'pd',
  'matplotlib.pyplot': 'plt',
  seaborn: 'sns',
  tensorflow: 'tf',
};
/** Importing these loads their subpackages too. */
const LOADS_SUBPACKAGES = /^(numpy|pandas|tensorflow|keras|os|sys|datetime)(\.|$)/;
/** Importing the package above one of these does not load it. */
const SUBMODULE = /^(urllib|http|xmlrpc)\.[a-z]+$|^html\.(parser|entities)$/;
const BUILT_IN =
  /^(dict|str|int|float|complex|bool|list|set|tuple|object|bytes|chr|len|range|zip|map|filter|input|issubclass|Exception)(\.|$)/;
/** The start of a name, up to the first part that is known not to be a module. */
const OBJECT =
  /^(matplotlib\.colormaps|matplotlib\.pyplot\.cm|scipy\.stats\.\w+|statsmodels\.api\.\w+|[\w.]+?\.[A-Z]\w*)(?=\.)/;

export class PendingEdits {
  readonly edits: Edit[] = [];
  /** Imports that no longer work, and so cannot be used to write a name. */
  readonly broken = new Set<Import>();
  private readonly needed = new Map<string, CellNode>();
  private readonly rewritten = new Map<Import, string>();

  constructor(readonly code: Code) {}

  /** How to write a full name at a place. It is imported if it has to be. */
  nameInCode(name: string, place: CellNode): string {
    if (BUILT_IN.test(name)) return name;
    const [object = name] = OBJECT.exec(name) ?? [];
    return (
      (this.nameByExistingImport(object, place) ?? this.nameByNewImport(object, place)) +
      name.slice(object.length)
    );
  }

  /** A statement that has to come before a place, unless the notebook has it already. */
  requireStatement(statement: string, place: CellNode): void {
    const first = this.needed.get(statement);
    const present = this.code.cells
      .slice(0, place.cell + 1)
      .some((text) => statement.includes('\n') && text.includes(statement));
    if (!present && (!first || isBefore(place, first))) this.needed.set(statement, place);
  }

  /** Replaces one name of an import with another statement. '' removes the name. */
  replaceImport(entry: Import, statement: string): void {
    this.rewritten.set(entry, statement);
  }

  finish(): Code {
    return this.code.edited([...this.importEdits(), ...this.edits]);
  }

  private nameByExistingImport(name: string, place: CellNode): string | undefined {
    const usable = this.code.imports.filter(
      (entry) =>
        entry.local !== '*' &&
        !this.broken.has(entry) &&
        isWithin(name, entry.bound) &&
        isBefore(entry, place) &&
        !this.code.defines(entry.local) &&
        this.code.importOf(entry.local, place)?.bound === entry.bound &&
        entry.node.ancestors.every(
          (above) =>
            above.type !== 'function_definition' || (entry.cell === place.cell && above.holds(place.node)),
        ) &&
        (LOADS_SUBPACKAGES.test(name) || isLoadedBy(name, entry)),
    );
    const [best] = usable.sort((a, b) => b.bound.length - a.bound.length);
    return best && best.local + name.slice(best.bound.length);
  }

  private nameByNewImport(name: string, place: CellNode): string {
    const isFree = (local: string): boolean => {
      const entry = this.code.importOf(local, place);
      return !this.code.defines(local) && (!entry || this.broken.has(entry));
    };
    const [module, alias] =
      Object.entries(USUAL_ALIASES).find(([each, local]) => isWithin(name, each) && isFree(local)) ?? [];
    if (module && alias) {
      this.requireStatement(`import ${module} as ${alias}`, place);
      return alias + name.slice(module.length);
    }
    const dot = name.lastIndexOf('.');
    const [parent, last, top = ''] = [
      dot < 0 ? name : name.slice(0, dot),
      name.slice(dot + 1),
      name.split('.')[0],
    ];
    const shadows = this.code
      .uses()
      .some(({ node }) => node.text === last && !this.code.importOf(last, place));
    if ((parent !== top || top === 'PIL') && !LOADS_SUBPACKAGES.test(name) && isFree(last) && !shadows) {
      this.requireStatement(`from ${parent} import ${last}`, place);
      return last;
    }
    const loaded = LOADS_SUBPACKAGES.test(name) ? top : SUBMODULE.test(name) ? name : parent;
    if (isFree(top) || this.code.importOf(top, place)?.bound === top) {
      this.requireStatement(`import ${loaded}`, place);
      return name;
    }
    const own = `${loaded.replaceAll('.', '_')}_module`;
    this.requireStatement(`import ${loaded} as ${own}`, place);
    return own + name.slice(loaded.length);
  }

  private importEdits(): Edit[] {
    const statements = new Map<Syntax, Import[]>();
    for (const entry of this.code.imports)
      statements.set(entry.node.statement, [...(statements.get(entry.node.statement) ?? []), entry]);
    const additions = [...this.needed];
    const edits: Edit[] = [];
    for (const [node, entries] of statements) {
      const [{ cell } = { cell: 0 }] = entries;
      if (!entries.some((entry) => this.rewritten.has(entry))) continue;
      // New imports go where the old ones were, if that is early enough.
      const here = additions.filter(
        ([text, place]) => !text.includes('\n') && isBefore({ cell, node }, place),
      );
      const atTop = node.parent?.type === 'module';
      if (atTop) for (const each of here) additions.splice(additions.indexOf(each), 1);
      const lines = merged([
        ...entries.map((entry) => this.rewritten.get(entry) ?? statementOf(entry)),
        ...(atTop ? here.map(([text]) => text) : []),
      ]);
      edits.push(rewriting({ cell, node }, lines));
    }
    for (const [text, { cell, node }] of additions) {
      const top = this.code.tree(cell).parts;
      const topStatement = top.find((each) => each.holds(node));
      const first = top.find(
        (each) =>
          each === topStatement ||
          (!/import|__future__/.test(each.type) && !/^[%!]/.test(each.text) && !isDocstring(each)),
      );
      const start = first ? first.source.lastIndexOf('\n', first.start - 1) + 1 : 0;
      const previous = first && top[top.indexOf(first) - 1];
      const at = previous
        ? Math.min(start, previous.source.indexOf('\n', previous.end) + 1 || start)
        : headerEnd(this.code.cells[cell] ?? '');
      edits.unshift(inserting(cell, at, `${text}\n`));
    }
    return edits;
  }
}

/** Whether the name is in the module that the import loads, and not in a subpackage of it. */
function isLoadedBy(name: string, { imported, bound }: Import): boolean {
  const parent = name.slice(0, name.lastIndexOf('.'));
  return name === bound || isWithin(imported, SUBMODULE.test(name) ? name : parent);
}

function isDocstring(statement: Syntax): boolean {
  return statement.parent?.parts[0] === statement && statement.parts[0]?.type === 'string';
}

/** A cell magic, a `#!` line and a coding line work only at the top. */
function headerEnd(text: string): number {
  return /^\s*%%.*\n|^(#!.*\n)?(#.*coding[:=].*\n)?/.exec(text)?.[0].length ?? 0;
}

/** One statement for all that comes from each module. */
function merged(lines: readonly string[]): string[] {
  const byHead = new Map<string, Set<string>>();
  for (const line of lines.filter(Boolean)) {
    const [, head = line, name = ''] = /^(from \S+ import )(.*)/.exec(line) ?? [];
    byHead.set(head, (byHead.get(head) ?? new Set()).add(name));
  }
  return [...byHead].map(([head, names]) => head + [...names].join(', '));
}

/** Where only the module has changed, the rest of the statement keeps its layout and comments. */
function rewriting(place: CellNode, lines: readonly string[]): Edit {
  const { cell, node } = place;
  const module = node.child('module_name');
  const [, from, names] = (lines.length === 1 && /^from (\S+) import (.*)/.exec(lines[0] ?? '')) || [];
  const written = node.children.filter(({ role }) => role === 'name').map(({ text }) => text);
  if (module && from && names === written.join(', ')) return replacing({ cell, node: module }, from);
  if (lines.length === 0) return removing(place);
  const ownLine =
    node.source.slice(node.start - node.indent.length - 1, node.start).trim() === '' || node.start === 0;
  return replacing(place, lines.join(ownLine ? `\n${node.indent}` : '; '));
}

/** One name of an import, as a statement of its own. */
export function statementOf({ node }: Import): string {
  const module = node.statement.child('module_name')?.text;
  return `${module ? `from ${module} ` : ''}import ${node.text}`;
}

/** The statement that makes `local` stand for a full name. */
export function importFor(name: string, local: string): string {
  const dot = name.lastIndexOf('.');
  const alias = local === name.slice(dot + 1) ? '' : ` as ${local}`;
  return dot < 0
    ? `import ${name}${alias}`
    : `from ${name.slice(0, dot)} import ${name.slice(dot + 1)}${alias}`;
}

/** Whether a node is what an assignment writes to. */
export function isTarget(node: Syntax): boolean {
  return isBinding(node) || (node.role === 'left' && /assignment$/.test(node.parent?.type ?? ''));
}

export function isBuiltIn(name: string): boolean {
  return BUILT_IN.test(name);
}

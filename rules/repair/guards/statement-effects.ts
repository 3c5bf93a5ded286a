// What each statement reads, writes and calls, for the guards to compare before and after an edit.

import { calledName, isBinding, isVariable, type Syntax } from '../../python/index.js';
import type { Code } from '../syntax/code.js';
import { isTarget } from '../syntax/pending-edits.js';

export interface StatementEffects {
  readonly cell: number;
  readonly node: Syntax;
  /** Its own nodes: for a loop or a condition, those of the first line. */
  readonly nodes: readonly Syntax[];
  /** The same for statements that differ only in layout. */
  readonly shape: string;
  /** The notebook's variables that it reads, other than for their size. */
  readonly reads: ReadonlySet<string>;
  readonly writes: ReadonlySet<string>;
  readonly calls: readonly string[];
  /** How many conditions, loops and functions lie around it. */
  readonly depth: number;
}

const NO_EFFECT =
  /^(import_statement|import_from_statement|future_import_statement|pass_statement|try_statement|global_statement)$/;
const NEVER =
  /^(False|0|None|''|""|\[\]|\(\)|not True|1 *== *0|0 *== *1|range\(0\)|.* and False|False and .*)$/s;
const ENCLOSING = /^(if_statement|for_statement|while_statement|function_definition|match_statement)$/;

/** The statements that can run and that do something. */
export function statementEffects(code: Code, variables: (name: string) => boolean): StatementEffects[] {
  return code
    .all()
    .filter(
      ({ node }) =>
        node.named && node.statement === node && node.parent && !NO_EFFECT.test(node.type) && !isDead(node),
    )
    .flatMap(({ cell, node }) => {
      const nodes = ownNodes(node).filter((each) => !isDead(each));
      const names = nodes.filter((each) => isVariable(each) && variables(each.text));
      const sized = ({ parent }: Syntax): boolean =>
        /^(shape|size)$/.test(parent?.child('attribute')?.text ?? '') ||
        (!!parent?.parent && calledName(parent.parent) === 'len');
      const written = (name: Syntax): boolean =>
        [name, ...name.ancestors].some((each) => isTarget(each) && each.start === name.start);
      const statement: StatementEffects = {
        cell,
        node,
        nodes,
        shape: nodes.flatMap((each) => (each.children.length === 0 ? each.text : [])).join(' '),
        reads: new Set(
          names.filter((name) => !isBinding(name) && !sized(name) && !written(name)).map(({ text }) => text),
        ),
        writes: new Set(names.filter(written).map(({ text }) => text)),
        calls: nodes.flatMap((each) =>
          each.type === 'call' ? calledName(each) : each.type === 'print_statement' ? 'print' : [],
        ),
        depth: node.ancestors.filter((above) => ENCLOSING.test(above.type) && !hasWorkingElse(above)).length,
      };
      const hasNoEffect =
        node.type === 'expression_statement' &&
        statement.calls.length + statement.reads.size + statement.writes.size === 0;
      return hasNoEffect ? [] : statement;
    });
}

function ownNodes(node: Syntax): Syntax[] {
  return [node, ...node.children.filter(({ type }) => type !== 'block').flatMap(ownNodes)];
}

/** An `if` that does work in both branches, such as a check of a library's version, skips nothing. */
function hasWorkingElse(node: Syntax): boolean {
  const otherwise =
    node.type === 'if_statement' ? node.children.find(({ type }) => type === 'else_clause') : undefined;
  const statements = (part: Syntax | undefined): boolean =>
    !!part?.all('call', 'subscript').some((each) => calledName(each) !== 'print');
  return statements(otherwise) && statements(node.child('consequence'));
}

function isDead(node: Syntax): boolean {
  const never = (test: Syntax | undefined): boolean =>
    NEVER.test(test?.text.replace(/^\((.+)\)$/s, '$1') ?? '');
  const always = (test: Syntax | undefined): boolean =>
    /^(True|1|True or .*|.* or True)$/s.test(test?.text ?? '');
  return [node, ...node.ancestors].some((each) => {
    const { parent, type, role } = each;
    if (!parent) return false;
    if (type === 'block') return never(parent.child('condition') ?? parent.child('right'));
    if (type === 'else_clause') return always(parent.child('condition'));
    if (!/^(conditional_expression|boolean_operator)$/.test(parent.type)) return false;
    const [first, second, third] = parent.parts;
    if (parent.type === 'conditional_expression')
      return (each === first && never(second)) || (each === third && always(second));
    if (role !== 'operator')
      return parent.child('operator')?.text === 'and'
        ? each === second && never(first)
        : parent.parts.some((part) => part !== each && always(part));
    return false;
  });
}

export interface EditEffects {
  /** Whether a new node is in a definition that the catalogue added, which is not judged. */
  isHelper?(node: Syntax): boolean;
  readonly before: Code;
  readonly after: Code;
  /** Statements that are no longer there as they were, and those that are new. */
  readonly removed: readonly StatementEffects[];
  readonly added: readonly StatementEffects[];
  readonly unchanged: readonly (readonly [StatementEffects, StatementEffects])[];
  /** Removed statements that are known to have a replacement that uses all their parts. */
  readonly rewritten?: ReadonlySet<StatementEffects>;
  /** What the notebook printed when it was saved. */
  readonly savedOutput: string;
}

export const quote = (node: Syntax): string => `\`${node.text.split('\n')[0]?.trim().slice(0, 100)}\``;

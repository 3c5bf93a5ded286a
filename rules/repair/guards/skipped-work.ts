// Guards against an edit that hides the exception, or keeps code from running.

import { calledName, type Syntax } from '../../python/index.js';
import type { Code } from '../syntax/code.js';
import { type EditEffects, quote, type StatementEffects } from './statement-effects.js';

export function swallowsException(change: EditEffects): string | undefined {
  const guardsImports = (node: Syntax): boolean =>
    !!node.parent?.child('body')?.parts.every(({ type }) => /import/.test(type));
  const hides = (node: Syntax): boolean =>
    node.type === 'except_clause' &&
    !guardsImports(node) &&
    node.children.at(-1)?.parts.at(-1)?.type !== 'raise_statement';
  const isBroad = (node: Syntax): boolean =>
    hides(node) && /^except\s*(:|.*\b(Base)?Exception\b)/.test(node.text);
  const isCovered = (statement: StatementEffects): boolean =>
    statement.node.ancestors.some((above) => above.role === 'body' && !!above.parent?.children.some(hides));
  const [handler] = [
    ...addedNodes(change, hides),
    ...addedNodes(change, isBroad),
    ...addedNodes(
      change,
      (node) =>
        node.type === 'identifier' &&
        /^(suppress|set_custom_exc|_?showtraceback|excepthook)$/.test(node.text),
    ),
  ];
  const covered = (statements: readonly StatementEffects[]): number => statements.filter(isCovered).length;
  const [old, fresh] = [
    [...change.removed, ...change.unchanged.map(([statement]) => statement)],
    [...change.added, ...change.unchanged.map(([, statement]) => statement)],
  ];
  const moved =
    covered(fresh) > covered(old) && old.length - covered(old) > fresh.length - covered(fresh)
      ? fresh.findLast(isCovered)?.node
      : undefined;
  const captures = ({ cells }: Code): number => cells.filter((text) => /^\s*%%capture/.test(text)).length;
  if (captures(change.after) > captures(change.before)) return 'it swallows the exception with %%capture';
  const offending = handler ?? moved;
  return offending && `it swallows the exception (${quote(offending)}) and does not remove its cause`;
}

export function skipsStatements(change: EditEffects): string | undefined {
  const isOld = (node: Syntax): boolean => {
    const holder = node.ancestors.find(({ type }) => type === 'function_definition');
    return !holder || change.before.defines(holder.child('name')?.text ?? '');
  };
  const [exit] = [
    ...addedNodes(change, (node) => /^(break|continue|return)_statement$/.test(node.type) && isOld(node)),
    ...addedNodes(
      change,
      (node) =>
        (node.type === 'call' && /^(_?exit|quit|do_shutdown)$/.test(calledName(node))) ||
        node.text === 'SystemExit',
    ),
  ];
  const [, hidden] =
    change.unchanged.find(
      ([old, fresh]) => fresh.depth > old.depth && !isInCalledFunction(fresh, change) && !isInNewLoop(fresh),
    ) ?? [];
  const offending = exit ?? hidden?.node;
  return offending && `it skips work, at ${quote(offending)}`;
}

/** Finds an empty function or a mock that replaces a function of a library or of the notebook. */
export function addsStub(change: EditEffects): string | undefined {
  const isEmpty = (body: Syntax | undefined): boolean =>
    !!body &&
    body.all('call', 'subscript', 'binary_operator', 'attribute', 'assignment', 'comparison_operator')
      .length === 0;
  const [stub] = addedNodes(
    change,
    (node) =>
      (node.type === 'function_definition' && isEmpty(node.child('body'))) ||
      (node.type === 'lambda' &&
        isEmpty(node.child('body')) &&
        (node.role === 'right' || /^(set|get)attr$/.test(calledName(node.parent?.parent ?? node)))) ||
      (node.type === 'identifier' && /^(Magic)?Mock$/.test(node.text)),
  );
  return stub && `it skips work, with a stand-in that does nothing (${quote(stub)})`;
}

/** The nodes of a kind that `after` has more of than `before`, by their text. */
function addedNodes({ before, after, isHelper }: EditEffects, test: (node: Syntax) => boolean): Syntax[] {
  const [old = [], fresh = []] = [before, after].map((code) =>
    code.all().flatMap(({ node }) => (test(node) && !isHelper?.(node) ? node : [])),
  );
  return fresh.length > old.length
    ? fresh.filter((node) => !old.some(({ text }) => text === node.text)).concat(fresh)
    : [];
}

export function isInCalledFunction({ node }: StatementEffects, { added }: EditEffects): boolean {
  const name = node.ancestors.find(({ type }) => type === 'function_definition')?.child('name')?.text;
  return name !== undefined && added.some((statement) => statement.depth === 0 && statement.reads.has(name));
}

export function isInNewLoop({ node }: StatementEffects): boolean {
  return (
    node.parent?.parent?.type === 'for_statement' &&
    !node.ancestors.some(({ type }) => type === 'if_statement')
  );
}

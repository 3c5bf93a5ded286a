// Fixer: adds `list()` around `map`, `range`, `keys` and other calls that returned a list in Python 2.

import { argumentsOf, calledName } from '../../../python/index.js';
import { modulesOf } from '../../project.js';
import { type CellNode, type Code, wrapping } from '../../syntax/code.js';
import { type Failure, type Fix, ownNodes } from '../fixer.js';

export const LISTS_REASON = 'Python 3.0: this used to give a list';
const FUNCTION_BY_TYPE: Readonly<Record<string, string>> = {
  map: 'map',
  filter: 'filter',
  zip: 'zip',
  range: 'range',
  dict_keys: 'keys',
  dict_values: 'values',
  dict_items: 'items',
};

const CONSUMERS =
  /^(list|set|tuple|dict|sorted|sum|min|max|any|all|enumerate|zip|map|filter|iter|join|extend|update|reduce|frozenset|Counter|OrderedDict|product|combinations|permutations|chain|tqdm)$/;

export async function* lazyIterators({ code, message, statements, project }: Failure): AsyncIterable<Fix> {
  const kinds = Object.entries(FUNCTION_BY_TYPE).flatMap(([type, name]) =>
    new RegExp(
      `'${type}'|\\b${type} object|not ${type}\\b|"${type}"|^AssertionError: .*\\b${type}\\(\\d`,
    ).test(message) ||
    (type.includes('_') && message.includes(type))
      ? name
      : [],
  );
  const calls = kinds.length > 0 ? listCalls(code, kinds) : [];
  const within = ({ cell, node }: CellNode): boolean =>
    statements.some((statement) => statement.cell === cell && statement.node.holds(node));
  const named = new Set(statements.flatMap(ownNodes).map(({ node }) => node.text));
  const assigned = ({ node }: CellNode): boolean =>
    named.has(node.parent?.child('left')?.text ?? '') && node.parent?.type === 'assignment';
  for (const places of [calls.filter(within), calls.filter(assigned), calls])
    if (places.length > 0) yield { code: asLists(code, places), reason: LISTS_REASON };
  // It may come from a module that has returned already.
  for (const module of code.path === undefined && kinds.length > 0 ? modulesOf(project, code) : []) {
    const returned = listCalls(module, kinds).filter(({ node }) => node.parent?.type === 'return_statement');
    if (returned.length > 0) yield { code: code.withModule(asLists(module, returned)), reason: LISTS_REASON };
  }
}

function asLists(code: Code, calls: readonly CellNode[]): Code {
  return code.edited(calls.flatMap((place) => wrapping(place, 'list(', ')')));
}

/** Calls that gave a list in Python 2, and whose result is used for more than a single loop. */
export function listCalls(
  code: Code,
  kinds: readonly string[] = Object.values(FUNCTION_BY_TYPE),
): CellNode[] {
  return code.all('call').filter(({ cell, node }) => {
    const name = calledName(node);
    const callee = node.child('function');
    const { parent } = node;
    const isMethod = /^(keys|values|items)$/.test(name);
    if (!callee || !parent || !kinds.includes(name)) return false;
    if (
      isMethod
        ? callee.type !== 'attribute' || argumentsOf(node).length > 0
        : !code.fullNamesOf({ cell, node: callee }).includes(name)
    )
      return false;
    const call = parent.type === 'argument_list' ? parent.parent : undefined;
    const looped = node.role === 'right' && /^for_/.test(parent.type);
    const unpacked = parent.type === 'list_splat' || /pattern/.test(parent.child('left')?.type ?? '');
    const searched = parent.type === 'comparison_operator' && / in /.test(parent.text);
    return !looped && !unpacked && !searched && !(call && CONSUMERS.test(calledName(call)));
  });
}

// Values that older Python and NumPy took where today's do not: a float as an index or a size, and
// the lists that `map`, `range` and a dictionary's `keys` used to give.

import { argumentsOf, calledName, dottedParts, type Syntax } from '../../python/index.js';
import { type Code, type Edit, inserting, type Place } from '../syntax/code.js';
import { type Failure, type Fix, nodesOf } from './fixer.js';

const WANTS_INTEGER =
  /indices must be integers|only integers, slices|cannot be interpreted as an (integer|index)|multiply sequence by non-int|integer argument expected|must be (a positive |an? )?integer|expected (a sequence of )?integers|arrays used as indices must be of integer|Cannot cast.*float64.*int64.*safe/;
/** Functions that take sizes, and the positions at which they do. All of them if there is no list. */
const SIZES: Readonly<Record<string, readonly number[] | null>> = {
  ...Object.fromEntries(
    'range xrange reshape resize rand randn eye identity randint randrange subplot subplots add_subplot'
      .split(' ')
      .map((name) => [name, null]),
  ),
  ...Object.fromEntries(
    'zeros ones empty full hanning hamming blackman bartlett permutation random random_sample head tail'
      .split(' ')
      .map((name) => [name, [0]]),
  ),
  ...Object.fromEntries('linspace logspace normal uniform'.split(' ').map((name) => [name, [2]])),
  ...Object.fromEntries(
    'repeat tile roll sample choice hist histogram fft rfft ifft round split array_split'
      .split(' ')
      .map((name) => [name, [0, 1]]),
  ),
};
const SIZE_KEYWORDS =
  /^(num|size|shape|bins|n|N|nrows|ncols|repeats|decimals|n_\w+|\w+_size|steps_per_epoch|validation_steps)$/;

export async function* toIntegers({ code, said, sites, probe }: Failure): AsyncIterable<Fix> {
  if (!WANTS_INTEGER.test(said)) return;
  for (const site of sites) {
    const edits: Edit[] = [];
    for (const place of nodesOf(site).flatMap(({ cell, node }) =>
      integerSpots(node).map((each) => ({ cell, node: each })),
    )) {
      const is = (condition: string): Promise<boolean> =>
        probe.holds(condition, { x: place.node.text }, site.depth);
      if (await is('isinstance($x, float) or is_a($x, "floating")'))
        edits.push(...wrapping(place, 'int(', ')'));
      else if (
        place.node.role === 'subscript' &&
        (await is('is_a($x, "ndarray") and $x.dtype.kind == "f" and ($x % 1 == 0).all()'))
      )
        edits.push(
          ...(dottedParts(place.node)
            ? wrapping(place, '', '.astype(int)')
            : wrapping(place, '(', ').astype(int)')),
        );
    }
    if (edits.length > 0)
      yield {
        code: code.edited(edits),
        reason: 'NumPy 1.12, Python 3.0: an index or a size has to be an integer',
      };
  }
}

function integerSpots(node: Syntax): Syntax[] {
  const spread = (part: Syntax): Syntax[] =>
    /^(slice|tuple|list)$/.test(part.type) ? part.parts.flatMap(spread) : [part];
  if (node.type === 'subscript')
    return node.children.filter(({ role }) => role === 'subscript').flatMap(spread);
  if (
    node.type === 'binary_operator' &&
    node.child('operator')?.text === '*' &&
    node.parts.some(({ type }) => /^(list|string|tuple)$/.test(type))
  )
    return node.parts;
  if (node.type !== 'call') return [];
  const name = calledName(node);
  const positions = Object.hasOwn(SIZES, name) ? SIZES[name] : [];
  return argumentsOf(node).flatMap((part, index) => {
    const value = part.child('value');
    if (part.type === 'keyword_argument')
      return value && SIZE_KEYWORDS.test(part.child('name')?.text ?? '') ? spread(value) : [];
    return positions === null || positions?.includes(index) ? spread(part) : [];
  });
}

export function wrapping({ cell, node }: Place, before: string, after: string): Edit[] {
  return [inserting(cell, node.start, before), inserting(cell, node.end, after)];
}

export const LISTS_REASON = 'Python 3.0: this used to give a list';
const MAKERS: Readonly<Record<string, string>> = {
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

/** Calls that gave a list in Python 2, and whose result is more than looped over once. */
export function listMakers(code: Code, kinds: readonly string[] = Object.values(MAKERS)): Place[] {
  return code.all('call').filter(({ cell, node }) => {
    const name = calledName(node);
    const callee = node.child('function');
    const { parent } = node;
    const isMethod = /^(keys|values|items)$/.test(name);
    if (!callee || !parent || !kinds.includes(name)) return false;
    if (
      isMethod
        ? callee.type !== 'attribute' || argumentsOf(node).length > 0
        : !code.meanings({ cell, node: callee }).includes(name)
    )
      return false;
    const call = parent.type === 'argument_list' ? parent.parent : undefined;
    const looped = node.role === 'right' && /^for_/.test(parent.type);
    const unpacked = parent.type === 'list_splat' || /pattern/.test(parent.child('left')?.type ?? '');
    const searched = parent.type === 'comparison_operator' && / in /.test(parent.text);
    return !looped && !unpacked && !searched && !(call && CONSUMERS.test(calledName(call)));
  });
}

export async function* toLists({ code, said, sites }: Failure): AsyncIterable<Fix> {
  const kinds = Object.entries(MAKERS).flatMap(([type, maker]) =>
    new RegExp(`'${type}'|\\b${type} object|not ${type}\\b|"${type}"`).test(said) ||
    (type.includes('_') && said.includes(type))
      ? maker
      : [],
  );
  const makers = kinds.length > 0 ? listMakers(code, kinds) : [];
  const within = ({ cell, node }: Place): boolean =>
    sites.some((site) => site.cell === cell && site.node.holds(node));
  const named = new Set(sites.flatMap(nodesOf).map(({ node }) => node.text));
  const assigned = ({ node }: Place): boolean =>
    named.has(node.parent?.child('left')?.text ?? '') && node.parent?.type === 'assignment';
  for (const places of [makers.filter(within), makers.filter(assigned), makers])
    if (places.length > 0)
      yield {
        code: code.edited(places.flatMap((place) => wrapping(place, 'list(', ')'))),
        reason: LISTS_REASON,
      };
}

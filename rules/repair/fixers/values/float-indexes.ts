// Fixers: add `int()` around a float that is used as an index or a size, which older NumPy accepted.

import { argumentsOf, calledName, dottedParts, type Syntax } from '../../../python/index.js';
import { type Edit, wrapping } from '../../syntax/code.js';
import { type Failure, type Fix, ownNodes } from '../fixer.js';

const WANTS_INTEGER =
  /cannot do (positional|slice) indexing .* of type float|to be an integer\. Received|expect int but value=|Expected int32|indices must be integers|only integers, slices|is not an? (positive |non-negative )?integer|cannot be interpreted as an (integer|index)|multiply sequence by non-int|integer argument expected|must be (a positive |an? )?integer|expected (a sequence of )?integers|arrays used as indices must be of integer|Cannot cast.*float64.*int64.*safe|should be an integer|must be of integral type|only supports integers|Inexact indices|tuple of ints|is required to be an integer|Sequence item with index \d+ has a wrong type/;
const MAY_WANT_INTEGER = /\b(be|expect(s|ed)|requires?|not) .{0,24}\b(int|integer)s?\b|integer is required/i;
/** Functions that take sizes, and the positions at which they do. All of them if there is no list. */
const SIZES: Readonly<Record<string, readonly number[] | null>> = {
  ...Object.fromEntries(
    'range xrange reshape resize view expand Linear Embedding Conv1d Conv2d Conv3d rand randn eye identity randint randrange subplot subplots add_subplot'
      .split(' ')
      .map((name) => [name, null]),
  ),
  ...Object.fromEntries(
    'Dense LSTM GRU SimpleRNN seed fftfreq rfftfreq factorial lil_matrix zeros ones empty full hanning hamming blackman bartlett permutation random random_sample head tail'
      .split(' ')
      .map((name) => [name, [0]]),
  ),
  ...Object.fromEntries(
    'poisson exponential insert delete pad resample medfilt'.split(' ').map((name) => [name, [1]]),
  ),
  ...Object.fromEntries(
    'linspace logspace normal uniform putText warpAffine warpPerspective'
      .split(' ')
      .map((name) => [name, [2]]),
  ),
  ...Object.fromEntries('circle ellipse line arrowedLine rectangle'.split(' ').map((name) => [name, [1, 2]])),
  ...Object.fromEntries(
    'repeat tile roll sample choice hist histogram fft rfft ifft round split array_split'
      .split(' ')
      .map((name) => [name, [0, 1]]),
  ),
};
/** The calls that can be made again, to see an argument's value. */
const ARITHMETIC = /^(len|a?round|rint|ceil|floor|fix|abs|min|max|sum|sqrt|log\d*|float)$/;
const REASON = 'NumPy 1.12, Python 3.0: an index or a size has to be an integer';
const SIZE_KEYWORDS =
  /^(num|size|shape|bins|n|N|nrows|ncols|repeats|decimals|NFFT|nfft|nperseg|noverlap|units|epochs|max_depth|padding|stride|dsize|center|radius|pt[12]|org|num_\w+|n_\w+|\w+_size|steps_per_epoch|validation_steps)$/;

export async function* floatIndexes({ code, message, statements, probe }: Failure): AsyncIterable<Fix> {
  if (!WANTS_INTEGER.test(message)) return;
  for (const statement of statements) {
    const edits: Edit[] = [];
    for (const place of ownNodes(statement).flatMap(({ cell, node }) =>
      integerPositions(node).map((each) => ({ cell, node: each })),
    )) {
      const is = (condition: string): Promise<boolean> =>
        probe.isTrue(condition, { x: place.node.text }, statement.depth);
      if (await is('isinstance($x, float) or is_a($x, "floating")'))
        edits.push(...wrapping(place, 'int(', ')'));
      else if (
        message.includes('OpenCV') &&
        (await is('isinstance($x, tuple) and np.asarray($x).dtype.kind == "f"'))
      )
        edits.push(...wrapping(place, 'tuple(map(int, ', '))'));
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
    if (edits.length > 0) yield { code: code.edited(edits), reason: REASON };
  }
}

/** For any other function: tries each argument that is a whole number, which `int()` leaves as it is. */
export async function* wholeFloats({ code, message, statements, probe }: Failure): AsyncIterable<Fix> {
  if (!WANTS_INTEGER.test(message) && !MAY_WANT_INTEGER.test(message)) return;
  const isWhole = '(isinstance($x, float) or is_a($x, "floating")) and $x % 1 == 0';
  for (const statement of statements)
    for (const { cell, node } of ownNodes(statement)) {
      if (node.type !== 'call' || calledName(node) === 'int') continue;
      for (const part of argumentsOf(node)) {
        const value = (part.type === 'keyword_argument' && part.child('value')) || part;
        if (!value.all('call').every((call) => ARITHMETIC.test(calledName(call)))) continue;
        if (await probe.isTrue(isWhole, { x: value.text }, statement.depth))
          yield {
            code: code.edited(wrapping({ cell, node: value }, 'int(', ')')),
            reason: `${calledName(node)} no longer takes a float in place of an integer, as ${value.text} is`,
          };
      }
    }
}

function integerPositions(node: Syntax): Syntax[] {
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

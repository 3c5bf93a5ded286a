// Watches arithmetic on NumPy's small scalars. NumPy 1 widened one to 64 bits when it met a Python number,
// and NumPy 2 keeps its type, so sums overflow and floats lose digits. promotion.py does the checking.

import { argumentsOf, type Syntax } from '../../../python/index.js';
import type { NotebookAge } from '../../notebook-age.js';
import { type CellNode, type Code, inserting, replacing, wrapping } from '../../syntax/code.js';
import { keywordOf } from '../../syntax/pattern.js';
import type { PendingEdits } from '../../syntax/pending-edits.js';
import type { WatchedCode } from './watched-code.js';

type Side = 'left' | 'right';
type Watch = Omit<WatchedCode, 'reason' | 'isCertain'>;

const REASON = 'NumPy 2.0: a small integer or float used to widen to 64 bits when it met a Python number';
export const NUMPY_2_DAY = '2024-06-16';
/** Python's names for the operators. */
const OPERATORS: Readonly<Record<string, string>> = {
  '+': 'add',
  '-': 'sub',
  '*': 'mul',
  '/': 'truediv',
  '//': 'floordiv',
  '%': 'mod',
  '**': 'pow',
  '<<': 'lshift',
  '==': 'eq',
  '!=': 'ne',
  '<': 'lt',
  '<=': 'le',
  '>': 'gt',
  '>=': 'ge',
};
/** Watching every operator slows a trial run, so it is done only where small types may come from. */
const SMALL_TYPES =
  /int(8|16|32)|float(16|32)|dtype *=|\b(u?byte|u?short|single|half)\b|astype\(['"]|downcast|\.codes\b|get_dummies|imread|Image|cv2|skimage|wavfile|librosa|soundfile|load\w*\(|from(file|buffer|string)|h5py|netCDF|xarray|rasterio|fits\b|parquet|feather|pickle|torch|keras|tensorflow|xgboost|gensim/;
const NO_NUMBER =
  /string$|^(list|tuple|set|dictionary|none|true|false|expression_list|yield)$|comprehension$/;
/** Python refuses more than 200 nested brackets. */
const MAX_NESTING = 40;

export function promotionWatches(code: Code, age: NotebookAge): WatchedCode[] {
  const ranBefore = age.lastRanBefore(NUMPY_2_DAY);
  if (ranBefore === 'no') return [];
  const mentions = (words: RegExp): boolean => code.cells.some((text) => words.test(text));
  const hasSmallTypes = mentions(SMALL_TYPES);
  const operations = hasSmallTypes
    ? code.all('binary_operator', 'comparison_operator', 'augmented_assignment')
    : [];
  const calls = hasSmallTypes || mentions(/numpy|pylab/) ? code.all('call') : [];
  return [...operations.flatMap((place) => operation(place, age)), ...calls.flatMap(builtInSum)].map(
    (watch) => ({ ...watch, reason: REASON, isCertain: ranBefore === 'yes' }),
  );
}

function operation(place: CellNode, age: NotebookAge): Watch | [] {
  const { cell, node } = place;
  const [left, operator, right, more] = node.children;
  if (!left || !operator || !right || more || node.ancestors.length > MAX_NESTING) return [];
  const updates = node.type === 'augmented_assignment';
  const name = OPERATORS[updates ? operator.text.slice(0, -1) : operator.text];
  // Python 2's division has a watch of its own.
  if (name === undefined || (name === 'truediv' && age.python2)) return [];
  if ([left, right].some(({ type }) => NO_NUMBER.test(type))) return [];
  if (updates && (left.all('call').length > 0 || left.text.includes('\n'))) return [];

  const call = (id: number): string =>
    `__cmbuild__.promotion.operate(${id}, __cmbuild__.promotion.operator.${updates ? 'i' : ''}${name}, `;
  const container = updates && left.type === 'subscript' ? `, ${left.child('value')?.text}` : '';
  return {
    ...place,
    instrument: (id) => wrapping(place, updates ? '' : call(id), `${container})`),
    replaceOperator: (id) =>
      replacing({ cell, node: operator }, updates ? `= ${call(id)}${left.text},` : ','),
    fix: (pending, seen) => {
      const sides: Side[] = updates
        ? ['right']
        : seen.has('small left')
          ? ['left', 'right']
          : ['right', 'left'];
      const side = sides.find((each) => wideType(seen, each));
      if (side) widen(pending, { cell, node: side === 'left' ? left : right }, wideType(seen, side));
    },
  };
}

/** It starts from the Python number 0, so it is fixed by a start of 64 bits. */
function builtInSum(place: CellNode): Watch | [] {
  const { cell, node } = place;
  const callee = node.child('function');
  const [items, start, more] = argumentsOf(node);
  if (callee?.text !== 'sum' || !items || more || keywordOf(items) || items.type.endsWith('splat')) return [];
  return {
    ...place,
    instrument: (id) => wrapping({ cell, node: callee }, `__cmbuild__.promotion.summing(${id}, `, ')'),
    fix: (pending, seen) => {
      const type = seen.has('left float') ? 'numpy.float64' : wideType(seen, 'right');
      if (start) return widen(pending, { cell, node: start.child('value') ?? start }, type);
      if (!type) return;
      const zero = `, ${pending.nameInCode(type, place)}(0)`;
      pending.edits.push(
        ...(items.role === 'arguments'
          ? wrapping({ cell, node: items }, '(', `${zero})`)
          : [inserting(cell, items.end, zero)]),
      );
    },
  };
}

/** Undefined if that operand was an integer at one time and a float at another. */
function wideType(seen: ReadonlySet<string>, side: Side): string | undefined {
  const [whole, float] = [seen.has(`${side} integer`), seen.has(`${side} float`)];
  return whole === float ? undefined : whole ? 'numpy.int64' : 'numpy.float64';
}

function widen(pending: PendingEdits, place: CellNode, type: string | undefined): void {
  if (!type) return;
  const [open, close] = isBracketed(place.node) ? ['', ''] : ['(', ')'];
  pending.edits.push(...wrapping(place, pending.nameInCode(type, place) + open, close));
}

function isBracketed({ type }: Syntax): boolean {
  return type === 'parenthesized_expression';
}

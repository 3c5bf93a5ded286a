// Fixer: converts an argument that holds numbers in a form which libraries no longer take, or no longer change.

import { argumentsOf, argumentValue } from '../../../python/index.js';
import { following, wrapping } from '../../syntax/code.js';
import { PendingEdits } from '../../syntax/pending-edits.js';
import { type Failure, type Fix, ownNodes } from '../fixer.js';

const CONVERSIONS = [
  {
    error:
      /dtype\('O'\)|not supported for the input types|has no callable \w+ method|numpy dtype of object|dtype object|Invalid object type|dtypes for data must be|dtypes must be int, float or bool|'float' object has no attribute '(shape|sqrt|log|exp)'|[Nn]o numeric data to plot|Unknown label type: '?unknown|ObjectDType' object has no attribute|Invalid dtype: object|Failed to convert a NumPy array to a Tensor/,
    condition:
      "is_a($x, 'ndarray', 'Series', 'DataFrame') and np.asarray($x).dtype == object and all(not isinstance(each, str) for each in np.ravel($x)) and $x.astype(float) is not None",
    around: () => ['', '.astype(float)'],
    reason: 'pandas 3.0: numbers in a column of objects are no longer converted by themselves',
  },
  {
    error: /'vertices' must be 2D|np\.matrix|must be 1-?D|1-dimensional/,
    condition: "is_a($x, 'matrix')",
    around: (name: (full: string) => string) => [`${name('numpy.squeeze')}(${name('numpy.asarray')}(`, '))'],
    reason: 'Matplotlib 3.5: a row or a column of a matrix has to be given as an array',
  },
  {
    error: /is not 1-dimensional|Input vector should be 1-D|'[xy]err' \(shape: \(\d+, 1\)/,
    condition: "is_a($x, 'ndarray', 'DataFrame') and $x.ndim == 2 and 1 in $x.shape",
    around: (name: (full: string) => string) => [`${name('numpy.ravel')}(`, ')'],
    reason: 'Matplotlib 3.2, SciPy 1.9: one row or column of a table is no longer taken for a vector',
  },
  {
    error: /Unrecognized data type: x=\[/,
    condition:
      'isinstance($x, list) and len($x) > 0 and all(np.isscalar(each) or isinstance(each, list) for each in $x)',
    around: (name: (full: string) => string) => [`${name('numpy.array')}(`, ')'],
    reason: 'Keras 3.0: data has to be given as an array, and not as a list',
  },
] as const;

export async function* arrayTypes({ code, message, statements, probe }: Failure): AsyncIterable<Fix> {
  for (const { condition, around, reason } of CONVERSIONS.filter(({ error }) => error.test(message)))
    for (const statement of statements) {
      const pending = new PendingEdits(code);
      const calls = ownNodes(statement).filter(({ node }) => node.type === 'call');
      const converted: typeof calls = [];
      for (const node of calls.flatMap((call) => argumentsOf(call.node).map(argumentValue))) {
        if (converted.some((outer) => outer.node.holds(node))) continue;
        if (!(await probe.isTrue(condition, { x: node.text }, statement.depth))) continue;
        const place = { cell: statement.cell, node };
        const [before = '', after = ''] = around((full) => pending.nameInCode(full, place));
        pending.edits.push(...(before === '' ? following(place, after) : wrapping(place, before, after)));
        converted.push(place);
      }
      if (converted.length > 0) yield { code: pending.finish(), reason };
    }
}

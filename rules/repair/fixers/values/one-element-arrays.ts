// Fixer: adds `.item()` where an array or a Series of one element is used as a number.

import { argumentsOf, argumentValue, type Syntax } from '../../../python/index.js';
import { following, wrapping } from '../../syntax/code.js';
import { PendingEdits } from '../../syntax/pending-edits.js';
import { type Failure, type Fix, ownNodes } from '../fixer.js';

const WANTS_NUMBER =
  /only 0-dimensional arrays can be converted|real number, not '?Series|real number is required, not (Series|numpy\.ndarray)|format string passed to (numpy\.ndarray|Series)|cannot convert the series to|setting an array element with a sequence|Incompatible indexer with Series/;

export async function* oneElementArrays({ code, message, statements, probe }: Failure): AsyncIterable<Fix> {
  if (!WANTS_NUMBER.test(message)) return;
  for (const statement of statements) {
    const pending = new PendingEdits(code);
    const { edits } = pending;
    for (const { cell, node } of ownNodes(statement))
      for (const value of numberPositions(node)) {
        // In a comprehension, the variable has no value that could be looked at.
        const isInLoop =
          /^(float|int)\(/.test(node.text) &&
          node.ancestors.some(({ type }) => /comprehension|generator_expression/.test(type));
        const condition = "is_a($x, 'ndarray', 'Series') and $x.size == 1 and $x.ndim > 0";
        if (await probe.isTrue(condition, { x: value.text }, statement.depth))
          edits.push(...following({ cell, node: value }, '.item()'));
        else if (isInLoop)
          edits.push(
            ...wrapping(
              { cell, node: value },
              `${pending.nameInCode('numpy.asarray', { cell, node })}(`,
              ').item()',
            ),
          );
      }
    if (edits.length > 0)
      yield {
        code: pending.finish(),
        reason: 'NumPy 2.4, pandas 3.0: an array of one element is no longer taken for a number',
      };
  }
}

function numberPositions(node: Syntax): Syntax[] {
  const right = node.child('right');
  if (node.type === 'binary_operator' && node.child('left')?.type === 'string' && right)
    return /^(tuple|parenthesized_expression)$/.test(right.type) ? right.parts : [right];
  if (/assignment$/.test(node.type) && node.child('left')?.type === 'subscript' && right) return [right];
  const callee = node.type === 'call' ? (node.child('function')?.text ?? '') : '';
  return /^(float|int|complex|math\.\w+)$|(^|\.)(arange|range|format|text|annotate|ax[hv]line|sqrt|exp|log|ceil|floor)$/.test(
    callee,
  )
    ? argumentsOf(node).map(argumentValue)
    : [];
}

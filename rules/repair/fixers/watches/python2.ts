// Watches what Python 2 did differently without an exception: division, and functions that gave lists.

import { calledName } from '../../../python/index.js';
import { type CellNode, type Code, inserting, replacing, wrapping } from '../../syntax/code.js';
import { LISTS_REASON, listCalls } from '../python2/lazy-iterators.js';
import type { WatchedCode } from './watched-code.js';

const DIVISION = 'Python 3.0: / between whole numbers used to round down';

export function divisionWatches(code: Code): WatchedCode[] {
  const future = code.all('future_import_statement').find(({ node }) => /\bdivision\b/.test(node.text));
  return code.all('binary_operator', 'augmented_assignment').flatMap((place): WatchedCode | [] => {
    const { cell, node } = place;
    const [left, operator, right] = [node.child('left'), node.child('operator'), node.child('right')];
    if (!left || !right || !operator || !/^\/=?$/.test(operator.text) || (future && future.cell <= cell))
      return [];
    if (
      [left, right].some(({ type }) => type === 'float') ||
      (operator.text === '/=' && left.all('call').length > 0)
    )
      return [];
    return {
      ...place,
      reason: DIVISION,
      isCertain: true,
      fixesHarmless: true,
      instrument: (id) =>
        operator.text === '/'
          ? wrapping(place, `__cmbuild__.divide(${id}, `, ')')
          : wrapping(
              { cell, node: right },
              `__cmbuild__.divisor(${id}, ${left.text.replaceAll('\n', ' ')}, `,
              ')',
            ),
      ...(operator.text === '/' && { replaceOperator: () => replacing({ cell, node: operator }, ',') }),
      fix: (pending) => pending.edits.push(inserting(cell, operator.start, '/')),
    };
  });
}

export function listWatches(code: Code): WatchedCode[] {
  // A range serves as a list nearly everywhere, but does not print as one.
  const matters = ({ node }: CellNode): boolean =>
    calledName(node) !== 'range' ||
    node.parent?.type !== 'argument_list' ||
    node.parent.parent?.child('function')?.text === 'print';
  return listCalls(code)
    .filter(matters)
    .map((place) => ({
      ...place,
      reason: LISTS_REASON,
      isCertain: true,
      fixesHarmless: true,
      instrument: (id) => wrapping(place, `__cmbuild__.listed(${id}, `, ')'),
      fix: (pending) => pending.edits.push(...wrapping(place, 'list(', ')')),
    }));
}

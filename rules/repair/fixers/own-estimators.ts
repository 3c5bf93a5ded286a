// Fixer: gives the code's own estimators what scikit-learn has asked of every estimator since 1.6.

import type { Syntax } from '../../python/index.js';
import { type CellNode, type Code, inserting, replacing } from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import type { Failure, Fix } from './fixer.js';

const BASE = 'sklearn.base.BaseEstimator';

export async function* ownEstimators({ code, message }: Failure): AsyncIterable<Fix> {
  if (/no attribute '__sklearn_tags__'/.test(message)) yield* withBaseClass(code);
  if (/This Pipeline instance is not fitted yet/.test(message)) yield* alwaysFitted(code);
}

function* withBaseClass(code: Code): Iterable<Fix> {
  const pending = new PendingEdits(code);
  for (const place of code.all('class_definition')) {
    const { cell, node } = place;
    const [name, list] = [node.child('name'), node.child('superclasses')];
    const bases = (list?.parts ?? []).map(({ text }) => text).filter((text) => text !== 'object');
    // Any other base class may be an estimator already.
    if (!name || !methodOf(node, 'fit') || !bases.every((text) => text.endsWith('Mixin'))) continue;
    const text = `(${[...bases, pending.nameInCode(BASE, place)].join(', ')})`;
    pending.edits.push(list ? replacing({ cell, node: list }, text) : inserting(cell, name.end, text));
  }
  if (pending.edits.length > 0)
    yield { code: pending.finish(), reason: 'scikit-learn 1.7: an estimator has to be a BaseEstimator' };
}

/** A pipeline takes its last step for fitted only if that has an attribute such as `mean_`. */
function* alwaysFitted(code: Code): Iterable<Fix> {
  const learnsNone = ({ node }: CellNode): boolean =>
    !/\.\w*[a-z0-9]_ *=(?!=)/i.test(node.text) && !methodOf(node, '__sklearn_is_fitted__');
  const edits = code
    .all('class_definition')
    .filter(learnsNone)
    .flatMap(({ cell, node }) => {
      const fit = methodOf(node, 'fit');
      if (!fit) return [];
      return inserting(cell, fit.start, `def __sklearn_is_fitted__(self): return True\n\n${fit.indent}`);
    });
  if (edits.length > 0)
    yield {
      code: code.edited(edits),
      reason: 'scikit-learn 1.8: a pipeline asks its last step whether it is fitted',
    };
}

function methodOf(owner: Syntax, name: string): Syntax | undefined {
  return owner
    .child('body')
    ?.parts.find((part) => part.type === 'function_definition' && part.child('name')?.text === name);
}

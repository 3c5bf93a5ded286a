// Fixer: applies the catalogue to code in a string, such as one for `eval`, `exec` or `timeit`.

import { stringValue } from '../../python/index.js';
import { Code } from '../syntax/code.js';
import { type Failure, type Fix, ownNodes } from './fixer.js';
import { fromCatalogue } from './from-catalogue.js';

export async function* codeInStrings(failure: Failure): AsyncIterable<Fix> {
  const { code, statements } = failure;
  const extra = code.cells.length;
  for (const { cell, node } of statements.flatMap(ownNodes)) {
    const text = stringValue(node);
    const quote = node.children.at(-1)?.text ?? '';
    if (!text || !/\w[.(]/.test(text) || text.includes('\\')) continue;
    const inner = new Code([...code.cells, text], code);
    if (inner.tree(extra).all('ERROR').length > 0) continue;
    for await (const fix of fromCatalogue({
      ...failure,
      code: inner,
      statements: [{ cell: extra, node: inner.tree(extra), depth: Number.MAX_SAFE_INTEGER }],
    })) {
      const fixed: string = fix.code.cells[extra] ?? text;
      if (fixed === text || fixed.includes(quote) || (fixed.includes('\n') && quote.length < 3)) continue;
      const end = node.end - quote.length;
      yield { ...fix, code: code.edited([{ cell, start: end - text.length, end, text: fixed }]) };
    }
  }
}

// Fixer: names the arguments that have become keyword-only, from the installed function's signature.

import { argumentsOf } from '../../python/index.js';
import { inserting } from '../syntax/code.js';
import { type Failure, type Fix, ownNodes } from './fixer.js';

export async function* keywordOnlyArguments({
  code,
  message,
  statements,
  probe,
}: Failure): AsyncIterable<Fix> {
  if (!/^TypeError: .*(too many positional|positional arguments? but \d+ .*given)/.test(message)) return;
  for (const statement of statements) {
    for (const { cell, node } of ownNodes(statement)) {
      const callee = node.type === 'call' ? node.child('function') : undefined;
      const given = argumentsOf(node).filter(
        ({ type }) => !/^(keyword_argument|dictionary_splat)$/.test(type),
      );
      if (!callee || given.length === 0 || given.some(({ type }) => type === 'list_splat')) continue;
      const names = await probe.keywords(callee.text, given.length, statement.depth);
      const edits = names.map((name, index) =>
        inserting(cell, given.at(index - names.length)?.start ?? 0, `${name}=`),
      );
      if (edits.length > 0)
        yield {
          code: code.edited(edits),
          reason: `the library now takes ${names.join(' and ')} only by name`,
        };
    }
  }
}

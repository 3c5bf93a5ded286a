// Arguments that a library now takes only by name. The installed signature says what the names are.

import { argumentsOf } from '../../python/index.js';
import { inserting } from '../syntax/code.js';
import { type Failure, type Fix, nodesOf } from './fixer.js';

export async function* toKeywords({ code, said, sites, probe }: Failure): AsyncIterable<Fix> {
  if (!/^TypeError: .*(too many positional|positional arguments? but \d+ .*given)/.test(said)) return;
  for (const site of sites) {
    for (const { cell, node } of nodesOf(site)) {
      const callee = node.type === 'call' ? node.child('function') : undefined;
      const given = argumentsOf(node).filter(
        ({ type }) => !/^(keyword_argument|dictionary_splat)$/.test(type),
      );
      if (!callee || given.length === 0 || given.some(({ type }) => type === 'list_splat')) continue;
      const names = await probe.keywords(callee.text, given.length, site.depth);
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

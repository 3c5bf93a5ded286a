// Fixer: before Python 3.7, a `next()` that ran out inside a generator ended that generator.

import { calledName } from '../../../python/index.js';
import { replacing } from '../../syntax/code.js';
import type { Failure, Fix } from '../fixer.js';

export async function* endedGenerators({ code, message }: Failure): AsyncIterable<Fix> {
  if (!message.startsWith('RuntimeError: generator raised StopIteration')) return;
  const edits = code.all('expression_statement').flatMap((place) => {
    const { node } = place;
    const around = node.ancestors.find(({ type }) => /^(function_definition|try_statement)$/.test(type));
    const isInGenerator = around?.type === 'function_definition' && around.all('yield').length > 0;
    if (
      !isInGenerator ||
      !node.all('call').some((call) => calledName(call) === 'next') ||
      node.text.includes('\n')
    )
      return [];
    const step = node.indent.includes('\t') ? '\t' : '    ';
    return replacing(
      place,
      ['try:', step + node.text, 'except StopIteration:', `${step}return`].join(`\n${node.indent}`),
    );
  });
  if (edits.length > 0)
    yield {
      code: code.edited(edits),
      reason: 'Python 3.7: a generator no longer ends when an iterator in it does',
      skipsGuards: true,
    };
}

// Fixer: a keyword clashes with its other name, which the library that draws for the code passes too.

import { replacing } from '../../syntax/code.js';
import { type Failure, type Fix, isKeyword, ownNodes } from '../fixer.js';

export async function* keywordAliases({ code, message, statements }: Failure): AsyncIterable<Fix> {
  const names = /Got both '(\w+)' and '(\w+)', which are aliases/.exec(message)?.slice(1) ?? [];
  for (const statement of statements) {
    const [given, other] = ownNodes(statement).filter(
      ({ node }) => isKeyword(node) && names.includes(node.text),
    );
    const wanted = names.find((name) => name !== given?.node.text);
    if (given && !other && wanted !== undefined)
      yield {
        code: code.edited([replacing(given, wanted)]),
        reason: `Matplotlib 3.3: ${given.node.text} no longer overrides ${wanted}, its other name`,
      };
  }
}

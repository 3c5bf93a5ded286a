// Fixer: writes the name of a property of a plot in lower case. Matplotlib used to do that itself.

import { replacing } from '../../syntax/code.js';
import { type Failure, type Fix, isKeyword, ownNodes } from '../fixer.js';

const REFUSED = /(?:\.set\(\) got an unexpected keyword argument|has no property) '(\w*[A-Z]\w*)'/;

export async function* propertyNames({ code, message, statements }: Failure): AsyncIterable<Fix> {
  const name = REFUSED.exec(message)?.[1];
  if (name === undefined) return;
  for (const statement of statements) {
    const edits = ownNodes(statement)
      .filter(({ node }) => node.text === name && isKeyword(node))
      .map((place) => replacing(place, name.toLowerCase()));
    if (edits.length > 0)
      yield { code: code.edited(edits), reason: "Matplotlib 3.5: a property's name is in lower case" };
  }
}

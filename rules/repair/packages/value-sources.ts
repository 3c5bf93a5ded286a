// Finds the libraries that the values in a failing statement may have come from.

import { isBinding, isVariable, type Syntax } from '../../python/index.js';
import type { Failure } from '../fixers/fixer.js';

/** How many assignments a value is followed back through. */
const MAX_STEPS = 3;

/** Their top-level modules, the nearest first. */
export function sourcesOfValues({ code, statements }: Pick<Failure, 'code' | 'statements'>): string[] {
  const namesIn = (node: Syntax): string[] =>
    node.all('identifier').flatMap((each) => (isVariable(each) ? each.text : []));
  const bindings = code.all('identifier').filter(({ node }) => isBinding(node));
  let names = statements.flatMap(({ node }) => namesIn(node));
  for (let step = 0; step < MAX_STEPS; step++) {
    const known = new Set(names);
    const assignments = bindings.filter(({ node }) => known.has(node.text));
    names = [...known, ...assignments.flatMap(({ node }) => namesIn(node.statement))];
  }
  const imports = [...new Set(names), '*'].flatMap((name) =>
    code.imports.filter(({ local }) => local === name),
  );
  return [...new Set(imports.map(({ imported }) => imported.split('.')[0] ?? ''))];
}

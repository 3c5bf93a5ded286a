// Fixer: tests that were written for nose, in forms that pytest no longer runs.

import type { Syntax } from '../../python/index.js';
import { modulesOf } from '../project.js';
import { type Code, type Edit, replacing } from '../syntax/code.js';
import type { Failure, Fix } from './fixer.js';

const YIELDS = /'yield' keyword is allowed in fixtures, but not in tests \((\w+)\)/;

export async function* noseTests({ code, project, type, message }: Failure): AsyncIterable<Fix> {
  const generator = YIELDS.exec(message)?.[1];
  if (generator !== undefined && code.path === undefined)
    for (const module of modulesOf(project, code))
      if (functionsIn(module).some((node) => nameOf(node) === generator))
        yield {
          code: code.withModule(module.edited(callsForYields(module))),
          reason: 'pytest 4.0: a test calls its checks, and no longer yields them',
        };
  const edits = /(^|\/)(test[^/]*|[^/]*_tests?)\.py$/.test(code.path ?? '') ? renamedFixtures(code) : [];
  if (edits.length > 0 && /^(Attribute|Name)Error$/.test(type))
    yield {
      code: code.edited(edits),
      reason: "pytest 8.0: nose's setup and teardown are not called any more",
    };
}

function functionsIn(module: Code): Syntax[] {
  return module.all('function_definition').map(({ node }) => node);
}

function nameOf(definition: Syntax | undefined): string {
  return definition?.child('name')?.text ?? '';
}

/** `yield check, a, b` becomes `check(a, b)`. */
function callsForYields(module: Code): Edit[] {
  return module.all('yield').flatMap((place) => {
    const { node } = place;
    const [value] = node.parts;
    const owner = node.ancestors.find(({ type }) => type === 'function_definition');
    const isCheck = node.parent?.type === 'expression_statement' && node.children[1]?.type !== 'from';
    if (!value || !isCheck || !nameOf(owner).startsWith('test')) return [];
    const [check = value, ...args] = /^(expression_list|tuple)$/.test(value.type) ? value.parts : [value];
    const callee = /^(identifier|attribute|call)$/.test(check.type) ? check.text : `(${check.text})`;
    return replacing(place, `${callee}(${args.map(({ text }) => text).join(', ')})`);
  });
}

/** Unless the code calls them itself. */
function renamedFixtures(module: Code): Edit[] {
  const called = module.all('call').map(({ node }) => node.child('function')?.text.split('.').at(-1));
  return functionsIn(module).flatMap((node) => {
    const name = node.child('name');
    if (!name || !/^(setup|teardown)$/.test(name.text) || called.includes(name.text)) return [];
    const isMethod = nameOf(node.parent?.parent).startsWith('Test');
    return isMethod || node.parent?.type === 'module'
      ? replacing({ cell: 0, node: name }, `${name.text}_${isMethod ? 'method' : 'module'}`)
      : [];
  });
}

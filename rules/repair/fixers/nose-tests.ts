// Fixer: tests that were written for nose, in forms that pytest no longer runs.

import type { Syntax } from '../../python/index.js';
import { modulesOf } from '../project.js';
import { type Code, type Edit, inserting, replacing } from '../syntax/code.js';
import type { Failure, Fix } from './fixer.js';

const YIELDS = /'yield' keyword is allowed in fixtures, but not in tests \((\w+)\)/;
const LOWERCASE_CLASS = /pytest does not collect the class (test\w*)/;
const WITH_SETUP = `def run_with_setup(setup=None, teardown=None):
    def decorate(test):
        def run():
            if setup:
                setup()
            try:
                test()
            finally:
                if teardown:
                    teardown()
        return run
    return decorate


`;

export async function* noseTests({ code, project, type, message }: Failure): AsyncIterable<Fix> {
  const generator = YIELDS.exec(message)?.[1];
  if (generator !== undefined && code.path === undefined)
    for (const module of modulesOf(project, code))
      if (functionsIn(module).some((node) => nameOf(node) === generator))
        yield {
          code: code.withModule(module.edited(callsForYields(module))),
          reason: 'pytest 4.0: a test calls its checks, and no longer yields them',
        };
  const name = LOWERCASE_CLASS.exec(message)?.[1];
  if (name !== undefined && code.path === undefined)
    for (const module of modulesOf(project, code))
      if (module.all('class_definition').some(({ node }) => nameOf(node) === name)) {
        const uses = module.all('identifier').filter(({ node }) => node.text === name);
        yield {
          code: code.withModule(module.edited(uses.map((use) => replacing(use, `T${name.slice(1)}`)))),
          reason: "pytest, unlike nose, runs a class's tests only if its name starts with Test",
        };
      }
  if (!/(^|\/)(test[^/]*|[^/]*_tests?)\.py$/.test(code.path ?? '') || !/^(Attribute|Name)Error$/.test(type))
    return;
  const edits = [...renamedFixtures(code), ...ownWithSetup(code)];
  if (edits.length > 0)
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

/** nose's decorator only notes the two functions on the test. */
function ownWithSetup(module: Code): Edit[] {
  const uses = module
    .uses()
    .filter((use) => module.fullNamesOf(use).some((name) => /^nose\.(tools\.)?with_setup$/.test(name)));
  const first = module.tree(0).parts.find((part) => uses.some(({ node }) => part.holds(node)));
  if (!first) return [];
  return [inserting(0, first.start, WITH_SETUP), ...uses.map((use) => replacing(use, 'run_with_setup'))];
}

/** Unless the code uses them itself. */
function renamedFixtures(module: Code): Edit[] {
  const used = module.all('identifier').flatMap(({ node }) => (node.role === 'name' ? [] : node.text));
  return functionsIn(module).flatMap((node) => {
    const name = node.child('name');
    if (!name || !/^(setup|teardown)$/.test(name.text) || used.includes(name.text)) return [];
    const isMethod = nameOf(node.parent?.parent).startsWith('Test');
    return isMethod || node.parent?.type === 'module'
      ? replacing({ cell: 0, node: name }, `${name.text}_${isMethod ? 'method' : 'module'}`)
      : [];
  });
}

// What setup.cfg and setup.py say about a package. setup.py is read, and never run.

import { posix } from 'node:path';
import type { EnvironmentFiles } from '../../../src/index.js';
import {
  argumentsOf,
  calledName,
  parsePython,
  pythonParser,
  type Syntax,
  stringValue,
} from '../source/syntax-tree.js';
import type { Table } from './documents.js';

/** The value of an argument that only running setup.py would give. */
export const COMPUTED = Symbol('computed');

/** By the names of setup()'s arguments. `where` is the folder that packages are searched for in. */
export async function setupArguments(
  folder: string,
  project: Pick<EnvironmentFiles, 'text'>,
): Promise<Table> {
  const script = project.text(posix.join(folder, 'setup.py'));
  return {
    ...fromSettings(project.text(posix.join(folder, 'setup.cfg')) ?? ''),
    ...(script !== undefined && (await fromScript(script))),
  };
}

function fromSettings(text: string): Table {
  const sections = new Map<string, Record<string, string[]>>();
  let section: Record<string, string[]> = {};
  let values: string[] = [];
  for (const line of text.split(/\r\n?|\n/).map((each) => each.replace(/(^|\s)#.*|^\s*;.*/, ''))) {
    const title = /^\[(.*)\]/.exec(line)?.[1];
    const [, name, value = line] = /^([\w.-]+)\s*[=:](.*)/.exec(line) ?? [];
    if (title !== undefined) {
      section = {};
      sections.set(title, section);
      continue;
    }
    if (name !== undefined) section[name] = values = [];
    if (value.trim() !== '') values.push(value.trim());
  }
  const { metadata = {}, options = {} } = Object.fromEntries(sections);
  const pairs = (options.package_dir ?? []).map((line) => line.split('=').map((part) => part.trim()));
  return {
    name: metadata.name?.[0],
    version: metadata.version?.[0],
    install_requires: options.install_requires?.[0]?.startsWith('file:')
      ? COMPUTED
      : options.install_requires,
    py_modules: options.py_modules?.flatMap((line) => line.split(/ *, */)),
    package_dir: Object.fromEntries(pairs),
    where: sections.get('options.packages.find')?.where,
    extras_require: sections.get('options.extras_require'),
    entry_points: sections.get('options.entry_points'),
  };
}

async function fromScript(text: string): Promise<Table> {
  await pythonParser();
  const tree = parsePython(text);
  const call = tree.all('call').findLast((each) => calledName(each) === 'setup');
  const named = (call ? argumentsOf(call) : []).filter(({ type }) => type === 'keyword_argument');
  return Object.fromEntries(
    named.map((each) => [each.child('name')?.text, literal(each.child('value'), tree)]),
  );
}

/** `tree` is where a variable is looked up. */
function literal(node: Syntax | undefined, tree: Syntax | undefined): unknown {
  switch (node?.type) {
    case 'string':
      return stringValue(node) ?? COMPUTED;
    case 'list':
    case 'tuple': {
      const items = node.parts.map((part) => literal(part, tree));
      return items.includes(COMPUTED) ? COMPUTED : items;
    }
    case 'dictionary':
      return Object.fromEntries(
        node.parts.map((pair) => [literal(pair.child('key'), tree), literal(pair.child('value'), tree)]),
      );
    case 'identifier': {
      const [only, other] = (tree?.all('assignment', 'augmented_assignment', 'attribute') ?? []).filter(
        (each) => (each.child('left') ?? each.child('object'))?.text === node.text,
      );
      return only?.type === 'assignment' && !other ? literal(only.child('right'), undefined) : COMPUTED;
    }
    default:
      return COMPUTED;
  }
}

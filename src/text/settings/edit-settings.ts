// Keeping some keys of a YAML, JSON or TOML file, and giving some a new value. Every other value keeps its type.

import { suggest } from '../suggest.js';
import { type Format, type Given, isBranch, type Tree } from './settings-tree.js';
import { TOML } from './toml-settings.js';
import { JSON_FORMAT, YAML } from './yaml-settings.js';

const FORMATS: Readonly<Record<string, Format>> = { yaml: YAML, yml: YAML, json: JSON_FORMAT, toml: TOML };

/** A key is a dotted name, such as `train.rate`. Without `keys`, all are kept. Comments and layout are not. */
export function editSettings(
  file: string,
  text: string,
  keys: readonly string[] | undefined,
  values: Readonly<Record<string, Given>>,
): string {
  const extension = file.slice(file.lastIndexOf('.') + 1).toLowerCase();
  const format = Object.hasOwn(FORMATS, extension) ? FORMATS[extension] : undefined;
  if (!format) throw new Error('keys can be chosen or set only in a .yaml, .yml, .json or .toml file');
  const root = format.read(text);
  const changed = Object.entries(values).map(([key, value]) => {
    const { path, parent, found } = locate(root, key);
    parent.set(path.at(-1) ?? '', format.valueFor(value, found));
    return path;
  });
  const paths = keys?.map((key) => locate(root, key).path);
  return format.write(paths ? only(root, [...paths, ...changed]) : root);
}

/** A name in the file may have dots of its own. */
function locate(root: Tree, key: string): { path: string[]; parent: Map<string, Tree>; found: Tree } {
  const path: string[] = [];
  for (let [node, rest] = [root, key]; ; ) {
    const children = isBranch(node) ? node.children : new Map<string, Tree>();
    const names = [...children.keys()];
    const name = children.has(rest) ? rest : names.find((each) => rest.startsWith(`${each}.`));
    const found = name === undefined ? undefined : children.get(name);
    if (name === undefined || !found)
      throw new Error(`there is no key "${key}". ${suggest(rest.split('.')[0] ?? '', names)}`.trim());
    path.push(name);
    if (name === rest) return { path, parent: children, found };
    [node, rest] = [found, rest.slice(name.length + 1)];
  }
}

/** A list is kept whole, since leaving out an entry would move the others. */
function only(node: Tree, paths: readonly (readonly string[])[]): Tree {
  if (!isBranch(node) || node.isList || paths.some((path) => path.length === 0)) return node;
  const children = [...node.children].flatMap(([name, child]): [string, Tree][] => {
    const below = paths.filter(([first]) => first === name).map((path) => path.slice(1));
    return below.length > 0 ? [[name, only(child, below)]] : [];
  });
  return { ...node, children: new Map(children) };
}

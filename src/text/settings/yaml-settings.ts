// YAML and JSON as a tree of settings. A value keeps its spelling, because readers differ on what `no` or `1e-3` is.

import { isAlias, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import { parsePythonJson } from '../python-json.js';
import {
  branchOf,
  type Format,
  type Given,
  isBranch,
  type Leaf,
  NUMBER,
  type Tree,
} from './settings-tree.js';

const MOST_VALUES = 1_000_000;
const DEEPEST = 200;
/** What some version of YAML reads as something other than text. */
const NOT_TEXT = /^(|~|null|true|false|yes|no|on|off|[-+]?\.?(inf(inity)?|nan)|[-+]?\.?\d[\w:.+ -]*)$/i;

export const YAML: Format = { read, write: (tree) => `${yamlLines(tree).join('\n')}\n`, valueFor };
export const JSON_FORMAT: Format = { read: readJson, write: (tree) => `${jsonText(tree, '')}\n`, valueFor };

/** JSON is YAML too, and is read as that for its spellings, once it is known to be JSON. */
function readJson(text: string): Tree {
  parsePythonJson(text, String);
  return read(text);
}

/** Aliases and merges are written out, since their anchors may be in a part that is left out. */
function read(text: string): Tree {
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), {
    schema: 'failsafe',
    uniqueKeys: false,
    logLevel: 'error',
  });
  const [error] = document.errors;
  if (error) throw new Error(error.message.replace(/:?\n.*/s, ''));
  let values = 0;
  const convert = (node: unknown, depth: number): Tree => {
    if (++values > MOST_VALUES || depth > DEEPEST)
      throw new Error('its values are too many, or nested too deep');
    if (isAlias(node)) {
      const anchored = node.resolve(document);
      if (!anchored) throw new Error(`there is no anchor named "${node.source}"`);
      return convert(anchored, depth + 1);
    }
    if (isSeq(node))
      return { ...branchOf(node.items, undefined, (item) => convert(item, depth + 1)), tag: node.tag };
    if (!isMap(node))
      return isScalar(node)
        ? { value: node.source ?? '', isQuoted: node.type !== 'PLAIN', tag: node.tag }
        : { value: '' };
    const [merged, own, keys] = [new Map<string, Tree>(), new Map<string, Tree>(), new Map<string, Leaf>()];
    for (const pair of node.items) {
      const [key, value] = [convert(pair.key, depth + 1), convert(pair.value, depth + 1)];
      if (isBranch(key)) throw new Error('a key is a list or a map');
      if (key.value !== '<<' || key.isQuoted || !isBranch(value)) {
        own.set(String(key.value), value);
        keys.set(String(key.value), key);
      } else
        for (const base of (value.isList ? [...value.children.values()] : [value]).filter(isBranch)) {
          for (const [name, child] of base.children) if (!merged.has(name)) merged.set(name, child);
          for (const [name, written] of base.keys ?? []) if (!keys.has(name)) keys.set(name, written);
        }
    }
    return { isList: false, children: new Map([...merged, ...own]), keys, tag: node.tag };
  };
  return convert(document.contents, 0);
}

function valueFor(value: Given, old: Tree | undefined): Tree {
  if (typeof value === 'object') return value === null ? { value: 'null' } : branchOf(value, old, valueFor);
  const text = String(value);
  const wasText = old && !isBranch(old) && (old.isQuoted || !NOT_TEXT.test(String(old.value)));
  if (wasText || (typeof value === 'string' && !NUMBER.test(text))) return { value: text, isQuoted: true };
  // PyYAML reads an exponent as part of a number only after a dot, and with a sign.
  return {
    value: text.replace(
      /^(-?\d+)(\.\d+)?e([-+]?)/i,
      (_all, whole, part = '.0', sign) => `${whole}${part}e${sign || '+'}`,
    ),
  };
}

function yamlLines(tree: Tree): string[] {
  if (!isBranch(tree) || tree.children.size === 0) return [yamlInline(tree)];
  return [...tree.children].flatMap(([name, child]) => {
    const start = tree.isList
      ? '-'
      : `${yamlInline(tree.keys?.get(name) ?? { value: name, isQuoted: true })}:`;
    if (!isBranch(child) || child.children.size === 0) return `${start} ${yamlInline(child)}`.trimEnd();
    return [`${start} ${tagText(child.tag)}`.trimEnd(), ...yamlLines(child).map((line) => `  ${line}`)];
  });
}

function yamlInline(tree: Tree): string {
  if (isBranch(tree)) return tagText(tree.tag) + (tree.isList ? '[]' : '{}');
  const text = String(tree.value);
  return tagText(tree.tag) + (tree.isQuoted || text.includes('\n') ? JSON.stringify(text) : text);
}

function tagText(tag: string | undefined): string {
  return tag === undefined ? '' : `${tag.startsWith('!') ? tag : `!<${tag}>`} `;
}

function jsonText(tree: Tree, indent: string): string {
  if (!isBranch(tree)) return tree.isQuoted ? JSON.stringify(tree.value) : String(tree.value);
  const lines = [...tree.children].map(
    ([name, child]) =>
      `${indent}  ${tree.isList ? '' : `${JSON.stringify(name)}: `}${jsonText(child, `${indent}  `)}`,
  );
  const [open, close] = tree.isList ? '[]' : '{}';
  return lines.length === 0 ? `${open}${close}` : `${open}\n${lines.join(',\n')}\n${indent}${close}`;
}

// TOML as a tree of settings. Whole numbers are read as bigints, so that 1 and 1.0 stay apart.

import { createRequire } from 'node:module';
import { branchOf, type Format, isBranch, NUMBER, type Tree } from './settings-tree.js';

/** Loaded on first use, since few builds need it. */
const library = (): typeof import('smol-toml') => createRequire(import.meta.url)('smol-toml');

export const TOML: Format = {
  read: (text) => treeOf(library().parse(text, { integersAsBigInt: true })),
  write: (tree) => `${library().stringify(plain(tree), { numbersAsFloat: true }).trimEnd()}\n`,

  valueFor(value, old) {
    if (value === null) throw new Error('TOML has no null');
    if (typeof value === 'object') return branchOf(value, old, TOML.valueFor);
    const before = old && !isBranch(old) ? typeof old.value : undefined;
    if (before === 'string') return { value: String(value) };
    if (!NUMBER.test(String(value))) return { value };
    return { value: /^-?\d+$/.test(String(value)) && before !== 'number' ? BigInt(value) : Number(value) };
  },
};

function treeOf(value: unknown): Tree {
  return typeof value === 'object' && value !== null && !(value instanceof Date)
    ? branchOf(value, undefined, treeOf)
    : { value };
}

function plain(tree: Tree): unknown {
  if (!isBranch(tree)) return tree.value;
  const entries = [...tree.children].map(([name, child]) => [name, plain(child)] as const);
  return tree.isList ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

// The modules that a notebook writes with `%%writefile`, and then imports or runs.

import { posix } from 'node:path';
import { escapeRegExp } from '../notebook/index.js';
import { Code } from './syntax/code.js';

const HEADER = /^\s*%%(?:write)?file[ \t]+(-a[ \t]+|--append[ \t]+)?(['"]?)([\w./-]+\.py)\2[ \t]*\n/;

/** `home` is the notebook's folder. A file that several cells write has no one text, and is left out. */
export function writtenModules(notebook: Code, home = '.'): Code[] {
  const writes = notebook.cells.flatMap((text, cell) => {
    const [header = '', appends, , name] = HEADER.exec(text) ?? [];
    return name ? { cell, appends, path: posix.join(home, name), text: text.slice(header.length) } : [];
  });
  const isLoaded = (path: string): boolean => {
    const name = escapeRegExp(posix.basename(path, '.py'));
    const loading = new RegExp(`^[ \\t]*(import|from|%run)\\b.*\\b${name}\\b`, 'm');
    return notebook.cells.some((text) => loading.test(text));
  };
  return writes
    .filter(({ path, appends }) => !appends && writes.filter((each) => each.path === path).length === 1)
    .filter(({ path }) => isLoaded(path))
    .map(({ cell, path, text }) => Code.ofModule(path, text, notebook.origins[cell]));
}

/** The module that this cell writes, if any. */
export function moduleWrittenBy(notebook: Code, cell: number, home?: string): Code | undefined {
  return HEADER.test(notebook.cells[cell] ?? '')
    ? writtenModules(notebook, home).find(({ writtenBy }) => writtenBy === notebook.origins[cell])
    : undefined;
}

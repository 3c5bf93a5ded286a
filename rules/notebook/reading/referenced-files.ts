// The files around a notebook. Other notebooks and scripts are its inputs only if it names them,
// so that editing one does not rerun all.

import { posix } from 'node:path';
import { decodeLossy, type PeekedFile } from '../../../src/index.js';
import { withoutComments } from '../../lib/comments.js';
import { codeOf, LARGEST_NOTEBOOK, readNotebook } from './document.js';

interface Located {
  readonly path: string;
  readonly name: string;
}

/** A file's path among the notebook's files. A file of the project keeps its own path. */
export function projectPathOf(file: Located): string {
  return file.path.startsWith('in/') ? file.name : file.path;
}

export function isCode(file: Located): boolean {
  return /\.(ipynb|py)$/i.test(file.name);
}

/** `files` without the notebook itself, and without code that it does not refer to, directly or indirectly. */
export function withoutUnusedCode(
  notebook: PeekedFile | undefined,
  files: readonly PeekedFile[],
): PeekedFile[] {
  const others = files.filter((file) => !notebook || projectPathOf(file) !== projectPathOf(notebook));
  const unused = new Set(others.filter(isCode));
  const home = notebook ? posix.dirname(projectPathOf(notebook)) : '.';
  const reached = notebook && unused.size > 0 ? [notebook] : [];
  for (const reader of reached) {
    const code = codeIn(reader);
    const names = new Set(code.match(/[\p{L}\p{N}_]+/gu));
    for (const file of unused) {
      if (!isNamed(file, home, code, names)) continue;
      unused.delete(file);
      reached.push(file);
    }
  }
  return others.filter((file) => !unused.has(file));
}

function isNamed(file: PeekedFile, home: string, code: string, names: ReadonlySet<string>): boolean {
  const { base, name: stem, dir, ext } = posix.parse(projectPathOf(file));
  const unescaped = code.includes('\\ ') ? code.replaceAll('\\ ', ' ') : code;
  if (unescaped.includes(base)) return true;
  if (ext.toLowerCase() === '.py') {
    // A package is taken whole, since it may load its own modules in any way.
    const folders = posix.relative(home, dir).split('/');
    // The notebook may be inside the package that it imports.
    if (stem === '__init__') folders.push(posix.basename(dir));
    return names.has(stem) || folders.some((folder) => names.has(folder));
  }
  if (!unescaped.includes(stem)) return false;
  return new RegExp(`^[ \\t]*(%run|import|from)\\s(.*[\\s/.'"])?${escapeRegExp(stem)}($|[\\s,'"])`, 'm').test(
    unescaped,
  );
}

function codeIn(file: PeekedFile): string {
  if (file.size > LARGEST_NOTEBOOK) return '';
  const reading = /\.py$/i.test(file.name) ? undefined : readNotebook(file.name, file.peek());
  const code = !reading
    ? decodeLossy(file.peek())
    : 'notebook' in reading
      ? codeOf(reading.notebook).join('\n')
      : '';
  return withoutComments(code);
}

/** The source of a regular expression that matches just this text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

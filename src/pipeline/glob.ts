// Patterns for files: in the project, in a step's folder, or in a stored result.

import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { posix } from 'node:path';
import type picomatch from 'picomatch';
import { usageError } from '../errors.js';

const require = createRequire(import.meta.url);

/** Left out of every folder and glob: what tools drop beside the user's files, and secrets. */
const CLUTTER =
  /^(__pycache__|node_modules|Thumbs\.db|\.(git|hg|svn|venv|env|cmbuild-draft|DS_Store|\w+_(cache|checkpoints))|.*\.py[co]|\..*\.sw[op]|\.#.*|.*~)$/;

/** The longest path on Linux. */
const LONGEST_PATTERN = 4096;

export function isClutter(name: string): boolean {
  return CLUTTER.test(name);
}

/** Makes text match itself and nothing else. */
export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]{}!]/g, '\\$&');
}

export function unescapeGlob(pattern: string): string {
  return pattern.includes('\\') ? pattern.replace(/\\(.)/g, '$1') : pattern;
}

export function isGlob(pattern: string): boolean {
  if (!/[*?[{]/.test(pattern)) return false;
  const plain = pattern.replace(/\\./g, '_');
  const between = (open: string, close: string): string =>
    plain.includes(open) ? plain.slice(plain.indexOf(open) + 1, Math.max(0, plain.lastIndexOf(close))) : '';
  return /[*?]/.test(plain) || between('[', ']') !== '' || /,|\.\./.test(between('{', '}'));
}

export interface Split {
  /** The leading folders that hold no wildcard, as a plain path. */
  readonly fixed: string;
  /** The pattern below them; undefined if there is no wildcard at all. */
  readonly rest: string | undefined;
}

/** A name that `exists` as it is written is no wildcard, so `run [1]/*.csv` works. */
export function splitGlob(pattern: string, exists: (path: string) => boolean): Split {
  if (!isGlob(pattern)) return { fixed: normalisePath(unescapeGlob(pattern)), rest: undefined };
  checkLength(pattern);
  const segments = pattern.split('/');
  const plain = (count: number): string =>
    normalisePath(unescapeGlob(segments.slice(0, count).join('/')) || (count > 0 ? '/' : ''));
  const wild = segments.findIndex((segment, index) => {
    const opensBraces = /(^|[^\\])\{[^}]*$/.test(segment);
    return opensBraces || (isGlob(segment) && (segment.includes('*') || !exists(plain(index + 1))));
  });
  if (wild < 0) return { fixed: plain(segments.length), rest: undefined };
  return { fixed: plain(wild), rest: segments.slice(wild).join('/').replace(/\/+$/, '') };
}

function checkLength(pattern: string): void {
  if (pattern.length > LONGEST_PATTERN)
    throw usageError(
      `the pattern "${pattern.slice(0, 40)}…" is longer than ${LONGEST_PATTERN} characters, the limit`,
      'Give a list of shorter ones.',
    );
}

/** The highest first. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Without `./`, doubled slashes or a trailing one. The folder itself is the empty string. */
export function normalisePath(path: string): string {
  if (!/(^|\/)\.{0,2}(\/|$)/.test(path)) return path;
  const normal = posix.normalize(path).replace(/(.)\/$/, '$1');
  return normal === '.' ? '' : normal;
}

/** Replaces a leading `~/` with the home folder. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=\/)/, homedir);
}

export function join(folder: string, name: string): string {
  if (folder === '' || name === '') return folder + name;
  return folder === '/' ? `/${name}` : `${folder}/${name}`;
}

export function leavesFolder(path: string): boolean {
  return path.startsWith('/') || path === '..' || path.startsWith('../');
}

/** Brackets and bars in file names are far more common than regular expressions in globs. */
export function withPlainParentheses(pattern: string): string {
  return pattern.replace(/\\.|[()|]/g, (found) => (found.length === 1 ? `\\${found}` : found));
}

const matchers = new Map<string, (path: string) => boolean>();

/** Whether a path matches the pattern, or lies in a folder that does. */
export function matcher(pattern: string, dot = false): (path: string) => boolean {
  if (pattern === '') return () => false;
  const name = `${dot}${pattern}`;
  let test = matchers.get(name);
  if (!test) {
    checkLength(pattern);
    const compile: typeof picomatch = require('picomatch');
    const matches = compile(withPlainParentheses(pattern), { dot, nonegate: true });
    test = (path) => {
      for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
        if (matches(path.slice(0, end))) return true;
      }
      return false;
    };
    if (matchers.size > 1000) matchers.clear();
    matchers.set(name, test);
  }
  return test;
}

/** A path without the extension of its last part. */
export function withoutExtension(path: string): string {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') + 1 ? path.slice(0, dot) : path;
}

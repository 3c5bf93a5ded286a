// Edits the code so that a path which it builds becomes another.

import { posix } from 'node:path';
import { escapeRegExp } from '../../notebook/index.js';
import { isVariable, type Syntax } from '../../python/index.js';
import { modulesOf, type Project } from '../project.js';
import { type CellNode, type Code, type Edit, inserting, replacing, wrapping } from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import { type Piece, piecesOf, stringsBehind } from './path-strings.js';
import { isAbsolute, needsNoEscape, pythonString } from './path-text.js';
import { type MissingPath, runsOnce } from './path-uses.js';

/** Two paths, each split before the names at their end that differ at most in letter case. */
interface Change {
  readonly from: string;
  readonly to: string;
  readonly oldStart: string;
  readonly newStart: string;
}

/**
 * `to` is as the code should write it. `alsoEdit` adds to the same edit of `code`. Undefined if no expression
 * can be found to edit.
 */
export function withPath(
  code: Code,
  project: Pick<Project, 'modules' | 'home'>,
  missing: MissingPath,
  to: string,
  alsoEdit?: (pending: PendingEdits) => void,
): Code | undefined {
  const change = changeOf(missing.path, missing.path.endsWith('/') ? `${to}/` : to);
  const pending = new PendingEdits(code);
  alsoEdit?.(pending);
  const edits =
    inStrings(code, stringsBehind(code, missing.uses), change, missing) ??
    inStrings(code, code.all('string').filter(looksLikePath), change, missing) ??
    inCommands(code, change);
  if (!edits && code.path === undefined)
    for (const module of modulesOf(project, code)) {
      const there = inStrings(module, module.all('string').filter(looksLikePath), change, missing);
      if (there) return pending.finish().withModule(module.edited(there));
    }
  const chosen = edits ?? whereUsed(pending, change, missing);
  if (!chosen) return undefined;
  pending.edits.push(...chosen);
  return pending.finish();
}

/** Puts lines before a statement, at its indentation. If it shares its line, they go before the one that holds it. */
export function insertingBefore({ cell, node }: CellNode, lines: readonly string[]): Edit {
  const { source } = node;
  const startsLine = ({ start, indent }: Syntax): boolean =>
    source.lastIndexOf('\n', start - 1) + 1 + indent.length === start || start === 0;
  const statement = [node, ...node.ancestors].find((each) => each === each.statement && startsLine(each));
  const { start, indent } = statement ?? node.ancestors.at(-2) ?? node;
  const lineStart = start === 0 ? 0 : source.lastIndexOf('\n', start - 1) + 1;
  const header = /^\s*%%.*\n/.exec(source)?.[0].length ?? 0;
  return inserting(cell, Math.max(header, lineStart), lines.map((line) => `${indent}${line}\n`).join(''));
}

function changeOf(from: string, to: string): Change {
  const [old, fresh] = [from.split('/'), to.split('/')];
  const isSame = (a = '', b = '..'): boolean =>
    b !== '..' && a.length === b.length && a.toLowerCase() === b.toLowerCase();
  let shared = 0;
  while (shared < old.length && isSame(old.at(-1 - shared), fresh.at(-1 - shared))) shared++;
  const length = shared === 0 ? 0 : old.slice(-shared).join('/').length;
  return {
    from,
    to,
    oldStart: from.slice(0, from.length - length),
    newStart: to.slice(0, to.length - length),
  };
}

function looksLikePath({ node }: CellNode): boolean {
  return /[\\/]|\.\w+['"]$/.test(node.text) && node.text.length > 4 && !node.text.includes('\n');
}

/** Changes the strings that the path is made of, so that a folder which many paths share is corrected once. */
function inStrings(
  code: Code,
  strings: readonly CellNode[],
  { from, to, oldStart, newStart }: Change,
  missing: MissingPath,
): Edit[] | undefined {
  const { listing } = missing;
  const corrected = oldStart + to.slice(newStart.length);
  const oldFolder = listing.resolve(oldStart);
  let needsStart = oldFolder === undefined || oldFolder !== listing.resolve(newStart);
  const isCovered: boolean[] = [];
  const edits: Edit[] = [];
  const pieces = strings.flatMap(piecesOf).sort((a, b) => b.path.length - a.path.length);
  for (const piece of pieces) {
    const at = from.startsWith(piece.path) ? 0 : from.lastIndexOf(piece.path);
    const end = at + piece.path.length;
    const isSeparator = piece.path === '/' && piece.hasBackslash;
    if (at < 0 || (!isSeparator && piece.path.split('').every((_, index) => isCovered[at + index]))) continue;
    let text = corrected.slice(at, end);
    if (
      needsStart &&
      at === 0 &&
      end >= oldStart.replace(/\/$/, '').length &&
      mayMove(piece, oldStart, missing)
    ) {
      text =
        end < oldStart.length
          ? newStart.replace(/\/$/, '') || '.'
          : newStart + corrected.slice(oldStart.length, end) || './';
      needsStart = false;
    }
    for (let index = at; index < end; index++) isCovered[index] = true;
    if (text === piece.path && !piece.hasBackslash) continue;
    if (!needsNoEscape(text)) return undefined;
    // The same path elsewhere has to stay the same, as where a file is written and then read.
    const isWhole = piece.path === from && from.includes('/');
    const same = isWhole ? code.all('string').flatMap(piecesOf) : [piece];
    for (const { cell, start, end: stop, path, isFirst } of same)
      if (path === piece.path && isFirst === piece.isFirst) edits.push({ cell, start, end: stop, text });
  }
  const isComplete = from.split('').every((letter, at) => letter === corrected[at] || isCovered[at]);
  return isComplete && !needsStart && edits.length > 0 ? edits : undefined;
}

/** Whether a string that starts the path can get another folder without changing what else the code does with it. */
function mayMove(piece: Piece, oldStart: string, { path, uses, listing }: MissingPath): boolean {
  if (!piece.isFirst) return false;
  const startsUse = uses.some(({ cell, node }) => cell === piece.cell && node.start === piece.node.start);
  const isOwnValue =
    piece.path === path && /^(assignment|default_parameter)$/.test(piece.node.parent?.type ?? '');
  if (startsUse || isOwnValue) return true;
  if (oldStart === '') return uses.length === 0 && piece.path === path;
  // Other files may be read from a folder that is there.
  return piece.path === path || isAbsolute(oldStart) || !listing.has(oldStart);
}

function inCommands(code: Code, { from, to }: Change): Edit[] | undefined {
  if (!/^[\p{L}\p{N}_./ +,=@-]+$/u.test(to)) return undefined;
  const word = new RegExp(
    `(?<=[\\s=])(['"]?)${escapeRegExp(from).replaceAll(' ', '\\\\? ')}\\1(?=$|[\\s;|&)])`,
    'g',
  );
  const safe = to.replace(/^-/, './-');
  const edits = code.cells.flatMap((source, cell) =>
    [...source.matchAll(/^\s*%%(bash|sh)\b/.test(source) ? /.+/g : /^[ \t]*(\w+ *= *)?[!%].*/gm)].flatMap(
      (line) =>
        [...line[0].matchAll(word)].map(({ 0: old, 1: written, index }) => {
          const quote = written || (safe.includes(' ') ? '"' : '');
          const start = line.index + index;
          return { cell, start, end: start + old.length, text: quote + safe + quote };
        }),
    ),
  );
  return edits.length > 0 ? edits : undefined;
}

/** Changes the expression that the failing call was given, and leaves its parts alone. */
function whereUsed(pending: PendingEdits, change: Change, { uses }: MissingPath): Edit[] | undefined {
  const { from, to, oldStart, newStart } = change;
  const whole = uses.filter(({ path }) => path === from);
  const use = whole.find(({ node }) => runsOnce(node)) ?? whole[0];
  // A module's caller gave the wrong path, and is the one to edit.
  if (!use || (pending.code.path !== undefined && startsWithParameter(use.node))) return undefined;
  const name = (dotted: string): string => pending.nameInCode(dotted, use);
  const [open, close] = use.isObject ? [`${name('pathlib.Path')}(`, ')'] : ['', ''];
  if (runsOnce(use.node) || use.node.all('identifier').length === 0)
    return [replacing(use, open + pythonString(to) + close)];
  if (!to.endsWith(from.slice(oldStart.length)) || posix.basename(from) !== posix.basename(to))
    return undefined;
  if (/^(\w+\.)*(Path\()?os\.path\.join\('[^']*', os\.path\.basename\(/.test(use.node.text)) return undefined;
  const join = (folder: string): string => `${open}${name('os.path.join')}(${pythonString(folder)}, `;
  return oldStart === ''
    ? wrapping(use, join(newStart.replace(/\/$/, '')), `)${close}`)
    : wrapping(use, `${join(posix.dirname(to))}${name('os.path.basename')}(`, `))${close}`);
}

function startsWithParameter(expression: Syntax): boolean {
  const first = expression
    .all('identifier', 'string_content')
    .find(
      (node) =>
        node.type !== 'identifier' || (isVariable(node) && !/^(os|pathlib|Path|join|str)$/.test(node.text)),
    );
  const parameters = expression.ancestors.flatMap(
    (node) => node.child('parameters')?.all('identifier') ?? [],
  );
  return parameters.some(({ text }) => text === first?.text);
}

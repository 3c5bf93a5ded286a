// Reading a Python script as Jupytext does: in the percent format if it has `# %%` lines, and else in the light one.

import { isRecord, type Value } from '../../../src/index.js';
import { type Json, jsonIn } from '../../lib/json.js';
import type { Cell, Notebook } from '../reading/document.js';

interface Line {
  readonly text: string;
  /** It starts inside a string of several lines. */
  readonly isQuoted: boolean;
}

interface Part {
  /** What follows the mark that starts the cell. Undefined if it has no mark. */
  readonly options: string | undefined;
  readonly lines: Line[];
}

const PERCENT = /^\s*#\s*(?:%%+(?:\s(.*))?|<codecell>\s*|In\[[\d ]*\]:?\s*)$/;
/** The marks that start and end a cell in the light format: its own, and those for folding in Vim and VS Code. */
const LIGHT_MARKS = [
  { start: /^#\s*\{\{\{(.*)$/, end: /^#\s*\}\}\}\s*$/ },
  { start: /^#\s*region\b(.*)$/, end: /^#\s*endregion\s*$/ },
];
const PLUS = { start: /^#\s*\+(?:\s(.*))?$/, end: /^# -+\s*$/ };
const MAGICS = [
  /^\s*(# ?)*%{1,3}[a-zA-Z]/,
  /^\s*((# ?)+\s*)?[?!]\s*[A-Za-z.~$\\/{}]/,
  /^(# ?)*\s*[a-zA-Z_][\w$]*\s*=\s*(%{1,3}|!)[a-zA-Z]/,
  /^(# ?)*(cat|cd|cp|mv|rm|rmdir|mkdir|copy|ddir|echo|ls|ldir|ren)($|\s$|\s[^=,])/,
];
const OTHER_LANGUAGES =
  /^(bash|sh|script|html|javascript|js|latex|markdown|perl|ruby|svg|sql|r|julia|cython|python[23]|pypy)$/i;

export function readJupytext(script: string): Notebook {
  const { header, lines } = splitHeader(linesOf(script));
  const format = /format_name:\s*(\w+)/.exec(header)?.[1];
  const isPercent = format
    ? /percent|hydrogen/.test(format)
    : lines.some((line) => markOf(line, PERCENT) !== undefined);
  // The hydrogen format leaves magics as they are, so one that is commented is meant to be.
  const hasBareMagics = lines.some(
    ({ text, isQuoted }) => !isQuoted && /^\s*[%!]/.test(text) && isMagic(text),
  );
  const isHydrogen = format ? format === 'hydrogen' : isPercent && hasBareMagics;
  const commentsMagics = !isHydrogen && !/comment_magics:\s*false/.test(header);
  const parts = isPercent ? percentParts(lines) : lightParts(lines);
  const cells = parts
    .map((part) => cellOf(part, isPercent, commentsMagics))
    .filter(({ source }, index) => source !== '' || parts[index]?.options !== undefined);
  const kernelspec = { display_name: 'Python 3', language: 'python', name: 'python3' };
  return { cells, metadata: { kernelspec }, nbformat: 4, nbformat_minor: 4 };
}

function linesOf(script: string): Line[] {
  let quote: string | undefined;
  return script.split(/\r\n?|\n/).map((text) => {
    const isQuoted = quote !== undefined;
    for (const [token] of text.matchAll(/\\.|"""|'''|["'#]/g)) {
      if (quote === undefined && token === '#') break;
      if (quote === undefined) quote = token.startsWith('\\') ? undefined : token;
      else if (token.startsWith(quote)) quote = undefined;
    }
    if (quote?.length === 1) quote = undefined;
    return { text, isQuoted };
  });
}

/** The header is YAML in comments, between two `# ---` lines. */
function splitHeader(all: readonly Line[]): { header: string; lines: Line[] } {
  const first = all.findIndex(({ text }, at) => !(at < 2 && /^#!|^#.*coding[:=]/.test(text)));
  const lines = first < 0 ? [] : all.slice(first);
  const isRule = ({ text }: Line): boolean => /^# ?---\s*$/.test(text);
  const end = lines[0] && isRule(lines[0]) ? lines.findIndex((line, at) => at > 0 && isRule(line)) : -1;
  const header = lines.slice(0, end + 1).map(({ text }) => text);
  return header.every((text) => text.startsWith('#'))
    ? { header: header.join('\n'), lines: lines.slice(end + 1) }
    : { header: '', lines };
}

function markOf({ text, isQuoted }: Line, mark: RegExp): string | undefined {
  const match = isQuoted ? null : mark.exec(text);
  return match ? (match[1] ?? '') : undefined;
}

function percentParts(lines: readonly Line[]): Part[] {
  const parts: Part[] = [{ options: undefined, lines: [] }];
  for (const line of lines) {
    const options = markOf(line, PERCENT);
    if (options === undefined) parts.at(-1)?.lines.push(line);
    else parts.push({ options, lines: [] });
  }
  return parts;
}

/** Outside marks, a blank line ends a cell unless the code goes on after it. */
function lightParts(lines: readonly Line[]): Part[] {
  const { start, end } = LIGHT_MARKS.find((marks) => lines.some((line) => marks.end.test(line.text))) ?? PLUS;
  const parts: Part[] = [];
  let part: Part | undefined;
  for (const [index, line] of lines.entries()) {
    const options = markOf(line, start);
    const isBlank = !line.isQuoted && line.text.trim() === '';
    if (options !== undefined || (!part && !isBlank)) {
      part = { options, lines: options === undefined ? [line] : [] };
      parts.push(part);
    } else if (!part) continue;
    else if (part.options !== undefined && markOf(line, end) !== undefined) part = undefined;
    else if (
      part.options === undefined &&
      isBlank &&
      (isProse(part.lines) || !goesOn(part.lines, lines, index))
    )
      part = undefined;
    else part.lines.push(line);
  }
  return parts;
}

function goesOn(before: readonly Line[], lines: readonly Line[], index: number): boolean {
  let next = index;
  while (/^\s*$/.test(lines[next]?.text ?? 'end')) next++;
  if (/^\s/.test(lines[next]?.text ?? '')) return true;
  // Jupytext would split these, and the halves would not run.
  while (/^\s*(#|$)/.test(lines[next]?.text ?? 'end')) next++;
  const last = before.at(-1)?.text ?? '';
  return (
    /^(\s|[)\]}]|(else|elif|except|finally)\b)/.test(lines[next]?.text ?? '') ||
    /^@|^[^#]*[,([{]\s*$/.test(last)
  );
}

function isProse(lines: readonly Line[]): boolean {
  return lines.every(({ text }) => text.startsWith('#') && (/^#\s*#/.test(text) || !isMagic(text)));
}

function isMagic(text: string): boolean {
  return !/#\s*noescape/.test(text) && MAGICS.some((magic) => magic.test(text));
}

function cellOf({ options, lines }: Part, isPercent: boolean, commentsMagics: boolean): Cell {
  const { cell_type: named, language, magic_args, active, ...metadata } = metadataIn(options ?? '');
  const tags = Array.isArray(metadata.tags) ? metadata.tags.map(String) : [];
  const formats = (
    active === undefined ? tags.find((tag) => tag.startsWith('active-')) : String(active)
  )?.split(/[-.,]/);
  const isFrozen = isRecord(metadata.run_control) && metadata.run_control.frozen === true;
  const marked = /\[(markdown|md|raw)\]/.exec(options ?? '')?.[1] ?? named;
  const isMarkdown =
    marked === 'md' || marked === 'markdown' || (!isPercent && options === undefined && isProse(lines));
  const trimmed = (texts: readonly string[]): string =>
    texts
      .join('\n')
      .replace(/^\s*\n/, '')
      .trimEnd();
  const uncommented = trimmed(lines.map(({ text }) => text.replace(/^# ?/, '')));
  if (isMarkdown || marked === 'raw' || (formats && !formats.includes('ipynb'))) {
    const quoted = /^[rR]?("""|''')\n?(.*?)\n?\1$/s.exec(trimmed(lines.map(({ text }) => text)))?.[2];
    return { cell_type: isMarkdown ? 'markdown' : 'raw', metadata, source: quoted ?? uncommented };
  }
  const code = (source: string): Cell => ({
    cell_type: 'code',
    execution_count: null,
    metadata,
    outputs: [],
    source,
  });
  if (typeof language === 'string' && OTHER_LANGUAGES.test(language))
    return code(`%%${language}${typeof magic_args === 'string' ? ` ${magic_args}` : ''}\n${uncommented}`);
  if (isFrozen || (formats && !formats.includes('py'))) return code(uncommented);
  let isContinued = false;
  const texts = lines.map(({ text, isQuoted }) => {
    const magic = commentsMagics && !isQuoted && (isContinued || isMagic(text));
    isContinued = magic && /\\\s*$/.test(text);
    return magic ? text.replace(/^(\s*)# ?/, '$1') : text;
  });
  return code(trimmed(texts));
}

/** Written as `tags=["parameters"] key="value"`, or as one JSON object. */
function metadataIn(options: string): Json {
  const parse = (text: string): Value | undefined => jsonIn(text) ?? jsonIn(text.replaceAll("'", '"'));
  const object = /^[^=]*?(\{.*\})\s*$/.exec(options)?.[1];
  const whole = object === undefined ? undefined : parse(object);
  if (isRecord(whole)) return whole;
  const keys = [...options.matchAll(/(?:^|\s)([\w.-]+)\s*=/g)];
  return Object.fromEntries(
    keys.flatMap((key, at) => {
      const value = parse(options.slice(key.index + key[0].length, keys[at + 1]?.index));
      return value === undefined ? [] : [[key[1], value]];
    }),
  );
}

// Puts repaired cells into a notebook's own JSON. Its outputs, layout and version of nbformat stay as they are.

import { isDeepStrictEqual } from 'node:util';
import { isRecord, parsePythonJson, type Value } from '../../../src/index.js';
import type { Json } from '../../lib/json.js';
import { childrenOf, memberOf, type Replacement, replaced, type Span, wholeValue } from './json-spans.js';
import { linesOf, withEndingsOf } from './line-endings.js';

export interface NotebookEdit {
  /** In their new order. `from` is the index in the original, and an unchanged cell has no `source`. */
  readonly cells: readonly { readonly from: number | null; readonly source?: string; readonly id?: string }[];
  /** The fields of the notebook's metadata that change. */
  readonly metadata: Json;
}

/** How the file was written. */
interface Style {
  readonly newline: string;
  /** One level of indentation. Undefined if the JSON is on one line. */
  readonly indent: string | undefined;
  readonly escapesUnicode: boolean;
}

export function editNotebook(text: string, edit: NotebookEdit): string {
  const top = wholeValue(text);
  const [, newline = '\n', indent] = /^\s*\{[ \t]*(\r\n?|\n)([ \t]*)/.exec(text) ?? [];
  const style = { newline, indent, escapesUnicode: !/\P{ASCII}/u.test(text) && /\\u(?!00[0-7])/.test(text) };
  const ownList = memberOf(text, top, 'cells');
  const isOld = text[ownList?.start ?? -1] !== '[';
  const lists = (
    isOld
      ? childrenOf(text, memberOf(text, top, 'worksheets')).map((sheet) => memberOf(text, sheet, 'cells'))
      : [ownList]
  ).map((list) => childrenOf(text, list).filter(({ start }) => text[start] === '{'));
  const places = lists.flat();
  const [first, last] = [places[0], places.at(-1)];
  if (!first || !last) return text;

  const cells = edit.cells.map(({ from, source, id }) => {
    const cell = places[from ?? -1];
    if (!cell) return written(newCell(source ?? '', id, isOld), marginOf(text, first), style);
    const old = source === undefined ? undefined : memberOf(text, cell, isOld ? 'input' : 'source');
    return replaced(text, cell, old ? [{ ...old, text: editSource(text, old, source ?? '', style) }] : []);
  });
  // Cells take the places of the original ones in turn, and the last place takes those that are left over.
  const between = `,${/\s*$/.exec(text.slice(Math.max(0, last.start - 200), last.start))?.[0]}`;
  const replacements: Replacement[] = places.map((place, at) => ({
    ...place,
    text: place === last ? cells.slice(at).join(between) : (cells[at] ?? ''),
  }));
  const metadata = editValues(text, memberOf(text, top, 'metadata'), edit.metadata, style);
  return replaced(text, { start: 0, end: text.length }, [...replacements, ...metadata]);
}

function newCell(code: string, id: string | undefined, isOld: boolean): Value {
  const lines = linesOf(code);
  return isOld
    ? { cell_type: 'code', collapsed: false, input: lines, language: 'python', metadata: {}, outputs: [] }
    : {
        cell_type: 'code',
        execution_count: null,
        ...(id && { id }),
        metadata: {},
        outputs: [],
        source: lines,
      };
}

/** A source is one string or a list of lines, and stays in its form. */
function editSource(text: string, old: Span, source: string, style: Style): string {
  const raw = ({ start, end }: Span): string => text.slice(start, end);
  const keepingEndings = (before: string): string =>
    before.includes('\r')
      ? withEndingsOf(before.replace(/[\r\n]*$/, source.endsWith('\n') ? '\r\n' : ''), source)
      : source;
  if (text[old.start] === '"') return written(keepingEndings(JSON.parse(raw(old))), '', style);
  const parts = childrenOf(text, old);
  const [first, second] = parts;
  const last = parts.at(-1);
  if (!first || !last) return written(linesOf(source), marginOf(text, old), style);

  const spellings = new Map(parts.map((part) => [String(JSON.parse(raw(part))), raw(part)]));
  const before = parts.map((part) => String(JSON.parse(raw(part))));
  // nbformat 2 saved lines without their line breaks.
  const lacksBreaks = before.length > 1 && !before.some((line) => /[\r\n]$/.test(line));
  const isOld = /"input"\s*:\s*$/.test(text.slice(Math.max(0, old.start - 40), old.start));
  const lines = lacksBreaks && isOld ? source.split('\n') : linesOf(keepingEndings(before.join('')));
  const opening = text.slice(old.start + 1, first.start);
  const between = second ? text.slice(first.end, second.start) : `,${opening}`;
  const items = lines.map((line) => spellings.get(line) ?? written(line, '', style));
  return items.length === 0 ? '[]' : `[${opening}${items.join(between)}${text.slice(last.end, old.end)}`;
}

/** Replaces those members of an object that `values` has other values for. None is added. */
function editValues(text: string, object: Span | undefined, values: Json, style: Style): Replacement[] {
  return childrenOf(text, object).flatMap((member) => {
    const value = values[member.key ?? ''];
    const old = parsePythonJson(text.slice(member.start, member.end), () => null);
    if (value === undefined || isDeepStrictEqual(value, old)) return [];
    const hasSameFields =
      isRecord(value) && isRecord(old) && Object.keys(old).every((name) => Object.hasOwn(value, name));
    return hasSameFields
      ? editValues(text, member, value, style)
      : { ...member, text: written(value, marginOf(text, member), style) };
  });
}

/** The indentation of the line on which the value starts. */
function marginOf(text: string, { start }: Span): string {
  const line = Math.max(text.lastIndexOf('\n', start), text.lastIndexOf('\r', start)) + 1;
  return /^[ \t]*/.exec(text.slice(line, start))?.[0] ?? '';
}

function written(value: Value, margin: string, { newline, indent, escapesUnicode }: Style): string {
  const json = JSON.stringify(value, null, indent === undefined ? undefined : '\t').replace(
    /\n(\t*)/g,
    (_all, tabs: string) => newline + margin + (indent ?? '').repeat(tabs.length),
  );
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return escapesUnicode ? json.replace(/[\u0080-\uffff]/g, escaped) : json;
}

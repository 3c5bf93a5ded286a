// Giving a notebook its parameters as papermill does: in a new cell, after the one that is tagged `parameters`.

import { isRecord, type Params, unquotedText, type Value } from '../../../src/index.js';
import type { Cell, Notebook } from '../reading/document.js';

const INJECTED = 'injected-parameters';
const NAME = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;
const KEYWORDS = new Set(
  'False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield'.split(
    ' ',
  ),
);

export function hasTag({ metadata: { tags } }: Cell, tag: string): boolean {
  return Array.isArray(tags) && tags.includes(tag);
}

/** Where the new cell goes, and how many cells it replaces there. */
export function injectionPlace(cells: readonly Cell[]): { at: number; replaces: 0 | 1 } {
  const earlier = cells.findIndex((cell) => hasTag(cell, INJECTED));
  if (earlier >= 0) return { at: earlier, replaces: 1 };
  return { at: cells.findIndex((cell) => hasTag(cell, 'parameters')) + 1, replaces: 0 };
}

export function withParameters(notebook: Notebook, params: Params): Notebook {
  const lines = Object.entries(params).map(([name, value]) => `${name} = ${pythonLiteral(value)}\n`);
  if (lines.length === 0) return notebook;
  const { at, replaces } = injectionPlace(notebook.cells);
  const cell: Cell = {
    cell_type: 'code',
    execution_count: null,
    ...(notebook.nbformat_minor >= 5 && { id: INJECTED }),
    metadata: { tags: [INJECTED] },
    outputs: [],
    source: `# Parameters\n${lines.join('')}`,
  };
  return { ...notebook, cells: notebook.cells.toSpliced(at, replaces, cell) };
}

/** Throws for a name that Python cannot assign to. Gives the warnings. */
export function checkParameters(path: string, { cells }: Notebook, params: Params): string[] {
  const names = Object.keys(params);
  const invalid = names.find((name) => !NAME.test(name) || KEYWORDS.has(name));
  if (invalid !== undefined)
    throw new Error(`"${invalid}" cannot be the name of a Python variable. Rename it under \`params\``);
  const defaults = cells.find((cell) => hasTag(cell, 'parameters'));
  if (names.length === 0) return [];
  if (!defaults)
    return [
      `${path} has no cell that is tagged "parameters", so the notebook's own assignments may override ${names.join(', ')}. Tag the cell that has the defaults`,
    ];
  const assigned = new Set(
    defaults.source.match(/^[^#=\n]*(?==|:)/gm)?.flatMap((left) => left.split(/[\s,:()]+/)),
  );
  const unknown = names.filter((name) => !assigned.has(name));
  return unknown.length === 0
    ? []
    : [
        `the parameters cell of ${path} does not set ${unknown.join(', ')}. Check the spelling under \`params\``,
      ];
}

function pythonLiteral(value: Value): string {
  const text = unquotedText(value);
  if (text !== undefined) return scalarLiteral(text);
  if (Array.isArray(value)) return `[${value.map(pythonLiteral).join(', ')}]`;
  if (isRecord(value)) {
    const pairs = Object.entries(value).map(([key, item]) => `${pythonLiteral(key)}: ${pythonLiteral(item)}`);
    return `{${pairs.join(', ')}}`;
  }
  if (typeof value !== 'string') return value === null ? 'None' : scalarLiteral(String(value));
  // IPython splits a cell at these, as Python's `splitlines` does.
  return JSON.stringify(value).replace(
    /[\x85\u2028\u2029]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function scalarLiteral(text: string): string {
  if (/^(true|false)$/i.test(text)) return /^t/i.test(text) ? 'True' : 'False';
  if (/\.(inf|nan)$/i.test(text)) return `float("${text.replace('.', '').toLowerCase()}")`;
  return text.replace(/^([-+]?)0+(?=\d+$)/, '$1');
}

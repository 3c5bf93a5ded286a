// Reading nbformat 3, nbformat 4 and plain scripts into one form, and writing nbformat 4.

import { decodeText, isRecord, parsePythonJson, type Value } from '../../../src/index.js';
import { checkJson, type Json, objectsIn } from '../../lib/json.js';
import { joinLines } from '../../lib/loose-values.js';
import { decodePython } from '../../python/index.js';

export interface Cell {
  readonly cell_type: string;
  readonly source: string;
  readonly metadata: Json;
  readonly id?: string;
  readonly attachments?: Value;
  readonly execution_count?: number | null;
  readonly outputs?: readonly Json[];
}

/** nbformat 4, with each source as one string. */
export interface Notebook {
  readonly cells: readonly Cell[];
  readonly metadata: Json;
  readonly nbformat: 4;
  readonly nbformat_minor: number;
}

export type ReadResult =
  | { readonly notebook: Notebook; readonly format: 'nbformat 3' | 'nbformat 4' | 'script' }
  | { readonly unreadable: string };

export const LARGEST_NOTEBOOK = 200 * 1024 * 1024;
const TOO_LARGE = { unreadable: 'it is larger than 200 MiB, the limit for a notebook' };

export async function openNotebook(file: {
  name: string;
  size: number;
  bytes(): Promise<Buffer>;
}): Promise<ReadResult> {
  return file.size > LARGEST_NOTEBOOK ? TOO_LARGE : readNotebook(file.name, await file.bytes());
}

export function readNotebook(name: string, bytes: Uint8Array): ReadResult {
  let text: string;
  try {
    text = /\.py$/i.test(name) ? decodePython(bytes) : decodeText(bytes);
  } catch (error) {
    return { unreadable: error instanceof Error ? error.message : String(error) };
  }
  if (text.trim() === '') return { unreadable: 'the file is empty' };
  if (text.startsWith('version https://git-lfs'))
    return { unreadable: 'it is a Git LFS pointer; run `git lfs pull`' };
  if (/\.py$/i.test(name)) {
    const cell = {
      cell_type: 'code',
      source: joinLines(text),
      metadata: {},
      execution_count: null,
      outputs: [],
    };
    return { format: 'script', notebook: { cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 4 } };
  }

  let json: unknown;
  try {
    json = checkJson(parsePythonJson(text, () => null));
  } catch (error) {
    if (/^<{7} /m.test(text)) return { unreadable: 'it holds an unresolved merge conflict' };
    if (/^\s*</.test(text)) return { unreadable: 'it is a web page, not a notebook; download the raw file' };
    return {
      unreadable: `it is not valid JSON (${error instanceof Error ? error.message.slice(0, 120) : ''})`,
    };
  }
  if (!isRecord(json) || !(Array.isArray(json.cells) || Array.isArray(json.worksheets)))
    return { unreadable: 'it is JSON, but has no cells' };

  const metadata = isRecord(json.metadata) ? json.metadata : {};
  const language = languageOf(metadata);
  if (!/^i?python/i.test(language))
    return { unreadable: `it is written in ${language}, and only Python is supported` };
  const old = !Array.isArray(json.cells);
  const cells = old
    ? objectsIn(json.worksheets).flatMap((sheet) => objectsIn(sheet.cells).map(upgradeCell))
    : objectsIn(json.cells);
  const invalid = cells.findIndex(
    ({ cell_type, outputs }) =>
      outputs !== undefined && !/^(code|markdown|raw|heading)$/.test(String(cell_type)),
  );
  if (invalid >= 0) return { unreadable: `cell ${invalid + 1} has outputs, but its cell_type is not "code"` };
  const minor = !old && typeof json.nbformat_minor === 'number' ? json.nbformat_minor : 4;
  return {
    format: old ? 'nbformat 3' : 'nbformat 4',
    notebook: { cells: cells.map(cellOf), metadata, nbformat: 4, nbformat_minor: minor },
  };
}

/** In the layout that Jupyter saves. */
export function writeNotebook(notebook: Notebook): string {
  const cells = notebook.cells.map((cell) => ({
    ...cell,
    source: cell.source.match(/[^\n]*\n|[^\n]+/g) ?? [],
  }));
  return `${JSON.stringify({ ...notebook, cells }, null, 1)}\n`;
}

export function codeOf(notebook: Notebook): string[] {
  return notebook.cells.filter((cell) => cell.cell_type === 'code').map((cell) => cell.source);
}

function languageOf({ kernelspec, language_info, language }: Json): string {
  const named =
    (isRecord(language_info) && language_info.name) ||
    (isRecord(kernelspec) && kernelspec.language) ||
    language;
  return typeof named === 'string' && named !== '' ? named : 'python';
}

function cellOf(cell: Json): Cell {
  const type = typeof cell.cell_type === 'string' ? cell.cell_type : 'raw';
  return {
    cell_type: type,
    ...(type === 'code' && {
      execution_count: typeof cell.execution_count === 'number' ? cell.execution_count : null,
    }),
    ...(typeof cell.id === 'string' && { id: cell.id }),
    ...(cell.attachments !== undefined && { attachments: cell.attachments }),
    metadata: isRecord(cell.metadata) ? cell.metadata : {},
    ...(type === 'code' && { outputs: objectsIn(cell.outputs) }),
    source: joinLines(cell.source),
  };
}

function upgradeCell(cell: Json): Json {
  // nbformat 2 saved lines without their line breaks.
  const text = (lines: Value | undefined): string =>
    Array.isArray(lines) && lines.length > 1 && !lines.some((line) => String(line).endsWith('\n'))
      ? lines.join('\n')
      : joinLines(lines);
  if (cell.cell_type === 'code') {
    return {
      ...cell,
      source: text(cell.input),
      execution_count: cell.prompt_number ?? null,
      outputs: objectsIn(cell.outputs).map(upgradeOutput),
    };
  }
  const heading =
    cell.cell_type === 'heading' ? `${'#'.repeat(Math.min(6, Math.max(1, Number(cell.level) || 1)))} ` : '';
  return {
    ...cell,
    cell_type: cell.cell_type === 'raw' ? 'raw' : 'markdown',
    source: heading + text(cell.source),
  };
}

const MIME_TYPES: Readonly<Record<string, string>> = {
  text: 'text/plain',
  html: 'text/html',
  latex: 'text/latex',
  svg: 'image/svg+xml',
  png: 'image/png',
  jpeg: 'image/jpeg',
  javascript: 'application/javascript',
};

function upgradeOutput(output: Json): Json {
  const { output_type: type, ename = '', evalue = '', traceback = [] } = output;
  if (type === 'pyerr') return { output_type: 'error', ename, evalue, traceback };
  if (type === 'stream')
    return { output_type: 'stream', name: output.stream ?? 'stdout', text: joinLines(output.text) };
  const data = Object.fromEntries(
    Object.entries(MIME_TYPES).flatMap(([key, mime]) =>
      key in output ? [[mime, joinLines(output[key])]] : [],
    ),
  );
  return type === 'pyout'
    ? { output_type: 'execute_result', execution_count: output.prompt_number ?? null, data, metadata: {} }
    : { output_type: 'display_data', data, metadata: {} };
}

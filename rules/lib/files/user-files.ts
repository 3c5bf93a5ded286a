// Reading files that the user wrote, such as lists of posts or papers, with errors that name the file.

import { type InputFile, parseTable, type Table } from '../../../src/index.js';

/** The header is the first row that has one of `columns`, whatever its case or spacing. */
export async function tableWith(
  file: InputFile,
  columns: readonly string[],
  parse: (bytes: Uint8Array, column: string) => Table = parseTable,
): Promise<Table> {
  const text = await file.text();
  const headerColumn = columns.find((name) =>
    new RegExp(`(^|[,;|\\t"])[ \\u00a0]*${name.replace('_', '[ _-]')}[ \\u00a0]*([,;|\\t"]|$)`, 'im').test(
      text,
    ),
  );
  try {
    const table = parse(await file.bytes(), headerColumn ?? columns[0] ?? '');
    if (columns.some((name) => table.find(name) >= 0)) return table;
    throw new Error(`it needs one of the columns ${columns.join(', ')}`);
  } catch (error) {
    throw cannotRead(file.name, error);
  }
}

export function cannotRead(name: string, cause: unknown): Error {
  return new Error(`cannot read ${name}: ${firstLineOf(cause)}`, { cause });
}

/** The first line of a parser's error message. */
export function firstLineOf(error: unknown): string {
  const [line = ''] = (error instanceof Error ? error.message : String(error)).split('\n', 1);
  return line.replace(/:$/, '').replace('Maximum call stack size exceeded', 'it is nested too deep');
}

/** Makes an id safe to use as the name of an item and of a folder. */
export function plainId(written: string): string {
  return [...written.trim().replace(/[^\p{L}\p{N}_.-]+|^[.-]+/gu, '_')].slice(0, 60).join('');
}

// Lists that the user keeps, with a row for each post or paper.

import { type InputFile, parseTable, type Table } from '../../src/index.js';

/** The header is the first row that has one of `columns`, whatever its case or spacing. */
export async function tableWith(file: InputFile, columns: readonly string[]): Promise<Table> {
  const text = await file.text();
  const marking = columns.find((name) =>
    new RegExp(`(^|[,;|\\t"])[ \\u00a0]*${name.replace('_', '[ _-]')}[ \\u00a0]*([,;|\\t"]|$)`, 'im').test(
      text,
    ),
  );
  try {
    const table = parseTable(await file.bytes(), marking);
    if (columns.some((name) => table.find(name) >= 0)) return table;
    throw new Error(`it needs one of the columns ${columns.join(', ')}`);
  } catch (error) {
    throw new Error(`cannot read ${file.name}: ${error instanceof Error ? error.message : error}`, {
      cause: error,
    });
  }
}

/** An id that can name an item and a folder. */
export function plainId(written: string): string {
  return [...written.trim().replace(/[^\p{L}\p{N}_.-]+|^[.-]+/gu, '_')].slice(0, 60).join('');
}

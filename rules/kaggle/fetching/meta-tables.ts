// Reads Meta Kaggle's CSV files, plain or zipped. They run to gigabytes, so each is read as a stream.

import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import type { Files, InputFile } from '../../../src/index.js';
import { zipMembers } from '../../lib/files/zip.js';
import { namingFileInErrors } from '../../lib/loose-values.js';

const MAX_ROW_BYTES = 16 * 1024 * 1024;
const ZIP_COPY = 'table.zip';

export class MetaTables {
  constructor(
    private readonly files: readonly InputFile[],
    private readonly fs: Files,
  ) {}

  /** Calls `onRow` with each row's cells in the named columns. */
  async read(table: string, columns: readonly string[], onRow: (...cells: string[]) => void): Promise<void> {
    const file = this.files.find(({ name }) => new RegExp(`(^|/)${table}\\.csv(\\.zip)?$`, 'i').test(name));
    if (!file) throw new Error(`the input "tables" has no ${table}.csv`);
    const parser = parse({
      bom: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      max_record_size: MAX_ROW_BYTES,
    });
    let positions: number[] | undefined;
    const readRows = async (rows: AsyncIterable<string[]>): Promise<void> => {
      for await (const row of rows) {
        // pandas writes the id 123 as 123.0.
        if (positions) onRow(...positions.map((at) => (row[at] ?? '').trim().replace(/^(\d+)\.0$/, '$1')));
        else {
          positions = columns.map((name) =>
            row.findIndex((cell) => cell.trim().toLowerCase() === name.toLowerCase()),
          );
          if (positions.includes(-1)) throw new Error(`it has no column ${columns[positions.indexOf(-1)]}`);
        }
      }
    };
    await namingFileInErrors(file, async () => {
      await pipeline(
        file.name.endsWith('.zip') ? firstZipMember(file, this.fs) : file.chunks(),
        withoutNulls,
        parser,
        readRows,
      );
      if (!positions) throw new Error('it is empty');
    });
  }
}

async function* withoutNulls(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) yield chunk.includes(0) ? chunk.filter((byte) => byte !== 0) : chunk;
}

/** A zip's index is at its end, so it is read from a copy and not from a stream. */
async function* firstZipMember(file: InputFile, fs: Files): AsyncGenerator<Uint8Array> {
  await file.copy(ZIP_COPY);
  try {
    for await (const member of zipMembers(fs, ZIP_COPY)) return yield* await member.open();
  } finally {
    fs.remove(ZIP_COPY);
  }
}

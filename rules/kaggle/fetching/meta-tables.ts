// Reads Meta Kaggle's CSV files, plain or zipped. They run to gigabytes, so each is read as a stream.

import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { Unzip, UnzipInflate } from 'fflate';
import type { InputFile } from '../../../src/index.js';
import { namingFileInErrors } from '../../lib/loose-values.js';

const MAX_ROW_BYTES = 16 * 1024 * 1024;

export class MetaTables {
  constructor(private readonly files: readonly InputFile[]) {}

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
        file.name.endsWith('.zip') ? unzipped(file.chunks()) : file.chunks(),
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

/** The first member of a zip. */
async function* unzipped(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  let [members, ended] = [0, false];
  const zip = new Unzip((member) => {
    if (members++ > 0) return;
    member.ondata = (error, data, last) => {
      if (error) throw error;
      ready.push(data);
      ended = last;
    };
    member.start();
  });
  zip.register(UnzipInflate);
  for await (const chunk of chunks) {
    zip.push(chunk);
    yield* ready.splice(0);
  }
  zip.push(new Uint8Array(), true);
  yield* ready;
  if (!ended) throw new Error('the archive is cut short');
}

// Reads a Parquet file as a table.

import { parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { type Data, fromPlain } from '../data/data.js';

export async function readParquet(bytes: Buffer): Promise<Data> {
  const rows = await parquetReadObjects({ file: new Uint8Array(bytes).buffer, compressors });
  const column = (name: string): Data[] => {
    const values = rows.map((row) => row[name]);
    // A float that happens to be whole still gets the tolerance.
    return values.some((each) => typeof each === 'number' && !Number.isInteger(each))
      ? values.map((each) => (typeof each === 'number' ? each : fromPlain(each)))
      : values.map(fromPlain);
  };
  return {
    kind: 'table',
    names: [],
    rows: rows.map((_row, at) => BigInt(at + 1)),
    columns: Object.keys(rows[0] ?? {}).map((name) => [name, column(name)]),
  };
}

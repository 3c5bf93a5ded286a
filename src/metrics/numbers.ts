// The numbers in a JSON or CSV output, each with a name.

import { isList, isRecord, type Value } from '../api/value.js';
import { decodeText } from '../text/decode.js';
import { parsePythonJson } from '../text/python-json.js';
import { parseTable } from '../text/table.js';

/** The name of a number that is a whole file is empty. */
export type Numbers = ReadonlyMap<string, number>;

/** A `summary` has few enough numbers to be columns of a table. */
export type Extent = 'summary' | 'all';

const LONGEST_LIST = 10;
const LONGEST_TABLE = 20;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const NOT_FINITE = /^([-+]?)(?:(nan)|inf|infinity)$/i;
/** A table with such a column is a training log. */
const COUNTER = /^(epochs?|(global.?)?steps?|iter(ation)?s?|rounds?)$/i;

export function mayHoldNumbers(path: string): boolean {
  return /\.(jsonl?|ndjson|csv|tsv)$/i.test(path);
}

/** Throws, with the reason, if the file cannot be read as its extension says. */
export function numbersIn(path: string, bytes: Uint8Array, extent: Extent): Numbers {
  const text = decodeText(bytes);
  if (text.trim() === '') return new Map();
  if (/\.[ct]sv$/i.test(path)) return new Map(inTable(bytes, extent));
  const parse = (json: string): Value => parsePythonJson(json, (number) => number);
  if (/\.json$/i.test(path)) return new Map(inJson(parse(text), '', extent));
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const rows = lines.map(parse);
  return new Map(
    extent === 'all' ? inJson(rows, '', extent) : rows.flatMap((row) => inJson(row, '', extent)),
  );
}

/** Undefined for text that is not a number. */
export function numberIn(text: string): number | undefined {
  const [special, sign, nan] = NOT_FINITE.exec(text) ?? [];
  if (special) return nan ? Number.NaN : Number(`${sign}Infinity`);
  return NUMBER.test(text) ? Number(text) : undefined;
}

function inJson(value: Value, name: string, extent: Extent): [string, number][] {
  // Scripts often round a number by formatting it. Digits after a leading zero are a code.
  const number = typeof value === 'string' && !/^0\d/.test(value) ? numberIn(value) : value;
  if (typeof number === 'number') return [[name, number]];
  if (isList(value))
    return extent === 'summary' && value.length > LONGEST_LIST
      ? inJson(value.at(-1) ?? null, `${name}[-1]`, extent)
      : value.flatMap((item, index) => inJson(item, `${name}[${index}]`, extent));
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, item]) => {
    // So that { "a.b": 1 } and { "a": { "b": 2 } } keep their own names.
    const isAmbiguous =
      key === '' || (key.includes('.') && isRecord(value) && Object.hasOwn(value, key.split('.')[0] ?? ''));
    return inJson(item, isAmbiguous ? `${name}[${JSON.stringify(key)}]` : dotted(name, key), extent);
  });
}

function inTable(bytes: Uint8Array, extent: Extent): [string, number][] {
  const table = parseTable(bytes);
  const read = (cell = ''): number | undefined => numberIn(withoutGrouping(cell.trim(), table.separator));
  // Lines of `name,value` often have no header.
  const isHeaderless =
    table.columns.length === 2 &&
    read(table.columns[0]) === undefined &&
    read(table.columns[1]) !== undefined;
  const columns = isHeaderless ? ['name', 'value'] : table.columns;
  const rows = (isHeaderless ? [table.columns, ...table.rows] : table.rows).filter(
    ([first = '', ...rest]) => !(first.startsWith('#') && rest.every((cell) => read(cell) === undefined)),
  );
  // pandas writes its index in a column that has no name.
  const numeric = columns.flatMap((name, at) =>
    name !== '' && rows.some((row) => read(row[at]) !== undefined) ? at : [],
  );
  const cellsOf = (row: readonly string[], among: readonly number[], name: (column: string) => string) =>
    among.flatMap((at): [string, number][] => {
      const value = read(row[at]);
      return value === undefined ? [] : [[name(columns[at] ?? ''), value]];
    });

  const isPairs = numeric.length === 1 && /^(values?|0)$/i.test(columns[numeric[0] ?? 0] ?? '');
  const isLog = columns.some((name) => COUNTER.test(name));
  // A later row's number replaces an earlier one's. Loggers leave a cell empty if it was not measured.
  if (!isPairs && (rows.length === 1 || (isLog && extent === 'summary')))
    return rows.flatMap((row) => cellsOf(row, numeric, (column) => column));
  if (extent === 'summary' && rows.length > (isPairs ? 10 * LONGEST_TABLE : LONGEST_TABLE))
    throw new Error(`it has ${rows.length} rows`);
  const textual = columns.flatMap((_name, at) =>
    rows.some((row) => row[at]?.trim() && read(row[at]) === undefined) && !numeric.includes(at) ? at : [],
  );
  const labelsBy = (among: readonly number[]): string[] =>
    rows.map((row) => among.map((at) => row[at]?.trim()).join('.'));
  const naming = [textual.slice(0, 1), textual].find(
    (among) => among.length > 0 && new Set(labelsBy(among)).size === rows.length,
  );
  const labels = naming && labelsBy(naming);
  return rows.flatMap((row, index) =>
    cellsOf(row, numeric, (column) =>
      labels ? dotted(labels[index] ?? '', isPairs ? '' : column) : `${column}[${index}]`,
    ),
  );
}

/** A spreadsheet that separates cells with `;` writes 1.234,5 for 1,234.5. With tabs, 1,234 could be either. */
function withoutGrouping(cell: string, separator: string): string {
  if (separator === ';' && /^[-+]?(\d+|\d{1,3}([.\s]\d{3})+),\d+(e[-+]?\d+)?$/i.test(cell))
    return cell.replace(/[.\s]/g, '').replace(',', '.');
  const isGrouped =
    /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(cell) && (separator === ',' || cell.includes('.'));
  return isGrouped ? cell.replaceAll(',', '') : cell;
}

function dotted(first: string, second: string): string {
  return first === '' || second === '' ? first + second : `${first}.${second}`;
}

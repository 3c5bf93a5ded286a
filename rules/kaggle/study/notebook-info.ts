// Reads each notebook's reported score, date and run time from a JSON or CSV file like the study's own.

import {
  decodeText,
  type InputFile,
  isRecord,
  parsePythonJson,
  parseTable,
  type Value,
} from '../../../src/index.js';
import { isoDate } from '../../lib/dates.js';
import type { Json } from '../../lib/json.js';
import { asFlag, asText, namingFileInErrors } from '../../lib/loose-values.js';

export interface NotebookInfo {
  /** As YYYY-MM-DD. */
  readonly date: string | null;
  readonly reported_score: number | null;
  readonly run_time: number | null;
  readonly datasets: readonly string[];
  /** The figures of an earlier run. */
  readonly measured_score: number | null;
  readonly passed: boolean | null;
  readonly errors: number | null;
  readonly first_error: string | null;
}

/** Keyed by the notebook's file name, in Unicode's NFC form. */
export function readInfo(file: InputFile): Promise<Map<string, NotebookInfo>> {
  return namingFileInErrors(file, async () => {
    const bytes = await file.bytes();
    const entries = /\.json$/i.test(file.name) ? jsonEntries(decodeText(bytes)) : csvEntries(bytes);
    const infos = new Map<string, NotebookInfo>();
    for (const [written, fields] of entries) {
      const name = written.normalize();
      if (infos.has(name)) throw new Error(`${name} is there twice`);
      infos.set(name, infoOf(name, fields));
    }
    return infos;
  });
}

/** The study's kernel.json groups its entries by competition, and names each after its HTML page. */
function jsonEntries(text: string): [string, Json][] {
  const root = parsePythonJson(text, (number) => (Number.isNaN(number) ? null : String(number)));
  if (!isRecord(root)) throw new Error('it must map the file name of each notebook to its fields');
  const entries = (json: Json): [string, Json][] =>
    Object.entries(json).flatMap(([name, fields]): [string, Json][] => {
      if (!isRecord(fields)) throw new Error(`the entry "${name}" must be a map of fields`);
      const values = Object.values(fields);
      if (json !== root || values.length === 0 || !values.every(isRecord)) return [[name, fields]];
      return entries(fields).map(([own, each]) => [
        own.startsWith(`${name}_`) || !own.endsWith('.html') ? own : `${name}_${own}`,
        each,
      ]);
    });
  return entries(root);
}

function csvEntries(bytes: Uint8Array): [string, Json][] {
  const table = parseTable(bytes, 'notebook');
  const key = table.find('notebook');
  if (key < 0) throw new Error(`it has no column "notebook", only ${table.columns.join(', ')}`);
  const decimal = (cell: string): string =>
    table.separator === ';' && /^-?\d+,\d+$/.test(cell) ? cell.replace(',', '.') : cell;
  const unnamed = table.rows.findIndex((cells) => cells[key] === '');
  if (unnamed >= 0) throw new Error(`row ${unnamed + 1} has nothing in "notebook"`);
  const hasTotals = /^((grand )?totals?|sum|average|mean):?$/i.test(table.rows.at(-1)?.[key] ?? '');
  const rows = hasTotals ? table.rows.slice(0, -1) : table.rows;
  return rows.map((cells) => [
    cells[key] ?? '',
    Object.fromEntries(table.columns.map((name, index) => [name, decimal(cells[index] ?? '')])),
  ]);
}

function infoOf(notebook: string, fields: Json): NotebookInfo {
  const byName = new Map(
    Object.entries(fields).map(([name, value]) => [
      name
        .trim()
        .toLowerCase()
        .replace(/[\s-]+/g, '_'),
      value,
    ]),
  );
  const field = (...names: string[]): Value =>
    names
      .map((name) => byName.get(name))
      .find((value) => value !== undefined && value !== null && value !== '') ?? null;
  const number = (...names: string[]): number | null => {
    const text = asText(field(...names)).trim();
    if (/^(nan|n\/?a|none|null|-|)$/i.test(text)) return null;
    if (Number.isFinite(Number(text))) return Number(text);
    throw new Error(`the ${names[0]} of ${notebook} is "${text}", which is not a number`);
  };
  const [date, datasets, passed, error] = [
    field('creation', 'datetime', 'date'),
    field('datasets'),
    field('passed'),
    field('first_error'),
  ];
  return {
    date: date === null ? null : isoDate(asText(date), notebook),
    reported_score: number('reported_score', 'ps'),
    run_time: number('run_time', 'runtime'),
    datasets: Array.isArray(datasets) ? datasets.map(asText) : (asText(datasets).match(/[^\s,;]+/g) ?? []),
    measured_score: number('measured_score'),
    passed: passed === null ? null : asFlag(asText(passed), `"passed" for ${notebook}`),
    errors: number('errors'),
    first_error: error === null ? null : asText(error),
  };
}

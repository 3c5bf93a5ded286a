// Takes apart the outputs of an observed run: what observer.py added, and what the notebook itself showed.

import { isRecord } from '../../../src/index.js';
import { type Json, jsonIn } from '../../lib/json.js';
import { joinLines } from '../../lib/loose-values.js';
import type { Cell } from '../cells.js';
import { type Data, parseDescription, readDescription, structureOf } from '../data/data.js';

export interface Figure {
  readonly drawn: Data;
  /** The absolute path that it was saved to. Null if it was shown. */
  readonly file: string | null;
}

export interface ObservedOutputs {
  /** The arrays, tables and other values that it showed or printed. */
  readonly values: readonly Data[];
  readonly figures: readonly Figure[];
  /** What compiled code and other programs wrote to standard output. */
  readonly direct: string;
  /** Its other outputs. */
  readonly rest: readonly Json[];
}

const VALUE_TYPE = 'application/vnd.cmbuild.value';
const FIGURE_TYPE = 'application/vnd.cmbuild.figure';
const DIRECT_TYPE = 'application/vnd.cmbuild.direct';
// biome-ignore lint/suspicious/noControlCharactersInRegex: observer.py marks a printed value with these
const PRINTED_VALUE = /\x02([^\x02\x1f]*)\x1f([^\x02\x03]*)\x03/g;
/** These give the limits and ticks that matplotlib chose, which are style. */
const ENDS_WITH_LAYOUT =
  /\b(axis|(set_|get_)?[xyz](lim|lim3d|ticks|bound)|set|margins|clim|setp)\((?:[^()]|\([^()]*\))*\)\s*(#.*\s*)*$/;

export function splitObserved({ outputs = [], source }: Cell): ObservedOutputs {
  const values: Data[] = [];
  const figures: Figure[] = [];
  const rest: Json[] = [];
  let direct = '';
  const addValue = (json: string): string => {
    const value = parseDescription(json);
    if (structureOf(value)?.kind !== 'plot') values.push(value);
    return ' ';
  };
  const drawsFigure = outputs.some(({ data }) => isRecord(data) && FIGURE_TYPE in data);
  for (const output of outputs) {
    const data = isRecord(output.data) ? output.data : {};
    const isResult = output.output_type === 'execute_result';
    if (output.output_type === 'stream')
      rest.push({
        ...output,
        text: String(output.text).replace(PRINTED_VALUE, (_all, json: string) => addValue(json)),
      });
    else if (FIGURE_TYPE in data) figures.push(figureIn(data));
    else if (DIRECT_TYPE in data) direct += joinLines(data[DIRECT_TYPE]);
    else if (isResult && drawsFigure && isLayoutCall(source)) continue;
    else if (VALUE_TYPE in data) addValue(joinLines(data[VALUE_TYPE]));
    else rest.push(output);
  }
  return { values, figures, direct, rest };
}

/** Whether the value of a cell's last statement is only a plot's layout. */
export function isLayoutCall(source: string): boolean {
  return ENDS_WITH_LAYOUT.test(source.slice(-500).replace(/(?<![.\w])set\(/g, 'make_set('));
}

/** The paths that the cells saved figures to. */
export function savedFigures(cells: readonly Cell[]): string[] {
  return cells
    .flatMap(({ outputs = [] }) => outputs)
    .flatMap(
      ({ data }) =>
        (isRecord(data) &&
          FIGURE_TYPE in data &&
          /"file": "/.test(joinLines(data[FIGURE_TYPE])) &&
          figureIn(data).file) ||
        [],
    );
}

/** The cell as a plain run would have left it, with the pictures of saved figures too. */
export function withoutDescriptions<Own extends Cell>(cell: Own): Own {
  const outputs = cell.outputs?.flatMap((output): Json | [] => {
    if (output.output_type === 'stream')
      return { ...output, text: String(output.text).replace(PRINTED_VALUE, '$2') };
    if (!isRecord(output.data)) return output;
    const data = Object.entries(output.data).filter(([type]) => !type.startsWith('application/vnd.cmbuild.'));
    return data.length > 0 ? { ...output, data: Object.fromEntries(data) } : [];
  });
  return outputs ? { ...cell, outputs } : cell;
}

function figureIn(data: Json): Figure {
  const record = jsonIn(joinLines(data[FIGURE_TYPE]));
  const { drawn, file } = isRecord(record) ? record : {};
  return { drawn: readDescription(drawn), file: typeof file === 'string' ? file : null };
}

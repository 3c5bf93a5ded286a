// The data of a plotly figure, without its style.

import { isRecord, type Value } from '../../../src/index.js';
import { objectsIn } from '../../lib/json.js';
import { type Data, type Entries, fromPlain, shaped } from './data.js';
import { numberReader } from './typed-numbers.js';

export const PLOTLY_TYPE = 'application/vnd.plotly.v1+json';

/** Fields that hold data even as a single value. Any list of numbers or texts does too, unless it is style. */
const DATA_FIELD = /^(name|text|value|reference|[xyz]0|d[xyz]|histnorm|histfunc|nbins[xy])$/;
const STYLE_FIELD = /^(colorscale|colors|colorbar|domain|line|font|textfont|hoverlabel|lighting|template)$/;

export function plotlyData(figure: Value | undefined): Data {
  const { data, layout, frames } = isRecord(figure) ? figure : {};
  const traces = [...objectsIn(data), ...objectsIn(frames).flatMap((frame) => objectsIn(frame.data))];
  return {
    kind: 'map',
    entries: [
      ...traces.map((trace, at): Entries[number] => [
        `trace ${at + 1}`,
        // Newer versions choose the WebGL form by themselves.
        {
          kind: 'map',
          entries: [['type', String(trace.type ?? 'scatter').replace(/gl$/, '')], ...fieldsOf(trace, '')],
        },
      ]),
      ['', { kind: 'settings', name: '', defaults: [], entries: titlesOf(layout, '') }],
    ],
  };
}

function fieldsOf(trace: Readonly<Record<string, Value>>, prefix: string): Entries {
  return Object.entries(trace).flatMap(([name, value]): Entries => {
    if (STYLE_FIELD.test(name) || value === '') return [];
    if (Array.isArray(value) && value.some(isRecord))
      return objectsIn(value).flatMap((each, at) => fieldsOf(each, `${prefix}${name} ${at + 1}, `));
    if (isRecord(value) && !('bdata' in value)) return fieldsOf(value, `${prefix}${name}.`);
    const isColours = name === 'color' && Array.isArray(value) && typeof value[0] === 'string';
    const isData = typeof value === 'object' ? value !== null && !isColours : DATA_FIELD.test(name);
    return isData ? [[prefix + name, valuesOf(value)]] : [];
  });
}

/** plotly 6 packs arrays of numbers. Earlier versions wrote a missing number as null. */
function valuesOf(value: Value): Data {
  if (Array.isArray(value)) return value.map(valuesOf);
  if (value === null) return Number.NaN;
  if (typeof value === 'string')
    return value.replace(/^(\d{4}-\d\d-\d\d)[T ](.*?)(\.0+)?$/, '$1 $2').replace(/ 00:00:00$/, '');
  if (!isRecord(value)) return fromPlain(value);
  const bytes = Buffer.from(String(value.bdata), 'base64');
  const reader = numberReader(`<${value.dtype}`, bytes);
  try {
    if (reader)
      return shaped(
        value.shape ? String(value.shape).split(',').map(Number) : [bytes.length / reader.size],
        reader.read,
      );
  } catch {
    // Its shape does not fit its bytes.
  }
  return { kind: 'unread', name: `an array of the type ${value.dtype}` };
}

function titlesOf(layout: Value | undefined, prefix: string): Entries {
  return Object.entries(isRecord(layout) ? layout : {}).flatMap(([name, value]): Entries => {
    if (name === 'annotations' || name === 'shapes')
      return [
        [
          name,
          objectsIn(value).map(({ text, x, y, x0, x1, y0, y1 }) =>
            [text, x, y, x0, x1, y0, y1].map(fromPlain),
          ),
        ],
      ];
    if (name !== 'title') return STYLE_FIELD.test(name) ? [] : titlesOf(value, `${prefix}${name} `);
    const text = isRecord(value) ? value.text : value;
    return text ? [[`${prefix}title`, { kind: 'printed', text: String(text) }]] : [];
  });
}

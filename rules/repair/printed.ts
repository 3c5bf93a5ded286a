// What a cell printed, without what is only the form that it was printed in.

import { printable } from '../../src/index.js';
import { isJson, type Json, joined } from '../notebook/document.js';
import { type Frame, frameIn } from './frames.js';

export interface Printed {
  readonly text: string;
  /** The tables among its outputs, whose text is not in `text`. */
  readonly tables: readonly Frame[];
}

/** Each takes away something that says nothing of the result. */
const FORMS: readonly (readonly [RegExp, string])[] = [
  // Timings, progress and warnings.
  [/^.*\r(?!\n)/gm, ''],
  [
    /^(CPU times:|Wall time:|The slowest run took|Compiler ?:|Parser ?:|memory usage:|\[Parallel\(|Populating the interactive|%pylab is deprecated|Using (matplotlib|TensorFlow) backend).*/gm,
    '',
  ],
  [/^.*\b(per loop|\d+(\.\d+)? ?(it\/s|s\/it)).*/gm, ''],
  [/^.*\b\w*Warning: .*(\n {2}.*)?/gm, ''],
  [/\b\d+(\.\d+)?(e-?\d+)? ?(ns|us|µs|μs|ms|s|secs?|seconds?|mins?|minutes)\b(\/(step|sample|epoch))?/g, ''],
  [/\b((?:time|took|elapsed|duration|eta)\b[a-z ()]{0,25}[:=]? *)\d[\d:.]*(e-?\d+)?/gi, '$1'],
  [/\b(Date|Time): +(\w{3}, \d\d \w{3} \d{4}|\d\d:\d\d:\d\d)/g, ''],
  // Objects that print as where they are, and drawings.
  [
    /<a list of \d+ [^<>]*>|<BarContainer object of \d+ artists>|<(Figure size|Axes(Subplot|3D\w*)?:?|Polar\w+:?|matplotlib\.|mpl_toolkits\.|seaborn\.|IPython\.|ggplot:)(?:'[^'\n]*'|'(?![^'\n]*')|[^<>']){0,500}>/g,
    '',
  ],
  [/<(?=[^<>]*>)[^<>]*\b(at|0x) ?(0x)?[0-9a-fA-F]{6,}[^<>]*>|<[\w.]+ object>/g, ''],
  [/\b0x[0-9a-fA-F]{6,}\b/g, ''],
  [/\bText\((?:'[^'\n]*'|'(?![^'\n]*')|[^()'\n]){0,500}\)/g, ''],
  [/<(module '[\w.]+'|function [\w.])[^\n]{0,2000}>/g, ''],
  // The headings and footnotes of DataFrame.info() and of statsmodels' summaries.
  [/^ #\s+Column +(Non-Null Count +)?Dtype *\n[- ]+$|^dtypes: .*\(\d+\)$/gm, ''],
  [/^ \d+ +(?=\S.* \d+ non-null )/gm, ''],
  [/^\w*Index(?=: \d+ entries)/gm, 'Index'],
  [/\[95\.0% Conf\. Int\.\]|\[0\.025 +0\.975\]|Covariance Type: +nonrobust/g, ''],
  [/^(Warnings|Notes):\n\[1\] Standard Errors assume.*/gm, ''],
  // A classification report has gained averages, which follow from its other rows.
  [/^ *(accuracy {20}|m[ai]cro avg )[\d. ]+$/gm, ''],
  [/\bavg \/ total\b/g, 'weighted avg'],
  // Types, as Python and the libraries have come to spell them.
  [/<(type|class) '(?:[\w.]+\.)?(\w+)'>/g, '$2'],
  [/^(?:sklearn|pandas|scipy)(?:\.\w+)*\.([A-Z]\w+)$/gm, '$1'],
  [/\b(np|numpy)\.(True|False)_/g, '$2'],
  [/\b(np|numpy)\.(?=\w+\()\w+/g, ''],
  [/(?<![\w'"])[ub](?=['"])/g, ''],
  [/<(\d+)x(\d+) sparse matrix of type '+(\w+)'+\s+with (\d+) stored[^<>]*>/g, 'sparse $1 $2 $3 $4'],
  [
    /<[\w ]+ sparse \w+ of dtype '(\w+)'\s+with (\d+) stored elements (?:\(.{0,100}\) )?and shape \((\d+), (\d+)\)>/g,
    'sparse $3 $4 $1 $2',
  ],
  [/(\d)L\b/g, '$1'],
  [
    /\b(?<=[\],]\s*)(dtype|shape|length|freq|names?)=(\([^()]*\)|\[[^\]]{0,2000}\]|'[^']*'|[\w.<>|]+)|^((Name|Length|Freq): .*, )?dtype: \S+$/gm,
    '',
  ],
  [/^((Name|Freq): .*, )?Length: \d+$/gm, ''],
  [/\b(Int64|UInt64|Float64)Index\b/g, 'Index'],
  [/\b(dict_keys|dict_values|dict_items|set|array|matrix|Index)\(|^<\w+Array>/gm, '('],
  [/\b(object|str|string_?|unicode_?|str_)\b/g, 'text'],
  [/\b(datetime64|M8)\[\w+\]/g, 'datetime64'],
  [/\b(nan|NaN|NaT|None|<NA>)(?!\w)/g, 'NaN'],
  [/^\[\d+ rows x \d+ columns\]$/gm, ''],
];

/** An estimator prints all of its parameters, or only those that were set, depending on the version. */
const ESTIMATOR = /^([A-Z][\d_]*[a-zA-Z]\w*)\((\w+=.*(\n[ \t]+\S.*)*)?\)$/gm;

/** value_counts() has come to print the name of what it counts above the counts. */
const COUNTS_HEADING = /^(?![^\n]*\S {2,}\S)[^\n]*\n(?=.*\nName: (count|proportion), [^\n]*$)/s;

export function printedBy(outputs: readonly Json[]): Printed {
  const tables: Frame[] = [];
  let text = '';
  for (const output of outputs) {
    const data = isJson(output.data) ? output.data : {};
    const table = frameIn(joined(data['text/html']), plainly);
    const drawn = Object.keys(data).some((type) => /^image\/|widget|javascript/.test(type));
    const plain = joined(data['text/plain']).trim().replace(COUNTS_HEADING, '');
    if (table) tables.push(table);
    else if (output.output_type === 'stream')
      text += output.name === 'stderr' ? '' : briefly([output.text].flat().join(''));
    else if (!drawn || 'text/latex' in data) text += `\n${briefly(plain)}\n`;
  }
  return { text: plainly(text.replace(BY_LEVELS, asTuples)), tables };
}

const BY_LEVELS =
  /MultiIndex\(levels=\[\[((?:(?!MultiIndex\().)*?)\]\],\s+(?:labels|codes)=\[\[((?:(?!MultiIndex\().)*?)\]\]/gs;

/** A MultiIndex used to print as its levels and positions in them, and now prints as its rows. */
function asTuples(all: string, levels: string, codes: string): string {
  const [values = [], positions = []] = [levels, codes].map((lists) =>
    lists.split(/\],\s*\[/).map((list) => list.split(/,\s*/)),
  );
  if (positions.some((level) => level.length !== positions[0]?.length)) return all;
  const rows = positions[0]?.map((_code, row) =>
    positions.map((level, index) => values[index]?.[Number(level[row])]),
  );
  return `MultiIndex([${rows?.map((row) => `(${row.join(', ')})`).join(', ')}]`;
}

function briefly(text: string): string {
  return text.replace(ESTIMATOR, (all, name: string) => (isEstimator(all) ? name : all));
}

function isEstimator(text: string): boolean {
  return (
    !/^\w*(Result|Index|Point|Interval)\(/.test(text) &&
    /\(\)$|=(None|True|False|'\w+'|\[\()|n_\w{1,60}=|alpha=|gamma=|[(\s]C=|max_depth=|random_state=/.test(
      text,
    )
  );
}

function plainly(text: string): string {
  return FORMS.reduce(
    (rest, [form, kept]) => rest.replace(form, kept),
    text.split('\r').map(printable).join('\r'),
  );
}

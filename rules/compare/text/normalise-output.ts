// A cell's output without anything that may depend on how it was formatted. Some values are lost too, so
// the result can show that two outputs differ, but never that they agree.

import { isRecord, printable } from '../../../src/index.js';
import type { Json } from '../../lib/json.js';
import { joinLines } from '../../lib/loose-values.js';
import { markGaps } from './ellipses.js';
import { type DataFrame, parseDataFrame } from './parse-data-frame.js';
import { applyReplacements, LIBRARY_FORMATS, type Replacements } from './print-formats.js';

export interface NormalisedOutput {
  readonly text: string;
  /** The tables among its outputs, whose text is not in `text`. */
  readonly tables: readonly DataFrame[];
}

interface Options {
  /** The whole notebook's. */
  readonly code?: string;
  /** The notebook's own timings are the same in every run. */
  readonly isClockFixed?: boolean;
  readonly framesAsText?: boolean;
}

const READS_CLOCK = /\b(time|clock|perf_counter|process_time|monotonic|timer|default_timer|now|utcnow)\(\)/;
const LIBRARY_TIMES = /\bverbos\w+ *=|\b(keras|tqdm|timeit|logging|fastai|pymc\d?|prun)\b/;
/** They are left out only where the code can measure one. Elsewhere "12 minutes" is a value like any other. */
const DURATIONS: Replacements = [
  [/\b\d+(\.\d+)?(e-?\d+)? ?(ns|us|µs|μs|ms|s|secs?|seconds?|mins?|minutes)\b(\/(step|sample|epoch))?/g, ''],
  [/\b((?:time|took|elapsed|duration|eta)\b[a-z ()]{0,25}[:=]? *)\d[\d:.]*(e-?\d+)?/gi, '$1'],
];

const REPLACEMENTS: Replacements = [
  // The timings of IPython and of libraries, progress and warnings.
  [/^.*\r(?!\n)/gm, ''],
  [
    /^(CPU times:|Wall time:|The slowest run took|Compiler ?:|Parser ?:|memory usage:|\[Parallel\(|Populating the interactive|%pylab is deprecated|Using (matplotlib|TensorFlow) backend).*/gm,
    '',
  ],
  [/^.*\b(per loop|\d+(\.\d+)? ?(it\/s|s\/it)).*/gm, ''],
  [/^.*:\d+: \w*Warning: .*(\n {2}.*)?/gm, ''],
  [/\b(Date|Time): +(\w{3}, \d\d \w{3} \d{4}|\d\d:\d\d:\d\d)/g, ''],
  // Objects that print as their address, and parts of plots.
  [
    /<a list of \d+ [^<>]*>|<BarContainer object of \d+ artists>|<(Figure size|Axes(Subplot|3D\w*)?:?|Polar\w+:?|matplotlib\.|mpl_toolkits\.|seaborn\.|IPython\.|ggplot:)(?:'[^'\n]*'|'(?![^'\n]*')|[^<>']){0,500}>/g,
    '',
  ],
  [/<(?=[^<>]*>)[^<>]*\b(at|0x) ?(0x)?[0-9a-fA-F]{6,}[^<>]*>|<[\w.]+ object>/g, ''],
  [/\b0x[0-9a-fA-F]{6,}\b/g, ''],
  [/\bText\((?:'[^'\n]*'|'(?![^'\n]*')|[^()'\n]){0,500}\)/g, ''],
  [/<(module '[\w.]+'|function [\w.])[^\n]{0,2000}>/g, ''],
  ...LIBRARY_FORMATS,
  // Newer classification reports have rows of averages, which follow from its other rows.
  [/^ *(accuracy {20}|m[ai]cro avg )[\d. ]+$/gm, ''],
  // Names of types, which Python and the libraries have changed.
  [/\b(np|numpy)\.(?=\w+\()\w+/g, ''],
  [/(?<![\w'"])[ub](?=['"])/g, ''],
  [
    /\b(?<=[\],]\s*)(dtype|shape|length|freq|names?)=(\([^()]*\)|\[[^\]]{0,2000}\]|'[^']*'|[\w.<>|]+)|^((Name|Length|Freq): .*, )?dtype: \S+$/gm,
    '',
  ],
  [/^((Name|Freq): .*, )?Length: \d+$/gm, ''],
  [/\b(dict_keys|dict_values|dict_items|set|array|matrix|Index)\(|^<\w+Array>/gm, '('],
  [/\b(object|str|string_?|unicode_?|str_)\b/g, 'text'],
  [/^\[\d+ rows x \d+ columns\]$/gm, ''],
];

/** An estimator prints all of its parameters, or only those that were set, depending on the version. */
const ESTIMATOR = /^([A-Z][\d_]*[a-zA-Z]\w*)\((\w+=.*(\n[ \t]+\S.*)*)?\)$/gm;

/** Newer pandas prints the column's name above the result of value_counts(). */
const COUNTS_HEADING = /^(?![^\n]*\S {2,}\S)[^\n]*\n(?=.*\nName: (count|proportion), [^\n]*$)/s;

export function normaliseOutputs(
  outputs: readonly Json[],
  { code = '', isClockFixed, framesAsText }: Options = {},
): NormalisedOutput {
  const isTimed = LIBRARY_TIMES.test(code) || (!isClockFixed && READS_CLOCK.test(code));
  const normaliseText = (text: string): string =>
    applyReplacements(
      text.split('\r').map(printable).join('\r'),
      isTimed ? [...REPLACEMENTS, ...DURATIONS] : REPLACEMENTS,
    );
  const tables: DataFrame[] = [];
  let text = '';
  for (const output of outputs) {
    const data = isRecord(output.data) ? output.data : {};
    const table = !framesAsText && parseDataFrame(joinLines(data['text/html']), normaliseText);
    const drawn = Object.keys(data).some((type) => /^image\/|widget|javascript/.test(type));
    const plain = joinLines(data['text/plain']).trim().replace(COUNTS_HEADING, '');
    if (table) tables.push(table);
    else if (output.output_type === 'stream')
      text += output.name === 'stderr' ? '' : shortenEstimators([output.text].flat().join(''));
    else if (!drawn || 'text/latex' in data) text += `\n${shortenEstimators(plain)}\n`;
  }
  return { text: normaliseText(markGaps(text, code).replace(BY_LEVELS, asTuples)), tables };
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

function shortenEstimators(text: string): string {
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

// Sorts a cell's outputs into text that can be compared and a list of everything else, so that nothing is overlooked.

import { isRecord, printable } from '../../src/index.js';
import type { Json } from '../lib/json.js';
import type { UncheckedKind } from '../notebook/index.js';
import { joinLines, OUTPUT_DROPPED } from '../notebook/index.js';
import { withNameBelowCounts } from './agreement.js';
import { GAP, markGaps } from './ellipses.js';
import { parseDataFrame, wholeTextOf } from './parse-data-frame.js';

export interface SortedOutputs {
  /** Its standard output, plain text and pandas tables, in order. */
  readonly text: string;
  /** Without deprecation warnings. */
  readonly stderr: string;
  /** The outputs that are in neither, and so are not compared. */
  readonly skipped: readonly { readonly kind: UncheckedKind; readonly name?: string }[];
}

/** What Jupyter, Colab and VS Code save in place of output that was too long. */
const CUT_WHEN_SAVED =
  /IOPub (data|message) rate exceeded|Streaming output truncated|Output exceeds the size limit|limit_output extension/;
const FIGURE = /^image\/|^application\/pdf$|plotly|vega|bokeh|holoviews/;
const WARNING = /^(?=\S[^\n]{0,400}?:\d+: \w+: )/m;
const WARNING_START = /^\S[^\n]{0,400}?:\d+: (\w+): /;
/** A message, up to the line of code that Python quotes below it. */
const WARNING_BODY = /^.*(?:(?:\n.*){0,20}?\n {2}\S.*)?/;
const DEPRECATION = /Deprecat|^(Future|Syntax|Pandas\d+)Warning$/;

/** `code` is the whole notebook's. */
export function classifyOutputs(outputs: readonly Json[], code: string, cellCode: string): SortedOutputs {
  const skipped: SortedOutputs['skipped'][number][] = [];
  let [text, stderr] = ['', ''];
  for (const output of outputs) {
    if (output.output_type === 'stream') {
      const written = [output.text ?? ''].flat().join('');
      if (output.name === 'stderr') stderr += written;
      else text += written;
    } else if (output.output_type === 'error') skipped.push({ kind: 'error' });
    else if (!isRecord(output.data)) skipped.push({ kind: 'rich_output', name: String(output.output_type) });
    else {
      const html = joinLines(output.data['text/html']);
      const isTable = parseDataFrame(html, (cell) => cell) !== undefined;
      const read = isTable ? ['text/plain', 'text/html'] : ['text/plain'];
      const others = Object.keys(output.data).filter((type) => !read.includes(type));
      if (others.some((type) => FIGURE.test(type))) skipped.push({ kind: 'figure' });
      else for (const name of others) skipped.push({ kind: 'rich_output', name });
      if (isTable && html.includes('...</t')) skipped.push({ kind: 'shortened' });
      if (isTable) text += `\n${wholeTextOf(html)}\n`;
      else if (others.length === 0)
        text += `\n${withNameBelowCounts(joinLines(output.data['text/plain']).trim())}\n`;
    }
  }
  stderr = withoutDeprecations(stderr);
  if (stderr.includes(OUTPUT_DROPPED) || CUT_WHEN_SAVED.test(text + stderr))
    skipped.push({ kind: 'output_limit' });
  else if (markGaps(`${text}\n${stderr}`, code, cellCode).includes(GAP)) skipped.push({ kind: 'shortened' });
  return { text, stderr, skipped };
}

/** Other warnings keep their category and message, and lose their file name and line number. */
function withoutDeprecations(stderr: string): string {
  return stderr
    .split(WARNING)
    .map((part) => {
      const [start, category = ''] = WARNING_START.exec(part) ?? [];
      if (!start || !category.endsWith('Warning') || part.includes(OUTPUT_DROPPED)) return part;
      const message = printable(part.slice(start.length));
      return DEPRECATION.test(category)
        ? message.replace(WARNING_BODY, '')
        : `${category}: ${message.replace(/\n {2}\S.*/, '')}`;
    })
    .join('');
}

// Sorts a cell's outputs into text, charts, pictures and a list of everything else, so that nothing is overlooked.

import { isRecord } from '../../../src/index.js';
import type { Json } from '../../lib/json.js';
import { joinLines } from '../../lib/loose-values.js';
import type { Data } from '../data/data.js';
import { PLOTLY_TYPE, plotlyData } from '../data/plotly.js';
import type { Skipped } from '../findings.js';
import { withNameBelowCounts } from '../text/agreement.js';
import { GAP, markGaps } from '../text/ellipses.js';
import { readHtml } from '../text/html-text.js';
import { withoutVersions } from '../text/machine-output.js';
import { parseDataFrame, wholeTextOf } from '../text/parse-data-frame.js';
import { splitWarnings, type Warning } from '../text/warnings.js';

export interface Picture {
  readonly type: string;
  /** Base64 for an image that is not text. */
  readonly content: string;
}

export interface ReadableOutputs {
  /** Its standard output, and the text of its tables, Markdown, HTML and other displays, in order. */
  readonly text: string;
  /** The same as outputs of only plain text and pandas tables. */
  readonly textOutputs: readonly Json[];
  /** Without the warnings. */
  readonly stderr: string;
  readonly warnings: readonly Warning[];
  readonly charts: readonly Data[];
  /** Images, scripts and outputs of unknown types. */
  readonly pictures: readonly Picture[];
  readonly raises: boolean;
  readonly skipped: readonly Skipped[];
}

/** What stands in place of output that was too long, and the limit that it names. */
const LIMITS: readonly (readonly [RegExp, string])[] = [
  [/\[cmbuild kept no more output: the limit is (\d+ MiB)\]/, "cmbuild's $1"],
  [/IOPub (data|message) rate exceeded/, "Jupyter's iopub_$1_rate_limit"],
  [/Streaming output truncated to the last (\d+ lines)/, "Colab's $1"],
  [/Output exceeds the size limit/, "VS Code's output size"],
  [/limit_output extension/, 'the extension limit_output'],
];
const WIDGET = /^application\/vnd\.jupyter\.widget/;
const PROGRESS_BAR =
  /^HBox\(children=\((HTML\(.{0,200}\), )?(Int|Float)Progress|^[^\n]{0,100}(\d%\||\dit \[)/;
const LOADS_PLOTLY = /window\.PlotlyConfig|window\._?Plotly = /;

/** `code` is the whole notebook's, and `source` the cell's. */
export function readOutputs(outputs: readonly Json[], code: string, source: string): ReadableOutputs {
  const skipped: Skipped[] = [];
  const charts: Data[] = [];
  const pictures: Picture[] = [];
  const textOutputs: Json[] = [];
  let [text, stderr] = ['', ''];
  for (const output of outputs) {
    const { output_type: type, data } = output;
    if (type === 'stream') {
      const written = withoutVersions([output.text ?? ''].flat().join(''), source);
      if (output.name === 'stderr') stderr += written;
      else {
        text += written;
        textOutputs.push({ ...output, text: written });
      }
    } else if (!isRecord(data)) {
      if (type !== 'error') skipped.push({ kind: 'rich_output', name: String(type) });
    } else if (PLOTLY_TYPE in data) charts.push(plotlyData(data[PLOTLY_TYPE]));
    else if (Object.keys(data).some((each) => WIDGET.test(each))) {
      if (!PROGRESS_BAR.test(joinLines(data['text/plain'])))
        skipped.push({ kind: 'rich_output', name: 'a widget' });
    } else if (parseDataFrame(joinLines(data['text/html']), (cell) => cell)) {
      const html = joinLines(data['text/html']);
      if (html.includes('...</t')) skipped.push({ kind: 'shortened' });
      text += `\n${wholeTextOf(html)}\n`;
      textOutputs.push({
        output_type: 'display_data',
        data: { 'text/html': html, 'text/plain': data['text/plain'] ?? '' },
      });
    } else {
      const display = readDisplay(data);
      const shown = withoutVersions(display.text.trim(), source);
      pictures.push(...display.pictures);
      text += `\n${withNameBelowCounts(shown)}\n`;
      textOutputs.push({ output_type: 'display_data', data: { 'text/plain': shown } });
    }
  }
  const limits = LIMITS.flatMap(
    ([pattern, name]) => pattern.exec(text + stderr)?.[0].replace(pattern, name) ?? [],
  );
  const { warnings, rest } = splitWarnings(stderr);
  for (const name of limits) skipped.push({ kind: 'output_limit', name });
  if (limits.length === 0 && markGaps(`${text}\n${rest}`, code, source).includes(GAP))
    skipped.push({ kind: 'shortened' });
  const raises = outputs.some(({ output_type }) => output_type === 'error');
  return { text, textOutputs, stderr: rest, warnings, charts, pictures, raises, skipped };
}

/** A display's types are forms of one thing, so the one that says most is taken. */
function readDisplay(data: Json): { text: string; pictures: Picture[] } {
  const [plain = '', markdown, latex, html] = ['plain', 'markdown', 'latex', 'html'].map((type) =>
    joinLines(data[`text/${type}`]),
  );
  const namesObject = /^(<[^\n]*>|)$/.test(plain.trim());
  if (markdown) return { text: markdown, pictures: [] };
  if (html && /\bsk-(top-container|estimator)\b/.test(html)) return { text: plain, pictures: [] };
  if (html) {
    const { text, embedded } = readHtml(html);
    return {
      text,
      pictures: LOADS_PLOTLY.test(html) ? [] : embedded.map((content) => ({ type: 'text/html', content })),
    };
  }
  if (latex) return { text: namesObject ? latex : plain, pictures: [] };
  if ('application/json' in data)
    return { text: JSON.stringify(data['application/json'], null, 1), pictures: [] };
  const others = Object.keys(data).filter((type) => type !== 'text/plain');
  const [type] = [...others.filter((each) => each === 'image/png'), ...others];
  if (type === undefined) return { text: plain, pictures: [] };
  const content = data[type];
  return { text: '', pictures: [{ type, content: joinLines(content) || JSON.stringify(content) }] };
}

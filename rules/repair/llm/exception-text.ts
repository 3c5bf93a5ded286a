// An exception as a model is shown it: the traceback, the same in every run, cut to fit.

import { printable } from '../../../src/index.js';
import type { Execution } from '../../notebook/index.js';
import { type CellError, errorLine } from '../../notebook/index.js';

export function exceptionText(
  { notebook }: Execution,
  error: CellError,
  maxCharacters: number,
): { text: string; line: number } {
  const shown = notebook.cells[error.cell - 1]?.outputs?.find(
    ({ output_type }) => output_type === 'error',
  )?.traceback;
  const cellRunAs = (count: string): number =>
    notebook.cells.findIndex(({ execution_count }) => execution_count === Number(count)) + 1;
  const trace = normaliseOutput([shown ?? []].flat().join('\n')).replace(
    /Cell In ?\[(\d+)\]|<ipython-input-(\d+)-\w+>/g,
    (_all, count?: string, old = '') => `Cell ${cellRunAs(count ?? old)}`,
  );
  const last = errorLine(error).slice(0, maxCharacters / 2);
  const whole = trace.includes(error.type) ? trace : `${trace}\n${last}`.trim();
  const text =
    whole.length <= maxCharacters
      ? whole
      : `${whole.slice(0, maxCharacters / 2 - 10)}\n…\n${whole.slice(-maxCharacters / 2).includes(`${error.type}:`) ? whole.slice(-maxCharacters / 2) : last}`;
  // Older versions of IPython give the line only by an arrow.
  const line = new RegExp(`Cell ${error.cell}(?:, line | in [^]{0,5000}?-> )(\\d+)`).exec(trace)?.[1];
  return { text, line: Number(line ?? 1) };
}

/** Removes paths and addresses that vary between runs, so that the same failure gives the same request. */
export function normaliseOutput(output: string): string {
  return printable(output)
    .replace(/^-{20,}\n|^\w+ *Traceback \(most recent call last\)\n/gm, '')
    .replace(/(?<=^File |[("' ])[^\s"'(]*\/(site-packages|lib\/python[\d.]+)\/(?!site-packages)/gm, '')
    .replace(/\/tmp\/\S+|\b\d+\.py\b|\b0x[0-9a-f]{6,}/g, '…')
    .trim();
}

// A notebook as `cmbuild verify` compares it: its code, and what its cells printed.

import { isRecord } from '../../../src/index.js';
import { joinLines } from '../../lib/loose-values.js';
import { readNotebook } from './document.js';

/** Execution counts, timings and plots are left out, since they differ between runs and machines. */
export function notebookFields(bytes: Uint8Array): Record<string, string> {
  const reading = readNotebook('verified.ipynb', bytes);
  if ('unreadable' in reading) throw new Error(reading.unreadable);
  const fields = reading.notebook.cells.flatMap(({ source, outputs = [] }, index) => {
    const texts = outputs.map(({ name, text, data, ename, evalue }) => {
      if (ename !== undefined) return `${ename}: ${evalue}\n`;
      return isRecord(data) ? `${joinLines(data['text/plain'])}\n` : name === 'stderr' ? '' : joinLines(text);
    });
    const lines = texts
      .join('')
      .replace(/\b0x[0-9a-f]{6,}/g, '0x…')
      .split('\n')
      .filter((line) => !/^(CPU times|Wall time): |^$/.test(line));
    return [
      [`cell ${index + 1}, source`, source],
      ...lines.map((line, at) => [`cell ${index + 1}, output line ${at + 1}`, line]),
    ];
  });
  return Object.fromEntries(fields);
}

// What a model is shown: the code as a script, and then the exception, cut to fit.

import { readFileSync } from 'node:fs';
import { printable } from '../../../src/index.js';
import { fillPrompt } from '../../lib/llm-text.js';
import type { Execution } from '../../notebook/index.js';
import { type CellError, firstLineOf } from '../../notebook/index.js';
import type { Code } from '../syntax/code.js';

export type Level = 'file' | 'cell';

const NAMES = [
  'system-file',
  'system-cell',
  'system-agent',
  'system-review',
  'text-calls',
  'downgrade',
  'user',
  'refused',
  'review',
] as const;
export const PROMPT_FILES = NAMES.map((name) => new URL(`../prompts/${name}.md`, import.meta.url));

export function prompt(name: (typeof NAMES)[number], values: Readonly<Record<string, string>>): string {
  return fillPrompt(readFileSync(PROMPT_FILES[NAMES.indexOf(name)] ?? '', 'utf8'), values);
}

function markerFor(cell: number): string {
  return `# %% cell ${cell + 1}`;
}

export interface Excerpt {
  readonly script: string;
  /** The cells that are in it whole. A reply can replace no others. */
  readonly cells: readonly number[];
  /** If even the failing cell had to be cut: what was left out before and after the part shown. */
  readonly around?: readonly [string, string];
}

/** The failing cell always, then the cells with imports, then the others from the nearest outwards. */
export function excerpt(code: Code, level: Level, failing: number, line: number, room: number): Excerpt {
  const all = code.cells.flatMap((text, cell) =>
    text.trim() !== '' && (level === 'file' || cell <= failing) ? cell : [],
  );
  const part = (cell: number): string => `${markerFor(cell)}\n${code.cells[cell]?.trimEnd()}\n`;
  if (part(failing).length > room) return withinCell(code.cells[failing] ?? '', failing, line, room);
  const imports = new Set(code.imports.map(({ cell }) => cell));
  const rank = (cell: number): number =>
    cell === failing
      ? -2
      : cell < failing && imports.has(cell)
        ? -1
        : cell < failing
          ? failing - cell
          : all.length + cell;
  const cells: number[] = [];
  let left = room;
  for (const cell of all.toSorted((a, b) => rank(a) - rank(b))) {
    if (part(cell).length > left) continue;
    left -= part(cell).length;
    cells.push(cell);
  }
  const parts = all.flatMap((cell, index) => {
    if (cells.includes(cell)) return part(cell);
    return index === 0 || cells.includes(all[index - 1] ?? -1) ? '# %% (cells left out for length)\n' : [];
  });
  return { script: parts.join('\n').trimEnd(), cells: cells.sort((a, b) => a - b) };
}

function withinCell(text: string, cell: number, line: number, room: number): Excerpt {
  const lines = text.split(/(?<=\n)/);
  let from = Math.max(1, Math.min(line, lines.length)) - 1;
  let to = from + 1;
  let left = room - (lines[from]?.length ?? 0);
  const takes = (next: string | undefined): boolean => {
    if (next === undefined || next.length > left) return false;
    left -= next.length;
    return true;
  };
  for (let grew = true; grew; ) {
    const [up, down] = [takes(lines[from - 1]), takes(lines[to])];
    if (up) from--;
    if (down) to++;
    grew = up || down;
  }
  const shown = lines.slice(from, to).join('');
  return {
    script: `${markerFor(cell)}\n${shown.trimEnd()}`,
    cells: [cell],
    around: [lines.slice(0, from).join(''), shown.slice(shown.trimEnd().length) + lines.slice(to).join('')],
  };
}

/** Output without what varies from run to run, so that the same failure is the same request. */
export function steady(output: string): string {
  return printable(output)
    .replace(/^-{20,}\n|^\w+ *Traceback \(most recent call last\)\n/gm, '')
    .replace(/(?<=^File |[("' ])[^\s"'(]*\/(site-packages|lib\/python[\d.]+)\/(?!site-packages)/gm, '')
    .replace(/\/tmp\/\S+|\b\d+\.py\b|\b0x[0-9a-f]{6,}/g, '…')
    .trim();
}

export function exceptionText(
  { notebook }: Execution,
  error: CellError,
  room: number,
): { text: string; line: number } {
  const shown = notebook.cells[error.cell - 1]?.outputs?.find(
    ({ output_type }) => output_type === 'error',
  )?.traceback;
  const cellRunAs = (count: string): number =>
    notebook.cells.findIndex(({ execution_count }) => execution_count === Number(count)) + 1;
  const trace = steady([shown ?? []].flat().join('\n')).replace(
    /Cell In ?\[(\d+)\]|<ipython-input-(\d+)-\w+>/g,
    (_all, count?: string, old = '') => `Cell ${cellRunAs(count ?? old)}`,
  );
  const last = firstLineOf(error).slice(0, room / 2);
  const whole = trace.includes(error.type) ? trace : `${trace}\n${last}`.trim();
  const text =
    whole.length <= room
      ? whole
      : `${whole.slice(0, room / 2 - 10)}\n…\n${whole.slice(-room / 2).includes(`${error.type}:`) ? whole.slice(-room / 2) : last}`;
  // Older versions of IPython give the line only by an arrow.
  const line = new RegExp(`Cell ${error.cell}(?:, line | in [^]{0,5000}?-> )(\\d+)`).exec(trace)?.[1];
  return { text, line: Number(line ?? 1) };
}

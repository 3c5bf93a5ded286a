// The notebook's code as a model is shown it: one script with cell markers, cut to fit.

import type { Code } from '../syntax/code.js';

export type Level = 'file' | 'cell';

export interface Excerpt {
  readonly script: string;
  /** The cells that are in it whole. A reply can replace no others. */
  readonly cells: readonly number[];
  /** If even the failing cell had to be cut: what was left out before and after the part shown. */
  readonly around?: readonly [string, string];
}

/** Takes the failing cell, then the cells with imports, then the nearest others, while they fit. */
export function excerpt(
  code: Code,
  level: Level,
  failing: number,
  line: number,
  maxCharacters: number,
): Excerpt {
  const all = code.cells.flatMap((text, cell) =>
    text.trim() !== '' && (level === 'file' || cell <= failing) ? cell : [],
  );
  const part = (cell: number): string => `${markerFor(cell)}\n${code.cells[cell]?.trimEnd()}\n`;
  if (part(failing).length > maxCharacters)
    return withinCell(code.cells[failing] ?? '', failing, line, maxCharacters);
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
  let left = maxCharacters;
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

function withinCell(text: string, cell: number, line: number, maxCharacters: number): Excerpt {
  const lines = text.split(/(?<=\n)/);
  let from = Math.max(1, Math.min(line, lines.length)) - 1;
  let to = from + 1;
  let left = maxCharacters - (lines[from]?.length ?? 0);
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

function markerFor(cell: number): string {
  return `# %% cell ${cell + 1}`;
}

// A table as Markdown, and as LaTeX for the package booktabs.

export interface Column {
  readonly heading: string;
  /** Its cells are numbers that cmbuild wrote, and are aligned to the right. Other cells are users' text. */
  readonly isNumber: boolean;
}

export interface Table {
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly string[])[];
}

const LATEX_FORMS: Readonly<Record<string, string>> = {
  '\\': '\\textbackslash{}',
  '^': '\\textasciicircum{}',
  '~': '\\textasciitilde{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '"': '\\texttt{"}',
  '`': '\\textasciigrave{}',
  // At the start of a row, these two would be read as part of the command before them.
  '[': '{[}',
  '*': '{*}',
};

export function toMarkdown({ columns, rows }: Table): string {
  const escaped = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>|&~$]/g, '\\$&');
  const cells = [
    columns.map(({ heading }) => escaped(heading)),
    ...rows.map((row) => row.map((cell, at) => (columns[at]?.isNumber ? cell : escaped(cell)))),
  ];
  const widths = columns.map((_column, at) => Math.max(3, ...cells.map((row) => row[at]?.length ?? 0)));
  const [header = [], ...body] = cells.map((row) =>
    row.map((cell, at) => cell[columns[at]?.isNumber ? 'padStart' : 'padEnd'](widths[at] ?? 0)),
  );
  const rule = columns.map(({ isNumber }, at) => (isNumber ? ':' : '-').padStart(widths[at] ?? 0, '-'));
  return [header, rule, ...body].map((row) => `| ${row.join(' | ')} |\n`).join('');
}

/** A `tabular` alone, for `\input` inside a `table` with the paper's own caption. */
export function toLatex({ columns, rows }: Table): string {
  const line = (cells: readonly string[]): string => `${cells.join(' & ')} \\\\`;
  const number = (text: string): string => text.replace(/[-+<]/g, (sign) => `$${sign}$`);
  return [
    `\\begin{tabular}{${columns.map(({ isNumber }) => (isNumber ? 'r' : 'l')).join('')}}`,
    '\\toprule',
    line(columns.map(({ heading }) => latexText(heading))),
    '\\midrule',
    ...rows.map((row) => line(row.map((cell, at) => (columns[at]?.isNumber ? number : latexText)(cell)))),
    '\\bottomrule',
    '\\end{tabular}\n',
  ].join('\n');
}

function latexText(text: string): string {
  return oneLine(text)
    .replace(/[\\^~<>|"`[*{}$&#%_]/g, (character) => LATEX_FORMS[character] ?? `\\${character}`)
    .replace(/([-',])(?=\1)/g, '$1{}');
}

function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\s]+/gu, ' ');
}

// Reads a pandas DataFrame from the HTML table that a notebook shows.

/** Cells are found by label, since another pandas may reorder the columns or show more or fewer rows. */
export interface DataFrame {
  /** Its cells, by the labels of their row and column. */
  readonly grid: ReadonlyMap<string, string>;
  /** Some rows or columns were replaced by `...`. */
  readonly cut: boolean;
}

interface Cell {
  readonly text: string;
  readonly isHeader: boolean;
}

type Normalise = (text: string) => string;

const MAX_LABEL_CHARACTERS = 1000;

/** Undefined unless the HTML holds exactly one DataFrame. */
export function parseDataFrame(html: string, normalise: Normalise): DataFrame | undefined {
  const start = html.indexOf('class="dataframe"');
  if (start < 0 || html.split('<table').length > 2) return undefined;
  const [header, body] = ['thead', 'tbody'].map((tag) => {
    const from = html.indexOf(`<${tag}>`, start);
    const to = html.indexOf(`</${tag}>`, from);
    return from < 0 || to < 0 ? undefined : rowsIn(html.slice(from, to), normalise);
  });
  if (!header || !body) return undefined;
  const names: string[] = [];
  for (const row of header)
    for (const [column, { text }] of row.entries()) names[column] = `${names[column] ?? ''} ${text}`;
  const grid = new Map<string, string>();
  const counts = new Map<string, number>();
  let cut = false;
  for (const row of body) {
    const label = row
      .flatMap((cell) => (cell.isHeader ? cell.text : []))
      .join(' ')
      .slice(0, MAX_LABEL_CHARACTERS);
    counts.set(label, (counts.get(label) ?? 0) + 1);
    for (const [column, { text, isHeader }] of row.entries()) {
      const name = names[column]?.slice(0, MAX_LABEL_CHARACTERS).trim() ?? '';
      cut ||= text === '...';
      if (!isHeader && text !== '...') grid.set(`${label}#${counts.get(label)}\t${name}`, text);
    }
  }
  return { grid, cut };
}

/** Repeats each cell over the rows and columns that it spans. Undefined if that makes more cells than the HTML has characters. */
function rowsIn(html: string, normalise: Normalise): Cell[][] | undefined {
  const written = html.split('</tr>').slice(0, -1);
  const rows = written.map((): Cell[] => []);
  let cellsLeft = html.length;
  for (const [index, row] of written.entries()) {
    let column = 0;
    for (const [, tag, attributes = '', inner = ''] of row.matchAll(
      /<(t[dh])\b([^<>]*)>(.*?)(?:<\/\1>|$)/gs,
    )) {
      const [down = 1, across = 1] = [/rowspan="(\d+)"/, /colspan="(\d+)"/].map((span) =>
        Math.max(1, Number(span.exec(attributes)?.[1] ?? 1)),
      );
      const text = inner
        .replace(/<[^<>]*>/g, '')
        .replaceAll('&nbsp;', ' ')
        .replaceAll('&lt;', '<')
        .replaceAll('&gt;', '>')
        .replaceAll('&amp;', '&');
      const cell = { text: normalise(text).trim(), isHeader: tag === 'th' };
      while (rows[index]?.[column]) column++;
      for (const line of rows.slice(index, index + down)) {
        cellsLeft -= across + Math.max(0, column - line.length);
        if (cellsLeft < 0) return undefined;
        for (let at = column; at < column + across; at++) line[at] = cell;
      }
    }
  }
  return rows.map((row) => Array.from(row, (cell) => cell ?? { text: '', isHeader: false }));
}

/** A table's HTML without its styles and layout tags. */
export function wholeTextOf(html: string): string {
  return html
    .split('</style>')
    .map((part) => part.split('<style', 1)[0])
    .join('')
    .replace(/<t[dh]\b([^<>]*)>/g, (_all, attributes: string) => {
      const spans = attributes.match(/(row|col)span="\d+"/g) ?? [];
      return ` | ${spans.sort().join(' ')} `;
    })
    .replaceAll('&nbsp;', ' ')
    .replace(/<\/t[dh]>/g, '\n')
    .replace(/<\/tr>/g, '||\n')
    .replace(/<\/?(div|table|thead|tbody|tr|p|strong)\b[^<>]*>/g, ' ');
}
